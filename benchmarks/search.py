"""Search: its quality on SciFact, and its speed on WordNet with glosses.

`python -m benchmarks.search [FOLDER]`. The model and the embedded stores are kept in FOLDER, or else in the one that
KHIVE_BENCH_FOLDER names, for the next run. Embedding both takes about 20 minutes.
"""

import asyncio
import json
import math
import random
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.search_stores import Document, embedded_store, opened, scifact, scifact_lines, wordnet, working_folder
from benchmarks.verdicts import Figure, print_table
from khive_desktop import Registry
from khive_desktop.search.embedders import unit_vectors
from khive_desktop.store import vectors
from khive_desktop.store.listing import Filter
from khive_desktop.store.tables import ENTITIES

_QUERIES_OF_A_SORT = 100


async def ndcg_at_10(registry: Registry, split: str) -> float:
    """`split` is "test", or "train" for tuning."""
    claims = {query["_id"]: query["text"] for query in map(json.loads, scifact_lines("queries.jsonl"))}
    papers = await registry.runtime.store.read(lambda reader: reader.select(ENTITIES))
    id_of = {str((paper.properties or {})["key"]): paper.id for paper in papers}
    relevant: dict[str, set[str]] = {}
    for query, key, _ in map(str.split, list(scifact_lines(f"qrels-{split}.tsv"))[1:]):
        relevant.setdefault(query, set()).add(id_of[key])
    gains = [1 / math.log2(rank + 1) for rank in range(1, 11)]
    total = 0.0
    for query, wanted in relevant.items():
        hits = await registry.dispatch("search", {"kind": "entity", "query": claims[query]})
        total += sum(gain for gain, hit in zip(gains, hits, strict=False) if hit["id"] in wanted) / sum(
            gains[: len(wanted)]
        )
    return total / len(relevant)


async def quality(model: Path, folder: Path) -> list[Figure]:
    path = await embedded_store("scifact", scifact(), model, folder)
    with opened(path, model) as registry:
        await registry.runtime.reindex()
        fused = await ndcg_at_10(registry, "test")
    with opened(path, None) as registry:
        by_text = await ndcg_at_10(registry, "test")
    return [Figure("nDCG@10, fused", fused, at_least=0.72), Figure("nDCG@10, no model", by_text, at_least=0.67)]


def queries_for(documents: Sequence[Document]) -> dict[str, list[str]]:
    draw = random.Random(0)

    def some() -> list[Document]:
        return draw.sample(documents, _QUERIES_OF_A_SORT)

    def mistyped(name: str) -> str:
        at = draw.randrange(max(1, len(name) - 1))
        return name[:at] + name[at : at + 2][::-1] + name[at + 2 :]

    return {
        "a name": [each.name for each in some()],
        "the start of a name": [each.name[: draw.randint(1, len(each.name))] for each in some()],
        "a name with a typo": [mistyped(each.name) for each in some()],
        "3 to 8 words of a gloss": [" ".join(each.description.split()[: draw.randint(3, 8)]) for each in some()],
    }


async def against_a_scan(registry: Registry, queries: Sequence[str]) -> list[Figure]:
    """The scan is numpy's, on vectors that are in memory already. The index gives the 80 that a search asks of it."""
    runtime = registry.runtime
    embedder, indexer = runtime.meaning.embedder(), runtime.meaning.indexer
    assert embedder
    assert indexer
    parts = await runtime.store.read(lambda reader: list(vectors.matching(reader, ENTITIES, Filter())))
    stored, asked = np.concatenate([rows.vectors for rows in parts]), unit_vectors(embedder, queries)
    # In CPU time, since numpy may scan on several cores and the index uses one.
    started = time.process_time()
    answers = [indexer.indexes[ENTITIES.name].graph.nearest(vector, 80) for vector in asked]
    index = (time.process_time() - started) / len(asked)
    started = time.process_time()
    tenth_best = [np.partition(stored @ vector, -10)[-10] for vector in asked]
    scan = (time.process_time() - started) / len(asked)
    found = sum(
        similarity >= least - 1e-5
        for answer, least in zip(answers, tenth_best, strict=True)
        for similarity in list(answer[0].values() if answer else ())[:10]
    )
    return [
        Figure("vector recall@10 of an exact scan", found / (10 * len(asked)), at_least=0.97),
        Figure("an exact scan, CPU time", 1000 * scan, "ms"),
        Figure("the index's time, as a share of that", index / scan, at_most=0.1),
    ]


async def speed(model: Path, folder: Path) -> list[Figure]:
    documents = wordnet()
    path, queries = await embedded_store("wordnet", documents, model, folder), queries_for(documents)
    with opened(path, model) as registry:
        started = time.perf_counter()
        await registry.runtime.reindex()
        figures = [Figure("loading the model and the saved index", time.perf_counter() - started, "s")]
        waits: dict[str, list[float]] = {sort: [] for sort in queries}
        for sort, texts in queries.items():
            for query in texts:
                started = time.perf_counter()
                await registry.dispatch("search", {"kind": "entity", "query": query})
                waits[sort].append(1000 * (time.perf_counter() - started))
        figures.append(Figure("fused search, p95", float(np.percentile(list(waits.values()), 95)), "ms", at_most=30))
        figures += (Figure(f"  for {sort}", float(np.percentile(waits[sort], 95)), "ms") for sort in waits)
        return figures + await against_a_scan(registry, [query for texts in queries.values() for query in texts])


def main() -> None:
    with working_folder() as (model, folder):
        print_table("Search, SciFact's 300 test queries", asyncio.run(quality(model, folder)))
        print_table("Search, WordNet", asyncio.run(speed(model, folder)))


if __name__ == "__main__":
    main()
