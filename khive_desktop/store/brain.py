"""Profiles, bindings and feedback, as rows of provenance: undo, erasing and the complete export then cover them.

Each feedback is a row of its own and no total is stored, so taking one back never clashes with a later one.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from khive_desktop.model.records import Provenance
from khive_desktop.model.unshared import digest_of
from khive_desktop.model.values import Json
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import PROVENANCE, dumps
from khive_desktop.store.transaction import Transaction

PREFIX = "brain "
PROFILES, BINDINGS = f"{PREFIX}profile", f"{PREFIX}binding"
# A feedback's source is this, its book and its signal: the index alone counts them.
_FEEDBACK = f"{PREFIX}feedback"
_STARTING = "BETWEEN ?1 AND ?1 || '~'"


class Book(NamedTuple):
    """The feedback that a profile has had since it was last reset: everyone's, or what counts for one agent alone."""

    profile_id: str
    resets: int
    agent: str | None = None

    @property
    def start(self) -> str:
        own = f"@{digest_of(self.agent)}" if self.agent else ""
        return f"{_FEEDBACK} {self.profile_id} {self.resets}{own} "


def rows(reader: Reader, source: str) -> list[Provenance]:
    return reader.select(PROVENANCE, "WHERE source = ? ORDER BY seq", source)


def put(tx: Transaction, source: str, key: str, fields: Json) -> None:
    if stored := tx.first(PROVENANCE, "WHERE source = ? AND key = ?", source, key):
        tx.save(stored, stored._replace(fields=fields))
    else:
        tx.add(Provenance(tx.next_seq(PROVENANCE), source, key, "", fields, {}))


def add_feedback(tx: Transaction, book: Book, signal: str, target_id: str) -> Provenance:
    return tx.add(Provenance(tx.next_seq(PROVENANCE), book.start + signal, target_id, target_id, {}, {}))


def count_feedback(reader: Reader, profile_id: str) -> int:
    sql = f"SELECT count(*) FROM provenance WHERE source {_STARTING}"
    return int(reader.db.execute(sql, [f"{_FEEDBACK} {profile_id} "]).fetchone()[0])


def tally(reader: Reader, book: Book) -> dict[str, int]:
    start = book.start
    sql = f"SELECT source, count(*) FROM provenance WHERE source {_STARTING} GROUP BY source"
    return {source.removeprefix(start): count for source, count in reader.db.execute(sql, [start])}


def tally_by_target(reader: Reader, book: Book, target_ids: Sequence[str] | None) -> dict[str, Counter[str]]:
    """Of these records, or of all that were rated."""
    start = book.start
    if target_ids is None:
        given = reader.db.execute(f"SELECT key, source FROM provenance WHERE source {_STARTING}", [start])
    else:
        sql = f"SELECT key, source FROM provenance WHERE +source {_STARTING} AND key {IN_LIST}"
        given = reader.db.execute(sql, (start, dumps(target_ids)))
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for target_id, source in given:
        tallies[target_id][source.removeprefix(start)] += 1
    return dict(tallies)
