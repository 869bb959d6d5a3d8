"""The watched Markdown folder."""
