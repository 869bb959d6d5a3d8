"""Where the reading and the writing of a page stood."""

from typing import NamedTuple

# Qt lays text out on the GUI thread, so a long page is shown in helpings.
FIRST_CHARACTERS = 60_000


class Spot(NamedTuple):
    """A character of the rendered text, and how far below the top of the view it stands. It holds at any width."""

    character: int
    height: int


class Position(NamedTuple):
    """With no `spot`, the preview is at the top. With no `cursor`, that is below the front matter."""

    spot: Spot | None = None
    characters_shown: int = FIRST_CHARACTERS
    cursor: int | None = None
    editor_scrolled: int = 0


class Bookmark(NamedTuple):
    """The seq of a page's entity, and the id of the note that holds its text."""

    seq: int
    note_id: str
    position: Position | None = None
