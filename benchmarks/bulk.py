"""Bulk changes in the window: `python -m benchmarks.bulk [ENTITIES]`. It needs a display."""

import asyncio
import random
import shutil
import sys
import time
from contextlib import closing
from functools import partial
from itertools import pairwise
from pathlib import Path

from benchmarks.history import prose
from benchmarks.measuring import cost, timed, until
from benchmarks.stores import scratch_folder
from benchmarks.verdicts import Figure, print_table
from benchmarks.window import in_a_window, unlocked
from khive_desktop.gui.features.bulk.cells import SetDialog
from khive_desktop.gui.features.bulk.dialog import BulkDialog
from khive_desktop.gui.features.bulk.rows import Rows
from khive_desktop.gui.features.bulk.texts import ReplaceDialog
from khive_desktop.gui.features.bulk.unify import UnifyDialog
from khive_desktop.gui.features.inbox import rounds
from khive_desktop.gui.features.library.table.feature import TableFeature
from khive_desktop.gui.shell.window import Window
from khive_desktop.host.boot import boot
from khive_desktop.model.records import Entity
from khive_desktop.model.steps import Author
from khive_desktop.model.values import new_id
from khive_desktop.store import file
from khive_desktop.store.connection import WRITER_CACHE_MIB, connect, transaction
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.transfer import ids_by_seq

# The quickest way that leaves no old word in the index, and the one that the store takes too.
_BARE = (
    "UPDATE entities SET properties = json_set(properties, '$.status', 'checked')",
    "INSERT INTO entities_text (entities_text, rank) VALUES ('secure-delete', 0)",
    "DELETE FROM entities_text WHERE rowid IN (SELECT seq FROM entities)",
    """INSERT INTO entities_text (rowid, name, body)
    SELECT seq, name, (SELECT group_concat(value, char(10)) FROM json_each(properties) WHERE type = 'text')
    FROM entities""",
    "INSERT INTO entities_text (entities_text) VALUES ('optimize')",
)


def fill(store: Path, key: StoreKey, count: int) -> None:
    draw = random.Random(0)
    words = prose(20_000, 0).split()
    journals = [" ".join(draw.choices(words, k=3)).title() for _ in range(2000)]

    def entity(tx: Transaction, number: int) -> Entity:
        properties = {
            "year": str(draw.randint(1950, 2025)),
            "journal": draw.choice(journals),
            "volume": draw.randint(1, 300),
            "pages": f"{number % 900}-{number % 900 + 12}",
            "doi": f"10.1000/{number}",
            "status": draw.choice(["read", "unread", "skimmed"]),
            "rating": draw.randint(1, 5),
            "language": draw.choice(["en", "de", "fr"]),
            "authors": [" ".join(draw.choices(words, k=2)) for _ in range(2)],
            "note": " ".join(draw.choices(words, k=6)),
        }
        name = " ".join(draw.choices(words, k=5)) if number else "a" * 80 + "!"
        return Entity(tx.next_seq(ENTITIES), new_id(), "local", "document", name, tx.now, tx.now, properties=properties)

    with closing(connect(store, key, cache_mib=WRITER_CACHE_MIB)) as db, transaction(db):
        tx = Transaction(db, Author("fill"))
        tx.add_all([entity(tx, number) for number in range(count)])
        tx.finish()


def bare_update(store: Path, key: StoreKey) -> None:
    with closing(connect(store, key, cache_mib=WRITER_CACHE_MIB)) as db, transaction(db):
        for statement in _BARE:
            db.execute(statement)


def against_bare(store: Path, key: StoreKey) -> list[Figure]:
    """Without a window, each on a copy of the store."""
    bare, bare_cpu = cost(partial(bare_update, Path(shutil.copy(store, store.with_stem("bare"))), key))
    with boot(Path(shutil.copy(store, store.with_stem("verb"))), key) as registry, asyncio.Runner() as runner:
        ids = runner.run(registry.runtime.store.read(lambda reader: list(ids_by_seq(reader, ENTITIES).values())))
        setting = {"ids": ids, "column": "status", "value": "checked"}
        took, cpu = cost(lambda: runner.run(registry.dispatch("desktop.set_column", setting)))
    return [
        Figure("bare UPDATE with its text index", 1000 * bare, "ms"),
        Figure("the verb", 1000 * took, "ms"),
        Figure("  against the bare UPDATE", took / bare, "times", at_most=3),
        Figure("  the same in CPU time, with its child process", cpu / bare_cpu, "times", at_most=3),
    ]


async def changing(store: Path, key: StoreKey, window: Window) -> list[Figure]:
    # Or each trial would wait for the Inbox's search for duplicates to end.
    rounds.QUIET_SECONDS = 3600
    bench, _, _ = await unlocked(window, store, key)
    session = bench.session
    bench.feature(TableFeature).tab.open()
    rows = Rows(session.graph.nodes.seq, is_selection=False, column="properties.status")

    async def settled(dialog: BulkDialog) -> None:
        await until(lambda: not (dialog.background.busy or session.background.busy))

    async def opened(kind: type[BulkDialog], rows: Rows) -> BulkDialog:
        dialog = kind(bench, session, rows)
        dialog.open()
        await settled(dialog)
        return dialog

    async def submitted(dialog: BulkDialog) -> None:
        dialog.submit_button.click()
        await asyncio.wait([dialog.submitting])
        await until(lambda: not session.background.busy)

    dialog = await opened(SetDialog, rows)
    dialog.value.setText("checked")
    previewed, preview_stall = await timed(settled(dialog))
    reports = []
    session.progressed.connect(lambda: reports.append(time.perf_counter()))
    took, stall = await timed(submitted(dialog))
    silence = max(later - earlier for earlier, later in pairwise(reports))

    step = session.standing.undo
    dialog = await opened(SetDialog, rows)
    dialog.value.setText("dropped")
    dialog.submit_button.click()
    await until(lambda: session.long_job and session.long_job.stage == "Changing")
    dialog.reject()
    stopped, _ = await timed(until(lambda: not session.long_job))
    assert session.standing.undo == step

    dialog = await opened(ReplaceDialog, rows._replace(column="name"))
    dialog.regex.setChecked(True)
    dialog.sought.setText("(a|aa)+$")
    runaway, runaway_stall = await timed(settled(dialog))
    assert dialog.preview.model().rowCount() == 0
    dialog.reject()
    clustering = asyncio.ensure_future(opened(UnifyDialog, rows._replace(column="name")))
    clustered, cluster_stall = await timed(clustering)
    clustering.result().reject()
    return [
        Figure("setting a property, from the button to the table", took, "ms"),
        Figure("  longest stall meanwhile", stall, "ms", at_most=100),
        Figure("  longest wait for progress", 1000 * silence, "ms"),
        Figure("its preview, from the last key", previewed, "ms"),
        Figure("  longest stall meanwhile", preview_stall, "ms", at_most=100),
        Figure("Cancel to rolled back", stopped, "ms"),
        Figure("a runaway regular expression, to its message", runaway, "ms"),
        Figure("  longest stall meanwhile", runaway_stall, "ms", at_most=100),
        Figure("clustering the names, all distinct", clustered, "ms"),
        Figure("  longest stall meanwhile", cluster_stall, "ms", at_most=100),
    ]


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 100_000
    with scratch_folder() as folder:
        store = folder / "bench.khive"
        key = file.create(store, "bench")
        fill(store, key, count)
        figures = against_bare(store, key) + in_a_window(changing, store, key)
    print_table(f"Bulk changes of {count:,} entities with ten properties", figures)


if __name__ == "__main__":
    main()
