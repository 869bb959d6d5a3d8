"""A forked process that does some acts and says so, and the ways of stopping it. Forking saves importing each time."""

import ctypes
import json
import os
import re
import signal
import subprocess
import time
import traceback
from contextlib import contextmanager
from typing import NamedTuple

from khive_desktop import KhiveError
from khive_desktop.runtime.pack import reporting_progress

#: The calls that change files. Not every processor has those with a question mark.
CALLS = "pwrite64,sendfile,ftruncate,fsync,fdatasync,?rename,?renameat,?unlink,unlinkat,?mkdir,mkdirat,?rmdir"
_PR_SET_PTRACER = 0x59616D61
_SAYS = "victim: "
_DETACHING_SECONDS = 5


class Call(NamedTuple):
    thread: int
    name: str
    #: The files that it names, by descriptor or by path.
    paths: list[str]


def calls_in(trace):
    for line in trace.read_text().splitlines():
        if (call := re.match(r"(\d+) +(\w+)\((.*)", line)) and " = -1 " not in line:
            paths = [first or second for first, second in re.findall(r'\d+<(/[^>]+)>|"(/[^"]+)"', call[3])]
            yield Call(int(call[1]), call[2], paths)


class Victim:
    """It waits before each act whose number is in `pause_at`, until `go` is called.

    `begun` and `done` count acts. `refusal` is the wire form of the error that ended them, if one did.
    """

    def __init__(self, world, acts, pause_at):
        self.begun = self.done = 0
        self.seconds, self.refusal, self.noise = [], None, ""
        (heard, said), (awaited, self._go) = os.pipe(), os.pipe()
        self.pid = os.fork()
        if not self.pid:
            # The product's own child inherits this, so the pipe ends only when that has gone too.
            os.dup2(said, 2)
            os.close(self._go)
            _live(world, acts, pause_at, awaited)
        os.close(said)
        os.close(awaited)
        self._heard = os.fdopen(heard)
        self.hear("paused")

    def go(self):
        os.write(self._go, b".")

    def hear(self, *wanted):
        for line in self._heard:
            if not line.startswith(_SAYS):
                self.noise += line
                continue
            word, value = json.loads(line.removeprefix(_SAYS))
            self.begun += word == "begun"
            if word == "done":
                self.done += 1
                self.seconds.append(value)
            if word == "refused":
                self.refusal = value
            if word in wanted:
                return

    def kill_after(self, seconds):
        time.sleep(seconds)
        os.kill(self.pid, signal.SIGKILL)

    def end(self):
        """Whether it was killed."""
        os.close(self._go)
        with self._heard:
            self.hear()
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        assert status in (0, -signal.SIGKILL), self.noise
        return status != 0

    @contextmanager
    def traced(self, trace, *options):
        command = ["strace", "-f", "-y", "-s0", "-o", trace, f"--trace={CALLS}", *options, "-p", str(self.pid)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as tracer:
            assert "attached" in (said := tracer.stderr.readline()), said
            try:
                yield
            finally:
                tracer.terminate()
                try:
                    tracer.communicate(timeout=_DETACHING_SECONDS)
                except subprocess.TimeoutExpired:
                    # strace waits for ever to let go of a process that is just ending. It has written each line.
                    tracer.kill()


def _say(word, value=None):
    os.write(2, f"\n{_SAYS}{json.dumps([word, value])}\n".encode())


def _live(world, acts, pause_at, awaited):
    status = 0
    try:
        # Where the system lets a process be traced only by its ancestors, this admits the harness's own strace.
        ctypes.CDLL(None).prctl(_PR_SET_PTRACER, os.getppid(), 0, 0, 0)
        for number, act in enumerate(acts):
            if number in pause_at:
                _say("paused")
                os.read(awaited, 1)
            _say("begun")
            _say("done", _timed(act, world))
    except KhiveError as error:
        _say("refused", error.to_wire())
        world.close()
    except BaseException:
        traceback.print_exc()
        status = 1
    os._exit(status)


def _timed(act, world):
    """An act in a child process is timed from that child's first word, so that kills are not spent on its start-up."""
    starts = [time.monotonic()]

    def progress(stage, fraction):
        if act.needs_child and len(starts) == 1:
            starts.append(time.monotonic())
            _say("working")

    with reporting_progress(progress):
        act.do(world)
    return time.monotonic() - starts[-1]
