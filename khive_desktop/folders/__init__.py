"""Follows a Markdown folder, a Zotero data folder or a bibliography."""
