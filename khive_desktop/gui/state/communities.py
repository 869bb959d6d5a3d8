"""The communities of a view: how they keep their numbers and names, and how one is folded into a node.

A community's number gives its colour. It is called after its head, unless the user has named it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from khive_desktop.analysis.arrays import Ints, rank_in_run
from khive_desktop.analysis.measures import degree
from khive_desktop.gui.state.arrangement import HEAD, NO_COMMUNITY, Arrangement
from khive_desktop.gui.state.words import first_line
from khive_desktop.model.graph import Graph, Mask, Seqs

Numbers = NDArray[np.int16]

SHORT_NAME = 32
CANDIDATES = 9
_SMALLEST = 3
_NUMBERS = np.iinfo(np.int16).max + 1


class Division(NamedTuple):
    """The communities of these nodes, and the seqs of all heads."""

    seq: Seqs
    numbers: Numbers
    heads: Seqs


class Summary(NamedTuple):
    """`leaders` are the names of its best linked entities, but for its title."""

    number: int
    title: str
    size: int
    leaders: list[str]


def summaries(graph: Graph, community: Numbers, titles: Mapping[int, str]) -> list[Summary]:
    """The largest first."""
    rows = _best_linked_first(graph, (community >= 0) & ~graph.nodes.is_note, community)
    sizes = np.bincount(community[rows])
    leaders: dict[int, list[str]] = defaultdict(list)
    for row in rows[rank_in_run(community[rows]) < CANDIDATES].tolist():
        number, name = int(community[row]), first_line(graph.nodes.label[row])
        leaders[number] += [name] if name != titles.get(number) else []
    found = [Summary(number, titles.get(number, ""), int(sizes[number]), names) for number, names in leaders.items()]
    return sorted(found, key=lambda each: -each.size)


def _best_linked_first(graph: Graph, nodes: Mask, community: Numbers) -> Ints:
    """Their rows, community by community."""
    rows = np.flatnonzero(nodes)
    links = degree(len(nodes), graph.source, graph.target) * ~graph.nodes.is_placeholder
    return rows[np.lexsort((-links[rows], community[rows]))]


def divided(graph: Graph, arrangement: Arrangement, seqs: Seqs, found: Ints, *, afresh: bool) -> Division:
    """Fits the communities that were `found` among some nodes in with those that the arrangement has."""
    places = arrangement.places
    rows = graph.nodes.locate(seqs)
    found, rows = found[rows >= 0], rows[rows >= 0]
    old = places.community
    taken = {*np.flatnonzero(np.bincount(old[old >= 0])).tolist(), *arrangement.names, *arrangement.folded}
    numbers = old.copy()
    numbers[rows] = carried_over(found, old[rows], taken, keeps_members=not afresh)
    heads = heads_of(graph, numbers, places.has(HEAD) & (numbers == old))
    return Division(places.seq[rows], numbers[rows], places.seq[list(heads.values())])


def carried_over(found: Ints, old: Numbers, taken: Collection[int], *, keeps_members: bool) -> Numbers:
    """Gives communities, `found` with the largest first, the `old` numbers of their nodes, so that colours last.

    With `keeps_members` only nodes that had none get a community. New ones get no number that is `taken`.
    """
    sizes = np.bincount(found)
    is_known = old >= 0
    pairs, overlap = np.unique(found[is_known].astype(np.int64) * _NUMBERS + old[is_known], return_counts=True)
    new_of, old_of = np.divmod(pairs, _NUMBERS)
    number = np.full(len(sizes), NO_COMMUNITY, np.int16)
    inherited = set()
    for place in np.argsort(-overlap, kind="stable")[:_NUMBERS].tolist():
        new, earlier = new_of[place], old_of[place]
        may_inherit = 4 * overlap[place] >= sizes[new] if keeps_members else earlier not in inherited
        if number[new] < 0 and sizes[new] >= _SMALLEST and may_inherit:
            number[new] = earlier
            inherited.add(earlier)
    is_free = np.ones(_NUMBERS, bool)
    is_free[list(taken)] = False
    free = np.flatnonzero(is_free)
    unnumbered = np.flatnonzero((number < 0) & (sizes >= _SMALLEST))[: len(free)]
    number[unnumbered] = free[: len(unnumbered)]
    return np.where(is_known & keeps_members, old, number[found])


def heads_of(graph: Graph, community: Numbers, is_head: Mask) -> dict[int, int]:
    """The row of each community's head: the one that it has, or else a well linked entity with a short name."""
    nodes = graph.nodes
    heads = dict(zip(community[is_head].tolist(), np.flatnonzero(is_head).tolist(), strict=True))
    rows = _best_linked_first(graph, (community >= 0) & ~nodes.is_note & ~np.isin(community, list(heads)), community)
    rows = rows[rank_in_run(community[rows]) < CANDIDATES]
    for row in sorted(rows.tolist(), key=lambda row: len(nodes.label[row]) > SHORT_NAME):
        heads.setdefault(int(community[row]), row)
    return {number: row for number, row in heads.items() if number >= 0}


