"""The page of a listing while several of its rows are selected."""

from collections.abc import Sequence

from PySide6.QtWidgets import QAbstractItemView, QWidget

from khive_desktop.gui.kit.lazy_list import LazyList
from khive_desktop.gui.kit.listing import Row
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, column, label, row

#: More would only keep the window waiting.
MOST_ROWS = 1000


class SeveralPage(QWidget):
    """Says what one decision on all of them would do. `beside` goes at the right of the heading."""

    def __init__(self, name: str, *beside: QWidget) -> None:
        super().__init__()
        self.title = label(role="subtitle")
        self.summary = label(role="muted", wrap=True)
        self.rows: LazyList[Row] = LazyList(name, lambda each: each)
        self.rows.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.rows.setProperty("role", "boxed")
        heading = column(row(self.title, STRETCH, *beside), self.summary, gap=GAP_S)
        self.setLayout(column(heading, self.rows, gap=GAP_M + GAP_S))

    def show_rows(self, title: str, summary: str, rows: Sequence[Row]) -> None:
        self.title.setText(title)
        self.summary.setText(summary)
        self.rows.replace(rows)
