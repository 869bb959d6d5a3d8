"""Every page, in its folders."""

from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from khive_desktop.formats.markdown import is_from_notion, name_of_file
from khive_desktop.gui.kit.widgets import bind_key
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import by_name
from khive_desktop.model.pages import without_notion_ids
from khive_desktop.packs.desktop.pages.folders.folder import all_folders
from khive_desktop.store import folders
from khive_desktop.store.reader import Reader

_WRITTEN_HERE = "Written here"


class Leaf(NamedTuple):
    seq: int
    note_id: str


class Part(NamedTuple):
    """One step of the way to a page. `key` tells namesakes apart."""

    name: str
    key: str = ""


Branch = dict[Part, "Branch | Leaf"]
Place = tuple[Part, ...]


def _read(reader: Reader) -> tuple[Branch, dict[str, Place]]:
    """The tree, and the place in it of each page by its note's id."""
    roots = {folder.source: Part(folder.name, folder.id) for folder in all_folders(reader)}
    tree: Branch = {}
    places = {}
    for source, path, note_id, seq, title in folders.present_pages(reader):
        if source in roots:
            above = [roots[source], *(Part(without_notion_ids(part), part) for part in path.split("/")[:-1])]
            name = title if is_from_notion(path) else name_of_file(path)
        else:
            above, name = [Part(_WRITTEN_HERE)], title
        branch = tree
        for part in above:
            inner = branch.setdefault(part, {})
            assert isinstance(inner, dict)
            branch = inner
        branch[Part(name, note_id)], places[note_id] = Leaf(seq, note_id), (*above, Part(name, note_id))
    return tree, places


def _order(entry: tuple[Part, Branch | Leaf]) -> tuple[bool, str]:
    """Folders come first."""
    return isinstance(entry[1], Leaf), by_name(entry[0].name)


class _Item(QTreeWidgetItem):
    def __init__(self, place: Place, content: Branch | Leaf) -> None:
        super().__init__([place[-1].name])
        self.place, self.content = place, content
        if isinstance(content, dict):
            self.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)


class PageTree(QTreeWidget):
    """`chosen` gives an entity's seq and a note's id. A folder's rows are made when it is first opened."""

    chosen = Signal(object, str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName("Pages")
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setExpandsOnDoubleClick(False)
        self.setIndentation(14)
        self._session = session
        self._tree: Branch = {}
        self._places: dict[str, Place] = {}
        self._items: dict[Place, _Item] = {}
        self._note_id = ""
        self.itemExpanded.connect(self._opened)
        self.itemClicked.connect(self._choose)
        bind_key(self, "Return", lambda: self._choose(self.currentItem()), "Open the page or folder in the list")

    async def refresh(self) -> None:
        tree, self._places = await self._session.read(_read)
        if tree != self._tree:
            closed = {place for place, item in self._items.items() if not item.isExpanded()}
            opened = [*(self._items.keys() - closed), *((root,) for root in tree if (root,) not in closed)]
            self._tree, self._items, scrolled = tree, {}, self.verticalScrollBar().value()
            self.clear()
            self._fill(self.invisibleRootItem(), (), tree)
            for place in sorted(opened):
                if item := self._items.get(place):
                    item.setExpanded(True)
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
            self._mark()

    def point_at(self, note_id: str) -> None:
        if note_id != self._note_id:
            self._note_id = note_id
            self._mark()

    def _mark(self) -> None:
        place = self._places.get(self._note_id, ())
        for depth in range(1, len(place)):
            self._items[place[:depth]].setExpanded(True)
        if place:
            self.setCurrentItem(self._items[place])
        else:
            self.clearSelection()

    def _opened(self, item: _Item) -> None:
        if isinstance(item.content, dict) and not item.childCount():
            self._fill(item, item.place, item.content)

    def _fill(self, parent: QTreeWidgetItem, place: Place, branch: Branch) -> None:
        items = [_Item((*place, part), content) for part, content in sorted(branch.items(), key=_order)]
        self._items |= {item.place: item for item in items}
        parent.addChildren(items)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if not isinstance(item, _Item):
            return
        if isinstance(item.content, Leaf):
            self.chosen.emit(*item.content)
        else:
            item.setExpanded(not item.isExpanded())
