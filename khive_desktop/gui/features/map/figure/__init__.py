"""A view as a figure for print: its layout, its files, and the dialog with its preview."""
