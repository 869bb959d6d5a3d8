"""The first page: start from a vault or a library, create a store, open one, or try the sample."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem, QPushButton, QWidget

from khive_desktop.gui.api.found import Found
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.rows import DETAIL, TwoLines
from khive_desktop.gui.kit.theme import GAP_L, GAP_M
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    centred,
    choice_button,
    column,
    configured,
    empty_out,
    holder,
    label,
    refusal_label,
    row,
    scrolling,
    show_text,
)

_RECENT_SHOWN = 4


class WelcomePage(QWidget):
    def __init__(
        self,
        create: Callable[[], None],
        browse: Callable[[], None],
        sample: Callable[[], None],
        unlock: Callable[[Path], None],
        start_from: Callable[[Found], None],
    ) -> None:
        super().__init__()
        self._start_from = start_from
        self._found = column()
        self._found_section = holder(
            column(label("Start with what you have", "heading"), self._found, GAP_M, label("Or", "heading"))
        )
        self._found_section.hide()
        choice = choice_button
        self.create_button = choice("Create a store", "One encrypted file for your graph", "plus-box-outline", create)
        self.open_button = choice("Open a store", "Unlock a .khive file", "folder-key-outline", browse)
        self.sample_button = choice("Try the sample", "A short history of computing", "graph-outline", sample)
        self.refusal = refusal_label()
        self._lost = label(role="caution", wrap=True)
        self.restore = configured(QPushButton("Restore a backup…"), role="link")
        self.recent = configured(QListWidget(), accessibleName="Recent stores")
        self.recent.setItemDelegate(TwoLines(self.recent))
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for picked in (self.recent.itemClicked, self.recent.itemActivated):
            picked.connect(lambda item: unlock(item.data(Qt.ItemDataRole.UserRole)))
        self._recent_section = holder(column(GAP_M, label("Recent", "heading"), self.recent))
        logo = label()
        logo.setPixmap(QApplication.windowIcon().pixmap(56))
        pitch = label("Your knowledge graph, offline and encrypted", "muted")
        heading = row(logo, column(STRETCH, label("khive desktop", "title"), pitch, STRETCH, gap=2), STRETCH, gap=GAP_L)
        choices = (self.create_button, self.open_button, self.sample_button, self._lost, row(self.restore, STRETCH))
        page = column(heading, GAP_L, self._found_section, *choices, self.refusal, self._recent_section)
        self.setLayout(column(scrolling(centred(holder(page)))))
        self.setFocusProxy(self.create_button)

    def offer(self, found: list[Found]) -> None:
        """The first takes the keyboard, unless the user has moved that."""
        is_unmoved = self.hasFocus()
        self.setFocusProxy(self.create_button)
        empty_out(self._found)
        offers = [choice_button(each.title, each.place, each.icon, partial(self._start_from, each)) for each in found]
        for offer in offers:
            self._found.addWidget(offer)
            offer.show()
        self._found_section.setVisible(bool(found))
        self.setFocusProxy(offers[0] if offers else self.create_button)
        if is_unmoved:
            self.setFocus()

    def show_lost(self, store: Path | None) -> None:
        cure = "If it was moved, open it there; if its drive is away, connect it."
        show_text(self._lost, f"{store.name} is no longer in {store.parent}. {cure}" if store else "")
        self.restore.setVisible(store is not None)

    def list_recent(self, stores: list[Path]) -> None:
        self.recent.clear()
        for path in stores:
            item = QListWidgetItem(theme.icon("lock-outline"), path.stem, self.recent)
            item.setData(DETAIL, str(path.parent))
            item.setData(Qt.ItemDataRole.UserRole, path)
        self.recent.setFixedHeight(min(len(stores), _RECENT_SHOWN) * max(self.recent.sizeHintForRow(0), 0) + 2)
        self._recent_section.setVisible(bool(stores))
