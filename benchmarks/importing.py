"""Importing WordNet with its definitions, against a bare insert of the same rows: `python -m benchmarks.importing`."""

import asyncio
import csv
import resource
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path

from benchmarks import graphs, search_stores
from benchmarks.stores import scratch_folder, write_tables
from benchmarks.verdicts import Figure, print_table
from khive_desktop.host.boot import boot
from khive_desktop.packs.desktop.exporting.formats import FORMATS
from khive_desktop.store import file
from khive_desktop.store.connection import WRITER_CACHE_MIB, connect, transaction
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.tables import EDGES, ENTITIES


def wordnet_tables(folder: Path) -> list[str]:
    nodes, edges = write_tables(graphs.load("wordnet"), folder)
    definitions = [sense.description for sense in search_stores.wordnet()]
    with Path(nodes).open(encoding="utf-8", newline="") as table:
        rows = [[*row, text] for row, text in zip(csv.reader(table), ["description", *definitions], strict=True)]
    with Path(nodes).open("w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows(rows)
    return [nodes, edges]


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and on the CPU with those of child processes."""

    def cpu() -> float:
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    began, used = time.perf_counter(), cpu()
    work()
    return time.perf_counter() - began, cpu() - used


def run_verb(store: Path, key: StoreKey, verb: str, params: dict[str, object]) -> tuple[float, float, float]:
    """Its two times, and the peak MB of this process and of the one that did the work, added up."""
    with boot(store, key) as registry:
        times = timed(lambda: asyncio.run(registry.dispatch(verb, params)))
    # A process's own ru_maxrss starts at its parent's, which has derived a key.
    own = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    return *times, (int(own) + resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) * 1024 / 1e6


def bare_insert(filled: Path, empty: Path, key: StoreKey) -> tuple[float, float]:
    """The rows that the import made, ready in memory, into the same two tables and FTS5: no journal, no provenance."""
    with closing(connect(filled, key, cache_mib=WRITER_CACHE_MIB)) as db:
        rows = {table.insert: db.execute(table.select).fetchall() for table in (ENTITIES, EDGES)}
        texts = db.execute("SELECT rowid, name, body FROM entities_text").fetchall()
        rows["INSERT INTO entities_text (rowid, name, body) VALUES (?, ?, ?)"] = texts

    def insert() -> None:
        with closing(connect(empty, key, cache_mib=WRITER_CACHE_MIB)) as db, transaction(db):
            for sql, each in rows.items():
                db.executemany(sql, each)

    return timed(insert)


def main() -> None:
    # A process for each measurement, so that each has a peak of its own.
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with scratch_folder() as folder, fresh:
        store, bare = folder / "wordnet.khive", folder / "bare.khive"
        key = file.create(store, "a passphrase for the benchmark")
        shutil.copy(store, bare)
        files = {"paths": fresh.submit(wordnet_tables, folder).result()}
        took, cpu, peak = fresh.submit(run_verb, store, key, "desktop.import", files).result()
        bare_took, bare_cpu = fresh.submit(bare_insert, store, bare, key).result()
        again = fresh.submit(run_verb, store, key, "desktop.import", files).result()[0]
        figures = [
            Figure("Import, journal and text index included", took, "s"),
            Figure("Bare executemany of the same rows", bare_took, "s"),
            Figure("Import / bare", took / bare_took, "times", at_most=3),
            Figure("The same by CPU time", cpu / bare_cpu, "times"),
            Figure("Peak memory", peak, "MB", at_most=1000),
            Figure("Importing the same files again", again, "s"),
        ]
        print_table("Import of WordNet", figures)
        exports = []
        for name, each in FORMATS.items():
            params = {"path": str(folder / f"export-{name}{each.suffix}"), "format": name}
            exports.append(
                Figure(each.title, fresh.submit(run_verb, store, key, "desktop.export", params).result()[0], "s")
            )
        print_table("Export of WordNet", exports)


if __name__ == "__main__":
    main()
