"""Reads a Zotero data folder. Nothing there is ever written, locked or copied to the disk."""
