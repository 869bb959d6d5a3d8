"""What the editing commands do with the selection."""

from collections.abc import Coroutine
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QPoint, Signal
from PySide6.QtWidgets import QDialog, QWidget

from khive_desktop.gui.features.editing.link_dialog import LinkDialog
from khive_desktop.gui.features.editing.linking import Choice, link_choices, write_link
from khive_desktop.gui.features.editing.new_records import EntityDialog, NoteDialog
from khive_desktop.gui.features.editing.tag_dialog import TagDialog
from khive_desktop.gui.features.inbox.merge.dialog import MergeDialog
from khive_desktop.gui.features.sources.transfer.export_dialog import ExportDialog
from khive_desktop.gui.features.sources.transfer.import_dialog import IMPORTED_FILES, ImportDialog
from khive_desktop.gui.kit.file_dialogs import ask_to_open
from khive_desktop.gui.kit.widgets import without_mnemonics
from khive_desktop.gui.shell.actions import popup_menu
from khive_desktop.gui.state.camera import Pair
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Endpoint, Node, quoted
from khive_desktop.model.relations import PLAIN_LINK
from khive_desktop.model.substrate import SEQ_STRIDE, Substrate
from khive_desktop.store import browsing

MOST_MERGED, MOST_ANNOTATED = 50, 1000


class Editing(QObject):
    """`pointed_at` is where on the canvas its context menu is open. `created` gives a new entity's seq."""

    created, duplicates_wanted = Signal(object), Signal()

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.pointed_at: Pair | None = None
        self._session, self._view, self._parent = session, session.view, parent
        self._last_kind = "concept"

    @property
    def _is_node(self) -> Any:
        return self._view.selected % SEQ_STRIDE != Substrate.EDGE

    @property
    def only_nodes_selected(self) -> bool:
        return bool(np.all(self._is_node))

    @property
    def any_node_selected(self) -> bool:
        return bool(np.any(self._is_node))

    @property
    def can_link(self) -> bool:
        return 1 <= len(self._view.selection) <= 2 and self.only_nodes_selected

    @property
    def can_annotate(self) -> bool:
        return 1 <= len(self._view.selection) <= MOST_ANNOTATED

    @property
    def can_merge(self) -> bool:
        return 2 <= len(self._view.selection) <= MOST_MERGED and self.only_nodes_selected

    def create(self, at: Pair | None = None) -> None:
        at = at or self.pointed_at

        def show(seq: int, kind: str) -> None:
            self._last_kind = kind
            if at:
                self._view.place(seq, at)
                self._view.select([seq])
            else:
                self.created.emit(seq)

        EntityDialog(self._parent, self._session, self._last_kind, show).open()

    def stop_pointing(self) -> None:
        self.pointed_at = None

    def link(self) -> None:
        self._spawn(self._open_for_selection(LinkDialog))

    def annotate(self) -> None:
        self._spawn(self._open_for_selection(NoteDialog))

    def merge(self) -> None:
        self._spawn(self._open_for_selection(MergeDialog))

    def tag(self) -> None:
        TagDialog(self._parent, self._session, self._view.selected[self._is_node]).open()

    def delete(self) -> None:
        self._spawn(self._delete(self._view.selection))

    def offer_relations(self, source: int, target: int, at: QPoint) -> None:
        self._spawn(self._offer_relations(source, target, at))

    def add_sample(self) -> None:
        self._session.background.spawn(self._session.do("desktop.add_sample"))

    def ask_to_import(self) -> None:
        ask_to_open(self._parent, "Import", IMPORTED_FILES, self.import_files, several=True)

    def import_files(self, paths: list[Path]) -> None:
        dialog = ImportDialog(self._parent, self._session, paths)
        dialog.duplicates_wanted.connect(self.duplicates_wanted)
        dialog.open()

    def ask_to_export(self) -> None:
        ExportDialog(self._parent, self._session).open()

    def close_dialogs(self) -> None:
        for dialog in self._parent.findChildren(QDialog):
            dialog.reject()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._session.background.spawn(work)

    async def _records(self, seqs: tuple[int, ...]) -> list[Endpoint]:
        found = await self._session.read(lambda reader: reader.endpoints(seqs))
        return [found[seq] for seq in seqs if seq in found]

    async def _open_for_selection(self, dialog: type[LinkDialog | NoteDialog | MergeDialog]) -> None:
        if records := await self._records(self._view.selection):
            dialog(self._parent, self._session, records).open()

    async def _delete(self, seqs: tuple[int, ...]) -> None:
        await self._session.do("desktop.delete", ids=await self._session.read(partial(browsing.ids_of, seqs=seqs)))

    async def _offer_relations(self, source_seq: int, target_seq: int, at: QPoint) -> None:
        session, ends = self._session, await self._records((source_seq, target_seq))
        if len(ends) < 2:
            return
        source, target = ends
        choices = await link_choices(session, source, target)
        if not choices:
            raise InvalidInput(f"no relation can join {quoted(source)} and {quoted(target)}")
        menu = popup_menu(self._parent)
        menu.setAccessibleName("Relations")

        def link(choice: Choice) -> None:
            self._spawn(write_link(session, choice))

        for start, end in ((source, target), (target, source)):
            if group := [choice for choice in choices if choice.source is start]:
                menu.addSeparator()
                menu.addAction(without_mnemonics(f"{quoted(start)} … {quoted(end)}")).setEnabled(False)
            for choice in group:
                action = menu.addAction(f"{choice.words}\t{choice.meaning}", partial(link, choice))
                action.setEnabled(choice.existing is None)
        if isinstance(target, Node) and any(choice.relation == PLAIN_LINK for choice in choices):
            menu.addSeparator()
            menu.addAction("In your own words…", lambda: LinkDialog(self._parent, session, ends).open())
        menu.popup(at)
