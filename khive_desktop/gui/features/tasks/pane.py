"""The pane of tasks: the lists, the tasks of one of them, and one task."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QIcon, QMouseEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QSplitter

from khive_desktop.gui.api import tasks as api
from khive_desktop.gui.api.tasks import FINAL, Standing, Task
from khive_desktop.gui.features.tasks import wording
from khive_desktop.gui.features.tasks.page import TaskPage
from khive_desktop.gui.features.tasks.shelves import SHELVES
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.choice_box import ChoiceBox
from khive_desktop.gui.kit.drafts import Fields
from khive_desktop.gui.kit.listing import Listing, Row
from khive_desktop.gui.kit.rows import ASIDE, TwoLines
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
    bind_key,
    column,
    configured,
    follow_theme,
    holder,
    refusal_label,
    scrolling,
    sentence,
    show_text,
)
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import KhiveError

_TICK_WIDTH = 32
_SHELVES_WIDTH = 200
_LIST_WIDTH = 460
_LEAST_WIDTH_WITH_SHELVES = 960
_PRIORITY_COLOURS = {"p0": "danger", "p1": "caution"}


def tick_icon(task: Task) -> QIcon:
    colours = theme.current()
    if task.status in FINAL:
        return theme.icon("check-circle", colours.success) if task.status == "done" else theme.icon("cancel")
    return theme.icon("checkbox-blank-circle-outline", getattr(colours, _PRIORITY_COLOURS.get(task.priority, "muted")))


class TasksPane(QSplitter):
    """Where it is narrow, a drop-down list stands in for the column of shelves."""

    def __init__(self, session: Session) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self._session = session
        self._background = session.background
        self._zone = api.time_zone(session)
        # The id of the task to go to, once it is listed.
        self._wanted: str | None = None
        self.shelves = configured(QListWidget(), accessibleName="Lists of tasks", minimumWidth=150)
        self.shelves.setItemDelegate(TwoLines(self.shelves))
        for shelf in SHELVES.values():
            QListWidgetItem(shelf.title, self.shelves)
        self.shelves.setCurrentRow(0)
        self.shelf_box = configured(ChoiceBox(self._turn_to), accessibleName="List of tasks")
        self.adding = QLineEdit(placeholderText="Add a task, such as: Send the draft p1 @ada due:friday")
        self.adding.setAccessibleName("Add a task")
        self.refusal = refusal_label()
        self.page = TaskPage(session)
        above = column(self.shelf_box, self.adding, self.refusal, gap=GAP_S)
        self.listing: Listing[Standing] = Listing(
            "Tasks", self._row, above, scrolling(self.page), list_width=_LIST_WIDTH
        )
        self._shelves_column = holder(column(self.shelves, margin=GAP_M))
        self.addWidget(self._shelves_column)
        self.addWidget(self.listing)
        self.setStretchFactor(1, 1)
        self.setSizes([_SHELVES_WIDTH, 2 * _LIST_WIDTH])
        self.setFocusProxy(self.adding)
        self._connect()

    def _connect(self) -> None:
        rows = self.listing.list
        self.shelves.currentRowChanged.connect(self.refresh)
        self.adding.returnPressed.connect(lambda: self._background.spawn(self._add()))
        self.listing.moved.connect(lambda: self.page.show_task(self.listing.current and self.listing.current.task))
        rows.viewport().installEventFilter(self)
        bind_key(rows, "Space", partial(self.page.move_to, "done"), "Complete the task").setAutoRepeat(False)
        bind_key(rows, "Delete", self.page.delete, "Delete the task").setAutoRepeat(False)
        bind_key(self.adding, "Down", rows.setFocus, "From the new task to the list")
        follow_theme(self, self.refresh)

    @property
    def shelf(self) -> str:
        return list(SHELVES)[self.shelves.currentRow()]

    def draft_fields(self) -> Fields:
        return {"Add a task": self.adding}

    def go_to(self, task: Task) -> None:
        self._show_on(task.status if task.status in FINAL else "open", task.note.id)
        self.listing.setFocus()

    def _show_on(self, shelf: str, task_id: str) -> None:
        self._wanted = task_id
        self._turn_to(shelf)
        self.refresh()

    def _turn_to(self, shelf: str) -> None:
        self.shelves.setCurrentRow(list(SHELVES).index(shelf))

    def refresh(self) -> None:
        if self.isVisible():
            self._background.again(self, self._load)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_narrow = self.width() < _LEAST_WIDTH_WITH_SHELVES
        self._shelves_column.setVisible(not is_narrow)
        self.shelf_box.setVisible(is_narrow)
        super().resizeEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A click on a row's circle completes its task. A double click must not tick the row that moves up too."""
        is_press = event.type() == QEvent.Type.MouseButtonPress
        if not (isinstance(event, QMouseEvent) and event.button() == Qt.MouseButton.LeftButton):
            return False
        line = self.listing.list.indexAt(event.position().toPoint()).row()
        if line < 0 or event.position().x() >= _TICK_WIDTH:
            return False
        if is_press:
            self.listing.setFocus()
            self.listing.go_to(line)
            self.page.move_to("done")
        return True

    def _row(self, standing: Standing) -> Row:
        task = standing.task
        due, colour = ("", "muted") if task.status in FINAL else wording.due_words(task, self._zone)
        return Row(task.title, wording.summary(standing), aside=due, colour=colour, icon=tick_icon(task))

    async def _load(self) -> None:
        shelf = self.shelf
        wanted = self._wanted
        board = await api.board(self._session, shelf)
        self._show_counts(board.counts)
        self.listing.show_items(board.listed, lambda each: each.task.note.id, SHELVES[shelf].if_empty)
        if wanted and wanted == self._wanted:
            self._wanted = None
            self.listing.go_to(next((at for at, each in enumerate(board.listed) if each.task.note.id == wanted), 0))

    def _show_counts(self, counts: dict[str, int]) -> None:
        titles = {}
        for line, (name, shelf) in enumerate(SHELVES.items()):
            count = f"{counts[name]:,}" if counts[name] else ""
            self.shelves.item(line).setIcon(theme.icon(shelf.icon))
            self.shelves.item(line).setData(ASIDE, count)
            titles[name] = f"{shelf.title} ({count})" if count else shelf.title
        self.shelf_box.offer(titles, self.shelf)

    async def _add(self) -> None:
        typed = self.adding.text()
        shelf = self.shelf
        show_text(self.refusal, "")
        if not typed.strip():
            return
        # At once, so that the next task can be typed while this one is written.
        self.adding.clear()
        try:
            task = wording.typed_task(typed, wording.today_in(self._zone))
            task_id = await api.add(self._session, task, status=SHELVES[shelf].status)
        except KhiveError as error:
            self.adding.setText(self.adding.text() or typed)
            show_text(self.refusal, sentence(error.reason))
            return
        is_elsewhere = shelf in FINAL or (shelf == "due" and not task.due)
        self._show_on("open" if is_elsewhere else shelf, task_id)
