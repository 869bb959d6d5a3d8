from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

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
