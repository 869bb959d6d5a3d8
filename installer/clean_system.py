"""A minimal Debian in a folder, with one ordinary user who has no network."""

import json
import subprocess
from pathlib import Path

PASSPHRASE = "correct horse battery staple"
_USER_ID = "1000"
_HOME = "/home/ada"
_PATH = "PATH=/usr/sbin:/usr/bin:/sbin:/bin"


def output(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=1800, check=False, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


class CleanSystem:
    def __init__(self, root: Path, suite: str):
        self.root, self.home = root, root / _HOME.lstrip("/")
        output("mmdebstrap", "--variant=apt", "--include=passwd", "--dpkgopt=force-unsafe-io", suite, root)
        self.as_root("useradd", "--create-home", "--uid", _USER_ID, Path(_HOME).name)
        # No service of this system may start on the real one.
        (root / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
        (root / "usr/sbin/policy-rc.d").chmod(0o755)
        self.as_root("apt-get", "update")

    def _entering(self, *options):
        return ["unshare", "--mount-proc", "--root", self.root, *options, "env", "-i", _PATH, "LANG=C.UTF-8"]

    def as_root(self, *command):
        return output(*self._entering(), "DEBIAN_FRONTEND=noninteractive", *command).stdout

    def install(self, *packages):
        self.as_root("apt-get", "install", "--yes", "--no-install-recommends", *packages)

    def as_user(self, *command, folder=_HOME, **variables):
        """The words that run `command` so."""
        entering = self._entering("--net", "--wd", folder, "--setuid", _USER_ID, "--setgid", _USER_ID)
        return [*entering, f"HOME={_HOME}", *(f"{name}={value}" for name, value in variables.items()), *command]

    def khive(self, *arguments, store="notes.khive", **options):
        """The command's JSON. It must have nothing to complain of."""
        command = ["khive-desktop", *arguments, "--json", "--db", f"{_HOME}/{store}"]
        done = output(*self.as_user(*command, KHIVE_PASSPHRASE=PASSPHRASE, **options))
        assert done.stderr == ""
        return json.loads(done.stdout)

    def result(self, ops):
        return self.khive("request", ops)["results"][-1]["result"]

    def files(self, pattern):
        """Those outside the home and temporary folders."""
        found = (path.relative_to(self.root) for path in self.root.rglob(pattern))
        return [path for path in found if path.parts[0] not in ("home", "tmp")]
