"""Joins tasks to the workbench."""

from functools import partial

from khive_desktop.gui.features.tasks.desk import Desk
from khive_desktop.gui.features.tasks.dialogs import TaskDialog
from khive_desktop.gui.features.tasks.pane import TasksPane
from khive_desktop.gui.features.tasks.section import TasksSection
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.shell.slots import InspectorSection
from khive_desktop.model.records import Node
from khive_desktop.packs.gtd.task import Task
from khive_desktop.store.reader import Reader


class TasksFeature(Feature):
    pack = "gtd"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._desk = Desk(shell.session)
        self.tab = shell.places.place("Tasks", "check-circle-outline").add_tab(
            "Tasks", self._build, keys="Ctrl+0", wide=True
        )
        self.section = TasksSection(self._desk, lambda: self.session.background.spawn(self._add_about()), self._go_to)
        shell.offers.inspector_sections.append(InspectorSection(self.section))
        shell.requests.inspected.connect(self.section.show_for)

    def commands(self) -> list[Command]:
        return [
            Command("tasks.new", "New task", self._new, "Edit", "tasks", ("Ctrl+Shift+T",), "check-circle-outline"),
            Command(
                "tasks.about",
                "Add a task about this…",
                self._add_about,
                "Edit",
                "tasks",
                enabled=lambda: self.session.view.has_one_node_selected,
                in_context=True,
            ),
        ]

    async def shut_down(self) -> None:
        if self.tab.built:
            self.tab.built.page.commit()

    def _build(self) -> TasksPane:
        pane = TasksPane(self._desk)
        pane.page.chosen.connect(self.shell.requests.show_record)
        return pane

    def _new(self) -> None:
        self.tab.open().adding.setFocus()

    def _go_to(self, task: Task) -> None:
        self.tab.open().go_to(task)

    async def _add_about(self) -> None:
        for seq in self.session.view.selection[:1]:
            if isinstance(record := await self.session.read(partial(Reader.record, seq=seq)), Node):
                TaskDialog(self.shell.parent, self._desk, record).open()
