"""Starting another process out of sight, and ending it with all that it has started."""

import errno
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

#: For `Popen`. The child has no terminal to show, to ask at or to get Ctrl+C from.
APART: dict[str, Any]

if sys.platform == "win32":
    APART = {"creationflags": subprocess.CREATE_NO_WINDOW}
    # Or a program that is named without its folder is first looked for in the working one, which may be a stranger's.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"

    @contextmanager
    def family_of(child: "subprocess.Popen[bytes]") -> Iterator[Callable[[], object]]:
        import win32api
        import win32con
        import win32job

        # Each handle closes with its last reference.
        job: Any = win32job.CreateJobObject(None, "")  # type: ignore[func-returns-value]
        rights = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
        with suppress(win32api.error):
            win32job.AssignProcessToJobObject(job, win32api.OpenProcess(rights, False, child.pid))

        def kill() -> None:
            win32job.TerminateJobObject(job, 1)
            child.kill()

        yield kill

else:
    APART = {"start_new_session": True}

    @contextmanager
    def family_of(child: "subprocess.Popen[bytes]") -> Iterator[Callable[[], object]]:
        """Gives what kills a child that was just started `APART`, and its own children."""

        def kill() -> None:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)

        yield kill


@contextmanager
def closed_pipe_errors() -> Iterator[None]:
    """Windows calls it an invalid argument to write to a pipe whose reader has ended."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.EINVAL:
            raise BrokenPipeError from error
        raise
