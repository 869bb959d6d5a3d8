"""Lays the desk out again in a workbench that has just opened."""

import asyncio
import inspect

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from khive_desktop.gui.features.inspector.feature import InspectorFeature
from khive_desktop.gui.features.pages.pane import PagePane
from khive_desktop.gui.features.pages.passage import Passage
from khive_desktop.gui.features.store.locking.desk import Desk, OpenDialog, Typed
from khive_desktop.gui.features.store.locking.gathering import Editor, editors_in, name_of, open_dialogs
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.fields import TextField
from khive_desktop.gui.shell.workbench import Workbench
from khive_desktop.model.errors import NotFound
from khive_desktop.model.records import Entity

# A dialog or the inspector reads from the store before it shows.
_LOOKS, _LOOK_SECONDS = 200, 0.01


async def lay_out(bench: Workbench, desk: Desk) -> list[Typed]:
    """Returns the typing that is left to offer. What the store refused is among it: its record may have moved on."""
    left = [each for each in desk.typed if not (each.home == "tab" and _fill(_show_tab(bench, each.within), each))]
    bench.session.view.select(desk.selection)
    if desk.page and desk.tab == "Pages":
        await _show_page(bench, *desk.page)
    _show_tab(bench, desk.tab)
    if desk.dialog and (dialog := await _open(bench, desk.dialog)):
        heading = desk.dialog.heading
        left = [each for each in left if not ((each.home, each.within) == ("dialog", heading) and _fill(dialog, each))]
    return left


def can_put_back(bench: Workbench, typed: Typed) -> bool:
    return typed.home in ("page", "record") and not bench.session.store.read_only


async def put_back(bench: Workbench, typed: Typed) -> None:
    """Into its page or record, as if it had just been typed there."""
    if typed.home == "page":
        pane = await _show_page(bench, typed.seq, typed.note_id)
        editors: list[Editor] = [pane.title, pane.editor] if pane and not pane.open.page.file else []
    else:
        editors = await _show_record(bench, typed.seq)
    if (editor := next((each for each in editors if name_of(each) == typed.field), None)) is None:
        raise NotFound("the place where this was typed is gone; copy the text instead")
    _type(editor, typed.text)
    editor.setFocus()


def _show_tab(bench: Workbench, title: str) -> QWidget | None:
    return next((tab.open() for tab in bench.places.tabs if tab.title == title), None)


async def _show_page(bench: Workbench, seq: int | None, note_id: str) -> PagePane | None:
    record = await bench.session.read(lambda reader: reader.record(seq)) if seq else None
    _show_tab(bench, "Pages")
    if pane := bench.findChild(PagePane):
        pane.turn_to(Passage(record.seq if isinstance(record, Entity) else None, note_id))
        await pane.turned()
    return pane


async def _show_record(bench: Workbench, seq: int | None) -> list[Editor]:
    bench.panels.show_inspector()
    bench.session.view.select([seq] if seq else [])
    for _ in range(_LOOKS if bench.session.view.selection else 0):
        if (record := bench.feature(InspectorFeature).pane.record) and record.seq == seq:
            return [field.edit for field in bench.feature(InspectorFeature).pane.page.findChildren(TextField)]
        await asyncio.sleep(_LOOK_SECONDS)
    return []


async def _open(bench: Workbench, wanted: OpenDialog) -> Dialog | None:
    command = bench.commands.find(wanted.command)
    if not (command and command.enabled()):
        return None
    if inspect.isawaitable(running := command.run()):
        await running
    for _ in range(_LOOKS):
        for dialog in open_dialogs(bench):
            # It is about something else now.
            if dialog.heading.text() != wanted.heading:
                dialog.reject()
                return None
            for box in dialog.findChildren(QComboBox):
                box.setCurrentText(wanted.choices.get(box.accessibleName(), box.currentText()))
            return dialog
        await asyncio.sleep(_LOOK_SECONDS)
    return None


def _fill(parent: QWidget | None, typed: Typed) -> bool:
    editor = next((each for each in editors_in(parent) if name_of(each) == typed.field), None) if parent else None
    if editor:
        _type(editor, typed.text)
    return editor is not None


def _type(editor: Editor, text: str) -> None:
    """As an edit, so that it counts as typed, and Ctrl+Z brings back what was there."""
    if isinstance(editor, QLineEdit):
        editor.selectAll()
        editor.insert(text)
    else:
        cursor = editor.textCursor()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.insertText(text)
        editor.setTextCursor(cursor)
