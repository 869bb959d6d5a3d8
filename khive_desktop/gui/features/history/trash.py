"""What has been deleted: it can be restored, or erased for good."""

from PySide6.QtWidgets import QBoxLayout, QListView, QWidget

from khive_desktop.gui.api import trash as api
from khive_desktop.gui.api.trash import Trashed
from khive_desktop.gui.features.history.erasing import EraseDialog
from khive_desktop.gui.features.history.wording import fields_of
from khive_desktop.gui.kit.differences import Differences
from khive_desktop.gui.kit.listing import Listing, Row
from khive_desktop.gui.kit.theme import GAP_L
from khive_desktop.gui.kit.widgets import STRETCH, button, column, holder, label, row, scrolling
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import Line, when
from khive_desktop.model.records import Edge, counted, kind_word

_PAGE = 500


def _row(item: Trashed) -> Row:
    kind = "edge" if isinstance(item.record, Edge) else kind_word(item.record)
    return Row(item.name, f"{kind} · deleted {when(item.record.deleted_at or 0)}")


class TrashPane(QWidget):
    def __init__(self, session: Session, above: QBoxLayout) -> None:
        super().__init__()
        self._session = session
        self._wanted = _PAGE
        self._all: list[int] = []
        self.title = label(role="strong", wrap=True)
        self.fields = Differences()
        self.restore = button("Restore", self._restore, "primary")
        self.erase = button("Erase for good…", self._erase)
        page = column(self.title, row(self.restore, self.erase, STRETCH), self.fields, STRETCH, margin=GAP_L)
        self.listing = Listing("Trash", _row, above, scrolling(holder(page)))
        self.listing.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.listing.list_share = 0.46
        self.empty = button("Empty the trash…", self._erase_all)
        above.addWidget(self.empty)
        self.setLayout(column(self.listing))
        self.setFocusProxy(self.listing)
        self.listing.list.selectionModel().selectionChanged.connect(self._show)
        self.listing.list.verticalScrollBar().valueChanged.connect(self._scrolled)

    def reload(self) -> None:
        self._session.background.latest(self, self._load())

    def _scrolled(self, value: int) -> None:
        if len(self.listing.model.items) == self._wanted and value > self._wanted - _PAGE // 4:
            self._wanted += _PAGE
            self.reload()

    async def _load(self) -> None:
        items, self._all = await api.read_trash(self._session, self._wanted)
        advice = "The trash is empty. What you delete waits here until you restore it or erase it for good."
        self.listing.show_items(items, lambda item: item.record.seq, advice)
        self.empty.setEnabled(bool(items))

    def _show(self) -> None:
        chosen = self.listing.selected
        self.title.setText(chosen[0].name if len(chosen) == 1 else f"{len(chosen):,} selected")
        fields = fields_of(chosen[0].record._asdict()) if len(chosen) == 1 else {}
        self.fields.show_lines([Line(path[-1], text) for path, text in fields.items() if text])
        self.restore.setEnabled(bool(chosen))
        self.erase.setEnabled(bool(chosen))

    def _restore(self) -> None:
        self.listing.setFocus()
        self._session.background.spawn(api.restore(self._session, [item.record for item in self.listing.selected]))

    def _erase(self) -> None:
        chosen = self.listing.selected
        what = f"“{chosen[0].name}”" if len(chosen) == 1 else counted(len(chosen), "record")
        EraseDialog(self, self._session, [item.record.seq for item in chosen], what).open()

    def _erase_all(self) -> None:
        EraseDialog(self, self._session, self._all, f"all {counted(len(self._all), 'record')} in the trash").open()
