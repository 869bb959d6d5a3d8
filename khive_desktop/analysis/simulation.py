"""The forces on one level of a large component, and the loop that lets them settle."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from khive_desktop.analysis import kernels
from khive_desktop.analysis.arrays import Floats, Ints, Matrix, Positions, contracted, rows_of
from khive_desktop.analysis.compiled import compiled

# The pull of all a node's edges, on average, against gravity's at the drawing's rim.
_PULL = 0.7
# The share of that pull left to an edge between two communities.
_BETWEEN_COMMUNITIES = 0.3
_HUB_ROOM = 0.3
_HARD_CORE = 0.02
_INERTIA = 0.8
_STEPS_A_SORT = 4


@dataclass(frozen=True)
class Level:
    """Nodes or clusters of nodes. They repel by `charge` and fall towards the middle by `mass`.

    An edge pulls with its weight in `springs` whatever its length, plus `elasticity` times its weight and length.
    """

    springs: Matrix
    charge: Floats
    mass: Floats
    community: Ints
    elasticity: float
    hard_core: float

    @classmethod
    def of(cls, links: Matrix, community: Ints, remoteness: Floats) -> Level:
        """The finest level. `remoteness` is each node's typical number of hops to others."""
        n, hops = len(community), float(remoteness.mean())
        # 1 for a small world. Meshes and chains have more, and for them true distances matter more than communities.
        sprawl = max(1.0, hops / np.log(n))
        springs = links.astype(np.float32)
        springs.data[community[rows_of(links)] != community[links.indices]] = 1 - (1 - _BETWEEN_COMMUNITIES) / sprawl
        springs.data *= _PULL * n**1.5 / springs.data.sum()
        charge = (np.diff(links.indptr) + 1.0) ** _HUB_ROOM
        mass = charge * (hops / remoteness) ** (1 / sprawl**2)
        return cls(
            springs,
            (charge / charge.mean()).astype(np.float32),
            (mass / mass.mean()).astype(np.float32),
            np.unique(community, return_inverse=True)[1],
            elasticity=float(min(sprawl**4 - 1, hops**2) / n**0.5),
            hard_core=_HARD_CORE * n**0.5,
        )

    def coarser(self, cluster: Ints) -> Level:
        """Sums keep the forces between clusters as they were between their members, so all levels have one scale."""
        return replace(
            self,
            springs=contracted(self.springs, cluster),
            charge=np.bincount(cluster, self.charge).astype(np.float32),
            mass=np.bincount(cluster, self.mass).astype(np.float32),
            community=self.community[np.unique(cluster, return_index=True)[1]],
        )

    def relax(self, xy: Positions, steps: int) -> Iterator[None]:
        """Move `xy` in place, yielding after each step."""
        n, springs, leaves = len(xy), self.springs, 1
        while leaves * kernels.LEAF < n:
            leaves *= 4
        first_leaf = (leaves - 1) // 3
        cells, homes = np.zeros((first_leaf + leaves, 4), np.float32), np.empty((self.community.max() + 1, 3))
        bodies, acting = np.empty((3, n), np.float32), np.zeros((3, n + kernels.VECTOR), np.float32)
        force, velocity, keys = np.empty((n, 3), np.float32), np.zeros_like(xy), np.empty(n, np.int64)
        for step in range(steps):
            if step % _STEPS_A_SORT == 0:
                compiled(kernels.hilbert_keys)(xy, float(xy.min()), float(np.ptp(xy)) + 1, keys)
                order = np.sort(keys).astype(np.int32)
                bodies[2] = self.charge[order]
            bodies[:2] = xy.take(order, axis=0).T
            compiled(kernels.summarise)(bodies, cells, first_leaf)
            compiled(kernels.repel)(bodies, cells, first_leaf, np.float32(self.hard_core), order, acting, force)
            compiled(kernels.gather)(xy, self.charge, self.mass, self.community, homes, force)
            compiled(kernels.pull)(xy, springs.indptr, springs.indices, springs.data, self.elasticity, force)
            # Inertia at the start would carry nodes through each other, and at the end would leave them shaking.
            compiled(kernels.advance)(xy, velocity, force, _INERTIA * min(1.0, 8 * step / steps, 4 - 4 * step / steps))
            yield
