"""Pages: a page written here, with its preview, or a file's page, between the list and the backlinks."""

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QSplitter, QWidget

from khive_desktop.gui.api import pages
from khive_desktop.gui.api.page_rendering import Destination
from khive_desktop.gui.features.pages.backlinks import Backlinks
from khive_desktop.gui.features.pages.editor import PageEditor
from khive_desktop.gui.features.pages.find_bar import FindBar
from khive_desktop.gui.features.pages.open_page import UNTITLED, OpenPage
from khive_desktop.gui.features.pages.passage import FIRST_CHARACTERS, Passage, Position
from khive_desktop.gui.features.pages.section import open_in_editor
from khive_desktop.gui.features.pages.sides import Sides
from khive_desktop.gui.features.pages.tree import PageTree
from khive_desktop.gui.features.pages.view import PageView
from khive_desktop.gui.kit.drafts import Draft, Fields, drafts_of, put_into
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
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
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.pages import is_placeholder

_SAVE_AFTER_MS = 1000
_SAVE_WITHIN_MS = 15_000
_PREVIEW_AFTER_MS = 120
_READABLE_WIDTH = 760
_LEAST_WIDTH_FOR_TWO_COLUMNS = 560
_WRITE, _BOTH, _READ = range(3)
_TURNING = "turning the page"


class _Halves(QSplitter):
    """The editor and its preview: side by side, or one above the other where each would be too narrow."""

    def __init__(self, editor: QWidget, preview: QWidget) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=GAP_M)
        self.setStyleSheet("QSplitter::handle { background: none; }")
        self.addWidget(editor)
        self.addWidget(preview)
        self.setSizes([1000, 1000])

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_wide = self.width() >= _LEAST_WIDTH_FOR_TWO_COLUMNS
        self.setOrientation(Qt.Orientation.Horizontal if is_wide else Qt.Orientation.Vertical)
        super().resizeEvent(event)


