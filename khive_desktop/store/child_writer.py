"""Runs one write in a child process. On a thread, long Python work would starve every read and stall the window.

The job and the key go down a pipe, and progress and the outcome come up another. What cannot be sent is
`InParent`: the child's calls of it come up too, and the answers go down.
"""

import gc
import io
import os
import pickle
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from khive_desktop.model.errors import Cancelled, InternalError, KhiveError
from khive_desktop.model.steps import Author
from khive_desktop.processes import Child, Parent
from khive_desktop.store.connection import WRITER_CACHE_MIB, connect, storage_errors, transaction
from khive_desktop.store.file import OpenerLock
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.transaction import Progress, Rules, Transaction

T = TypeVar("T")


class InParent:
    """A function that runs in the parent, wherever it is called. Its argument and its result must be picklable."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __call__(self, argument: Any) -> Any:
        return self._function(argument)


class _Sender(pickle.Pickler):
    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__(pipe)
        self.kept: list[InParent] = []

    def persistent_id(self, sent: object) -> int | None:
        if not isinstance(sent, InParent):
            return None
        self.kept.append(sent)
        return len(self.kept) - 1


class _Receiver(pickle.Unpickler):
    def __init__(self, pipe: IO[bytes], ask: Callable[[int, Any], Any]) -> None:
        super().__init__(pipe)
        self._ask = ask

    def persistent_load(self, number: int) -> Callable[[Any], Any]:
        return partial(self._ask, number)


def write_in_child(
    path: Path, key: StoreKey, author: Author, job: Callable[[Transaction], T], progress: Progress, rules: Rules | None
) -> T:
    """`job` must be picklable. When `progress` raises `Cancelled`, the child rolls back at its next report."""
    message = io.BytesIO()
    sender = _Sender(message)
    sender.dump((path, key, author, job, rules))
    child = Child(__name__)
    try:
        child.send(message.getvalue())
        while True:
            match child.receive():
                case "failed", error:
                    raise error
                case "done", result:
                    return cast(T, result)
                case "asking", (number, argument):
                    child.send(pickle.dumps(sender.kept[number](argument)))
                case "progress", (stage, fraction):
                    try:
                        progress(stage, fraction)
                    except Cancelled:
                        child.hang_up()
    except (EOFError, BrokenPipeError):
        raise InternalError(f"the process doing the work ended early, with status {child.process.wait()}") from None
    finally:
        child.wait()


def _serve() -> None:
    # The process ends with its one job, and looking for cycles among a million rows would be a third of it.
    gc.disable()
    # Or the thread that inserts an import's rows would wait 5 ms several times for each statement.
    sys.setswitchinterval(0.0005)
    parent = Parent()
    abandoned = threading.Event()

    def give_up() -> None:
        abandoned.set()
        parent.messages.put(None)

    def report(stage: str, fraction: float) -> None:
        if abandoned.is_set():
            raise Cancelled("stopped; nothing was changed")
        parent.send("progress", (stage, fraction))

    def ask(number: int, argument: Any) -> Any:
        parent.send("asking", (number, argument))
        answer = parent.messages.get()
        if abandoned.is_set():
            raise Cancelled("stopped; nothing was changed")
        return answer

    path, key, author, job, rules = _Receiver(parent.pipe, ask).load()
    parent.listen(on_hang_up=give_up)
    outcome: tuple[str, Any]
    try:
        with storage_errors():
            # It may outlive a parent that is killed, and nobody must replace the file meanwhile.
            _held = OpenerLock(path, key.salt)
            with closing(connect(path, key, cache_mib=WRITER_CACHE_MIB)) as db, transaction(db):
                tx = Transaction(db, author, report, rules)
                outcome = ("done", job(tx))
                tx.finish()
    except KhiveError as error:
        outcome = ("failed", error)
    except Exception:
        outcome = ("failed", InternalError(traceback.format_exc()))
    with suppress(BrokenPipeError):
        parent.send(*outcome)
    # Skips freeing each row one by one.
    os._exit(0)


if __name__ == "__main__":
    _serve()
