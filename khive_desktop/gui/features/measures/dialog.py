"""Asks which measures to take, and how, and then shows them in the Library's table."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, Segments, label, row, show_text
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.layout import Sort, Table
from khive_desktop.gui.state.contents import Method
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.measures import MEASURES, SAMPLING, is_sampled
from khive_desktop.model.substrate import Substrate

_MEANINGS = {
    "degree": "How many neighbours it has",
    "in_degree": "How many point to it",
    "out_degree": "How many it points to",
    "pagerank": "Influence: links from the well linked count for more",
    "betweenness": "Brokers: the share of shortest paths that pass through it",
    "closeness": "How near it is to all the others",
    "clustering": "How many of its neighbours are linked to each other",
    "component": "The island that it is on; 1 is the largest",
    "community": "Its close-knit group, found afresh for the Map too",
}
_AT_FIRST = ("degree", "pagerank", "betweenness", "community")
_SORTED_BY = ("betweenness", "pagerank", "closeness", "in_degree", "out_degree", "degree", "clustering")


class MeasureDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, show_table: Callable[[], object]) -> None:
        super().__init__(parent, "Measure the graph", "Measure", 560)
        self._session = session
        self._show_table = show_table
        view = session.view
        self._boxes = {name: QCheckBox(title) for name, title in MEASURES.items()}
        self._scope = Segments(
            "What to measure", ["The whole graph", "What passes the filters"], self._warn_of_sampling
        )
        self._directed = QCheckBox("Follow the edges' direction")
        self._weighted = QCheckBox("Count shared records as weights" if view.projected else "Use the edges' weights")
        self._caution = label(role="caution", wrap=True)
        self._lay_out()
        shown = [name for name in MEASURES if keys.measure_key(name) in _of_entities(view.table).layout.columns]
        method = view.contents.method
        for name, box in self._boxes.items():
            box.setChecked(name in (shown or _AT_FIRST))
            box.toggled.connect(self._warn_of_sampling)
        self._scope.buttons[method.only_passing].setChecked(True)
        self._directed.setChecked(method.directed)
        self._directed.setEnabled(not view.projected)
        self._weighted.setChecked(method.weighted)
        self._warn_of_sampling()
        self.submit_button.setFocus()

    @property
    def _names(self) -> list[str]:
        return [name for name, box in self._boxes.items() if box.isChecked()]

    async def submit(self) -> bool:
        if not (names := self._names):
            raise InvalidInput("tick at least one measure")
        view = self._session.view
        view.contents.method = Method(self._scope.current == 1, self._directed.isChecked(), self._weighted.isChecked())
        view.state_changed.emit()
        self._session.measures.take(names)
        view.set_table(_showing(view.table, names))
        self._show_table()
        return True

    def _lay_out(self) -> None:
        grid = QGridLayout()
        grid.setHorizontalSpacing(GAP_L)
        grid.setVerticalSpacing(GAP_M)
        grid.setColumnStretch(1, 1)
        for place, (name, box) in enumerate(self._boxes.items()):
            box.setAccessibleDescription(_MEANINGS[name])
            grid.addWidget(box, place, 0)
            grid.addWidget(label(_MEANINGS[name], "muted"), place, 1)
        self.body.addWidget(self._scope, alignment=Qt.AlignmentFlag.AlignLeft)
        self.body.addLayout(row(self._directed, self._weighted, STRETCH, gap=GAP_L))
        self.body.addSpacing(GAP_S)
        self.body.addLayout(grid)
        self.body.addSpacing(GAP_S)
        self.body.addWidget(self._caution)
        self.body.addWidget(label("They become columns of the Library, and change no record.", "muted", wrap=True))

    def _warn_of_sampling(self) -> None:
        view = self._session.view
        entities = ~view.graph.nodes.is_note
        count = int((entities & view.passing_nodes() if self._scope.current or view.projected else entities).sum())
        show_text(self._caution, SAMPLING if any(is_sampled(name, count) for name in self._names) else "")


def _of_entities(table: Table) -> Table:
    return replace(table, sheet=Substrate.ENTITY)


def _showing(table: Table, names: list[str]) -> Table:
    """With these measures, and no others, next to the first column; and with the greatest at the top."""
    table = _of_entities(table)
    wanted = list(map(keys.measure_key, names))
    all_keys = set(map(keys.measure_key, MEASURES))
    others = [key for key in table.layout.columns if key not in all_keys] or [keys.NAME, keys.KIND]
    sorts = [sort for sort in table.layout.sorts if sort.key in wanted]
    sorts = sorts or [Sort(keys.measure_key(name), descending=True) for name in _SORTED_BY if name in names][:1]
    return table.laid_out(columns=(others[0], *wanted, *others[1:]), sorts=tuple(sorts))
