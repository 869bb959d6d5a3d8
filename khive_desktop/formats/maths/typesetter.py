"""Has formulas set in a process of its own: that is slow Python, and a short formula can be made to take hours."""

import pickle
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from khive_desktop.processes import Child

#: What stands in a drawing for the colour of the text.
INK = "#010203"
#: The size of the letters, in a drawing's units.
EM = 16

_PATIENCE_SECONDS = 3.0


class Formula(NamedTuple):
    source: str
    is_display: bool


class Typeset(NamedTuple):
    """`depth` is how much of its height lies below the baseline."""

    svg: str
    width: float
    height: float
    depth: float


class Typesetter:
    """Its process starts with the first formula, which takes a third of a second. Keep it off the GUI thread."""

    def __init__(self) -> None:
        self._child: Child | None = None
        self._turn = threading.Lock()
        self._is_closed = False

    def each(self, formulas: Sequence[Formula]) -> Iterator[Typeset | None]:
        """In order, and None for one that cannot be set. Take them all."""
        with self._turn:
            is_sent = False
            for done in range(len(formulas)):
                typeset = None
                if not self._is_closed:
                    try:
                        child = self._started()
                        if not is_sent:
                            child.send(pickle.dumps(formulas[done:]))
                        is_sent = True
                        typeset = _next_from(child)
                    except (EOFError, OSError, pickle.UnpicklingError):
                        is_sent = False
                        self._end()
                yield typeset

    def warm_up(self) -> None:
        list(self.each([Formula("x", is_display=False)]))

    def close(self) -> None:
        self._is_closed = True
        if child := self._child:
            child.process.kill()
        with self._turn:
            self._end()

    def _started(self) -> Child:
        if self._child is None:
            self._child = Child("khive_desktop.formats.maths.setting")
            self._child.receive()
        return self._child

    def _end(self) -> None:
        if self._child:
            with suppress(OSError):
                self._child.kill()
        self._child = None


def _next_from(child: Child) -> Typeset | None:
    deadline = threading.Timer(_PATIENCE_SECONDS, child.process.kill)
    deadline.start()
    try:
        typeset: Typeset | None = child.receive()[1]
        return typeset
    finally:
        deadline.cancel()
