"""The user's verdicts that records are not duplicates, and the sources that gave each entity."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from khive_desktop.model.choices import Verdict
from khive_desktop.model.values import new_id
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import VERDICTS
from khive_desktop.store.transaction import Transaction


def keep_apart(tx: Transaction, sides: Sequence[Sequence[str]]) -> None:
    key = new_id()
    tx.add_all(
        [
            Verdict(tx.next_seq(VERDICTS), key, entity_id, side)
            for side, entity_ids in enumerate(sides)
            for entity_id in entity_ids
        ]
    )


def kept_apart(reader: Reader) -> list[list[list[str]]]:
    """The sides of each verdict, by the ids that were judged: some may have been merged or deleted since."""
    verdicts: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in reader.scan(VERDICTS, "ORDER BY seq"):
        verdicts[row.key][row.side].append(row.entity_id)
    return [list(sides.values()) for sides in verdicts.values()]


def givers(reader: Reader) -> Iterator[tuple[str, str]]:
    """Each entity's id with a source that gave it."""
    return reader.db.execute("SELECT entity_id, source FROM provenance ORDER BY seq")
