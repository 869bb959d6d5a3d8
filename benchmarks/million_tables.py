"""A large graph as two CSV files. Its names are made of English words, each as common as it is in WordNet's glosses."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks import graphs, search_stores

_RELATIONS = ("cites", "mentions", "links_to", "works with")


def phrases(count: int, seed: int) -> list[str]:
    """Of two to four words."""
    words = re.findall(r"[a-z]{4,}", " ".join(sense.description for sense in search_stores.wordnet()))
    random = np.random.default_rng(seed)
    drawn = np.array(words, object)[random.integers(0, len(words), (count, 4))]
    return [" ".join(row[:size]) for row, size in zip(drawn, random.integers(2, 5, count), strict=True)]


def _write(path: Path, columns: dict[str, Iterable[object]]) -> str:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))
    return str(path)


def write_tables(size: int, folder: Path) -> list[str]:
    """So many entities with a tag and three properties, and twice as many edges with a weight and one property."""
    graph = graphs.generated(size, links_a_node=2.1)
    random = np.random.default_rng(size)
    links = np.sort(random.permutation(len(graph.source))[: 2 * size])
    places = phrases(500, seed=1)
    nodes = {
        "id": range(size),
        "name": map(str.capitalize, phrases(size, seed=0)),
        "kind": graph.kinds,
        "tags": graph.tags,
        "year": random.integers(1900, 2026, size).tolist(),
        "place": [places[at] for at in random.integers(0, len(places), size)],
        "score": random.random(size).round(3).tolist(),
    }
    edges = {
        "source": graph.source[links].tolist(),
        "target": graph.target[links].tolist(),
        "relation": [_RELATIONS[at] for at in random.integers(0, len(_RELATIONS), len(links))],
        "weight": random.uniform(0.1, 1, len(links)).round(2).tolist(),
        "since": random.integers(1990, 2026, len(links)).tolist(),
    }
    return [_write(folder / "nodes.csv", nodes), _write(folder / "edges.csv", edges)]
