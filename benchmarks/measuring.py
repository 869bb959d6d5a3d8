"""Time, stalls and memory, measured alike by every benchmark."""

import asyncio
import resource
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def in_a_process(work: Callable[..., T], *args: object, **options: object) -> T:
    """A fresh one, which has its own application and its own peak of memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        return fresh.submit(work, *args, **options).result()


def memory_mib(measure: str = "VmHWM") -> float:
    """By default the peak. Not from getrusage, whose peak a child inherits from its parent."""
    return int(Path("/proc/self/status").read_text().partition(f"{measure}:")[2].split()[0]) / 1024


def cost(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and on the CPU with those of child processes."""

    def cpu() -> float:
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    began, used = time.perf_counter(), cpu()
    work()
    return time.perf_counter() - began, cpu() - used


async def timed(work: Awaitable[object]) -> tuple[float, float]:
    """How long it takes, and the longest stall of the event loop meanwhile, in ms."""
    task, began = asyncio.ensure_future(work), time.perf_counter()
    last, longest = began, 0.0
    while not task.done():
        await asyncio.sleep(0.001)
        longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
    task.result()
    return 1000 * (last - began), 1000 * longest


async def until(condition: Callable[[], object]) -> None:
    while not condition():  # noqa: ASYNC110
        await asyncio.sleep(0.001)
