"""Scores search hits by reciprocal rank."""

from typing import NamedTuple

from khive_desktop.model.records import Entity, Node
from khive_desktop.model.values import name_key
from khive_desktop.search import text
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import Table

CANDIDATES_PER_HIT = 4
_ENTITY_K, _NOTE_K = 10, 60
_EXACT_NAME_BONUS = 0.5


class Hit(NamedTuple):
    node: Node
    score: float

    def snippet(self, query: str) -> str:
        node = self.node
        return text.snippet((node.description or "") if isinstance(node, Entity) else node.content, query)


def search(reader: Reader, table: Table[Node], query: str, where: Filter, limit: int) -> tuple[list[Hit], int]:
    """The best hits, and how many candidates they were chosen from."""
    candidates = text.ranked(reader, table, query, where, CANDIDATES_PER_HIT * limit)
    hits = [Hit(node, _score(node, rank, query)) for rank, node in enumerate(candidates, 1)]
    return sorted(hits, key=lambda hit: (-hit.score, hit.node.id))[:limit], len(candidates)


def _score(node: Node, rank: int, query: str) -> float:
    if isinstance(node, Entity):
        return 1 / (_ENTITY_K + rank) + _EXACT_NAME_BONUS * (name_key(node.name) == name_key(query.strip()))
    return (0.5 + 0.5 * (0.5 if node.salience is None else node.salience)) / (_NOTE_K + rank)
