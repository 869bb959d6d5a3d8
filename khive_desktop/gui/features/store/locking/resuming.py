"""Asks the features and forms of a workbench for their drafts, and hands them back to the next."""

import asyncio
import inspect
from collections.abc import Sequence
from contextlib import suppress

from PySide6.QtWidgets import QDialog
from shiboken6 import isValid

from khive_desktop.gui.features.store.locking.kept_work import KeptWork, OpenDialog
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.drafts import Draft, Form, drafts_of, put_into
from khive_desktop.gui.shell.workbench import Workbench
from khive_desktop.model.errors import KhiveError, NotFound

_MOST_SELECTED = 100_000
_SUBMITTING_SECONDS = 1
# A dialog may read from the store before it shows.
_LOOKS = 200
_LOOK_SECONDS = 0.01


def open_dialogs(bench: Workbench) -> list[Dialog]:
    return [each for each in bench.findChildren(Dialog) if each.isVisible()]


def work_in(bench: Workbench, dialogs: Sequence[QDialog]) -> KeptWork:
    """`dialogs` were open, and may have been hidden or have finished since."""
    work = KeptWork(
        tab=bench.places.current.front.title,
        tabs=[tab.title for tab in bench.places.shown_tabs],
        selection=list(bench.session.view.selection[:_MOST_SELECTED]),
    )
    for feature in bench.features:
        work.typed += feature.drafts()
        work.page = work.page or feature.bookmark()
    for tab in bench.places.tabs:
        if isinstance(tab.built, Form):
            work.typed += drafts_of(tab.built.draft_fields(), "tab", tab.title)
    for dialog in _unfinished(dialogs):
        heading = dialog.heading.text()
        work.typed += drafts_of(dialog.draft_fields(), "dialog", heading)
        if dialog.reopened_by:
            choices = {name: box.currentText() for name, box in dialog.draft_choices().items()}
            work.dialog = OpenDialog(command=dialog.reopened_by, heading=heading, choices=choices)
    return work


async def save_drafts(bench: Workbench, dialogs: Sequence[QDialog]) -> None:
    """Rolls back long writes, and gives whatever saves itself a last chance to."""
    await bench.session.settle()
    for feature in bench.features:
        with suppress(KhiveError):
            await feature.save_drafts()
    await bench.session.settle()
    if submitting := [each.submitting for each in _unfinished(dialogs) if each.submitting]:
        await asyncio.wait(submitting, timeout=_SUBMITTING_SECONDS)


async def resume(bench: Workbench, work: KeptWork) -> list[Draft]:
    """Returns the drafts that are left to offer. What the store refused is among them: its record may have moved on."""
    left = [draft for draft in work.typed if not _put_into_its_tab(bench, draft)]
    bench.session.view.select(work.selection)
    _show_tabs(bench, work.tabs or [work.tab], work.tab)
    if work.page:
        for feature in bench.features:
            await feature.open_bookmark(work.page)
    if work.dialog and (dialog := await _reopen(bench, work.dialog)):
        left = [draft for draft in left if not _put_into_dialog(dialog, draft)]
    return left


def can_put_back(bench: Workbench, draft: Draft) -> bool:
    return draft.home in ("page", "record") and not bench.session.is_read_only


async def put_back(bench: Workbench, draft: Draft) -> None:
    """Into its page or record, as if it had just been typed there."""
    for feature in bench.features:
        if await feature.put_back(draft):
            return
    raise NotFound("the place where this was typed is gone; copy the text instead")


def _unfinished(dialogs: Sequence[QDialog]) -> list[Dialog]:
    return [each for each in dialogs if isinstance(each, Dialog) and isValid(each) and not each.result()]


def _show_tabs(bench: Workbench, titles: list[str], focused: str) -> None:
    by_title = {tab.title: tab for tab in bench.places.tabs}
    if tabs := [by_title[title] for title in titles if title in by_title]:
        bench.places.show_tabs(tabs, by_title.get(focused, tabs[0]))


def _put_into_its_tab(bench: Workbench, draft: Draft) -> bool:
    for tab in bench.places.tabs:
        if draft.home == "tab" and draft.within == tab.title and isinstance(tab.pane, Form):
            return put_into(tab.pane.draft_fields(), draft)
    return False


def _put_into_dialog(dialog: Dialog, draft: Draft) -> bool:
    return draft.home == "dialog" and draft.within == dialog.heading.text() and put_into(dialog.draft_fields(), draft)


async def _reopen(bench: Workbench, wanted: OpenDialog) -> Dialog | None:
    command = bench.commands.find(wanted.command)
    if not (command and command.enabled()):
        return None
    if inspect.isawaitable(running := command.run()):
        await running
    if (dialog := await _next_dialog(bench)) is None:
        return None
    # It is about something else now.
    if dialog.heading.text() != wanted.heading:
        dialog.reject()
        return None
    for name, box in dialog.draft_choices().items():
        box.setCurrentText(wanted.choices.get(name, box.currentText()))
    return dialog


async def _next_dialog(bench: Workbench) -> Dialog | None:
    for _ in range(_LOOKS):
        if dialogs := open_dialogs(bench):
            return dialogs[0]
        await asyncio.sleep(_LOOK_SECONDS)
    return None
