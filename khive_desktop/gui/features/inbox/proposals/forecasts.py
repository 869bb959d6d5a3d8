"""Which of the listed proposals need a closer look, worked out a few at a time. It knows no Qt."""

import asyncio
import weakref
from collections.abc import Callable, Sequence

from psygnal import Signal

from khive_desktop.gui.api import proposals as api
from khive_desktop.gui.api.proposals import Caution
from khive_desktop.gui.features.inbox.proposals.draft import Draft
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import Proposal

# Each is tried on the writer, where the user's next decision would wait for it.
_ROWS_AHEAD = 30
_ROWS_BEHIND = 15
_MOST_PARTS = 60
_MOST_ENTRIES_TOGETHER = 500
# Asking the matcher takes as long as trying this many.
_ENTRIES_A_MERGE = 10
# Scrolling and a run of decisions go first.
_PAUSE_SECONDS = 0.1


class Forecasts:
    """`alone` has, by seq, the trouble with approving just that proposal. `changed` fires as it fills."""

    changed = Signal()

    def __init__(self, session: Session, draft_of: Callable[[Proposal], Draft]) -> None:
        self._session = session
        self._draft_of = draft_of
        self.alone: dict[int, Caution] = {}
        self._fresh: set[int] = set()
        self._opened: set[str] = set()
        self._graph = weakref.ref(session.graph)

    def outdate(self) -> None:
        """What is known stays on show until it has been worked out again."""
        self._fresh.clear()

    @property
    def opened(self) -> set[str]:
        """The ids of those that the user has opened since the graph last changed, and with it what they would do."""
        self._follow_graph()
        return self._opened

    def _follow_graph(self) -> None:
        if self._graph() is not self._session.graph:
            self._graph = weakref.ref(self._session.graph)
            self._opened.clear()
            self.outdate()

    def look_around(self, items: Sequence[object], line: int) -> None:
        self._follow_graph()
        near = (*items[line : line + _ROWS_AHEAD], *items[max(line - _ROWS_BEHIND, 0) : line])
        waiting = [each for each in near if isinstance(each, Proposal) and each.is_waiting]
        self._session.background.latest(self, self._look([each for each in waiting if each.seq not in self._fresh]))

    async def together(self, proposals: Sequence[Proposal]) -> tuple[dict[int, Caution], int]:
        """The troubles with approving these in order, and how many of them were tried."""
        drafts = []
        entries = 0
        for each in () if self._session.is_read_only else proposals:
            draft = self._draft_of(each)
            entries += _ENTRIES_A_MERGE if draft.original["kind"] == "merge_entities" else max(len(draft.parts), 1)
            if entries > _MOST_ENTRIES_TOGETHER:
                break
            drafts.append((each, draft))
        return await self._try(drafts), len(drafts)

    async def _look(self, proposals: list[Proposal]) -> None:
        await asyncio.sleep(_PAUSE_SECONDS if proposals else 0)
        for each in proposals:
            if len((draft := self._draft_of(each)).parts) <= _MOST_PARTS:
                found = await self._try([(each, draft)])
                self._fresh.add(each.seq)
                was = self.alone.pop(each.seq, None)
                self.alone |= found
                if was != found.get(each.seq):
                    self.changed.emit()

    async def _try(self, drafts: list[tuple[Proposal, Draft]]) -> dict[int, Caution]:
        if self._session.is_read_only or not drafts:
            return {}
        versions = [(proposal, draft.changeset()) for proposal, draft in drafts]
        opened = self.opened | {proposal.id for proposal, draft in drafts if draft.is_edited}
        return await api.troubles_in_turn(self._session, versions, opened)
