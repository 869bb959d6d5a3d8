"""The event loop, and the desktop's services."""
