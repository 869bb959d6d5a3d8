"""The list in which a dialog offers columns, under headings."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.widgets import configured
from khive_desktop.gui.state.columns.snapshot import Field
from khive_desktop.model.records import shortened

#: The role in which an item holds its column's key.
KEY = Qt.ItemDataRole.UserRole
#: Under one heading.
MOST_LISTED = 300


class ColumnList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        configured(self, accessibleName="Columns", role="boxed")
        self.setMinimumHeight(300)
        self.setIconSize(QSize(14, 14))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def add_heading(self, text: str) -> None:
        item = QListWidgetItem(text, self)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        font = self.window().font()
        font.setWeight(QFont.Weight.DemiBold)
        item.setFont(font)

    def add_field(self, field: Field) -> QListWidgetItem:
        item = QListWidgetItem(theme.icon(field.icon), shortened(field.title, 80), self)
        item.setData(KEY, field.key)
        return item
