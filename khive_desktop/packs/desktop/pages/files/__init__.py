"""Writing into a watched folder. No code outside this package does."""
