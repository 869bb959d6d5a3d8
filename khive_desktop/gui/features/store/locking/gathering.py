"""Finds all that has been typed in a workbench and is not in the store."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress

from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QDialog,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)
from shiboken6 import isValid

from khive_desktop.gui.features.agents.messages.threads import MessagesDialog
from khive_desktop.gui.features.editing.link_dialog import LinkDialog
from khive_desktop.gui.features.editing.new_records import EntityDialog, NoteDialog
from khive_desktop.gui.features.editing.tag_dialog import TagDialog
from khive_desktop.gui.features.inbox.health.rules_dialog import RulesDialog
from khive_desktop.gui.features.inspector.feature import InspectorFeature
from khive_desktop.gui.features.pages.open_page import UNTITLED
from khive_desktop.gui.features.pages.pane import PagePane
from khive_desktop.gui.features.store.locking.desk import Desk, OpenDialog, Typed
from khive_desktop.gui.features.tasks.dialogs import TaskDialog
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.fields import TextField
from khive_desktop.gui.kit.widgets import sentence
from khive_desktop.gui.shell.workbench import Workbench
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.records import quoted

Editor = QLineEdit | QPlainTextEdit

# What opens each dialog again, given the same selection. The typing of any other is offered for copying.
_COMMANDS: dict[type[Dialog], str] = {
    EntityDialog: "edit.create",
    NoteDialog: "edit.annotate",
    TagDialog: "edit.tag",
    LinkDialog: "edit.link",
    TaskDialog: "tasks.about",
    MessagesDialog: "messages.show",
    RulesDialog: "health.rules",
}
_MOST_SELECTED = 100_000
_SUBMITTING_SECONDS = 1


def name_of(editor: Editor) -> str:
    return editor.accessibleName() or editor.placeholderText()


def editors_in(parent: QWidget) -> list[Editor]:
    """Those whose text is the user's own and goes nowhere by itself. A search box is not worth keeping."""
    lines = [line for line in parent.findChildren(QLineEdit) if not line.isClearButtonEnabled()]
    lines = [line for line in lines if line.echoMode() == QLineEdit.EchoMode.Normal and not line.property("secret")]
    editors: list[Editor] = [*lines, *parent.findChildren(QPlainTextEdit)]
    return [each for each in editors if not each.isReadOnly() and _is_plain_field(each, parent)]


def _is_plain_field(editor: QWidget, top: QWidget) -> bool:
    holder = editor.parentWidget()
    while holder and holder is not top:
        if holder.isWindow() or isinstance(holder, TextField | PagePane | QAbstractItemView | QAbstractSpinBox):
            return False
        holder = holder.parentWidget()
    return not isinstance(top, PagePane)


def _typed_in(editor: Editor) -> str:
    if isinstance(editor, QLineEdit):
        text = editor.text() if editor.isModified() else ""
    else:
        text = editor.document().toRawText() if editor.document().isModified() else ""
    # Half of a surrogate pair could not be written.
    return text.replace("\u2029", "\n").replace("\u2028", "\n").encode(errors="replace").decode()


def open_dialogs(bench: Workbench) -> list[Dialog]:
    return [each for each in bench.findChildren(Dialog) if each.isVisible()]


def _unfinished(dialogs: Sequence[QDialog]) -> list[Dialog]:
    return [each for each in dialogs if isinstance(each, Dialog) and isValid(each) and not each.result()]


def gather(bench: Workbench, dialogs: Sequence[QDialog]) -> Desk:
    """`dialogs` were open, and may have been hidden or have finished since."""
    pane = bench.findChild(PagePane)
    desk = Desk(tab=bench.places.current.front.title, selection=list(bench.session.view.selection[:_MOST_SELECTED]))
    if pane:
        desk.page = (pane.open.entity.seq, pane.open.page.note_id) if pane.open.entity else None
        desk.typed += _in_page(pane)
    desk.typed += _in_records(bench)
    for tab in bench.places.tabs:
        for editor in editors_in(tab.built) if tab.built else ():
            desk.typed.append(Typed(home="tab", within=tab.title, field=name_of(editor), text=_typed_in(editor)))
    for dialog in _unfinished(dialogs):
        heading = dialog.heading.text()
        for editor in editors_in(dialog):
            desk.typed.append(Typed(home="dialog", within=heading, field=name_of(editor), text=_typed_in(editor)))
        if command := _COMMANDS.get(type(dialog)):
            choices = {box.accessibleName(): box.currentText() for box in dialog.findChildren(QComboBox)}
            desk.dialog = OpenDialog(command=command, heading=heading, choices=choices)
    desk.typed = [each for each in desk.typed if each.text.strip()]
    return desk


def _in_page(pane: PagePane) -> Iterator[Typed]:
    entity, page = pane.open.entity, pane.open.page
    title = " ".join(pane.title.text().split())
    for editor, typed, stored in (
        (pane.title, pane.title.isModified() and title, pane.open.title),
        (pane.editor, _typed_in(pane.editor), page.text),
    ):
        if typed and typed != stored:
            within, seq = f"The page “{title or UNTITLED}”", entity.seq if entity else None
            yield Typed(home="page", within=within, field=name_of(editor), text=typed, seq=seq, note_id=page.note_id)


def _in_records(bench: Workbench) -> Iterator[Typed]:
    page = bench.feature(InspectorFeature).pane.page
    within = sentence(quoted(page.record)).removesuffix(".") if page.record else ""
    for field in bench.findChildren(TextField):
        typed = Typed(home="elsewhere", within="A task", field=name_of(field.edit), text=_typed_in(field.edit))
        if page.record and page.isAncestorOf(field):
            typed.home, typed.within, typed.seq = "record", within, page.record.seq
        yield typed
    if not page.properties.refusal.isHidden() and (item := page.properties.table.currentItem()):
        yield Typed(home="elsewhere", within=within, field=f"Property {item.text(0)}", text=item.text(1))


async def settle(bench: Workbench, dialogs: Sequence[QDialog]) -> None:
    """Rolls back long writes, and gives whatever saves itself a last chance to."""
    bench.feature(InspectorFeature).pane.commit()
    for field in bench.findChildren(TextField):
        field.commit()
    await bench.session.settle()
    if pane := bench.findChild(PagePane):
        with suppress(KhiveError):
            await pane.save()
    if submitting := [each.submitting for each in _unfinished(dialogs) if each.submitting]:
        await asyncio.wait(submitting, timeout=_SUBMITTING_SECONDS)
