"""The export dialog's offer to add what the store does not hold: measures, and the looks of the Map."""

import asyncio
from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtWidgets import QCheckBox, QWidget

from khive_desktop.gui.api.records import ids_by_seq
from khive_desktop.gui.kit.theme import GAP_L
from khive_desktop.gui.kit.widgets import STRETCH, row
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.two_kinds import Projected
from khive_desktop.model.errors import Conflict
from khive_desktop.model.measures import MEASURES, USUAL_MEASURES, is_sampled

Table = dict[str, list[Any]]


class Additions(QWidget):
    """The measures are those that were taken, or else the usual ones. `map_looks` is as `Offers` has it."""

    def __init__(self, session: Session, map_looks: Callable[[], Callable[[], Table]]) -> None:
        super().__init__()
        self._session = session
        self._map_looks = map_looks
        self.measures = QCheckBox("With measures")
        self.measures.setChecked(bool(session.measures.results))
        self.looks = QCheckBox("With the Map's positions, sizes and colours")
        self.setLayout(row(self.measures, self.looks, STRETCH, gap=GAP_L))
        #: Whether the last `columns` had estimates.
        self.has_estimates = False

    async def columns(self) -> Table | None:
        session, measures = self._session, self._session.measures
        graph = session.graph
        columns: Table = {}
        if self.measures.isChecked():
            names = [name for name in MEASURES if name in (measures.results or USUAL_MEASURES)]
            columns = (await measures.up_to_date(names))[1]
            self.has_estimates = any(is_sampled(name, len(each.seq)) for name, each in measures.results.items())
        if self.looks.isChecked():
            columns |= await asyncio.to_thread(self._map_looks())
        if not columns:
            return None
        if not np.array_equal(graph.nodes.seq, session.graph.nodes.seq):
            raise Conflict("records came or went while the graph was being measured; export it again")
        seqs = graph.nodes.seq.tolist()
        ids = await ids_by_seq(session, seqs)
        return columns | {"id": await asyncio.to_thread(lambda: [ids.get(seq, "") for seq in seqs])}


async def ties_of(session: Session, projected: Projected) -> Table:
    """Each weighs as much as the number of records that it rests on."""
    edges = projected.graph.edges
    ids = await ids_by_seq(session, projected.graph.nodes.seq[projected.nodes].tolist())

    def table() -> Table:
        ends = {"source": edges.source_seq, "target": edges.target_seq}
        named: Table = {name: [ids.get(seq, "") for seq in seqs.tolist()] for name, seqs in ends.items()}
        return named | {"weight": projected.counts.tolist()}

    return await asyncio.to_thread(table)
