"""The inspector's list of the tasks about a record."""

from collections.abc import Callable

from khive_desktop.gui.api import tasks as api
from khive_desktop.gui.api.tasks import FINAL, TASK, Task
from khive_desktop.gui.features.tasks.pane import tick_icon
from khive_desktop.gui.features.tasks.wording import due_words
from khive_desktop.gui.kit.sections import Related, RelatedList, Section
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import GraphRecord, Node, Note


class TasksSection(Section):
    """A task lists itself first, as the way to its page in Tasks."""

    def __init__(self, session: Session, add: Callable[[], object], go_to: Callable[[Task], object]) -> None:
        rows = RelatedList("Tasks")
        super().__init__("Tasks", rows, add=("Add a task about this…", add))
        self.rows = rows
        self._session = session
        self._listed: list[Task] = []
        rows.chosen.connect(lambda place: go_to(self._listed[place]))

    def show_for(self, record: GraphRecord) -> None:
        self.setVisible(isinstance(record, Node))
        if isinstance(record, Node):
            self._session.background.latest(self, self._look_up(record))

    async def _look_up(self, node: Node) -> None:
        about = await api.tasks_about(self._session, node)
        itself = [Task(node)] if isinstance(node, Note) and node.kind == TASK else []
        self._listed = itself + sorted(about, key=lambda task: task.status in FINAL)
        self.rows.show_rows(node.seq, len(self._listed), self._row)
        self.show_count(sum(task.status not in FINAL for task in about))

    def _row(self, place: int) -> Related:
        task = self._listed[place]
        due = "" if task.status in FINAL else due_words(task, api.time_zone(self._session))[0]
        return Related(place, task.title, tick_icon(task), due or task.status)
