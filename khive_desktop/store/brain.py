"""Profiles, bindings and feedback, as rows of provenance: undo, erasing and the complete export then cover them.

Each feedback is a row of its own and no total is stored, so taking one back never clashes with a later one.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from khive_desktop.model.records import Provenance
from khive_desktop.model.values import Json
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import PROVENANCE, dumps
from khive_desktop.store.transaction import Transaction

PREFIX = "brain "
PROFILES, BINDINGS = f"{PREFIX}profile", f"{PREFIX}binding"
# A feedback's source is this, its profile, how often that had been reset, and its signal: the index alone counts them.
_FEEDBACK = f"{PREFIX}feedback"
_STARTING = "BETWEEN ?1 AND ?1 || '~'"


def rows(reader: Reader, source: str) -> list[Provenance]:
    return reader.select(PROVENANCE, "WHERE source = ? ORDER BY seq", source)


def put(tx: Transaction, source: str, key: str, fields: Json) -> None:
    if stored := tx.first(PROVENANCE, "WHERE source = ? AND key = ?", source, key):
        tx.save(stored, stored._replace(fields=fields))
    else:
        tx.add(Provenance(tx.next_seq(PROVENANCE), source, key, "", fields, {}))


def add_feedback(tx: Transaction, profile_id: str, resets: int, signal: str, target_id: str) -> None:
    source = f"{_FEEDBACK} {profile_id} {resets} {signal}"
    tx.add(Provenance(tx.next_seq(PROVENANCE), source, target_id, target_id, {}, {}))


def count_feedback(reader: Reader, profile_id: str) -> int:
    sql = f"SELECT count(*) FROM provenance WHERE source {_STARTING}"
    return int(reader.db.execute(sql, [f"{_FEEDBACK} {profile_id} "]).fetchone()[0])


def tally(reader: Reader, profile_id: str, resets: int) -> dict[str, int]:
    start = f"{_FEEDBACK} {profile_id} {resets} "
    sql = f"SELECT source, count(*) FROM provenance WHERE source {_STARTING} GROUP BY source"
    return {source.removeprefix(start): count for source, count in reader.db.execute(sql, [start])}


def tally_by_target(
    reader: Reader, profile_id: str, resets: int, target_ids: Sequence[str] | None
) -> dict[str, Counter[str]]:
    """Of these records, or of all that were rated."""
    start = f"{_FEEDBACK} {profile_id} {resets} "
    if target_ids is None:
        given = reader.db.execute(f"SELECT key, source FROM provenance WHERE source {_STARTING}", [start])
    else:
        sql = f"SELECT key, source FROM provenance WHERE +source {_STARTING} AND key {IN_LIST}"
        given = reader.db.execute(sql, (start, dumps(target_ids)))
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for target_id, source in given:
        tallies[target_id][source.removeprefix(start)] += 1
    return dict(tallies)
