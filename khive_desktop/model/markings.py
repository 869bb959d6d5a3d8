"""What a view has on its ground besides records: frames and free text, in world units."""

from typing import Literal, NamedTuple

MOST_CHARACTERS = 2000
MOST_MARKINGS = 500


class Marking(NamedTuple):
    """`x` and `y` are its top left corner. A frame's `text` is its title, and free text has no size of its own."""

    sort: Literal["frame", "text"]
    text: str
    x: float
    y: float
    width: float = 0.0
    height: float = 0.0
    #: "#rrggbb", or "" for none.
    colour: str = ""

    @property
    def is_frame(self) -> bool:
        return self.sort == "frame"

    def holds(self, other: "Marking") -> bool:
        across = self.x <= other.x <= self.x + self.width - other.width
        return self.is_frame and across and self.y <= other.y <= self.y + self.height - other.height
