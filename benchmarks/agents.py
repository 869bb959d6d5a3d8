"""What an agent's `get` costs, also during an import: `python -m benchmarks.agents [GRAPH]`. It needs a display."""

import asyncio
import json
import os
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from shutil import copyfile

import numpy as np

from benchmarks import graphs
from benchmarks.measuring import in_a_process, until
from benchmarks.stores import scratch_folder, write_tables
from benchmarks.verdicts import Figure, print_table
from benchmarks.window import in_a_window, unlocked
from khive_desktop.gui.features.map.feature import MapFeature
from khive_desktop.gui.shell.window import Window
from khive_desktop.host.programs import boot_for_window
from khive_desktop.model.steps import Origin
from khive_desktop.runtime.identity import Identity
from khive_desktop.store import file
from khive_desktop.store.keys import StoreKey

_CALLS = 2000
_PAUSE_SECONDS = 0.02

Get = Callable[[str], Awaitable[object]]


async def each_timed(get: Get, ids: Sequence[str], calls: int) -> list[float]:
    took = []
    for _, wanted in zip(range(calls), cycle(ids)):
        began = time.perf_counter()
        await get(wanted)
        took.append(1000 * (time.perf_counter() - began))
    return took


async def timed_while(get: Get, ids: Sequence[str], goes_on: Callable[[], bool]) -> list[float]:
    """With pauses, or the calls would take the import's core and mostly time themselves."""
    took: list[float] = []
    while goes_on():
        took += await each_timed(get, [ids[len(took) % len(ids)]], 1)
        await asyncio.sleep(_PAUSE_SECONDS)
    return took


def during_an_import(took: list[float], seconds: float, target: float) -> list[Figure]:
    return [
        Figure("  during an import, median", np.median(took), "ms", at_most=target),
        Figure("  during an import, p95", np.percentile(took, 95), "ms"),
        Figure("  during an import, slowest", max(took), "ms"),
        Figure("  that against the import's length", max(took) / 1000 / seconds, "times", at_most=0.05),
    ]


async def through_dispatch(store: Path, key: StoreKey, paths: list[str]) -> list[Figure]:
    agent = Identity(origin=Origin.AGENT, actor_id="bench")
    with boot_for_window(store, key) as registry:

        async def get(wanted: str) -> None:
            await registry.dispatch_with_identity("get", {"id": wanted}, agent)

        async def bare(wanted: str) -> None:
            sql = "SELECT * FROM entities WHERE id = ?"
            await registry.runtime.store.read(lambda reader: reader.db.execute(sql, [wanted]).fetchall())

        async def some_ids(most: int) -> list[str]:
            sql = "SELECT id FROM entities ORDER BY id LIMIT ?"
            return await registry.runtime.store.read(lambda reader: [i for (i,) in reader.db.execute(sql, [most])])

        await registry.dispatch("desktop.add_sample")
        ids, began = await some_ids(100), time.perf_counter()
        importing = asyncio.ensure_future(registry.dispatch("desktop.import", {"paths": paths}))
        meanwhile = await timed_while(get, ids, lambda: not importing.done())
        await importing
        seconds, ids = time.perf_counter() - began, await some_ids(_CALLS)
        await each_timed(get, ids, _CALLS)
        await registry.runtime.store.flush_events()
        began = time.perf_counter()
        await each_timed(get, ids, _CALLS)
        await registry.runtime.store.flush_events()
        mean = 1000 * (time.perf_counter() - began) / _CALLS
        baseline = np.mean(await each_timed(bare, ids, _CALLS))
    return [
        Figure("get through dispatch, its audit row written, mean", mean, "ms", at_most=1),
        Figure("  against a bare read of the row", mean / baseline, "times"),
        *during_an_import(meanwhile, seconds, 1),
    ]


