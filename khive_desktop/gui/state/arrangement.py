"""Where the nodes of a view are, and which of them belong to it."""

from __future__ import annotations

import base64
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from khive_desktop.model.graph import Graph, Indices, Mask, Seqs, ViewState
from khive_desktop.model.markings import Marking
from khive_desktop.model.time_axis import TimeAxis

# A node with no flag set is a plain member.
LEFT_OUT = np.uint8(1)
PINNED = np.uint8(2)
REVEALED = np.uint8(4)
#: Shown because the user looked it up, whatever its other flags and the filters say. It is never saved.
GUEST = np.uint8(8)
#: In a focused view: what it was focused on, and what has been within its reach, and so is no new neighbour.
FOCUSED = np.uint8(16)
REACHED = np.uint8(32)
#: Its community is called after it.
HEAD = np.uint8(64)
#: These say nothing of whether a node is shown.
LASTING = PINNED | FOCUSED | REACHED | HEAD
COMMUNITY_UNKNOWN = -1
NO_COMMUNITY = -2
_DEPARTED_KEPT_ON_DISK = 10_000


@dataclass
class Places:
    """One row a node, in `seq` order. A node that has no place yet is at NaN, and one not yet ranked has rank 0."""

    seq: Seqs
    xy: NDArray[np.float32]
    flags: NDArray[np.uint8]
    community: NDArray[np.int16]
    rank: NDArray[np.float32]

    @classmethod
    def blank(cls, seq: Seqs, *, members: bool) -> Places:
        count = len(seq)
        flags = np.full(count, 0 if members else LEFT_OUT, np.uint8)
        xy = np.full((count, 2), np.nan, np.float32)
        community = np.full(count, COMMUNITY_UNKNOWN, np.int16)
        return cls(seq, xy, flags, community, np.zeros(count, np.float32))

    def take(self, rows: Indices | NDArray[np.intp]) -> Places:
        return Places(*(column.take(rows, axis=0) for column in vars(self).values()))

    def part(self, rows: slice) -> Places:
        return Places(*(column[rows] for column in vars(self).values()))

    def followed_by(self, other: Places) -> Places:
        """A copy, which may be out of order."""
        return Places(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))

    def joined(self, other: Places) -> Places:
        if not (len(self.seq) and len(other.seq)):
            return self if len(self.seq) else other
        both = self.followed_by(other)
        is_in_order = (both.seq[:-1] < both.seq[1:]).all()
        return both if is_in_order else both.take(np.argsort(both.seq, kind="stable"))

    @property
    def placed(self) -> Mask:
        return ~np.isnan(self.xy[:, 0])

    def has(self, flag: np.uint8) -> Mask:
        return np.asarray(self.flags & flag != 0)


def _same_at_first(one: Seqs, other: Seqs) -> int:
    differs = one[: len(other)] != other[: len(one)]
    return int(differs.argmax()) if differs.any() else len(differs)


def _nowhere() -> Places:
    return Places.blank(np.empty(0, np.int64), members=False)


