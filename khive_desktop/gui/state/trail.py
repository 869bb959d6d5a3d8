"""The way back: through what the user has looked at, and through the moves of nodes."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from khive_desktop.gui.state.arrangement import Arrangement
from khive_desktop.gui.state.camera import Camera
from khive_desktop.model.graph import Seqs

STEPS_KEPT = 30


@dataclass(frozen=True)
class Stop:
    """What was shown at one moment. Positions and pins stay with the arrangement, so going back undoes no move."""

    arrangement: Arrangement
    seq: Seqs
    flags: NDArray[np.uint8]
    camera: Camera | None
    selection: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Move:
    """Where some nodes were before they were dragged or laid out."""

    arrangement: Arrangement
    seq: Seqs
    xy: NDArray[np.float32]
    by_force: bool


class Trail:
    def __init__(self) -> None:
        self.behind: deque[Stop] = deque(maxlen=STEPS_KEPT)
        self.ahead: list[Stop] = []

    def leave(self, here: Stop) -> None:
        self.behind.append(here)
        self.ahead.clear()

    def back(self, here: Stop) -> Stop:
        self.ahead.append(here)
        return self.behind.pop()

    def forward(self, here: Stop) -> Stop:
        self.behind.append(here)
        return self.ahead.pop()
