"""What the two pages of the repository's dialog share: a list, and a last look before a write."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListView, QStackedWidget, QWidget

from khive_desktop.gui.kit.listing import Row, RowsModel
from khive_desktop.gui.kit.rows import TwoLines
from khive_desktop.gui.kit.widgets import centred, configured, label
from khive_desktop.gui.kit.working_dialog import WorkingDialog
from khive_desktop.gui.state.session import Session
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.repositories.wording import change_lines


class ListOrAdvice(QStackedWidget):
    def __init__(self, name: str, describe: Callable[[Json], Row]) -> None:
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
    def current(self) -> Json | None:
        line = self.list.currentIndex().row()
        return self.model.items[line] if line >= 0 else None

    def show_items(self, items: Sequence[Json], if_none: str) -> None:
        self.model.replace(items)
        self._advice.setText(if_none)
        self.setCurrentIndex(1 if items else 0)


class ConfirmDialog(WorkingDialog):
    """Says what a verb will do, and on a click calls it."""

    def __init__(
        self, parent: QWidget, session: Session, title: str, action: str, verb: str, params: Json, advice: str
    ) -> None:
        super().__init__(parent, session, title, 480)
        self._verb, self._params = verb, params
        self.submit_button.setText(action)
        self.body.addWidget(label(advice, "muted", wrap=True))
        self.footer.insertLayout(0, self.progress_row, 2)

    def previewing(self, report: Json) -> "ConfirmDialog":
        self.body.insertWidget(0, label("\n".join(change_lines(report)), wrap=True))
        return self

    def then(self, act: Callable[[], object]) -> None:
        self.accepted.connect(act)
        self.open()

    async def submit(self) -> bool:
        try:
            await self.work("Working", self._verb, **self._params)
        except Exception:
            self.rest("")
            raise
        return True
