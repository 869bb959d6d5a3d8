"""Long work on the GUI thread is a generator that yields every few milliseconds. These run one to its end."""

import asyncio
import time
from collections.abc import Generator
from contextlib import closing
from typing import TypeVar

T = TypeVar("T")

_SLICE_SECONDS = 0.01


def finish(work: Generator[None, None, T]) -> T:
    while True:
        try:
            next(work)
        except StopIteration as end:
            result: T = end.value
            return result


async def finish_politely(work: Generator[None, None, T]) -> T:
    """Lets the window answer in between."""
    with closing(work):
        began = time.perf_counter()
        while True:
            try:
                next(work)
            except StopIteration as end:
                result: T = end.value
                return result
            if time.perf_counter() - began > _SLICE_SECONDS:
                await asyncio.sleep(0)
                began = time.perf_counter()