@dataclass(eq=False)
class Arrangement:
    """`places` has the rows of the graph last given to `align`; `departed` remembers nodes that an undo may return.

    `by_force` says that communities lie together, as they don't in layers or rings, so that they have regions.
    """

    whole: bool
    places: Places = field(default_factory=_nowhere)
    departed: Places = field(default_factory=_nowhere)
    newest_note: int = -1
    by_force: bool = True
    #: Whether a new note on a member joins it.
    admits_notes: bool = True
    #: How far it reaches from the nodes that it is focused on, if it is.
    hops: int = 0
    #: By the community's number: the names that the user gave, and those that are drawn as one node.
    names: dict[int, str] = field(default_factory=dict)
    folded: frozenset[int] = frozenset()
    markings: tuple[Marking, ...] = ()
    #: While it is laid out by time.
    axis: TimeAxis | None = None

    def align(self, graph: Graph) -> None:
        nodes = graph.nodes
        if not np.array_equal(nodes.seq, self.places.seq):
            # New records come last, so most steps leave nearly all rows as they are.
            same = _same_at_first(nodes.seq, self.places.seq)
            known = self.places.part(slice(same, None)).joined(self.departed)
            rows = nodes.locate(known.seq)
            is_new = np.ones(len(nodes), bool)
            is_new[:same] = is_new[rows[rows >= 0]] = False
            new = Places.blank(nodes.seq[is_new], members=self.whole)
            new.flags[nodes.is_logged[is_new]] = LEFT_OUT
            self.departed = known.take(np.flatnonzero(rows < 0))
            staying = known.take(np.flatnonzero(rows >= same))
            self.places = self.places.part(slice(same)).joined(staying.joined(new))
        self._admit_new_notes(graph)

    def _admit_new_notes(self, graph: Graph) -> None:
        is_note = graph.nodes.is_note & ~graph.nodes.is_logged
        if self.admits_notes and not self.whole:
            member = ~self.places.has(LEFT_OUT)
            annotating = np.zeros(len(member), bool)
            annotating[graph.source[member[graph.target]]] = True
            is_edge_inside = member[graph.source[graph.tie_edge]] & member[graph.target[graph.tie_edge]]
            annotating[graph.tie_note[is_edge_inside]] = True
            self.places.flags[is_note & annotating & (graph.nodes.seq > self.newest_note)] &= ~LEFT_OUT
        self.newest_note = int(graph.nodes.seq[is_note].max(initial=self.newest_note))

    def admit_all(self, graph: Graph) -> None:
        """Logged notes stay as they are."""
        self.align(graph)
        self.places.flags[~graph.nodes.is_logged] &= ~LEFT_OUT
        self.departed.flags[self.departed.placed] &= ~LEFT_OUT

    def narrowed(self, members: Mask) -> Arrangement:
        """A new arrangement of just these nodes, each where it is now."""
        chosen = Places.blank(self.places.seq, members=False)
        chosen.xy[members] = self.places.xy[members]
        chosen.flags[members] = self.places.flags[members] & ~(LEFT_OUT | GUEST | FOCUSED | REACHED)
        chosen.community[:] = self.places.community
        chosen.rank[:] = self.places.rank
        return Arrangement(
            False, chosen, newest_note=self.newest_note, by_force=self.by_force, names=dict(self.names), axis=self.axis
        )

    def copy(self) -> Arrangement:
        """Of what communities are worked out from, for a thread to read while this one changes."""
        places = replace(self.places, flags=self.places.flags.copy(), community=self.places.community.copy())
        return replace(self, places=places, names=dict(self.names))

    def expect(self, seq: int, xy: tuple[float, float]) -> None:
        """Keeps a place for a node that a later graph will bring."""
        awaited = Places.blank(np.array([seq], np.int64), members=True)
        awaited.xy[0] = xy
        self.departed = self.departed.take(np.flatnonzero(self.departed.seq != seq)).joined(awaited)

    def dismiss_guests(self) -> None:
        self.places.xy[self._outsiders] = np.nan
        self.places.flags &= ~GUEST

    @property
    def _outsiders(self) -> Mask:
        """The guests that have a place only for their visit."""
        return self.places.has(GUEST) & self.places.has(LEFT_OUT) & (not self.whole)

    def state(self) -> ViewState:
        places = self.places
        worth_keeping = (places.placed & ~self._outsiders) | (places.has(LEFT_OUT) == self.whole) | places.has(REACHED)
        departed = self.departed.take(np.flatnonzero(self.departed.placed)[-_DEPARTED_KEPT_ON_DISK:])
        kept = (places if worth_keeping.all() else places.take(np.flatnonzero(worth_keeping))).followed_by(departed)
        settings: dict[str, Any] = {"whole": self.whole, "newest_note": self.newest_note, "by_force": self.by_force}
        settings["community"] = pack(kept.community)
        settings["hops"] = self.hops
        settings["names"] = {str(number): name for number, name in self.names.items()}
        settings["folded"] = sorted(self.folded)
        settings["markings"] = [each._asdict() for each in self.markings]
        settings["axis"] = list(self.axis) if self.axis else None
        if kept.rank.any():
            settings["rank"] = pack(kept.rank)
        return ViewState(kept.seq, kept.xy, kept.flags & ~GUEST, settings)

    @classmethod
    def restored(cls, state: ViewState) -> Arrangement:
        places = Places.blank(state.seq, members=True)
        places.xy[:] = state.xy
        places.flags[:] = state.flags
        for name, column in (("community", places.community), ("rank", places.rank)):
            if len(values := unpack(state.settings.get(name, ""), column.dtype)) == len(column):
                column[:] = values
        in_order = places.take(np.argsort(state.seq, kind="stable"))
        plain: tuple[str, ...] = ("newest_note", "by_force", "hops")
        saved = {name: state.settings[name] for name in plain if name in state.settings}
        saved["names"] = {int(number): name for number, name in state.settings.get("names", {}).items()}
        saved["folded"] = frozenset(state.settings.get("folded", ()))
        saved["markings"] = tuple(Marking(**each) for each in state.settings.get("markings", ()))
        saved["axis"] = TimeAxis(*state.settings["axis"]) if state.settings.get("axis") else None
        return cls(state.settings.get("whole", True), in_order, **saved)

    def to_json(self) -> dict[str, Any]:
        state = self.state()
        return {"seq": pack(state.seq), "xy": pack(state.xy), "flags": pack(state.flags), "settings": state.settings}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Arrangement:
        seq = unpack(saved["seq"], np.int64)
        xy = unpack(saved["xy"], np.float32).reshape(-1, 2)
        return cls.restored(ViewState(seq, xy, unpack(saved["flags"], np.uint8), saved["settings"]))


def pack(array: NDArray[Any]) -> str:
    return base64.b64encode(array.astype(array.dtype.newbyteorder("<")).tobytes()).decode()


def unpack(text: str, dtype: DTypeLike) -> NDArray[Any]:
    return np.frombuffer(base64.b64decode(text), np.dtype(dtype).newbyteorder("<")).astype(dtype)
