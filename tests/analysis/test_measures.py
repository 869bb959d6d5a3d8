import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from khive_desktop.analysis import shortest_paths
from khive_desktop.analysis.measures import degree, measure, pagerank
from khive_desktop.analysis.network import Network
from khive_desktop.analysis.sharing import shared_groups
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.measures import MEASURES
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


def tangle(nodes, edges, *, is_directed, is_weighted):
    """With loops, parallel edges and lone nodes; and as networkx should be given it."""
    random = np.random.default_rng(nodes)
    source, target = random.integers(0, nodes - nodes // 8, (2, edges)).astype(np.int32)
    weight = 2.0 ** random.integers(-2, 3, edges) if is_weighted else np.ones(edges)
    theirs = nx.DiGraph() if is_directed else nx.Graph()
    theirs.add_nodes_from(range(nodes))
    for edge in np.argsort(weight):
        if source[edge] != target[edge]:
            theirs.add_edge(int(source[edge]), int(target[edge]), weight=weight[edge], length=1 / weight[edge])
    return Network(np.arange(nodes), source, target, weight if is_weighted else None, is_directed), theirs


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("is_directed", [False, True])
@pytest.mark.parametrize(("nodes", "edges"), [(2, 3), (30, 25), (24, 90), (200, 1000)])
def test_measures_agree_with_networkx(nodes, edges, is_directed, is_weighted):
    network, theirs = tangle(nodes, edges, is_directed=is_directed, is_weighted=is_weighted)
    length = "length" if is_weighted else None
    expected = {
        "degree": dict(theirs.degree(weight="weight")),
        "pagerank": nx.pagerank(theirs, tol=1e-12, max_iter=1000),
        "betweenness": nx.betweenness_centrality(theirs, weight=length),
        "closeness": nx.closeness_centrality(theirs, distance=length),
        "clustering": nx.clustering(theirs, weight="weight"),
    }
    if is_directed:
        expected["in_degree"] = dict(theirs.in_degree(weight="weight"))
        expected["out_degree"] = dict(theirs.out_degree(weight="weight"))
    found = measure(network, MEASURES)
    for name, values in expected.items():
        assert found[name] == pytest.approx([values[node] for node in range(nodes)], abs=1e-8), name

    def groups(name):
        return [set(np.flatnonzero(found[name] == number).tolist()) for number in np.unique(found[name])]

    plain = theirs.to_undirected()
    assert sorted(map(sorted, groups("component"))) == sorted(map(sorted, nx.connected_components(plain)))
    if plain.size() and not is_directed:
        rival = nx.community.modularity(plain, nx.community.louvain_communities(plain, seed=0))
        assert nx.community.modularity(plain, groups("community")) > rival - 0.04


def test_a_large_graph_is_sampled_and_its_small_components_stay_exact(monkeypatch):
    network, _ = tangle(400, 500, is_directed=False, is_weighted=False)
    exact = measure(network, MEASURES)
    monkeypatch.setattr(shortest_paths, "EXACT_UP_TO", 399)
    monkeypatch.setattr(shortest_paths, "SAMPLED_SOURCES", 150)
    sampled = measure(network, ["betweenness"])
    is_small = exact["component"] > 1
    for name in ("betweenness", "closeness"):
        assert sampled[name][is_small] == pytest.approx(exact[name][is_small])
        assert 0 < np.abs(sampled[name] - exact[name]).sum() < 0.2 * exact[name].sum()


@pytest.mark.parametrize("nodes", [0, 1])
def test_nothing_to_measure_is_no_error(nodes):
    _, source, target = graph(nodes, [])
    found = measure(Network(np.arange(nodes), source, target), MEASURES)
    assert {name: len(values) for name, values in found.items()} == dict.fromkeys(MEASURES, nodes)


def test_shared_groups_give_the_weighted_projection_of_networkx():
    random = np.random.default_rng(0)
    member, group = random.integers(0, 20, 90).astype(np.int32), random.integers(20, 45, 90).astype(np.int32)
    sharing = shared_groups(45, member, group)
    both = nx.Graph(zip(member.tolist(), group.tolist(), strict=True))
    theirs = nx.bipartite.weighted_projected_graph(both, set(member.tolist()))
    ours = zip(sharing.source, sharing.target, np.bincount(sharing.pair), strict=True)
    assert set(ours) == {(min(a, b), max(a, b), weight) for a, b, weight in theirs.edges(data="weight")}


def test_a_projection_past_its_limit_is_refused_before_it_is_made():
    with pytest.raises(InvalidInput, match="one record alone joins 90,000"):
        shared_groups(90_001, np.arange(90_000, dtype=np.int32), np.full(90_000, 90_000, np.int32))
