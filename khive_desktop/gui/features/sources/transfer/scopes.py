"""What can be exported in place of everything: the selection, and what passes the filters."""

from typing import NamedTuple

import numpy as np

from khive_desktop.gui.shell.slots import RowsMeant
from khive_desktop.gui.state.two_kinds import Projected
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.graph import Seqs
from khive_desktop.model.records import counted
from khive_desktop.model.substrate import Substrate, substrate_of


class Scope(NamedTuple):
    title: str
    seqs: Seqs
    only_listed_edges: bool = False
    #: Its ties stand for the edges, in the formats that can carry them.
    projected: Projected | None = None


def scopes_of(view: GraphView, rows: RowsMeant | None) -> list[Scope]:
    """`rows` are the table's, if that is in sight. The selection comes first."""
    return list(filter(None, (_selected(view, rows), _projection(view) or _passing(view, rows))))


def _projection(view: GraphView) -> Scope | None:
    if view.projected is None or not view.projected.nodes.any():
        return None
    seqs = view.graph.nodes.seq[view.projected.nodes]
    return Scope(f"This projection ({counted(len(seqs), 'entity')})", seqs, projected=view.projected)


def _selected(view: GraphView, rows: RowsMeant | None) -> Scope | None:
    seqs = rows.seqs if rows and rows.is_selection else np.array(view.selection, np.int64)
    if not len(seqs):
        return None
    are_edges = all(substrate_of(seq) == Substrate.EDGE for seq in seqs.tolist())
    return Scope(f"The selection ({len(seqs):,})", seqs, are_edges)


def _passing(view: GraphView, rows: RowsMeant | None) -> Scope | None:
    graph = view.graph
    if rows and not rows.is_selection:
        substrate, seqs = rows.substrate, rows.seqs
    else:
        substrate, seqs = Substrate.ENTITY, graph.nodes.seq[view.passing_nodes() & ~graph.nodes.is_note]
    title = f"What passes the filters ({counted(len(seqs), substrate.label)})"
    if not len(seqs):
        return None
    if substrate != Substrate.ENTITY:
        return Scope(title, seqs, substrate == Substrate.EDGE)
    if view.filters.narrows_edges:
        edges = graph.edges
        between = view.passing_edges() & np.isin(edges.source_seq, seqs) & np.isin(edges.target_seq, seqs)
        return Scope(title, np.concatenate([seqs, edges.seq[between]]), only_listed_edges=True)
    return Scope(title, seqs) if len(seqs) < np.count_nonzero(~graph.nodes.is_note) else None
