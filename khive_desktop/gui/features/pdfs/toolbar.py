"""The reader's top line: the title, the page's number, and the buttons."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from khive_desktop.gui.features.pdfs.view import PdfView
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import ElidedLabel, holder, icon_button, label, popup_menu, row


class Toolbar(QWidget):
    """`fill_menu` adds what the pane offers to the menu."""

    shelf_wanted = Signal()
    find_wanted = Signal()
    side_wanted = Signal()
    #: A page's number, counted from 1.
    page_typed = Signal(int)

    def __init__(self, view: PdfView, fill_menu: Callable[[QMenu], object]) -> None:
        super().__init__()
        self.setProperty("role", "top")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._view = view
        self._fill_menu = fill_menu
        self._labels: Sequence[str] = ()
        self.title = ElidedLabel("strong")
        self.page = QLineEdit(alignment=Qt.AlignmentFlag.AlignCenter, maxLength=20)
        self.page.setAccessibleName("Page")
        self.page.setFixedWidth(self.fontMetrics().horizontalAdvance("00000") + 2 * GAP_S)
        self.page.setStyleSheet("padding: 2px 0")
        self.total = label(role="muted")
        self.side_button = icon_button("Highlights and outline", "format-list-text", self.side_wanted.emit)
        self.side_button.setCheckable(True)
        self._more = icon_button("More for the PDF", "dots-vertical", self._offer)
        buttons = (
            icon_button("Zoom out", "minus", lambda: view.step_zoom(-1)),
            icon_button("Zoom in", "plus", lambda: view.step_zoom(1)),
            icon_button("Find in the PDF", "magnify", self.find_wanted.emit),
        )
        self._tools = holder(row(self.page, GAP_S, self.total, GAP_S, *buttons, self.side_button, self._more, gap=0))
        shelf = icon_button("All PDFs", "bookshelf", self.shelf_wanted.emit)
        self.setLayout(line := row(shelf, self.title, self._tools, gap=GAP_S, margin=GAP_S))
        line.setStretch(1, 1)
        view.moved.connect(self._show_page)
        self.page.returnPressed.connect(self._go)

    def show_labels(self, labels: Sequence[str]) -> None:
        """One for each page. With none, no file is open."""
        self._labels = labels
        self._tools.setVisible(bool(labels))
        self._show_page()

    def _show_page(self) -> None:
        page = self._view.page
        if 0 < page <= len(self._labels):
            printed = self._labels[page - 1]
            self.page.setText(printed or str(page))
            self.total.setText(f"{page} of {len(self._labels)}" if printed else f"of {len(self._labels)}")

    def _go(self) -> None:
        """The printed number comes first, since that is what a citation gives."""
        typed = self.page.text().strip().lower()
        printed = [each.lower() or str(number) for number, each in enumerate(self._labels, 1)]
        if typed in printed:
            self.page_typed.emit(printed.index(typed) + 1)
        elif typed.isdecimal():
            self.page_typed.emit(min(max(int(typed), 1), len(printed)))
        self._show_page()
        self._view.setFocus()

    def _offer(self) -> None:
        menu = popup_menu(self)
        menu.setAccessibleName("More for the PDF")
        for title, zoom in (("Fit the width\tW", 0.0), ("Actual size", 1.0), ("200%", 2.0)):
            action = menu.addAction(title, partial(self._view.set_zoom, zoom))
            action.setCheckable(True)
            action.setChecked(self._view.zoom == zoom)
        menu.addSeparator()
        self._fill_menu(menu)
        menu.popup(self._more.mapToGlobal(self._more.rect().bottomLeft()))
