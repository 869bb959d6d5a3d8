"""Appending to and reading a stream, as it grows; and listing tasks among its notes."""

import asyncio
import statistics
import time
from typing import Any

from benchmarks.stores import scratch_folder
from benchmarks.verdicts import Figure, print_table
from khive_desktop.host.boot import boot
from khive_desktop.runtime.registry import Registry
from khive_desktop.store import file

_BATCH, _ENTRIES, _TASKS, _RUNS = 1000, 50_000, 2000, 60


async def _cpu_ms(registry: Registry, verb: str, **params: Any) -> float:
    taken = []
    for _ in range(_RUNS):
        start = time.process_time()
        await registry.dispatch(verb, params)
        taken.append(time.process_time() - start)
    return statistics.median(taken) * 1000


async def _grow(registry: Registry, entries: int) -> dict[str, float]:
    for _ in range(entries // _BATCH):
        ops = [{"op": "append", "stream": "log", "record": {"reading": n}} for n in range(_BATCH)]
        await registry.dispatch("stream.batch", {"ops": ops})
    head = (await registry.dispatch("stream.stat", {"stream": "log"}))["head_seq"]
    return {
        "append": await _cpu_ms(registry, "stream.append", stream="log", record={"reading": 0}),
        "read 100": await _cpu_ms(registry, "stream.read", stream="log", after=head - 100, limit=100),
        "stat": await _cpu_ms(registry, "stream.stat", stream="log"),
    }


async def _measure(registry: Registry) -> list[Figure]:
    short, long = await _grow(registry, _BATCH), await _grow(registry, _ENTRIES - _BATCH)
    figures = []
    for name, taken in long.items():
        figures.append(Figure(f"{name}, at {_ENTRIES:,} entries", taken, "ms"))
        figures.append(Figure(f"{name}, against {_BATCH:,} entries", taken / short[name], "times", at_most=2))
    for _ in range(_TASKS // _BATCH):
        items = [{"title": f"Task {n}", "status": "next", "priority": f"p{n % 4}"} for n in range(_BATCH)]
        await registry.dispatch("create", {"kind": "task", "items": items})
    return [*figures, Figure(f"gtd.next, of {_TASKS:,} tasks", await _cpu_ms(registry, "gtd.next"), "ms")]


def main() -> None:
    with scratch_folder() as folder:
        path = folder / "streams.khive"
        with boot(path, file.create(path, "a benchmark's passphrase")) as registry:
            print_table("Streams and tasks (median CPU time)", asyncio.run(_measure(registry)))


if __name__ == "__main__":
    main()
