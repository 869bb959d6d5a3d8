"""A page to turn to, and where in it."""

from dataclasses import dataclass
from typing import NamedTuple

# Qt lays text out on the GUI thread, so a long page is shown in helpings.
FIRST_CHARACTERS = 60_000


class Spot(NamedTuple):
    """A character of the rendered text, and how far below the top of the view it stands. It holds at any width."""

    character: int
    height: int


class Position(NamedTuple):
    """How a page was left. With no `spot`, its preview was at the top."""

    spot: Spot | None = None
    characters_shown: int = FIRST_CHARACTERS
    cursor: int = 0
    editor_scrolled: int = 0


@dataclass
class Passage:
    """With no `seq`, a new page; with no `note_id`, the entity's first. It opens at one of the last three, if given."""

    seq: int | None = None
    note_id: str = ""
    position: Position | None = None
    anchor: str | None = None
    sought: str = ""

    def leads_to(self, seq: int | None, note_id: str) -> bool:
        return self.seq is not None and self.seq == seq and self.note_id in ("", note_id)
