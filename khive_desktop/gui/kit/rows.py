"""How a row of a list is drawn when it has a second line, or a word at its right."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.theme import GAP_M, GAP_S

Index = QModelIndex | QPersistentModelIndex

DETAIL, ASIDE, ASIDE_COLOUR, IS_HEADING = (Qt.ItemDataRole.UserRole + offset for offset in (1, 2, 3, 4))
_ICON = 16


class TwoLines(QStyledItemDelegate):
    """Draws the icon and text, `DETAIL` below it, and `ASIDE` in the theme's colour named by `ASIDE_COLOUR`."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        lines = 2 if index.data(DETAIL) else 1
        return QSize(100, lines * option.fontMetrics.height() + (GAP_M + GAP_S if lines == 2 else GAP_M + 2))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours = theme.current()
        metrics = option.fontMetrics
        align = Qt.AlignmentFlag
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(option.font)
        is_selected = option.state & QStyle.StateFlag.State_Selected
        if is_selected or option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.selection if is_selected else colours.hover))
            painter.drawRoundedRect(option.rect, GAP_S, GAP_S)
        detail = index.data(DETAIL)
        height = metrics.height()
        top = option.rect.top() + (option.rect.height() - height * (2 if detail else 1)) // 2
        line = QRect(option.rect.left() + GAP_M, top, option.rect.width() - 2 * GAP_M, height)
        if isinstance(icon := index.data(Qt.ItemDataRole.DecorationRole), QIcon):
            icon.paint(painter, QRect(line.left(), top + (height - _ICON) // 2, _ICON, _ICON))
            line.setLeft(line.left() + _ICON + GAP_M)

        def write(text: str, box: QRect, colour: str, side: Qt.AlignmentFlag = align.AlignLeft) -> int:
            fitted = metrics.elidedText(" ".join(text[:400].split()), Qt.TextElideMode.ElideRight, box.width())
            painter.setPen(QColor(colour))
            painter.drawText(box, side | align.AlignVCenter, fitted)
            return metrics.horizontalAdvance(fitted)

        if detail:
            write(detail, line.translated(0, height), colours.muted)
        if aside := index.data(ASIDE):
            colour = getattr(colours, index.data(ASIDE_COLOUR) or "muted")
            taken = write(aside, line.adjusted(line.width() // 2, 0, 0, 0), colour, align.AlignRight)
            line.setRight(line.right() - taken - GAP_M)
        if index.data(IS_HEADING):
            font = painter.font()
            font.setWeight(QFont.Weight.DemiBold)
            painter.setFont(font)
            painter.fillRect(option.rect.adjusted(GAP_M, option.rect.height() - 1, -GAP_M, 0), QColor(colours.border))
        write(index.data() or "", line, colours.text)
        painter.restore()
