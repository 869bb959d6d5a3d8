"""The inspector's account of an entity's measures. It is there only once some have been taken."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.kit.sections import INDENT, Section
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import ElidedLabel, column, configured, empty_out, holder, icon_button, label, row
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.cells import Cells
from khive_desktop.gui.state.session import Session
from khive_desktop.model.measures import MEASURES
from khive_desktop.model.records import Entity, GraphRecord

_TITLE_WIDTH = 88


class MeasuresSection(Section):
    def __init__(self, session: Session, select_community: Callable[[list[int]], object]) -> None:
        lines = column(gap=GAP_S)
        lines.setContentsMargins(INDENT, 0, GAP_S, 0)
        super().__init__("Measures", holder(lines))
        self._lines = lines
        self._session = session
        self._select_community = select_community
        self._seq: int | None = None
        session.measures.changed.connect(self._refresh)
        self.hide()

    def show_for(self, record: GraphRecord) -> None:
        self._seq = record.seq if isinstance(record, Entity) else None
        self._refresh()

    def _refresh(self) -> None:
        self._session.background.cancel(self)
        if self._seq is None or not self._session.measures.results:
            self.hide()
        else:
            self._session.background.latest(self, self._show(self._seq))

    async def _show(self, seq: int) -> None:
        columns = self._session.columns
        measures = self._session.measures
        wanted = [name for name in MEASURES if name in measures.results]
        ready = await columns.load(list(map(keys.measure_key, wanted)))
        at = int(columns.graph.nodes.locate([seq])[0])
        filled = [(name, cells) for name, cells in zip(wanted, ready, strict=True) if at >= 0 and cells.is_filled[at]]
        empty_out(self._lines)
        if remarks := dict.fromkeys(remark for name in wanted for remark in measures.remarks(name)):
            role = "caution" if "stale" in remarks else "muted"
            self._lines.addWidget(label(", ".join(remarks).capitalize(), role, wrap=True))
        for name, cells in filled:
            value = ElidedLabel()
            value.set_whole(cells.items(at)[0])
            title = configured(label(MEASURES[name], "muted"), minimumWidth=_TITLE_WIDTH)
            line = row(title, value, self._aside(name, cells, at), gap=GAP_M)
            line.setStretchFactor(value, 1)
            self._lines.addWidget(holder(line))
        self.setVisible(bool(filled))

    def _aside(self, name: str, cells: Cells, at: int) -> QWidget:
        if name == "community":
            return icon_button("Select the community", "select-group", self._select)
        if not cells.has_scale:
            return label()
        return label(f"rank {np.count_nonzero(cells.numbers > cells.numbers[at]) + 1:,}", "muted")

    def _select(self) -> None:
        view = self._session.view
        self._select_community(view.places.community[view.nodes_named([self._seq or 0])].tolist())
