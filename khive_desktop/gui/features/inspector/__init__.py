"""Shows and edits what is selected."""
