"""Twenty reads of large blobs at once, with the hydration budget and without; and such a file in the window."""

import asyncio
import os
import time
from pathlib import Path

from PySide6.QtGui import QImage

from benchmarks.measuring import in_a_process, memory_mib, timed, until
from benchmarks.stores import scratch_folder
from benchmarks.verdicts import Figure, print_table
from benchmarks.window import in_a_window, unlocked
from khive_desktop.gui.features.attachments.dialogs import PreviewDialog
from khive_desktop.gui.features.attachments.section import AttachmentsSection
from khive_desktop.gui.features.map.feature import MapFeature
from khive_desktop.gui.shell.window import Window
from khive_desktop.host.boot import boot
from khive_desktop.runtime.hydrator import Hydrator
from khive_desktop.runtime.settings import RuntimeSettings
from khive_desktop.store import file
from khive_desktop.store.keys import StoreKey

MIB = 2**20
READS, BLOB_BYTES = 20, 60 * MIB
BUDGET_BYTES = RuntimeSettings().blob_hydration_bytes
# Outside the budget: the page caches of the three readers, and the chunk that each has in hand.
_OVERHEAD_MIB = 64


def put_blobs(store: Path, key: StoreKey) -> list[str]:
    with boot(store, key, no_embed=True) as registry:
        return [asyncio.run(registry.runtime.attachments().put(os.urandom(BLOB_BYTES))) for _ in range(READS)]


def read_all(store: Path, key: StoreKey, content_refs: list[str], *, budgeted: bool) -> tuple[float, ...]:
    """Peak MiB reserved, peak growth of real memory, seconds, and the ms of the slowest other read meanwhile."""

    async def run() -> tuple[float, ...]:
        if not budgeted:
            runtime.hydrator = Hydrator(runtime.store, READS * BLOB_BYTES)
        before, began, slowest = memory_mib("VmRSS"), time.perf_counter(), 0.0
        wanted = ({"content_ref": content_ref, "range": {"length": 16}} for content_ref in content_refs)
        reads = asyncio.gather(*(registry.dispatch("blob.get", params) for params in wanted))
        while not reads.done():
            asked = time.perf_counter()
            await registry.dispatch("stats")
            slowest = max(slowest, time.perf_counter() - asked)
            await asyncio.sleep(0.05)
        reads.result()
        peak = runtime.hydrator.budget.peak / MIB
        return peak, memory_mib() - before, time.perf_counter() - began, 1000 * slowest

    with boot(store, key, no_embed=True) as registry:
        runtime = registry.runtime
        return asyncio.run(run())


async def handling(store: Path, key: StoreKey, window: Window, picture: Path) -> list[Figure]:
    bench, _, _ = await unlocked(window, store, key)
    session = bench.session
    rows = bench.findChild(AttachmentsSection).rows.list
    holder = await session.do("create", kind="document", name="A scan")
    bench.requests.show_record.emit(int(session.graph.nodes.seq[0]))
    await bench.feature(MapFeature).pane.settled()

    async def attach() -> None:
        await session.do("desktop.attach_files", id=holder["id"], paths=[str(picture)])
        await until(rows.count)

    async def preview() -> None:
        rows.setCurrentRow(0)
        rows.itemActivated.emit(rows.item(0))
        dialog = bench.findChild(PreviewDialog)
        await until(lambda: not dialog.background.busy)
        assert not dialog.picture.pixmap().isNull()
        dialog.accept()

    async def save() -> None:
        await session.do("desktop.save_attachment", id=holder["id"], role=picture.name, path=f"{picture}.copy")

    figures = []
    for doing, work in (("attaching", attach), ("previewing", preview), ("saving", save)):
        took, stall = await timed(work())
        figures += [Figure(f"{doing} it", took, "ms"), Figure("  longest stall", stall, "ms", at_most=100)]
    return figures


def main() -> None:
    with scratch_folder() as folder:
        store, picture = folder / "bench.khive", folder / "noise.png"
        key = file.create(store, "bench")
        content_refs = in_a_process(put_blobs, store, key)
        for title, budgeted in (("within the budget", True), ("with no budget", False)):
            reserved, grown, took, slowest = in_a_process(read_all, store, key, content_refs, budgeted=budgeted)
            figures = [
                Figure("peak of reserved bytes", reserved, "MiB", at_most=BUDGET_BYTES / MIB),
                Figure("peak growth of real memory", grown, "MiB", at_most=BUDGET_BYTES / MIB + _OVERHEAD_MIB),
                Figure("all of them", took, "s"),
                Figure("slowest other read meanwhile", slowest, "ms"),
            ]
            print_table(f"{READS} reads of {BLOB_BYTES // MIB} MiB at once, {title}", figures, with_targets=budgeted)
        # Noise does not compress, so the file is as large as its pixels.
        noise = os.urandom(BLOB_BYTES)
        QImage(noise, 5120, BLOB_BYTES // (3 * 5120), QImage.Format.Format_RGB888).save(str(picture), quality=100)
        figures = in_a_process(in_a_window, handling, store, key, picture)
        print_table(f"A PNG of {BLOB_BYTES // MIB} MiB in the window", figures)


if __name__ == "__main__":
    main()
