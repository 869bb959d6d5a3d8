"""Work that is repeated for as long as a store is open, in programs that need not have an event loop."""

import threading
from collections.abc import Callable


def every(seconds: float, job: Callable[[], object], name: str) -> Callable[[], None]:
    """Runs `job` on a thread of that name. Returns the way to stop, which waits for a run that is under way."""
    stopped = threading.Event()

    def repeat() -> None:
        while not stopped.wait(seconds):
            job()

    thread = threading.Thread(target=repeat, name=name, daemon=True)
    thread.start()

    def stop() -> None:
        stopped.set()
        thread.join()

    return stop
