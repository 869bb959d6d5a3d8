"""The list of values to filter by: a heading for each facet, and for each value its count and a way to hide it."""

from dataclasses import dataclass

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QIcon
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from khive_desktop.gui.features.filters.wording import WORDINGS, value_words
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.marks import kind_mark
from khive_desktop.gui.kit.value_cells import misfit_icon
from khive_desktop.gui.kit.widgets import as_tooltip
from khive_desktop.gui.state.columns.conditions import MISFIT
from khive_desktop.gui.state.columns.snapshot import Field
from khive_desktop.gui.state.filters import KINDS, RELATIONS, SUBTYPE_MARK, AnyFacet, ColumnFacet, Filters
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import relation_words, shortened

WORDS_COLUMN = 0
COUNT_COLUMN = 1
HIDE_COLUMN = 2
_LONGEST_WORDS = 200


@dataclass(frozen=True)
class Option:
    facet: AnyFacet
    value: str


#: A facet stands for those of its values that are not listed, and this for the columns that are not.
ALL_COLUMNS = "columns"
Meaning = Option | AnyFacet | str


class OptionList(QTreeWidget):
    """`clicked_on` gives what a row stands for, and whether the click was on its minus."""

    clicked_on = Signal(object, bool)

    def __init__(self, session: Session) -> None:
        super().__init__(columnCount=3)
        #: The rows that can be chosen, from the top.
        self.rows: dict[Meaning, QTreeWidgetItem] = {}
        self._session = session
        self.setAccessibleName("Values to filter by")
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setIconSize(QSize(14, 14))
        header = self.header()
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(28)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(WORDS_COLUMN, QHeaderView.ResizeMode.Stretch)
        self.itemClicked.connect(lambda item, place: self.clicked_on.emit(self._meaning_of(item), place == HIDE_COLUMN))

    @property
    def current(self) -> Meaning | None:
        return self._meaning_of(self.currentItem())

    def start_over(self) -> None:
        self.rows = {}
        self.clear()

    def add_heading(self, text: str) -> None:
        item = QTreeWidgetItem(self, [text])
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setFont(WORDS_COLUMN, self._strong_font())

    def add_option(self, option: Option, count: int, filters: Filters) -> None:
        facet = option.facet
        value = option.value
        words = shortened(value_words(facet, value), _LONGEST_WORDS)
        kind, _, subtype = value.partition(SUBTYPE_MARK)
        if facet in (KINDS, RELATIONS) and subtype:
            words = f"{relation_words(kind)} › {words}"
        item = QTreeWidgetItem(self, [words, f"{count:,}"])
        item.setToolTip(WORDS_COLUMN, as_tooltip(words))
        item.setIcon(WORDS_COLUMN, self._icon_of(option))
        item.setTextAlignment(COUNT_COLUMN, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        colours = theme.current()
        item.setForeground(COUNT_COLUMN, QColor(colours.muted))
        item.setIcon(HIDE_COLUMN, theme.icon("minus-circle-outline", colours.faint))
        item.setToolTip(HIDE_COLUMN, "Leave out")
        if value in filters.kept(facet):
            item.setText(COUNT_COLUMN, f"kept, {count:,}")
            item.setIcon(WORDS_COLUMN, theme.icon("check-bold", colours.accent))
            item.setFont(WORDS_COLUMN, self._strong_font())
        elif value in filters.hidden(facet):
            item.setText(COUNT_COLUMN, f"left out, {count:,}")
            item.setIcon(HIDE_COLUMN, theme.icon("minus-circle", colours.danger))
            item.setToolTip(HIDE_COLUMN, "Stop leaving out")
        self.rows[option] = item

    def add_way_to_column(self, field: Field) -> None:
        item = QTreeWidgetItem(self, [shortened(field.title, _LONGEST_WORDS)])
        item.setIcon(WORDS_COLUMN, theme.icon(field.icon))
        item.setIcon(HIDE_COLUMN, theme.icon("chevron-right"))
        self.rows[ColumnFacet(field.key)] = item

    def add_way_to_more(self, meaning: Meaning, count: int) -> None:
        item = QTreeWidgetItem(self, [f"{count:,} more…"])
        item.setForeground(WORDS_COLUMN, QColor(theme.current().accent))
        self.rows[meaning] = item

    def go_back_to(self, meaning: Meaning, scrolled: int) -> None:
        self.setCurrentItem(self.rows[meaning])
        self.verticalScrollBar().setValue(scrolled)

    def step(self, rows: int) -> None:
        """Moves the current row, past the headings."""
        items = list(self.rows.values())
        if items:
            current = self.current
            place = list(self.rows).index(current) if current else 0
            wanted = min(max(place + rows, 0), len(items) - 1)
            self.setCurrentItem(items[wanted])
            if wanted == 0:
                self.scrollToTop()

    def _meaning_of(self, item: QTreeWidgetItem | None) -> Meaning | None:
        return next((meaning for meaning, row in self.rows.items() if row is item), None)

    def _icon_of(self, option: Option) -> QIcon:
        if isinstance(option.facet, ColumnFacet):
            return misfit_icon() if option.value == MISFIT else QIcon()
        if option.facet is not KINDS:
            return theme.icon(WORDINGS[option.facet].icon)
        kind, _, finer = option.value.partition(SUBTYPE_MARK)
        if kind in self._session.ontology.note_kinds:
            return theme.kind_icon(kind, is_note=True)
        words = self._session.graph.vocabulary
        return kind_mark(finer if words.kind(finer) else kind, words)

    def _strong_font(self) -> QFont:
        font = self.font()
        font.setWeight(QFont.Weight.DemiBold)
        return font
