"""The one way back, through all that the user has looked at: the map, the places and the pages."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from psygnal import Signal

STEPS_KEPT = 30

#: Puts one part of the window back as it was.
Return = Callable[[], object]
Stop = list[Return]


class Trail:
    """The stops `behind` the present and `ahead` of it. Each part of the window remembers its own share of a stop."""

    changed = Signal()

    def __init__(self) -> None:
        self.behind: deque[Stop] = deque(maxlen=STEPS_KEPT)
        self.ahead: list[Stop] = []
        self.is_retracing = False
        self._parts: list[Callable[[], Return]] = []
        self._is_marked = False

    def take_along(self, remember: Callable[[], Return]) -> None:
        """At each stop, `remember` gives the way to return to it."""
        self._parts.append(remember)

    def mark(self) -> None:
        """Makes the present a stop that `go_back` returns to."""
        if not (self._is_marked or self.is_retracing):
            self.behind.append(self._here())
            self.ahead.clear()
            self.changed.emit()

    @contextmanager
    def one_step(self) -> Iterator[None]:
        """However many parts move inside, Back undoes it all at once."""
        self.mark()
        was_marked = self._is_marked
        self._is_marked = True
        try:
            yield
        finally:
            self._is_marked = was_marked

    def go_back(self) -> None:
        if self.behind:
            self.ahead.append(self._here())
            self._return_to(self.behind.pop())

    def go_forward(self) -> None:
        if self.ahead:
            self.behind.append(self._here())
            self._return_to(self.ahead.pop())

    def clear(self) -> None:
        self.behind.clear()
        self.ahead.clear()
        self.changed.emit()

    def _here(self) -> Stop:
        return [remember() for remember in self._parts]

    def _return_to(self, stop: Stop) -> None:
        self.is_retracing = True
        try:
            for put_back in stop:
                put_back()
        finally:
            self.is_retracing = False
        self.changed.emit()
