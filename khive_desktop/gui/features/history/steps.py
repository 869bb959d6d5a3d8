"""Every step, with who took it, when, and what it changed. Here a step, or a part, is taken back."""

import asyncio

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QLineEdit, QWidget

from khive_desktop.gui.api import history as api
from khive_desktop.gui.api.history import EVERYTHING, Effects, Entry, Scope
from khive_desktop.gui.features.history.wording import account_of, author_of
from khive_desktop.gui.kit.differences import Differences
from khive_desktop.gui.kit.listing import Listing, Row
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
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
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import when
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.records import counted, shortened
from khive_desktop.model.values import Json

_PAGE = 500


def _row(entry: Entry) -> Row:
    step, part = entry
    detail = f"{author_of(step)} · {when(step.at)}"
    if part:
        detail = f"Part {part.number:,} of {step.part_count:,} · {detail}"
    return Row(entry.name, detail, "Undone" if entry.is_undone else "", "caution")


def _byline(entry: Entry) -> str:
    step, part = entry
    place = f"Step {step.id}"
    if part:
        place = f"Part {part.number:,} of {step.part_count:,} in step {step.id}, “{step.name}”"
    undone = " It has been undone." if entry.is_undone else ""
    return f"{place}. {author_of(step)}, {when(step.at)}.{undone}"


