"""The sidebar's list of folders, each with how it stands."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from khive_desktop.gui.api import folders as api
from khive_desktop.gui.api.folders import Folder, Watcher
from khive_desktop.gui.features.sources.folders.dialogs import RemoveDialog, ReportDialog
from khive_desktop.gui.features.sources.folders.rules_dialog import RulesDialog
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.file_dialogs import ask_for_folder
from khive_desktop.gui.kit.rows import ASIDE, ASIDE_COLOUR, DETAIL, TwoLines
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    as_tooltip,
    button,
    column,
    configured,
    follow_theme,
    popup_menu,
    row,
    sentence,
)
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import counted

_ROWS_SHOWN = 5
_STATES = {
    "reading": ("reading", "muted"),
    "watching": ("ok", "success"),
    "polling": ("slow", "caution"),
    "elsewhere": ("elsewhere", "muted"),
    "unavailable": ("missing", "danger"),
    "failed": ("failed", "danger"),
}


class _Standing(NamedTuple):
    """`word` is beside the folder's name, `detail` under it, and `in_full` in its tooltip and report."""

    word: str
    colour: str
    detail: str
    in_full: str


def _standing(watcher: Watcher | None) -> _Standing:
    if watcher is None:
        return _Standing("", "muted", "Not watched", "It was read, and its changes are not followed.")
    word, colour = _STATES[watcher.state]
    if watcher.progress is not None:
        word = f"{watcher.progress:.0%}"
    problems = api.count_problems(watcher)
    if watcher.state == "watching" and problems:
        colour = "caution"
    in_full = " ".join(sentence(each) for each in (api.summary(watcher), watcher.reason) if each)
    if watcher.state == "unavailable":
        in_full += " Its pages stay as they were until it is back, or you locate it."
    return _Standing(word, colour, counted(problems, "problem") if problems else "", in_full)


class FoldersPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.watchers = api.watch_folders(session, self._refresh)
        self.list = configured(QListWidget(), accessibleName="Folders")
        self.list.setItemDelegate(TwoLines(self.list))
        self.list.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._offer_at)
        self.list.itemClicked.connect(self._offer)
        self.list.itemActivated.connect(self._offer)
        self.locate_button = button("Locate folder…", lambda: self._ask_to_locate(self._lost[0]), "link")
        self.setLayout(column(self.list, row(GAP_S, self.locate_button, STRETCH, gap=0), gap=0))
        self._menu_is_open = False
        follow_theme(self, self._refresh)
        self._refresh()

    def ask_to_add(self) -> None:
        ask_for_folder(self, "Watch a Markdown folder", self.preview)

    def preview(self, path: Path) -> None:
        known = (
            each for each in self.watchers.folders if each.status == "watched" and Path(each.path) == path.resolve()
        )
        RulesDialog(self, self._session, path, next(known, None)).open()

    def compare_all(self) -> None:
        for watcher in self.watchers.by_id.values():
            watcher.hint()

    @property
    def _lost(self) -> list[Folder]:
        return [watcher.folder for watcher in self.watchers.by_id.values() if watcher.state == "unavailable"]

    def _ask_to_locate(self, folder: Folder) -> None:
        def relocate(path: Path) -> None:
            self._session.background.spawn(api.relocate(self._session, folder, path))

        ask_for_folder(self, f"Where is {folder.name} now?", relocate)

    def _offer_at(self, at: QPoint) -> None:
        if item := self.list.itemAt(at):
            self._offer(item)

    def _offer(self, item: QListWidgetItem) -> None:
        # Some styles take one click as both a click and an activation.
        if self._menu_is_open:
            return
        folder = self.watchers.folders[self.list.row(item)]
        session = self._session
        menu = popup_menu(self)
        watcher = self.watchers.by_id.get(folder.id)
        menu.addAction("Report…", partial(self._show_report, folder, watcher))
        menu.addAction("Kinds and ignored files…", lambda: RulesDialog(self, session, Path(folder.path), folder).open())
        if watcher:
            menu.addAction("Compare now", partial(watcher.hint, ""))
        else:
            menu.addAction("Watch", lambda: session.background.spawn(api.watch_again(session, folder)))
        menu.addAction("Locate folder…", lambda: self._ask_to_locate(folder))
        menu.addSeparator()
        menu.addAction("Remove…", lambda: RemoveDialog(self, session, folder).open())
        self._menu_is_open = True
        menu.aboutToHide.connect(lambda: setattr(self, "_menu_is_open", False))
        menu.popup(self.list.mapToGlobal(self.list.visualItemRect(item).bottomLeft()))

    def _show_report(self, folder: Folder, watcher: Watcher | None) -> None:
        ReportDialog(self, folder, _standing(watcher).in_full, api.report_of(watcher)).open()

    def _refresh(self) -> None:
        folders = self.watchers.folders
        if self.list.count() != len(folders):
            self.list.clear()
            self.list.addItems([""] * len(folders))
        for place, folder in enumerate(folders):
            item = self.list.item(place)
            standing = _standing(self.watchers.by_id.get(folder.id))
            item.setText(folder.name)
            item.setIcon(theme.icon("folder-outline"))
            item.setToolTip(as_tooltip(f"{folder.path}\n{standing.in_full}"))
            item.setData(ASIDE, standing.word)
            item.setData(ASIDE_COLOUR, standing.colour)
            item.setData(DETAIL, standing.detail)
        self.list.setVisible(bool(folders))
        rows_in_sight = range(min(len(folders), _ROWS_SHOWN))
        self.list.setFixedHeight(sum(map(self.list.sizeHintForRow, rows_in_sight)))
        self.locate_button.setVisible(bool(self._lost))
