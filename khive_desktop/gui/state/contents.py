"""All that one view holds. The window shows one such at a time, and the trail keeps those that it has left."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import astuple, dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from khive_desktop.gui.api.views import OVERVIEW
from khive_desktop.gui.state.arrangement import GUEST, LASTING, REVEALED, Arrangement
from khive_desktop.gui.state.camera import Camera
from khive_desktop.gui.state.columns.layout import Table
from khive_desktop.gui.state.filters import Filters
from khive_desktop.gui.state.scene import COLOURINGS, Colouring
from khive_desktop.gui.state.trail import STEPS_KEPT
from khive_desktop.gui.state.two_kinds import TwoKinds
from khive_desktop.model.graph import Graph, Mask, Seqs, ViewState
from khive_desktop.model.markings import Marking
from khive_desktop.model.time_axis import TimeAxis

#: One of `SIZINGS`, or a column's key.
Sizing = str
SIZINGS = ("degree", "pagerank", "equal")


class Method(NamedTuple):
    """How a view's measures are taken."""

    only_passing: bool = False
    directed: bool = False
    weighted: bool = False


class SavedFilters(NamedTuple):
    """A named view's own filters, with the nodes and edges that it shows in spite of them."""

    filters: Filters
    revealed_nodes: Seqs
    revealed_edges: list[int]

    def mark(self, seqs: Seqs, flags: NDArray[np.uint8]) -> None:
        flags &= ~REVEALED
        flags[np.isin(seqs, self.revealed_nodes)] |= REVEALED


