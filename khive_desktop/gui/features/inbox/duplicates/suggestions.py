"""The groups that the last scan suggested, less those that have been dealt with since. It knows no Qt."""

import time
from itertools import compress

from psygnal import Signal

from khive_desktop.gui.api import duplicates as api
from khive_desktop.gui.api.duplicates import Group, Scan
from khive_desktop.gui.state.session import Session

# A scan that took longer than this is not repeated merely because the tab is opened.
_QUICK_SECONDS = 4.0


class Suggestions:
    """`undecided` follows the store: a group leaves it when merged or dismissed, and is back after an undo.

    `open` has those of them that pass the filters.
    """

    changed = Signal()
    progressed = Signal()

    def __init__(self, session: Session) -> None:
        self.undecided: list[Group] = []
        self.open: list[Group] = []
        self.stage = ""
        self.fraction = 0.0
        self.is_outdated = False
        self._session = session
        self._found: Scan | None = None
        self._seconds = 0.0
        self._was_stopped = False
        session.changed.connect(self._sift_again)
        session.view.filters_changed.connect(self._sift_again)

    @property
    def has_scanned(self) -> bool:
        return self._found is not None

    def scan_if_due(self) -> None:
        if not self.stage and (not self.has_scanned or (self.is_outdated and self._seconds < _QUICK_SECONDS)):
            self.scan()

    async def keep_up(self) -> None:
        """Unasked, so not after the user has stopped a scan."""
        is_due = self.is_outdated or not self.has_scanned
        if is_due and not (self.stage or self._was_stopped) and len(self._session.graph.nodes) > 1:
            self.scan()
            await self._session.background.wait(self)

    def scan(self) -> None:
        self._was_stopped = False
        self._report("Starting", 0.0)
        self._session.background.latest(self, self._scan())

    def cancel(self) -> None:
        self._was_stopped = True
        self._session.background.cancel(self)
        self._report("", 0.0)
        self.changed.emit()

    def _sift_again(self) -> None:
        if self._found:
            self._session.background.latest(self._sift, self._sift(self._found))

    def _report(self, stage: str, fraction: float) -> None:
        self.stage = stage
        self.fraction = fraction
        self.progressed.emit()

    async def _scan(self) -> None:
        began = time.monotonic()
        try:
            self._found = await api.scan(self._session, self._session.graph, self._report)
        except Exception:
            self._report("", 0.0)
            raise
        self._seconds = time.monotonic() - began
        self._report("", 0.0)
        self._sift_again()

    async def _sift(self, found: Scan) -> None:
        graph = self._session.graph
        passing = self._session.view.passing_nodes()
        self.undecided, self.is_outdated = await api.undecided(self._session, found, graph)
        survivors = graph.nodes.locate(group.seqs[0] for group in self.undecided)
        self.open = list(compress(self.undecided, passing[survivors]))
        self.changed.emit()
