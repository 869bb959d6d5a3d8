"""What a view has on its ground besides records: frames, free text, and an axis of time. All are in world units."""

from typing import Literal, NamedTuple

MOST_CHARACTERS = 2000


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


class TimeAxis(NamedTuple):
    """A date lies at `x = (date - first) * year`, up to `last`. Dates are on the scale of `Date.start`."""

    first: float
    last: float
    year: float
