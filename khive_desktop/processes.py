"""Starts this program's child processes, and passes pickled messages between them and their parent."""

import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from khive_desktop.system.children import APART, closed_pipe_errors


class Child:
    """Runs one of our modules, which talks through `Parent`. A signal from the terminal does not reach it."""

    def __init__(self, module: str) -> None:
        # The child imports what this process would, and nothing from the working folder (-P).
        settings = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        if getattr(sys, "frozen", False):
            # It would only reach git, whose helpers may be written in another Python.
            del settings["PYTHONPATH"]
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | settings,
            **APART,
        )
        self._down = cast(IO[bytes], self.process.stdin)
        self._up = cast(IO[bytes], self.process.stdout)

    def send(self, pickled: bytes) -> None:
        if not self._down.closed:
            with closed_pipe_errors():
                self._down.write(pickled)
                self._down.flush()

    def receive(self) -> tuple[str, Any]:
        """Blocks. Raises `EOFError` once the child has ended."""
        return cast(tuple[str, Any], pickle.load(self._up))

    def hang_up(self) -> None:
        with suppress(BrokenPipeError), closed_pipe_errors():
            self._down.close()

    def wait(self) -> None:
        """Until it has ended by itself, as it does soon after its parent hangs up."""
        self.hang_up()
        self._up.close()
        self.process.wait()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self.wait()


class Parent:
    """The other end, in the child. From now on, a stray print misses the pipe."""

    def __init__(self) -> None:
        # On Windows a library that is being loaded looks at standard input, and waits for whoever is reading it.
        self.pipe = os.fdopen(os.dup(0), "rb")
        with Path(os.devnull).open("rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        self.messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._up = sys.stdout.buffer
        sys.stdout = sys.stderr

    def send(self, kind: str, value: Any) -> None:
        with closed_pipe_errors():
            self._up.write(pickle.dumps((kind, value), pickle.HIGHEST_PROTOCOL))
            self._up.flush()

    def listen(self, on_hang_up: Callable[[], object]) -> None:
        """Fills `messages`, during a job too: the pipe closes when the parent ends, however it ends."""

        def receive() -> None:
            try:
                while True:
                    self.messages.put(pickle.load(self.pipe))
            except (EOFError, pickle.UnpicklingError):
                pass
            except Exception:
                traceback.print_exc()
            on_hang_up()

        threading.Thread(target=receive, daemon=True).start()
