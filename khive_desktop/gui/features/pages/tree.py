"""Every page, in its folders."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from khive_desktop.gui.api import pages
from khive_desktop.gui.api.pages import Branch, Leaf, Part, Way
from khive_desktop.gui.kit.widgets import bind_key
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import by_name


def _order(entry: tuple[Part, Branch | Leaf]) -> tuple[bool, str]:
    """Folders come first."""
    return isinstance(entry[1], Leaf), by_name(entry[0].name)


class _Item(QTreeWidgetItem):
    def __init__(self, way: Way, content: Branch | Leaf) -> None:
        super().__init__([way[-1].name])
        self.way = way
        self.content = content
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
        self._ways: dict[str, Way] = {}
        self._items: dict[Way, _Item] = {}
        self._note_id = ""
        self.itemExpanded.connect(self._opened)
        self.itemClicked.connect(self._choose)
        bind_key(self, "Return", lambda: self._choose(self.currentItem()), "Open the page or folder in the list")

    async def refresh(self) -> None:
        tree, self._ways = await pages.tree(self._session)
        if tree != self._tree:
            closed = {way for way, item in self._items.items() if not item.isExpanded()}
            opened = [*(self._items.keys() - closed), *((root,) for root in tree if (root,) not in closed)]
            scrolled = self.verticalScrollBar().value()
            self._tree = tree
            self._items = {}
            self.clear()
            self._fill(self.invisibleRootItem(), (), tree)
            for way in sorted(opened):
                if item := self._items.get(way):
                    item.setExpanded(True)
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
            self.mark()

    def point_at(self, note_id: str) -> None:
        if note_id != self._note_id:
            self._note_id = note_id
            self.mark()

    def showEvent(self, event: QShowEvent) -> None:
        """While it was folded away, it had no height to scroll by."""
        super().showEvent(event)
        self.scrollTo(self.currentIndex(), QTreeWidget.ScrollHint.PositionAtCenter)

    def mark(self) -> None:
        """Highlights the open page."""
        way = self._ways.get(self._note_id, ())
        for depth in range(1, len(way)):
            self._items[way[:depth]].setExpanded(True)
        if way:
            self.setCurrentItem(self._items[way])
        else:
            self.clearSelection()

    def _opened(self, item: _Item) -> None:
        if isinstance(item.content, dict) and not item.childCount():
            self._fill(item, item.way, item.content)

    def _fill(self, parent: QTreeWidgetItem, way: Way, branch: Branch) -> None:
        items = [_Item((*way, part), content) for part, content in sorted(branch.items(), key=_order)]
        self._items |= {item.way: item for item in items}
        parent.addChildren(items)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if not isinstance(item, _Item):
            return
        if isinstance(item.content, Leaf):
            self.chosen.emit(*item.content)
        else:
            item.setExpanded(not item.isExpanded())
