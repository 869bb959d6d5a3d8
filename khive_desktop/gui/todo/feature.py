"""Joins tasks, messages and streams to the workbench."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog

from khive_desktop.gui.commands import Command
from khive_desktop.gui.feature import Feature
from khive_desktop.gui.todo.desk import Desk
from khive_desktop.gui.todo.dialogs import TaskDialog
from khive_desktop.gui.todo.messages import MessagesDialog
from khive_desktop.gui.todo.pane import TasksPane
from khive_desktop.gui.todo.section import TasksSection
from khive_desktop.gui.todo.streams import StreamsDialog
from khive_desktop.model.records import GraphRecord, Node, Note
from khive_desktop.model.streams import place_of
from khive_desktop.packs.comm.messages import MESSAGE
from khive_desktop.packs.gtd.task import Task
from khive_desktop.store.reader import Reader

if TYPE_CHECKING:
    from khive_desktop.gui.workbench import Workbench


class TasksFeature(Feature):
    pack = "gtd"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._desk = Desk(bench.session)
        self.pane = TasksPane(self._desk)
        self.pane.page.chosen.connect(bench.show_on_canvas)
        bench.add_tab(self.pane, "Tasks", wide=True)
        self.section = TasksSection(self._desk, lambda: self.session.tasks.spawn(self._add_about()), self._go_to)
        bench.inspector.page.add_section(self.section)
        bench.inspector.page.showing.connect(self.section.show_for)
        bench.inspector.page.showing.connect(self._lock_if_fixed)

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
            Command(
                "messages.show",
                "Messages…",
                lambda: MessagesDialog(bench, session).open(),
                "View",
                "messages",
                icon="message-text-outline",
                enabled=lambda: MESSAGE in session.ontology.note_kinds,
            ),
            Command("streams.show", "Streams…", lambda: StreamsDialog(bench, session).open(), "View", "messages"),
        ]

    async def shut_down(self) -> None:
        self.pane.page.commit()
        for dialog in self.pane.findChildren(QDialog):
            dialog.reject()

    def _new(self) -> None:
        self.bench.tabs.setCurrentWidget(self.pane)
        self.pane.adding.setFocus()

    def _go_to(self, task: Task) -> None:
        self.bench.tabs.setCurrentWidget(self.pane)
        self.pane.go_to(task)

    async def _add_about(self) -> None:
        for seq in self.session.view.selection[:1]:
            if isinstance(record := await self.session.read(partial(Reader.record, seq=seq)), Node):
                TaskDialog(self.bench, self._desk, record).open()

    def _lock_if_fixed(self, record: GraphRecord) -> None:
        """A stream's entry cannot change, and an edit to one copy of a message would part it from the other."""
        is_fixed = isinstance(record, Note) and (record.kind == MESSAGE or place_of(record) is not None)
        page = self.bench.inspector.page
        for field in (page.name, page.text, page.tags):
            field.edit.setReadOnly(is_fixed)
        page.sections["properties"].setEnabled(not is_fixed)
