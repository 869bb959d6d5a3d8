"""Joins tasks to the workbench."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from khive_desktop.gui.features.tasks.desk import Desk
from khive_desktop.gui.features.tasks.dialogs import TaskDialog
from khive_desktop.gui.features.tasks.pane import TasksPane
from khive_desktop.gui.features.tasks.section import TasksSection
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature
from khive_desktop.model.records import Node
from khive_desktop.packs.gtd.task import Task
from khive_desktop.store.reader import Reader

if TYPE_CHECKING:
    from khive_desktop.gui.shell.workbench import Workbench


class TasksFeature(Feature):
    pack = "gtd"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._desk = Desk(bench.session)
        self.tab = bench.tabs.add("Tasks", self._build, wide=True)
        self.section = TasksSection(self._desk, lambda: self.session.background.spawn(self._add_about()), self._go_to)
        bench.inspector.page.add_section(self.section)
        bench.inspector.page.showing.connect(self.section.show_for)

    def commands(self) -> list[Command]:
        bench, session = self.bench, self.session
        return [
            Command("tasks.new", "New task", self._new, "Edit", "tasks", ("Ctrl+Shift+T",), "check-circle-outline"),
            Command(
                "tasks.about",
                "Add a task about this…",
                self._add_about,
                "Edit",
                "tasks",
                enabled=lambda: len(session.view.selection) == 1 and bench.editing.only_nodes_selected,
                in_context=True,
            ),
        ]

    async def shut_down(self) -> None:
        if self.tab.built:
            self.tab.built.page.commit()

    def _build(self) -> TasksPane:
        pane = TasksPane(self._desk)
        pane.page.chosen.connect(self.bench.show_on_canvas)
        return pane

    def _new(self) -> None:
        self.tab.open().adding.setFocus()

    def _go_to(self, task: Task) -> None:
        self.tab.open().go_to(task)

    async def _add_about(self) -> None:
        for seq in self.session.view.selection[:1]:
            if isinstance(record := await self.session.read(partial(Reader.record, seq=seq)), Node):
                TaskDialog(self.bench, self._desk, record).open()
