"""What an imported row has given, as its provenance holds it.

`fields` are the entity's. In `edges`, "RELATION N" holds `[edge's seq, weight, metadata]`, N being the seq of the
provenance row at the other end. An own relation is "BASE/WORD", and adds the file's word if that is another.
"note DIGEST" holds the id of a note; and "doubt ID" says that the row may also be
the entity with that id. `key` is the row's latest id, after a line break if another row has taken it since.
"""

from collections.abc import Callable
from pathlib import Path
from sys import intern
from typing import Any, NamedTuple

import orjson

from khive_desktop.model.records import Entity, Provenance, is_live
from khive_desktop.model.values import Json
from khive_desktop.store.tables import dumps

SOURCE_PREFIX = "import "
NOTE_PREFIX = "note "
DOUBT_PREFIX = "doubt "
#: The claims that are not of edges.
OTHER_CLAIMS = (NOTE_PREFIX, DOUBT_PREFIX)


class BriefEntity(NamedTuple):
    """As much of one as its edges need. One that `is_new` was made for its row, and has no stored edges."""

    seq: int
    id: str
    kind: str
    entity_type: str | None
    created_at: int
    is_live: bool
    is_new: bool

    @classmethod
    def of(cls, entity: Entity, *, is_new: bool = False) -> "BriefEntity":
        kind = intern(entity.kind)
        return cls(entity.seq, entity.id, kind, entity.entity_type, entity.created_at, is_live(entity), is_new)


class Claim:
    """One key of one source: what it gave before, what it gives now, and the entity that it has come to stand for.

    An import may hold a million, so what it only hands on is held as JSON.
    """

    __slots__ = ("_added", "_edges", "_fields", "entity", "entity_id", "key", "line", "path", "seq", "source", "stored")

    def __init__(
        self, stored: Provenance | None, current: Provenance, entity: BriefEntity, path: Path, line: int
    ) -> None:
        self.stored, self.entity, self.path, self.line = stored, entity, path, line
        self.seq, self.source, self.key, self.entity_id, fields, edges = current
        self._fields = dumps(fields)
        self._edges = edges or None
        self._added: bytearray | None = None

    @property
    def fields(self) -> Json:
        fields: Json = orjson.loads(self._fields)
        return fields

    @property
    def edges(self) -> Json:
        """To be read and changed. It lacks those of `add_edge`."""
        if self._edges is None:
            self._edges = {}
        return self._edges

    def given_as(self, name: str) -> Any:
        return self._edges.get(name) if self._edges else None

    def add_edge(self, name: str, given: list[object]) -> None:
        """For one that this import has made, and will not ask about again."""
        if self._added is None:
            self._added = bytearray()
        self._added += orjson.dumps({name: given})[1:-1] + b","

    @property
    def current(self) -> Provenance:
        added = orjson.loads(b"{" + self._added[:-1] + b"}") if self._added else {}
        edges = self._edges | added if self._edges else added
        return Provenance(self.seq, self.source, self.key, self.entity_id, self.fields, edges)

    def to_insert(self) -> Provenance:
        """`current`, fit only to be encoded, which spares reading its JSON and writing it again."""
        if self._edges:
            return self.current
        fields: Any = orjson.Fragment(self._fields)
        edges: Any = orjson.Fragment(b"{%b}" % bytes(self._added or b"")[:-1])
        return Provenance(self.seq, self.source, self.key, self.entity_id, fields, edges)

    @property
    def is_remade(self) -> bool:
        """Whether the entity that it gave before was removed for good, with all its edges."""
        return self.stored is not None and self.stored.entity_id != self.entity_id


def renumbered(row: Provenance, row_number: Callable[[int], int | None], edge: Callable[[Any], Any]) -> Provenance:
    """With other numbers for the rows and the edges that it refers to, as it leaves a store or enters one."""
    if not row.source.startswith(SOURCE_PREFIX):
        return row
    edges = {}
    for claimed, given in row.edges.items():
        if claimed.startswith(OTHER_CLAIMS):
            edges[claimed] = given
            continue
        (relation, number) = claimed.rsplit(" ", 1)
        (edge_number, *values) = given
        if other_end := row_number(int(number)):
            edges[f"{relation} {other_end}"] = [edge(edge_number), *values]
    return row._replace(edges=edges)
