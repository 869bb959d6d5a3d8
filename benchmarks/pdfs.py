"""PDFs: `python -m benchmarks.pdfs [indexing|search|reader|large]`. The last two need a display."""

import asyncio
import json
import random
import sys
import textwrap
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pypdfium2

from benchmarks.graphs import data_folder
from benchmarks.measuring import cost, in_a_process, memory_mib, timed, until
from benchmarks.pdf_files import Text, write_pdf
from benchmarks.search_stores import scifact_lines
from benchmarks.stores import scratch_folder
from benchmarks.verdicts import Figure, print_table
from benchmarks.window import in_a_window, unlocked
from khive_desktop.gui.features.pdfs.feature import PdfsFeature
from khive_desktop.gui.shell.window import Window
from khive_desktop.host.boot import boot
from khive_desktop.model.pdfs import PdfPlace
from khive_desktop.store import file
from khive_desktop.store.keys import StoreKey

_PAGES = 12
_LINES = 46
_BOOK = "papers/pdf/GeoTopo-komprimiert.pdf"
_LARGE_BYTES = 500 * 2**20


def write_papers(folder: Path, count: int, pages: int = _PAGES, padding: int = 0) -> list[Path]:
    """Each page is full, with some 4,500 characters of abstracts that are drawn at random."""
    abstracts = [json.loads(line) for line in scifact_lines("corpus.jsonl")]
    wrapped: dict[int, list[str]] = {}
    chance = random.Random(1)

    def page() -> list[str | Text]:
        lines: list[str | Text] = []
        while len(lines) < _LINES:
            at = chance.randrange(len(abstracts))
            lines += wrapped.get(at) or wrapped.setdefault(at, textwrap.wrap(abstracts[at]["text"], 105))
        return lines[:_LINES]

    return [
        write_pdf(
            folder / f"{number}.pdf",
            [Text(abstracts[number]["title"][:70], 14), *page()],
            *(page() for _ in range(pages - 1)),
            padding=padding,
        )
        for number in range(count)
    ]


def _new_store(folder: Path, name: str = "bench") -> tuple[Path, StoreKey]:
    return (path := folder / f"{name}.khive"), file.create(path, "bench")


def _bare(paths: Sequence[Path]) -> None:
    for path in paths:
        pdf = pypdfium2.PdfDocument(path)
        for page in pdf:
            page.get_textpage().get_text_range()
            page.close()
        pdf.close()


def _index(folder: Path, name: str, paths: Sequence[Path]) -> list[Figure]:
    bare, bare_cpu = min(cost(lambda: _bare(paths)) for _ in range(2))
    with boot(*_new_store(folder, name), no_embed=True) as registry:
        imported, _ = cost(lambda: asyncio.run(registry.dispatch("desktop.import", {"paths": list(map(str, paths))})))
        asyncio.run(registry.pdf_index.start_afresh())
        indexed, indexed_cpu = cost(lambda: asyncio.run(registry.pdf_index.catch_up()))
    return [
        Figure(f"{name}: bare pypdfium2", bare, "s"),
        Figure(f"{name}: extracted and indexed, against that", indexed / bare, "times", at_most=3),
        Figure(f"{name}: the same in CPU time", indexed_cpu / bare_cpu, "times", at_most=3),
        Figure(f"{name}: the whole import, against that", imported / bare, "times"),
    ]


def indexing(folder: Path) -> list[Figure]:
    book = (data_folder() / _BOOK).read_bytes()
    copies = [folder / f"book{number}.pdf" for number in range(8)]
    for number, copy in enumerate(copies):
        copy.write_bytes(book + b"\n%% copy %d" % number)
    return _index(folder, "100 papers", write_papers(folder, 100)) + _index(folder, "8 textbooks", copies)


def search(folder: Path) -> list[Figure]:
    paths = write_papers(folder, 1000)
    chance = random.Random(2)
    claims = [json.loads(line)["text"] for line in scifact_lines("queries.jsonl")][:100]
    abstracts = [json.loads(line)["text"].split() for line in scifact_lines("corpus.jsonl")]
    queries = {
        "claims, which no page has whole": claims,
        "one to three words": [" ".join(chance.sample(claim.split(), 1 + n % 3)) for n, claim in enumerate(claims)],
        "eight words of a sentence": [" ".join(words[12:20]) for words in chance.sample(abstracts, 100)],
    }

    async def measure() -> list[Figure]:
        await registry.warm()
        await registry.dispatch("desktop.import", {"paths": list(map(str, paths))})
        figures = []
        for name, asked in queries.items():
            times = []
            for query in asked:
                began = time.perf_counter()
                await registry.dispatch("search", {"kind": "entity", "query": query})
                times.append(1000 * (time.perf_counter() - began))
            figures.append(Figure(f"{name}, median", float(np.median(times)), "ms"))
            figures.append(Figure(f"{name}, p95", float(np.percentile(times, 95)), "ms", at_most=50))
        return figures

    with boot(*_new_store(folder), no_embed=True) as registry:
        return asyncio.run(measure())


async def _read(store: Path, key: StoreKey, window: Window, name: str) -> list[Figure]:
    bench, _, _ = await unlocked(window, store, key)
    feature = bench.feature(PdfsFeature)
    seq = int(bench.session.graph.nodes.seq[0])
    await until(lambda: not bench.session.background.busy)

    async def drawn() -> None:
        view = feature.pane.reader.view

        def is_sharp() -> bool:
            tiles = list(view.sheets.tiles_in(view.seen, view.devicePixelRatioF()))
            return bool(tiles) and all(tile in view.supply.pictures for tile in tiles)

        await until(is_sharp)
        view.viewport().repaint()

    async def show() -> None:
        bench.requests.open_pdf.emit(PdfPlace(seq))
        await until(lambda: feature.opened.document)
        await drawn()

    async def scroll() -> None:
        bar = feature.pane.reader.view.verticalScrollBar()
        while bar.value() < bar.maximum():
            bar.setValue(bar.value() + 240)
            await asyncio.sleep(0.016)
        await drawn()

    cold, _ = await timed(show())
    feature.pane.show_shelf()
    bench.session.view.select([seq])
    await asyncio.sleep(1)
    warm, _ = await timed(show())
    _, stall = await timed(scroll())
    return [
        Figure(f"{name}: first page, with no process or pane yet", cold, "ms", at_most=300),
        Figure(f"{name}: first page, from the inspector", warm, "ms", at_most=300),
        Figure(f"{name}: longest stall while scrolling through", stall, "ms", at_most=50),
        Figure(f"{name}: peak memory of the window", memory_mib(), "MB"),
    ]


def _read_in_a_window(folder: Path, name: str, path: Path) -> list[Figure]:
    store, key = _new_store(folder)
    with boot(store, key, no_embed=True) as registry:
        took, _ = cost(lambda: asyncio.run(registry.dispatch("desktop.import", {"paths": [str(path)]})))
    return [Figure(f"{name}: import", took, "s"), *in_a_process(in_a_window, _read, store, key, name)]


def reader(folder: Path) -> list[Figure]:
    return _read_in_a_window(folder, "117 pages", data_folder() / _BOOK)


def large(folder: Path) -> list[Figure]:
    return _read_in_a_window(folder, "500 MiB", *write_papers(folder, 1, 20, _LARGE_BYTES))


def main(arguments: Sequence[str] = ()) -> None:
    trials: list[Callable[[Path], list[Figure]]] = [indexing, search, reader, large]
    for trial in trials:
        if not arguments or trial.__name__ in arguments:
            with scratch_folder() as folder:
                print_table(f"PDFs: {trial.__name__}", trial(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
