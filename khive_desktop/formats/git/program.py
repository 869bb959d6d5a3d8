"""Runs `git` so that it asks nothing, starts nothing that a repository names, and can be stopped."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from khive_desktop.model.errors import DeadlineExceeded, Unconfigured
from khive_desktop.system.children import APART, family_of

REDACTED = "<url-redacted>"

# Any other variable of git's may point it at another repository, as when we are run from a hook.
_INHERITED = ("GIT_SSH", "GIT_SSL", "GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
_VARIABLES = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}
_SETTINGS = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, "gc.auto": "0", "maintenance.auto": "false"}
_POLL_SECONDS = 0.1

_URL = re.compile(r"(?P<scheme>[A-Za-z][A-Za-z0-9+.-]*)://(.*@)?(?P<host>[^/?#@]*)(?P<path>[^?#@]*)([?#].*)?")
_SCP = re.compile(r"([^/]*@)?(?P<host>[^/:@]+):(?![:]|//)(?P<path>[^?#@]*)")
_ANY_ADDRESS = re.compile(r"[A-Za-z][A-Za-z0-9+.-]{0,30}://[^\s'\"]+|[^\s'\"@]{1,256}@[^\s'\":]+:[^\s'\"]*")


class Address(NamedTuple):
    """Where a repository is on a network, without the user, password or query that its URL may have had."""

    scheme: str
    host: str
    path: str

    @classmethod
    def of(cls, url: str) -> "Address | None":
        """`None` for a local path, and for whatever else cannot be told apart from its credentials."""
        found = _URL.fullmatch(url) or _SCP.fullmatch(url)
        if found is None or not found["host"]:
            return None
        return cls(found.groupdict().get("scheme", "ssh").lower(), found["host"].lower(), found["path"].strip("/"))

    @property
    def host_name(self) -> str:
        return re.sub(r":\d*$", "", self.host)

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}/{self.path}"


def redacted(text: str, *addresses: str) -> str:
    """Without any URL or `user@host:path`, and without these `addresses`."""
    text = _ANY_ADDRESS.sub(REDACTED, text)
    for address in filter(None, addresses):
        text = re.sub(rf"(?<![\w<-]){re.escape(address)}(?![\w>-])", REDACTED, text, flags=re.IGNORECASE)
    return text


class GitFailed(Exception):
    """Its text is git's own, which may hold an address."""


@dataclass
class Git:
    """Git in one folder. It may use only the `protocols` named, whatever any configuration says.

    `waiting` is called often while git runs, and stops it by raising. `seconds` is for all the runs together.
    """

    folder: Path
    waiting: Callable[[], object]
    seconds: float | None = None
    protocols: tuple[str, ...] = ()
    settings: Mapping[str, str] = field(default_factory=dict)
    _started: float = field(default_factory=time.monotonic)

    def run(self, *arguments: str, given: bytes = b"", may_be_absent: bool = False) -> bytes:
        """With `may_be_absent`, status 1 is git's way to say that there is no such thing."""
        with self._start(arguments) as child, family_of(child) as kill, ThreadPoolExecutor(1) as pool:
            ending = pool.submit(child.communicate, given)
            try:
                while wait([ending], _POLL_SECONDS).not_done:
                    self.waiting()
                    if self.seconds is not None and time.monotonic() - self._started > self.seconds:
                        raise DeadlineExceeded(f"git did not finish within {self.seconds:g} seconds")
            except BaseException:
                kill()
                raise
            output, complaint = ending.result()
        if child.returncode and not (may_be_absent and child.returncode == 1):
            lines = complaint.decode(errors="replace").strip().splitlines()
            words = " ".join(line.removeprefix("fatal: ").strip() for line in lines[:4] if line.strip())
            raise GitFailed(words or f"git ended with status {child.returncode}")
        return output

    def _start(self, arguments: tuple[str, ...]) -> "subprocess.Popen[bytes]":
        try:
            # Apart, ssh has no terminal to ask at, and all that git starts can be ended with it.
            return subprocess.Popen(
                ["git", "-C", self.folder, "--no-pager", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=self._environment(),
                **APART,
            )
        except OSError as error:
            raise Unconfigured(f"the program git cannot be run ({error.strerror}); install git first") from error

    def _environment(self) -> dict[str, str]:
        kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(_INHERITED)}
        settings = {**_SETTINGS, **self.settings}
        variables = {
            "GIT_ALLOW_PROTOCOL": ":".join(self.protocols),
            "GIT_NO_LAZY_FETCH": "0" if self.protocols else "1",
            "GIT_CEILING_DIRECTORIES": str(self.folder.parent),
            "GIT_CONFIG_COUNT": str(len(settings)),
        }
        for place, (key, value) in enumerate(settings.items()):
            variables |= {f"GIT_CONFIG_KEY_{place}": key, f"GIT_CONFIG_VALUE_{place}": value}
        return kept | _VARIABLES | variables
