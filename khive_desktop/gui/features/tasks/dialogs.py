"""The dialogs that add a task, and that pick one for another to depend on."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from khive_desktop.gui.api import tasks as api
from khive_desktop.gui.api.tasks import DEFAULT_PRIORITY, NewTask, Task
from khive_desktop.gui.features.tasks.wording import PRIORITIES, today_in, typed_due
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.widgets import bind_key, configured, row
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Node, quoted, shortened

DUE_HINT = "tomorrow, friday or 2030-01-31"
_MOST_OFFERED = 100


def with_priorities(box: QComboBox) -> QComboBox:
    for priority, words in PRIORITIES.items():
        box.addItem(words, priority)
    box.setCurrentText(PRIORITIES[DEFAULT_PRIORITY])
    return box


class TaskDialog(Dialog):
    reopened_by = "tasks.about"

    def __init__(self, parent: QWidget, session: Session, about: Node) -> None:
        super().__init__(parent, "Add a task", "Add", 520)
        self.heading.setText(f"A task about {quoted(about)}")
        self._session = session
        self._about = about
        self.title = QLineEdit()
        self.due = QLineEdit(placeholderText=DUE_HINT)
        self.priority = with_priorities(QComboBox())
        self.body.addLayout(self.field("What is to be done", self.title, "title"))
        rest = row(self.field("Due (optional)", self.due, "due"), self.field("Priority", self.priority))
        rest.setStretch(0, 1)
        self.body.addLayout(rest)
        self.title.setFocus()

    async def submit(self) -> bool:
        due = typed_due(self.due.text(), today_in(api.time_zone(self._session)))
        task = NewTask(self.title.text(), priority=self.priority.currentData(), due=due)
        await api.add(self._session, task, about=self._about)
        return True


class DependencyDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, task: Task) -> None:
        super().__init__(parent, "Add a dependency", "Add", 520)
        self.heading.setText(f"What must be done before “{shortened(task.title)}”?")
        self._session = session
        self._task = task
        self.search = configured(QLineEdit(placeholderText="Type part of a title"), accessibleName="Find a task")
        self.offered = configured(
            QListWidget(), role="boxed", horizontalScrollBarPolicy=Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        )
        self.body.addWidget(self.search)
        self.body.addLayout(self.field("Open tasks", self.offered, "depends_on"))
        self.offered.itemDoubleClicked.connect(lambda _item: self.submit_button.click())
        self.search.textChanged.connect(lambda text: self.background.latest("offer", self._offer(text)))
        bind_key(self.search, "Down", self.offered.setFocus)
        self.background.latest("offer", self._offer(""))
        self.search.setFocus()

    async def _offer(self, text: str) -> None:
        found = await api.possible_dependencies(self._session, self._task, text)
        self.offered.clear()
        for other in found[:_MOST_OFFERED]:
            item = QListWidgetItem(shortened(other.title, 200), self.offered)
            item.setData(Qt.ItemDataRole.UserRole, other.note.id)
        self.offered.setCurrentRow(0)

    async def submit(self) -> bool:
        if not self.offered.count():
            raise InvalidInput("no other open task matches; add that task first", field="depends_on")
        wanted = [*self._task.depends_on, self.offered.currentItem().data(Qt.ItemDataRole.UserRole)]
        await api.set_dependencies(self._session, self._task, wanted)
        return True
