"""Runs a program in a fresh home under strace, to learn what it and its children wrote and whom they called."""

import os
import re
import subprocess
import sys
from pathlib import Path

MARKER = "zyxqwvut"

_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be")
_CALLS = "socket,connect,bind,sendto,sendmsg,sendmmsg,openat,?open,?creat"
_PLACES = ("HOME", "TMPDIR", "SQLITE_TMPDIR", "XDG_RUNTIME_DIR")


def holds_marker(content):
    return any(MARKER.encode(encoding) in content.lower() for encoding in _ENCODINGS)


class Traced:
    """`chosen` is for the files that the user names, such as imports and exports. The program starts in it."""

    def __init__(self, folder, **variables):
        self.home, self.chosen, self._trace = folder / "home", folder / "chosen", folder / "trace"
        for each in (self.home, self.chosen):
            each.mkdir(mode=0o700)
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        self.environment |= dict.fromkeys(_PLACES, str(self.home)) | variables
        self.environment["PYTHONPATH"] = str(Path(__file__).parents[2])

    def run(self, module, *arguments, status=0):
        tracer = ["strace", "-f", "--seccomp-bpf", "-y", "-A", "-o", self._trace, f"--trace={_CALLS}"]
        command = [*tracer, sys.executable, "-m", module, *arguments]
        done = subprocess.run(command, env=self.environment, cwd=self.chosen, capture_output=True, check=False)
        assert done.returncode == status, (done.stdout[-500:] + done.stderr).decode()
        assert b"Traceback" not in done.stderr, done.stderr.decode()
        return done

    def _lines(self):
        return self._trace.read_text(errors="replace").splitlines()

    def network_calls(self):
        """Even the making of a socket, which a look-up of a name needs too."""
        return [line for line in self._lines() if "AF_INET" in line]

    def written(self):
        """Every file that was opened for writing, anywhere, though it may be gone by now."""
        paths = set()
        for line in self._lines():
            call = re.search(r'open(?:at\(\w+<([^>]*)>, |\()"([^"]*)", \S*O_(?:WRONLY|RDWR)', line)
            if call and " = -1 " not in line:
                paths.add(Path(os.path.normpath(Path(call[1] or self.chosen, call[2]))))
        return {path for path in paths if not path.is_relative_to(self.chosen)}

    def in_the_clear(self):
        """The files in the home that hold the marker, in any case, in their name or their content."""
        found = self.home.rglob("*")
        return [path for path in found if holds_marker(bytes(path) + (path.read_bytes() if path.is_file() else b""))]
