"""Libraries of references that are followed: a Zotero data folder, or a BibTeX file."""
