"""The Library's table on entities with ten properties: `python -m benchmarks.library [COUNT]`. It needs a display."""

import asyncio
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QListView

from benchmarks.lists import frame_p95
from benchmarks.measuring import in_a_process, memory_mib, timed, until
from benchmarks.stores import scratch_folder
from benchmarks.verdicts import Figure, print_table
from benchmarks.window import in_a_window, unlocked
from khive_desktop.gui.features.filters.feature import FiltersFeature
from khive_desktop.gui.features.inbox import rounds
from khive_desktop.gui.features.library.table.feature import TableFeature
from khive_desktop.gui.features.map.feature import MapFeature
from khive_desktop.gui.shell.window import Window
from khive_desktop.gui.state.columns.keys import property_key
from khive_desktop.gui.state.filters import ColumnFacet, Filters
from khive_desktop.model.steps import Author
from khive_desktop.store import file
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.transaction import Transaction

COUNT = 100_000


def made_up(count: int) -> tuple[list[str], dict[str, list[object]]]:
    """Names, and properties of every type, from three distinct values to one for each entity."""
    random = np.random.default_rng(0)

    def words(number: int, length: int) -> list[str]:
        letters = random.integers(97, 123, (number, length), np.uint8)
        letters[:, 6::7] = ord(" ")
        return [each.tobytes().decode().title() for each in letters]

    def drawn(values: Sequence[object]) -> list[object]:
        return [values[place] for place in random.integers(0, len(values), count).tolist()]

    days = np.datetime64("1990-01-01") + random.integers(0, 12_000, count)
    return words(count, 27), {
        "year": drawn(range(1950, 2026)),
        "score": random.normal(50, 15, count).round(4).tolist(),
        "citations": list(map(str, random.zipf(1.5, count).tolist())),
        "added": days.astype(str).tolist(),
        "journal": drawn(words(2000, 20)),
        "status": drawn(["to read", "reading", "read"]),
        "open": drawn([True, False]),
        "topics": list(map(list, zip(drawn(topics := words(300, 6)), drawn(topics), strict=True))),
        "url": [f"https://example.org/{number}" for number in random.permutation(count).tolist()],
        "remark": list(words(count, 40)),
    }


async def filling(store: Path, key: StoreKey, window: Window, count: int) -> list[Figure]:
    """In a window, so that the Map's layout is saved and the trial does not run beside it."""
    bench, _, _ = await unlocked(window, store, key)
    session = bench.session
    names, columns = made_up(count)

    def fill(tx: Transaction) -> None:
        for name, *values in zip(names, *columns.values(), strict=True):
            session.registry.runtime.add_entity(tx, "concept", name, properties=dict(zip(columns, values, strict=True)))

    await session.store.write(Author("fill"), fill)
    await session.catch_up()
    await bench.feature(MapFeature).pane.settled()
    return []


