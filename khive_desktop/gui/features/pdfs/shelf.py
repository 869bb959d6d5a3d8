"""The list of the store's PDFs, which the reader shows while none is open."""

from collections.abc import Callable
from itertools import islice

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from khive_desktop.gui.api import pdfs
from khive_desktop.gui.api.pdfs import Pdf
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.rows import ASIDE, DETAIL, TwoLines
from khive_desktop.gui.kit.theme import GAP_M
from khive_desktop.gui.kit.widgets import STRETCH, Notice, bind_key, button, column, configured, holder, row
from khive_desktop.gui.state.session import Session
from khive_desktop.model.pdfs import PdfPlace
from khive_desktop.model.records import node_name
from khive_desktop.model.text import folded

_MOST_READ = 20_000
_MOST_LISTED = 200


def _said(pdf: Pdf, name: str) -> str:
    return str((pdf.holder.properties or {}).get(name) or "")[:200]


class Shelf(QWidget):
    #: A `PdfPlace`.
    chosen = Signal(object)

    def __init__(self, session: Session, import_files: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self._all: list[Pdf] = []
        self._listed: list[Pdf] = []
        self.line = QLineEdit(placeholderText="Title, author, year or file name", clearButtonEnabled=True)
        self.line.setAccessibleName("Narrow the PDFs")
        self.list = configured(QListWidget(), accessibleName="PDFs", mouseTracking=True, uniformItemSizes=True)
        self.list.setItemDelegate(TwoLines(self.list))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._import = button("Import PDFs…", import_files, "primary")
        self._notice = Notice(row(STRETCH, self._import, STRETCH))
        self._notice.say(
            "No PDFs yet", "Import some, or drop them on the window. They are kept encrypted in the store."
        )
        self._listing = holder(column(self.line, self.list, margin=GAP_M))
        self._listing.hide()
        self.setFocusProxy(self._import)
        self.setLayout(column(self._listing, self._notice))
        self.line.textChanged.connect(self._fill)
        self.line.returnPressed.connect(self._choose)
        self.list.itemClicked.connect(self._choose)
        self.list.itemActivated.connect(self._choose)
        bind_key(self.line, "Down", self.list.setFocus, "From the box to the list of PDFs")
        session.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self._session.background.again(self, self._load)
        else:
            # Or the title of a paper that has been erased would stay in memory.
            self._all = []
            self._fill()

    async def _load(self) -> None:
        self._all = await pdfs.latest(self._session, _MOST_READ)
        had_keyboard = self.hasFocus()
        self._listing.setVisible(bool(self._all))
        self._notice.setVisible(not self._all)
        self.setFocusProxy(self.line if self._all else self._import)
        if had_keyboard:
            self.setFocus()
        self._fill()

    def _fill(self) -> None:
        words = folded(self.line.text()).split()

        def is_wanted(pdf: Pdf) -> bool:
            said = folded(" ".join((node_name(pdf.holder), pdf.file.role, _said(pdf, "authors"), _said(pdf, "year"))))
            return all(word in said for word in words)

        self._listed = list(islice(filter(is_wanted, self._all), _MOST_LISTED))
        self.list.clear()
        for pdf in self._listed:
            item = QListWidgetItem(theme.icon("file-pdf-box"), node_name(pdf.holder))
            item.setData(DETAIL, " · ".join(filter(None, (_said(pdf, "authors"), pdf.file.role))))
            item.setData(ASIDE, _said(pdf, "year"))
            self.list.addItem(item)
        if len(self._listed) == _MOST_LISTED:
            last = QListWidgetItem(f"These are the latest {_MOST_LISTED}")
            last.setData(DETAIL, "Type above to find the others")
            last.setFlags(Qt.ItemFlag.NoItemFlags)
            self.list.addItem(last)
        self.list.setCurrentRow(0)

    def _choose(self) -> None:
        if 0 <= self.list.currentRow() < len(self._listed):
            pdf = self._listed[self.list.currentRow()]
            self.chosen.emit(PdfPlace(pdf.holder.seq, file=pdf.file.content_ref))
