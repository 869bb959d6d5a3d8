"""The kernels of the force layout. They are plain functions: pass one to `compiled` to run it.

Nodes are sorted along a Hilbert curve and cut into leaves of `LEAF`. Four neighbouring cells make the next larger one,
so the Barnes-Hut tree needs no pointers: the children of cell `c` are `4c + 1` to `4c + 4`.
"""

import numpy as np

from khive_desktop.analysis.arrays import Floats, Ints

LEAF = 16
# Lists of bodies are padded to a multiple of this, so that no pair is left to scalar code.
VECTOR = 32
# A cell acts as one body on nodes further away than its radius times this.
_FAR = 1.3
_SOFTENING = np.float32(1e-2)
_CURVE_BITS = 15
_COHESION = 0.9
# Gravity is this much stronger along y and weaker along x, for a landscape drawing.
_FLATTENING = 0.14
_PACE = 0.7


def hilbert_keys(xy: Floats, low: float, span: float, keys: Ints) -> None:
    """Write each node's place on the curve to the high half of its key, and its row to the low half."""
    last = (1 << _CURVE_BITS) - 1
    for node in range(len(xy)):
        column, row, key = int((xy[node, 0] - low) / span * (last + 1)), int((xy[node, 1] - low) / span * (last + 1)), 0
        for bit in range(_CURVE_BITS - 1, -1, -1):
            right, up = (column >> bit) & 1, (row >> bit) & 1
            key = (key << 2) | ((3 * right) ^ up)
            mirror = last * (right & (1 - up))
            swap = (column ^ row) * (1 - up)
            column, row = column ^ mirror ^ swap, row ^ mirror ^ swap
        keys[node] = key << 32 | node


def summarise(bodies: Floats, cells: Floats, first_leaf: int) -> None:
    """Fill each cell's x, y, charge and radius from `bodies`, whose rows are x, y and charge in curve order."""
    n = bodies.shape[1]
    for cell in range(len(cells) - 1, -1, -1):
        is_leaf = cell >= first_leaf
        start = (cell - first_leaf) * LEAF if is_leaf else 4 * cell + 1
        stop = min(start + LEAF, n) if is_leaf else start + 4
        x = y = charge = radius = 0.0
        for part in range(start, stop):
            share = bodies[2, part] if is_leaf else cells[part, 2]
            x += share * (bodies[0, part] if is_leaf else cells[part, 0])
            y += share * (bodies[1, part] if is_leaf else cells[part, 1])
            charge += share
        if charge > 0:
            x, y = x / charge, y / charge
            for part in range(start, stop):
                if is_leaf:
                    radius = max(radius, np.sqrt((bodies[0, part] - x) ** 2 + (bodies[1, part] - y) ** 2))
                elif cells[part, 2] > 0:
                    reach = np.sqrt((cells[part, 0] - x) ** 2 + (cells[part, 1] - y) ** 2)
                    radius = max(radius, reach + 0.7 * cells[part, 3])
        cells[cell, 0], cells[cell, 1], cells[cell, 2], cells[cell, 3] = x, y, charge, radius


def repel(
    bodies: Floats, cells: Floats, first_leaf: int, hard_core: np.float32, order: Ints, acting: Floats, force: Floats
) -> None:
    """Write each node's repulsion to `force`: x, y, and how fast it changes with position.

    It falls as 1 / distance, plus `hard_core` / distance cubed, which keeps dense groups from collapsing.
    The tree is walked once a leaf, into the flat list `acting`, so that the loop over pairs uses vector instructions.
    """
    n = bodies.shape[1]
    xs, ys, charges = acting[0], acting[1], acting[2]
    stack = np.empty(64, np.int64)
    for start in range(0, n, LEAF):
        leaf = first_leaf + start // LEAF
        count, depth, stack[0] = 0, 1, 0
        while depth:
            depth -= 1
            cell = stack[depth]
            if cells[cell, 2] == 0:
                continue
            # Capped, or a leaf that spans a gap would open every cell in the gap's reach.
            reach = _FAR * cells[cell, 3] + min(cells[leaf, 3], 3 * cells[cell, 3])
            if (cells[cell, 0] - cells[leaf, 0]) ** 2 + (cells[cell, 1] - cells[leaf, 1]) ** 2 > reach * reach:
                xs[count], ys[count], charges[count] = cells[cell, 0], cells[cell, 1], cells[cell, 2]
                count += 1
            elif cell < first_leaf:
                for child in range(4):
                    stack[depth + child] = 4 * cell + 1 + child
                depth += 4
            else:
                for body in range((cell - first_leaf) * LEAF, min((cell - first_leaf + 1) * LEAF, n)):
                    xs[count], ys[count], charges[count] = bodies[0, body], bodies[1, body], bodies[2, body]
                    count += 1
        while count % VECTOR:
            charges[count] = 0
            count += 1
        for body in range(start, min(start + LEAF, n)):
            x, y = bodies[0, body], bodies[1, body]
            along_x = along_y = stiffness = np.float32(0)
            for other in range(count):
                dx, dy = x - xs[other], y - ys[other]
                squared = dx * dx + dy * dy
                inverse = np.float32(1) / (squared + _SOFTENING) if squared > 0 else np.float32(0)
                strength = charges[other] * inverse * (np.float32(1) + hard_core * inverse)
                along_x += dx * strength
                along_y += dy * strength
                stiffness += strength
            node, charge = order[body], bodies[2, body]
            force[node, 0], force[node, 1], force[node, 2] = charge * along_x, charge * along_y, charge * stiffness


def gather(xy: Floats, charge: Floats, mass: Floats, community: Ints, homes: Floats, force: Floats) -> None:
    """Add each node's pull towards the origin, and towards the middle of its community."""
    for home in range(len(homes)):
        homes[home, 0] = homes[home, 1] = homes[home, 2] = 0
    for node in range(len(xy)):
        homes[community[node], 0] += charge[node] * xy[node, 0]
        homes[community[node], 1] += charge[node] * xy[node, 1]
        homes[community[node], 2] += charge[node]
    for node in range(len(xy)):
        x, y, home, homewards = xy[node, 0], xy[node, 1], community[node], _COHESION * charge[node]
        force[node, 0] += homewards * (homes[home, 0] / homes[home, 2] - x) - mass[node] * (1 - _FLATTENING) * x
        force[node, 1] += homewards * (homes[home, 1] / homes[home, 2] - y) - mass[node] * (1 + _FLATTENING) * y
        force[node, 2] += homewards + mass[node]


def pull(xy: Floats, starts: Ints, neighbours: Ints, weights: Floats, elasticity: float, force: Floats) -> None:
    """Add the pull of each node's edges."""
    for node in range(len(xy)):
        along_x = along_y = stiffness = 0.0
        for entry in range(starts[node], starts[node + 1]):
            dx, dy = xy[neighbours[entry], 0] - xy[node, 0], xy[neighbours[entry], 1] - xy[node, 1]
            strength = weights[entry] * (elasticity + 1 / np.sqrt(dx * dx + dy * dy + 1))
            along_x += dx * strength
            along_y += dy * strength
            stiffness += strength
        force[node, 0] += along_x
        force[node, 1] += along_y
        force[node, 2] += stiffness


def advance(xy: Floats, velocity: Floats, force: Floats, inertia: float) -> None:
    """Move each node by its force over its stiffness, which suits hubs and leaves alike without a step size."""
    for node in range(len(xy)):
        for axis in range(2):
            velocity[node, axis] = inertia * velocity[node, axis] + _PACE * force[node, axis] / force[node, 2]
            xy[node, axis] += velocity[node, axis]
