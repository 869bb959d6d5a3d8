"""One task, edited in place."""

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from khive_desktop.gui.features.inspector.record import SteadyBox
from khive_desktop.gui.features.tasks import wording
from khive_desktop.gui.features.tasks.desk import Desk
from khive_desktop.gui.features.tasks.dialogs import DUE_HINT, DependencyDialog, with_priorities
from khive_desktop.gui.kit.fields import TextField
from khive_desktop.gui.kit.sections import Section
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    configured,
    empty_out,
    holder,
    icon_button,
    label,
    popup_menu,
    row,
    set_role,
    show_text,
    without_mnemonics,
)
from khive_desktop.gui.state.words import list_text, typed_list, when
from khive_desktop.model.records import Node, is_live, node_name, shortened, tags_of
from khive_desktop.packs.gtd.dependencies import Blocker, dependencies_of
from khive_desktop.packs.gtd.task import FINAL, MOVES, Task
from khive_desktop.store.merges import survivor_id
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES, NOTES

_INSET = GAP_S + 2
_STATE_ROLES = {"done": "success", "pending": "muted"}


def _subject_of(reader: Reader, task: Task) -> Node | None:
    subject_id = survivor_id(reader, task.context_id or "")
    found = reader.with_id(ENTITIES, subject_id) or reader.with_id(NOTES, subject_id)
    return found if found and is_live(found) else None


class TaskPage(QWidget):
    """`chosen` gives the seq of the record that the task is about."""

    chosen = Signal(object)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._background = desk, desk.session.background
        self.task: Task | None = None
        self._subject: Node | None = None
        field = partial(TextField, desk.session)
        self.title = field("Title", "Title", role="name")
        self.description = field("Description", "Add a description", one_line=False)
        self.due, self.assignee = field("Due", DUE_HINT), field("Assignee", "Nobody")
        self.tags = field("Tags", "Add tags, with commas between")
        self.priority = with_priorities(configured(SteadyBox(), role="flat", accessibleName="Priority"))
        self.priority.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.priority.activated.connect(self._reprioritise)
        self.state = label(wrap=True)
        self.complete_button = button("Complete", partial(self.move_to, "done"), "primary")
        self.move_button = button("Move to…", self._offer_moves)
        self.delete_button = icon_button("Delete the task", "trash-can-outline", self.delete)
        self.about = button("", self._go_to_subject, "link")
        self._form, self._dependencies = QFormLayout(), column(gap=0)
        self._form.setContentsMargins(_INSET, 0, 0, 0)
        self._form.setHorizontalSpacing(GAP_L)
        self._about_row = holder(row(self.about, STRETCH))
        editors = holder(row(self.priority, STRETCH)), self.due, self.assignee, self.tags, self._about_row
        for title, editor in zip(("Priority", "Due", "Assignee", "Tags", "About"), editors, strict=True):
            self._form.addRow(label(title, "muted"), editor)
        self.needs = Section("Depends on", holder(self._dependencies), add=("Add a dependency…", self._add_dependency))
        top = row(_INSET, self.complete_button, GAP_M, self.move_button, STRETCH, self.delete_button, gap=0)
        head = column(self.title, row(_INSET, self.state, gap=0), gap=2)
        self.setLayout(column(top, head, self.description, self._form, self.needs, STRETCH, gap=GAP_L, margin=GAP_L))

    def commit(self) -> None:
        for editor in (self.title, self.description, self.due, self.assignee, self.tags):
            editor.commit()

    def show_task(self, task: Task | None) -> None:
        self.task = task
        if task is None:
            self.commit()
            return
        desk, zone = self._desk, self._desk.zone

        def bind(editor: TextField, text: str | None, save: Callable[[str], Awaitable[object]]) -> None:
            editor.show_value(task.note.seq, text or "", save)

        async def save_due(typed: str) -> None:
            await desk.set_property(task, "due", wording.typed_due(typed, wording.today_in(zone)))

        bind(self.title, task.title, lambda typed: desk.act_on(task, "update", name=" ".join(typed.splitlines())))
        described = task.note.content if task.note.content != task.title else ""
        bind(
            self.description, described, lambda typed: desk.act_on(task, "update", content=typed.strip() or task.title)
        )
        bind(self.due, wording.due_to_edit(task, zone), save_due)
        bind(self.assignee, task.assignee, lambda typed: desk.set_property(task, "assignee", typed.strip()))
        bind(
            self.tags, list_text(tags_of(task.note)), lambda typed: desk.act_on(task, "update", tags=typed_list(typed))
        )
        self.priority.setCurrentIndex(self.priority.findData(task.priority))
        for control in (self.complete_button, self.move_button, self.needs.add_button):
            control.setVisible(task.status not in FINAL)
        self._show_state(task)
        self._background.latest(self, self._show_relations(task))

    def _show_state(self, task: Task) -> None:
        due, colour = wording.due_words(task, self._desk.zone)
        result = task.properties.get("result")
        details = (result if isinstance(result, str) else "") if task.status in FINAL else due
        added = f"Added {when(task.note.created_at)}"
        show_text(self.state, " · ".join(filter(None, (task.status.capitalize(), details, added))))
        set_role(self.state, "error" if colour == "danger" else "muted")

    async def _show_relations(self, task: Task) -> None:
        (needed,) = await self._desk.read(lambda reader: dependencies_of(reader, [task]))
        self._subject = await self._desk.session.read(partial(_subject_of, task=task))
        self._form.setRowVisible(self._about_row, self._subject is not None)
        self.about.setText(without_mnemonics(shortened(node_name(self._subject))) if self._subject else "")
        empty_out(self._dependencies)
        for blocker in needed:
            self._dependencies.addWidget(self._dependency_row(task, blocker, needed))
        if not needed:
            self._dependencies.addWidget(holder(row(_INSET, label("No other task", "muted"), gap=0)))

    def _dependency_row(self, task: Task, blocker: Blocker, needed: list[Blocker]) -> QWidget:
        title = ElidedLabel()
        rest = [each.id for each in needed if each is not blocker]
        title.set_whole(wording.blocker_title(blocker))
        state = label(wording.BLOCKER_STATES[blocker.state], _STATE_ROLES.get(blocker.state, "caution"))
        remove = icon_button(
            "Remove this dependency",
            "close",
            lambda: self._background.spawn(self._desk.set_property(task, "depends_on", rest)),
        )
        line = row(_INSET, title, GAP_M, state, GAP_M, remove, gap=0)
        line.setStretch(1, 1)
        return holder(line)

    def move_to(self, status: str) -> None:
        if self.task and status in MOVES[self.task.status]:
            self.commit()
            self._background.spawn(self._desk.act_on(self.task, "gtd.transition", status=status))

    def delete(self) -> None:
        if self.task:
            self._background.spawn(self._desk.act_on(self.task, "delete"))

    def _go_to_subject(self) -> None:
        if self._subject:
            self.chosen.emit(self._subject.seq)

    def _offer_moves(self) -> None:
        menu = popup_menu(self)
        for status in MOVES[self.task.status] if self.task else ():
            menu.addAction(status.capitalize(), partial(self.move_to, status))
        menu.popup(self.move_button.mapToGlobal(self.move_button.rect().bottomLeft()))

    def _reprioritise(self) -> None:
        if self.task and (priority := self.priority.currentData()) != self.task.priority:
            self._background.spawn(self._desk.set_property(self.task, "priority", priority))

    def _add_dependency(self) -> None:
        if self.task:
            DependencyDialog(self, self._desk, self.task).open()
