"""Paints a scene with any `QPainter`, so the screen, PNG and SVG share one look."""
