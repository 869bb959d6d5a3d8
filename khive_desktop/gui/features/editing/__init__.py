"""Adding, linking, annotating, tagging and deleting what is selected."""
