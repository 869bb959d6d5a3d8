"""The window, its places, commands and palette. It knows no feature."""
