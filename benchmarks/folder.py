"""A watched folder of 6,000 notes, and search in a Chinese vault."""

import asyncio
import random
import re
import tarfile
import time
from collections.abc import Awaitable, Callable
from contextlib import closing
from itertools import accumulate
from pathlib import Path
from statistics import median

from benchmarks.graphs import data_folder
from benchmarks.stores import scratch_folder
from benchmarks.verdicts import Figure, print_table
from khive_desktop.folders.watchers import Watchers
from khive_desktop.host.boot import boot
from khive_desktop.model.steps import Changed
from khive_desktop.runtime.registry import Registry
from khive_desktop.store import arrays, file
from khive_desktop.store.connection import WRITER_CACHE_MIB, connect, transaction
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.listing import Filter
from khive_desktop.store.tables import NOTES

NOTE_COUNT = 6000
_WORDS_TRIED = 300


def write_vault(root: Path) -> list[Path]:
    """Notes of about 4 KB with ten links each, as in Obsidian's help. Words and links both follow Zipf's law."""
    rng = random.Random(1)
    words = ["".join(rng.choices("etaoinshrdlucmfwyp", k=rng.randint(2, 9))) for _ in range(30_000)]
    names = [f"{rng.choice(words)} {rng.choice(words)} {n}" for n in range(NOTE_COUNT + 300)]
    word_odds, name_odds = (list(accumulate(1 / (n + 1) for n in range(len(each)))) for each in (words, names))

    def prose(count: int) -> str:
        return " ".join(rng.choices(words, cum_weights=word_odds, k=count))

    def link() -> str:
        return f"[[{rng.choices(names, cum_weights=name_odds)[0]}]]"

    def section() -> str:
        listed = f"- {prose(12)} `{prose(2)}`\n- **{prose(2)}** {link()} {prose(10)}"
        return f"## {prose(3)}\n\n{prose(70)} {link()}. {prose(50)}.\n\n{listed}\n\n> {prose(30)} {link()}\n\n"

    paths = [root / f"area {n % 40}" / f"{name}.md" for n, name in enumerate(names[:NOTE_COUNT])]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        front = f"---\ntags: [{prose(1)}]\ncreated: 2024-01-01\nup: '{link()}'\n---\n"
        path.write_text(front + "".join(section() for _ in range(3)), "utf-8")
    return paths


def bare_load(paths: list[Path], store: Path, key: StoreKey) -> float:
    """Seconds to put the same texts into SQLCipher with FTS5, and nothing else."""
    started = time.perf_counter()
    with closing(connect(store, key, cache_mib=WRITER_CACHE_MIB, query="mode=rwc")) as db, transaction(db):
        db.execute("CREATE VIRTUAL TABLE texts USING fts5(body, tokenize = 'porter unicode61')")
        db.executemany("INSERT INTO texts VALUES (?)", ([path.read_text("utf-8")] for path in paths))
    return time.perf_counter() - started


async def seconds(work: Awaitable[object]) -> float:
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


async def large_folder(registry: Registry, root: Path, paths: list[Path], bare: float) -> list[Figure]:
    store, search = registry.runtime.store, registry.runtime.search
    started = time.perf_counter()
    report = await registry.dispatch("desktop.add_folder", {"path": str(root)})
    graph = await store.read(arrays.read_graph)
    assert (await search.find(NOTES, paths[-1].stem, Filter().live(), 1, by_meaning=False)).hits
    loading = time.perf_counter() - started
    compare = {"id": report["folder"]["id"]}
    rescans = [await seconds(registry.dispatch("desktop.compare_folder", compare)) for _ in range(3)]
    steps: asyncio.Queue[Changed] = asyncio.Queue()
    is_watching = asyncio.Event()
    store.changed.connect(steps.put_nowait)
    watchers = Watchers(registry)
    watchers.changed.connect(lambda watcher: is_watching.set() if watcher and watcher.report else None)
    await is_watching.wait()

    async def shown(change: Callable[[Path], object], path: Path) -> None:
        change(path)
        seqs = list((await steps.get()).seqs)
        await store.read(lambda reader: arrays.patch_graph(reader, graph, seqs))

    async def delay(change: Callable[[Path], object], tried: list[Path]) -> float:
        return median([await seconds(shown(change, path)) for path in tried])

    saved = await delay(lambda path: path.write_text(path.read_text("utf-8") + "[[New]]", "utf-8"), paths[100:105])
    made = await delay(lambda path: path.with_stem(f"new {path.stem}").write_text(f"[[{path.stem}]]"), paths[200:205])
    renamed = await delay(lambda path: path.rename(path.with_stem(f"was {path.stem}")), paths[300:305])
    await watchers.stop()
    return [
        Figure("Edges", len(graph.edges)),
        Figure("Browsable and searchable by text", loading, "s", at_most=20),
        Figure("  as a multiple of a bare load of the texts into FTS5", loading / bare, "x"),
        Figure("An unchanged rescan, the slowest of three", max(rescans), "s", at_most=1),
        Figure("A saved file is in the graph and in search", saved, "s", at_most=1),
        Figure("A new file", made, "s", at_most=1),
        Figure("A renamed file", renamed, "s"),
    ]


def texts_in(root: Path) -> dict[str, str]:
    return {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in root.rglob("*.md")}


async def chinese_vault(registry: Registry, root: Path) -> list[Figure]:
    await registry.dispatch("desktop.import_folder", {"path": str(root)})
    texts = texts_in(root)
    pairs = sorted({pair for text in texts.values() for pair in re.findall("(?=([\u4e00-\u9fff]{2}))", text)})
    whole = 0
    for word in random.Random(1).sample(pairs, _WORDS_TRIED):
        found = await registry.runtime.search.find(NOTES, word, Filter().live(), len(texts), by_meaning=False)
        paths = {(hit.node.properties or {})["khive:page"] for hit in found.hits}
        whole += all(path in paths for path, text in texts.items() if word in text)
    return [Figure(f"Of {_WORDS_TRIED} two-character words, those that find every note", whole, at_least=_WORDS_TRIED)]


def main() -> None:
    with scratch_folder() as folder:
        paths, key = write_vault(folder / "vault"), file.create(folder / "vault.khive", "benchmark")
        bare = bare_load(paths, folder / "bare.db", key)
        with boot(folder / "vault.khive", key) as registry:
            print_table(
                f"A folder of {NOTE_COUNT:,} notes", asyncio.run(large_folder(registry, folder / "vault", paths, bare))
            )
        if not (archive := data_folder() / "vaults" / "obsidian-help-zh.tar.gz").exists():
            print(f"\nSkipped the Chinese help vault: there is no {archive.name} under KHIVE_DATA")
            return
        with tarfile.open(archive) as packed, boot(None, None) as registry:
            packed.extractall(folder, filter="data")
            print_table("The Chinese help vault", asyncio.run(chinese_vault(registry, folder / "obsidian-help-zh")))


if __name__ == "__main__":
    main()
