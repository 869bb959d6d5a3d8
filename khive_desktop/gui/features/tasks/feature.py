"""The place of tasks, which the sidebar lists once there is one, and their section in the inspector."""

from khive_desktop.gui.api import changes, records
from khive_desktop.gui.api import tasks as api
from khive_desktop.gui.api.tasks import Task
from khive_desktop.gui.features.tasks.dialogs import TaskDialog
from khive_desktop.gui.features.tasks.pane import TasksPane
from khive_desktop.gui.features.tasks.section import TasksSection
from khive_desktop.gui.kit.drafts import Draft
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.shell.slots import InspectorSection
from khive_desktop.model.records import Node

_ICON = "check-circle-outline"


class TasksFeature(Feature):
    pack = "gtd"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._place = shell.places.place("Tasks", _ICON)
        self._place.set_listed(False)
        self.tab = self._place.add_tab("Tasks", self._build, keys="Ctrl+0", wide=True)
        self.tab.folds = True
        self.section = TasksSection(
            self.session, add=lambda: self.session.background.spawn(self._add_about()), go_to=self._go_to
        )
        shell.offers.inspector_sections.append(InspectorSection(self.section))
        shell.requests.inspected.connect(self.section.show_for)
        is_apart = changes.is_kept_apart(self.session, self.pack)
        self._changed = changes.steps_of(self.session, self.pack) if is_apart else self.session.changed

    def commands(self) -> list[Command]:
        return [
            Command("tasks.new", "New task", self._new, "Edit", section="tasks", keys=("Ctrl+Shift+T",), icon=_ICON),
            Command(
                "tasks.about",
                "Add a task about this…",
                self._add_about,
                "Edit",
                section="tasks",
                enabled=lambda: self.session.view.has_one_node_selected,
                in_context=True,
            ),
        ]

    def start(self) -> None:
        self._changed.connect(self._refresh)
        self._refresh()

    def drafts(self) -> list[Draft]:
        return self.tab.built.page.drafts() if self.tab.built else []

    async def save_drafts(self) -> None:
        if self.tab.built:
            self.tab.built.page.commit()

    async def shut_down(self) -> None:
        self._changed.disconnect(self._refresh)
        await self.save_drafts()

    def _build(self) -> TasksPane:
        pane = TasksPane(self.session)
        pane.page.chosen.connect(self.shell.requests.show_record)
        return pane

    def _refresh(self) -> None:
        if self.tab.built:
            self.tab.built.refresh()
        if not self._place.is_listed:
            self.session.background.again(self, self._list_if_there_are_any)

    async def _list_if_there_are_any(self) -> None:
        if await api.has_tasks(self.session):
            self._place.set_listed(True)

    def _new(self) -> None:
        self.tab.open().adding.setFocus()

    def _go_to(self, task: Task) -> None:
        self.tab.open().go_to(task)

    async def _add_about(self) -> None:
        for seq in self.session.view.selection[:1]:
            record = await records.record(self.session, seq)
            if isinstance(record, Node):
                TaskDialog(self.shell.parent, self.session, record).open()
