"""The dialogs that import and export."""
