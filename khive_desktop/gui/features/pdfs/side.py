"""Beside the pages: the outline, and the list of highlights."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QListView,
    QStackedWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from khive_desktop.formats.pdf.values import Heading
from khive_desktop.gui.api.pdfs import Mark
from khive_desktop.gui.features.pdfs.bars import STYLE_NAMES
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.rows import Index
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, Notice, Segments, as_tooltip, column, configured, row
from khive_desktop.model.records import shortened

WIDTH = 240
_QUOTE_LINES, _COMMENT_LINES = 4, 3
_INSET = GAP_M + GAP_S
_UNFOLDED_UP_TO = 60
_NO_PARENT = QModelIndex()


class _Marks(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.marks: Sequence[Mark] = ()

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.marks)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        highlight = self.marks[index.row()].highlight
        return f"Page {highlight.printed_page}: {highlight.content()}" if role == Qt.ItemDataRole.DisplayRole else None


class _MarkRow(QStyledItemDelegate):
    """The page, the words and the comment, beside a stripe of the colour."""

    def __init__(self, view: QListView, model: _Marks) -> None:
        super().__init__(view)
        self._view = view
        self._model = model

    def _parts(self, option: QStyleOptionViewItem, index: Index) -> list[tuple[str, int]]:
        """Three texts with their heights."""
        mark = self._model.marks[index.row()]
        highlight = mark.highlight
        metrics = option.fontMetrics
        width = self._view.viewport().width() - _INSET - GAP_M

        def fitted(text: str, lines: int) -> tuple[str, int]:
            text = shortened(text, 600)
            while text:
                height = metrics.boundingRect(QRect(0, 0, width, 0), Qt.TextFlag.TextWordWrap, text).height()
                if height <= lines * metrics.lineSpacing() + 2 or len(text) < 8:
                    return text, height
                text = shortened(text, min(len(text) - 4, len(text) * lines * metrics.lineSpacing() // height))
            return "", 0

        kind = "" if highlight.style == "highlight" else STYLE_NAMES[highlight.style]
        about = " · ".join(filter(None, (f"Page {highlight.printed_page}", kind, *(f"#{tag}" for tag in mark.tags))))
        return [fitted(about, 1), fitted(highlight.quote, _QUOTE_LINES), fitted(highlight.comment, _COMMENT_LINES)]

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, sum(height + 2 for _, height in self._parts(option, index) if height) + 2 * GAP_M)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours = theme.current()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        is_selected = option.state & QStyle.StateFlag.State_Selected
        if is_selected or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setBrush(QColor(colours.selection if is_selected else colours.hover))
            painter.drawRoundedRect(option.rect, GAP_S, GAP_S)
        box = option.rect.adjusted(_INSET, GAP_M, -GAP_M, -GAP_M)
        painter.setBrush(QColor(self._model.marks[index.row()].highlight.hex_colour))
        painter.drawRoundedRect(QRectF(option.rect.left() + GAP_S, box.top(), 3, box.height()), 1.5, 1.5)
        for (text, height), ink in zip(self._parts(option, index), ("muted", "text", "accent"), strict=True):
            painter.setPen(QColor(getattr(colours, ink)))
            painter.drawText(box, Qt.TextFlag.TextWordWrap, text)
            box.setTop(box.top() + height + 2 * bool(height))
        painter.restore()


class Side(QWidget):
    #: A `Destination`, and a `Mark`.
    heading_chosen = Signal(object)
    mark_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._model = _Marks()
        self.switch = Segments("Side of the PDF", ("Highlights", "Outline"), self._turn)
        self.marks = configured(QListView(), accessibleName="Highlights", mouseTracking=True)
        self.marks.setModel(self._model)
        self.marks.setItemDelegate(_MarkRow(self.marks, self._model))
        self.marks.setResizeMode(QListView.ResizeMode.Adjust)
        self.marks.setLayoutMode(QListView.LayoutMode.Batched)
        self.marks.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.marks.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.outline = configured(QTreeWidget(), accessibleName="Outline", headerHidden=True, indentation=12)
        self.outline.setUniformRowHeights(True)
        self._headings: Sequence[Heading] = ()
        self._notice = Notice()
        self._stack = QStackedWidget()
        for each in (self.marks, self.outline, self._notice):
            self._stack.addWidget(each)
        for signal in (self.marks.clicked, self.marks.activated):
            signal.connect(lambda index: self.mark_chosen.emit(self._model.marks[index.row()]))
        self.outline.itemClicked.connect(self._follow)
        self.outline.itemActivated.connect(self._follow)
        self.setLayout(column(row(self.switch, STRETCH), self._stack, gap=GAP_S, margin=GAP_S))
        self._turn()

    def show_marks(self, marks: Sequence[Mark]) -> None:
        scrolled = self.marks.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.marks = marks
        self._model.endResetModel()
        self.marks.doItemsLayout()
        self.marks.verticalScrollBar().setValue(scrolled)
        self.switch.buttons[0].setText(f"Highlights  {len(marks):,}" if marks else "Highlights")
        self._turn()

    def point_at(self, mark: Mark | None) -> None:
        self.marks.setCurrentIndex(self._model.index(self._model.marks.index(mark)) if mark else QModelIndex())

    def show_outline(self, headings: Sequence[Heading]) -> None:
        self._headings = headings
        self.outline.clear()
        above = [self.outline.invisibleRootItem()]
        for place, heading in enumerate(headings):
            del above[heading.level + 1 :]
            item = QTreeWidgetItem(above[-1], [shortened(heading.title, 300)])
            item.setToolTip(0, as_tooltip(heading.title))
            item.setData(0, Qt.ItemDataRole.UserRole, place)
            above.append(item)
        if len(headings) <= _UNFOLDED_UP_TO:
            self.outline.expandAll()
        if headings and not self._model.marks:
            self.switch.buttons[1].setChecked(True)
        self._turn()

    def _follow(self, item: QTreeWidgetItem) -> None:
        if destination := self._headings[item.data(0, Qt.ItemDataRole.UserRole)].destination:
            self.heading_chosen.emit(destination)

    def _turn(self) -> None:
        if self.switch.current:
            self._notice.say("No outline", "This PDF was made without one.")
            self._stack.setCurrentWidget(self.outline if self._headings else self._notice)
        else:
            self._notice.say("No highlights yet", "Select some words, and pick a colour. Ctrl+drag frames a figure.")
            self._stack.setCurrentWidget(self.marks if self._model.marks else self._notice)
