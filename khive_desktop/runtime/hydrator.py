"""The only reader of whole blobs. All its callers share one budget of memory."""

import asyncio
import mmap
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, TypeVar

from khive_desktop.model.attachments import MAX_BLOB_BYTES, check_content_ref
from khive_desktop.model.errors import InvalidInput
from khive_desktop.runtime.budget import Budget
from khive_desktop.store import blobs
from khive_desktop.store.reader import Reader
from khive_desktop.store.store import Store

T = TypeVar("T")

# A blob is read in turns, so that the store's few reader threads stay free for everyone else.
_TURN_BYTES = 4 * 2**20


class Hydrator:
    """`max_bytes` is the largest size that a caller accepts. That much is reserved before anything is read.

    Cancelling a caller abandons only its wait: a read that has begun goes on, and keeps its reservation until it ends.
    """

    def __init__(self, store: Store, budget_bytes: int) -> None:
        self.budget = Budget(budget_bytes)
        self._store = store
        self._tasks: set[asyncio.Task[Any]] = set()

    @asynccontextmanager
    async def lease(self, content_ref: str, max_bytes: int) -> AsyncIterator[memoryview]:
        """Lends the verified bytes, read-only, until the block ends."""
        await self._admit(content_ref, max_bytes)
        reading = self._tracked(self._read(content_ref, max_bytes))
        try:
            with await asyncio.shield(reading) as view:
                yield view
        finally:
            if reading.done():
                self.budget.release(max_bytes)
            else:
                reading.add_done_callback(lambda _: self.budget.release(max_bytes))

    async def apply(self, content_ref: str, max_bytes: int, work: Callable[[memoryview], T]) -> T:
        """Lends the bytes to slow `work`, on a thread. The reservation lasts until that ends too."""

        async def read_and_work() -> T:
            view = await self._read(content_ref, max_bytes)
            return await asyncio.to_thread(work, view)

        await self._admit(content_ref, max_bytes)
        working = self._tracked(read_and_work())
        working.add_done_callback(lambda _: self.budget.release(max_bytes))
        return await asyncio.shield(working)

    async def drain(self) -> None:
        """Waits for the reads under way, also those whose callers have gone."""
        while self._tasks:
            await asyncio.wait(self._tasks)

    async def _admit(self, content_ref: str, max_bytes: int) -> None:
        check_content_ref(content_ref)
        most = min(MAX_BLOB_BYTES, self.budget.total)
        if not 0 <= max_bytes <= most:
            raise InvalidInput(f"max_bytes must be from 0 to {most}", field="max_bytes")
        await self.budget.reserve(max_bytes)

    def _tracked(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._ended)
        return task

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            # Its caller may have gone, and asyncio logs an exception that nobody has looked at.
            task.exception()

    async def _read(self, content_ref: str, max_bytes: int) -> memoryview:
        size = await self._store.read(partial(blobs.known_size, content_ref=content_ref))
        if size > max_bytes:
            raise InvalidInput(f"the blob has {size:,} bytes, and at most {max_bytes:,} were asked for")
        # Unlike a bytearray, this costs nothing until it is filled, and goes back to the system when it is dropped.
        memory, digest = mmap.mmap(-1, max(size, 1), access=mmap.ACCESS_COPY), blobs.new_digest()

        def read_on(reader: Reader) -> None:
            end = min(size, memory.tell() + _TURN_BYTES)
            while memory.tell() < end:
                memory.write(chunk := blobs.chunk_at(reader, content_ref, memory.tell()))
                digest.update(chunk)

        while memory.tell() < size:
            await self._store.read(read_on)
        if digest.hexdigest() != content_ref:
            raise blobs.damaged(content_ref)
        return memoryview(memory)[:size].toreadonly()
