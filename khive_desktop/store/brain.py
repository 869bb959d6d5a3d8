"""The feedback that profiles have had.

Each is a row of its own and no total is stored, so taking one back never clashes with a later one.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from khive_desktop.model.choices import Feedback
from khive_desktop.model.estimates import Signal
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import FEEDBACK, dumps
from khive_desktop.store.transaction import Transaction

_IN_BOOK = "profile_id = ? AND resets = ? AND agent IS ?"


class Book(NamedTuple):
    """The feedback that a profile has had since it was last reset: everyone's, or what counts for one agent alone."""

    profile_id: str
    resets: int
    agent: str | None = None


def add_feedback(tx: Transaction, book: Book, signal: Signal, target_id: str) -> Feedback:
    return tx.add(Feedback(tx.next_seq(FEEDBACK), signal=signal, target_id=target_id, **book._asdict()))


def count_feedback(reader: Reader, profile_id: str) -> int:
    sql = "SELECT count(*) FROM recall_feedback WHERE profile_id = ?"
    return int(reader.db.execute(sql, [profile_id]).fetchone()[0])


def tally(reader: Reader, book: Book) -> dict[str, int]:
    sql = f"SELECT signal, count(*) FROM recall_feedback WHERE {_IN_BOOK} GROUP BY signal"
    return dict(reader.db.execute(sql, book))


def tally_by_target(reader: Reader, book: Book, target_ids: Sequence[str] | None) -> dict[str, Counter[str]]:
    """Of these records, or of all that were rated."""
    if target_ids is None:
        given = reader.db.execute(f"SELECT target_id, signal FROM recall_feedback WHERE {_IN_BOOK}", book)
    else:
        rows = f"recall_feedback INDEXED BY recall_feedback_by_target WHERE {_IN_BOOK} AND target_id {IN_LIST}"
        given = reader.db.execute(f"SELECT target_id, signal FROM {rows}", (*book, dumps(target_ids)))
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for target_id, signal in given:
        tallies[target_id][signal] += 1
    return dict(tallies)
