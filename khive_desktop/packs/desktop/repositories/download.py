"""Gets the two files of a remote's graph, and no other file or commit. Nothing is checked out."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from khive_desktop.formats.git.program import Address, Git, GitFailed, redacted
from khive_desktop.formats.suffixes import NDJSON_FILES
from khive_desktop.formats.text import MAX_FILE_BYTES
from khive_desktop.model.errors import DeadlineExceeded, InvalidInput, RemoteFetchError

if TYPE_CHECKING:
    from khive_desktop.formats.git.remote_list import Remote

_PROTOCOLS = ("https", "http", "ssh", "git", "file")
_REF = re.compile(r"(?!.*\.\.)\w[\w./@+-]{0,254}")
_PIN = re.compile(r"sha256:[0-9a-f]{64}")


def check_source(remote: "Remote") -> None:
    """The list of remotes comes with a repository, so nothing in it may turn into an option or a program of git's."""
    url = remote.url
    address = Address.of(remote.url)
    scheme, has_scheme, _ = url.partition("://")
    is_option = url.startswith("-") or (address is not None and address.host.startswith("-"))
    is_helper = re.match(r"[\w+.-]*::", url) or (has_scheme and scheme not in _PROTOCOLS)
    if is_option or is_helper or not (url.strip() and url.isprintable() and len(url) <= 2000):
        raise InvalidInput("the address must be an https, ssh or git URL, user@host:path, or a folder", field="url")
    if not _REF.fullmatch(remote.ref):
        raise InvalidInput("the ref must be the name of a branch or tag, or a commit's whole hash", field="ref")
    if remote.pin is not None:
        check_pin(remote.pin)


def check_pin(pin: str) -> None:
    if not _PIN.fullmatch(pin):
        raise InvalidInput("a pin is sha256: and 64 lower-case hex digits", field="pin")


def download(remote: "Remote", root: Path, clone: Path, into: Path, seconds: float, waiting: Callable[[], None]) -> str:
    """Returns the commit's hash. A folder is named from `root`, and `clone` is an empty one for git to work in."""
    address = Address.of(remote.url)
    url = remote.url if ":" in remote.url.partition("/")[0] else str(root / remote.url)
    # As a setting, the URL is in no file and on no command line of ours.
    git = Git(clone, waiting, seconds, _PROTOCOLS, {"remote.origin.url": url, "safe.bareRepository": "all"})
    try:
        git.run("init", "--quiet", "--bare", "--template=")
        git.run("fetch", "--quiet", "--depth=1", "--filter=blob:none", "--no-tags", "--", "origin", remote.ref)
        commit = git.run("rev-parse", "--verify", "FETCH_HEAD^{commit}").decode().strip()
        for name in NDJSON_FILES:
            (into / name).write_bytes(_content(git, commit, f".khive/kg/{name}"))
    except (GitFailed, DeadlineExceeded) as failure:
        cause = redacted(str(failure), url, remote.url, address.host_name if address else "")
        raise RemoteFetchError(f"cannot fetch {remote.name}: {cause}", remote=remote.name) from None
    return commit


def _content(git: Git, commit: str, path: str) -> bytes:
    entry = git.run("ls-tree", "--long", commit, "--", path).decode().split()
    if not entry or not entry[0].startswith("100"):
        raise GitFailed(f"it has no file {path}")
    _, _, blob, size, _ = entry
    if size.isdigit() and int(size) > MAX_FILE_BYTES:
        raise GitFailed(f"its {path} is larger than {MAX_FILE_BYTES >> 20} MiB")
    return git.run("cat-file", "blob", blob)