class Contents:
    """`seq` is the saved view's. `camera` is None while it should frame everything.

    `home` is the arrangement that was saved. Focusing, or showing everything, leads away from it to another.
    """

    def __init__(self, seq: int, state: ViewState | None) -> None:
        settings = state.settings if state else {}
        self.seq = seq
        #: A copy of a locked view: the user may change it while looking, and it is never saved.
        self.is_locked = False
        self.home = Arrangement.restored(state) if state else Arrangement(whole=True)
        self.arrangement = self.home
        self.overview = self.home if self.home.whole else Arrangement.from_json(settings["overview"])
        self.filters = Filters.from_json(settings.get("filters", {}))
        #: While other filters are tried in a named view. They are saved only on request.
        self.set_aside: SavedFilters | None = None
        self.table = Table.from_json(settings.get("table", {}))
        self.camera = Camera(*settings["camera"]) if settings.get("camera") else None
        self.home_camera = self.camera
        self.colouring: Colouring | None = settings.get("colouring")
        self.sizing: Sizing = settings.get("sizing", "degree")
        #: The keys of the columns that stand in for names, and that the timeline is open on. Either may be "".
        self.caption: str = settings.get("caption", "")
        self.time_key: str = settings.get("time_key", "")
        self.method = Method(*settings.get("method", ()))
        #: Of a projection.
        self.two_kinds = TwoKinds(*settings["two_kinds"]) if settings.get("two_kinds") else None
        #: Edges that are shown in spite of the filters: for good, and only for a visit.
        self.revealed_edges: list[int] = list(settings.get("revealed_edges", ()))
        self.guest_edges: list[int] = []
        #: The members that were merged away, and whose survivors have been let in.
        self.followed_merges: set[int] = set(settings.get("followed_merges", ()))
        #: The step up to which the table and the filters have followed renamed properties and words.
        self.followed_renames: int = settings.get("followed_renames", 0)
        self.moves: deque[Move] = deque(maxlen=STEPS_KEPT)

    @property
    def column_keys(self) -> list[str]:
        """Those that it needs to be filtered and drawn."""
        colouring = None if self.colouring in COLOURINGS else self.colouring
        sizing = None if self.sizing in SIZINGS else self.sizing
        axis = self.arrangement.axis and self.arrangement.axis.key
        return [*self.filters.column_keys, *filter(None, (colouring, sizing, self.caption, self.time_key, axis))]

    @property
    def has_guests(self) -> bool:
        return bool(self.arrangement.places.has(GUEST).any())

    @property
    def is_at_home(self) -> bool:
        return self.arrangement is self.home and not self.has_guests

    def lock(self) -> None:
        self.is_locked = True
        self.home.admits_notes = False

    def filter_by(self, filters: Filters) -> None:
        if self.set_aside is None and self.seq != OVERVIEW:
            places = self.home.places
            self.set_aside = SavedFilters(self.filters, places.seq[places.has(REVEALED)], self.revealed_edges)
        self.filters = filters
        self.revealed_edges = []
        self.guest_edges = []
        self.arrangement.places.flags &= ~REVEALED
        if self.set_aside and self.set_aside.filters == filters:
            self.revert_filters()

    def revert_filters(self) -> None:
        if saved := self.set_aside:
            self.set_aside = None
            self.filters = saved.filters
            self.revealed_edges = saved.revealed_edges
            saved.mark(self.home.places.seq, self.home.places.flags)

    @property
    def all_filters(self) -> list[Filters]:
        return [self.filters, self.set_aside.filters] if self.set_aside else [self.filters]

    def rewrite_filters(self, now: Callable[[Filters], Filters]) -> None:
        """Those that are set aside too."""
        self.filters = now(self.filters)
        if self.set_aside:
            self.set_aside = self.set_aside._replace(filters=now(self.set_aside.filters))

    def dismiss_guests(self) -> None:
        self.guest_edges = []
        self.arrangement.dismiss_guests()

    def go_home(self) -> None:
        self.arrangement = self.home
        self.camera = self.home_camera
        self.dismiss_guests()

    def rename_columns(self, now: Callable[[str], str]) -> None:
        """Those that it is drawn by."""
        self.colouring = self.colouring and now(self.colouring)
        self.sizing, self.caption, self.time_key = now(self.sizing), now(self.caption), now(self.time_key)
        for arrangement in (self.arrangement, self.home, self.overview):
            if arrangement.axis:
                arrangement.axis = arrangement.axis._replace(key=now(arrangement.axis.key))

    def remember_places(self, nodes: Mask | None) -> None:
        arrangement = self.arrangement
        places = arrangement.places
        known = places.placed & (False if nodes is None else nodes)
        if nodes is None or known.any():
            ground = arrangement.by_force, arrangement.markings, arrangement.axis
            self.moves.append(Move(arrangement, places.seq[known], places.xy[known], *ground))

    @property
    def last_move(self) -> Move | None:
        return next((move for move in reversed(self.moves) if move.arrangement is self.arrangement), None)

    def take_back_ground(self, move: Move) -> None:
        """All of a move but the places."""
        self.moves.remove(move)
        self.arrangement.by_force = move.by_force
        self.arrangement.markings = move.markings
        self.arrangement.axis = move.axis

    def state(self, *, at_home: bool = False) -> ViewState:
        """`at_home` leaves out where the user has looked since, and the filters that they are trying."""
        is_away = at_home and not self.is_at_home
        arrangement = self.home if is_away else self.arrangement
        camera = self.home_camera if is_away else self.camera
        state = arrangement.state()
        state.settings.update(
            filters=self.filters.to_json(),
            table=self.table.to_json(),
            camera=list(astuple(camera)) if camera else None,
            colouring=self.colouring,
            sizing=self.sizing,
            caption=self.caption,
            time_key=self.time_key,
            method=list(self.method),
            two_kinds=list(self.two_kinds) if self.two_kinds else None,
            revealed_edges=list(self.revealed_edges),
            followed_merges=sorted(self.followed_merges),
            followed_renames=self.followed_renames,
        )
        if at_home and (saved := self.set_aside):
            state.settings.update(filters=saved.filters.to_json(), revealed_edges=list(saved.revealed_edges))
            saved.mark(state.seq, state.flags)
        if not arrangement.whole:
            state.settings["overview"] = self.overview.to_json()
        return state


@dataclass(frozen=True)
class Outlook:
    """What was shown at one stop of the trail. Positions and pins stay with the arrangement, so Back undoes no move."""

    contents: Contents
    arrangement: Arrangement
    seq: Seqs
    flags: NDArray[np.uint8]
    folded: frozenset[int]
    camera: Camera | None
    selection: tuple[int, ...]

    @classmethod
    def of(cls, contents: Contents, selection: tuple[int, ...]) -> Outlook:
        shown = contents.arrangement
        places = shown.places
        return cls(contents, shown, places.seq, places.flags.copy(), shown.folded, contents.camera, selection)

    def bring_back(self, graph: Graph) -> None:
        """Its members, its folds and its camera."""
        self.arrangement.align(graph)
        flags = self.arrangement.places.flags
        rows = graph.nodes.locate(self.seq)
        is_live = rows >= 0
        flags[rows[is_live]] = flags[rows[is_live]] & LASTING | self.flags[is_live] & ~LASTING
        self.arrangement.folded = self.folded
        self.contents.camera = self.camera


@dataclass(frozen=True, eq=False)
class Move:
    """Where some nodes were, and what was on the ground, before a drag, a layout or a change of markings."""

    arrangement: Arrangement
    seq: Seqs
    xy: NDArray[np.float32]
    by_force: bool
    markings: tuple[Marking, ...]
    axis: TimeAxis | None
