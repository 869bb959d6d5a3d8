"""Ways through a view: expand, collapse, focus, find a path, and walk by keyboard."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from khive_desktop.analysis.paths import shortest_path, within_hops
from khive_desktop.gui.state.arrangement import PINNED
from khive_desktop.gui.state.links import Links
from khive_desktop.gui.state.scene import Index, Scene
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.graph import Mask, Seqs


@dataclass(frozen=True)
class Way:
    """The edges of one relation that leave the selection, or that arrive at it."""

    relation: str
    outgoing: bool


def neighbours(view: GraphView, nodes: Mask, way: Way | None = None) -> Mask:
    """Shown or not, as far as the filters allow."""
    graph = view.mapped
    found = np.zeros(len(nodes), bool)
    if way is None:
        links = Links.of(graph, view.open_edges)
        found[links.target[nodes.take(links.source)]] = found[links.source[nodes.take(links.target)]] = True
    elif way.relation in graph.edges.word.values:
        edges = view.open_edges & (graph.edges.word.codes == graph.edges.word.values.index(way.relation))
        near, far = (graph.source, graph.target) if way.outgoing else (graph.target, graph.source)
        found[far[edges & nodes.take(near)]] = True
    return found & ~nodes


def ways(view: GraphView, nodes: Mask, leading_to: Mask) -> dict[Way, int]:
    """How many of `leading_to` each way reaches, most first."""
    graph = view.mapped
    relation = view.mapped.edges.word
    reach = {}
    for outgoing, near, far in ((True, graph.source, graph.target), (False, graph.target, graph.source)):
        edges = view.open_edges & nodes.take(near) & (leading_to & ~nodes).take(far)
        for code in np.unique(relation.codes[edges]).tolist():
            reach[Way(relation.values[code], outgoing)] = len(np.unique(far[edges & (relation.codes == code)]))
    return dict(sorted(reach.items(), key=lambda item: -item[1]))


def best_connected(view: GraphView, nodes: Mask, count: int) -> Mask:
    graph = view.mapped
    rows = np.flatnonzero(nodes)
    edges = np.bincount(np.concatenate([graph.source, graph.target]), minlength=len(nodes))
    chosen = np.zeros(len(nodes), bool)
    chosen[rows[np.argsort(-edges[rows], kind="stable")[:count]]] = True
    return chosen


def collapsible(view: GraphView, nodes: Mask, way: Way | None = None) -> Mask:
    """The unpinned neighbours along `way`; or, with none given, those that nothing else in the view leads to."""
    candidates = neighbours(view, nodes, way) & view.shown & ~view.places.has(PINNED)
    if way is not None:
        return candidates
    elsewhere = view.shown & ~candidates & ~nodes
    return candidates & ~neighbours(view, elsewhere)


def surroundings(view: GraphView, nodes: Mask, hops: int) -> Seqs:
    links = Links.of(view.mapped, view.open_edges)
    return view.mapped.nodes.seq[within_hops(len(nodes), links.source, links.target, np.flatnonzero(nodes), hops)]


def path_between(view: GraphView, start: int, end: int) -> list[int] | None:
    """The seqs of the nodes and edges of a shortest path, in order. It may lead through hidden nodes."""
    graph = view.mapped
    edges = np.flatnonzero(view.open_edges)
    here, goal = graph.nodes.locate([start, end]).tolist()
    steps = shortest_path(len(graph.nodes), graph.source[edges], graph.target[edges], here, goal)
    if steps is None:
        return None
    path = [start]
    for edge in edges[steps].tolist():
        here = graph.target[edge] if graph.source[edge] == here else graph.source[edge]
        path += [int(graph.edges.seq[edge]), int(graph.nodes.seq[here])]
    return path


def next_towards(scene: Scene, origin: complex, heading: complex) -> int | None:
    """The nearest node that way, where straying to the side counts as farther."""
    offset = (scene.xy.view(np.complex64).ravel() - origin) * heading.conjugate()
    ahead = np.flatnonzero(offset.real > 0.3 * np.abs(offset.imag) + 1e-3)
    return int(ahead[np.argmin(offset.real[ahead] + 2 * np.abs(offset.imag[ahead]))]) if len(ahead) else None


def edges_clockwise(scene: Scene, node: int) -> Index:
    edges = scene.edges_at(np.array([node]))
    spots = scene.xy.view(np.complex64).ravel()
    far = scene.source[edges] + scene.target[edges] - node
    return edges[np.argsort(np.angle((spots[far] - spots[node]) * 1j) % (2 * np.pi), kind="stable")]
