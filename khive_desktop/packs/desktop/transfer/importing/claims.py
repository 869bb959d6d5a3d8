"""What an imported row has given, as its provenance holds it.

`fields` are the entity's. In `edges`, "RELATION N" holds `[edge's seq, weight, metadata]`, N being the seq of the
provenance row at the other end. An own relation is "BASE/WORD", and adds the file's word if that is another.
"note DIGEST" holds the id of a note; and "doubt ID" says that the row may also be
the entity with that id. `key` is the row's latest id, after a line break if another row has taken it since.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from khive_desktop.model.records import Entity, Provenance

SOURCE_PREFIX = "import "
NOTE_PREFIX = "note "
DOUBT_PREFIX = "doubt "
#: The claims that are not of edges.
OTHER_CLAIMS = (NOTE_PREFIX, DOUBT_PREFIX)


@dataclass(slots=True, eq=False)
class Claim:
    """One key of one source: what it gave before, what it gives now, and the entity that it has come to stand for."""

    stored: Provenance | None
    current: Provenance
    entity: Entity
    path: Path
    line: int

    @property
    def is_remade(self) -> bool:
        """Whether the entity that it gave before was removed for good, with all its edges."""
        return self.stored is not None and self.stored.entity_id != self.current.entity_id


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
