from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QStyle, QStyleOptionComboBox

from tests.waiting import until


async def pick(user, box, title):
    """From a drop-down list, by keyboard."""
    await user.focus()
    box.setFocus()
    QTest.keyClick(box, Qt.Key.Key_Space)
    listed = await until(lambda: box.view().isVisible() and box.view())
    assert box.findText(title) >= 0
    listed.setCurrentIndex(box.model().index(box.findText(title), 0))
    QTest.keyClick(listed, Qt.Key.Key_Return)
    await user.rest()


def shows_whole(box):
    """Whether a drop-down list has room for its current text."""
    option = QStyleOptionComboBox()
    box.initStyleOption(option)
    field = box.style().subControlRect(
        QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, box
    )
    # A line that can be edited keeps two pixels on each side.
    return box.fontMetrics().horizontalAdvance(box.currentText()) + 4 * box.isEditable() <= field.width()