async def working(store: Path, key: StoreKey, window: Window) -> list[Figure]:
    # Or each trial would wait for the Inbox's search for duplicates to end.
    rounds.QUIET_SECONDS = 3600
    bench, _, _ = await unlocked(window, store, key)
    session, view, bar = bench.session, bench.session.view, bench.feature(FiltersFeature).bar
    tab = bench.feature(TableFeature).tab
    stalls: list[float] = []

    async def shown(act: Callable[[], object], by: Callable[[], object] = lambda: tab.pane) -> float:
        """Until the table, or a facet, has been painted anew. What is read ahead then ends before the next."""

        async def trial() -> None:
            if isinstance(writing := act(), asyncio.Future):
                await writing
            await until(lambda: not session.background.is_running(by()))
            by().repaint()

        took, stall = await timed(trial())
        stalls.extend([stall, (await timed(until(lambda: not session.background.busy)))[1]])
        return took

    async def facet(name: str) -> float:
        took = await shown(lambda: bar.offer(ColumnFacet(property_key(name))), lambda: bar.column_picker)
        bar.close_pickers()
        return took

    async def filtered(name: str, **condition: object) -> float:
        took = await shown(lambda: view.set_filters(Filters().with_column(property_key(name), **condition)))
        assert 0 < tab.pane.model.rowCount() < len(view.graph.nodes)
        return took

    unread = await facet("journal")
    began = time.perf_counter()
    opened = await shown(tab.open)
    ready = 1000 * (time.perf_counter() - began)
    pane = tab.pane
    names = list(made_up(1)[1])
    assert set(map(property_key, names)) <= set(pane.model.sheet.keys)
    sorts = [await shown(lambda name=name: pane.arranger.sort(property_key(name), descending=True)) for name in names]
    by_two = await shown(lambda: pane.arranger.sort(property_key("year"), descending=False, adding=True))
    facets = [await facet(name) for name in names]
    filters = [
        await filtered("year", least="2010", of_dates=True),
        await filtered("score", least="20", most="80"),
        await filtered("status", hidden=frozenset(["read"])),
        await filtered("url", kept=frozenset(["https://example.org/7"])),
        await shown(bar.clear),
    ]
    grouped = await shown(lambda: pane.arranger.group(property_key("journal")))
    await shown(lambda: pane.arranger.group(""))
    found = await shown(lambda: pane.sought.setText("reading"))
    await shown(pane.sought.clear)
    cell = {"id": pane.model.record(0).id, "column": "remark", "value": "Edited"}
    edited = await shown(lambda: session.do("desktop.set_cells", cells=[cell]))
    resorted = await shown(lambda: pane.arranger.sort(property_key("remark"), descending=False))

    frame = await frame_p95(pane.grid)
    plain = QListView(uniformItemSizes=True)
    plain.setModel(QStringListModel(made_up(10_000)[0]))
    plain.resize(pane.grid.size())
    plain.show()
    await until(plain.windowHandle().isExposed)
    plain_frame = await frame_p95(plain)
    plain.close()
    order_by = "SELECT json_group_array(seq) FROM (SELECT seq FROM entities ORDER BY properties ->> 'score')"
    bare, _ = await timed(session.read(lambda reader: reader.db.execute(order_by).fetchone()))
    return [
        Figure("the table opens, sorted by name", opened, "ms"),
        Figure("  and has read its ten columns ahead", ready, "ms"),
        Figure("a sort, slowest of the ten", max(sorts), "ms", at_most=200),
        Figure("  the same against a bare ORDER BY", max(sorts) / bare, "times"),
        Figure("a sort by two", by_two, "ms", at_most=200),
        Figure("a facet, slowest of the ten", max(facets), "ms", at_most=200),
        Figure("a facet on a column that has not been read", unread, "ms", at_most=200),
        Figure("  the same against a bare ORDER BY", unread / bare, "times"),
        Figure("a filter, slowest of five", max(filters), "ms", at_most=200),
        Figure("grouping", grouped, "ms"),
        Figure("Find, in every column", found, "ms"),
        Figure("an edit of a cell", edited, "ms"),
        Figure("a sort after it", resorted, "ms", at_most=200),
        Figure("frame while scrolling, p95", frame, "ms", at_most=16.7),
        Figure("  the same against a plain list", frame / plain_frame, "times"),
        Figure("longest stall", max(stalls), "ms", at_most=100),
        Figure("peak memory", memory_mib(), "MB"),
    ]


def main(arguments: Sequence[str] = ()) -> None:
    count = int(arguments[0]) if arguments else COUNT
    with scratch_folder() as folder:
        store = folder / "bench.khive"
        key = file.create(store, "bench")
        in_a_process(in_a_window, filling, store, key, count)
        figures = in_a_process(in_a_window, working, store, key)
    print_table(f"The Library on {count:,} entities", figures, with_targets=count == COUNT)


if __name__ == "__main__":
    main(sys.argv[1:])
