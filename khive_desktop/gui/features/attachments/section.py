"""The inspector's list of a record's attachments."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt

from khive_desktop.gui.api import attachments
from khive_desktop.gui.features.attachments.acts import Acts
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.sections import Related, RelatedList, Section
from khive_desktop.gui.kit.widgets import bind_key, popup_menu
from khive_desktop.gui.state.session import Session
from khive_desktop.model.attachments import size_words
from khive_desktop.model.records import Attachment, GraphRecord, Node

_ICONS = {"image": "file-image-outline", "text": "file-document-outline"}


def _listed(row: Attachment) -> Related:
    icon = _ICONS.get((row.media_type or "").partition("/")[0], "file-outline")
    return Related(row.seq, row.role, theme.icon(icon), size_words(row.size_bytes))


class AttachmentsSection(Section):
    def __init__(self, session: Session, acts: Acts, preview: Callable[[Attachment], object]) -> None:
        rows = RelatedList("Attachments", first_rows=4)
        super().__init__("Attachments", rows, add=("Attach a file…", acts.ask_to_attach), noun="File")
        self.rows = rows
        self._session = session
        self._holder: int | None = None
        self._shown: list[Attachment] = []
        self._offered = {
            "Preview": preview,
            "Save as…": acts.ask_to_save,
            "Rename…\tF2": acts.ask_to_rename,
            "Remove\tDel": acts.remove,
        }
        rows.chosen.connect(lambda _seq: self._on_current(preview))
        rows.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        rows.list.customContextMenuRequested.connect(self._offer)
        bind_key(rows.list, "F2", partial(self._on_current, acts.ask_to_rename), "Rename the attachment")
        bind_key(rows.list, "Delete", partial(self._on_current, acts.remove), "Remove the attachment")

    def show_for(self, record: GraphRecord) -> None:
        if record.seq != self._holder:
            self._holder = record.seq
            self._show(record.seq, [])
        self.setVisible(isinstance(record, Node))
        self._session.background.latest(self, self._load(record.seq))

    async def _load(self, seq: int) -> None:
        self._show(seq, await attachments.of_record(self._session, seq))

    def _show(self, seq: int, shown: list[Attachment]) -> None:
        self._shown = shown
        current = self.rows.list.currentRow()
        self.rows.show_rows(seq, len(shown), lambda at: _listed(shown[at]))
        self.rows.list.setCurrentRow(min(current, self.rows.list.count() - 1))
        self.show_count(len(shown))

    def _on_current(self, act: Callable[[Attachment], object]) -> None:
        if (place := self.rows.list.currentRow()) >= 0:
            act(self._shown[place])

    def _offer(self, at: QPoint) -> None:
        if (place := self.rows.list.currentRow()) >= 0:
            menu = popup_menu(self)
            menu.setAccessibleName("Attachment")
            for title, act in self._offered.items():
                menu.addAction(title, partial(act, self._shown[place]))
            menu.popup(self.rows.list.viewport().mapToGlobal(at))
