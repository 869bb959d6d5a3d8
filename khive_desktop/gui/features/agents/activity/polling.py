"""Audit rows and the agents seen are outside the journal, so nothing announces them."""

from collections.abc import Awaitable, Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.state.background import Background

_EVERY_MS = 750


class Poll(QTimer):
    """Runs `load` when `widget` is shown, and again and again while it is."""

    def __init__(self, widget: QWidget, background: Background, load: Callable[[], Awaitable[None]]) -> None:
        super().__init__(widget, interval=_EVERY_MS, singleShot=True)
        self._widget, self._background, self._load = widget, background, load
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

    async def _run(self) -> None:
        await self._load()
        self.start()
