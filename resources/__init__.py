"""The icon and the sample graph."""
