"""Works the real window as a person would: by clicks on what is visible, and by keys to what has the focus."""

import asyncio
from contextlib import asynccontextmanager

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLabel, QLineEdit, QMenu

from khive_desktop.gui.app import application, compose
from khive_desktop.gui.features.filters.feature import FiltersFeature
from khive_desktop.gui.features.filters.popup import FilterPopup
from khive_desktop.gui.features.inbox.proposals.feature import ProposalsFeature
from khive_desktop.gui.features.inspector.feature import InspectorFeature
from khive_desktop.gui.features.library.table.feature import TableFeature
from khive_desktop.gui.features.map.feature import MapFeature
from khive_desktop.gui.features.views.feature import ViewsFeature
from khive_desktop.store.reader import GRAPH_TABLES
from tests.waiting import until

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier


class User:
    def __init__(self, window):
        self.window = window
        self.opener = window.opener

    @property
    def bench(self):
        return self.window.workbench

    @property
    def view(self):
        return self.bench.session.view

    @property
    def map(self):
        return self.bench.feature(MapFeature).pane

    @property
    def table(self):
        return self.bench.feature(TableFeature).tab.pane

    @property
    def proposals(self):
        return self.bench.feature(ProposalsFeature).tab.pane

    @property
    def inspector(self):
        return self.bench.feature(InspectorFeature).pane

    @property
    def filters(self):
        return self.bench.feature(FiltersFeature).bar

    @property
    def views_panel(self):
        return self.bench.feature(ViewsFeature).panel

    @property
    def pane(self):
        """Of the place where the user is."""
        return self.bench.places.current.front.pane

    def tab(self, title):
        return next(tab for tab in self.bench.places.tabs if tab.title == title)

    @property
    def front(self):
        return QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.window

    async def focus(self):
        """The tests' screen has no window manager to do this."""
        front = self.front
        if not isinstance(front, QMenu):
            await until(lambda: front.isActiveWindow() or front.activateWindow())

    async def rest(self):
        """Until the window has nothing left to do."""

        def is_busy():
            owners = [self.window, self.opener.pages, *self.window.findChildren(QDialog)]
            owners += [self.bench.session] if self.bench else []
            return any(owner.background.busy for owner in owners if hasattr(owner, "background"))

        await asyncio.sleep(0)
        await until(lambda: not is_busy())
        if self.bench and self.map.isVisible():
            await self.map.settled()
        await until(lambda: not is_busy())
        await self.focus()

    async def press(self, *sequences):
        for sequence in sequences:
            await self.focus()
            keys = QKeySequence(sequence)[0]
            QTest.keyClick(self._keyboard(), keys.key(), keys.keyboardModifiers())
            await self.rest()

    async def strike(self, sequence):
        """Like `press`, but by way of the system's window, as a real key comes."""
        await self.focus()
        keys = QKeySequence(sequence)[0]
        # QTest would run the event loop here, inside the test's own task.
        for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
            QApplication.sendEvent(QApplication.focusWindow(), QKeyEvent(kind, keys.key(), keys.keyboardModifiers()))
        await self.rest()

    async def type(self, text):
        await self.focus()
        for character in text:
            QApplication.sendEvent(self._keyboard(), QKeyEvent(QEvent.Type.KeyPress, 0, NONE, character))
        await self.rest()

    async def click(self, widget, at=None, modifiers=NONE, button=LEFT):
        await self.focus()
        assert widget.isVisible()
        assert widget.isEnabled()
        if at is None:
            at = widget.rect().center()
            if isinstance(widget, QAbstractButton):
                at.setX(8)
        QTest.mouseClick(widget, button, modifiers, at)
        await self.rest()

    async def fill(self, field, text):
        await self.click(field.viewport() if hasattr(field, "viewport") else field)
        await self.press("Ctrl+A", "Backspace")
        await self.type(text)

    def button(self, name):
        buttons = [each for each in self.front.findChildren(QAbstractButton) if each.isVisible()]
        (found,) = [each for each in buttons if name in (each.text(), each.accessibleName())]
        return found

    async def push(self, name):
        await self.click(self.button(name))

    async def click_row(self, view, line, column=0, modifiers=NONE):
        index = view.model().index(line, column)
        view.scrollTo(index)
        await self.click(view.viewport(), view.visualRect(index).center(), modifiers)

    async def choose(self, start):
        """From the open menu, the item whose text starts so."""

        def offered():
            actions = self.front.actions() if isinstance(self.front, QMenu) else []
            return next((action for action in actions if action.text().startswith(start)), None)

        action = await until(offered)
        menu = self.front
        assert action.isEnabled()
        await self.click(menu, menu.actionGeometry(action).center())

    async def menu(self, title, *items):
        bar = self.window.menus
        action = next(action for action in bar.actions() if action.text().replace("&", "") == title)
        await self.click(bar, bar.actionGeometry(action).center())
        for item in items:
            await self.choose(item)

    async def pick_files(self, *paths):
        dialog = await until(lambda: isinstance(self.front, QFileDialog) and self.front)
        name = dialog.findChild(QLineEdit, "fileNameEdit")
        name.setText(str(paths[0]) if len(paths) == 1 else " ".join(f'"{path}"' for path in paths))
        QTest.keyClick(name, Qt.Key.Key_Return)
        await until(lambda: self.front is not dialog)
        await self.rest()

    def sees(self, text):
        labels = (label for label in self.front.findChildren(QLabel) if label.isVisible())
        return any(text in getattr(label, "whole", label.text()) for label in labels)

    def names(self, mask=None):
        labels = self.view.graph.nodes.label
        return sorted(label.partition("\n")[0] for label in (labels if mask is None else labels[mask]))

    def seq(self, name):
        nodes = self.view.graph.nodes
        (found,) = [int(seq) for seq, label in zip(nodes.seq, nodes.label, strict=True) if label.split("\n")[0] == name]
        return found

    def spot(self, name):
        return self.map.screen_point(self.seq(name))

    async def click_node(self, name, modifiers=NONE, button=LEFT):
        await self.click(self.map.mouse_target, self.spot(name), modifiers, button)

    async def double_click(self, widget, at):
        QTest.mouseClick(widget, LEFT, NONE, at)
        QTest.mouseDClick(widget, LEFT, NONE, at)
        QTest.mouseRelease(widget, LEFT, NONE, at)
        await self.rest()

    async def drag(self, start, end, modifiers=NONE):
        canvas = self.map.mouse_target
        QTest.mousePress(canvas, LEFT, modifiers, start)
        for at in ((start + end) / 2, end):
            where = (QPointF(at), QPointF(canvas.mapToGlobal(at)))
            QApplication.sendEvent(
                canvas, QMouseEvent(QEvent.Type.MouseMove, *where, Qt.MouseButton.NoButton, LEFT, modifiers)
            )
        QTest.mouseRelease(canvas, LEFT, modifiers, end)
        await self.rest()

    async def find(self, text):
        await self.press("Ctrl+K")
        await self.type(text)
        if self.bench.search.results.currentRow() < 0:
            await self.press("Down")
        await self.press("Return")

    async def open_tab(self, title):
        """By the sidebar and then the place's bar. A place that is not listed yet is opened from the palette."""
        tab = self.tab(title)
        place = tab.place
        if (entry := self.bench.sidebar.buttons[place.name]).isVisible():
            await self.click(entry)
        else:
            await self.find(f">{place.name}")
        if place.front is not tab:
            await self.click(place.bar, place.bar.tabRect(place.tabs.index(tab)).center())
        assert tab.is_shown
        return tab.pane

    async def open_history(self):
        (drawer,) = self.bench.panels.drawers
        if not drawer.is_open:
            await self.press("Ctrl+H")
        return drawer.pane

    async def unlock(self, secret):
        await self.type(secret)
        await self.press("Return")
        if self.front.windowTitle() == "Set a new passphrase":
            await self.push("Not now")

    async def do(self, verb, **params):
        """Sets the scene."""
        result = await self.bench.session.do(verb, **params)
        await self.rest()
        return result

    async def contents(self):
        """Every record of the graph, without the fields that undo leaves moved on."""

        def read(reader):
            records = (record._asdict() for table in GRAPH_TABLES for record in reader.select(table))
            return {each["id"]: each | {"version": 0, "updated_at": 0} for each in records}

        return await self.bench.session.read(read)

    async def record(self, name):
        seq = self.seq(name)
        return await self.bench.session.read(lambda reader: reader.record(seq))

    def edges(self):
        graph = self.view.graph
        names = [label.partition("\n")[0] for label in graph.nodes.label]
        ends = enumerate(zip(graph.source, graph.target, strict=True))
        return {(names[source], graph.edges.label.at(row), names[target]) for row, (source, target) in ends}

    def _keyboard(self):
        popup = QApplication.activePopupWidget()
        if isinstance(popup, FilterPopup):
            return popup.focusWidget()
        return popup or QApplication.focusWidget() or self.front


@asynccontextmanager
async def launched(store=None, *, sample=False, secret=None):
    application()
    opener = compose()
    window = opener.window
    window.show()
    opener.start(store, sample=sample)
    try:
        user = User(window)
        await user.rest()
        if secret:
            await user.unlock(secret)
        yield user
    finally:
        while popup := QApplication.activePopupWidget():
            popup.close()
        for dialog in window.findChildren(QDialog):
            dialog.reject()
        window.close()
        # Typing that no disk took holds up a quit, and a failed test must not wait for ever.
        await asyncio.wait_for(window.closed.wait(), 60)
        window.deleteLater()
