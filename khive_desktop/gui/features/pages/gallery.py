"""Makes the images and formulas of pages ready to draw, off the GUI thread, and keeps the latest in memory."""

import asyncio
import math
import time
from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage

from khive_desktop.formats.markdown_parts import Image, Picture
from khive_desktop.formats.maths.typesetter import EM, INK, Formula, Typeset, Typesetter
from khive_desktop.gui.api import attachments, pages
from khive_desktop.gui.api.page_files import FolderImages, bytes_of_image
from khive_desktop.gui.kit.previews import image_of, plain_drawing
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import KhiveError

#: The most that a page's pictures may take once decoded, and so the most that is kept.
MOST_BYTES = 256 * 2**20

_BOX = QSize(760, 4000)
_MOST_KEPT = 5000
_LISTING_SECONDS = 1.0
# The letters of the maths font are small for their size.
_MATHS_SCALE = 1.15


class Look(NamedTuple):
    """The text's colour, size and height of an x, and how many of the screen's pixels go to one of Qt's."""

    ink: str
    em: float
    x_height: float
    sharpness: float


Drawn = dict[Picture, QImage]


def _formula_image(typeset: Typeset, look: Look, *, is_display: bool) -> QImage:
    scale = _MATHS_SCALE * look.em / EM * look.sharpness
    size = QSize(max(round(typeset.width * scale), 1), max(round(typeset.height * scale), 1))
    image = plain_drawing(typeset.svg.replace(INK, look.ink).encode(), size)
    image.convertTo(QImage.Format.Format_ARGB32_Premultiplied)
    if not is_display:
        # Qt can only centre a picture, on a line a quarter of an x above the baseline. Margins put that line there.
        above = round((typeset.height - typeset.depth) * scale - look.x_height / 4 * look.sharpness)
        half = math.ceil(max(above, size.height() - above) / look.sharpness) * look.sharpness
        image = image.copy(0, above - round(half), size.width(), round(2 * half))
    image.setDevicePixelRatio(look.sharpness)
    return image


class Gallery:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._typesetter = Typesetter()
        # The oldest first. None is what could not be drawn.
        self._kept: dict[Hashable, QImage | None] = {}
        self._bytes = 0
        self._has_shown_maths = False
        self._listings: dict[str, tuple[float, FolderImages]] = {}

    async def warm_up(self) -> None:
        """Only for a user who has read maths before, since the typesetter costs memory."""
        if await pages.has_shown_maths(self._session):
            await asyncio.to_thread(self._typesetter.warm_up)

    async def close(self) -> None:
        if self._has_shown_maths and not self._session.is_read_only:
            with suppress(KhiveError):
                await pages.note_shown_maths(self._session)
        await asyncio.to_thread(self._typesetter.close)

    async def load(self, pictures: Sequence[Picture], look: Look) -> Drawn:
        """Those that can be drawn."""
        formulas = [each for each in pictures if isinstance(each, Formula)]
        images = [each for each in pictures if isinstance(each, Image)]
        drawn = await self._formulas(formulas, look)
        files = await asyncio.to_thread(lambda: [self._file_of(image) for image in images]) if images else []
        for image, file in zip(images, files, strict=True):
            if decoded := await self._image(image, file, look.sharpness):
                drawn[image] = decoded
        return drawn

    async def _formulas(self, formulas: list[Formula], look: Look) -> Drawn:
        found = {each: self._kept[each, look] for each in formulas if (each, look) in self._kept}
        if new := [each for each in formulas if each not in found]:
            work = asyncio.ensure_future(self._set(new, look))
            # If the page is drawn again meanwhile, what was set is still wanted.
            found |= await asyncio.shield(work)
        return {formula: image for formula, image in found.items() if image}

    async def _set(self, formulas: list[Formula], look: Look) -> dict[Formula, QImage | None]:
        def draw() -> dict[Formula, QImage | None]:
            return {
                formula: typeset and _formula_image(typeset, look, is_display=formula.is_display)
                for formula, typeset in zip(formulas, self._typesetter.each(formulas), strict=True)
            }

        made = await asyncio.to_thread(draw)
        self._has_shown_maths |= any(made.values())
        for formula, image in made.items():
            self._keep((formula, look), image)
        return made

    def _file_of(self, image: Image) -> tuple[Path, int] | None:
        """With the time of its last change. A folder is listed again only for an image that it did not have."""
        if not image.root:
            return None
        listed_at, listing = self._listings.get(image.root, (-math.inf, None))
        file = listing and listing.find(image.name, image.page_path)
        if file is None and time.monotonic() - listed_at > _LISTING_SECONDS:
            listing = FolderImages(image.root)
            file = listing.find(image.name, image.page_path)
            self._listings[image.root] = time.monotonic(), listing
        with suppress(OSError):
            return (file, file.stat().st_ctime_ns) if file else None
        return None

    async def _image(self, image: Image, file: tuple[Path, int] | None, sharpness: float) -> QImage | None:
        key = (file or (image.attachment and image.attachment.content_ref), sharpness)
        if key in self._kept:
            return self._kept[key]
        decode = partial(image_of, box=_BOX * sharpness, sharpness=sharpness)
        decoded = None
        if file:
            decoded = await asyncio.to_thread(lambda: decode(bytes_of_image(file[0]) or b""))
        elif image.attachment:
            with suppress(KhiveError):
                decoded = await attachments.work_on_content(
                    self._session, image.attachment, lambda held: decode(bytes(held))
                )
        self._keep(key, decoded)
        return decoded

    def _keep(self, key: Hashable, image: QImage | None) -> None:
        if key not in self._kept:
            self._kept[key] = image
            self._bytes += image.sizeInBytes() if image else 0
        while self._bytes > MOST_BYTES or len(self._kept) > _MOST_KEPT:
            oldest = self._kept.pop(next(iter(self._kept)))
            self._bytes -= oldest.sizeInBytes() if oldest else 0
