"""Puts nodes where their file drew them."""

import asyncio
from collections.abc import Mapping

import numpy as np
from scipy.spatial import KDTree

from khive_desktop.gui.api import transfer
from khive_desktop.gui.features.map.arranger import Arranger
from khive_desktop.gui.state.camera import Pair, Points, bounds
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput

_GAP = 4
_WIDEST = 10_000
_SAMPLED = 5000


async def take_positions(session: Session, arranger: Arranger, given: Mapping[int, Pair] | None = None) -> None:
    """By default, those of all the shown nodes that have one."""
    given = await transfer.own_positions(session) if given is None else given
    view = session.view
    rows = view.graph.nodes.locate(given)
    is_shown = (rows >= 0) & view.shown[rows]
    seqs, xy = np.fromiter(given, np.int64)[is_shown], np.array(list(given.values())).reshape(-1, 2)[is_shown]
    if len(xy) < 2 or not np.ptp(xy, axis=0).any():
        raise InvalidInput("these nodes have no positions from a file, nor properties called x and y")
    others = view.places.xy[view.places.placed & ~view.nodes_named(seqs)]
    arranger.put(seqs, await asyncio.to_thread(_fitted, xy, others))


def _fitted(xy: Points, others: Points) -> Points:
    """The same shape, with neighbours about as far apart as a layout has them, and clear of the `others`."""
    distinct = np.unique(xy, axis=0)
    nearest = KDTree(distinct).query(distinct[:: len(distinct) // _SAMPLED + 1], k=[2])[0]
    xy = (xy - xy.mean(axis=0)) / max(float(np.median(nearest)), float(np.ptp(xy, axis=0).max()) / _WIDEST)
    if len(others):
        (_, top), (right, bottom) = bounds(others)
        xy += (right + _GAP - xy[:, 0].min(), (top + bottom) / 2)
    return np.asarray(xy, np.float32)
