"""The Tasks tab: the lists, the tasks of one of them, and one task."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QIcon, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QSplitter

from khive_desktop.gui.features.tasks import wording
from khive_desktop.gui.features.tasks.board import SHELVES, read_board
from khive_desktop.gui.features.tasks.desk import Desk
from khive_desktop.gui.features.tasks.page import TaskPage
from khive_desktop.gui.kit import theme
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
from khive_desktop.model.errors import KhiveError
from khive_desktop.packs.gtd.dependencies import Standing
from khive_desktop.packs.gtd.task import FINAL, Task

_TICK_WIDTH = 32
_PRIORITY_COLOURS = {"p0": "danger", "p1": "caution"}


def tick_icon(task: Task) -> QIcon:
    colours = theme.current()
    if task.status in FINAL:
        return theme.icon("check-circle", colours.success) if task.status == "done" else theme.icon("cancel")
    return theme.icon("checkbox-blank-circle-outline", getattr(colours, _PRIORITY_COLOURS.get(task.priority, "muted")))


class TasksPane(QSplitter):
    def __init__(self, desk: Desk) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self._desk, self._background = desk, desk.session.background
        # The id of the task to go to, once it is listed.
        self._wanted: str | None = None
        self.shelves = configured(QListWidget(), accessibleName="Lists of tasks", minimumWidth=150)
        self.shelves.setItemDelegate(TwoLines(self.shelves))
        for shelf in SHELVES.values():
            QListWidgetItem(shelf.title, self.shelves)
        self.shelves.setCurrentRow(0)
        self.adding = QLineEdit(placeholderText="Add a task, such as: Send the draft p1 @ada due:friday")
        self.adding.setAccessibleName("Add a task")
        self.refusal, self.page = refusal_label(), TaskPage(desk)
        above = column(self.adding, self.refusal, gap=GAP_S)
        self.listing: Listing[Standing] = Listing("Tasks", self._row, above, scrolling(self.page))
        self.listing.setSizes([520, 520])
        self.listing.setStretchFactor(0, 1)
        self.addWidget(holder(column(self.shelves, margin=GAP_M)))
        self.addWidget(self.listing)
        self.setStretchFactor(1, 1)
        self.setSizes([200, 1040])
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
        self._desk.changed.subscribe(self.refresh)
        follow_theme(self, self.refresh)

    @property
    def shelf(self) -> str:
        return list(SHELVES)[self.shelves.currentRow()]

    def go_to(self, task: Task) -> None:
        self._show_on(task.status if task.status in FINAL else "open", task.note.id)
        self.listing.setFocus()

    def _show_on(self, shelf: str, task_id: str) -> None:
        self._wanted = task_id
        self.shelves.setCurrentRow(list(SHELVES).index(shelf))
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible():
            self._background.again(self, self._load)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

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
        due = ("", "muted") if task.status in FINAL else wording.due_words(task, self._desk.zone)
        return Row(task.title, wording.summary(standing), *due, tick_icon(task))

    async def _load(self) -> None:
        shelf, wanted = self.shelf, self._wanted
        board = await self._desk.read(partial(read_board, shelf=shelf, zone=self._desk.zone))
        for line, (name, each) in enumerate(SHELVES.items()):
            self.shelves.item(line).setIcon(theme.icon(each.icon))
            self.shelves.item(line).setData(ASIDE, f"{board.counts[name]:,}" if board.counts[name] else "")
        self.listing.show_items(board.listed, lambda each: each.task.note.id, SHELVES[shelf].if_empty)
        if wanted and wanted == self._wanted:
            self._wanted = None
            self.listing.go_to(next((at for at, each in enumerate(board.listed) if each.task.note.id == wanted), 0))

    async def _add(self) -> None:
        typed, shelf = self.adding.text(), self.shelf
        show_text(self.refusal, "")
        if not typed.strip():
            return
        # At once, so that the next task can be typed while this one is written.
        self.adding.clear()
        try:
            fields = wording.typed_task(typed, wording.today_in(self._desk.zone))
            added = await self._desk.do("gtd.assign", status=SHELVES[shelf].status, **fields)
        except KhiveError as error:
            self.adding.setText(self.adding.text() or typed)
            show_text(self.refusal, sentence(error.reason))
            return
        is_elsewhere = shelf in FINAL or (shelf == "due" and not added["due"])
        self._show_on("open" if is_elsewhere else shelf, added["full_id"])
