"""The graph canvas. `GraphView` holds what is shown and knows no Qt; `GraphPane` draws it and takes input."""
