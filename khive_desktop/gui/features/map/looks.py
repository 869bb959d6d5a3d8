"""How the Map draws each node, for a file that another program will draw."""

from collections.abc import Callable
from typing import Any

import numpy as np

from khive_desktop.gui.features.map.drawing.inks import Inks
from khive_desktop.gui.kit import theme
from khive_desktop.gui.state.view_model import GraphView

# In Gephi's units, in which its own layouts put neighbours some tens apart.
_SPACING = 40
_RADII = (5, 20)


def looks_of(view: GraphView) -> Callable[[], dict[str, list[Any]]]:
    """Takes them now. What it returns makes a column of each, aligned with the graph's nodes, on any thread."""
    scene, xy = view.scene, view.places.xy.astype(np.float64)
    inks = Inks.of(scene, theme.LIGHT)
    palette = np.array([colour.name() for colour in inks.colours], object)

    def columns() -> dict[str, list[Any]]:
        sizes, colours = np.full(len(xy), np.nan), np.full(len(xy), None, object)
        sizes[scene.rows] = np.interp(scene.bulk, (0, 1), _RADII)
        colours[scene.rows] = palette[inks.of_node]
        numbers = {"x": _SPACING * xy[:, 0], "y": -_SPACING * xy[:, 1], "size": sizes}
        rounded = {name: np.where(np.isnan(each), None, each.round(2).astype(object)) for name, each in numbers.items()}  # type: ignore[call-overload]
        return {name: each.tolist() for name, each in (rounded | {"colour": colours}).items()}

    return columns
