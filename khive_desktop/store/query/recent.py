"""The queries that the owner has run in the window, newest first."""

from khive_desktop.store.preferences import read_preference, write_preference
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction

_NAME, _KEPT = "recent_queries", 20


def recent_queries(reader: Reader) -> list[str]:
    return read_preference(reader, _NAME) or []


def remember_query(tx: Transaction, text: str) -> None:
    write_preference(tx, _NAME, list(dict.fromkeys([text.strip(), *recent_queries(tx)]))[:_KEPT])


def forget_queries(tx: Transaction) -> None:
    """Erasing a record forgets them all: a query may hold any part of its text, past or present."""
    write_preference(tx, _NAME, [])
