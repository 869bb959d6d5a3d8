"""Widgets, forms, the theme and icons, for any feature."""
