"""Finds words in the open PDF."""

from bisect import bisect_left
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from khive_desktop.formats.pdf.page_text import PageText
from khive_desktop.gui.api.pdf_document import MOST_FOUND, spans_in
from khive_desktop.gui.features.pdfs.selection import Gap, Selection
from khive_desktop.gui.features.pdfs.view import PdfView
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import announce, bind_key, icon_button, label, row
from khive_desktop.gui.state.background import Background
from khive_desktop.model.highlights import Box


class FindBar(QWidget):
    def __init__(self, view: PdfView, background: Background) -> None:
        super().__init__()
        self._view = view
        self._background = background
        self._sought = ""
        #: After a search whose words do not stand in a row, each of them is a match.
        self._by_words = False
        self._matches: list[tuple[int, int]] = []
        self._at = 0
        self._boxes: dict[int, list[list[Box]]] = {}
        self.line = QLineEdit(placeholderText="Find in the PDF", maxLength=500)
        self.line.setAccessibleName("Find in the PDF")
        self.count = label(role="muted")
        buttons = (
            ("Previous match", "chevron-up", "Shift+Return", partial(self.step, -1)),
            ("Next match", "chevron-down", "Return", partial(self.step, 1)),
            ("Select the match and stop finding", "close", "Esc", self._end),
        )
        shown = (icon_button(name, icon, act) for name, icon, _, act in buttons)
        self.setLayout(row(self.line, self.count, *shown, gap=GAP_S, margin=GAP_S))
        for name, _, keys, act in buttons:
            bind_key(self.line, keys, act, name)
        self.line.textEdited.connect(lambda sought: background.latest(self, self._find(sought, view.page)))
        view.found = self._found_on
        self.hide()

    def begin(self) -> None:
        self.show()
        self.line.setFocus()
        self.line.selectAll()

    async def look_for(self, words: str, page: int) -> None:
        """What a search found on this page."""
        assert self._view.supply
        text = await self._view.supply.text_of(page)
        self.line.setText(words)
        self.show()
        await self._find(words, page, by_words=not spans_in(text.text, words, by_words=False))

    def put_away(self) -> None:
        self._background.cancel(self)
        self.line.clear()
        self.count.clear()
        self._take("", [], by_words=False)
        self.hide()

    def step(self, by: int) -> None:
        if self._matches:
            self._at = (self._at + by) % len(self._matches)
            self._background.latest(self, self._show_match())

    async def _find(self, sought: str, page: int, *, by_words: bool = False) -> None:
        if (supply := self._view.supply) is None:
            return
        self._take(sought, await supply.document.find(sought, by_words=by_words), by_words=by_words)
        if self._matches:
            self._at = bisect_left(self._matches, (page, 0)) % len(self._matches)
            await self._show_match()
        else:
            self._say("" if not sought.strip() else "Not found" if await supply.document.texts() else "It has no text")

    def _take(self, sought: str, matches: list[tuple[int, int]], *, by_words: bool) -> None:
        self._sought = sought
        self._by_words = by_words
        self._matches = matches
        self._boxes = {}
        self._view.viewport().update()

    async def _show_match(self) -> None:
        assert self._view.supply
        total = len(self._matches)
        self._say(f"{self._at + 1:,} of {total:,}{'+' if total == MOST_FOUND else ''}")
        text = await self._view.supply.text_of(self._matches[self._at][0])
        if boxes := self._found_on(text)[1]:
            self._view.bring_into_sight(self._view.rect_round(text, boxes))
        else:
            self._view.go_to(text.page)
        self._view.viewport().update()

    def _say(self, words: str) -> None:
        self.count.setText(words)
        announce(self, words)

    def _found_on(self, text: PageText) -> tuple[list[Box], list[Box]]:
        if not self._matches:
            return [], []
        if text.page not in self._boxes:
            spans = spans_in(text.text, self._sought, by_words=self._by_words)
            self._boxes[text.page] = [text.boxes(*span) for span in spans]
        others: list[Box] = []
        current: list[Box] = []
        for nth, boxes in enumerate(self._boxes[text.page]):
            (current if (text.page, nth) == self._matches[self._at] else others).extend(boxes)
        return others, current

    def _end(self) -> None:
        """The match stays selected, which is how the keyboard alone highlights."""
        view = self._view
        page, nth = self._matches[self._at] if self._matches else (0, 0)
        if view.supply and (text := view.supply.texts.get(page)):
            for start, end in spans_in(text.text, self._sought, by_words=self._by_words)[nth : nth + 1]:
                view.selection = Selection(Gap(page, start), Gap(page, end))
        self.put_away()
        view.setFocus()
