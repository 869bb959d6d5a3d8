"""Reads the commits of a local repository. Only git's plumbing is used, which no setting makes run a program."""

import io
import os
import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import NamedTuple

from khive_desktop.formats.git.program import Address, Git, GitFailed, redacted
from khive_desktop.model.errors import InvalidInput

MAX_MESSAGE_CHARACTERS = 65_536

_SIGNATURE = re.compile(r"([^<]*)<([^>]*)>\s*(\d{1,12})?\s*(?:([+-])(\d\d)(\d\d))?")


class Signature(NamedTuple):
    name: str
    email: str
    time: str | None


class Commit(NamedTuple):
    sha: str
    parents: list[str]
    author: Signature
    committer: Signature
    message: str


def repository_folder(source: str) -> Path:
    """A refusal never repeats a URL, which may hold a password."""
    # Unlike that of Path, this test does not raise for a name that is too long or holds a NUL.
    if source.strip() and os.path.exists(os.path.join(source, ".git")):  # noqa: PTH110, PTH118
        return Path(source).resolve()
    if source.lower().startswith("https://"):
        raise InvalidInput("only local repositories are read; clone it first, and give the folder", field="source")
    if "://" in source or Address.of(source):
        raise InvalidInput("source must be a local folder that contains .git, not a URL", field="source")
    raise InvalidInput(f"{source} is not a folder that contains .git", field="source")


class History:
    """The commits that lead to what is checked out. `head` is `None` before the first of them."""

    def __init__(self, folder: Path, waiting: Callable[[], object]) -> None:
        self._git = Git(folder, waiting)
        shallow, _, common = self._run("rev-parse", "--is-shallow-repository", "--git-common-dir").partition(b"\n")
        self.is_shallow = shallow == b"true"
        shared = (folder / os.fsdecode(common.removesuffix(b"\n"))).resolve()
        #: The same for all the worktrees of a repository.
        self.home = shared.parent if shared.name == ".git" else shared
        self.head = self._run("rev-parse", "--quiet", "--verify", "HEAD", may_be_absent=True).decode().strip() or None

    def _run(self, *arguments: str, given: bytes = b"", may_be_absent: bool = False) -> bytes:
        try:
            return self._git.run(*arguments, given=given, may_be_absent=may_be_absent)
        except GitFailed as failure:
            raise InvalidInput(f"git cannot read the repository: {redacted(str(failure))}", field="source") from None

    def address(self) -> Address | None:
        """That of `origin`, or else of the first remote."""
        listed = self._run("config", "--local", "--null", "--get-regexp", r"^remote\..*\.url$", may_be_absent=True)
        remotes = [entry.partition("\n") for entry in listed.decode(errors="replace").split("\0") if entry]
        remotes.sort(key=lambda remote: remote[0] != "remote.origin.url")
        return Address.of(remotes[0][2].strip()) if remotes else None

    def children(self) -> dict[str, list[str]]:
        """Each commit with its children, parents first."""
        if self.head is None:
            return {}
        lines = self._run("rev-list", "--topo-order", "--reverse", "--children", self.head, "--").decode().splitlines()
        return {sha: children for sha, *children in map(str.split, lines)}

    def commits(self, shas: Sequence[str]) -> list[Commit]:
        objects = io.BytesIO(self._run("cat-file", "--batch", given="".join(f"{sha}\n" for sha in shas).encode()))
        commits = []
        for sha in shas:
            _, kind, *size = objects.readline().split()
            if kind != b"commit":
                raise InvalidInput(f"the repository has lost the commit {sha}", field="source")
            commits.append(_commit(sha, objects.read(int(size[0]) + 1)))
        return commits


def _commit(sha: str, content: bytes) -> Commit:
    head, _, message = content.partition(b"\n\n")
    headers = [line.partition(b" ")[::2] for line in head.split(b"\n")]
    named = dict(headers)
    encoding = named.get(b"encoding", b"utf-8").decode(errors="replace")
    author, committer = (_signature(_text(named.get(role, b""), encoding)) for role in (b"author", b"committer"))
    parents = dict.fromkeys(value.decode(errors="replace") for name, value in headers if name == b"parent")
    return Commit(sha, list(parents), author, committer, _text(message, encoding).strip()[:MAX_MESSAGE_CHARACTERS])


def _text(content: bytes, encoding: str) -> str:
    """History cannot be corrected, so what is not in the encoding that its commit names is marked, not refused."""
    try:
        text = content.decode(encoding, "replace").encode(errors="replace").decode()
    except (LookupError, ValueError):
        text = content.decode(errors="replace")
    return text.replace("\0", "").replace("\r\n", "\n")


def _signature(line: str) -> Signature:
    if not (found := _SIGNATURE.match(line)):
        return Signature(line.strip(), "", None)
    name, email, seconds, sign, hours, minutes = found.groups("")
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    try:
        time = datetime.fromtimestamp(int(seconds), timezone(-offset if sign == "-" else offset)).isoformat()
    except (ValueError, OverflowError):
        time = None
    return Signature(name.strip(), email, time)
