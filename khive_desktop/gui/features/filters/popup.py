"""What the pop-ups of filters share: a line to type in, which steers a list of values to keep or leave out."""

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QWidget

from khive_desktop.gui.features.filters.option_list import Meaning, Option, OptionList
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import announce, column, configured, holder, label
from khive_desktop.gui.state.session import Session

_WIDTH = 340
_HEIGHT = 480
_STEPS: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_PageDown: 10, Qt.Key.Key_PageUp: -10}
_ADVICE = "Click or Enter keeps only that. The minus or Shift+Enter leaves it out. Hold Ctrl for several."
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class FilterPopup(QFrame):
    """It counts only while it is open, and on a thread, since there may be as many values as nodes."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._session = session
        self._view = session.view
        self._background = session.background
        self.sought = QLineEdit(maxLength=200)
        self.options = OptionList(session)
        self._advice = configured(holder(column(label(_ADVICE, "muted", wrap=True), margin=GAP_S)), role="bottom")
        self.setProperty("role", "popup")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self.sought.installEventFilter(self)
        self.options.clicked_on.connect(self._choose_by_click)

    def recount(self) -> None:
        if self.isVisible():
            self._background.again(self, self._count)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The keyboard stays in the line, and steers the list from there."""
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() in _STEPS:
            self.options.step(_STEPS[event.key()])
            self._announce_current()
            return True
        if event.key() in ENTER_KEYS:
            self._background.spawn(self._choose_once_counted(event.modifiers()))
            return True
        return False

    async def _count(self) -> None:
        raise NotImplementedError

    async def _caught_up(self) -> None:
        """Quick fingers may be ahead of the list."""
        await self._background.wait(self)

    def _go_to(self, meaning: Meaning) -> None:
        """For a row that is no value."""

    def _show_at(self, corner: QPoint) -> None:
        room = (QApplication.screenAt(corner) or self.screen()).availableGeometry()
        height = min(_HEIGHT, room.height())
        left = min(corner.x(), room.right() - _WIDTH)
        top = min(corner.y() + GAP_S, room.bottom() - height)
        self.setGeometry(left, top, _WIDTH, height)
        self.show()
        self.sought.setFocus()
        self.recount()

    async def _choose_once_counted(self, modifiers: Qt.KeyboardModifier) -> None:
        await self._caught_up()
        self._choose(self.options.current, modifiers, is_on_minus=False)

    def _choose_by_click(self, meaning: Meaning | None, is_on_minus: bool) -> None:
        self._choose(meaning, QApplication.keyboardModifiers(), is_on_minus=is_on_minus)

    def _choose(self, meaning: Meaning | None, modifiers: Qt.KeyboardModifier, *, is_on_minus: bool) -> None:
        if not isinstance(meaning, Option):
            if meaning:
                self._go_to(meaning)
            return
        if modifiers & Qt.KeyboardModifier.ControlModifier:
            self.sought.selectAll()
        else:
            self.close()
        hide = is_on_minus or bool(modifiers & Qt.KeyboardModifier.ShiftModifier)
        self._view.set_filters(self._view.filters.toggled(meaning.facet, meaning.value, hide=hide))

    def _announce_current(self) -> None:
        if item := self.options.currentItem():
            announce(self.sought, f"{item.text(0)}, {item.text(1)}")