@asynccontextmanager
async def mcp_client(store: Path) -> AsyncIterator[tuple[Callable[[str], Awaitable[dict]], Get]]:
    """Gives a way to run one operation, and a round trip that never leaves the `mcp` process."""
    from mcp import Client, StdioServerParameters

    arguments = ["-m", "khive_desktop", "mcp", "--db", str(store), "--actor", "bench"]
    async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))) as client:

        async def ask(ops: str) -> dict:
            # Lists are verbose, for their full ids: among so many records, two may share a short one.
            request = {"ops": ops} | ({"presentation": "verbose"} if ops.startswith("list") else {})
            (outcome,) = json.loads((await client.call_tool("request", request)).content[0].text)["results"]
            if not outcome["ok"]:
                raise RuntimeError(outcome["error"])
            return outcome["result"]

        yield ask, lambda _: client.list_tools(cache_mode="bypass")


def as_an_agent(store: Path) -> dict[str, list[float]]:
    """In a process of its own, as a real one is. Files beside the store tell each side how far the other has got."""

    async def run() -> dict[str, list[float]]:
        async with mcp_client(store) as (ask, round_trip):

            async def get(wanted: str) -> None:
                await ask(f'get(id="{wanted}")')

            ids = [row["id"] for row in (await ask('list(kind="entity", limit=100)'))["items"]]
            await each_timed(get, ids, len(ids))
            store.with_name("ready").touch()
            took = {"meanwhile": await timed_while(get, ids, lambda: not store.with_name("imported").exists())}
            await until(store.with_name("settled").exists)
            ids = [row["id"] for row in (await ask('list(kind="entity", limit=500)'))["items"]]
            took["idle"] = await each_timed(get, ids, _CALLS)
            took["baseline"] = await each_timed(round_trip, ids, _CALLS // 4)
            changeset = '{"kind": "add_note", "note": {"kind": "insight", "content": "x"}}'
            took["proposed_at"] = [time.time()]
            await ask(f'propose(title="A note", description="To be seen", changeset={changeset})')
            return took

    return asyncio.run(run())


async def through_the_window(store: Path, key: StoreKey, window: Window, paths: list[str]) -> list[Figure]:
    bench, _, _ = await unlocked(window, store, key)
    session = bench.session
    await session.do("desktop.add_sample")
    await bench.feature(MapFeature).pane.settled()
    waiting, seen = session.standing.undecided_proposals, []
    session.changed.connect(lambda: session.standing.undecided_proposals > waiting and seen.append(time.time()))
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        agent = asyncio.wrap_future(pool.submit(as_an_agent, store))
        await until(lambda: store.with_name("ready").exists() or agent.done())
        began = time.perf_counter()
        await session.do("desktop.import", paths=paths)
        seconds = time.perf_counter() - began
        store.with_name("imported").touch()
        await bench.feature(MapFeature).pane.settled()
        store.with_name("settled").touch()
        took = await agent
    await until(lambda: seen)
    return [
        Figure("get over MCP through the window, median", np.median(took["idle"]), "ms", at_most=5),
        Figure("  p95", np.percentile(took["idle"], 95), "ms"),
        Figure("  against the SDK's own round trip", np.median(took["idle"]) / np.median(took["baseline"]), "times"),
        *during_an_import(took["meanwhile"], seconds, 5),
        Figure(
            "from sending a proposal to the window counting it",
            1000 * (seen[0] - took["proposed_at"][0]),
            "ms",
            at_most=1000,
        ),
    ]


def main(arguments: Sequence[str] = ()) -> None:
    for name in arguments or ["wordnet"]:
        with scratch_folder() as folder:
            store = folder / "bench.khive"
            key, paths = file.create(store, "bench"), write_tables(graphs.load(name), folder)
            figures = asyncio.run(through_dispatch(copyfile(store, folder / "other.khive"), key, paths))
            figures += in_a_process(in_a_window, through_the_window, store, key, paths)
        print_table(f"Agents on {name}", figures)


if __name__ == "__main__":
    main(sys.argv[1:])
