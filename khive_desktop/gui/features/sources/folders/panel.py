"""The sidebar's list of folders and libraries, each with how it stands."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QWidget

from khive_desktop.gui.api import folders as api
from khive_desktop.gui.api import libraries
from khive_desktop.gui.api.folders import Folder, Watcher
from khive_desktop.gui.api.found import Found
from khive_desktop.gui.api.libraries import COLLECTION_TAG
from khive_desktop.gui.features.sources.folders.dialogs import RemoveDialog, ReportDialog
from khive_desktop.gui.features.sources.folders.library_dialog import LibraryDialog
from khive_desktop.gui.features.sources.folders.rules_dialog import RulesDialog
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.file_dialogs import ask_for_folder, ask_to_open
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
    without_mnemonics,
)
from khive_desktop.gui.state.filters import tag_counts
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import counted

_ROWS_SHOWN = 5
_ICONS = {"pages": "folder-outline", "zotero": "bookshelf", "bibliography": "book-outline"}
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
        in_full += " What it gave stays as it was until it is back, or you locate it."
    return _Standing(word, colour, counted(problems, "problem") if problems else "", in_full)


def _locating(folder: Folder) -> str:
    return "Locate file…" if folder.holds == "bibliography" else "Locate folder…"


class FoldersPanel(QWidget):
    """`show_tag` narrows the window to what has a tag."""

    def __init__(self, session: Session, show_tag: Callable[[str], None]) -> None:
        super().__init__()
        self._session = session
        self._show_tag = show_tag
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
        self._found: list[Found] = []
        self.next_button = button("", lambda: self.preview(self._yet_to_watch[0].path), "link")
        links = (row(GAP_S, link, STRETCH, gap=0) for link in (self.locate_button, self.next_button))
        self.setLayout(column(self.list, *links, gap=0))
        self._menu_is_open = False
        follow_theme(self, self._refresh)
        self._refresh()

    def offer_next(self, found: list[Found]) -> None:
        """Once a vault is watched, a link leads to the library, and the other way round."""
        self._found = found
        self._refresh()

    @property
    def _yet_to_watch(self) -> list[Found]:
        held = {folder.holds for folder in self.watchers.folders}
        return [each for each in self._found if held and ("zotero" if each.is_zotero else "pages") not in held]

    def ask_to_add(self) -> None:
        ask_for_folder(self, "Watch a Markdown folder", self.preview)

    def ask_for_bibliography(self) -> None:
        ask_to_open(self, "Watch a .bib file", [libraries.BIBLIOGRAPHIES], lambda paths: self.preview(paths[0]))

    def offer_zotero(self) -> None:
        async def offer() -> None:
            if found := await libraries.find_zotero():
                self._preview_zotero(found)
            else:
                ask_for_folder(self, "Where is Zotero's data folder?", self._preview_zotero)

        self._session.background.spawn(offer())

    def _preview_zotero(self, path: Path) -> None:
        LibraryDialog(self, self._session, path, "zotero").open()

    def preview(self, path: Path) -> None:
        async def offer() -> None:
            if library := await libraries.library_at(path):
                LibraryDialog(self, self._session, *library).open()
            else:
                self._preview_pages(path)

        self._session.background.spawn(offer())

    def _preview_pages(self, path: Path) -> None:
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

        question = f"Where is {folder.name} now?"
        if folder.holds == "bibliography":
            ask_to_open(self, question, [libraries.BIBLIOGRAPHIES], lambda paths: relocate(paths[0]))
        else:
            ask_for_folder(self, question, relocate)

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
        if folder.holds == "zotero":
            self._offer_collections(menu)
        menu.addAction("Report…", partial(self._show_report, folder, watcher))
        if folder.holds == "pages":
            path = Path(folder.path)
            menu.addAction("Kinds and ignored files…", lambda: RulesDialog(self, session, path, folder).open())
        if watcher:
            menu.addAction("Compare now", partial(watcher.hint, ""))
        else:
            menu.addAction("Watch", lambda: session.background.spawn(api.watch_again(session, folder)))
        menu.addAction(_locating(folder), lambda: self._ask_to_locate(folder))
        menu.addSeparator()
        menu.addAction("Remove…", lambda: RemoveDialog(self, session, folder).open())
        self._menu_is_open = True
        menu.aboutToHide.connect(lambda: setattr(self, "_menu_is_open", False))
        menu.popup(self.list.mapToGlobal(self.list.visualItemRect(item).bottomLeft()))

    def _offer_collections(self, menu: QMenu) -> None:
        """Each is a tag, and one inside another has that one's tag too."""
        counts = tag_counts(self._session.graph.nodes.tags)
        tags = sorted(
            (tag for tag in counts if tag.startswith(COLLECTION_TAG)), key=lambda tag: tag.casefold().split("/")
        )
        collections = menu.addMenu("Show a collection")
        collections.setEnabled(bool(tags))
        collections.setStyleSheet("QMenu { menu-scrollable: 1; }")
        for tag in tags:
            above, _, name = tag.rpartition("/")
            # A collection's own name may hold a slash.
            title = "    " * above.count("/") + name if above in counts else tag.removeprefix(COLLECTION_TAG)
            collections.addAction(f"{without_mnemonics(title)}\t{counts[tag]:,}", partial(self._show_tag, tag))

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
            item.setIcon(theme.icon(_ICONS[folder.holds]))
            item.setToolTip(as_tooltip(f"{folder.path}\n{standing.in_full}"))
            item.setData(ASIDE, standing.word)
            item.setData(ASIDE_COLOUR, standing.colour)
            item.setData(DETAIL, standing.detail)
        self.list.setVisible(bool(folders))
        rows_in_sight = range(min(len(folders), _ROWS_SHOWN))
        self.list.setFixedHeight(sum(map(self.list.sizeHintForRow, rows_in_sight)))
        self.next_button.setVisible(bool(self._yet_to_watch))
        if waiting := self._yet_to_watch:
            self.next_button.setText("Add your Zotero…" if waiting[0].is_zotero else "Add your vault…")
        self.locate_button.setVisible(bool(self._lost))
        if self._lost:
            self.locate_button.setText(_locating(self._lost[0]))
