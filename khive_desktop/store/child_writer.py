"""Runs one write in a child process. On a thread, long Python work would starve every read and stall the window.

The job and the key go down a pipe, and progress and the outcome come up another. What cannot be sent is
`AtHome`: the child's calls of it come up too, and the answers go down.
"""

import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar

from khive_desktop.model.errors import Cancelled, InternalError, KhiveError
from khive_desktop.model.steps import Author
from khive_desktop.store.connection import WRITER_CACHE_MIB, connect, storage_errors, transaction
from khive_desktop.store.file import OpenerLock
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.transaction import Progress, Rules, Transaction

T = TypeVar("T")


class AtHome:
    """A function that runs in the parent, wherever it is called. Its argument and its result must be picklable."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __call__(self, argument: Any) -> Any:
        return self._function(argument)


class _Sender(pickle.Pickler):
    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__(pipe)
        self.kept: list[AtHome] = []

    def persistent_id(self, sent: object) -> int | None:
        if not isinstance(sent, AtHome):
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
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as child:
        assert child.stdin is not None
        assert child.stdout is not None
        with suppress(EOFError, BrokenPipeError):
            sender = _Sender(child.stdin)
            sender.dump((path, key, author, job, rules))
            child.stdin.flush()
            while True:
                kind, value = pickle.load(child.stdout)
                if kind == "failed":
                    raise value
                if kind == "done":
                    result: T = value
                    return result
                if kind == "asking":
                    number, argument = value
                    if not child.stdin.closed:
                        pickle.dump(sender.kept[number](argument), child.stdin)
                        child.stdin.flush()
                    continue
                try:
                    progress(*value)
                except Cancelled:
                    child.stdin.close()
    raise InternalError(f"the process doing the work ended early, with status {child.returncode}")


def _serve() -> None:
    # The process ends with its one job, and looking for cycles among a million rows would be a third of it.
    gc.disable()
    abandoned = threading.Event()
    answers: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                answers.put(pickle.load(sys.stdin.buffer))
        abandoned.set()
        answers.put(None)

    def send(kind: str, value: Any) -> None:
        pickle.dump((kind, value), sys.stdout.buffer)
        sys.stdout.buffer.flush()

    def report(stage: str, fraction: float) -> None:
        if abandoned.is_set():
            raise Cancelled("stopped; nothing was changed")
        send("progress", (stage, fraction))

    def ask(number: int, argument: Any) -> Any:
        send("asking", (number, argument))
        answer = answers.get()
        if abandoned.is_set():
            raise Cancelled("stopped; nothing was changed")
        return answer

    path, key, author, job, rules = _Receiver(sys.stdin.buffer, ask).load()
    threading.Thread(target=listen, daemon=True).start()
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
        send(*outcome)
    # Skips freeing each row one by one.
    os._exit(0)


if __name__ == "__main__":
    _serve()
