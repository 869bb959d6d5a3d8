import asyncio
import threading
from contextlib import asynccontextmanager

import pytest

from khive_desktop import InvalidInput, NotFound
from khive_desktop.host.boot import boot
from khive_desktop.runtime.budget import Budget
from khive_desktop.runtime.hydrator import Hydrator
from tests.packs.blob.files import ABSENT_REF
from tests.serve.agent import served
from tests.waiting import until


@asynccontextmanager
async def readers_held(store):
    """No read can begin until the block ends."""
    released = threading.Event()
    holding = asyncio.gather(*(store.read(lambda reader: released.wait()) for _ in range(8)))
    await asyncio.sleep(0)
    try:
        yield
    finally:
        released.set()
        await holding


async def leased(hydrator, content_ref, max_bytes):
    async with hydrator.lease(content_ref, max_bytes) as view:
        return bytes(view)


async def applied(hydrator, content_ref, max_bytes):
    return await hydrator.apply(content_ref, max_bytes, bytes)


async def test_a_lease_lends_read_only_bytes_and_keeps_what_was_stated_until_it_ends(registry):
    hydrator, content_ref = registry.runtime.hydrator, await registry.runtime.attachments().put(b"lent")
    assert hydrator is registry.runtime.core().hydrator is registry.runtime_of("blob").hydrator
    assert hydrator.budget.total == 256 * 2**20
    async with hydrator.lease(content_ref, 100) as view:
        assert (view == b"lent", view.readonly, hydrator.budget.reserved) == (True, True, 100)
    assert hydrator.budget.reserved == 0
    with pytest.raises(ValueError, match="released"):
        bytes(view)


@pytest.mark.parametrize("read", [leased, applied])
async def test_a_read_that_fails_gives_its_reservation_back(registry, read):
    hydrator, content_ref = registry.runtime.hydrator, await registry.runtime.attachments().put(b"four")
    for wanted, max_bytes, error in (
        (content_ref, 3, InvalidInput),
        (content_ref, -1, InvalidInput),
        (content_ref, 64 * 2**20 + 1, InvalidInput),
        (content_ref.upper(), 4, InvalidInput),
        (ABSENT_REF, 4, NotFound),
    ):
        with pytest.raises(error):
            await read(hydrator, wanted, max_bytes)
        assert hydrator.budget.reserved == 0


async def test_many_reads_share_the_budget_and_wait_before_they_read(registry):
    hydrator, content_ref = Hydrator(registry.runtime.store, 100), await registry.runtime.attachments().put(b"x" * 30)
    async with hydrator.lease(content_ref, 64), hydrator.lease(content_ref, 30):
        absent = asyncio.ensure_future(leased(hydrator, ABSENT_REF, 30))
        reads = asyncio.gather(*(read(hydrator, content_ref, 30) for read in (leased, applied) * 10))
        await until(lambda: hydrator.budget.waiting == 21)
    assert await reads == [b"x" * 30] * 20
    assert isinstance(absent.exception(), NotFound)
    assert (hydrator.budget.peak, hydrator.budget.reserved) == (94, 0)


async def test_a_large_claim_is_not_overtaken_and_a_cancelled_one_holds_nothing():
    budget = Budget(10)
    await budget.reserve(6)
    large, small = (asyncio.ensure_future(budget.reserve(amount)) for amount in (8, 1))
    await until(lambda: budget.waiting == 2)
    large.cancel()
    await small
    assert budget.reserved == 7
    granted_too_late = asyncio.ensure_future(budget.reserve(8))
    await until(lambda: budget.waiting)
    budget.release(7)
    granted_too_late.cancel()
    await asyncio.wait([granted_too_late])
    assert (budget.reserved, budget.waiting) == (0, 0)


@pytest.mark.parametrize("read", [leased, applied])
async def test_a_read_outlives_its_cancelled_request_and_shutdown_waits_for_it(store_path, store_key, read):
    async with served(store_path, store_key) as (registry, server):
        hydrator, content_ref = registry.runtime.hydrator, await registry.runtime.attachments().put(b"slow")
        async with readers_held(registry.runtime.store):
            request = asyncio.ensure_future(read(hydrator, content_ref, 50))
            await until(lambda: hydrator.budget.reserved)
            for _ in range(5):
                await asyncio.sleep(0)
            request.cancel()
            await asyncio.wait([request])
            closing = asyncio.ensure_future(server.close(60))
            for _ in range(50):
                await asyncio.sleep(0)
            assert (request.cancelled(), hydrator.budget.reserved, closing.done()) == (True, 50, False)
        await closing
        assert hydrator.budget.reserved == 0


async def test_the_reservation_lasts_while_abandoned_work_still_uses_the_bytes():
    with boot(None, None) as registry:
        hydrator, content_ref = registry.runtime.hydrator, await registry.runtime.attachments().put(b"busy")
        began, released, seen = threading.Event(), threading.Event(), []

        def work(view):
            began.set(), released.wait(), seen.append(bytes(view))

        request = asyncio.ensure_future(hydrator.apply(content_ref, 4, work))
        await until(began.is_set)
        request.cancel()
        await asyncio.wait([request])
        held = hydrator.budget.reserved
        released.set()
        await hydrator.drain()
        assert (held, hydrator.budget.reserved, seen) == (4, 0, [b"busy"])
