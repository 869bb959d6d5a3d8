"""One view of the graph: its members, their places, the filters, the selection and the camera. It knows no Qt."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from psygnal import Signal

from khive_desktop.analysis.arrays import Ints
from khive_desktop.gui.state import communities
from khive_desktop.gui.state.applied_view import AppliedView, as_seqs
from khive_desktop.gui.state.arrangement import (
    FOCUSED,
    GUEST,
    HEAD,
    LASTING,
    LEFT_OUT,
    PINNED,
    REVEALED,
    Arrangement,
)
from khive_desktop.gui.state.camera import Camera, Pair, Points
from khive_desktop.gui.state.columns.layout import Table
from khive_desktop.gui.state.contents import Contents, Move, Outlook, Sizing
from khive_desktop.gui.state.filters import Filters
from khive_desktop.gui.state.newcomers import newly_reached
from khive_desktop.gui.state.scene import Colouring
from khive_desktop.gui.state.timeline import without_range
from khive_desktop.gui.state.trail import Return, Trail
from khive_desktop.gui.state.two_kinds import FIRST_TIE
from khive_desktop.model.graph import Graph, Mask, Seqs, ViewState
from khive_desktop.model.markings import Marking
from khive_desktop.model.substrate import SEQ_STRIDE, Substrate
from khive_desktop.model.time_axis import TimeAxis


class GraphView(AppliedView):
    """Every change of the open view goes through it.

    `viewport` is the size of the screen that the camera is for.
    """

    selection_changed = Signal()
    filters_changed = Signal()
    table_changed = Signal()
    #: Other columns colour, size or caption the nodes, or give their dates.
    style_changed = Signal()
    camera_changed = Signal()
    communities_changed = Signal()
    #: Another arrangement has taken the place of the last.
    switched = Signal()
    #: Before and after `contents` become another view's.
    leaving = Signal()
    entered = Signal()

    def __init__(self, graph: Graph | None = None) -> None:
        super().__init__(graph or Graph.empty())
        self.trail = Trail()
        self.trail.take_along(self._remember)
        #: Where on the map its context menu is open.
        self.pointed_at: Pair | None = None
        self.selected_ties: tuple[int, ...] = ()
        self.selection: tuple[int, ...] = ()
        self.selected: Seqs = np.empty(0, np.int64)
        self.viewport: Pair = (1600, 1000)
        self._switch(self.arrangement)

    def enter(self, contents: Contents) -> None:
        """Opens another view."""
        self.leaving.emit()
        self._take_up(contents)

    def restore(self, state: ViewState | None) -> None:
        """Replaces what the open view holds, with no way back."""
        self._take_up(Contents(self.contents.seq, state))
        self.trail.clear()

    def _take_up(self, contents: Contents) -> None:
        self.contents = contents
        self._switch(contents.arrangement)
        self.filters_changed.emit()
        self.table_changed.emit()
        self.entered.emit()

    def state(self, *, at_home: bool = False) -> ViewState:
        return self.contents.state(at_home=at_home)

    def set_graph(self, graph: Graph) -> None:
        self.graph = graph
        self.arrangement.align(graph)
        self._changed()
        self._admit_new_neighbours()
        self.select(self.selected)

    def filter_again(self) -> None:
        """A column that the filters need has come, or is another."""
        self._changed()
        self.filters_changed.emit()

    def set_table(self, table: Table) -> None:
        if table != self.table:
            self.contents.table = table
            self.table_changed.emit()
            self.state_changed.emit()

    @property
    def selected_nodes(self) -> Seqs:
        return np.extract(self.selected % SEQ_STRIDE != Substrate.EDGE, self.selected)

    @property
    def has_only_nodes_selected(self) -> bool:
        return len(self.selected_nodes) == len(self.selection)

    @property
    def has_one_node_selected(self) -> bool:
        return len(self.selection) == 1 and self.has_only_nodes_selected

    def select(self, seqs: Iterable[int] | Seqs) -> None:
        """Seqs that are not in the graph are passed over. A projection's tie selects the records that it rests on."""
        wanted = as_seqs(seqs)
        ties = wanted[wanted >= FIRST_TIE]
        if len(ties) and self.projected:
            wanted = np.append(wanted, self.projected.records_under(ties))
        wanted = wanted[(self.graph.nodes.locate(wanted) >= 0) | (self.graph.edges.locate(wanted) >= 0)]
        wanted = wanted[np.sort(np.unique(wanted, return_index=True)[1])]
        if len(ties) or not np.array_equal(wanted, self.selected):
            self.selected_ties = tuple(ties.tolist())
            self.selected = wanted
            self.selection = tuple(wanted.tolist())
            self.selection_changed.emit()

    def set_filters(self, filters: Filters | None = None, /, **changes: Any) -> None:
        """Takes whole `Filters`, or any of their fields by name."""
        wanted = (self.filters if filters is None else filters).changed(**changes)
        if wanted != self.filters:
            self.contents.filter_by(wanted)
            self.places.flags[~self.passing_nodes()] &= ~GUEST
            self.filter_again()

    def keep_filters(self) -> None:
        """Those that are being tried become the named view's own."""
        self.contents.set_aside = None
        self.filter_again()

    def revert_filters(self) -> None:
        if saved := self.contents.set_aside:
            self.set_filters(saved.filters)

    def rewrite_filters(self, now: Callable[[Filters], Filters]) -> None:
        """To follow the store. They mean what they meant, so what was revealed in spite of them stays."""
        before = self.contents.all_filters
        self.contents.rewrite_filters(now)
        if self.contents.all_filters != before:
            self.filter_again()

    def reveal(self, seqs: Iterable[int] | Seqs, near: int | Pair | None = None) -> None:
        """Adds nodes and edges to the view, even filtered ones. New nodes go by `near`, a node's seq or a point."""
        wanted = as_seqs(seqs)
        named = self.nodes_named(wanted)
        barred = [*self._barred_edges(wanted), *set(self.contents.guest_edges).intersection(wanted.tolist())]
        if barred or (named & (~self.shown | self.places.has(GUEST))).any():
            self.contents.revealed_edges += barred
            self.contents.guest_edges = [seq for seq in self.contents.guest_edges if seq not in barred]
            self.places.flags[named] &= ~(LEFT_OUT | GUEST)
            self.places.flags[named & ~self.passing_nodes()] |= REVEALED
            self._changed(invited=named, near=near if near is None or isinstance(near, tuple) else self.position(near))

    def visit(self, seqs: Iterable[int] | Seqs) -> None:
        """Shows nodes and edges as guests: looking something up must not change a saved view."""
        wanted = as_seqs(seqs)
        named = self.nodes_named(wanted)
        self.fold(self.arrangement.folded.difference(self.places.community[named].tolist()))
        guests = named & ~self.shown
        barred = self._barred_edges(wanted)
        if barred or guests.any():
            self.contents.guest_edges += barred
            self.places.flags[guests] |= GUEST
            self._changed(invited=guests)

    @property
    def has_guests(self) -> bool:
        return self.contents.has_guests

    def adopt_guests(self, nodes: Mask) -> None:
        self.reveal(self.places.seq[nodes & self.places.has(GUEST)])

    def _barred_edges(self, seqs: Seqs) -> list[int]:
        rows = self.mapped.edges.locate(seqs)
        barred: list[int] = seqs[rows >= 0][~self.open_edges[rows[rows >= 0]]].tolist()
        return barred

    def hide(self, nodes: Mask) -> None:
        self.places.flags[nodes] &= ~GUEST
        self.places.flags[nodes] |= LEFT_OUT
        self._changed()
        scene = self.scene
        kept = self.selected
        still_shown = np.concatenate(
            [scene.seq[scene.nodes_of(kept)], scene.graph.edges.seq[scene.edge_rows[scene.edges_of(kept)]]]
        )
        self.select(kept[np.isin(kept, still_shown)])

    def show_only(self, seqs: Iterable[int] | Seqs) -> None:
        members = self.nodes_named(seqs)
        self.trail.mark()
        narrowed = self.arrangement.narrowed(members)
        narrowed.places.flags[members & ~self.passing_nodes()] |= REVEALED
        self.contents.camera = None
        self._switch(narrowed)

    def keep_focus(self, roots: Mask, hops: int) -> None:
        """Records that later come within so many hops of these nodes join the view."""
        self.arrangement.hops = hops
        self.places.flags[roots] |= FOCUSED
        newly_reached(self.arrangement, self.mapped, self.open_edges)

    def _admit_new_neighbours(self) -> None:
        if self.arrangement.hops and not self.contents.is_locked:
            new = newly_reached(self.arrangement, self.mapped, self.open_edges)
            if new.any():
                self.places.flags[new] &= ~LEFT_OUT
                self._changed(invited=new)

    def fix_members(self) -> None:
        """Records that come later stay out of the view, which looks as it did."""
        self.reveal([*self.places.seq[self.places.has(GUEST)].tolist(), *self.contents.guest_edges])
        if self.arrangement.whole:
            fixed = self.arrangement.narrowed(~self.places.has(LEFT_OUT))
            fixed.markings = self.arrangement.markings
            self._switch(fixed)

    def show_everything(self) -> None:
        """Returns to the whole graph, as it was last arranged, with nothing hidden."""
        self.trail.mark()
        self.contents.overview.admit_all(self.graph)
        self.contents.overview.dismiss_guests()
        if self.arrangement is not self.contents.overview:
            self.contents.camera = None
        self._switch(self.contents.overview)

    def go_home(self) -> None:
        if not self.contents.is_at_home:
            self.trail.mark()
            self.contents.go_home()
            self._switch(self.arrangement)

    def position(self, seq: int) -> Pair | None:
        row = self.graph.nodes.locate([seq])[0]
        x, y = self.places.xy[row].tolist() if row >= 0 else (np.nan, np.nan)
        return None if np.isnan(x) else (x, y)

    def place(self, seq: int, xy: Pair) -> None:
        """Puts a node in the view, at a point. The node may be one that the next `set_graph` will bring."""
        if (row := self.graph.nodes.locate([seq])[0]) < 0:
            self.arrangement.expect(seq, xy)
            return
        self.places.xy[row] = xy
        self.places.flags[row] = self.places.flags[row] & LASTING | REVEALED
        self._changed()

    def move(self, seqs: Seqs, xy: Points) -> None:
        if np.array_equal(seqs, self.places.seq):
            self.places.xy[:] = xy
        else:
            rows = self.graph.nodes.locate(seqs)
            self.places.xy[rows[rows >= 0]] = xy[rows >= 0]
        if 10 * len(seqs) > np.count_nonzero(self.shown):
            self.epoch += 1
        if not self.scenes.is_behind and len(self.scene) == np.count_nonzero(self.shown & self.places.placed):
            self.scene.xy = self.places.xy.take(self.scene.rows, axis=0)
            self.scene.era = (self.epoch, self.filters)
        else:
            self.scenes.outdate()
        self.scene_changed.emit()
        self.state_changed.emit()

    def unplace(self, nodes: Mask) -> None:
        """These find a new place when they are next shown."""
        self.places.xy[nodes] = np.nan
        self._changed()

    def pin(self, nodes: Mask, pinned: bool) -> None:
        self.adopt_guests(nodes)
        flags = self.places.flags
        flags[nodes] = flags[nodes] | PINNED if pinned else flags[nodes] & ~PINNED
        self._changed()

    async def adopt_communities(self, seqs: Seqs, found: Ints, *, afresh: bool) -> None:
        """Takes a new division of these nodes. Unless `afresh`, a node that has a community stays in it."""
        graph, arrangement = self.mapped, self.arrangement
        division = await asyncio.to_thread(communities.divided, graph, arrangement.copy(), seqs, found, afresh=afresh)
        if arrangement is self.arrangement:
            self.set_communities(division)

    def set_communities(self, division: communities.Division) -> None:
        self.epoch += 1
        self.places.flags &= ~HEAD
        self.places.flags[self.nodes_named(division.heads)] |= HEAD
        self._fill(self.places.community, division.seq, division.numbers)
        self.communities_changed.emit()

    def name_community(self, number: int, name: str) -> None:
        """With no name, it is called after its head again."""
        names = self.arrangement.names | {number: name}
        self.arrangement.names = {each: text for each, text in names.items() if text}
        self.epoch += 1
        self._changed()
        self.communities_changed.emit()

    def fold(self, numbers: frozenset[int]) -> None:
        """Each of these communities is drawn as one node, and no other is."""
        if numbers != self.arrangement.folded:
            self.arrangement.folded = numbers
            self.epoch += 1
            self._changed()

    def set_ranks(self, seqs: Seqs, ranks: NDArray[np.float32]) -> None:
        self._fill(self.places.rank, seqs, ranks)

    def colour_by(self, colouring: Colouring) -> None:
        self.contents.colouring = colouring
        self._restyled()

    def size_by(self, sizing: Sizing) -> None:
        self.contents.sizing = sizing
        self._restyled()

    def caption_by(self, key: str) -> None:
        """With no key, by name."""
        self.contents.caption = key
        self._restyled()

    def time_by(self, key: str) -> None:
        """Opens the timeline on a column, or with no key closes it. The range that it had is lifted."""
        if self.contents.time_key:
            self.set_filters(without_range(self.filters, self.contents.time_key))
        self.contents.time_key = key
        self._restyled()

    def rename_styles(self, now: Callable[[str], str]) -> None:
        """`now` gives the key that a column has after some renames."""
        self.contents.rename_columns(now)
        self._restyled()

    def _restyled(self) -> None:
        self._changed()
        self.style_changed.emit()

    def mark(self, markings: Iterable[Marking]) -> None:
        """Replaces all frames and free text. Call `remember_places` first, so that it can be undone."""
        self.arrangement.markings = tuple(markings)
        self.scene_changed.emit()
        self.state_changed.emit()

    def set_axis(self, axis: TimeAxis | None) -> None:
        self.arrangement.axis = axis
        self._changed()

    def look(self, camera: Camera | None) -> None:
        self.contents.camera = camera
        if self.contents.is_at_home:
            self.contents.home_camera = camera
        self.camera_changed.emit()
        self.state_changed.emit()

    def remember_places(self, nodes: Mask | None = None) -> None:
        """Call before a move, or with no `nodes` a change of markings, that `undo_move` should take back."""
        self.contents.remember_places(nodes)

    @property
    def last_move(self) -> Move | None:
        return self.contents.last_move

    def undo_move(self) -> None:
        if move := self.last_move:
            self.contents.take_back_ground(move)
            self.move(move.seq, move.xy)

    def _remember(self) -> Return:
        return partial(self._return_to, Outlook.of(self.contents, self.selection))

    def _return_to(self, stop: Outlook) -> None:
        is_another_view = stop.contents is not self.contents
        if is_another_view:
            self.leaving.emit()
        stop.bring_back(self.graph)
        if is_another_view:
            stop.contents.arrangement = stop.arrangement
            self._take_up(stop.contents)
        else:
            self._switch(stop.arrangement)
        self.select(stop.selection)

    def _switch(self, arrangement: Arrangement) -> None:
        self.contents.arrangement = arrangement
        arrangement.align(self.graph)
        self.epoch += 1
        self._derive()
        self.switched.emit()
        self._admit_new_neighbours()
        self.scene_changed.emit()
        self.look(self.camera)

    def _fill(self, column: NDArray[Any], seqs: Seqs, values: NDArray[Any]) -> None:
        rows = self.graph.nodes.locate(seqs)
        column[rows[rows >= 0]] = values[rows >= 0]
        self._changed()
