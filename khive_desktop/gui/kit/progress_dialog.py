"""A dialog that waits for long work on a file."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtWidgets import QProgressBar, QWidget
from shiboken6 import isValid

from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import column, configured, holder, label
from khive_desktop.model.errors import Cancelled

if TYPE_CHECKING:
    from khive_desktop.gui.api.opening import Progress

T = TypeVar("T")


class ProgressDialog(Dialog):
    """Put `progress` in the body. Setting `stopping`, as closing does, ends the work at its next report."""

    def __init__(self, parent: QWidget, title: str, action: str, width: int) -> None:
        super().__init__(parent, title, action, width)
        self.stage = label(role="heading")
        self._bar = configured(QProgressBar(), accessibleName="Progress", textVisible=False)
        self.progress = holder(column(self.stage, self._bar, gap=GAP_S))
        self.progress.hide()
        self.stopping = threading.Event()
        self.finished.connect(self.stopping.set)

    async def work(self, first_stage: str, job: Callable[[Progress], T]) -> T:
        """`job` runs on a thread."""
        return await self.follow(first_stage, lambda report: asyncio.to_thread(job, report))

    async def follow(self, first_stage: str, job: Callable[[Progress], Awaitable[T]]) -> T:
        loop = asyncio.get_running_loop()
        stopping = self.stopping

        def report(stage: str, fraction: float) -> None:
            if stopping.is_set():
                raise Cancelled("stopped; nothing was changed")
            loop.call_soon_threadsafe(self.show_progress, stage, fraction)

        self.show_progress(first_stage, 0.0)
        self.progress.show()
        try:
            return await job(report)
        finally:
            if isValid(self):
                self.progress.hide()

    def show_progress(self, stage: str, fraction: float) -> None:
        if isValid(self):
            self.stage.setText(f"{stage}…")
            # A stage that cannot tell how far it is gets a bar that moves to and fro.
            self._bar.setMaximum(100 if fraction else 0)
            self._bar.setValue(round(100 * fraction))
