"""How much untrusted agents may add to a store. Each check follows its write, which it then rolls back by refusing."""

from typing import NamedTuple

from khive_desktop.model.attachments import size_words
from khive_desktop.model.errors import Conflict
from khive_desktop.model.unshared import UNSHARED_GLOB, unshared_in
from khive_desktop.store.transaction import Transaction

#: A name is only a claim, so all names together get this many times what one does.
TOGETHER = 4
_WEEK_MICROS = 7 * 86_400 * 10**6
# What the rows around even the shortest proposal take.
_LEAST_PROPOSAL_BYTES = 1024
# Spelt as in the index `unshared_sizes`, or SQLite would not use it.
_MEMORY_BYTES = "length(CAST(content || coalesce(properties, '') || coalesce(key, '') AS BLOB))"
_UNSHARED = "namespace GLOB 'unshared-*' AND deleted_at ISNULL"


class Quota(NamedTuple):
    what: str
    most: int
    most_bytes: int
    cure: str


MEMORIES = Quota("unshared memories", 5000, 2 * 2**20, "the owner makes room by sharing or forgetting some")
PROPOSALS = Quota(
    "waiting proposals",
    1000,
    4 * 2**20,
    "the owner makes room by deciding on some, and the bytes of a withdrawn one count for a week",
)
MARKS = Quota("marks of feedback a week", 2000, 0, "give more in a few days")


def _check(tx: Transaction, quota: Quota, rows: str, **args: object) -> None:
    """`rows` is a query of whether each is the agent's own, whether it is counted, and its bytes."""
    sql = f"""
        WITH used (is_own, is_counted, bytes) AS ({rows})
        SELECT total(is_own * is_counted), total(is_own * bytes), total(is_counted), total(bytes) FROM used
    """
    own, own_bytes, everyones, everyones_bytes = tx.db.execute(sql, args).fetchone()
    for who, times, count, size in (
        ("an untrusted agent", 1, own, own_bytes),
        ("all untrusted agents together", TOGETHER, everyones, everyones_bytes),
    ):
        most, most_bytes = times * quota.most, times * quota.most_bytes
        if count > most or size > most_bytes:
            limit = f"{most:,}" if count > most else f"{size_words(most_bytes)} of"
            message = f"this would pass the quota: {who} may have {limit} {quota.what}; {quota.cure}"
            raise Conflict(message, reason="quota_exceeded", max_count=most, max_bytes=most_bytes)


def _charge(tx: Transaction, what: str, seq: int, agent: str, size: int) -> None:
    tx.db.execute("INSERT INTO charges VALUES (?, ?, ?, ?, ?)", (seq, what, agent, tx.now, size))


def check_memories(tx: Transaction, agent: str) -> None:
    rows = f"""
        SELECT namespace GLOB :own, 1, {_MEMORY_BYTES} FROM notes INDEXED BY unshared_sizes
        WHERE {_UNSHARED} AND namespace GLOB '{UNSHARED_GLOB}'
    """
    _check(tx, MEMORIES, rows, own=unshared_in("*", agent))


def charge_proposal(tx: Transaction, agent: str, seq: int, size: int) -> None:
    """A withdrawn proposal stays in the store, so proposing and withdrawing in turn must not be free."""
    _charge(tx, "proposal", seq, agent, max(size, _LEAST_PROPOSAL_BYTES))
    rows = """
        SELECT agent = :agent, status <> 'withdrawn', bytes FROM charges CROSS JOIN proposals USING (seq)
        WHERE status IN ('open', 'changes_requested') OR status = 'withdrawn' AND updated_at > :since
    """
    _check(tx, PROPOSALS, rows, agent=agent, since=tx.now - _WEEK_MICROS)


def charge_mark(tx: Transaction, agent: str, seq: int) -> None:
    tx.db.execute("DELETE FROM charges WHERE what = 'mark' AND at < ?", [tx.now - _WEEK_MICROS])
    _charge(tx, "mark", seq, agent, 0)
    _check(tx, MARKS, "SELECT agent = :agent, 1, 0 FROM charges WHERE what = 'mark'", agent=agent)
