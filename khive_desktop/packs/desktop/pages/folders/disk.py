"""Lists and reads a folder's Markdown files. Only `pages/files` writes one."""

import codecs
import hashlib
import os
import stat
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from pathspec import GitIgnoreSpec

from khive_desktop.formats import notion
from khive_desktop.formats.markdown import SUFFIXES
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import counted
from khive_desktop.system.file_times import birth_time, change_time
from khive_desktop.system.paths import is_link, of_any_length

MAX_PAGE_BYTES = 4 * 2**20
# A file may change again without its times changing, for as long as its file system's clock takes to tick.
_CLOCK_TICK_NS = 2 * 10**9
_UNSURE = "?"
# A migration ends a stamp in this if the same bytes would now be read differently.
_OUTDATED = "!"
_BACKUPS = ("logseq/bak", "logseq/version-files")


@dataclass
class Listing:
    """`files` maps paths to stamps. Without `is_whole`, nothing is known of the files that it does not name."""

    files: dict[str, str] = field(default_factory=dict)
    passed_over: list[tuple[str, str]] = field(default_factory=list)
    #: Folders that could not be listed, and why. Their files have not been deleted.
    closed: dict[str, str] = field(default_factory=dict)
    has_ignored: bool = False
    is_whole: bool = True

    def pass_over(self, path: str, reason: str) -> None:
        del self.files[path]
        self.passed_over.append((path, reason))

    def lacks(self, path: str) -> bool:
        return self.is_whole and path not in self.files and not path.startswith(tuple(self.closed))


def _stamp(status: os.stat_result, now: int) -> str:
    changed = change_time(status)
    is_recent = abs(now - changed) < _CLOCK_TICK_NS
    return f"{status.st_ino} {status.st_mtime_ns} {status.st_size} {changed}{_UNSURE * is_recent}"


def unsure(stamp: str) -> str:
    return stamp.removesuffix(_UNSURE) + _UNSURE


def is_unchanged(stamp: str, earlier: str) -> bool:
    return stamp == earlier and not stamp.endswith(_UNSURE)


def is_outdated(stamp: str) -> bool:
    return stamp.endswith(_OUTDATED)


def identity(stamp: str) -> str:
    """The part of a stamp that a rename keeps."""
    return stamp.rpartition(" ")[0]


def inode(stamp: str) -> str:
    return stamp.partition(" ")[0]


def is_as_old_as(file: Path, stamp: str) -> bool:
    """Whether the file was there when the stamp was taken. A new file is often given a deleted one's inode."""
    born = birth_time(file)
    return born is not None and born <= int(stamp.rstrip(_UNSURE + _OUTDATED).split()[3])


def size_of(stamp: str) -> int:
    return int(stamp.split()[2])


def ignoring(patterns: Sequence[str]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines([normalize("NFC", pattern) for pattern in patterns])
    except ValueError as error:
        raise InvalidInput(f"a pattern to ignore is not as .gitignore has them: {error}", field="ignore") from None


def is_page(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) or notion.is_database(name)


def is_left_out(folder: str, spec: GitIgnoreSpec) -> bool:
    """Whether a listing keeps out of this subfolder, given that it enters the one above."""
    is_hidden = folder.rpartition("/")[2].startswith(".")
    return is_hidden or folder.endswith(_BACKUPS) or spec.match_file(normalize("NFC", f"{folder}/"))


def list_folder(root: str, ignore: Sequence[str]) -> Listing:
    listing = Listing()
    spec = ignoring(ignore)
    now = time.time_ns()
    others: Counter[str] = Counter()
    waiting = [""]
    while waiting:
        inside = waiting.pop()
        try:
            with os.scandir(of_any_length(root) / inside) as found:
                entries = sorted(found, key=lambda entry: entry.name)
        except OSError as error:
            listing.closed[inside] = error.strerror or str(error)
            continue
        for entry in entries:
            path = inside + entry.name
            is_folder = entry.is_dir(follow_symlinks=False)
            shown = f"{path}/" if is_folder else path
            if not (is_folder or is_page(entry.name) or is_link(entry)):
                others[Path(entry.name).suffix.lower()] += not entry.name.startswith(".")
            elif reason := _why_passed_over(entry, path):
                listing.passed_over.append((_printable(shown), reason))
            elif ignore and spec.match_file(normalize("NFC", shown)):
                listing.passed_over.append((shown, "ignored"))
                listing.has_ignored = True
            elif is_folder:
                waiting.append(shown)
            else:
                try:
                    # On Windows the entry's own status has no inode, and may be out of date.
                    listing.files[path] = _stamp(os.lstat(entry), now)
                except FileNotFoundError:
                    continue
                except OSError as error:
                    listing.closed[path] = error.strerror or str(error)
    listing.passed_over.sort()
    for suffix, count in (+others).most_common():
        listing.passed_over.append((_printable(f"*{suffix}"), f"{counted(count, 'file')}, not Markdown"))
    return listing


def _why_passed_over(entry: os.DirEntry[str], path: str) -> str | None:
    if entry.name.startswith("."):
        return "hidden"
    if is_link(entry):
        return "a symbolic link, which is not followed"
    if not path.isascii() and _printable(path) != path:
        return "its name is not UTF-8"
    if path.endswith(_BACKUPS):
        return "Logseq's backups"
    if notion.main_file(path) != path and Path(notion.main_file(entry.path)).exists():
        return "a second export of the same database"
    return None if entry.is_dir() or entry.is_file() else "not an ordinary file"


def _printable(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")


def list_files(root: str, paths: Iterable[str]) -> Listing | None:
    """Only these files, or `None` unless all are there."""
    listing = Listing(is_whole=False)
    now = time.time_ns()
    for path in paths:
        try:
            status = (of_any_length(root) / path).lstat()
        except OSError:
            return None
        if not stat.S_ISREG(status.st_mode):
            return None
        listing.files[path] = _stamp(status, now)
    return listing


def read_file(root: str, path: str) -> tuple[str, str]:
    """A file's text and the digest of its bytes. Raises `OSError`, or `InvalidInput` for what is no page."""
    with (of_any_length(root) / path).open("rb") as file:
        if os.fstat(file.fileno()).st_size > MAX_PAGE_BYTES:
            raise InvalidInput(f"it is larger than {MAX_PAGE_BYTES >> 20} MiB")
        data = file.read()
    text = decoded(data)
    return notion.database_as_page(path, text) if notion.is_database(path) else text, digest_of(data)


def digest_of(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=16).hexdigest()


def decoded(data: bytes) -> str:
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise InvalidInput("its text is not UTF-8", line=data.count(b"\n", 0, error.start) + 1) from None
    if "\0" in text:
        raise InvalidInput("it is not text")
    return text
