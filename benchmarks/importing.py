"""Importing WordNet with its definitions, against a bare insert of the same rows: `python -m benchmarks.importing`."""

import asyncio
import csv
import resource
import shutil
from contextlib import closing
from pathlib import Path

from benchmarks import graphs, search_stores
from benchmarks.measuring import cost, in_a_process, memory_mib
from benchmarks.stores import scratch_folder, write_tables
from benchmarks.verdicts import Figure, print_table
from khive_desktop.formats.registry import TITLES, WRITERS
from khive_desktop.host.boot import boot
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


def run_verb(store: Path, key: StoreKey, verb: str, params: dict[str, object]) -> tuple[float, float, float]:
    """Its two times, and the peak MB of this process and of the one that did the work, added up."""
    with boot(store, key) as registry:
        times = cost(lambda: asyncio.run(registry.dispatch(verb, params)))
    return *times, (1024 * memory_mib() + resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) * 1024 / 1e6


def bare_insert(filled: Path, empty: Path, key: StoreKey) -> tuple[float, float]:
    """The rows that the import made, ready in memory, into the same two tables and FTS5: no journal, no provenance."""
    with closing(connect(filled, key, cache_mib=WRITER_CACHE_MIB)) as db:
        rows = {
            table.insert: db.execute(f"SELECT {', '.join(table.columns)} FROM {table.name}").fetchall()
            for table in (ENTITIES, EDGES)
        }
        texts = db.execute("SELECT rowid, name, body FROM entities_text").fetchall()
        rows["INSERT INTO entities_text (rowid, name, body) VALUES (?, ?, ?)"] = texts

    def insert() -> None:
        with closing(connect(empty, key, cache_mib=WRITER_CACHE_MIB)) as db, transaction(db):
            for sql, each in rows.items():
                db.executemany(sql, each)

    return cost(insert)


def main() -> None:
    with scratch_folder() as folder:
        store, bare = folder / "wordnet.khive", folder / "bare.khive"
        key = file.create(store, "a passphrase for the benchmark")
        shutil.copy(store, bare)
        files = {"paths": in_a_process(wordnet_tables, folder)}
        took, cpu, peak = in_a_process(run_verb, store, key, "desktop.import", files)
        bare_took, bare_cpu = in_a_process(bare_insert, store, bare, key)
        again, _, peak_again = in_a_process(run_verb, store, key, "desktop.import", files)
        figures = [
            Figure("Import, journal and text index included", took, "s"),
            Figure("Bare executemany of the same rows", bare_took, "s"),
            Figure("Import / bare", took / bare_took, "times", at_most=2),
            Figure("The same by CPU time", cpu / bare_cpu, "times"),
            Figure("Peak memory", peak, "MB", at_most=1000),
            Figure("Importing the same files again", again, "s"),
            Figure("Its peak memory", peak_again, "MB", at_most=1000),
        ]
        print_table("Import of WordNet", figures)
        exports = []
        for name, each in WRITERS.items():
            params = {"path": str(folder / f"export-{name}{each.suffix}"), "format": name}
            exports.append(Figure(TITLES[name], in_a_process(run_verb, store, key, "desktop.export", params)[0], "s"))
        print_table("Export of WordNet", exports)


if __name__ == "__main__":
    main()
