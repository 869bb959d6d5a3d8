"""Several selected proposals, with those first that would go wrong if all were approved."""

from collections.abc import Callable

from khive_desktop.gui.panes.listing import Row
from khive_desktop.gui.panes.several import MOST_ROWS, SeveralPage
from khive_desktop.gui.review.forecasts import Forecasts
from khive_desktop.gui.review.foresight import Trouble
from khive_desktop.gui.review.wording import headline_of
from khive_desktop.gui.tasks import Tasks
from khive_desktop.gui.theme import GAP_L
from khive_desktop.gui.widgets import button, sentence
from khive_desktop.model.records import Proposal


class SelectionPage(SeveralPage):
    """`troubled` holds the seqs that `leave_out` should take out of the selection."""

    def __init__(self, tasks: Tasks, forecasts: Forecasts, leave_out: Callable[[], object]) -> None:
        super().__init__("Selected proposals", link := button("", leave_out, "link"))
        self._tasks, self._forecasts, self._leave_out = tasks, forecasts, link
        self.troubled: set[int] = set()
        self.setContentsMargins(GAP_L, GAP_L, GAP_L, GAP_L)

    def sum_up(self, selected: list[Proposal], waiting: list[Proposal]) -> None:
        self._show(selected, {}, "Trying them in order…" if waiting else "")
        self._tasks.latest(self, self._try(selected, waiting))

    async def _try(self, selected: list[Proposal], waiting: list[Proposal]) -> None:
        if waiting:
            troubles, tried = await self._forecasts.together(waiting)
            which = "Tried in this order" if tried == len(waiting) else f"Of the first {tried:,}, tried in this order"
            found = f"{len(troubles):,} of them should be looked at" if troubles else "none fails, clashes or repeats"
            self._show(selected, troubles, f"{which}, {found}." if tried else "These were not tried ahead.")

    def _show(self, selected: list[Proposal], troubles: dict[int, Trouble], verdict: str) -> None:
        rows = [
            Row(each.title, sentence(found.text), *found.aside)
            for each in selected
            if (found := troubles.get(each.seq))
        ]
        rows += (
            Row(each.title, headline_of(each.changeset)) for each in selected[:MOST_ROWS] if each.seq not in troubles
        )
        self.show_rows(f"{len(selected):,} selected", verdict, rows)
        self.troubled = set(troubles)
        self._leave_out.setText("Leave out that one" if len(troubles) == 1 else f"Leave out those {len(troubles):,}")
        self._leave_out.setVisible(0 < len(troubles) < len(selected))