def titles_of(graph: Graph, heads: Mapping[int, int], names: Mapping[int, str]) -> dict[int, str]:
    """No two are alike, since a filter knows a community by its title."""
    titles: dict[int, str] = {}
    used = set()
    for number in sorted(heads, key=lambda number: (number not in names, number)):
        title = names.get(number) or first_line(graph.nodes.label[heads[number]])
        titles[number] = f"{title} ({number + 1})" if title in used else title
        used.add(titles[number])
    return titles


def known_titles(graph: Graph, arrangement: Arrangement) -> dict[int, str]:
    """Quickly, and so without the communities that have lost their head and have no name."""
    rows = np.flatnonzero(arrangement.places.has(HEAD))
    heads = dict(zip(arrangement.places.community[rows].tolist(), rows.tolist(), strict=True))
    return titles_of(graph, dict.fromkeys(arrangement.names, 0) | heads, arrangement.names)


def present_titles(graph: Graph, arrangement: Arrangement, passing: Mask) -> dict[int, str]:
    """Without those that come from a head which is not `passing` the filters, as they would say that it is there."""
    places = arrangement.places
    absent = set(places.community[places.has(HEAD) & ~passing].tolist()) - arrangement.names.keys()
    return {number: title for number, title in known_titles(graph, arrangement).items() if number not in absent}


def folded(
    graph: Graph, arrangement: Arrangement, titles: Mapping[int, str], drawn: Mask, edges: Mask
) -> tuple[Graph, Mask, Mask, dict[int, int]]:
    """The graph, nodes and edges to draw; and by the row of the node that stands for it, each folded community's size.

    Such a node takes over its community's edges, one for each node at their other end.
    """
    places = arrangement.places
    stand_in = np.arange(len(drawn))
    label = graph.nodes.label.copy()
    sizes = {}
    for number in arrangement.folded:
        members = np.flatnonzero(drawn & (places.community == number))
        if len(members):
            row = int(members[np.argmax(places.flags[members] & HEAD)])
            stand_in[members] = row
            sizes[row] = int(np.count_nonzero(~graph.nodes.is_note[members]))
            label[row] = f"{titles.get(number) or first_line(label[row])} ({sizes[row]:,})"
    source, target = stand_in[graph.source], stand_in[graph.target]
    moved = np.flatnonzero(edges & (np.isin(source, list(sizes)) | np.isin(target, list(sizes))))
    between = moved[source[moved] != target[moved]]
    edges = edges.copy()
    edges[moved] = False
    edges[between[np.unique(source[between] * len(drawn) + target[between], return_index=True)[1]]] = True
    seq = graph.nodes.seq
    led = graph.with_edges(replace(graph.edges, source_seq=seq[source], target_seq=seq[target]), label)
    return led, drawn & (stand_in == np.arange(len(drawn))), edges, sizes
