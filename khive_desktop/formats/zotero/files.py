"""Where an attachment's PDF is, and what its annotations mark in it."""

from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

import orjson

from khive_desktop.formats.html_text import without_markup
from khive_desktop.formats.zotero.items import Annotation, File, Item
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.highlights import HEX_COLOUR, Box, Highlight, Style
from khive_desktop.model.pdfs import MAX_PDF_PAGES, PDF_TYPE

_STORED = "storage:"
_RELATIVE = "attachments:"
# 3 is an image, 4 is ink, and 6 is text written on the page.
_STYLES: dict[int, Style] = {1: "highlight", 2: "note", 3: "area", 4: "area", 5: "underline", 6: "note"}


def is_pdf(file: File) -> bool:
    return bool(file.path) and (file.content_type == PDF_TYPE or file.path.lower().endswith(".pdf"))


def file_name(file: File) -> str:
    """The library may come from Windows, whose paths take either slash."""
    return PureWindowsPath(file.path.removeprefix(_STORED).removeprefix(_RELATIVE)).name


def path_of(item: Item, file: File, folder: Path, base: Path | None) -> Path:
    """`base` is the folder that linked files may be relative to."""
    if file.path.startswith(_STORED):
        return _inside(folder / "storage", f"{item.key}/{file.path.removeprefix(_STORED)}")
    if not file.path.startswith(_RELATIVE):
        if not Path(file.path).is_absolute():
            raise InvalidInput(f"it is linked to {file.path}, on another computer")
        return Path(file.path)
    if base is None:
        raise InvalidInput("it is linked below a base directory, and Zotero's settings on this computer name none")
    return _inside(base, file.path.removeprefix(_RELATIVE).replace("\\", "/"))


def _inside(folder: Path, relative: str) -> Path:
    """Any member of a group may have named the file."""
    if ".." in Path(relative).parts or Path(relative).anchor:
        raise InvalidInput(f"its path leads out of {folder}")
    return folder / relative


def highlight_in(item: Item, annotation: Annotation, content_ref: str) -> Highlight:
    """It has no boxes if its position is not one in a PDF."""
    colour = annotation.colour.lower()
    return Highlight(
        content_ref,
        _boxes(annotation.position),
        quote=without_markup(annotation.text),
        comment="\n".join(map(without_markup, annotation.comment.splitlines())),
        colour=colour if HEX_COLOUR.fullmatch(colour) else "yellow",
        style=_STYLES.get(annotation.type, "note"),
        label=annotation.page_label,
        origin=item.address,
    )


def _boxes(position: str) -> tuple[Box, ...]:
    """Its pages count from 0, and its rectangles are in the PDF's own coordinates, as ours are."""
    with suppress(ValueError, TypeError, LookupError):
        place: Any = orjson.loads(position)
        page = int(place["pageIndex"]) + 1
        shapes = [(page, shape) for shape in place.get("rects") or place["paths"]]
        shapes += ((page + 1, shape) for shape in place.get("nextPageRects") or ())
        return tuple(_around(number, [*map(float, shape)]) for number, shape in shapes if 0 < page <= MAX_PDF_PAGES)
    return ()


def _around(page: int, points: list[float]) -> Box:
    """A rectangle is two points, and a stroke of ink many, with x and y in turn."""
    across, up = points[::2], points[1::2]
    return Box(page, min(across), min(up), max(across), max(up))
