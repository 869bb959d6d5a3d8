"""The sidebar's list of folders, each with how it stands."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from khive_desktop.folders.watcher import Watcher
from khive_desktop.folders.watchers import Watchers
from khive_desktop.folders.words import summary
from khive_desktop.gui.features.sources.folders.dialogs import RemoveDialog, ReportDialog
from khive_desktop.gui.features.sources.folders.rules_dialog import RulesDialog
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.file_dialogs import ask_for_folder
from khive_desktop.gui.kit.rows import ASIDE, ASIDE_COLOUR, DETAIL, TwoLines
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    as_tooltip,
    button,
    column,
    configured,
    follow_theme,
    icon_button,
    label,
    popup_menu,
    row,
    sentence,
)
from khive_desktop.gui.state.session import Session
from khive_desktop.packs.desktop.pages.folders.folder import Folder

_ROWS_SHOWN = 4
_STATES = {
    "reading": ("reading", "muted"),
    "watching": ("ok", "success"),
    "polling": ("slow", "caution"),
    "elsewhere": ("elsewhere", "muted"),
    "unavailable": ("unavailable", "danger"),
    "failed": ("failed", "danger"),
}


class _Standing(NamedTuple):
    word: str
    colour: str
    detail: str
    in_full: str


def _standing(watcher: Watcher | None) -> _Standing:
    if watcher is None:
        return _Standing("", "muted", "Not watched", "It was read, and its changes are not followed.")
    word, colour = _STATES[watcher.state]
    detail = summary(watcher.report) if watcher.report else ""
    if watcher.state == "watching" and watcher.report and watcher.report["problems"]:
        colour = "caution"
    in_full = " ".join(map(sentence, filter(None, (detail, watcher.reason))))
    if watcher.state == "unavailable":
        in_full += " Its pages stay as they were until it is back, or you locate it."
    return _Standing(word if watcher.progress is None else f"{watcher.progress:.0%}", colour, detail or "…", in_full)


class FoldersPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.watchers = Watchers(session.registry, lambda watcher: self._refresh())
        self.add_button = icon_button("Watch a folder…", "plus", self.ask_to_add)
        self.list = configured(QListWidget(), accessibleName="Folders")
        self.list.setItemDelegate(TwoLines(self.list))
        self.list.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._offer_at)
        self.list.itemClicked.connect(self._offer)
        self.list.itemActivated.connect(self._offer)
        self.locate_button = button("Locate folder…", lambda: self._ask_to_locate(self._lost[0]), "link")
        heading = row(GAP_S, label("Folders", "heading"), STRETCH, self.add_button, gap=0)
        self.setLayout(column(heading, self.list, row(GAP_S, self.locate_button, STRETCH, gap=0), gap=0))
        self.setContentsMargins(GAP_S, 0, GAP_S, GAP_M)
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
        ask_for_folder(
            self, f"Where is {folder.name} now?", partial(self._change, "desktop.change_folder", id=folder.id)
        )

    def _change(self, verb: str, path: Path, **params: str) -> None:
        self._session.background.spawn(self._session.do(verb, path=str(path), **params))

    def _offer_at(self, at: QPoint) -> None:
        if item := self.list.itemAt(at):
            self._offer(item)

    def _offer(self, item: QListWidgetItem) -> None:
        # Some styles take one click as both a click and an activation.
        if self._menu_is_open:
            return
        folder, session, menu = self.watchers.folders[self.list.row(item)], self._session, popup_menu(self)
        watcher = self.watchers.by_id.get(folder.id)
        report = watcher.report if watcher else None
        menu.addAction("Report…", lambda: ReportDialog(self, folder, _standing(watcher).in_full, report).open())
        menu.addAction("Kinds and ignored files…", lambda: RulesDialog(self, session, Path(folder.path), folder).open())
        if watcher:
            menu.addAction("Compare now", partial(watcher.hint, ""))
        else:
            menu.addAction(
                "Watch", lambda: self._change("desktop.add_folder", Path(folder.path), namespace=folder.namespace)
            )
        menu.addAction("Locate folder…", lambda: self._ask_to_locate(folder))
        menu.addSeparator()
        menu.addAction("Remove…", lambda: RemoveDialog(self, session, folder).open())
        self._menu_is_open = True
        menu.aboutToHide.connect(lambda: setattr(self, "_menu_is_open", False))
        menu.popup(self.list.mapToGlobal(self.list.visualItemRect(item).bottomLeft()))

    def _refresh(self) -> None:
        folders = self.watchers.folders
        if self.list.count() != len(folders):
            self.list.clear()
            self.list.addItems([""] * len(folders))
        for place, folder in enumerate(folders):
            item, standing = self.list.item(place), _standing(self.watchers.by_id.get(folder.id))
            item.setText(folder.name)
            item.setIcon(theme.icon("folder-outline"))
            item.setToolTip(as_tooltip(f"{folder.path}\n{standing.in_full}"))
            for role, value in ((ASIDE, standing.word), (ASIDE_COLOUR, standing.colour), (DETAIL, standing.detail)):
                item.setData(role, value)
        self.list.setVisible(bool(folders))
        self.list.setFixedHeight(min(len(folders), _ROWS_SHOWN) * self.list.sizeHintForRow(0))
        self.locate_button.setVisible(bool(self._lost))
