"""One task, edited in place."""

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from khive_desktop.gui.api import tasks as api
from khive_desktop.gui.api.tasks import FINAL, MOVES, Blocker, Task
from khive_desktop.gui.features.tasks import wording
from khive_desktop.gui.features.tasks.dialogs import DUE_HINT, DependencyDialog, with_priorities
from khive_desktop.gui.kit.drafts import Draft, drafts_of
from khive_desktop.gui.kit.fields import SteadyBox, TextField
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
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import list_text, typed_list, when
from khive_desktop.model.records import Node, node_name, shortened, tags_of

_INSET = GAP_S + 2
_STATE_ROLES = {"done": "success", "pending": "muted"}


class TaskPage(QWidget):
    """`chosen` gives the seq of the record that the task is about."""

    chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._background = session.background
        self._zone = api.time_zone(session)
        self.task: Task | None = None
        self._subject: Node | None = None
        field = partial(TextField, session)
        self.title = field("Title", "Title", role="name")
        self.description = field("Description", "Add a description", one_line=False)
        self.due = field("Due", DUE_HINT)
        self.assignee = field("Assignee", "Nobody")
        self.tags = field("Tags", "Add tags, with commas between")
        self.priority = with_priorities(configured(SteadyBox(), role="flat", accessibleName="Priority"))
        self.priority.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.priority.activated.connect(self._reprioritise)
        self.state = label(wrap=True)
        self.complete_button = button("Complete", partial(self.move_to, "done"), "primary")
        self.move_button = button("Move to…", self._offer_moves)
        self.delete_button = icon_button("Delete the task", "trash-can-outline", self.delete)
        self.about = button("", self._go_to_subject, "link")
        self._form = QFormLayout()
        self._dependencies = column(gap=0)
        self._form.setContentsMargins(_INSET, 0, 0, 0)
        self._form.setHorizontalSpacing(GAP_L)
        self._about_row = holder(row(self.about, STRETCH))
        editors = {
            "Priority": holder(row(self.priority, STRETCH)),
            "Due": self.due,
            "Assignee": self.assignee,
            "Tags": self.tags,
            "About": self._about_row,
        }
        for title, editor in editors.items():
            self._form.addRow(label(title, "muted"), editor)
        self.needs = Section("Depends on", holder(self._dependencies), add=("Add a dependency…", self._add_dependency))
        top = row(_INSET, self.complete_button, GAP_M, self.move_button, STRETCH, self.delete_button, gap=0)
        head = column(self.title, row(_INSET, self.state, gap=0), gap=2)
        self.setLayout(column(top, head, self.description, self._form, self.needs, STRETCH, gap=GAP_L, margin=GAP_L))

    @property
    def _text_fields(self) -> list[TextField]:
        return [self.title, self.description, self.due, self.assignee, self.tags]

    def commit(self) -> None:
        for field in self._text_fields:
            field.commit()

    def drafts(self) -> list[Draft]:
        editors = {field.edit.accessibleName(): field.edit for field in self._text_fields}
        return drafts_of(editors, "elsewhere", "A task")

    def show_task(self, task: Task | None) -> None:
        self.task = task
        if task is None:
            self.commit()
            return
        session = self._session

        def bind(editor: TextField, text: str | None, save: Callable[[str], Awaitable[object]]) -> None:
            editor.show_value(task.note.seq, text or "", save)

        async def save_due(typed: str) -> None:
            await api.set_due(session, task, wording.typed_due(typed, wording.today_in(self._zone)))

        described = task.note.content if task.note.content != task.title else ""
        bind(self.title, task.title, lambda typed: api.set_title(session, task, " ".join(typed.splitlines())))
        bind(self.description, described, lambda typed: api.set_description(session, task, typed.strip()))
        bind(self.due, wording.due_to_edit(task, self._zone), save_due)
        bind(self.assignee, task.assignee, lambda typed: api.set_assignee(session, task, typed.strip()))
        bind(self.tags, list_text(tags_of(task.note)), lambda typed: api.set_tags(session, task, typed_list(typed)))
        self.priority.setCurrentIndex(self.priority.findData(task.priority))
        for control in (self.complete_button, self.move_button, self.needs.add_button):
            control.setVisible(task.status not in FINAL)
        self._show_state(task)
        self._background.latest(self, self._show_relations(task))

    def _show_state(self, task: Task) -> None:
        due, colour = wording.due_words(task, self._zone)
        result = task.properties.get("result")
        details = (result if isinstance(result, str) else "") if task.status in FINAL else due
        added = f"Added {when(task.note.created_at)}"
        show_text(self.state, " · ".join(filter(None, (task.status.capitalize(), details, added))))
        set_role(self.state, "error" if colour == "danger" else "muted")

    async def _show_relations(self, task: Task) -> None:
        needed = await api.dependencies(self._session, task)
        self._subject = await api.subject_of(self._session, task)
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
            lambda: self._background.spawn(api.set_dependencies(self._session, task, rest)),
        )
        line = row(_INSET, title, GAP_M, state, GAP_M, remove, gap=0)
        line.setStretch(1, 1)
        return holder(line)

    def move_to(self, status: str) -> None:
        if self.task and status in MOVES[self.task.status]:
            self.commit()
            self._background.spawn(api.move(self._session, self.task, status))

    def delete(self) -> None:
        if self.task:
            self._background.spawn(api.delete(self._session, self.task))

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
            self._background.spawn(api.set_priority(self._session, self.task, priority))

    def _add_dependency(self) -> None:
        if self.task:
            DependencyDialog(self, self._session, self.task).open()
