"""Keeps the grid's selection and the view's the same."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from khive_desktop.gui.features.library.table.grid import SheetGrid
from khive_desktop.gui.features.library.table.lines import Rows
from khive_desktop.gui.features.library.table.model import SheetModel
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.graph import Mask


class Selection:
    """As of the last `show`, `lines` are the selected ones, and `rows` those of their records, each once."""

    def __init__(self, view: GraphView, model: SheetModel, grid: SheetGrid) -> None:
        self._view = view
        self._model = model
        self._grid = grid
        self._is_syncing = False
        self.lines: Mask = np.zeros(0, bool)
        self.rows: Rows = np.empty(0, np.intp)
        grid.selectionModel().selectionChanged.connect(self._take)

    def show(self, *, scroll: bool) -> None:
        grid, sheet = self._grid, self._model.sheet
        listed = sheet.lines.listed
        self.lines = np.isin(sheet.seqs, self._view.selected)
        self.rows = listed[np.isin(sheet.arrays.seq[listed], self._view.selected)]
        grid.paint_as_selected(self.lines)
        if self._is_syncing:
            return
        with self._syncing():
            grid.select_lines(self.lines)
        if scroll and self.lines.any():
            grid.set_current(int(self.lines.argmax()), grid.currentIndex().column())
            grid.updateGeometries()
            grid.scrollTo(grid.currentIndex())

    def _take(self) -> None:
        if not self._is_syncing:
            with self._syncing():
                self._view.select(self._grid.selected_seqs())

    @contextmanager
    def _syncing(self) -> Iterator[None]:
        """While the one is given to the other, its echo is passed over."""
        self._is_syncing = True
        try:
            yield
        finally:
            self._is_syncing = False
