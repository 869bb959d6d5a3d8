"""Merges records: they stand side by side, each field can be chosen, and the result is shown first."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout, QRadioButton, QWidget

from khive_desktop.gui.dialogs.base import Dialog
from khive_desktop.gui.merging import NAME, TEXT, FieldKey, MergePlan
from khive_desktop.gui.session import Session
from khive_desktop.gui.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.widgets import (
    STRETCH,
    column,
    configured,
    holder,
    label,
    row,
    scrolling,
    sentence,
    set_role,
    show_text,
)
from khive_desktop.gui.words import list_text, when
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Endpoint, Entity, Node, counted, shortened
from khive_desktop.model.values import Json

_CELL_CHARACTERS = 260
_COLUMN_WIDTH, _AROUND_THE_TABLE = 220, 290


class Cell(QFrame):
    """One member's value. A click anywhere on it picks it."""

    def __init__(self, text: str, name: str, pick: Callable[[], None], *, several: bool = False) -> None:
        super().__init__()
        self.mark = QCheckBox() if several else configured(QRadioButton(), autoExclusive=False)
        self.mark.setAccessibleName(f"{name}: {text}")
        self.mark.clicked.connect(lambda _checked: pick())
        self.setLayout(inside := row(column(self.mark, STRETCH), column(label(text, wrap=True), STRETCH), margin=GAP_M))
        inside.setStretch(1, 1)

    def show_state(self, *, offered: bool, kept: bool) -> None:
        self.mark.setVisible(offered)
        self.mark.setChecked(kept)
        set_role(self, "plain" if not offered else "picked" if kept else "card")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.mark.isVisible():
            self.mark.click()


def _consequences(preview: Json) -> str:
    parts = (
        (preview["edges_moved"], "moved to it"),
        (preview["edges_folded"], "folded into ones that it has"),
        (preview["edges_dropped"], "dropped, having joined the members or become illegal"),
    )
    return "; ".join(f"{counted(count, 'edge')} {fate}" for count, fate in parts if count) + "." * any(
        c for c, _ in parts
    )


class MergeDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, records: Sequence[Endpoint]) -> None:
        members = [record for record in records if isinstance(record, Node)]
        super().__init__(parent, "Merge", "Merge", min(240 + 270 * len(members), 1100))
        self._session, graph = session, session.graph
        rows = graph.nodes.locate([member.seq for member in members])
        self._degrees = [int(np.count_nonzero((graph.source == at) | (graph.target == at))) for at in rows]
        self.plan = MergePlan(members, survivor=int(np.argmax(self._degrees)))
        self.survivors: list[Cell] = []
        self.ticks: list[QCheckBox] = []
        self.cells: dict[tuple[FieldKey, int], Cell] = {}
        self.result_name, self.result_facts = label(role="strong", wrap=True), label(role="muted", wrap=True)
        self.caution = label(role="caution", wrap=True)
        outcome = QFrame()
        outcome.setProperty("role", "card")
        outcome.setLayout(column(self.result_name, self.result_facts, self.caution, gap=GAP_S, margin=GAP_M + GAP_S))
        table = scrolling(sheet := holder(column(self._grid(), STRETCH)))
        self.body.addWidget(table, 1)
        self.body.addLayout(column(label("Result", "heading"), outcome, gap=GAP_S))
        self.footer.insertWidget(0, label("Undo brings them all back", "muted"))
        self._refresh()
        wanted = sheet.heightForWidth(self.minimumWidth() - 4 * GAP_L) + _AROUND_THE_TABLE
        self.resize(self.minimumWidth(), min(wanted, parent.window().height() - 2 * GAP_L))
        self.submit_button.setFocus()

    async def submit(self) -> bool:
        self.tasks.cancel("preview")
        await self._session.do("desktop.merge", **self.plan.arguments())
        survivor = self.plan.members[self.plan.survivor].seq
        self._session.view.select([survivor])
        return True

    def _grid(self) -> QGridLayout:
        grid, plan, top = QGridLayout(), self.plan, Qt.AlignmentFlag.AlignTop
        grid.setSpacing(GAP_S + 2)
        is_entity = isinstance(plan.members[0], Entity)
        titles = {NAME: "Name" if is_entity else "Title", TEXT: "Description" if is_entity else "Text"}
        for line, title in enumerate(["Keep", *(titles.get(key, key[-1]) for key in plan.fields)], 1):
            heading = label(shortened(title, 20), "muted")
            heading.setContentsMargins(0, GAP_M, GAP_M, 0)
            grid.addWidget(heading, line, 0, top)
        for place, member in enumerate(plan.members):
            grid.setColumnStretch(place + 1, 1)
            grid.setColumnMinimumWidth(place + 1, _COLUMN_WIDTH)
            if len(plan.members) > 2:
                self.ticks.append(tick := configured(QCheckBox("Include"), checked=True))
                tick.toggled.connect(partial(self._include, place))
                grid.addWidget(tick, 0, place + 1)
            facts = f"{member.kind}, {counted(self._degrees[place], 'edge')}, added {when(member.created_at)}"
            self.survivors.append(Cell(facts, "Keep", partial(self._keep, place)))
            grid.addWidget(self.survivors[-1], 1, place + 1)
            for line, key in enumerate(plan.fields, 2):
                if text := shortened(plan.text(place, key), _CELL_CHARACTERS):
                    cell = Cell(text, key[-1], partial(self._pick, key, place), several=key == TEXT)
                    self.cells[key, place] = cell
                    grid.addWidget(cell, line, place + 1)
        return grid

    def _keep(self, place: int) -> None:
        self.plan.survivor = place
        self._refresh()

    def _include(self, place: int, included: bool) -> None:
        self.plan.include(place, included)
        self._refresh()

    def _pick(self, key: FieldKey, place: int) -> None:
        self.plan.pick(key, place)
        self._refresh()

    def _refresh(self) -> None:
        plan, included = self.plan, self.plan.included
        kind = plan.members[plan.survivor].kind if isinstance(plan.members[0], Entity) else "note"
        self.heading.setText(f"Merge {counted(len(included), kind if kind in ('person', 'note') else 'entity')}")
        for place, cell in enumerate(self.survivors):
            cell.show_state(offered=True, kept=place == plan.survivor)
            cell.setEnabled(place in included)
        for (key, place), cell in self.cells.items():
            cell.show_state(offered=place in included and plan.differs(key), kept=place in plan.kept(key))
            cell.setEnabled(place in included)
        self.tasks.latest("preview", self._preview())

    async def _preview(self) -> None:
        self.clear_refusals()
        try:
            if len(self.plan.included) < 2:
                raise InvalidInput("include at least two")
            preview = await self._session.do("desktop.merge", dry_run=True, **self.plan.arguments())
        except Exception:
            self.submit_button.setEnabled(False)
            self.result_name.setText("They cannot be merged")
            show_text(self.result_facts, "")
            show_text(self.caution, "")
            raise
        record = preview["record"]
        aliases = list_text(entry["alias"] for entry in record.get("aliases", ()))
        tags = list_text(record.get("tags", ()))
        facts = (aliases and f"Also known as {aliases}.", tags and f"Tagged {tags}.", _consequences(preview))
        self.result_name.setText(shortened(record["name"] or record["content"], 120))
        show_text(self.result_facts, " ".join(filter(None, facts)))
        show_text(self.caution, " ".join(map(sentence, preview["cautions"][:3])))
        self.submit_button.setEnabled(True)
