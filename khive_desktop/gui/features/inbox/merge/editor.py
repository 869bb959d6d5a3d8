"""The members of a merge side by side, where each field can be picked or typed, above what would come of it."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QToolButton, QWidget

from khive_desktop.analysis.matching.names import abridged, parse
from khive_desktop.analysis.matching.spelling import blemishes
from khive_desktop.gui.api import merging as api
from khive_desktop.gui.features.inbox.merge.cells import Cell
from khive_desktop.gui.features.inbox.merge.outcome import LEAST_WIDTH_FOR_EDGES, Outcome
from khive_desktop.gui.features.inbox.merge.plan import NAME, TEXT, FieldKey, MergePlan
from khive_desktop.gui.kit.drafts import Fields
from khive_desktop.gui.kit.fields import GrowingEdit
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    ElidedLabel,
    column,
    follow_theme,
    holder,
    icon_button,
    label,
    row,
    scrolling,
)
from khive_desktop.gui.state.background import Background
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import first_line, when
from khive_desktop.model.errors import InvalidInput, KhiveError
from khive_desktop.model.graph import Graph
from khive_desktop.model.records import Entity, Node, counted, kind_word, shortened

_CELL_CHARACTERS = 260
_NEIGHBOURS_NAMED = 4
_COLUMN_WIDTH = 190
# Two fit in half a window without scrolling.
_COLUMN_WIDTH_OF_A_PAIR = 110
_OUTCOME_HEIGHT = 235
_LEAST_HEIGHT_OF_CHOICES = 200


def _neighbours(graph: Graph, at: int) -> list[str]:
    """The name at the far end of each of a node's edges."""
    ends = np.concatenate([graph.target[graph.source == at], graph.source[graph.target == at]])
    return list(graph.nodes.label[ends])


def _fittest(members: Sequence[Node], degrees: list[int]) -> int:
    names = [parse(member.name or "", is_person=member.kind == "person") for member in members]
    cut_short = abridged(names)
    best = max(range(len(members)), key=lambda place: (names[place] not in cut_short, degrees[place]))
    respelt = (place for place, name in enumerate(names) if name.letters == names[best].letters)
    flaws = [blemishes(member.name or "", is_person=member.kind == "person") for member in members]
    return min(respelt, key=lambda place: (flaws[place], -degrees[place]))


def _some_names(names: list[str]) -> QWidget:
    lines = column(gap=2, margin=GAP_M - 2)
    for name in names[:_NEIGHBOURS_NAMED]:
        lines.addWidget(shown := ElidedLabel())
        shown.set_whole(first_line(name))
    if len(names) > _NEIGHBOURS_NAMED:
        lines.addWidget(label(f"and {len(names) - _NEIGHBOURS_NAMED:,} more", "muted"))
    lines.addStretch(1)
    return holder(lines)


