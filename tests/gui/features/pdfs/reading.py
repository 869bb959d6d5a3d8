from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from khive_desktop.gui.features.pdfs.feature import PdfsFeature
from tests.gui.user import LEFT, NONE


def pane_of(user):
    return user.bench.feature(PdfsFeature).pane


async def paper_with(user, path, name="ResNet", **properties):
    paper = await user.do("create", kind="paper", name=name, properties=properties)
    await user.do("desktop.attach_files", id=paper["id"], paths=[str(path)])
    return paper["id"]


def rect_of(user, page, words):
    """In the viewport."""
    view = pane_of(user).reader.view
    text = view.supply.texts[page]
    start = text.text.index(words)
    return view.rect_round(text, text.boxes(start, start + len(words)))


def is_in_sight(user, page, words):
    return pane_of(user).reader.view.viewport().rect().contains(rect_of(user, page, words).toRect())


async def drag(user, start, end, modifiers=NONE):
    viewport = pane_of(user).reader.view.viewport()
    QTest.mousePress(viewport, LEFT, modifiers, start.toPoint())
    where = (end, viewport.mapToGlobal(end))
    QApplication.sendEvent(
        viewport, QMouseEvent(QEvent.Type.MouseMove, *where, Qt.MouseButton.NoButton, LEFT, modifiers)
    )
    QTest.mouseRelease(viewport, LEFT, modifiers, end.toPoint())
    await user.rest()


async def select(user, page, first, last):
    start, end = rect_of(user, page, first), rect_of(user, page, last)
    await drag(user, QPointF(start.left(), start.center().y()), QPointF(end.right(), end.center().y()))
