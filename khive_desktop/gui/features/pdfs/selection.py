"""The words that are selected, which may run over several pages."""

from typing import NamedTuple

from khive_desktop.formats.pdf.page_text import PageText
from khive_desktop.gui.features.pdfs.supply import Supply
from khive_desktop.model.highlights import Box, Highlight


class Gap(NamedTuple):
    """Before the character with this number."""

    page: int
    at: int


class Selection(NamedTuple):
    start: Gap
    end: Gap

    def span_in(self, text: PageText) -> tuple[int, int]:
        if not self.start.page <= text.page <= self.end.page:
            return 0, 0
        first = self.start.at if text.page == self.start.page else 0
        return first, self.end.at if text.page == self.end.page else len(text.text)

    async def as_highlight(self, supply: Supply) -> Highlight:
        """With no `file`, and with no boxes if only gaps are selected."""
        boxes: list[Box] = []
        pieces = []
        for page in range(self.start.page, self.end.page + 1):
            text = await supply.text_of(page)
            start, end = self.span_in(text)
            boxes += text.boxes(start, end)
            pieces.append(text.quoted(text.text[start:end]))
        return Highlight("", tuple(boxes), " ".join(filter(None, pieces)), offset=self.start.at)
