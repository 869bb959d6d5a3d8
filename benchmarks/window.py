"""The whole window on a real store: `python -m benchmarks.window [GRAPH]`. It needs a display."""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from benchmarks import graphs
from benchmarks.measuring import in_a_process, memory_mib, timed, until
from benchmarks.stores import scratch_folder, write_tables
from benchmarks.verdicts import Figure, print_table
from khive_desktop.gui.app import application, compose
from khive_desktop.gui.features.inspector.feature import InspectorFeature
from khive_desktop.gui.features.library.table.feature import TableFeature
from khive_desktop.gui.features.map.feature import MapFeature
from khive_desktop.gui.platform.interpreter import favour_the_window
from khive_desktop.gui.platform.loop import WindowLoop
from khive_desktop.gui.shell.window import Window
from khive_desktop.gui.shell.workbench import Workbench
from khive_desktop.store import file
from khive_desktop.store.keys import StoreKey


async def unlocked(window: Window, store: Path, key: StoreKey) -> tuple[Workbench, float, float]:
    """The recovery key needs no derivation, so the time runs from a key that is accepted."""
    window.opener.pages.recovered.disconnect()
    window.opener.start(store)
    await until(lambda: not window.opener.pages.background.busy)

    async def enter() -> None:
        window.opener.pages.unlock_page.passphrase.setText(key.recovery_key)
        window.opener.pages.unlock_page.submit.click()
        await until(lambda: window.workbench and window.workbench.isVisible())
        if window.workbench.feature(MapFeature).pane.isVisible():
            await window.workbench.feature(MapFeature).pane.settled()

    took, stall = await timed(enter())
    return window.workbench, took, stall


async def click_to_inspector(bench: Workbench, place: int) -> float:
    """Clicks one of the nodes on screen, and waits until the inspector has been painted."""
    pane = bench.feature(MapFeature).pane
    seen = pane.canvas.seen
    spots = (pane.screen_point(int(seq)) for seq in np.roll(seen.scene.seq[seen.nodes[:300]], -3 * place))
    # A click on a region's name would select all of it.
    spot = next(each for each in spots if pane.canvas.community_at(complex(each.x(), each.y())) is None)
    began = time.perf_counter()
    QTest.mouseClick(pane.mouse_target, Qt.MouseButton.LeftButton, pos=spot)
    inspector = bench.feature(InspectorFeature).pane
    selection = bench.session.view.selection
    await until(lambda: len(selection) != 1 or (inspector.record and inspector.record.seq == selection[0]))
    inspector.repaint()
    return 1000 * (time.perf_counter() - began)


async def importing(store: Path, key: StoreKey, window: Window, paths: list[str]) -> list[Figure]:
    bench, _, _ = await unlocked(window, store, key)
    await bench.session.do("desktop.add_sample")
    await bench.feature(MapFeature).pane.settled()
    clicks: list[float] = []

    async def keep_clicking(work: Awaitable[object]) -> None:
        task = asyncio.ensure_future(work)
        while not task.done():
            if len(bench.feature(MapFeature).pane.canvas.seen.nodes):
                clicks.append(await click_to_inspector(bench, len(clicks)))
            await asyncio.wait([task], timeout=0.3)

    took, stall = await timed(keep_clicking(bench.session.do("desktop.import", paths=paths)))
    laid_out, layout_stall = await timed(keep_clicking(bench.feature(MapFeature).pane.settled()))
    return [
        Figure("import", took / 1000, "s"),
        Figure("longest stall during the import", stall, "ms", at_most=100),
        Figure("first layout", laid_out / 1000, "s"),
        Figure("longest stall during the layout", layout_stall, "ms", at_most=100),
        Figure("slowest click to inspector meanwhile", max(clicks), "ms", at_most=200),
    ]


async def browsing(store: Path, key: StoreKey, window: Window) -> list[Figure]:
    bench, took, stall = await unlocked(window, store, key)
    session = bench.session
    clicks = []
    for place in range(60):
        clicks.append(await click_to_inspector(bench, place))
        await bench.feature(MapFeature).pane.settled()

    async def then_idle(act: Callable[[], object]) -> None:
        act()
        await until(lambda: not session.background.busy)
        window.repaint()

    async def edit() -> None:
        await session.do("create", kind="concept", name="One more")
        await bench.feature(MapFeature).pane.settled()

    def read_rows(reader: object) -> None:
        for table in ("entities", "edges"):
            reader.db.execute(f"SELECT * FROM {table}").fetchall()

    edited, edit_stall = await timed(edit())
    tab = bench.feature(TableFeature).tab
    table, table_stall = await timed(then_idle(tab.open))
    _, all_stall = await timed(then_idle(tab.pane.grid.selectAll))
    peak = memory_mib()
    bare, _ = await timed(session.read(read_rows))
    return [
        Figure("key accepted to sharp picture of the saved view", took, "ms", at_most=1500),
        Figure("the same against a bare read of the rows", took / bare, "times"),
        Figure("longest stall during that load", stall, "ms", at_most=100),
        Figure("click to inspector, median", np.median(clicks), "ms", at_most=50),
        Figure("click to inspector, p95", np.percentile(clicks, 95), "ms", at_most=50),
        Figure("a new entity to sharp picture", edited, "ms"),
        Figure("longest stall during that change", edit_stall, "ms", at_most=100),
        Figure("the table, sorted by name", table, "ms"),
        Figure("longest stall in the table, selecting all too", max(table_stall, all_stall), "ms", at_most=100),
        Figure("peak memory with the whole graph shown", peak, "MB", at_most=700),
    ]


def in_a_window(
    trial: Callable[..., Awaitable[list[Figure]]], store: Path, key: StoreKey, *args: object
) -> list[Figure]:
    async def run() -> list[Figure]:
        window = compose().window
        window.resize(1600, 1000)
        window.show()
        figures = await trial(store, key, window, *args)
        window.close()
        await window.closed.wait()
        return figures

    app = application()
    favour_the_window()
    with asyncio.Runner(loop_factory=lambda: WindowLoop(app)) as runner:
        return runner.run(run())


def main(arguments: Sequence[str] = ()) -> None:
    for name in arguments or ["wordnet"]:
        with scratch_folder() as folder:
            store = folder / "bench.khive"
            key = file.create(store, "bench")
            paths = write_tables(graphs.load(name), folder)
            figures = in_a_process(in_a_window, importing, store, key, paths)
            figures += in_a_process(in_a_window, browsing, store, key)
        print_table(f"The window on {name}", figures, with_targets=name == "wordnet")


if __name__ == "__main__":
    main(sys.argv[1:])
