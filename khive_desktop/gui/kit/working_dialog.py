"""A dialog whose work may take long: it shows the progress, and closing it stops the work."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from PySide6.QtWidgets import QProgressBar, QWidget

from khive_desktop.gui.api.core import Job
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.widgets import label, row
from khive_desktop.gui.state.session import Session

T = TypeVar("T")


class WorkingDialog(Dialog):
    """Put `progress_row` where it belongs, and do what takes long through `work`."""

    def __init__(self, parent: QWidget, session: Session, action: str, width: int) -> None:
        super().__init__(parent, action, action, width)
        self._session = session
        self._job = Job()
        self.state = label(role="heading")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.progress_row = row(self.state, self.bar)
        self.bar.hide()
        session.progressed.connect(self._show_progress)
        self.finished.connect(self._abandon)

    async def work(self, doing: str, start: Callable[[Job], Awaitable[T]]) -> T:
        """Stops the work that was under way, whose answer is no longer wanted."""
        self._job.cancel()
        self._job = Job()
        self.state.setText(doing)
        self.bar.setValue(0)
        self.bar.show()
        return await start(self._job)

    def rest(self, state: str) -> None:
        self.state.setText(state)
        self.bar.hide()

    def _show_progress(self) -> None:
        if self.bar.isVisible() and self._job.stage:
            self.state.setText(self._job.stage)
            self.bar.setValue(round(100 * self._job.fraction))

    def _abandon(self) -> None:
        self._job.cancel()
        self._session.progressed.disconnect(self._show_progress)
