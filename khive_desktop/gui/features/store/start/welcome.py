"""The first page: create a store, open one, or try the sample."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem, QPushButton, QWidget

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.rows import DETAIL, TwoLines
from khive_desktop.gui.kit.theme import GAP_L, GAP_M
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    centred,
    choice_button,
    column,
    configured,
    holder,
    label,
    refusal_label,
    row,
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
    ) -> None:
        super().__init__()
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
        self.setLayout(column(centred(holder(column(heading, GAP_L, *choices, self.refusal, self._recent_section)))))
        self.setFocusProxy(self.create_button)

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
