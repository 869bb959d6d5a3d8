"""One timed layout in a process of its own, as the window runs it."""

import asyncio
import time
from dataclasses import dataclass

import numpy as np

from benchmarks.measuring import memory_mib
from khive_desktop.analysis import worker
from khive_desktop.analysis.arrays import Positions
from khive_desktop.analysis.force import force_layout
from khive_desktop.model.graph import Indices

_TICK = 0.005
_WARM_UP_NODES = 20_000


@dataclass(frozen=True)
class Trial:
    xy: Positions
    seconds: float
    first_picture_seconds: float
    longest_stall_seconds: float
    peak_megabytes: float


async def trial(n: int, source: Indices, target: Indices, *, warm: bool = True) -> Trial:
    """Time a layout from request to answer, frames included. A warm process has its kernels loaded already."""
    if warm:
        ring = np.arange(_WARM_UP_NODES, dtype=np.int32)
        await worker.run_in_worker(force_layout, len(ring), ring, np.roll(ring, 1))
    pictures: list[float] = []
    stall, began = 0.0, time.perf_counter()
    job = asyncio.create_task(
        worker.run_in_worker(force_layout, n, source, target, on_frame=lambda _: pictures.append(time.perf_counter()))
    )
    while not job.done():
        tick = time.perf_counter()
        await asyncio.wait([job], timeout=_TICK)
        stall = max(stall, time.perf_counter() - tick - _TICK)
    ended, xy = time.perf_counter(), job.result()
    assert xy is not None
    peak = await worker.run_in_worker(memory_mib)
    worker.shutdown()
    return Trial(xy, ended - began, min([*pictures, ended]) - began, stall, peak)
