"""Runs one write in a child process. On a thread, long Python work would starve every read and stall the window.

The job and the key go down a pipe, and progress and the outcome come up another.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from khive_desktop.model.errors import Cancelled, InternalError, KhiveError
from khive_desktop.model.steps import Author
from khive_desktop.store.connection import WRITER_CACHE_MIB, connect, storage_errors, transaction
from khive_desktop.store.file import OpenerLock
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.transaction import Progress, Rules, Transaction

T = TypeVar("T")


def write_apart(
    path: Path, key: StoreKey, author: Author, job: Callable[[Transaction], T], progress: Progress, rules: Rules | None
) -> T:
    """`job` must be picklable. When `progress` raises `Cancelled`, the child rolls back at its next report."""
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as child:
        assert child.stdin is not None
        assert child.stdout is not None
        with suppress(EOFError, BrokenPipeError):
            pickle.dump((path, key, author, job, rules), child.stdin)
            child.stdin.flush()
            while True:
                kind, value = pickle.load(child.stdout)
                if kind == "failed":
                    raise value
                if kind == "done":
                    result: T = value
                    return result
                try:
                    progress(*value)
                except Cancelled:
                    child.stdin.close()
    raise InternalError(f"the process doing the work ended early, with status {child.returncode}")


def _serve() -> None:
    # The process ends with its one job, and looking for cycles among a million rows would be a third of it.
    gc.disable()
    path, key, author, job, rules = pickle.load(sys.stdin.buffer)
    abandoned = threading.Event()

    def await_hang_up() -> None:
        os.read(sys.stdin.fileno(), 1)
        abandoned.set()

    def send(kind: str, value: Any) -> None:
        pickle.dump((kind, value), sys.stdout.buffer)
        sys.stdout.buffer.flush()

    def report(stage: str, fraction: float) -> None:
        if abandoned.is_set():
            raise Cancelled("stopped; nothing was changed")
        send("progress", (stage, fraction))

    threading.Thread(target=await_hang_up, daemon=True).start()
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
