"""What the two pages of the repository's dialog share: a list, and a last look before a write."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListView, QStackedWidget, QWidget

from khive_desktop.gui.api.core import Job
from khive_desktop.gui.kit.listing import Row, RowsModel
from khive_desktop.gui.kit.rows import TwoLines
from khive_desktop.gui.kit.widgets import centred, configured, label
from khive_desktop.gui.kit.working_dialog import WorkingDialog
from khive_desktop.gui.state.session import Session

T = TypeVar("T")


class ListOrAdvice(QStackedWidget, Generic[T]):
    """While the list is empty, a word of advice stands in its place."""

    def __init__(self, name: str, describe: Callable[[T], Row]) -> None:
        super().__init__()
        self.model = RowsModel(describe, self)
        self.list = configured(QListView(), uniformItemSizes=True, accessibleName=name, role="boxed")
        self.list.setModel(self.model)
        self.list.setItemDelegate(TwoLines(self.list))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._advice = label(role="muted", wrap=True)
        self._advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(centred(self._advice, 420))
        self.addWidget(self.list)
        self.setMinimumHeight(190)

    @property
    def current(self) -> T | None:
        line = self.list.currentIndex().row()
        return self.model.items[line] if line >= 0 else None

    def show_items(self, items: Sequence[T], if_none: str) -> None:
        self.model.replace(items)
        self._advice.setText(if_none)
        self.setCurrentIndex(1 if items else 0)


class Question(NamedTuple):
    """`action` is the button's word, and `changes` are what a preview has found."""

    title: str
    action: str
    advice: str
    changes: Sequence[str] = ()


class ConfirmDialog(WorkingDialog):
    """Says what `write` will do, and on a click does it."""

    def __init__(
        self, parent: QWidget, session: Session, question: Question, write: Callable[[Job], Awaitable[object]]
    ) -> None:
        super().__init__(parent, session, question.title, 480)
        self._write = write
        self.submit_button.setText(question.action)
        if question.changes:
            self.body.addWidget(label("\n".join(question.changes), wrap=True))
        self.body.addWidget(label(question.advice, "muted", wrap=True))
        self.footer.insertLayout(0, self.progress_row, 2)

    async def submit(self) -> bool:
        try:
            await self.work("Working", self._write)
        except Exception:
            self.rest("")
            raise
        return True
