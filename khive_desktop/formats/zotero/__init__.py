"""Reads a Zotero data folder. Nothing there is ever written, locked or copied to the disk."""

#: A collection is a tag that begins so.
COLLECTION_TAG = "Zotero/"