class PagePane(QWidget):
    """`asked_for` gives the `Passage` that the user wants to go to, and `chosen` a seq to show on the map."""

    asked_for = Signal(object)
    chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.open = OpenPage(session)
        self._wanted: Passage | None = None
        #: The ways back to a new page, which learn its seq when it is first saved.
        self._passages_to_new: list[Passage] = []
        self._is_text_typed = False
        self._is_title_typed = False
        self._text = ""
        self._characters = FIRST_CHARACTERS
        self.title = configured(QLineEdit(placeholderText=UNTITLED), accessibleName="Title", role="name")
        self.editor = PageEditor(session)
        self.preview = PageView("Preview")
        self.backlinks = Backlinks(session, first=6, advice="No page links here yet.")
        self.modes = Segments("Show", ("Write", "Both", "Read"), self._arrange)
        self.state = label(role="muted", wrap=True)
        self.tree = PageTree(session)
        self.find_bar = FindBar(lambda: self.preview if self.editor.isHidden() else self.editor)
        self.file_button = button("Open in your editor", self._open_file, "link")
        self.map_button = icon_button("Show on the map", "graph-outline", lambda: self.chosen.emit(self.open.seq))
        self.more = button("Show more of this long page", self._show_more, "link")
        self._pause = QTimer(self, singleShot=True, interval=_SAVE_AFTER_MS)
        self._limit = QTimer(self, singleShot=True, interval=_SAVE_WITHIN_MS)
        self._preview_due = QTimer(self, singleShot=True, interval=_PREVIEW_AFTER_MS)
        self._lay_out()
        self._connect()
        self.modes.buttons[_BOTH].setChecked(True)

    def _lay_out(self) -> None:
        self._reading = holder(column(self.preview, self.more, gap=0))
        halves = _Halves(self.editor, self._reading)
        self.state.setContentsMargins(GAP_M, 0, 0, 0)
        sheet = column(self.title, halves, self.find_bar, self.state, gap=GAP_S, margin=GAP_M)
        sheet.setStretchFactor(halves, 1)
        self._sheet = configured(QFrame(), role="card")
        self._sheet.setLayout(sheet)
        listing = holder(row(self.tree, GAP_S, gap=0))
        listing.setFocusProxy(self.tree)
        linking = holder(column(self.backlinks, STRETCH, margin=GAP_S))
        beside = scrolling(linking)
        beside.setFocusProxy(self.backlinks)
        self.sides = Sides(listing, self._sheet, beside)
        self.sides.backlinks_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        new = icon_button("New page", "plus", lambda: self.asked_for.emit(Passage()))
        left = row(self.sides.list_button, new, gap=0)
        right = row(self.map_button, self.sides.backlinks_button, gap=0)
        top = row(left, STRETCH, self.modes, self.file_button, STRETCH, right, gap=0)
        self.setLayout(column(top, self.sides, gap=GAP_S, margin=GAP_S))
        self.setFocusProxy(self.sides)

    def _connect(self) -> None:
        self._pause.timeout.connect(self._save_soon)
        self._limit.timeout.connect(self._save_soon)
        self._preview_due.timeout.connect(lambda: self._session.background.latest(self.preview, self._render()))
        self.editor.textChanged.connect(self._text_typed)
        self.title.textEdited.connect(self._title_typed)
        self.title.editingFinished.connect(self._save_soon)
        self.title.returnPressed.connect(self.editor.setFocus)
        self.preview.followed.connect(self._follow)
        self.backlinks.view.followed.connect(self._follow)
        self.backlinks.counted.connect(self._count_backlinks)
        self.tree.chosen.connect(lambda seq, note_id: self.asked_for.emit(Passage(seq, note_id)))
        bind_key(self, "F3", self._begin_finding, "Find in the page (also Ctrl+F)", within=True)
        bind_key(self, "Ctrl+Shift+L", self.sides.list_button.click, "Show or hide the list of pages", within=True)
        bind_key(self, "Ctrl+Shift+B", self.sides.backlinks_button.click, "Show or hide the backlinks", within=True)
        self._session.changed.connect(self._store_changed)

    def event(self, event: QEvent) -> bool:
        """Here Ctrl+F is taken from the window's search."""
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Find):
            if event.type() == QEvent.Type.KeyPress:
                self._begin_finding()
            event.accept()
            return True
        return super().event(event)

    def is_at(self, passage: Passage) -> bool:
        """Whether that page is open, or is the one being turned to."""
        if self._wanted:
            return passage.leads_to(self._wanted.seq, self._wanted.note_id)
        return passage.leads_to(self.open.seq, self.open.page.note_id)

    def passage(self) -> Passage:
        """The way back to the page, as it is being read or written."""
        if self._wanted:
            return self._wanted
        position = Position(
            spot=self.preview.spot,
            characters_shown=self._characters,
            cursor=self.editor.textCursor().position(),
            editor_scrolled=self.editor.verticalScrollBar().value(),
        )
        passage = Passage(self.open.seq, self.open.page.note_id, position)
        if passage.seq is None:
            self._passages_to_new.append(passage)
        return passage

    def turn_to(self, passage: Passage) -> None:
        """What was typed is saved first. If that is refused, the page stays. The keyboard is not taken."""
        self._wanted = passage
        self._allow_typing()
        self.sides.uncover_page()
        # Never cancelled for a later turn, since it may be in the middle of saving.
        self._session.background.again(_TURNING, self._turn)

    async def turned(self) -> None:
        await self._session.background.wait(_TURNING)

    async def _turn(self) -> None:
        if (wanted := self._wanted) is None:
            return
        try:
            await self.save()
            async with self.open.lock:
                await self._show(wanted)
        except KhiveError:
            self._wanted = None
            raise
        finally:
            if self._wanted is wanted:
                self._wanted = None
            self._allow_typing()

    async def _show(self, wanted: Passage) -> None:
        is_open = wanted.leads_to(self.open.seq, self.open.page.note_id)
        position = wanted.position
        if not is_open:
            position = position or Position()
            self._passages_to_new = []
            await self.open.turn_to(wanted.seq, wanted.note_id)
            self.editor.document().clearUndoRedoStacks()
            if not self.open.page.text and self.modes.current == _READ:
                self.modes.buttons[_BOTH].setChecked(True)
        if position:
            self._characters = position.characters_shown
        focused = self.window().focusWidget()
        if not is_open and focused and self._sheet.isAncestorOf(focused):
            # The new page may have no editor, or no title yet.
            self._arrange()
            self._sheet.setFocus()
        await self._show_stored()
        if position:
            self.preview.return_to(position.spot)
            self.editor.return_to(position.cursor, position.editor_scrolled)
        if wanted.anchor is not None:
            self.preview.go_to(wanted.anchor)
        if wanted.sought or not is_open:
            self.find_bar.look_for(wanted.sought)

    async def save(self) -> None:
        async with self.open.lock:
            self._pause.stop()
            self._limit.stop()
            was_text_typed = self._is_text_typed
            was_title_typed = self._is_title_typed
            self._is_text_typed = False
            self._is_title_typed = False
            text = self.editor.text()
            title = " ".join(self.title.text().split()) if was_title_typed else ""
            if (was_text_typed and text != self.open.page.text) or title not in ("", self.open.title):
                try:
                    await self.open.save(title or None, text)
                except KhiveError as error:
                    self._is_text_typed |= was_text_typed
                    self._is_title_typed |= was_title_typed
                    self._tell(f"Not saved. {sentence(error.reason)}", "error")
                    raise
                while self._passages_to_new:
                    self._passages_to_new.pop().seq = self.open.seq
            if was_text_typed or was_title_typed:
                await self._show_stored()

    def drafts(self) -> list[Draft]:
        """What was typed and is not in the store."""
        title = " ".join(self.title.text().split())
        is_stored = {"Title": title == self.open.title, "Markdown": self.editor.text() == self.open.page.text}
        within = f"The page “{title or UNTITLED}”"
        typed = drafts_of(self._fields, "page", within, seq=self.open.seq, note_id=self.open.page.note_id)
        return [draft for draft in typed if not is_stored[draft.field]]

    def put_back(self, draft: Draft) -> bool:
        """Into the open page, unless that is a file's, or is one that could not be left."""
        is_stuck = self._is_text_typed or self._is_title_typed
        return not (self.open.page.file or is_stuck) and put_into(self._fields, draft)

    @property
    def _fields(self) -> Fields:
        return {"Title": self.title, "Markdown": self.editor}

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
        async with self.open.lock:
            if not (self._is_text_typed or self._is_title_typed):
                await self.open.reload()
                await self._show_stored()

    async def _show_stored(self) -> None:
        """Leaves alone what has been typed since the last save."""
        page = self.open.page
        if not self._is_text_typed:
            self._show_text("" if page.file else page.text)
            caution = self.open.caution
            self._tell(caution or self.open.whereabouts, "caution" if caution else "muted")
        if not self._is_title_typed and self.title.text() != self.open.title:
            self.title.setText(self.open.title)
            self.title.setCursorPosition(0)
        self._arrange()
        self.backlinks.show_for(self.open.entity)
        self.tree.point_at(page.note_id)
        await self._render()

    def _show_text(self, text: str) -> None:
        if self.editor.text() != text:
            self.editor.blockSignals(True)
            self.editor.setPlainText(text)
            self.editor.blockSignals(False)
            self._text = self.editor.text()

    async def _render(self) -> None:
        page = self.open.page if self.open.page.file else self.open.page._replace(text=self.editor.text())
        rendered = await pages.rendered(self._session, page, self._characters)
        self.preview.show_rendered(rendered)
        self.find_bar.refresh()
        self.more.setVisible(rendered.is_cut)

    def _show_more(self) -> None:
        self._characters *= 2
        self._preview_due.start()

    @property
    def _is_fixed(self) -> bool:
        return self.open.page.file is not None or self._session.is_read_only

    def _allow_typing(self) -> None:
        """What was typed while the page turns would belong to neither."""
        for field in (self.title, self.editor):
            field.setReadOnly(self._is_fixed or self._wanted is not None)

    def _arrange(self) -> None:
        mode = _READ if self._is_fixed else self.modes.current
        self.editor.setVisible(mode != _READ)
        self._reading.setVisible(mode != _WRITE)
        self.modes.setVisible(not self._is_fixed)
        self.file_button.setVisible(self.open.page.file is not None)
        self.map_button.setEnabled(self.open.entity is not None)
        self._sheet.setMaximumWidth(2 * _READABLE_WIDTH if mode == _BOTH else _READABLE_WIDTH)
        if mode == _READ:
            self._sheet.setFocusProxy(self.preview)
        else:
            self._sheet.setFocusProxy(self.editor if self.open.entity else self.title)
        self._allow_typing()
        self.find_bar.refresh()

    def _tell(self, text: str, role: str = "muted") -> None:
        set_role(self.state, role)
        self.state.setText(text)

    def _count_backlinks(self, count: int) -> None:
        self.sides.backlinks_button.setText(f"{count:,}")

    def _begin_finding(self) -> None:
        self.sides.uncover_page()
        self.find_bar.begin()

    def _open_file(self) -> None:
        open_in_editor(self._session, self.open.page)

    def _follow(self, destination: Destination) -> None:
        """A file's unresolved link is for the user's editor to fill, so it leads to the map."""
        entity = destination.entity
        if entity is None and self.open.entity is None:
            self.preview.go_to(destination.anchor)
        elif entity is None:
            self.asked_for.emit(Passage(self.open.seq, self.open.page.note_id, anchor=destination.anchor))
        elif self._session.graph.has_page(entity.seq) or (is_placeholder(entity) and not self.open.page.file):
            self.asked_for.emit(Passage(entity.seq, anchor=destination.anchor or None))
        else:
            self.chosen.emit(entity.seq)
