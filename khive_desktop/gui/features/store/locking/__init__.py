"""Locking a store in the window, keeping what was being typed, and changing the passphrase."""
