"""The records that are nearest in meaning to a given one."""

from typing import NamedTuple

import numpy as np

from khive_desktop.model.pages import is_page_text
from khive_desktop.model.records import Entity, Node
from khive_desktop.search.meaning import Meaning
from khive_desktop.store import folders, vectors
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES, NOTES, Table

# Stricter than a search, since nobody asked for these.
_LEAST_SIMILARITY = 0.35


class Similar(NamedTuple):
    node: Node
    similarity: float


def similar_to(reader: Reader, meaning: Meaning, node: Node, limit: int) -> list[Similar] | None:
    """Nearest first, or None while `node` waits to be embedded. A page stands for its text, not just its name."""
    own: list[Node] = [*folders.texts_of(reader, node)] if isinstance(node, Entity) else []
    rows, is_embedded = vectors.of_records(reader, [each.seq for each in own or [node]])
    if not is_embedded.all():
        return None
    vector = rows.sum(axis=0) / max(float(np.linalg.norm(rows.sum(axis=0))), 1e-12)
    found: list[Similar] = []
    tables: tuple[Table[Node], ...] = (ENTITIES, NOTES)
    for table in tables:
        near = meaning.nearest(reader, table, vector, Filter().live().shared(), limit + len(own) + 1)
        similarity = {each.seq: each.similarity for each in near if each.similarity >= _LEAST_SIMILARITY}
        others = reader.records(table, similarity)
        owners = folders.page_owners(reader, [other.seq for other in others if is_page_text(other)])
        shown = (other for other in others if other.seq in owners or not is_page_text(other))
        found += (Similar(owners.get(other.seq, other), min(1.0, similarity[other.seq])) for other in shown)
    best: dict[int, Similar] = {}
    for each in sorted(found, key=lambda each: (-each.similarity, each.node.seq)):
        best.setdefault(each.node.seq, each)
    return [each for seq, each in best.items() if seq != node.seq][:limit]
