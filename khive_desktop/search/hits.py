"""Fuses the two arms of a search by reciprocal rank."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from khive_desktop.model.pages import is_page_text
from khive_desktop.model.records import Entity, Node, shortened
from khive_desktop.model.values import name_key
from khive_desktop.search.excerpts import Marked, excerpt, marked, page_excerpt
from khive_desktop.search.text import Matches
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import Table
from khive_desktop.store.vector_queue import body_of

CANDIDATES_PER_HIT = 4
#: Every text has nearest neighbours. Below this cosine they have nothing to do with it.
LEAST_SIMILARITY = 0.25
_ENTITY_K, _NOTE_K = 10, 60
_EXACT_NAME_BONUS = 0.5

Source = Literal["text", "vector", "both"]


class Near(NamedTuple):
    """A candidate of the vector arm. `start` is where its nearest passage begins."""

    seq: int
    similarity: float
    start: int = 0


class Hit(NamedTuple):
    node: Node
    score: float
    source: Source
    title: Marked
    snippet: Marked
    #: The cosine, if the vector arm found it.
    similarity: float = 0.0

    @classmethod
    def of(cls, node: Node, score: float, source: Source, words: Sequence[str] = (), near: Near | None = None) -> "Hit":
        body = body_of(node)
        snippet = (page_excerpt if is_page_text(node) else excerpt)(body, words, near.start if near else 0)
        title = marked(node.name or shortened(body, 80), words)
        return cls(node, score, source, title, snippet, near.similarity if near else 0.0)


def fused(reader: Reader, table: Table[Node], query: str, text: Matches, near: Sequence[Near], limit: int) -> list[Hit]:
    text_rank = {node.seq: rank for rank, node in enumerate(text.nodes, 1)}
    vector_rank = {each.seq: rank for rank, each in enumerate(near, 1)}
    near_by_seq = {each.seq: each for each in near}

    def score(node: Node) -> float:
        ranks = [arm[node.seq] for arm in (text_rank, vector_rank) if node.seq in arm]
        if isinstance(node, Entity):
            is_named = name_key(node.name) == name_key(query.strip())
            return sum(1 / (_ENTITY_K + rank) for rank in ranks) + _EXACT_NAME_BONUS * is_named
        return sum((0.5 + 0.5 * (0.5 if node.salience is None else node.salience)) / (_NOTE_K + rank) for rank in ranks)

    def source(seq: int) -> Source:
        return "text" if seq not in vector_rank else "both" if seq in text_rank else "vector"

    nodes = [*text.nodes, *reader.records(table, vector_rank.keys() - text_rank.keys())]
    best = sorted(nodes, key=lambda node: (-score(node), node.id))[:limit]
    return [Hit.of(node, score(node), source(node.seq), text.words, near_by_seq.get(node.seq)) for node in best]
