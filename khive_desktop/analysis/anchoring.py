"""Fits a fresh layout to the picture that it replaces, and to the nodes pinned there."""

import numpy as np
from scipy.sparse import diags_array
from scipy.sparse.linalg import cg

from khive_desktop.analysis.arrays import Checkpoint, Ints, Matrix, Points, group_mean
from khive_desktop.analysis.packing import pack
from khive_desktop.analysis.spacing import separate
from khive_desktop.model.graph import Mask

_GAP = 0.9
_MARGIN = 3.0
# How strongly a node keeps to its fresh place, against one edge's pull towards a pin.
_INERTIA = 0.05
_SOLVER_STEPS = 40


def facing(points: Points, start: Points) -> Points:
    """Mirror and move the drawing to lie as near to `start` as it can. `start` is NaN where unknown."""
    known = np.isfinite(start)
    if not known.any():
        return points
    points, centre = points - points[known].mean(), start[known].mean()
    old = start[known] - centre
    x = points.real if points.real[known] @ old.real >= 0 else -points.real
    y = points.imag if points.imag[known] @ old.imag >= 0 else -points.imag
    return np.asarray(x + 1j * y + centre)


def pinned(points: Points, links: Matrix, component: Ints, start: Points, fixed: Mask) -> Points:
    """Carry each component that has pins to them. The others are packed beside those."""
    shift = group_mean(component[fixed], (start - points)[fixed], component.max() + 1)
    points = np.asarray(points + shift[component])
    # What is left of each pin's offset fades along the edges.
    offset, free = np.where(fixed, start - points, 0), np.flatnonzero(~fixed)
    if len(free):
        stiffness = np.diff(links.indptr)[free] + _INERTIA
        system = (diags_array(stiffness) - links[free][:, free]).astype(complex)
        offset[free] = cg(system, (links @ offset)[free], maxiter=_SOLVER_STEPS, M=diags_array(1 / stiffness))[0]
    points += offset
    held = np.isin(component, component[fixed])
    if not held.all():
        rest = pack(points[~held], np.unique(component[~held], return_inverse=True)[1])
        beside = points[held].real.max() + _MARGIN - rest.real.min()
        points[~held] = rest + beside + 1j * points[held].imag.mean()
    return points


def settled(points: Points, start: Points, fixed: Mask, checkpoint: Checkpoint) -> Points:
    """Part the nodes that pinning has pressed together."""
    return separate(np.where(fixed, start, points), _GAP, checkpoint, fixed)
