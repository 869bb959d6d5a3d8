"""The panes of the open workbench."""
