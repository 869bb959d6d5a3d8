"""The kernels of the force layout. They are plain functions: pass one to `compiled` to run it.

Nodes are sorted along a Hilbert curve and cut into leaves of `LEAF`. Four neighbouring cells make the next larger one,
so the tree needs no pointers: the children of cell `c` are `4c + 1` to `4c + 4`.
"""

import numpy as np

from khive_desktop.analysis.arrays import Floats, Ints

LEAF = 16
# A cell acts as one body on nodes further away than its radius times this.
_FAR = 1.5
_SOFTENING = np.float32(1e-3)
_CURVE_BITS = 15


def hilbert_keys(x: Floats, y: Floats, low: float, span: float, keys: Ints) -> None:
    last = (1 << _CURVE_BITS) - 1
    for node in range(len(x)):
        column, row, key = int((x[node] - low) / span * last), int((y[node] - low) / span * last), 0
        for bit in range(_CURVE_BITS - 1, -1, -1):
            right, up = (column >> bit) & 1, (row >> bit) & 1
            key = (key << 2) | ((3 * right) ^ up)
            mirror = last * (right & (1 - up))
            swap = (column ^ row) * (1 - up)
            column, row = column ^ mirror ^ swap, row ^ mirror ^ swap
        keys[node] = key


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


def repel(bodies: Floats, cells: Floats, first_leaf: int, order: Ints, acting: Floats, push: Floats) -> None:
    """Write each node's repulsion to `push`: x, y, and how fast it changes with position.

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
            reach = _FAR * cells[cell, 3] + cells[leaf, 3]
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
        while count % 32:
            charges[count] = 0
            count += 1
        for body in range(start, min(start + LEAF, n)):
            x, y = bodies[0, body], bodies[1, body]
            along_x = along_y = stiffness = np.float32(0)
            for other in range(count):
                dx, dy = x - xs[other], y - ys[other]
                squared = dx * dx + dy * dy
                strength = charges[other] / (squared + _SOFTENING) if squared > 0 else np.float32(0)
                along_x += dx * strength
                along_y += dy * strength
                stiffness += strength
            node, charge = order[body], bodies[2, body]
            push[node, 0], push[node, 1], push[node, 2] = charge * along_x, charge * along_y, charge * stiffness


def advance(
    starts: Ints,
    neighbours: Ints,
    weights: Floats,
    charge: Floats,
    push: Floats,
    xy: Floats,
    velocity: Floats,
    gravity: float,
    inertia: float,
    pace: float,
    power: float,
    soft: float,
) -> None:
    """Add the edges' pull and gravity to `push`, and move each node by its force over its stiffness."""
    for node in range(len(xy)):
        x, y = xy[node, 0], xy[node, 1]
        inwards = gravity * charge[node]
        along_x, along_y = push[node, 0] - 0.6 * inwards * x, push[node, 1] - 1.4 * inwards * y
        stiffness = soft * push[node, 2] + inwards
        for entry in range(starts[node], starts[node + 1]):
            dx, dy = xy[neighbours[entry], 0] - x, xy[neighbours[entry], 1] - y
            strength = weights[entry]
            if power != 0:
                strength *= (dx * dx + dy * dy + 1) ** power
            along_x += dx * strength
            along_y += dy * strength
            stiffness += strength
        velocity[node, 0] = inertia * velocity[node, 0] + pace * along_x / stiffness
        velocity[node, 1] = inertia * velocity[node, 1] + pace * along_y / stiffness
    for node in range(len(xy)):
        xy[node, 0] += velocity[node, 0]
        xy[node, 1] += velocity[node, 1]
