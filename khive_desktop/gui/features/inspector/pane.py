"""The pane at the right: advice when nothing is selected, one record, or what can be done with several."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from khive_desktop.gui.api import inspecting
from khive_desktop.gui.features.inspector.advice import Advice
from khive_desktop.gui.features.inspector.record import RecordPage
from khive_desktop.gui.features.inspector.related import record_row
from khive_desktop.gui.kit.drafts import Draft, put_into
from khive_desktop.gui.kit.sections import RelatedList
from khive_desktop.gui.kit.theme import GAP_L, GAP_M
from khive_desktop.gui.kit.widgets import STRETCH, button, column, follow_theme, holder, label, row, scrolling, sentence
from khive_desktop.gui.shell.command_book import CommandBook
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import StorageError
from khive_desktop.model.records import GraphRecord


class Inspector(QStackedWidget):
    """`chosen` gives the seq of a related record that was clicked."""

    chosen = Signal(object)

    def __init__(self, session: Session, commands: CommandBook) -> None:
        super().__init__()
        self._session = session
        self._commands = commands
        self._wants_name = False
        self.page = RecordPage(session, commands)
        self.advice = Advice()
        self.heading = label(role="subtitle")
        self.members = RelatedList("Selected")
        self.merge_button = button("Merge…", partial(commands.run, "edit.merge"), "primary")
        self.link_button = button("Link…", partial(commands.run, "edit.link"))
        self.tag_button = button("Tag…", partial(commands.run, "edit.tag"))
        self.delete_button = button("Delete", partial(commands.run, "edit.delete"))
        self.path_button = button("Find a path between them", partial(commands.run, "canvas.path"))
        self._advice = scrolling(self.advice)
        self._one = scrolling(self.page)
        self._several = scrolling(self._several_page())
        self._fault = label(role="error", wrap=True)
        apology = column(label("This cannot be read", "subtitle"), self._fault, STRETCH, gap=GAP_L, margin=GAP_L)
        self._unreadable = scrolling(holder(apology))
        for area in (self._advice, self._one, self._several, self._unreadable):
            area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.addWidget(area)
        self.setMinimumWidth(260)
        self.page.chosen.connect(self.chosen)
        self.members.chosen.connect(self.chosen)
        session.view.selection_changed.connect(self._refresh)
        session.changed.connect(self._refresh)
        follow_theme(self, self._refresh)

    @property
    def record(self) -> GraphRecord | None:
        return self.page.record if self.currentWidget() is self._one else None

    def commit(self) -> None:
        self.page.commit()

    async def put_back(self, draft: Draft) -> bool:
        """Once the selected record has been read, if that is the draft's."""
        await self._session.background.wait(self)
        return self.record is not None and self.record.seq == draft.seq and put_into(self.page.fields, draft)

    def edit_name(self) -> None:
        self._wants_name = True
        self._refresh()

    def _several_page(self) -> QWidget:
        buttons = (row(self.merge_button, self.link_button), row(self.tag_button, self.delete_button))
        return holder(
            column(column(self.heading, *buttons, self.path_button, margin=GAP_M), self.members, STRETCH, margin=GAP_M)
        )

    def _refresh(self) -> None:
        session = self._session
        commands = self._commands
        selection = session.view.selection
        graph = session.graph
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
            inspected = await inspecting.inspected(self._session, seq)
        except StorageError as error:
            # Or the last record would stay on show, as if it were the selected one.
            self.commit()
            self._fault.setText(sentence(error.reason))
            self.setCurrentWidget(self._unreadable)
            return
        if inspected is None:
            return
        if self.page.record is None or self.page.record.seq != seq:
            self._one.verticalScrollBar().setValue(0)
        self.page.show_record(inspected)
        self.setCurrentWidget(self._one)
        if self._wants_name:
            self._wants_name = False
            self.page.name.setFocus()
            self.page.name.edit.selectAll()
