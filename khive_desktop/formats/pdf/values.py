"""What the child process says of a PDF. Pages count from 1."""

from typing import NamedTuple

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.highlights import Box, Highlight

#: Takes a page's own coordinates to points from the top left corner of the page as it is shown: a, b, c, d, e, f.
Matrix = tuple[float, float, float, float, float, float]


class NeedsPassword(InvalidInput):
    """None was given, or a wrong one."""


class Destination(NamedTuple):
    """`top` is in the page's own coordinates."""

    page: int
    top: float | None = None


class Heading(NamedTuple):
    level: int
    title: str
    destination: Destination | None


class Link(NamedTuple):
    """It leads to a place in the file, or to an address."""

    box: Box
    target: Destination | str


class Contents(NamedTuple):
    """For each page, its width and height as it is shown, and its printed number or ""."""

    sizes: list[tuple[float, float]]
    labels: list[str]


class Tile(NamedTuple):
    """A part of a page that is drawn `full_width` by `full_height` pixels large."""

    page: int
    full_width: int
    full_height: int
    left: int
    top: int
    width: int
    height: int


class PageWords(NamedTuple):
    """A page's text, and the form in which it is indexed."""

    text: str
    indexed: str


class Front(NamedTuple):
    """What may tell which work a file is: its first page, the largest words on that, and its metadata."""

    text: str
    headline: str
    metadata: dict[str, str]


class Annotation(NamedTuple):
    """One that is in the file. Its highlight has no `file` yet. `name` is its id there, if it has one."""

    highlight: Highlight
    name: str
