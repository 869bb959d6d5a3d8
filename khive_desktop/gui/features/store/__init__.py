"""Opening, locking and backing up a store."""