class MergeEditor(QWidget):
    """`changed` fires when the `plan` has changed, or the verdict on it, `is_refused`.

    `typing_ended` fires on Enter or Esc in a typed value.
    """

    changed = Signal()
    typing_ended = Signal()

    def __init__(self, session: Session, background: Background) -> None:
        super().__init__()
        self._session = session
        self._background = background
        self.plan = MergePlan([])
        self.is_refused = False
        self._pencils: list[QToolButton] = []
        self._lines_of_names = 0
        self.survivors: list[Cell] = []
        self.ticks: list[QCheckBox] = []
        self.cells: dict[tuple[FieldKey, int], Cell] = {}
        self.typed: dict[FieldKey, GrowingEdit] = {}
        self._sheet = QWidget()
        self.outcome = Outcome(session.ontology.note_kinds)
        self._result = holder(column(label("Result", "heading"), self.outcome, gap=GAP_S))
        self._scrolled = column(self._sheet, STRETCH)
        self._area = scrolling(holder(self._scrolled))
        self._whole = column(self._area, self._result)
        self._whole.setStretchFactor(self._area, 1)
        self.setLayout(self._whole)
        self.outcome.keep_others.clicked.connect(self._keep_others)
        follow_theme(self, self._show_choices)

    def start(self, members: Sequence[Node], survivor: int | None = None) -> None:
        """Without `survivor`, it keeps a person's fullest name, then the most linked, in its tidiest spelling."""
        graph = self._session.graph
        rows = graph.nodes.locate([member.seq for member in members])
        neighbours = [_neighbours(graph, at) for at in rows]
        degrees = list(map(len, neighbours))
        self.plan = MergePlan(members, _fittest(members, degrees) if survivor is None else survivor)
        self.survivors = []
        self.ticks = []
        self.cells = {}
        self.typed = {}
        self._pencils = []
        self.is_refused = False
        self._lines_of_names = min(max(degrees), _NEIGHBOURS_NAMED + 1)
        old_sheet = self._sheet
        self._sheet = holder(column(self._grid(neighbours)))
        self._scrolled.replaceWidget(old_sheet, self._sheet)
        old_sheet.hide()
        old_sheet.deleteLater()
        self._area.verticalScrollBar().setValue(0)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_result()

    def _place_result(self) -> None:
        """It stays in sight under the choices, unless that would leave them no room: then it scrolls with them."""
        width = self.width()
        for_choices = self.height() - self._whole.spacing() - self._result.heightForWidth(width)
        needed = min(self._sheet.heightForWidth(width), _LEAST_HEIGHT_OF_CHOICES)
        scrolls = width < LEAST_WIDTH_FOR_EDGES or for_choices < needed
        if scrolls != self._area.isAncestorOf(self._result):
            (self._scrolled if scrolls else self._whole).insertWidget(1, self._result)

    def start_typing(self) -> None:
        """In the first field, which is the name if there is one."""
        if self._pencils:
            self._pencils[0].click()

    def draft_fields(self) -> Fields:
        return {f"Typed {key[-1]}": editor for key, editor in self.typed.items()}

    def height_wanted(self, width: int) -> int:
        """An estimate, since nothing has been laid out before the dialog shows."""
        metrics = self.fontMetrics()
        room = max(width // len(self.plan.members) - 90, _COLUMN_WIDTH - 40)
        lines: dict[FieldKey, int] = {}
        for (key, _), cell in self.cells.items():
            lines[key] = max(lines.get(key, 1), 1 + metrics.horizontalAdvance(cell.text) // room)
        counts = (1, 1, self._lines_of_names, *lines.values())
        return sum(count * metrics.height() + 22 for count in counts) + _OUTCOME_HEIGHT

    def _grid(self, neighbours: list[list[str]]) -> QGridLayout:
        """What there is to choose comes first, then what each member is linked to, then what they agree on."""
        grid = QGridLayout()
        plan = self.plan
        grid.setSpacing(GAP_S)
        is_entity = isinstance(plan.members[0], Entity)
        titles = {NAME: "Name" if is_entity else "Title", TEXT: "Description" if is_entity else "Text"}
        grid.addWidget(label("Keep", "muted"), 1, 0)
        for place, member in enumerate(plan.members):
            grid.setColumnStretch(place + 1, 1)
            grid.setColumnMinimumWidth(place + 1, _COLUMN_WIDTH if len(plan.members) > 2 else _COLUMN_WIDTH_OF_A_PAIR)
            if len(plan.members) > 2:
                self.ticks.append(tick := QCheckBox("Include"))
                tick.setChecked(True)
                tick.toggled.connect(partial(self._include, place))
                grid.addLayout(row(GAP_M - 1, tick, gap=0), 0, place + 1)
            facts = f"{kind_word(member)}, {counted(len(neighbours[place]), 'edge')}, added {when(member.created_at)}"
            self.survivors.append(Cell(facts, "Keep", partial(self._keep, place)))
            grid.addWidget(self.survivors[-1], 1, place + 1)
        first = [key for key in plan.fields if key == NAME or not plan.is_agreed(key)]
        if any(neighbours):
            heading = holder(row(label("Linked to", "muted"), gap=0))
            heading.setContentsMargins(0, GAP_M - 2, 0, 0)
            grid.addWidget(heading, 2 + 2 * len(first), 0, Qt.AlignmentFlag.AlignTop)
            for place, names in enumerate(neighbours):
                grid.addWidget(_some_names(names), 2 + 2 * len(first), place + 1)
        for number, key in enumerate(dict.fromkeys([*first, *plan.fields])):
            # Each field has a line for typing under it, and "Linked to" comes after the `first`.
            line = 2 + 2 * number if number < len(first) else 3 + 2 * number
            title = titles.get(key, key[-1])
            pencil = icon_button(f"Edit {key[-1]}", "pencil-outline", partial(self._let_type, grid, key, line + 1))
            pencil.setToolTip("Type a value")
            self._pencils.append(pencil)
            heading = holder(row(label(shortened(title, 16), "muted"), STRETCH, pencil, gap=0))
            grid.addWidget(heading, line, 0, Qt.AlignmentFlag.AlignTop)
            several = plan.is_joined(key)
            for place in range(len(plan.members)):
                if text := shortened(plan.text(place, key), _CELL_CHARACTERS):
                    self.cells[key, place] = Cell(text, key[-1], partial(self._pick, key, place), several=several)
                    grid.addWidget(self.cells[key, place], line, place + 1)
        return grid

    def _let_type(self, grid: QGridLayout, key: FieldKey, line: int) -> None:
        if key not in self.typed:
            editor = self.typed[key] = GrowingEdit(one_line=key != TEXT)
            editor.setAccessibleName(f"Typed {key[-1]}")
            editor.textChanged.connect(partial(self._type, key))
            editor.finished.connect(partial(self._end_typing, editor))
            editor.abandoned.connect(partial(self._abandon_typing, key))
            grid.addWidget(editor, line, 1, 1, len(self.plan.members))
        self.typed[key].setPlainText(self.plan.result_text(key))
        self.typed[key].show()
        self.typed[key].setFocus()
        self.typed[key].selectAll()

    def _type(self, key: FieldKey) -> None:
        self.plan.typed[key] = self.typed[key].text()
        self._refresh()

    def _end_typing(self, editor: GrowingEdit) -> None:
        """Unless the user has clicked on something else, which then has the keyboard."""
        if editor.hasFocus():
            self.typing_ended.emit()

    def _abandon_typing(self, key: FieldKey) -> None:
        self.typing_ended.emit()
        self.plan.typed.pop(key, None)
        self.typed[key].hide()
        self._refresh()

    def _keep(self, place: int) -> None:
        self.plan.survivor = place
        self._refresh()

    def _keep_others(self, kept: bool) -> None:
        self.plan.keeps_other_values = kept
        self._refresh()

    def _include(self, place: int, included: bool) -> None:
        self.plan.include(place, included)
        self._refresh()

    def _pick(self, key: FieldKey, place: int) -> None:
        self.plan.pick(key, place)
        if key in self.typed:
            self.typed[key].hide()
        self._refresh()

    def _refresh(self) -> None:
        self._show_choices()
        self.changed.emit()
        self._background.latest(self, self._preview())

    def _show_choices(self) -> None:
        plan = self.plan
        included = plan.included
        for place, cell in enumerate(self.survivors):
            cell.show_state(offered=True, kept=place == plan.survivor)
            cell.setEnabled(place in included)
        for (key, place), cell in self.cells.items():
            first = next((self.cells[key, other].text for other in included if (key, other) in self.cells), "")
            offered = place in included and (plan.differs(key) or key in plan.typed)
            cell.show_state(offered=offered, kept=key not in plan.typed and place in plan.kept(key), against=first)
            cell.setEnabled(place in included)

    async def _preview(self) -> None:
        try:
            if len(self.plan.included) < 2:
                raise InvalidInput("include at least two")
            preview = await api.preview(self._session, self.plan.as_merge())
        except KhiveError as error:
            self.is_refused = True
            self.outcome.show_refusal(error.reason)
        else:
            self.is_refused = False
            self.outcome.show_preview(
                preview, self._session.graph.vocabulary, keeps_others=self.plan.keeps_other_values
            )
        self._place_result()
        self.changed.emit()
