"""The pane at the right: advice when nothing is selected, one record, or what can be done with several."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from khive_desktop.gui.features.inspector.record import RecordPage
from khive_desktop.gui.features.inspector.related import record_row
from khive_desktop.gui.kit.sections import RelatedList
from khive_desktop.gui.kit.theme import GAP_L, GAP_M
from khive_desktop.gui.kit.widgets import STRETCH, button, column, follow_theme, holder, label, row, scrolling, sentence
from khive_desktop.gui.shell.command_book import CommandBook
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import StorageError
from khive_desktop.model.records import Edge, Endpoint, GraphRecord
from khive_desktop.model.steps import Step
from khive_desktop.store import journal
from khive_desktop.store.reader import Reader

_STEPS_LISTED = 50
_ADVICE = (
    ("Look", "Click a node or an edge to see it here. Double-click a node to bring in its neighbours."),
    ("Add", "Double-click empty space, or press N."),
    ("Link", "Point at a node, and drag its handle to another node."),
    ("Merge", "Shift-click the duplicates, then press M."),
    ("Find", "Ctrl+K searches, and runs any command."),
    ("Keys", "The arrows go from node to node, and F6 from pane to pane. F1 lists the rest."),
)


def _read(reader: Reader, seq: int) -> tuple[Endpoint | None, list[Endpoint], list[Step]]:
    record = reader.endpoint(seq)
    ends = [reader.endpoint(end) for end in (record.source_seq, record.target_seq)] if isinstance(record, Edge) else []
    return record, [end for end in ends if end], journal.history(reader, _STEPS_LISTED, of_seq=seq)


class Inspector(QStackedWidget):
    """`chosen` gives the seq of a related record that was clicked."""

    chosen = Signal(object)

    def __init__(self, session: Session, commands: CommandBook) -> None:
        super().__init__()
        self._session, self._commands = session, commands
        self._wants_name = False
        self.page = RecordPage(session, commands)
        self.heading, self.members = label(role="subtitle"), RelatedList("Selected")
        self.merge_button, self.link_button = (
            button("Merge…", partial(commands.run, "edit.merge"), "primary"),
            button("Link…", partial(commands.run, "edit.link")),
        )
        self.tag_button, self.delete_button = (
            button("Tag…", partial(commands.run, "edit.tag")),
            button("Delete", partial(commands.run, "edit.delete")),
        )
        self.path_button = button("Find a path between them", partial(commands.run, "canvas.path"))
        self._advice, self._one, self._several = map(scrolling, (self._advice_page(), self.page, self._several_page()))
        self._fault = label(role="error", wrap=True)
        apology = column(label("This cannot be read", "subtitle"), self._fault, STRETCH, gap=GAP_L, margin=GAP_L)
        self._unreadable = scrolling(holder(apology))
        for area in (self._advice, self._one, self._several, self._unreadable):
            area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.addWidget(area)
        self.setMinimumWidth(260)
        self.page.chosen.connect(self.chosen)
        self.members.chosen.connect(self.chosen)
        session.view.selection_changed.subscribe(self._refresh)
        session.changed.subscribe(self._refresh)
        follow_theme(self, self._refresh)

    @property
    def record(self) -> GraphRecord | None:
        return self.page.record if self.currentWidget() is self._one else None

    def commit(self) -> None:
        self.page.commit()

    def edit_name(self) -> None:
        self._wants_name = True
        self._refresh()

    def _advice_page(self) -> QWidget:
        tips = (column(label(title, "heading"), label(text, wrap=True), gap=2) for title, text in _ADVICE)
        return holder(column(label("Nothing is selected", "subtitle"), *tips, STRETCH, gap=GAP_L, margin=GAP_L))

    def _several_page(self) -> QWidget:
        buttons = (row(self.merge_button, self.link_button), row(self.tag_button, self.delete_button))
        return holder(
            column(column(self.heading, *buttons, self.path_button, margin=GAP_M), self.members, STRETCH, margin=GAP_M)
        )

    def _refresh(self) -> None:
        session, commands = self._session, self._commands
        selection, graph = session.view.selection, session.graph
        if len(selection) == 1:
            session.background.latest(self, self._show(selection[0]))
            return
        session.background.cancel(self)
        self.commit()
        self.setCurrentWidget(self._several if selection else self._advice)
        self.heading.setText(f"{len(selection):,} selected")
        self.members.show_rows(hash(selection[:2]), len(selection), lambda at: record_row(graph, selection[at]))
        self.merge_button.setEnabled(commands.is_enabled("edit.merge"))
        self.link_button.setEnabled(commands.is_enabled("edit.link"))
        self.path_button.setVisible(len(selection) == 2 and session.view.has_only_nodes_selected)
        self.tag_button.setEnabled(commands.is_enabled("edit.tag"))

    async def _show(self, seq: int) -> None:
        try:
            record, ends, steps = await self._session.read(partial(_read, seq=seq))
        except StorageError as error:
            # Or the last record would stay on show, as if it were the selected one.
            self.commit()
            self._fault.setText(sentence(error.reason))
            self.setCurrentWidget(self._unreadable)
            return
        if not isinstance(record, GraphRecord) or (isinstance(record, Edge) and len(ends) < 2):
            return
        if self.page.record is None or self.page.record.seq != seq:
            self._one.verticalScrollBar().setValue(0)
        self.page.show_record(record, ends, steps)
        self.setCurrentWidget(self._one)
        if self._wants_name:
            self._wants_name = False
            self.page.name.setFocus()
            self.page.name.edit.selectAll()
