"""The Page tab: a page written here, with its preview, or a file's page, between the list and the backlinks."""

from collections.abc import Coroutine
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QSplitter, QWidget

from khive_desktop.gui.features.pages.backlinks import Backlinks
from khive_desktop.gui.features.pages.editor import PageEditor
from khive_desktop.gui.features.pages.find_bar import FindBar
from khive_desktop.gui.features.pages.open_page import UNTITLED, OpenPage
from khive_desktop.gui.features.pages.rendering import Destination, rendered_page
from khive_desktop.gui.features.pages.section import open_in_editor
from khive_desktop.gui.features.pages.tree import PageTree
from khive_desktop.gui.features.pages.view import PageView
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    ElidedLabel,
    Segments,
    bind_key,
    button,
    column,
    configured,
    holder,
    icon_button,
    label,
    row,
    scrolling,
    sentence,
    set_role,
)
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.trail import Return
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.pages import is_placeholder
from khive_desktop.model.records import Entity
from khive_desktop.packs.desktop.pages.reading import pages_of

_SAVE_AFTER_MS, _SAVE_WITHIN_MS, _PREVIEW_AFTER_MS = 1000, 15_000, 120
# Qt lays text out on the GUI thread.
_CHARACTERS = 60_000
_TREE_WIDTH, _BACKLINKS_WIDTH, _READABLE_WIDTH = 220, 270, 760
_WRITE, _BOTH, _READ = range(3)


