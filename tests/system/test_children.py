import subprocess
import sys

import pytest

from khive_desktop.system.children import APART, family_of

# As git starts ssh. Both hold the pipe, which therefore ends only when both have.
PARENT = """
import subprocess, sys
sys.stdin.readline()
subprocess.run([sys.executable, "-c", "import threading; print('started', flush=True); threading.Event().wait()"],
               stdout=sys.stdout)
"""


def test_a_kill_reaches_what_the_child_has_started():
    command = [sys.executable, "-c", PARENT]
    with subprocess.Popen(command, stdin=-1, stdout=-1, **APART) as child, family_of(child) as kill:
        child.stdin.write(b"\n")
        child.stdin.flush()
        assert child.stdout.readline().strip() == b"started"
        kill()
        assert child.stdout.read() == b""


@pytest.mark.windows
def test_a_child_shows_no_console():
    script = "import ctypes; print(ctypes.windll.user32.IsWindowVisible(ctypes.windll.kernel32.GetConsoleWindow()))"
    assert subprocess.check_output([sys.executable, "-c", script], **APART).strip() == b"0"
