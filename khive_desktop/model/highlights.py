"""A highlight is a note that annotates a paper. Its content is the quoted words, a blank line and the comment."""

import re
from typing import Any, Literal, NamedTuple, get_args

from khive_desktop.model.records import Note, Record
from khive_desktop.model.values import Json

HIGHLIGHT = "highlight"
#: Holds `file`, the PDF's content_ref, the `boxes`, and any `origin` and `offset`.
PLACE_PROPERTY = "khive:place"

#: A `note` is a sticky note, and an `area` a frame round a figure.
Style = Literal["highlight", "underline", "squiggle", "strikeout", "note", "area"]
STYLES: tuple[Style, ...] = get_args(Style)
#: Zotero's, so that the meaning which a reader has given to each carries over. Any other is stored as `#rrggbb`.
COLOURS = {
    "yellow": "#ffd400",
    "red": "#ff6666",
    "green": "#5fb236",
    "blue": "#2ea8e5",
    "purple": "#a28ae5",
    "magenta": "#e56eee",
    "orange": "#f19837",
    "grey": "#aaaaaa",
}
HEX_COLOUR = re.compile("#[0-9a-f]{6}")

_COLOUR_NAMES = {code: name for name, code in COLOURS.items()}
_QUOTE = re.compile(r"“([^\n]*)”[ \t]*(?:\n\s*|\Z)")
_WORDLESS = re.compile(r"\(Marked on page [^\n]*\)")
_FARTHEST = 1e6


class Box(NamedTuple):
    """On a page that counts from 1, in the PDF's own coordinates: points, upwards, before the page is rotated."""

    page: int
    left: float
    bottom: float
    right: float
    top: float

    @property
    def is_sound(self) -> bool:
        return all(isinstance(each, int | float) and abs(each) < _FARTHEST for each in self) and self.page >= 1


class Highlight(NamedTuple):
    """`boxes` has one for each line. `label` is the page's number as it is printed, where that differs.

    `origin` names the annotation that it was made from, in the file or in another program. `offset` counts the
    characters before it on its page, which puts highlights in reading order.
    """

    file: str
    boxes: tuple[Box, ...]
    quote: str = ""
    comment: str = ""
    colour: str = "yellow"
    style: Style = "highlight"
    label: str = ""
    origin: str = ""
    offset: int = 0

    @property
    def page(self) -> int:
        return self.boxes[0].page

    @property
    def order(self) -> tuple[int, int, float]:
        return self.page, self.offset, -self.boxes[0].top

    @property
    def printed_page(self) -> str:
        return self.label or str(self.page)

    @property
    def hex_colour(self) -> str:
        return self.colour if HEX_COLOUR.fullmatch(self.colour) else COLOURS.get(self.colour, COLOURS["yellow"])

    def content(self) -> str:
        quote = " ".join(self.quote.split())
        parts = (f"“{quote}”" if quote else "", self.comment.strip())
        return "\n\n".join(filter(None, parts)) or f"(Marked on page {self.printed_page})"

    def properties(self) -> Json:
        place: Json = {
            "file": self.file,
            "boxes": [[box.page, *(round(at, 2) for at in box[1:])] for box in self.boxes],
        }
        if self.origin:
            place["origin"] = self.origin
        if self.offset:
            place["offset"] = self.offset
        colour = _COLOUR_NAMES.get(self.colour.lower(), self.colour.lower())
        return {"page": self.printed_page, "colour": colour, "style": self.style, PLACE_PROPERTY: place}


def _box(stored: Any) -> Box | None:
    if not (isinstance(stored, list) and len(stored) == len(Box._fields)):
        return None
    return Box(int(stored[0]), *stored[1:]) if Box(*stored).is_sound else None


def origin_in_file(page: int, index: int) -> str:
    """Of a PDF's own annotation. A stored file never changes, so its place there names it."""
    return f"file {page} {index}"


def highlight_of(record: Record | None) -> Highlight | None:
    """None unless it is a note with a place. Anybody may have edited it, so nothing is taken on trust."""
    if not isinstance(record, Note):
        return None
    properties = record.properties or {}
    place = properties.get(PLACE_PROPERTY)
    if not (isinstance(place, dict) and isinstance(place.get("boxes"), list)):
        return None
    boxes = tuple(filter(None, map(_box, place["boxes"])))
    if not boxes:
        return None
    quote = _QUOTE.match(record.content)
    comment = record.content[quote.end() :] if quote else record.content
    label = str(properties.get("page") or "")
    return Highlight(
        str(place.get("file", "")),
        boxes,
        quote[1] if quote else "",
        "" if _WORDLESS.fullmatch(comment) else comment,
        str(properties.get("colour", "yellow")),
        properties["style"] if properties.get("style") in STYLES else "highlight",
        "" if label == str(boxes[0].page) else label,
        str(place.get("origin", "")),
        place["offset"] if isinstance(place.get("offset"), int) else 0,
    )
