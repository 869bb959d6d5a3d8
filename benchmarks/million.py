"""A store of a million entities in the real window: `python -m benchmarks.million [ENTITIES [vectors]]`.

It needs a display. With KHIVE_BENCH_FOLDER, the store is kept there, and a later run only opens it.
"""

import asyncio
import os
import random
import shutil
import sys
import time
from collections.abc import Awaitable, Sequence
from pathlib import Path

import numpy as np

from benchmarks import canvas_trial, importing, million_tables, million_vectors
from benchmarks.measuring import FamilyMemory, in_a_process, timed, until
from benchmarks.search_stores import fetched_model
from benchmarks.stores import scratch_folder
from benchmarks.verdicts import Figure, print_table
from benchmarks.window import click_to_inspector, in_a_window, unlocked
from khive_desktop.gui.api import search
from khive_desktop.gui.features.map.feature import MapFeature
from khive_desktop.gui.shell.window import Window
from khive_desktop.gui.shell.workbench import Workbench
from khive_desktop.store import file
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.tables import ENTITIES

_PASSPHRASE = "bench"
_MOST_MEGABYTES = 2000


async def _at_rest(bench: Workbench) -> None:
    await until(lambda: not bench.session.background.busy)
    await bench.feature(MapFeature).pane.settled()


async def filling(store: Path, key: StoreKey, window: Window, paths: list[str]) -> list[Figure]:
    bench, _, _ = await unlocked(window, store, key)
    with FamilyMemory() as while_importing:
        took, stall = await timed(bench.session.do("desktop.import", paths=paths))
    with FamilyMemory() as while_laying_out:
        layout, layout_stall = await timed(_at_rest(bench))
        await until(lambda: not bench.session.unhurried.busy)
    return [
        Figure("import, until the graph is read", took / 1000, "s"),
        Figure("  longest stall", stall, "ms", at_most=100),
        Figure("  peak memory, with children", while_importing.peak, "MB", at_most=_MOST_MEGABYTES),
        Figure("first layout", layout / 1000, "s"),
        Figure("  longest stall", layout_stall, "ms", at_most=100),
        Figure("  peak memory, with children", while_laying_out.peak, "MB", at_most=_MOST_MEGABYTES),
    ]


async def _searches(bench: Workbench) -> list[float]:
    """Of names, and of their first words, as the palette asks."""
    names = random.Random(0).sample(bench.session.graph.nodes.label.tolist(), 100)
    waits = []
    for line in [*names[:50], *(name.split()[0] for name in names[50:])]:
        began = time.perf_counter()
        await search.find_typed(bench.session, search.Typed.parse(line), 20, by_meaning=False)
        waits.append(1000 * (time.perf_counter() - began))
    return waits


async def _edits(bench: Workbench) -> list[Figure]:
    session = bench.session

    async def done(write: Awaitable[object]) -> None:
        await write
        await _at_rest(bench)
        # The view saves itself a second later.
        await asyncio.sleep(1.5)

    hubs = session.view.scene.seq[[0, 99]].tolist()
    hub, other = await session.read(lambda reader: reader.records(ENTITIES, hubs))
    writes = {
        "a new entity": lambda: session.do("create", kind="concept", name="One more"),
        "a new name": lambda: session.do("update", id=hub.id, name="Renamed"),
        "a new edge": lambda: session.do("link", source_id=other.id, target_id=hub.id, relation="links_to"),
    }
    figures = []
    for name, write in writes.items():
        _, stall = await timed(done(write()))
        figures.append(Figure(f"longest stall for {name}", stall, "ms", at_most=100))
    for _ in writes:
        await session.do("desktop.undo")
    return figures


async def browsing(store: Path, key: StoreKey, window: Window) -> list[Figure]:
    with FamilyMemory() as memory:
        bench, took, stall = await unlocked(window, store, key)
        pane = bench.feature(MapFeature).pane
        clicks = []
        for place in range(60):
            clicks.append(await click_to_inspector(bench, place))
            await pane.settled()
        bench.session.view.select([])
        tour = canvas_trial.Trial()
        await canvas_trial.pan_and_zoom(pane, canvas_trial.Paints(pane.mouse_target), tour)
        searches = await _searches(bench)
        edits = await _edits(bench)
        await _at_rest(bench)
    return [
        Figure("key accepted to a sharp picture", took / 1000, "s", at_most=5),
        Figure("  longest stall", stall, "ms", at_most=100),
        Figure("frame, p95", np.percentile(tour.frames, 95), "ms", at_most=16.7),
        Figure("click to inspector, p95", np.percentile(clicks, 95), "ms", at_most=50),
        Figure("search by words, median", np.median(searches), "ms"),
        Figure("search by words, p95", np.percentile(searches, 95), "ms", at_most=50),
        *edits,
        Figure("peak memory, with children", memory.peak, "MB", at_most=_MOST_MEGABYTES),
    ]


def main(arguments: Sequence[str] = ()) -> None:
    size = int(arguments[0]) if arguments else 1_000_000
    with scratch_folder() as scratch:
        store = Path(os.environ.get("KHIVE_BENCH_FOLDER") or scratch) / f"million-{size}.khive"
        if not store.exists():
            key = file.create(store, _PASSPHRASE)
            bare = Path(shutil.copy(store, scratch / "bare.khive"))
            paths = in_a_process(million_tables.write_tables, size, scratch)
            figures = in_a_process(in_a_window, filling, store, key, paths)
            baseline, _ = in_a_process(importing.bare_insert, store, bare, key)
            figures.append(Figure("import against a bare insert", figures[0].value / baseline, "times", at_most=2))
            print_table(f"Filling a store with {size:,} entities", figures)
        key = file.find_key(store, _PASSPHRASE)
        print_table(f"The window on {size:,} entities", in_a_process(in_a_window, browsing, store, key))
        if "vectors" in arguments:
            model = fetched_model(store.parent)
            in_a_process(million_vectors.embed_all, store, key, model)
            print_table("The same with vectors", in_a_process(million_vectors.browse, store, key, model))


if __name__ == "__main__":
    main(sys.argv[1:])
