"""psygnal's signals, which also answer to `subscribe`."""

from collections.abc import Callable
from functools import partial
from typing import cast

import psygnal


class Event(psygnal.SignalInstance):
    def subscribe(self, listener: Callable[[], object]) -> Callable[[], None]:
        """Returns the function that ends the subscription."""
        self.connect(listener)
        return partial(self.disconnect, listener)


def Signal(*types: type) -> Event:
    return cast("Event", psygnal.Signal(*types, signal_instance_class=Event))
