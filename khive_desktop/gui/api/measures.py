"""The reads behind measures."""

import numpy as np
from numpy.typing import NDArray

from khive_desktop.gui.api.core import Core
from khive_desktop.model.graph import Edges
from khive_desktop.store import weights


async def given_weights(core: Core, edges: Edges) -> NDArray[np.float64]:
    return await core.read(lambda reader: weights.given_weights(reader, edges))
