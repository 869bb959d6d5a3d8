"""Audit rows and the agents seen are outside the journal, so nothing announces them."""

from collections.abc import Awaitable, Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.state.background import Background

_EVERY_MS = 750


class Poll(QTimer):
    """Runs `load` when `widget` is shown, and again and again while it is, until `end`."""

    def __init__(
        self, widget: QWidget, background: Background, load: Callable[[], Awaitable[None]], every_ms: int = _EVERY_MS
    ) -> None:
        super().__init__(widget, interval=every_ms, singleShot=True)
        self._widget = widget
        self._background = background
        self._load = load
        self._has_ended = False
        self.timeout.connect(self.now)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self.now()
        return False

    def now(self) -> None:
        self.stop()
        if self._widget.isVisible():
            self._background.latest(self, self._run())

    def end(self) -> None:
        self._has_ended = True
        self._widget.removeEventFilter(self)
        self.stop()

    async def _run(self) -> None:
        await self._load()
        if not self._has_ended:
            self.start()