class PagePane(QWidget):
    """`chosen` gives the seq of an entity to show on the canvas."""

    chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.open = session, OpenPage(session)
        self._is_text_typed = self._is_title_typed = False
        self._text, self._characters = "", _CHARACTERS
        self.title = QLineEdit(placeholderText=UNTITLED)
        self.title.setAccessibleName("Title")
        self.title.setProperty("role", "name")
        self.editor, self.preview = PageEditor(session), PageView("Preview")
        self.backlinks = Backlinks(session, "No page links here yet.")
        self.modes = Segments("Show", ("Write", "Both", "Read"), self._arrange)
        self.state = ElidedLabel("muted")
        self.tree = PageTree(session)
        self.find_bar = FindBar(lambda: self.preview if self.editor.isHidden() else self.editor)
        self.file_button = button(
            "Open in your editor", lambda: open_in_editor(session, self.open.page), icon="open-in-new"
        )
        self.graph_button = icon_button("Show on the canvas", "graph-outline", self._show_entity)
        self.more = button("Show more of this long page", self._show_more, "link")
        self._pause, self._limit = (self._timer(ms) for ms in (_SAVE_AFTER_MS, _SAVE_WITHIN_MS))
        self._preview_due = QTimer(self, singleShot=True, interval=_PREVIEW_AFTER_MS)
        self._lay_out()
        self._connect()
        self.modes.buttons[_BOTH].setChecked(True)

    def _lay_out(self) -> None:
        self._reading = holder(column(self.preview, self.more, gap=0))
        halves = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=GAP_M)
        halves.setStyleSheet("QSplitter::handle { background: none; }")
        halves.addWidget(self.editor)
        halves.addWidget(self._reading)
        halves.setSizes([1000, 1000])
        top = row(self.state, self.modes, self.file_button, self.graph_button)
        top.setStretchFactor(self.state, 1)
        new = icon_button("New page", "plus", lambda: self._go(self.show_page(None)))
        heading = row(GAP_S, label("Pages", "heading"), STRETCH, new, gap=0)
        listing = holder(column(heading, self.tree, gap=0, margin=GAP_S))
        listing.setFixedWidth(_TREE_WIDTH)
        beside = scrolling(holder(column(GAP_M, self.backlinks, STRETCH, margin=GAP_M)))
        beside.setFixedWidth(_BACKLINKS_WIDTH)
        self._sheet = configured(QFrame(), role="card")
        self._sheet.setLayout(main := column(top, self.title, halves, self.find_bar, gap=GAP_S, margin=GAP_M))
        main.setStretchFactor(halves, 1)
        self.setLayout(whole := row(listing, STRETCH, self._sheet, STRETCH, beside, gap=0))
        whole.setStretchFactor(self._sheet, 1000)
        whole.setContentsMargins(0, GAP_S, 0, GAP_S)

    def _timer(self, milliseconds: int) -> QTimer:
        timer = QTimer(self, singleShot=True, interval=milliseconds)
        timer.timeout.connect(self._save_soon)
        return timer

    def _connect(self) -> None:
        self._preview_due.timeout.connect(lambda: self._session.background.latest(self.preview, self._render()))
        self.editor.textChanged.connect(self._text_typed)
        self.title.textEdited.connect(self._title_typed)
        self.title.editingFinished.connect(self._save_soon)
        self.title.returnPressed.connect(self.editor.setFocus)
        for view in (self.preview, self.backlinks.view):
            view.followed.connect(lambda destination: self._session.background.spawn(self._follow(destination)))
        self.tree.chosen.connect(lambda seq, note_id: self._go(self.show_page_of(seq, note_id)))
        bind_key(self, "F3", self.find_bar.begin, "Find in the page (also Ctrl+F)", within=True)
        self._session.changed.subscribe(self._store_changed)

    def event(self, event: QEvent) -> bool:
        """Here Ctrl+F is taken from the window's search."""
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Find):
            if event.type() == QEvent.Type.KeyPress:
                self.find_bar.begin()
            event.accept()
            return True
        return super().event(event)

    async def show_page_of(self, seq: int, note_id: str | None = None, sought: str = "") -> None:
        if isinstance(entity := await self._session.read(lambda reader: reader.record(seq)), Entity):
            await self.show_page(entity, note_id)
            self.find_bar.look_for(sought)

    async def show_page(self, entity: Entity | None, note_id: str | None = None, anchor: str = "") -> None:
        """With no entity, a new page. If what was typed cannot be saved, it stays, and this raises."""
        await self._leave_for(entity, note_id)
        if self.open.entity:
            self._session.view.select([self.open.entity.seq])
        if not self.tree.hasFocus() or entity is None:
            self.setFocus()
        self.preview.go_to(anchor)

    def remember(self) -> Return:
        """The way back to the page that is open, at the place where it is being read."""
        entity = self.open.entity
        note_id = self.open.page.note_id
        scrolled = self.preview.verticalScrollBar().value()

        async def go_back() -> None:
            if entity and note_id != self.open.page.note_id:
                await self._leave_for(entity, note_id)
                self.preview.verticalScrollBar().setValue(scrolled)

        return lambda: self._session.background.latest("retracing", go_back())

    def _go(self, turning: Coroutine[Any, Any, None]) -> None:
        self._session.view.trail.mark()
        self._session.background.spawn(turning)

    async def _leave_for(self, entity: Entity | None, note_id: str | None) -> None:
        # What was typed meanwhile would belong to neither page.
        self.editor.setReadOnly(True)
        try:
            await self.save()
            self.find_bar.look_for("")
            await self._turn_to(entity, note_id)
        finally:
            self.editor.setReadOnly(False)

    async def _turn_to(self, entity: Entity | None, note_id: str | None) -> None:
        async with self.open.turn:
            self.open.end_spell()
            await self.open.load(entity, note_id)
            self.open.problems, self._characters = [], _CHARACTERS
            self.editor.document().clearUndoRedoStacks()
            if not self.open.page.text and self.modes.current == _READ:
                self.modes.buttons[_BOTH].setChecked(True)
            await self._show_stored()

    async def save(self) -> None:
        async with self.open.turn:
            self._pause.stop()
            self._limit.stop()
            text, typed = self.editor.text(), (self._is_text_typed, self._is_title_typed)
            title = (self._is_title_typed and " ".join(self.title.text().split())) or None
            self._is_text_typed = self._is_title_typed = False
            if (typed[0] and text != self.open.page.text) or title not in (None, self.open.title):
                try:
                    await self.open.save(title, text)
                except KhiveError as error:
                    self._is_text_typed |= typed[0]
                    self._is_title_typed |= typed[1]
                    self._tell(f"Not saved. {sentence(error.reason)}", "error")
                    raise
            if any(typed):
                await self._show_stored()

    def showEvent(self, event: QShowEvent) -> None:
        self.open.end_spell()
        self._store_changed()

    def hideEvent(self, event: QHideEvent) -> None:
        self._save_soon()

    def _save_soon(self) -> None:
        if self._is_text_typed or self._is_title_typed:
            self._session.background.spawn(self.save())

    def _text_typed(self) -> None:
        # Highlighting also counts as a change of the text.
        if self._text != (text := self.editor.text()):
            self._text = text
            self._is_text_typed = True
            self._typed()
            self._pause.start()
            self._preview_due.start()

    def _title_typed(self) -> None:
        self._is_title_typed = True
        self._typed()

    def _typed(self) -> None:
        self._tell("Saving…")
        if not self._limit.isActive():
            self._limit.start()

    def _store_changed(self) -> None:
        if self.isVisible():
            self._session.background.latest(self, self._refresh())
            self._session.background.again(self.tree, self.tree.refresh)

    async def _refresh(self) -> None:
        async with self.open.turn:
            if not (self._is_text_typed or self._is_title_typed):
                await self.open.load(self.open.entity, self.open.page.note_id)
                await self._show_stored()

    async def _show_stored(self) -> None:
        """Leaves alone what has been typed since the last save."""
        page, problems = self.open.page, self.open.problems
        if not self._is_text_typed:
            if self.editor.text() != (text := "" if page.file else page.text):
                self.editor.blockSignals(True)
                self.editor.setPlainText(text)
                self.editor.blockSignals(False)
                self._text = self.editor.text()
            if problems:
                self._tell(f"Saved. Line {problems[0]['line']}: {problems[0]['reason']}.", "caution")
            elif self.open.has_namesake:
                self._tell("Saved. There is another entity of this name; Duplicates can merge them.", "caution")
            elif page.file and (original := self.open.conflicts_with):
                self._tell(f"A conflicting copy of {original}, left by a sync", "caution")
            elif self._session.store.read_only:
                self._tell("The store is open read-only")
            elif page.file:
                self._tell(f"{page.path} · read-only here")
            else:
                self._tell("Saved in the store" if page.note_id else "It saves itself as you type.")
        if not self._is_title_typed and self.title.text() != self.open.title:
            self.title.setText(self.open.title)
            self.title.setCursorPosition(0)
        self._arrange()
        self.backlinks.show_for(self.open.entity)
        self.tree.point_at(page.note_id)
        await self._render()

    async def _render(self) -> None:
        page = self.open.page if self.open.page.file else self.open.page._replace(text=self.editor.text())
        render = partial(rendered_page, page=page, characters=self._characters, with_properties=True)
        self.preview.show_rendered(rendered := await self._session.read(render))
        self.find_bar.refresh()
        self.more.setVisible(rendered.is_cut)

    def _show_more(self) -> None:
        self._characters *= 2
        self._preview_due.start()

    def _arrange(self) -> None:
        is_file = self.open.page.file is not None
        is_fixed = is_file or self._session.store.read_only
        mode = _READ if is_fixed else self.modes.current
        self.editor.setVisible(mode != _READ)
        self._reading.setVisible(mode != _WRITE)
        self.modes.setVisible(not is_fixed)
        self.title.setReadOnly(is_fixed)
        self.file_button.setVisible(is_file)
        self.graph_button.setEnabled(self.open.entity is not None)
        self._sheet.setMaximumWidth(_READABLE_WIDTH * (2 if mode == _BOTH else 1))
        self.setFocusProxy(self.preview if mode == _READ else self.editor if self.open.entity else self.title)
        self.find_bar.refresh()

    def _tell(self, text: str, role: str = "muted") -> None:
        set_role(self.state, role)
        self.state.set_whole(text)

    def _show_entity(self) -> None:
        if self.open.entity:
            self.chosen.emit(self.open.entity.seq)

    async def _follow(self, destination: Destination) -> None:
        """A file's unresolved link is for the user's editor to fill, so it leads to the canvas."""
        entity = destination.entity
        if entity is None:
            self.preview.go_to(destination.anchor)
            return
        pages = await self._session.read(partial(pages_of, entity=entity))
        if pages or (is_placeholder(entity) and not self.open.page.file):
            self._session.view.trail.mark()
            await self.show_page(entity, None, destination.anchor)
        else:
            self.chosen.emit(entity.seq)
