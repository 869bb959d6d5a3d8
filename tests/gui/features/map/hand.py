"""A real graph pane with its shortcuts, and a hand that works it by mouse and keys."""

import asyncio
from contextlib import asynccontextmanager

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from khive_desktop.gui.features.map.pane import GraphPane
from khive_desktop.gui.kit.widgets import bind_key
from khive_desktop.gui.shell.actions import Actions
from tests.waiting import until

Button, Modifier = Qt.MouseButton, Qt.KeyboardModifier
LEFT, PLAIN, SHIFT, CTRL = Button.LeftButton, Modifier.NoModifier, Modifier.ShiftModifier, Modifier.ControlModifier
CORNER = QPoint(4, 4)


class Hand:
    """Where it takes a target, that is a name from the sketch or a point."""

    def __init__(self, sketch, pane):
        self.sketch, self.pane, self.view, self.canvas = sketch, pane, pane.view, pane.canvas
        self.messages = []
        pane.message.connect(self.messages.append)

    @property
    def shown(self):
        return self.sketch.shown(self.view)

    @property
    def selected(self):
        return self.sketch.names(self.view.selection)

    def labelled(self, role):
        return set(self.sketch.names(seq for each, seq in self.canvas.labels if each == role))

    def at(self, target):
        return target if isinstance(target, QPoint) else self.pane.screen_point(self.sketch[target])

    def pixels(self):
        return pixels_of(self.pane.mouse_target.grab().toImage())

    async def rest(self):
        await asyncio.sleep(0)
        await self.pane.settled()

    async def press(self, *sequences, resting=True):
        for sequence in sequences:
            keys, popup = QKeySequence(sequence)[0], QApplication.activePopupWidget()
            if not popup:
                await until(lambda: self.pane.isActiveWindow() or self.pane.activateWindow())
            QTest.keyClick(popup or self.canvas, keys.key(), keys.keyboardModifiers())
            if resting:
                await self.rest()

    async def click(self, target, modifiers=PLAIN, button=LEFT):
        QTest.mouseClick(self.pane.mouse_target, button, modifiers, self.at(target))
        await self.rest()

    async def double_click(self, target):
        at = self.at(target)
        for act in (QTest.mouseClick, QTest.mouseDClick, QTest.mouseRelease):
            act(self.pane.mouse_target, LEFT, PLAIN, at)
        await self.rest()

    async def push(self, widget, at=None):
        assert widget.isVisible()
        QTest.mouseClick(widget, LEFT, PLAIN, widget.rect().center() if at is None else at)
        await self.rest()

    def glide(self, target, buttons=Button.NoButton, modifiers=PLAIN):
        at, widget = QPointF(self.at(target)), self.pane.mouse_target
        event = QMouseEvent(QEvent.Type.MouseMove, at, widget.mapToGlobal(at), Button.NoButton, buttons, modifiers)
        QApplication.sendEvent(widget, event)

    async def hover(self, target):
        self.glide(target)
        await self.rest()

    def grab(self, start, end, modifiers=PLAIN):
        """Drags, and does not let go."""
        start, end = self.at(start), self.at(end)
        QTest.mousePress(self.pane.mouse_target, LEFT, modifiers, start)
        for at in ((start + end) / 2, end):
            self.glide(at, LEFT, modifiers)

    async def let_go(self, target, modifiers=PLAIN):
        QTest.mouseRelease(self.pane.mouse_target, LEFT, modifiers, self.at(target))
        await self.rest()

    async def drag(self, start, end, modifiers=PLAIN):
        end = self.at(end)
        self.grab(start, end, modifiers)
        await self.let_go(end, modifiers)

    def turn_wheel(self, target, notches):
        at, turn = QPointF(self.at(target)), QPoint(0, round(120 * notches))
        event = QWheelEvent(at, at, turn, turn, Button.NoButton, PLAIN, Qt.ScrollPhase.ScrollUpdate, False)
        QApplication.sendEvent(self.pane.mouse_target, event)

    async def zoom_to(self, target, scale):
        self.turn_wheel(target, np.log(scale / self.canvas.camera.scale) / np.log(1.3))
        await self.rest()

    @property
    def offered(self):
        return [action.text() for action in QApplication.activePopupWidget().actions() if action.text()]

    async def choose(self, start):
        menu = QApplication.activePopupWidget()
        action = next(action for action in menu.actions() if action.text().startswith(start))
        await self.push(menu, menu.actionGeometry(action).center())


def pixels_of(image):
    """Rows of red, green and blue."""
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[:, :, :3].astype(int)


@asynccontextmanager
async def opened(sketch, view, *, resting=True):
    pane = GraphPane(view)
    actions = Actions(pane.commands(), lambda command: command.run(), pane)
    actions.offer_keys_in(pane.canvas, pane.commands())
    pane.commands_changed.connect(actions.refresh)
    bind_key(pane.canvas, "Alt+Left", view.trail.go_back)
    bind_key(pane.canvas, "Alt+Right", view.trail.go_forward)
    pane.canvas.setFixedSize(900, 640)
    # Clear of the screen's real pointer, in its middle, which would hover.
    pane.move(0, 0)
    pane.show()
    pane.setFocus()
    try:
        await until(lambda: pane.windowHandle().isExposed())
        hand = Hand(sketch, pane)
        if resting:
            await hand.rest()
        yield hand
    finally:
        while popup := QApplication.activePopupWidget():
            popup.close()
        pane.shutdown()
        pane.close()
        pane.deleteLater()
