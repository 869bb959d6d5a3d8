"""Questions put to the graph: measures, communities and projections."""
