"""Small components, laid out by stress majorization over all pairs. Needs nothing compiled.

Arrays have a leading axis of drawings, so that many components, and several tries at each, share every numpy call.
"""

import numpy as np

from khive_desktop.analysis.arrays import Checkpoint, Floats, Ints, Matrix, Points, rows_of
from khive_desktop.model.graph import Mask

# Labels make a node wider than it is high, so the finished drawing is stretched by this much.
_STRETCH = 1.3
_GAP = 1.05
_EDGE_CLEARANCE = 0.45
_PAIRS_AT_ONCE = 150_000
_ROUGH_ROUNDS = 40
_FINE_ROUNDS = 60
_ROUNDS_A_SWAP = 4
# With more edges a node than this, crossings can't be avoided and aren't counted.
_SPARSE = 4


def stress_layout(
    links: Matrix, community: Ints, tries: int, random: np.random.Generator, checkpoint: Checkpoint
) -> Points:
    """Lay out components of one size. They lie one after another in `links`, and each has a row of `community`."""
    count, size = community.shape
    if size <= 2:
        return np.tile(np.arange(size) * 2.0 + 0j, count)
    linked = np.zeros((count * size, size), bool)
    linked[rows_of(links), links.indices % size] = True
    # Tiny components come in few shapes, and each shape is drawn once.
    packed = np.packbits(linked.reshape(count, -1), axis=1)
    _, first, shape_of = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True)
    shapes = linked.reshape(count, size, size)[first]
    at_once = max(1, _PAIRS_AT_ONCE // size**2)
    batches = (slice(at, at + at_once) for at in range(0, len(shapes), at_once))
    drawn = [_draw(shapes[batch], community[first[batch]], tries, random, checkpoint) for batch in batches]
    return np.concatenate(drawn)[shape_of].ravel()


def _draw(linked: Mask, community: Ints, tries: int, random: np.random.Generator, checkpoint: Checkpoint) -> Points:
    distance = _distances(linked, community)
    points = _majorize(_first_guesses(distance, tries, random), distance[:, None], checkpoint)
    best = [_least_tangled(*one) for one in zip(points, linked, distance, strict=True)] if tries > 1 else points[:, 0]
    points = _upright(np.array(best))
    growth = _growth_needed(points)
    points = _polish(points * growth[:, None], linked, distance * growth[:, None, None], checkpoint)
    return np.asarray(_STRETCH * points.real + 1j * points.imag)


def _distances(linked: Mask, community: Ints) -> Floats:
    """Shortest paths, with an edge the longer the more neighbours its ends don't share: groups part, hubs get room."""
    itself = np.eye(linked.shape[1], dtype=bool)
    around = (linked | itself).astype(np.float32)
    size = around.sum(2)
    unshared = size[:, :, None] + size[:, None, :] - 2 * around @ around
    # A chain or a mesh has communities too, but no hubs, and looks better even.
    at_hub = np.clip((np.maximum(size[:, :, None], size[:, None]) - 4) / 4, 0, 1)
    parts_communities = at_hub * (community[:, :, None] != community[:, None])
    length = (0.9 + 0.25 * np.sqrt(unshared)) * (1 + parts_communities)
    distance = np.where(linked, length, np.where(itself, 0, np.inf)).astype(np.float32)
    for via in range(linked.shape[1]):
        np.minimum(distance, distance[:, :, via, None] + distance[:, None, via, :], out=distance)
    return distance


def _first_guesses(distance: Floats, tries: int, random: np.random.Generator) -> Points:
    """Classical scaling, seen from its best side in the first try and from ever more random ones after it."""
    squared = distance**2
    squared -= squared.mean(1, keepdims=True)
    values, vectors = np.linalg.eigh(squared.mean(2, keepdims=True) - squared)
    axes = (vectors * np.sqrt(np.maximum(values, 0) / 2)[:, None])[:, :, ::-1][:, :, :8]
    views = random.normal(size=(tries, axes.shape[2], 2)) @ [1, 1j] * np.linspace(0.02, 1, tries)[:, None]
    views[:, :2] += np.array([1, 1j])
    points = views @ axes.transpose(0, 2, 1)
    return np.asarray(points + random.normal(0, 0.05, (*points.shape, 2)) @ [1, 1j], np.complex64)


def _lengths(points: Points) -> Floats:
    """All distances within each drawing, never quite 0."""
    x, y = np.ascontiguousarray(points.real), np.ascontiguousarray(points.imag)
    return np.asarray(np.sqrt((x[..., None] - x[..., None, :]) ** 2 + (y[..., None] - y[..., None, :]) ** 2 + 1e-6))


def _times(matrix: Floats, points: Points) -> Points:
    pairs = np.ascontiguousarray(points, np.complex64)[..., None].view(np.float32)
    return np.asarray(matrix @ pairs).view(np.complex64)[..., 0]


def _outwards(strength: Floats, points: Points) -> Points:
    """For each node, the sum over the others of `strength` times the vector from the other to it."""
    return np.asarray(strength.sum(-1) * points - _times(strength, points))


def _weights(distance: Floats, power: float) -> Floats:
    return np.asarray(np.where(distance > 0, distance, np.inf) ** -power)


def _majorize(points: Points, distance: Floats, checkpoint: Checkpoint) -> Points:
    weight = _weights(distance, 2)
    # The constant makes the Laplacian invertible, and keeps the drawing centred.
    inverse = np.linalg.inv(weight.sum(-1)[..., None] * np.eye(distance.shape[-1], dtype=np.float32) - weight + 0.1)
    pull, previous = weight * distance, points
    for _ in range(_ROUGH_ROUNDS):
        checkpoint()
        ahead, previous = points + 0.7 * (points - previous), points
        points = _times(inverse, _outwards(pull / _lengths(ahead), ahead))
    return points


def _least_tangled(tries: Points, linked: Mask, distance: Floats) -> Points:
    stress = (_weights(distance, 2) * (_lengths(tries) - distance) ** 2).sum((1, 2))
    a, b = np.nonzero(np.triu(linked))
    tangle = [_crossings(points, a, b) if len(a) <= _SPARSE * len(linked) else 0 for points in tries]
    return np.asarray(tries[np.argmin((np.array(tangle) + 1) * (stress + 0.01))])


def _crossings(points: Points, a: Ints, b: Ints) -> int:
    side = np.sign(((points - points[a, None]) * (points[b] - points[a]).conj()[:, None]).imag).astype(np.int8)
    side[np.arange(len(a)), b] = 0
    straddles = side[:, a] * side[:, b] < 0
    return int(np.count_nonzero(straddles & straddles.T)) // 2


def _upright(points: Points) -> Points:
    """Turn each drawing so that its long axis is level."""
    points = points - points.mean(1, keepdims=True)
    return np.asarray(points * np.exp(-0.5j * np.angle((points**2).sum(1, keepdims=True))))


def _growth_needed(points: Points) -> Floats:
    """How much each drawing must grow for its crowded parts to have room, judged by each node's sixth neighbour."""
    if points.shape[1] <= 6:
        return np.ones(len(points), np.float32)
    room = np.quantile(np.partition(_lengths(points), 6)[:, :, 6], 0.25, axis=1)
    return np.asarray(np.clip(1.15 * _GAP / room, 1, 4), np.float32)


def _polish(points: Points, linked: Mask, distance: Floats, checkpoint: Checkpoint) -> Points:
    """Go on with near pairs mattering more, while nodes push each other out of their room and off passing edges."""
    weight = _weights(distance, 3)
    weight /= weight.sum(2, keepdims=True)
    pull, others = weight * distance, distance > 0
    drawing, a, b = np.nonzero(np.triu(linked))
    sparse = len(a) <= _SPARSE * points.size
    previous = points
    for round_, progress in enumerate(np.linspace(0, 1, _FINE_ROUNDS).tolist()):
        checkpoint()
        points, previous = points + 0.6 * (1 - progress) * (points - previous), points
        if progress < 0.8 and round_ % _ROUNDS_A_SWAP == _ROUNDS_A_SWAP - 1:
            points = previous = _swapped(points, linked)
        length = _lengths(points)
        room = np.maximum(_GAP / length - 1, 0) * others
        springs = (pull / length - weight) * min(0.6, 1.5 * (1 - progress) ** 2)
        step = _outwards(springs + 0.4 * room, points)
        if sparse and progress > 0.5:
            step += min(1, 8 * (1 - progress)) * off_edges(points, length, drawing, a, b)
        points = points + step
    return points


def _swapped(points: Points, linked: Mask) -> Points:
    """Let near nodes trade places where that shortens their edges, which undoes crossings that no small move can."""
    length = _lengths(points)
    cost_at = linked.astype(np.float32) @ length
    change = cost_at - np.diagonal(cost_at, axis1=1, axis2=2)[:, :, None]
    change = np.where((length < 2.5 * _GAP) & ~linked, change + change.transpose(0, 2, 1), 0)
    partner, itself = change.argmin(2), np.arange(points.shape[1])
    agreed = (np.take_along_axis(partner, partner, 1) == itself) & (change.min(2) < -0.05)
    return np.take_along_axis(points, np.where(agreed, partner, itself), 1)


def off_edges(points: Points, length: Floats, drawing: Ints, a: Ints, b: Ints) -> Points:
    """Steps that part each node from the edges that pass through it."""
    detour = length[drawing, a] + length[drawing, b] - length[drawing, a, b][:, None]
    edge, node = np.nonzero(detour < _EDGE_CLEARANCE)
    drawing, a, b = drawing[edge], a[edge], b[edge]
    along = (points[drawing, b] - points[drawing, a]) / length[drawing, a, b]
    aside = ((points[drawing, node] - points[drawing, a]) * along.conj()).imag
    push = 0.2j * along * np.copysign(np.maximum(_EDGE_CLEARANCE - np.abs(aside), 0), aside) * (node != a) * (node != b)
    step = np.zeros_like(points)
    for moved, share in ((node, 1), (a, -0.5), (b, -0.5)):
        np.add.at(step, (drawing, moved), share * push)
    return np.asarray(step / np.maximum(1, np.abs(step) / 0.15))
