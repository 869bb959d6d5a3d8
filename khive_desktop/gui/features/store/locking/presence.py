"""Notices whether someone is at the window, and hears the keys for Lock wherever they are pressed."""

import time

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QWindow
from PySide6.QtWidgets import QWidget

from khive_desktop.model.records import counted

LOCK_KEYS = "Ctrl+L"

_Type = QEvent.Type
_INPUT = {
    _Type.ShortcutOverride,
    _Type.KeyPress,
    _Type.MouseButtonPress,
    _Type.MouseMove,
    _Type.Wheel,
    _Type.TouchBegin,
    _Type.TouchUpdate,
    _Type.TabletMove,
    _Type.NativeGesture,
    _Type.Drop,
}
_LOOK_EVERY_MS = 1000


def time_in_words(minutes: int) -> str:
    return counted(minutes, "minute") if minutes % 60 else counted(minutes // 60, "hour")


def _now() -> tuple[float, float]:
    """The steady clock stands still while the computer sleeps, and the other may be set back."""
    return time.monotonic(), time.time()


class Presence(QObject):
    """It filters the events of each top-level window. A filter on the application would run for every widget's too."""

    lock_pressed = Signal()
    #: Every second, with the seconds since the last key or movement of the pointer.
    absent_for = Signal(float)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._seen = _now()
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.focusWindowChanged.connect(self.watch)
        self._timer = QTimer(self, interval=_LOOK_EVERY_MS)
        self._timer.timeout.connect(self._look)
        self._timer.start()

    def watch(self, window: QWindow | None) -> None:
        if window:
            window.installEventFilter(self)

    def start_over(self) -> None:
        self._seen = _now()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _INPUT:
            # First, or the touch that wakes a sleeping computer would count as having been there all along.
            if self._absence() > _LOOK_EVERY_MS / 1000:
                self._look()
            self.start_over()
            # A dialog or a menu keeps the main window's shortcuts from working.
            if isinstance(event, QKeyEvent) and QKeySequence(event.keyCombination()) == QKeySequence(LOCK_KEYS):
                self.lock_pressed.emit()
        return False

    def _absence(self) -> float:
        return max(now - then for now, then in zip(_now(), self._seen, strict=True))

    def _look(self) -> None:
        self.absent_for.emit(self._absence())
