"""What a view remembers, so that Back and "Undo move" can return to it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from khive_desktop.gui.state.arrangement import Arrangement
from khive_desktop.gui.state.camera import Camera
from khive_desktop.model.graph import Seqs


@dataclass(frozen=True)
class Outlook:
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
