"""Runs analysis in child processes, where neither Python code nor numba's compiler can stall the window."""

import asyncio
import atexit
import gc
import pickle
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

from khive_desktop.model.errors import InternalError
from khive_desktop.processes import Child

T = TypeVar("T")

_KEPT_WARM = 2


_idle: list[Child] = []
_busy: set[Child] = set()


def _start() -> Child:
    return Child("khive_desktop.analysis.worker_child")


def _converse(worker: Child, job: bytes, deliver: Callable[[str, Any], object]) -> None:
    """Send the job, and deliver each reply up to the last. Blocks, so it has a thread of its own."""
    try:
        worker.send(job)
        while (reply := worker.receive())[0] == "frame":
            deliver(*reply)
    except Exception as error:
        reply = "lost", InternalError(f"the analysis process ended before its answer ({error})")
    deliver(*reply)


async def run_in_worker(
    function: Callable[..., T], /, *args: Any, on_frame: Callable[[Any], object] | None = None, **kwargs: Any
) -> T:
    """Await a module-level function in a child process, and raise what it raises. Jobs may run side by side.

    `on_frame` is passed on to the function and called on this loop; a frame that a newer one has overtaken is dropped.
    Cancelling the awaiting task ends the job's process.
    """
    job = pickle.dumps((function, args, kwargs, on_frame is not None), pickle.HIGHEST_PROTOCOL)
    loop = asyncio.get_running_loop()
    replies: asyncio.Queue[tuple[str, Any]] = asyncio.Queue()
    finished = threading.Event()

    def deliver(kind: str, value: Any) -> None:
        if not finished.is_set() and not loop.is_closed():
            loop.call_soon_threadsafe(replies.put_nowait, (kind, value))

    worker = _take()
    kind = "frame"
    threading.Thread(target=_converse, args=(worker, job, deliver), name="analysis", daemon=True).start()
    try:
        while kind == "frame":
            kind, value = await replies.get()
            if kind == "frame" and on_frame and replies.empty():
                on_frame(value)
    finally:
        finished.set()
        _release(worker, reusable=kind in ("result", "error"))
    if kind != "result":
        raise value
    return cast(T, value)


def without_collecting(job: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    """For a worker's job on a million rows, half of which would otherwise go on looking for cycles among them."""
    gc.disable()
    try:
        return job(*args, **kwargs)
    finally:
        gc.enable()


def warm_up() -> None:
    """Start a process ahead of the first job, which then need not wait for its imports."""
    if not _idle:
        _idle.append(_start())


@atexit.register
def shutdown() -> None:
    """End every process. A job under way raises `InternalError`; a later job starts a new process."""
    for worker in [*_idle, *_busy]:
        worker.kill()
    _idle.clear()
    _busy.clear()


def _take() -> Child:
    while _idle and _idle[-1].process.poll() is not None:
        _idle.pop().kill()
    worker = _idle.pop() if _idle else _start()
    _busy.add(worker)
    return worker


def _release(worker: Child, *, reusable: bool) -> None:
    if worker not in _busy:
        return
    _busy.remove(worker)
    if reusable and len(_idle) < _KEPT_WARM:
        _idle.append(worker)
    else:
        worker.kill()
