"""The graphs that benchmarks run on."""

import csv
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from khive_desktop.model.errors import NotFound
from khive_desktop.model.graph import Coded, Edges, Graph, Indices, Nodes
from khive_desktop.model.substrate import SEQ_STRIDE, Substrate

WORDNET = Path("/usr/share/wordnet")
_WORDNET_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
# One of each pair of inverse pointers.
_WORDNET_RELATIONS = {
    "@": "extends",
    "@i": "instance_of",
    "#m": "part_of",
    "#p": "part_of",
    "#s": "part_of",
    "*": "depends_on",
    ">": "enables",
    "&": "variant_of",
    "$": "variant_of",
    "+": "derived_from",
    "\\": "derived_from",
    "<": "derived_from",
    "=": "links_to",
    "^": "links_to",
    "!": "competes_with",
}


@dataclass(frozen=True)
class BenchGraph:
    """`names`, `kinds` and `tags` have one item a node; the rest one an edge. There are no loops."""

    names: list[str]
    kinds: list[str]
    tags: list[str]
    source: Indices
    target: Indices
    relations: list[str]


def load(name: str) -> BenchGraph:
    """Read `wordnet`, `facebook-pages` or `marvel`, or make `generated-N` with N nodes."""
    if name == "wordnet":
        return _wordnet()
    if name == "facebook-pages":
        return _facebook_pages()
    if name == "marvel":
        return _marvel()
    if name.startswith("generated-") and (size := name.removeprefix("generated-")).isdecimal():
        return generated(int(size))
    raise NotFound(f"no graph is called {name!r}: use wordnet, facebook-pages, marvel or generated-N")


def graph_of(name: str) -> Graph:
    """As the canvas takes it."""
    loaded = load(name)
    seq = np.arange(1, len(loaded.names) + 1) * SEQ_STRIDE
    nodes = Nodes(
        seq,
        kind=Coded.of(loaded.kinds),
        label=np.array(loaded.names, object),
        tags=Coded.of((tag,) for tag in loaded.tags),
        subtype=Coded.blank(len(seq)),
        own_kind=Coded.blank(len(seq)),
    )
    count, relation = len(loaded.source), Coded.of(loaded.relations)
    words = Coded(relation.codes, tuple(each.replace("_", " ") for each in relation.values))
    edge_seq = np.arange(count) * SEQ_STRIDE + Substrate.EDGE
    return Graph(
        nodes,
        Edges(
            edge_seq,
            seq[loaded.source],
            seq[loaded.target],
            relation,
            words,
            np.ones(count, np.float32),
            Coded.blank(count),
        ),
    )


def data_folder() -> Path:
    return Path(os.environ.get("KHIVE_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")


def _linked(
    keys: list[str], names: list[str], kinds: list[str], tags: list[str], links: list[tuple[str, str, str]]
) -> BenchGraph:
    """Keep the first link of each pair of distinct, known nodes."""
    row = {key: index for index, key in enumerate(keys)}
    edges: dict[tuple[int, int], tuple[int, int, str]] = {}
    for start, end, relation in links:
        if start != end and start in row and end in row:
            a, b = row[start], row[end]
            edges.setdefault((min(a, b), max(a, b)), (a, b, relation))
    source, target, relations = zip(*edges.values(), strict=True)
    return BenchGraph(names, kinds, tags, np.array(source, np.int32), np.array(target, np.int32), list(relations))


def _wordnet() -> BenchGraph:
    keys, names, tags, links = [], [], [], []
    for letter, part_of_speech in _WORDNET_FILES.items():
        for line in (WORDNET / f"data.{part_of_speech}").read_text(encoding="utf-8").splitlines():
            if line.startswith(" "):
                continue
            fields = line.partition(" | ")[0].split()
            keys.append(letter + fields[0])
            names.append(fields[4].partition("(")[0].replace("_", " "))
            tags.append(part_of_speech)
            count_at = 4 + 2 * int(fields[3], 16)
            for at in range(count_at + 1, count_at + 1 + 4 * int(fields[count_at]), 4):
                if relation := _WORDNET_RELATIONS.get(fields[at]):
                    links.append((keys[-1], fields[at + 2].replace("s", "a") + fields[at + 1], relation))
    return _linked(keys, names, ["concept"] * len(keys), tags, links)


def _columns(graph: str, file: str) -> list[list[str]]:
    with (data_folder() / "graphs" / graph / file).open(encoding="utf-8", newline="") as stream:
        return [list(column[1:]) for column in zip(*csv.reader(stream), strict=True)]


def _links(graph: str) -> list[tuple[str, str, str]]:
    return [(start, end, "links_to") for start, end in zip(*_columns(graph, "edges.csv"), strict=True)]


def _facebook_pages() -> BenchGraph:
    keys, _, names, types = _columns("facebook-pages", "nodes.csv")
    kind = {"politician": "person", "tvshow": "project", "government": "org", "company": "org"}
    return _linked(keys, names, [kind[page] for page in types], types, _links("facebook-pages"))


def _marvel() -> BenchGraph:
    keys, names, types = _columns("marvel", "nodes.csv")
    return _linked(keys, names, ["person" if t == "hero" else "document" for t in types], types, _links("marvel"))


def generated(n: int, links_a_node: float = 1.5) -> BenchGraph:
    """Topics of uneven size. A node links to an older one of its topic, mostly a very old one; some link abroad."""
    random = np.random.default_rng(n)
    share = random.lognormal(0, 0.8, int(n**0.5 / 4) + 1)
    topic = np.sort(random.choice(len(share), n, p=share / share.sum()))
    source = np.concatenate([np.arange(n), random.integers(0, n, int(n * (links_a_node - 1)))])
    abroad = (np.arange(len(source)) >= n) & (random.random(len(source)) < 0.15)
    steps = np.rint(random.standard_cauchy(len(source)) * n / len(share)).astype(np.int64)
    near = np.where(abroad, (source + steps) % max(n, 1), source)
    oldest = np.searchsorted(topic, topic[near])
    target = oldest + ((near - oldest) * random.random(len(source)) ** 2).astype(np.int64)
    _, kept = np.unique(np.minimum(source, target) * n + np.maximum(source, target), return_index=True)
    kept = kept[source[kept] != target[kept]]
    # Shuffled, so that no algorithm gains from neighbours having adjacent rows.
    row = random.permutation(n).astype(np.int32)
    topics = topic[np.argsort(row)].tolist()
    kinds = ("concept", "document", "person", "project", "org")
    return BenchGraph(
        [f"Item {index} of topic {number}" for index, number in enumerate(topics)],
        [kinds[code] for code in random.integers(0, len(kinds), n).tolist()],
        [f"topic-{number}" for number in topics],
        row[source[kept]],
        row[target[kept]],
        ["links_to"] * len(kept),
    )
