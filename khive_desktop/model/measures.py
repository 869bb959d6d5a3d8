"""The measures of a graph, by name."""

MEASURES = {
    "degree": "Degree",
    "in_degree": "In-degree",
    "out_degree": "Out-degree",
    "pagerank": "PageRank",
    "betweenness": "Betweenness",
    "closeness": "Closeness",
    "clustering": "Clustering",
    "component": "Component",
    "community": "Community",
}
#: Those of a file, unless others are asked for.
USUAL_MEASURES = ("degree", "pagerank", "betweenness", "closeness", "clustering", "component", "community")
#: How a map draws a node, as an export names it. `y` grows upwards, as in Gephi, and a colour is like "#1f77b4".
LOOKS = ("x", "y", "size", "colour")
#: They come from one walk along all shortest paths, which starts from only a sample of a larger graph's nodes.
PATH_MEASURES = ("betweenness", "closeness")
EXACT_UP_TO = 30_000
SAMPLED_SOURCES = 1000
SAMPLING = (
    f"Above {EXACT_UP_TO:,} nodes, betweenness and closeness are estimates, "
    f"from {SAMPLED_SOURCES:,} sampled nodes of each component."
)


def is_sampled(name: str, nodes: int) -> bool:
    return name in PATH_MEASURES and nodes > EXACT_UP_TO
