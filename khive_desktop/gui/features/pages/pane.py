"""Pages: a page with its editor and preview, between the list and the backlinks."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QImage, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from khive_desktop.gui.api import page_files, pages
from khive_desktop.gui.features.pages.backlinks import Backlinks
from khive_desktop.gui.features.pages.editor import PageEditor, spelt
from khive_desktop.gui.features.pages.find_bar import FindBar
from khive_desktop.gui.features.pages.following import LinkFollower
from khive_desktop.gui.features.pages.gallery import Gallery
from khive_desktop.gui.features.pages.halves import Halves
from khive_desktop.gui.features.pages.open_page import UNTITLED, OpenPage
from khive_desktop.gui.features.pages.page_view import WholePageView
from khive_desktop.gui.features.pages.passage import Passage
from khive_desktop.gui.features.pages.pasting import as_file
from khive_desktop.gui.features.pages.sides import Sides
from khive_desktop.gui.features.pages.tree import PageTree
from khive_desktop.gui.features.pages.typing_aids import insert_paragraph
from khive_desktop.gui.features.pages.unsaved import WaysOut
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
from khive_desktop.gui.state.page_position import FIRST_CHARACTERS, Position
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput, KhiveError

_SAVE_AFTER_MS = 1000
_SAVE_WITHIN_MS = 15_000
_PREVIEW_AFTER_MS = 120
_READABLE_WIDTH = 760
_WRITE, _BOTH, _READ = range(3)
_TURNING = "turning the page"


class PagePane(QWidget):
    """`asked_for` gives the `Passage` that the user wants to go to, and `chosen` a seq to show on the map.

    `run` runs a command, by its id.
    """

    asked_for = Signal(object)
    chosen = Signal(object)
    menu_wanted = Signal()
    #: Another page is shown, or the same one anew.
    shown = Signal()

    def __init__(self, session: Session, gallery: Gallery, run: Callable[[str], None]) -> None:
        super().__init__()
        self._session = session
        self.open = OpenPage(session)
        self.links = LinkFollower(session, self.open, self)
        self._wanted: Passage | None = None
        #: The ways back to a new page, which learn its seq when it is first saved.
        self._passages_to_new: list[Passage] = []
        self._is_text_typed = False
        self._is_title_typed = False
        self._text = ""
        self._characters = FIRST_CHARACTERS
        self.title = configured(QLineEdit(placeholderText=UNTITLED), accessibleName="Title", role="name")
        self.editor = PageEditor(session, lambda: self.open.page)
        self.preview = WholePageView("Preview", gallery, session.background)
        self.ways_out = WaysOut(self.open, self.editor, session.background, self._go_on)
        self.backlinks = Backlinks(session, first=6, advice="No page links here yet.")
        self.modes = Segments("Show", ("Write", "Both", "Read"), self._arrange)
        self.state = label(role="muted", wrap=True)
        self.tree = PageTree(session)
        self.find_bar = FindBar(lambda: self.preview if self.editor.isHidden() else self.editor)
        self.new_button = icon_button("New page", "plus", partial(run, "page.new"))
        self.edit_button = button("Edit…", partial(run, "page.allow_editing"), "link")
        self.menu_button = icon_button("More for this page", "dots-horizontal", self.menu_wanted.emit)
        self.map_button = icon_button("Show on the map", "graph-outline", lambda: self.chosen.emit(self.open.seq))
        self.more = button("Show more of this long page", self._show_more, "link")
        self._pause = QTimer(self, singleShot=True, interval=_SAVE_AFTER_MS)
        self._limit = QTimer(self, singleShot=True, interval=_SAVE_WITHIN_MS)
        self._preview_due = QTimer(self, singleShot=True, interval=_PREVIEW_AFTER_MS)
        self._keys = {"Ctrl+F": self._begin_finding, "Ctrl+E": self._switch_mode, "Ctrl+S": self._save_soon}
        self._writing_mode = _BOTH
        self._lay_out()
        self._connect()
        self.modes.buttons[_BOTH].setChecked(True)

    def _lay_out(self) -> None:
        self._reading = holder(column(self.preview, self.more, gap=0))
        self._mine = label("Your version", "heading")
        self._writing = holder(column(self._mine, self.editor, gap=GAP_S))
        halves = Halves(self._writing, self._reading, self.ways_out.other_version)
        self.state.setContentsMargins(GAP_M, 0, 0, 0)
        sheet = column(self.title, self.ways_out, halves, self.find_bar, self.state, gap=GAP_S, margin=GAP_M)
        sheet.setStretchFactor(halves, 1)
        self._sheet = configured(QFrame(), role="card")
        self._sheet.setLayout(sheet)
        listing = holder(row(self.tree, GAP_S, gap=0))
        listing.setFocusProxy(self.tree)
        self.beside = column(self.backlinks, STRETCH, margin=GAP_S)
        beside = scrolling(holder(self.beside))
        beside.setFocusProxy(self.backlinks)
        self.sides = Sides(listing, self._sheet, beside)
        self.sides.backlinks_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        left = row(self.sides.list_button, self.new_button, gap=0)
        right = row(self.map_button, self.sides.backlinks_button, self.menu_button, gap=0)
        top = row(left, STRETCH, self.modes, self.edit_button, STRETCH, right, gap=0)
        self.setLayout(column(top, self.sides, gap=GAP_S, margin=GAP_S))
        self.setFocusProxy(self.sides)

    def _connect(self) -> None:
        for part in (self.title, self.editor, self.preview):
            part.installEventFilter(self)
        self._pause.timeout.connect(self._save_soon)
        self._limit.timeout.connect(self._save_soon)
        self._preview_due.timeout.connect(lambda: self._session.background.latest(self.preview, self._render()))
        self.editor.textChanged.connect(self._text_typed)
        self.editor.images_pasted.connect(lambda images: self._session.background.spawn(self._paste(images)))
        self.editor.verticalScrollBar().valueChanged.connect(self._scroll_along)
        self.find_bar.sought.connect(partial(self.preview.fold_all, close=False))
        self.title.textEdited.connect(self._title_typed)
        self.title.editingFinished.connect(self._save_soon)
        self.title.returnPressed.connect(self.editor.setFocus)
        self.preview.followed.connect(self.links.follow)
        self.backlinks.view.followed.connect(self.links.follow)
        self.links.asked_for.connect(self.asked_for)
        self.links.chosen.connect(self.chosen)
        self.links.anchor_chosen.connect(self.preview.go_to)
        self.backlinks.counted.connect(self._count_backlinks)
        self.tree.chosen.connect(lambda seq, note_id: self.asked_for.emit(Passage(seq, note_id)))
        bind_key(self, "F3", self._begin_finding, "Find in the page (also Ctrl+F)", within=True)
        bind_key(self, "F4", self._switch_mode, "Read or write the page (also Ctrl+E)", within=True)
        bind_key(self, "Ctrl+Shift+L", self.sides.list_button.click, "Show or hide the list of pages", within=True)
        bind_key(self, "Ctrl+Shift+B", self.sides.backlinks_button.click, "Show or hide the backlinks", within=True)
        self._session.changed.connect(self.refresh)

    def event(self, event: QEvent) -> bool:
        return self.eventFilter(self, event) or super().event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Here some keys are taken from the window's commands, and from Qt's editors."""
        if isinstance(event, QKeyEvent) and (act := self._keys.get(spelt(event))):
            if event.type() == QEvent.Type.KeyPress:
                act()
            event.accept()
            return True
        return False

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
            self.tree.mark()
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
            self._is_text_typed = False
            self.editor.forget_page()
            self.preview.forget_folds()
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
            if (was_text_typed and text != self.open.text) or title not in ("", self.open.title):
                try:
                    await self.open.save(title or None, text)
                except KhiveError as error:
                    self._is_text_typed |= was_text_typed
                    self._is_title_typed |= was_title_typed
                    self._tell("Not saved" if self.open.is_stuck else f"Not saved. {sentence(error.reason)}", "error")
                    self._arrange()
                    raise
                while self._passages_to_new:
                    self._passages_to_new.pop().seq = self.open.seq
            if was_text_typed or was_title_typed:
                await self._show_latest()

    def drafts(self) -> list[Draft]:
        """What was typed and is not in the store."""
        title = " ".join(self.title.text().split())
        is_stored = {"Title": title == self.open.title, "Markdown": self.editor.text() == self.open.text}
        within = f"The page “{title or UNTITLED}”"
        typed = drafts_of(self._fields, "page", within, seq=self.open.seq, note_id=self.open.page.note_id)
        return [replace(draft, digest=self.open.page.digest) for draft in typed if not is_stored[draft.field]]

    def put_back(self, draft: Draft) -> bool:
        """Into the open page, unless that may not be edited, or is one that could not be left."""
        if self._is_text_typed or self._is_title_typed or self.open.is_fixed or not put_into(self._fields, draft):
            return False
        if self.open.page.note_id and self._is_text_typed and draft.digest != self.open.page.digest:
            self.open.other = self.open.page
            self._tell("Not saved")
            self._arrange()
        return True

    async def quote(self, markdown: str) -> None:
        await self.turned()
        if self.open.is_fixed:
            cure = (
                "the store is read-only" if self._session.is_read_only else "choose Edit above it, or start a new page"
            )
            raise InvalidInput(f"the page “{self.open.title}” cannot be edited: {cure}")
        if self.modes.current == _READ:
            self._switch_mode()
        self.sides.uncover_page()
        if self.editor.textCursor().position() <= self.editor.start_of_body():
            # Nobody has put the cursor anywhere.
            self.editor.return_to(self.editor.document().characterCount(), 0)
        self.editor.apply(partial(insert_paragraph, text=markdown))

    def refresh(self) -> None:
        if self.isVisible():
            self._session.background.latest(self, self._refresh())
            self._session.background.again(self.tree, self.tree.refresh)

    @property
    def _fields(self) -> Fields:
        return {"Title": self.title, "Markdown": self.editor}

    def showEvent(self, event: QShowEvent) -> None:
        self.open.end_spell()
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._save_soon()

    def _save_soon(self) -> None:
        if self.open.other is not None:
            self._arrange()
        elif self._is_text_typed or self._is_title_typed:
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
        self._tell("Saving…" if self.open.other is None else "Not saved")
        if not self._limit.isActive():
            self._limit.start()

    async def _refresh(self) -> None:
        async with self.open.lock:
            await self._show_latest()

    async def _show_latest(self) -> None:
        """Whether anything is typed is asked after the read, during which it may have been."""
        found = await self.open.latest()
        if not (self._is_text_typed or self._is_title_typed):
            self.open.take(found)
        elif self.open.other is not None:
            self.open.set_against(found)
        await self._show_stored()

    async def _show_stored(self) -> None:
        """Leaves alone what has been typed since the last save."""
        page = self.open.page
        if not self._is_text_typed:
            self.editor.show_text(self.open.text)
            self._text = self.editor.text()
            caution = self.open.caution
            self._tell(caution or self.open.whereabouts, "caution" if caution else "muted")
        if not self._is_title_typed and self.title.text() != self.open.title:
            self.title.setText(self.open.title)
            self.title.setCursorPosition(0)
        self._arrange()
        self.backlinks.show_for(self.open.entity)
        self.tree.point_at(page.note_id)
        self.shown.emit()
        await self._render()

    async def _render(self) -> None:
        page = self.open.page._replace(text=self.editor.text()) if self.open.page.is_editable else self.open.page
        rendered = await pages.rendered(self._session, page, self._characters)
        await self.preview.show_page(rendered)
        self.find_bar.refresh()
        self.ways_out.refresh()
        self._scroll_along()
        self.more.setVisible(rendered.is_cut)

    def _show_more(self) -> None:
        self._characters *= 2
        self._preview_due.start()

    def _allow_typing(self) -> None:
        """What was typed while the page turns would belong to neither."""
        self.editor.setReadOnly(self.open.is_fixed or self._wanted is not None)
        self.title.setReadOnly(self.editor.isReadOnly() or self.open.page.file is not None)

    def _arrange(self) -> None:
        mode = _READ if self.open.is_fixed else self.modes.current
        has_two_versions = bool(self.open.other and self.open.other.note_id)
        if self.open.is_stuck:
            mode = _BOTH
        for part in (self._writing, self.editor):
            part.setVisible(mode != _READ)
        self._reading.setVisible(mode != _WRITE and not has_two_versions)
        for part in (self._mine, self.ways_out.other_version):
            part.setVisible(has_two_versions)
        self.modes.setVisible(not self.open.is_fixed)
        self.edit_button.setVisible(not (self.open.page.is_editable or self._session.is_read_only))
        self.map_button.setEnabled(self.open.entity is not None)
        self._sheet.setMaximumWidth(2 * _READABLE_WIDTH if mode == _BOTH else _READABLE_WIDTH)
        if mode == _READ:
            self._sheet.setFocusProxy(self.preview)
        else:
            self._sheet.setFocusProxy(self.editor if self.open.entity else self.title)
        self._allow_typing()
        self.find_bar.refresh()
        self.ways_out.refresh()

    async def _go_on(self) -> None:
        await self.save()
        self.refresh()
        self._sheet.setFocus()

    async def _paste(self, images: list[QImage | Path]) -> None:
        """The lock keeps the page from turning between an image's saving and its link."""
        files = await asyncio.to_thread(lambda: list(map(as_file, images)))
        async with self.open.lock:
            if self.editor.isReadOnly():
                return
            if not self.open.page.note_id:
                await self.open.save(" ".join(self.title.text().split()) or None, self.editor.text())
            for number, (name, content) in enumerate(files):
                markdown = await page_files.paste_image(self._session, self.open.page, name, content)
                self.editor.textCursor().insertText("\n" * bool(number) + markdown)

    def _switch_mode(self) -> None:
        is_reading = self.modes.current == _READ
        if not is_reading:
            self._writing_mode = self.modes.current
        self.modes.buttons[self._writing_mode if is_reading else _READ].setChecked(True)
        (self.preview if self.editor.isHidden() else self.editor).setFocus()

    def _scroll_along(self) -> None:
        """The preview keeps up with whoever is writing."""
        writing, reading = self.editor.verticalScrollBar(), self.preview.verticalScrollBar()
        if self.editor.hasFocus() and self._wanted is None and writing.maximum():
            reading.setValue(reading.maximum() * writing.value() // writing.maximum())

    def _tell(self, text: str, role: str = "muted") -> None:
        set_role(self.state, role)
        self.state.setText(text)

    def _count_backlinks(self, count: int) -> None:
        self.sides.backlinks_button.setText(f"{count:,}")

    def _begin_finding(self) -> None:
        self.sides.uncover_page()
        self.find_bar.begin()
