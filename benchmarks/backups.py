"""Backing up, checking and restoring a real store: `python -m benchmarks.backups [GRAPH]`. It needs a display."""

import asyncio
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks import graphs
from benchmarks.measuring import cost, in_a_process, timed
from benchmarks.stores import scratch_folder, write_tables
from benchmarks.verdicts import Figure, print_table
from benchmarks.window import in_a_window, unlocked
from khive_desktop.gui.features.map.feature import MapFeature
from khive_desktop.gui.features.store.backups.feature import BackupsFeature
from khive_desktop.gui.shell.window import Window
from khive_desktop.host.boot import boot
from khive_desktop.store import checking, copying, file
from khive_desktop.store.backups.making import back_up
from khive_desktop.store.backups.restoring import restore
from khive_desktop.store.keys import StoreKey


def on_files(store: Path, key: StoreKey) -> list[Figure]:
    def plain_copy() -> None:
        copying.sync(Path(shutil.copyfile(store, store.with_name("plain.khive"))))

    plain, _ = cost(plain_copy)
    figures = [Figure("the store", store.stat().st_size / 2**20, "MiB"), Figure("a plain copy, synced", plain, "s")]
    for name, work in {
        "a verified backup": lambda: back_up(store, key),
        "finding that nothing has changed": lambda: back_up(store, key),
        "a check": lambda: checking.check(store, key),
        "a restore": lambda: restore(store, store.with_name("plain.khive"), key),
    }.items():
        clock, processor = cost(work)
        figures += [Figure(name, clock, "s"), Figure("  of the processor", processor, "s")]
        figures.append(Figure("  against the plain copy", clock / plain, "times"))
    return figures


async def in_the_window(store: Path, key: StoreKey, window: Window) -> list[Figure]:
    bench, _, _ = await unlocked(window, store, key)
    automatic = bench.feature(BackupsFeature).automatic

    async def back_up_now() -> None:
        assert await automatic.back_up_now(), automatic.problem

    async def slowest_write(during: asyncio.Future[None]) -> float:
        slowest = 0.0
        while not during.done():
            began = time.perf_counter()
            await bench.session.registry.dispatch("create", {"kind": "concept", "name": "One more"})
            slowest = max(slowest, time.perf_counter() - began)
            await asyncio.wait([during], timeout=0.5)
        during.result()
        return 1000 * slowest

    usual = await slowest_write(asyncio.ensure_future(asyncio.sleep(5)))
    await bench.feature(MapFeature).pane.settled()
    _, idle_stall = await timed(asyncio.sleep(5))
    _, stall = await timed(back_up_now())
    await bench.session.do("create", kind="concept", name="Another")
    slowest = await slowest_write(asyncio.ensure_future(back_up_now()))
    return [
        Figure("longest stall of the window during a backup", stall, "ms", at_most=100),
        Figure("  with no backup", idle_stall, "ms"),
        Figure("slowest write during a backup", slowest, "ms"),
        Figure("  against the slowest with no backup", slowest / usual, "times", at_most=3),
    ]


def main(arguments: Sequence[str] = ()) -> None:
    for name in arguments or ["wordnet"]:
        with scratch_folder() as folder:
            key = file.create(store := folder / "bench.khive", "bench")
            with boot(store, key, no_embed=True) as registry:
                asyncio.run(registry.dispatch("desktop.import", {"paths": write_tables(graphs.load(name), folder)}))
            print_table(f"Backups of {name}", on_files(store, key))
            figures = in_a_process(in_a_window, in_the_window, store, key)
        print_table("In the window", figures, with_targets=name == "wordnet")


if __name__ == "__main__":
    main(sys.argv[1:])
