"""Time, stalls and memory, measured alike by every benchmark."""

import asyncio
import resource
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Self, TypeVar

T = TypeVar("T")


def in_a_process(work: Callable[..., T], *args: object, **options: object) -> T:
    """A fresh one, which has its own application and its own peak of memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        return fresh.submit(work, *args, **options).result()


def memory_mib(measure: str = "VmHWM") -> float:
    """By default the peak. Not from getrusage, whose peak a child inherits from its parent."""
    return int(Path("/proc/self/status").read_text().partition(f"{measure}:")[2].split()[0]) / 1024


def _family_megabytes(pid: str) -> float:
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = [
            child for each in Path(f"/proc/{pid}/task").glob("*/children") for child in each.read_text().split()
        ]
    except OSError:
        return 0
    return pages * resource.getpagesize() / 1e6 + sum(map(_family_megabytes, children))


class FamilyMemory:
    """The most that this process and its children hold at one time, in MB, from five looks a second."""

    def __enter__(self) -> Self:
        self.peak = 0.0
        self._has_ended = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._has_ended.set()

    def _watch(self) -> None:
        while not self._has_ended.wait(0.2):
            self.peak = max(self.peak, _family_megabytes("self"))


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
