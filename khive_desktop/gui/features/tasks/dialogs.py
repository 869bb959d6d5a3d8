"""The dialogs that add a task, and that pick one for another to depend on."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from khive_desktop.gui.features.tasks.desk import Desk
from khive_desktop.gui.features.tasks.wording import PRIORITIES, today_in, typed_due
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.widgets import bind_key, configured, row
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Node, quoted, shortened
from khive_desktop.model.text import folded
from khive_desktop.packs.gtd import reading
from khive_desktop.packs.gtd.task import DEFAULT_PRIORITY, OPEN, Task
from khive_desktop.store.reader import Reader

DUE_HINT = "tomorrow, friday or 2030-01-31"
_MOST_OFFERED = 100


def with_priorities(box: QComboBox) -> QComboBox:
    for priority, words in PRIORITIES.items():
        box.addItem(words, priority)
    box.setCurrentText(PRIORITIES[DEFAULT_PRIORITY])
    return box


class TaskDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk, about: Node) -> None:
        super().__init__(parent, "Add a task", "Add", 520)
        self.heading.setText(f"A task about {quoted(about)}")
        self._desk, self._about = desk, about
        self.title, self.due, self.priority = (
            QLineEdit(),
            QLineEdit(placeholderText=DUE_HINT),
            with_priorities(QComboBox()),
        )
        self.body.addLayout(self.field("What is to be done", self.title, "title"))
        self.body.addLayout(
            rest := row(self.field("Due (optional)", self.due, "due"), self.field("Priority", self.priority))
        )
        rest.setStretch(0, 1)
        self.title.setFocus()

    async def submit(self) -> bool:
        await self._desk.do(
            "gtd.assign",
            title=self.title.text(),
            due=typed_due(self.due.text(), today_in(self._desk.zone)),
            priority=self.priority.currentData(),
            context_entity_id=self._about.id,
            namespace=self._about.namespace,
        )
        return True


class DependencyDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk, task: Task) -> None:
        super().__init__(parent, "Add a dependency", "Add", 520)
        self.heading.setText(f"What must be done before “{shortened(task.title)}”?")
        self._desk, self._task = desk, task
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
        task = self._task

        def matching(reader: Reader) -> list[Task]:
            others = reading.find_tasks(reader, reading.having(OPEN, [task.note.namespace]), reading.NEWEST)
            taken = [task.note.id, *task.depends_on]
            return [each for each in others if each.note.id not in taken and folded(text) in folded(each.title)]

        found = await self._desk.read(matching)
        self.offered.clear()
        for other in found[:_MOST_OFFERED]:
            item = QListWidgetItem(shortened(other.title, 200), self.offered)
            item.setData(Qt.ItemDataRole.UserRole, other.note.id)
        self.offered.setCurrentRow(0)

    async def submit(self) -> bool:
        if not self.offered.count():
            raise InvalidInput("no other open task matches; add that task first", field="depends_on")
        wanted = [*self._task.depends_on, self.offered.currentItem().data(Qt.ItemDataRole.UserRole)]
        await self._desk.set_property(self._task, "depends_on", wanted)
        return True
