"""Copies a large store in a process of its own, so that stopping it is at once.

Syncing gigabytes and checking their HMACs are single calls of many seconds, which only a kill ends.
"""

import os
import pickle
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import TypeVar, cast

from khive_desktop.model.errors import InternalError, KhiveError, StorageError
from khive_desktop.processes import Child, Parent
from khive_desktop.store import copying
from khive_desktop.store.transaction import Progress

T = TypeVar("T")

APART_FROM_BYTES = 64 * 2**20
_REPORT_SECONDS = 0.05


def stoppable(work: Callable[[Progress], T], source: Path, folder: Path, progress: Progress) -> T:
    """`work` makes drafts of `source` in `folder`. It must be picklable, and safe to kill at any point."""
    if copying.size_of(source) < APART_FROM_BYTES:
        return work(progress)
    child = Child(__name__)
    try:
        child.send(pickle.dumps(work))
        while True:
            match child.receive():
                case "progress", (stage, fraction):
                    progress(stage, fraction)
                case "failed", error:
                    raise error
                case "done", result:
                    return cast(T, result)
    except (EOFError, BrokenPipeError):
        raise StorageError(f"the process copying {source.name} ended, with status {child.process.wait()}") from None
    finally:
        child.kill()
        copying.remove_drafts_of(child.process.pid, folder)


def _serve() -> None:
    parent = Parent()
    work = pickle.load(parent.pipe)
    parent.listen(on_hang_up=lambda: os._exit(0))
    standing = ("Backing up", 0.0)

    def note(stage: str, fraction: float) -> None:
        nonlocal standing
        standing = (stage, fraction)

    outcome = ThreadPoolExecutor(1).submit(work, note)
    while not wait([outcome], _REPORT_SECONDS).done:
        parent.send("progress", standing)
    try:
        parent.send("done", outcome.result())
    except KhiveError as error:
        parent.send("failed", error)
    except Exception:
        parent.send("failed", InternalError(traceback.format_exc()))
    os._exit(0)


if __name__ == "__main__":
    _serve()
