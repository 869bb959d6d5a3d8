"""Scrolling long lists of proposals and of duplicates, against Qt's own list of plain strings. It needs a display."""

import asyncio
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QListView

from benchmarks.measuring import timed, until
from benchmarks.stores import scratch_folder
from benchmarks.verdicts import Figure, print_table
from benchmarks.window import in_a_window, unlocked
from khive_desktop.gui.features.inbox.duplicates.feature import DuplicatesFeature
from khive_desktop.gui.features.inbox.proposals.feature import ProposalsFeature
from khive_desktop.gui.features.map.feature import MapFeature
from khive_desktop.gui.shell.window import Window
from khive_desktop.model.steps import Author
from khive_desktop.packs.kg.proposals import ProposeParams, add_proposal
from khive_desktop.store import file
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.transaction import Transaction

PROPOSALS, GROUPS = 5000, 10_000


async def frame_p95(view: QListView) -> float:
    """Each frame jumps to rows that have not been drawn before."""
    bar, frames = view.verticalScrollBar(), []
    for value in np.linspace(0, bar.maximum(), 100).astype(int).tolist():
        began = time.perf_counter()
        bar.setValue(value)
        view.viewport().repaint()
        frames.append(1000 * (time.perf_counter() - began))
        await asyncio.sleep(0.001)
    return float(np.percentile(frames, 95))


async def scrolling(store: Path, key: StoreKey, window: Window) -> list[Figure]:
    bench, _, _ = await unlocked(window, store, key)
    session, runtime, random = bench.session, bench.session.registry.runtime, np.random.default_rng(0)
    names = [" ".join("".join(map(chr, word)) for word in random.integers(97, 123, (3, 7))) for _ in range(GROUPS)]

    def fill(tx: Transaction) -> None:
        for name in names:
            for spelling in (name, name.title()):
                runtime.add_entity(tx, "concept", spelling)
        for name in names[:PROPOSALS]:
            changeset = {"kind": "add_entity", "entity": {"kind": "concept", "name": name[::-1]}}
            add_proposal(tx, runtime, ProposeParams(title=name, description="Why", changeset=changeset), "agent")

    await session.store.write(Author("fill"), fill)
    await until(lambda: not session.background.busy)
    await bench.feature(MapFeature).pane.settled()
    plain = QListView(uniformItemSizes=True)
    plain.setModel(QStringListModel(names))
    plain.resize(330, 900)
    plain.show()
    await until(plain.windowHandle().isExposed)
    figures = [Figure("frame of a plain list, p95", baseline := await frame_p95(plain), "ms")]
    plain.close()
    for feature, noun in ((ProposalsFeature, "proposals"), (DuplicatesFeature, "groups")):
        pane = bench.feature(feature).tab.open()
        took, stall = await timed(until(lambda pane=pane: pane.shown))
        frame = await frame_p95(pane.listing.list)
        figures += [
            Figure(f"opening {pane.listing.model.rowCount():,} rows of {noun}", took, "ms"),
            Figure("  longest stall meanwhile", stall, "ms", at_most=100),
            Figure("  frame while scrolling, p95", frame, "ms", at_most=16.7),
            Figure("  the same against the plain list", frame / baseline, "times"),
        ]
    return figures


def main() -> None:
    with scratch_folder() as folder:
        store = folder / "bench.khive"
        print_table("Long lists", in_a_window(scrolling, store, file.create(store, "bench")))


if __name__ == "__main__":
    main()
