"""Stops a read that takes too long, or whose answer is no longer wanted, so that its connection is free again."""

import time
from collections.abc import Callable
from typing import TypeVar

from khive_desktop.model.errors import DeadlineExceeded
from khive_desktop.store.connection import DatabaseError
from khive_desktop.store.reader import Reader
from khive_desktop.store.store import Store

T = TypeVar("T")

# About a millisecond of SQLite's work.
_INSTRUCTIONS_BETWEEN_LOOKS = 20_000


async def read_within(store: Store, seconds: float, query: Callable[[Reader, Callable[[], None]], T]) -> T:
    """SQL is interrupted by itself. A long loop in Python calls the function that `query` is given."""
    is_abandoned = False

    def read(reader: Reader) -> T:
        end = time.monotonic() + seconds

        def is_over() -> bool:
            return is_abandoned or time.monotonic() > end

        def check() -> None:
            if is_over():
                raise DeadlineExceeded(
                    f"this query takes more than {seconds:g} seconds; narrow it by a name, a relation or fewer hops"
                )

        reader.db.set_progress_handler(is_over, _INSTRUCTIONS_BETWEEN_LOOKS)
        try:
            return query(reader, check)
        except DatabaseError:
            check()
            raise
        finally:
            reader.db.set_progress_handler(None, 0)

    try:
        return await store.read(read)
    finally:
        is_abandoned = True
