"""Lets SQLite insert one batch of rows on another core, while Python makes the next."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import Any

from khive_desktop.store.connection import Connection

_MOST_WAITING = 8
_VALUES_A_STATEMENT = 30_000


class WriteBehind:
    """Runs jobs in order. Nothing else may use their connection before `wait`, which raises what one of them has."""

    def __init__(self) -> None:
        self._thread: ThreadPoolExecutor | None = None
        self._jobs: deque[Future[None]] = deque()

    def start(self, job: Callable[[], None]) -> None:
        self._thread = self._thread or ThreadPoolExecutor(1, "write-behind")
        before = self._jobs[-1] if self._jobs else None
        self._jobs.append(self._thread.submit(_after, before, job))
        while len(self._jobs) > _MOST_WAITING:
            self._jobs.popleft().result()

    def wait(self) -> None:
        if self._thread:
            self._thread.shutdown()
            self._thread = None
            last = self._jobs.pop()
            self._jobs.clear()
            last.result()


def _after(before: Future[None] | None, job: Callable[[], None]) -> None:
    """A full disk ends the transaction, and the next job's rows would then be committed by themselves."""
    if before:
        before.result()
    job()


class Insertion:
    """Many rows a statement. With one each, the thread that runs them would spend its time waiting for Python's."""

    def __init__(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        # With FAIL, SQLite keeps no copies of pages to take one statement back. The step is taken back whole.
        self._start = f"INSERT OR FAIL INTO {table} ({', '.join(columns)}) VALUES "
        self._row = f"({','.join('?' * len(columns))})"
        self._width = len(columns)
        self._values = list(chain.from_iterable(rows))

    def run(self, db: Connection) -> None:
        # Round numbers of rows, so that few statements have to be compiled.
        size = _VALUES_A_STATEMENT // self._width // 500 * 500 * self._width
        for start in range(0, len(self._values), size):
            values = self._values[start : start + size]
            db.execute(self._start + ",".join([self._row] * (len(values) // self._width)), values)
