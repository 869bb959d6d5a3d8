"""Betweenness and PageRank against igraph, in CPU time over all threads: `python -m benchmarks.measures`."""

import time
from collections.abc import Callable, Sequence

import igraph
import numpy as np

from benchmarks.graphs import load
from benchmarks.verdicts import Figure, print_table
from khive_desktop.analysis.arrays import Floats, rows_of
from khive_desktop.analysis.measures import measure
from khive_desktop.analysis.network import Network


def both(name: str, *, is_directed: bool = False) -> tuple[Network, igraph.Graph]:
    """igraph gets the simple graph ready made, and our time includes making it."""
    graph = load(name)
    network = Network(np.arange(len(graph.names)), graph.source, graph.target, is_directed=is_directed)
    links = network.matrix(is_directed=is_directed)
    ends = np.stack([rows_of(links), links.indices], axis=1)
    ends = ends if is_directed else ends[ends[:, 0] < ends[:, 1]]
    return network, igraph.Graph(len(network), ends.tolist(), directed=is_directed)


def least_cpu(work: Callable[[], Floats | Sequence[float]], runs: int) -> tuple[float, Floats]:
    seconds = []
    for _ in range(runs):
        began = time.process_time()
        found = work()
        seconds.append(time.process_time() - began)
    return min(seconds), np.asarray(found)


def compare(title: str, name: str, network: Network, theirs: Callable[[], Floats | Sequence[float]], runs: int) -> None:
    seconds, found = least_cpu(lambda: measure(network, [name])[name], runs)
    their_seconds, expected = least_cpu(theirs, runs)
    figures = [
        Figure("ours", seconds, "s"),
        Figure("igraph", their_seconds, "s"),
        Figure("time against igraph", seconds / their_seconds, "times", at_most=1),
        Figure("largest difference", float(np.abs(found - expected).max()), at_most=1e-9),
    ]
    print_table(title, figures)


def main() -> None:
    # So that numba is loaded, as igraph is.
    measure(both("generated-1000")[0], ["betweenness"])
    network, marvel = both("marvel")
    pairs = (len(network) - 1) * (len(network) - 2) / 2
    compare("Exact betweenness on Marvel", "betweenness", network, lambda: np.array(marvel.betweenness()) / pairs, 1)
    for title, is_directed in (("PageRank on WordNet", False), ("PageRank on WordNet, with direction", True)):
        network, wordnet = both("wordnet", is_directed=is_directed)
        compare(title, "pagerank", network, wordnet.pagerank, 7)


if __name__ == "__main__":
    main()
