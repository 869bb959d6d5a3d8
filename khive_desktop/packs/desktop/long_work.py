"""When a verb's work gets a process of its own. On a thread, long Python work would starve every read."""

from collections.abc import Callable
from typing import TypeVar

from khive_desktop.runtime.pack import Call
from khive_desktop.store.transaction import Transaction

T = TypeVar("T")

#: Below this many rows, starting a process takes longer than the work.
CHILD_FROM_ROWS = 3000


async def long_read(call: Call, job: Callable[[Transaction], T], *, in_child: bool) -> T:
    """For a job that changes no row, and takes a transaction for its progress and its namespace.

    Only a write can run in a process of its own, so on a read-only store the job stays on a reader's thread.
    """
    if in_child and not call.runtime.store.read_only:
        return await call.write(job, in_child=True)
    author = call.token.author(call.verb)
    progress = call.progress
    return await call.read(lambda reader: job(Transaction(reader.db, author, progress)))
