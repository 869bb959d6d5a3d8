"""The user's verdicts that records are not duplicates, and the sources that gave each entity.

A verdict is kept as provenance rows, one for each entity, so that the journal can undo it. The rows share a key, and
entities on different sides of one verdict are not the same.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from khive_desktop.model.records import Provenance
from khive_desktop.model.values import new_id
from khive_desktop.store import brain
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import PROVENANCE
from khive_desktop.store.transaction import Transaction

SOURCE = "not duplicates"


def keep_apart(tx: Transaction, sides: Sequence[Sequence[str]]) -> None:
    key = new_id()
    tx.add_all(
        [
            Provenance(tx.next_seq(PROVENANCE), SOURCE, key, entity_id, {"side": side}, {})
            for side, entity_ids in enumerate(sides)
            for entity_id in entity_ids
        ]
    )


def kept_apart(reader: Reader) -> list[list[list[str]]]:
    """The sides of each verdict, by the ids that were judged: some may have been merged or deleted since."""
    verdicts: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in reader.scan(PROVENANCE, "WHERE source = ?", SOURCE):
        verdicts[row.key][row.fields["side"]].append(row.entity_id)
    return [list(sides.values()) for sides in verdicts.values()]


def givers(reader: Reader) -> Iterator[tuple[str, str]]:
    """Each entity's id with a source that gave it."""
    sql = "SELECT entity_id, source FROM provenance WHERE source != ? AND source NOT GLOB ? ORDER BY seq"
    return reader.db.execute(sql, (SOURCE, f"{brain.PREFIX}*"))
