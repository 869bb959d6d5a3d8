"""The groups that the last scan suggested, less those that have been dealt with since. It knows no Qt."""

import time
from itertools import compress

import numpy as np

from khive_desktop.gui.state.events import Event
from khive_desktop.gui.state.session import Session
from khive_desktop.packs.desktop.duplicates.scanning import Group, scan
from khive_desktop.store import verdicts
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES

# A scan that took longer than this is repeated only on request.
_QUICK_SECONDS = 4.0


def _sides(reader: Reader) -> dict[int, dict[int, int]]:
    """For each entity that the user has told apart from others: its side in each such verdict."""
    judged = verdicts.kept_apart(reader)
    ids = [entity_id for sides in judged for side in sides for entity_id in side]
    seq_of = {entity.id: entity.seq for entity in reader.with_ids(ENTITIES, ids)}
    found: dict[int, dict[int, int]] = {}
    for verdict, sides in enumerate(judged):
        for side, members in enumerate(sides):
            for seq in filter(None, map(seq_of.get, members)):
                found.setdefault(seq, {})[verdict] = side
    return found


def _without_rivals(seqs: list[int], sides: dict[int, dict[int, int]]) -> list[int]:
    kept: list[int] = []
    taken: dict[int, int] = {}
    for seq in seqs:
        own = sides.get(seq, {})
        if all(taken.get(verdict, side) == side for verdict, side in own.items()):
            kept.append(seq)
            taken |= own
    return kept


class Suggestions:
    """`open` follows the store, so a group leaves it when merged or rejected, and is back after an undo."""

    def __init__(self, session: Session) -> None:
        self.changed, self.progressed = Event(), Event()
        self.open: list[Group] = []
        self.stage, self.fraction = "", 0.0
        self.has_scanned = self.is_outdated = False
        self._session, self._scanned_nodes = session, session.graph.nodes
        self._found: list[Group] = []
        self._seconds = 0.0
        session.changed.subscribe(self._store_changed)
        session.view.filters_changed.subscribe(self._store_changed)

    @property
    def certain(self) -> list[Group]:
        return [group for group in self.open if group.certain]

    def scan_if_due(self) -> None:
        if not self.stage and (not self.has_scanned or (self.is_outdated and self._seconds < _QUICK_SECONDS)):
            self.scan()

    def scan(self) -> None:
        self._report("Starting", 0.0)
        self._session.background.latest(self, self._scan())

    def cancel(self) -> None:
        self._session.background.cancel(self)
        self._report("", 0.0)
        self.changed.emit()

    def _store_changed(self) -> None:
        if self.has_scanned:
            self._session.background.latest(self._sift, self._sift())

    def _report(self, stage: str, fraction: float) -> None:
        self.stage, self.fraction = stage, fraction
        self.progressed.emit()

    async def _scan(self) -> None:
        began, nodes = time.monotonic(), self._session.graph.nodes
        try:
            self._found = await scan(self._session.store, self._report)
        except Exception:
            self._report("", 0.0)
            raise
        self._seconds, self._scanned_nodes, self.has_scanned = time.monotonic() - began, nodes, True
        self._report("", 0.0)
        self._store_changed()

    async def _sift(self) -> None:
        nodes, found, before = self._session.graph.nodes, self._found, self._scanned_nodes
        passing = self._session.view.passing_nodes()

        def sift(reader: Reader) -> tuple[list[Group], bool]:
            sides = _sides(reader) if found else {}
            members = np.fromiter((seq for group in found for seq in group.seqs), np.int64)
            gone = set(members[nodes.locate(members) < 0].tolist())
            unsettled = gone | sides.keys()
            groups = (
                group
                if unsettled.isdisjoint(group.seqs)
                else group._replace(seqs=tuple(_without_rivals([s for s in group.seqs if s not in gone], sides)))
                for group in found
            )
            # Only a new entity or a new name is worth another scan: merging brings neither.
            entities = np.flatnonzero(~nodes.is_note)
            rows = before.locate(nodes.seq[entities])
            is_new = (rows < 0).any() or (nodes.label[entities] != before.label[rows])[
                ~np.isin(nodes.seq[entities], members)
            ].any()
            unresolved = [group for group in groups if len(group.seqs) > 1]
            passes = passing[nodes.locate(group.seqs[0] for group in unresolved)]
            return list(compress(unresolved, passes)), bool(is_new)

        self.open, self.is_outdated = await self._session.read(sift)
        self.changed.emit()
