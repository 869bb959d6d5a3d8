import numpy as np
from hypothesis import given

from khive_desktop.analysis.measures import degree, pagerank
from tests.analysis.shapes import any_graph, graph, quick


def test_degree_counts_every_edge_at_both_ends():
    assert degree(*graph(4, [(0, 1), (1, 0), (1, 2)])).tolist() == [2, 3, 1, 0]


def test_an_empty_graph_has_empty_measures():
    assert len(degree(*graph(0, []))) == len(pagerank(*graph(0, []))) == 0


@quick
@given(any_graph(least=1))
def test_pagerank_solves_its_equation(shape):
    n, source, target = shape
    follows = np.zeros((n, n))
    follows[source, target] = source != target
    follows[~follows.any(1)] = 1
    follows /= follows.sum(1, keepdims=True)
    exact = np.linalg.solve(np.eye(n) - 0.85 * follows.T, np.full(n, 0.15 / n))
    assert np.allclose(pagerank(*shape), exact, atol=1e-5)
