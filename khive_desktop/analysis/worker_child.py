"""The program that `worker` starts: pickled jobs on standard input, pickled replies on standard output."""

import importlib
import os
import pickle
import queue
import sys
import threading
import traceback
from typing import Any


def main() -> None:
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def reply(kind: str, value: Any) -> None:
        try:
            replies.write(pickle.dumps((kind, value), pickle.HIGHEST_PROTOCOL))
            replies.flush()
        except BrokenPipeError:
            os._exit(0)

    importlib.import_module("khive_desktop.analysis.force")
    threading.Thread(target=_receive, args=(jobs,), daemon=True).start()
    while True:
        function, args, kwargs, wants_frames = jobs.get()
        if wants_frames:
            kwargs["on_frame"] = lambda frame: reply("frame", frame)
        try:
            reply("result", function(*args, **kwargs))
        except Exception as error:
            error.add_note(traceback.format_exc())
            reply("error", error)


def _receive(jobs: queue.SimpleQueue[Any]) -> None:
    """Listen during a job too: the pipe closes when the parent ends, however it ends."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    except EOFError:
        pass
    except Exception:
        traceback.print_exc()
    os._exit(0)


if __name__ == "__main__":
    main()
