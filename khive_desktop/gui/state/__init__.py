"""What the window knows and the user has chosen: the graph, the selection, filters and views. It knows no Qt."""
