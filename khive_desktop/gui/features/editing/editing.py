"""What the editing commands do with the selection."""

from collections.abc import Coroutine
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QPoint, Signal
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.api import editing as api
from khive_desktop.gui.api import records
from khive_desktop.gui.api.editing import LinkChoice
from khive_desktop.gui.features.editing.link_dialog import LinkDialog
from khive_desktop.gui.features.editing.new_records import EntityDialog, NoteDialog
from khive_desktop.gui.features.editing.tag_dialog import TagDialog
from khive_desktop.gui.kit.widgets import popup_menu, without_mnemonics
from khive_desktop.gui.state.camera import Pair
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Node, quoted
from khive_desktop.model.relations import PLAIN_LINK

_OWN_RELATIONS_IN_A_MENU = 10


class Editing(QObject):
    """Opens the dialogs and menus that edit. `created` gives a new entity's seq."""

    created = Signal(object)

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self._view = session.view
        self._parent = parent
        self._last_kind = "concept"

    def create(self, at: Pair | None = None) -> None:
        at = at or self._view.pointed_at

        def show(seq: int, kind: str) -> None:
            self._last_kind = kind
            if at:
                self._view.place(seq, at)
                self._view.select([seq])
            else:
                self.created.emit(seq)

        # An own kind may have been renamed or removed since.
        own = self._session.graph.vocabulary.kind(self._last_kind)
        built_in = self._last_kind if self._last_kind in self._session.ontology.entity_kinds else "concept"
        EntityDialog(self._parent, self._session, own.name if own else built_in, show).open()

    def link(self) -> None:
        self._spawn(self._open_for_selection(LinkDialog))

    def annotate(self) -> None:
        self._spawn(self._open_for_selection(NoteDialog))

    def tag(self) -> None:
        TagDialog(self._parent, self._session, self._view.selected_nodes).open()

    def delete(self) -> None:
        self._spawn(self._delete(self._view.selection))

    def offer_relations(self, source: int, target: int, at: QPoint) -> None:
        self._spawn(self._offer_relations(source, target, at))

    def add_sample(self) -> None:
        self._session.background.spawn(api.add_sample(self._session))

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._session.background.spawn(work)

    async def _open_for_selection(self, dialog: type[LinkDialog | NoteDialog]) -> None:
        if selected := await records.records(self._session, self._view.selection):
            dialog(self._parent, self._session, selected).open()

    async def _delete(self, seqs: tuple[int, ...]) -> None:
        await api.delete(self._session, await records.ids_of(self._session, seqs))

    async def _offer_relations(self, source_seq: int, target_seq: int, at: QPoint) -> None:
        session = self._session
        ends = await records.records(self._session, (source_seq, target_seq))
        if len(ends) < 2:
            return
        source, target = ends
        choices = await api.link_choices(session, source, target)
        if not choices:
            raise InvalidInput(f"no relation can join {quoted(source)} and {quoted(target)}")
        menu = popup_menu(self._parent)
        menu.setAccessibleName("Relations")

        def link(choice: LinkChoice) -> None:
            self._spawn(api.link(session, choice))

        own = [choice for choice in choices if choice.own][:_OWN_RELATIONS_IN_A_MENU]
        choices = [*own, *(choice for choice in choices if not choice.own)]
        for start, end in ((source, target), (target, source)):
            if group := [choice for choice in choices if choice.first is start]:
                menu.addSeparator()
                menu.addAction(without_mnemonics(f"{quoted(start)} … {quoted(end)}")).setEnabled(False)
            for choice in group:
                action = menu.addAction(
                    "\t".join(map(without_mnemonics, (choice.words, choice.meaning))), partial(link, choice)
                )
                action.setEnabled(choice.existing is None)
        if isinstance(target, Node) and any(choice.relation == PLAIN_LINK for choice in choices):
            menu.addSeparator()
            menu.addAction("In your own words…", lambda: LinkDialog(self._parent, session, ends).open())
        menu.popup(at)
