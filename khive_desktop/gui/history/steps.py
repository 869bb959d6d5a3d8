"""Every step, with who took it, when, and what it changed. Any of them can be taken back."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QLineEdit, QWidget

from khive_desktop.gui.history.wording import account_of, author_of
from khive_desktop.gui.panes.differences import Differences
from khive_desktop.gui.panes.listing import Listing, Row
from khive_desktop.gui.session import Session
from khive_desktop.gui.theme import GAP_L, GAP_S, GAP_XL
from khive_desktop.gui.widgets import (
    STRETCH,
    button,
    column,
    holder,
    label,
    refusal_label,
    row,
    scrolling,
    sentence,
    show_text,
)
from khive_desktop.gui.words import when
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.records import shortened
from khive_desktop.model.steps import Step
from khive_desktop.store import journal

_PAGE = 500


def _row(step: Step) -> Row:
    is_undone = step.undone and step.kind != "undo"
    return Row(step.name, f"{author_of(step)} · {when(step.at)}", "Undone" if is_undone else "", "caution")


class StepsPane(QWidget):
    """With `of_seq`, it lists only the steps that touched that record."""

    chosen = Signal(object)

    def __init__(self, session: Session, above: QLayout) -> None:
        super().__init__()
        self._session, self._wanted = session, _PAGE
        self.of_seq: int | None = None
        self.shown: Step | None = None
        self._go_to: int | None = None
        self.title, self.byline = label(role="subtitle", wrap=True), label(role="muted", wrap=True)
        self.summary, self.differences, self.refusal = label(wrap=True), Differences(), refusal_label()
        self.take_back = button("Take this step back", self._take_back)
        self.culprit = button("Show that step", lambda: self.show_step(self._culprit, None), "link")
        self._culprit: int | None = None
        heading = column(self.title, self.byline, gap=GAP_S)
        acting = column(row(self.take_back, self.culprit, STRETCH), self.refusal)
        page = column(heading, acting, self.summary, self.differences, STRETCH, gap=GAP_L, margin=GAP_XL)
        self.listing = Listing("Steps", _row, above, scrolling(holder(page)))
        self._narrowing = label(role="caution", wrap=True)
        self._narrowed = holder(
            row(GAP_S, self._narrowing, button("Show all", lambda: self.show_step(None, None), "link"))
        )
        self._narrowed.hide()
        self.words = QLineEdit(placeholderText="Find a step", clearButtonEnabled=True)
        self.words.setAccessibleName("Find a step")
        self.words.textChanged.connect(self.reload)
        self.words.returnPressed.connect(self.listing.setFocus)
        self.listing.side.insertWidget(1, self._narrowed)
        self.listing.side.insertWidget(1, self.words)
        self.setLayout(column(self.listing))
        self.setFocusProxy(self.listing)
        self.listing.moved.connect(lambda: session.tasks.latest(self, self._show(self.listing.current)))
        self.listing.list.verticalScrollBar().valueChanged.connect(self._scrolled)
        self.differences.chosen.connect(self.chosen)

    def show_step(self, step_id: int | None, of_seq: int | None, name: str = "") -> None:
        self._go_to, self.of_seq = step_id, of_seq
        self._narrowing.setText(f"Only “{shortened(name, 32)}”")
        self._narrowed.setVisible(of_seq is not None)
        self.words.setVisible(of_seq is None)
        self.words.clear()
        self.reload()

    def reload(self) -> None:
        self._session.tasks.latest(self.listing, self._load())

    def _scrolled(self, value: int) -> None:
        if len(self.listing.model.items) == self._wanted and value > self._wanted - _PAGE // 4:
            self._wanted += _PAGE
            self.reload()

    async def _load(self) -> None:
        if self._go_to:
            self._wanted = max(self._wanted, await self._session.read(journal.latest_id) - self._go_to + _PAGE // 2)
        if words := self.words.text().strip():
            query, advice = partial(journal.steps_holding, text=words), "No step has those words."
        else:
            query = partial(journal.history, of_seq=self.of_seq)
            advice = "Nothing has been done yet. Every change will be listed here."
        steps = await self._session.read(partial(query, limit=self._wanted))
        self.listing.show_items(steps, lambda step: step.id, advice)
        if self._go_to in (ids := [step.id for step in steps]):
            self.listing.go_to(ids.index(self._go_to or 0))
        self._go_to = None

    async def _show(self, step: Step | None) -> None:
        self.shown = None
        if step is None:
            return
        account = await self._session.read(partial(account_of, step=step, of_seq=self.of_seq))
        self.shown = step
        self.title.setText(step.name)
        undone = " It has been undone." if step.undone and step.kind != "undo" else ""
        self.byline.setText(f"Step {step.id}. {author_of(step)}, {when(step.at)}.{undone}")
        show_text(self.summary, account.summary)
        self.differences.show_lines(account.lines)
        self.take_back.setVisible(step.kind in ("change", "reversal") and not step.undone)
        self._refuse(None)

    def _take_back(self) -> None:
        if self.shown:
            self.listing.setFocus()
            self._session.tasks.spawn(self._reverse(self.shown))

    async def _reverse(self, step: Step) -> None:
        try:
            await self._session.do("desktop.undo", step=step.id)
        except KhiveError as error:
            self._refuse(error)

    def _refuse(self, error: KhiveError | None) -> None:
        show_text(self.refusal, sentence(error.reason) if error else "")
        self._culprit = error.details.get("step") if error else None
        self.culprit.setVisible(self._culprit is not None)
