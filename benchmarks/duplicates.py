"""Duplicate finding through the real import and verb: `python -m benchmarks.duplicates [public made quiet large]`."""

import asyncio
import resource
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks import duplicates_sets, graphs
from benchmarks.duplicates_sets import LabelledSet, pairs_in
from benchmarks.measuring import timed
from benchmarks.stores import scratch_folder, write_tables
from benchmarks.verdicts import Figure, print_table
from khive_desktop.analysis import worker
from khive_desktop.host.boot import boot
from khive_desktop.packs.desktop.duplicates.look_alikes import look_alikes
from khive_desktop.packs.desktop.duplicates.scanning import scan
from khive_desktop.runtime.registry import Registry
from khive_desktop.store import file

_TARGETS = {"DBLP-ACM": 0.95, "FEBRL 3": 0.98, "Fodors-Zagats": 0.95}
_CERTAIN_PRECISION = 0.995
_BANDS = {"95% and more": 0.95, "85 to 95%": 0.85, "70 to 85%": 0.7, "50 to 70%": 0.5}


@contextmanager
def imported(make: Callable[[Path], LabelledSet]) -> Iterator[tuple[Registry, LabelledSet]]:
    with scratch_folder() as folder:
        labelled, store = make(folder), folder / "graph.khive"
        with boot(store, file.create(store, "benchmark")) as registry:
            for arguments in labelled.imports:
                asyncio.run(registry.dispatch("desktop.import", arguments))
            yield registry, labelled


def suggested(registry: Registry) -> list[dict[str, Any]]:
    return asyncio.run(registry.dispatch("desktop.duplicates", {}))["groups"]


def measures(groups: list[dict[str, Any]], labelled: LabelledSet) -> dict[str, float]:
    """Over all the pairs inside the groups."""

    def pairs(chosen: list[dict[str, Any]]) -> set[frozenset[str]]:
        return pairs_in([member["properties"]["source_id"] for member in group["members"]] for group in chosen)

    found, certain, true = pairs(groups), pairs([group for group in groups if group["certain"]]), labelled.pairs
    return {
        "F1": 2 * len(found & true) / (len(found) + len(true)),
        "precision": len(found & true) / max(1, len(found)),
        "recall": len(found & true) / len(true),
        "precision of the certain groups": len(certain & true) / max(1, len(certain)),
        "recall of the certain groups": len(certain & true) / len(true),
    }


def by_score(groups: list[dict[str, Any]], labelled: LabelledSet) -> dict[str, list[float]]:
    """For each band of scores, the share of each group's pairs that are right. A large group counts once."""
    shares = defaultdict(list)
    for group in groups:
        pairs = pairs_in([[member["properties"]["source_id"] for member in group["members"]]])
        band = "certain" if group["certain"] else next(name for name, low in _BANDS.items() if group["score"] >= low)
        shares[band].append(len(pairs & labelled.pairs) / len(pairs))
    return shares


def _calibration(title: str, shares: dict[str, list[float]]) -> None:
    bands = (band for band in ("certain", *_BANDS) if shares.get(band))
    print_table(title, [Figure(f"{band}, of {len(shares[band]):,} groups", fmean(shares[band])) for band in bands])


def _accuracy(sets: dict[str, Callable[[Path], LabelledSet]]) -> None:
    pooled: dict[str, list[float]] = defaultdict(list)
    for name, make in sets.items():
        with imported(make) as (registry, labelled):
            groups = suggested(registry)
        if not labelled.pairs:
            print_table(name, [Figure("groups", len(groups)), Figure("certain", sum(g["certain"] for g in groups))])
            continue
        targets = (
            {"F1": _TARGETS[name], "precision of the certain groups": _CERTAIN_PRECISION} if name in _TARGETS else {}
        )
        figures = [Figure(*measure) for measure in measures(groups, labelled).items()]
        print_table(name, [each._replace(at_least=targets.get(each.measure, each.at_least)) for each in figures])
        for band, shares in by_score(groups, labelled).items():
            pooled[band] += shares
    if pooled:
        _calibration("The share of pairs that are right, by score", pooled)


def _graph(name: str, folder: Path) -> LabelledSet:
    return LabelledSet([{"paths": write_tables(graphs.load(name), folder)}])


async def _scan_figures(registry: Registry) -> list[Figure]:
    store = registry.runtime.store
    took, stall = await timed(task := asyncio.ensure_future(scan(store)))
    usage = await worker.run_in_worker(resource.getrusage, resource.RUSAGE_SELF)

    under_way = asyncio.Event()
    abandoned = asyncio.ensure_future(scan(store, lambda stage, fraction: under_way.set() if fraction else None))
    await under_way.wait()
    began = time.perf_counter()
    abandoned.cancel()
    await asyncio.wait([abandoned])
    stopped = time.perf_counter() - began

    name, keystrokes = await store.read(lambda reader: reader.record(task.result()[0].seqs[0]).name), []
    for typed in range(1, len(name) + 1):
        began = time.perf_counter()
        await store.read(partial(look_alikes, name=name[:typed], kind="person", limit=5))
        keystrokes.append(time.perf_counter() - began)
    return [
        Figure("groups", len(task.result())),
        Figure("scan", took / 1000, "s", at_most=60),
        Figure("processor time of the scanning process", usage.ru_utime + usage.ru_stime, "s"),
        Figure("its peak memory", usage.ru_maxrss / 1024, "MiB", at_most=1430),
        Figure("longest stall of the event loop", stall, "ms", at_most=100),
        Figure("cancelling", 1000 * stopped, "ms"),
        Figure("look-alikes, slowest keystroke", 1000 * max(keystrokes), "ms"),
    ]


def _large() -> None:
    worker.shutdown()
    with imported(duplicates_sets.people) as (registry, _):
        print_table("100,000 people, model-labelled", asyncio.run(_scan_figures(registry)))


def main() -> None:
    without_duplicates = {name: partial(_graph, name) for name in ("marvel", "facebook-pages", "wordnet")}
    parts = {
        "public": partial(_accuracy, duplicates_sets.PUBLIC),
        "made": partial(_accuracy, duplicates_sets.MADE),
        "quiet": partial(_accuracy, without_duplicates),
        "large": _large,
    }
    if unknown := [name for name in sys.argv[1:] if name not in parts]:
        sys.exit(f"no part is called {unknown[0]}; there are: {', '.join(parts)}")
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
