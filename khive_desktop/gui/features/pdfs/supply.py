"""Fetches the pictures and the text of the pages in sight and near it, and lets go of the rest."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QImage

from khive_desktop.formats.pdf.page_text import PageText
from khive_desktop.formats.pdf.values import Tile
from khive_desktop.gui.api.pdf_document import PdfDocument
from khive_desktop.gui.state.background import Background
from khive_desktop.model.errors import InvalidInput

_TEXTS_KEPT = 24


class Supply:
    """`arrived` is called after each. `faults` says of a page why it cannot be shown."""

    def __init__(self, document: PdfDocument, background: Background, arrived: Callable[[], object]) -> None:
        self.document = document
        self.pictures: dict[Tile, QImage] = {}
        self.texts: dict[int, PageText] = {}
        self.faults: dict[int, str] = {}
        self._background = background
        self._arrived = arrived
        self._seen: Sequence[Tile] = ()
        self._near: Sequence[Tile] = ()

    def want(self, seen: Sequence[Tile], near: Sequence[Tile]) -> None:
        self._seen = seen
        self._near = near
        self._let_go()
        if self._next() is not None:
            self._background.again(self, self._fetch)

    async def text_of(self, page: int) -> PageText:
        if page not in self.texts:
            text = await self.document.page_text(page)
            if len(self.texts) >= _TEXTS_KEPT:
                in_use = {tile.page for tile in (*self._seen, *self._near)}
                self.texts = {number: each for number, each in self.texts.items() if number in in_use}
            self.texts[page] = text
        return self.texts[page]

    def stop(self) -> None:
        self._background.cancel(self)

    def _next(self) -> Tile | int | None:
        """A tile, or the number of a page whose text is wanted."""
        for tiles in (self._seen, self._near):
            sound = [tile for tile in tiles if tile.page not in self.faults]
            lacking: list[Tile | int] = [tile for tile in sound if tile not in self.pictures]
            lacking += (tile.page for tile in sound if tile.page not in self.texts)
            if lacking:
                return lacking[0]
        return None

    def _let_go(self) -> None:
        """Pictures at another scale stand in until those of their page have all come."""
        wanted = {*self._seen, *self._near}
        waiting = {tile.page: tile.full_width for tile in self._seen if tile not in self.pictures}
        self.pictures = {
            tile: picture
            for tile, picture in self.pictures.items()
            if tile in wanted or waiting.get(tile.page, tile.full_width) != tile.full_width
        }

    async def _fetch(self) -> None:
        while (wanted := self._next()) is not None:
            try:
                if isinstance(wanted, Tile):
                    pixels = await self.document.draw(wanted)
                    self.pictures[wanted] = QImage(pixels, wanted.width, wanted.height, QImage.Format.Format_RGB32)
                else:
                    await self.text_of(wanted)
            except InvalidInput as error:
                self.faults[wanted.page if isinstance(wanted, Tile) else wanted] = error.reason
            self._let_go()
            self._arrived()