class StepsPane(QWidget):
    """It lists the steps and parts that are in its `scope`."""

    chosen = Signal(object)

    def __init__(self, session: Session, above: QBoxLayout) -> None:
        super().__init__()
        self._session = session
        self._wanted = _PAGE
        self.scope = EVERYTHING
        self.shown: Entry | None = None
        self._go_to: tuple[int, int] | None = None
        self._culprit: Json = {}
        self.listing = Listing("Steps", _row, above, scrolling(self._page()))
        self.listing.list_share = 0.46
        self.words = QLineEdit(placeholderText="Find a step", clearButtonEnabled=True)
        self.words.setAccessibleName("Find a step")
        self.words.textChanged.connect(self.reload)
        self.words.returnPressed.connect(self.listing.setFocus)
        above.addWidget(self.words, 3)
        self._narrowing = label(role="caution", wrap=True)
        narrowed = row(GAP_S, self._narrowing, button("Show all steps", self._show_all, "link"))
        narrowed.setStretchFactor(self._narrowing, 1)
        self._narrowed = holder(narrowed)
        self._narrowed.hide()
        self.listing.side.insertWidget(1, self._narrowed)
        self.setLayout(column(self.listing))
        self.setFocusProxy(self.listing)
        self.listing.moved.connect(lambda: session.background.latest(self, self._show(self.listing.current)))
        self.listing.list.verticalScrollBar().valueChanged.connect(self._scrolled)
        self.differences.chosen.connect(self.chosen)

    def show_step(self, step_id: int | None, scope: Scope = EVERYTHING, part: int = 0) -> None:
        self._go_to = (step_id, part) if step_id else None
        self._wanted = _PAGE + part
        self.scope = scope
        self._narrowing.setText(f"{'The parts of' if scope.step_id else 'Only'} “{shortened(scope.name, 32)}”")
        self._narrowed.setVisible(scope != EVERYTHING)
        self.words.setVisible(scope.seq is None)
        self.words.setPlaceholderText("Find a part" if scope.step_id else "Find a step")
        self.words.clear()
        self.reload()

    def reload(self) -> None:
        self._session.background.latest(self.listing, self._load())

    def _page(self) -> QWidget:
        self.title = label(role="strong", wrap=True)
        self.byline = label(role="muted", wrap=True)
        self.take_back = button("Take this step back", self._take_back)
        self.related = button("Show the whole step", self._show_related, "link")
        self.reach = label(role="muted", wrap=True)
        self.refusal = refusal_label()
        self.culprit = button("Show that step", self._show_culprit, "link")
        self.summary = label(wrap=True)
        self.differences = Differences()
        heading = column(self.title, self.byline, gap=GAP_S)
        acting = column(
            row(self.take_back, self.related, STRETCH), self.reach, self.refusal, row(self.culprit, STRETCH)
        )
        return holder(column(heading, acting, self.summary, self.differences, STRETCH, gap=GAP_M, margin=GAP_L))

    def _show_all(self) -> None:
        self.show_step(self.scope.step_id)

    def _show_related(self) -> None:
        """From a part to its step, and from a step to its parts."""
        if self.shown:
            step = self.shown.step
            self.listing.setFocus()
            self.show_step(step.id, EVERYTHING if self.shown.part else Scope(step_id=step.id, name=step.name))

    def _show_culprit(self) -> None:
        self._session.background.spawn(self._show_part(self._culprit["step"], self._culprit.get("part")))

    async def _show_part(self, step_id: int, part: int | None) -> None:
        step = await api.step(self._session, step_id)
        self.show_step(step.id, Scope(step_id=step.id, name=step.name) if part else EVERYTHING, part or 0)

    def _scrolled(self, value: int) -> None:
        if len(self.listing.model.items) == self._wanted and value > self._wanted - _PAGE // 4:
            self._wanted += _PAGE
            self.reload()

    async def _load(self) -> None:
        if self._go_to and not self.scope.step_id:
            newer = await api.latest_step_id(self._session) - self._go_to[0]
            self._wanted = max(self._wanted, newer + _PAGE // 2)
        words = self.words.text().strip()
        advice = "Nothing has been done yet. Every change will be listed here."
        if words:
            advice = f"No {'part' if self.scope.step_id else 'step'} has those words."
        listed = await api.entries(self._session, self.scope, words, self._wanted)
        self.listing.show_items(listed, lambda entry: entry.key, advice)
        if self._go_to:
            step_id, part = self._go_to
            lines = (line for line, each in enumerate(listed) if each.step.id == step_id and each.key[1] >= part)
            self.listing.go_to(next(lines, 0))
        self._go_to = None

    async def _show(self, entry: Entry | None) -> None:
        self.shown = None
        if entry is None:
            return
        effects = await api.effects(self._session, entry, self.scope.seq)
        # Finding where two long texts differ takes a while.
        account = await asyncio.to_thread(account_of, effects)
        self.shown = entry
        self.title.setText(entry.name)
        self.byline.setText(_byline(entry))
        show_text(self.summary, account.summary)
        self.differences.show_lines(account.lines)
        self._offer(entry, effects)
        self._refuse(None)

    def _offer(self, entry: Entry, effects: Effects | None) -> None:
        """The button says how much it takes back, wherever that could be mistaken."""
        step = entry.step
        parts_undone = effects.parts_undone if effects else 0
        action = "Take this step back"
        reach = ""
        if entry.part:
            action = "Take this part back"
            reach = "The rest of the step stays as it is."
        elif parts_undone:
            action = "Take the rest back"
            reach = f"Taken back already: {counted(parts_undone, 'part')} of {step.part_count:,}."
        elif effects and effects.reaches_others:
            action = "Take the whole step back"
            reach = f"That takes back all that it changed, and not only “{shortened(self.scope.name)}”."
        is_in_force = step.kind in ("change", "reversal") and not entry.is_undone
        is_left = not step.part_count or parts_undone < step.part_count
        self.take_back.setText(action)
        self.take_back.setVisible(is_in_force and is_left)
        show_text(self.reach, reach if is_in_force else "")
        self.related.setText("Show the whole step" if entry.part else f"List its {counted(step.part_count, 'part')}")
        self.related.setVisible(step.part_count > 0)

    def _take_back(self) -> None:
        if self.shown:
            self.listing.setFocus()
            self._session.background.spawn(self._reverse(self.shown))

    async def _reverse(self, entry: Entry) -> None:
        try:
            await api.take_back(self._session, entry)
        except KhiveError as error:
            self._refuse(error)

    def _refuse(self, error: KhiveError | None) -> None:
        show_text(self.refusal, sentence(error.reason) if error else "")
        self._culprit = error.details if error else {}
        self.culprit.setText("Show that part" if self._culprit.get("part") else "Show that step")
        self.culprit.setVisible(self._culprit.get("step") is not None)
