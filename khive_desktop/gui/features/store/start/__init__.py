"""The pages before a store is open."""
