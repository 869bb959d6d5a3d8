"""Working the table as a person would."""

import csv
import io

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QMouseEvent
from PySide6.QtTest import QTest

from tests.gui.user import LEFT, NONE


def titles(user):
    return [field.title for field in user.table.model.sheet.fields]


def place_of(user, title):
    return titles(user).index(title)


def cells(user, title="Name"):
    model, place = user.table.model, place_of(user, title)
    return [model.index(line, place).data() for line in range(model.rowCount())]


def heading_in_sight(user, title):
    grid, place = user.table.grid, place_of(user, title)
    grid.horizontalScrollBar().setValue(grid.headings.sectionPosition(place) - grid.headings.frozen_width)
    return grid.headings, place


async def sort_by(user, title, modifiers=NONE):
    headings, place = heading_in_sight(user, title)
    await user.click(headings.viewport(), QPoint(headings.left_of(place) + 20, 10), modifiers)


async def column_menu(user, title, *items):
    headings, place = heading_in_sight(user, title)
    await user.click(headings.viewport(), headings.button_of(place).center())
    for item in items:
        await user.choose(item)


async def add_column(user, title):
    await user.push("Columns…")
    await user.type(title)
    await user.press("Return")


async def click_cell(user, name, title, modifiers=NONE):
    await user.click_row(user.table.grid, cells(user).index(name), place_of(user, title), modifiers)


def move_pressed(widget, to):
    where = (QPointF(to), QPointF(widget.mapToGlobal(to)))
    QGuiApplication.sendEvent(widget, QMouseEvent(QEvent.Type.MouseMove, *where, Qt.MouseButton.NoButton, LEFT, NONE))


async def drag(user, widget, start, end):
    QTest.mousePress(widget, LEFT, NONE, start)
    for at in ((start + end) / 2, end):
        move_pressed(widget, at)
    QTest.mouseRelease(widget, LEFT, NONE, end)
    await user.rest()


def pasted():
    return list(csv.reader(io.StringIO(QGuiApplication.clipboard().text()), "excel-tab"))


async def paste(user, text):
    QGuiApplication.clipboard().setText(text)
    await user.press("Ctrl+V")
