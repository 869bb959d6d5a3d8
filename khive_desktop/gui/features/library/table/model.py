"""Gives Qt the cells of a sheet: from its columns, or else from records, read a page at a time when in sight."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QIcon

from khive_desktop.gui.api.search import Marked, marked
from khive_desktop.gui.features.library.table.lines import Group, Rows
from khive_desktop.gui.features.library.table.passages import passage_of
from khive_desktop.gui.features.library.table.sheets import Sheet, SheetMaker
from khive_desktop.gui.kit.marks import row_mark
from khive_desktop.gui.kit.rows import Index
from khive_desktop.gui.kit.widgets import as_tooltip
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.snapshot import Field
from khive_desktop.gui.state.session import Session
from khive_desktop.model.graph import Seqs
from khive_desktop.model.other_values import is_blank
from khive_desktop.model.property_types import Property, misfit
from khive_desktop.model.records import GraphRecord, counted, shortened
from khive_desktop.model.value_text import value_text

Pages = dict[int, dict[int, GraphRecord]]

PAGE_ROWS = 100
_PAGES_KEPT = 8
_LONGEST_SHOWN = 300
_MOST_ITEMS_SHOWN = 40
_TRUTHS = {"true": "yes", "false": "no"}
_NO_PARENT = QModelIndex()
_DISPLAY = Qt.ItemDataRole.DisplayRole


class Shown(NamedTuple):
    """One cell. `misfit` says why its value does not fit the column's type."""

    text: str
    icon: QIcon | None = None
    misfit: str = ""


class SheetModel(QAbstractTableModel):
    def __init__(self, session: Session, maker: SheetMaker, parent: QObject) -> None:
        super().__init__(parent)
        self._background = session.background
        self._maker = maker
        self._last_known: dict[str, Property] = {}
        self.sheet = Sheet.blank(session.columns)
        self.pages: Pages = {}

    @property
    def seqs(self) -> Seqs:
        return self.sheet.seqs

    async def pages_of(self, sheet: Sheet, lines: Iterable[int]) -> Pages:
        """For `replace`, so that no cell in sight is blank for a moment."""
        numbers = sorted({max(line, 0) // PAGE_ROWS for line in lines if line < len(sheet.seqs)})
        return {page: await self._maker.records(sheet, _rows_on(sheet, page)) for page in numbers}

    def replace(self, sheet: Sheet, pages: Pages) -> None:
        self.beginResetModel()
        self.sheet = sheet
        self.pages = pages
        self.endResetModel()

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.sheet.lines.rows)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.sheet.fields)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.sheet.fields):
            return None
        title = self.sheet.fields[section].title
        if role == Qt.ItemDataRole.ToolTipRole:
            return as_tooltip(f"{title}\nClick to sort, and Shift+click to sort by this too.")
        return title if role == _DISPLAY else None

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self.text(index.row(), index.column())
        if role not in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleDescriptionRole):
            return None
        shown = self.shown(index.row(), index.column())
        if role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return shown.misfit
        return as_tooltip("\n\n".join(filter(None, (shown.misfit, shown.text))))

    def property_of(self, field: Field) -> Property:
        """While a column is being read or patched, it keeps the type that it had."""
        if cells := self.sheet.columns.ready.get(field.key):
            self._last_known[field.key] = cells.prop
        name = keys.property_named(field.key) or field.title
        return self._last_known.get(field.key) or Property(
            name, field.type or self.sheet.columns.types.get(name, "text")
        )

    def text(self, line: int, place: int) -> str:
        return self.shown(line, place).text

    def shown(self, line: int, place: int) -> Shown:
        sheet = self.sheet
        row = int(sheet.lines.rows[line])
        if row < 0:
            group = sheet.lines.group_at(line)
            return Shown(f"{self.title_of(group)}, {counted(group.size, 'row')}" if group and not place else "")
        field = sheet.fields[place]
        if (node := sheet.node_shown(row, field.key)) is not None:
            return Shown(sheet.name_of(node), row_mark(sheet.graph, node))
        if field.key == keys.PASSAGE:
            return Shown(self.matches(line, place).text)
        prop = self.property_of(field)
        type_ = prop.type
        if not (items := self._items(line, row, field)):
            return Shown("")
        text = items[0] if len(items) == 1 else _joined(items)
        if type_ in ("text", "choice", "list"):
            return Shown(shortened(text, _LONGEST_SHOWN))
        reason = next(filter(None, (misfit(item, type_, prop.notation) for item in items)), "")
        return Shown(_TRUTHS.get(text, text) if type_ == "boolean" else shortened(text, _LONGEST_SHOWN), None, reason)

    def matches(self, line: int, place: int) -> Marked:
        """The cell's text, with the words that a search has found in it."""
        sheet = self.sheet
        if sheet.found is None:
            return Marked()
        if sheet.fields[place].key != keys.PASSAGE:
            return marked(self.text(line, place), sheet.found.results.words)
        # That reads the passages too.
        self.record(line)
        return passage_of(hit) if (hit := sheet.hit_of(int(self.seqs[line]))) else Marked()

    def title_of(self, group: Group) -> str:
        return shortened(group.value, _LONGEST_SHOWN) or "(empty)"

    def record(self, line: int) -> GraphRecord | None:
        """None until its page has been read, which this starts."""
        page = line // PAGE_ROWS
        if page not in self.pages:
            self.pages[page] = {}
            if len(self.pages) > _PAGES_KEPT:
                del self.pages[next(iter(self.pages))]
            self._background.spawn(self._read(page, self.pages[page]))
        return self.pages[page].get(int(self.seqs[line]))

    def _items(self, line: int, row: int, field: Field) -> list[str]:
        cells = self.sheet.columns.ready.get(field.key)
        if cells and not field.is_heavy:
            return cells.items(row, _MOST_ITEMS_SHOWN)
        record = self.record(line)
        value = field.of_record(record) if record and field.of_record else None
        items = value[:_MOST_ITEMS_SHOWN] if isinstance(value, list) else [value]
        return [value_text(item) for item in items if not is_blank(item)]

    async def _read(self, page: int, into: dict[int, GraphRecord]) -> None:
        if self.pages.get(page) is not into:
            return
        rows = _rows_on(self.sheet, page)
        into |= await self._maker.records(self.sheet, rows)
        if self.pages.get(page) is into:
            first = page * PAGE_ROWS
            self.dataChanged.emit(self.index(first, 0), self.index(first + len(rows) - 1, self.columnCount() - 1))


def _rows_on(sheet: Sheet, page: int) -> Rows:
    return sheet.lines.rows[page * PAGE_ROWS : (page + 1) * PAGE_ROWS]


def _joined(items: list[str]) -> str:
    return ("; " if any("," in item for item in items) else ", ").join(items)
