"""What a blob's address and an attachment's role may be, and how they are spoken of."""

import mimetypes
import re
from collections.abc import Container
from itertools import count
from pathlib import PurePosixPath
from typing import NamedTuple

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Attachment, counted, shortened

MAX_BLOB_BYTES = 64 * 2**20
CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")

_CONTENT_REF = re.compile("[0-9a-f]{64}")
_EXTENSION = re.compile(r"\.[A-Za-z0-9]{1,8}")


def is_content_ref(text: str) -> bool:
    return bool(_CONTENT_REF.fullmatch(text))


def check_content_ref(text: str) -> str:
    if not is_content_ref(text):
        raise InvalidInput("a content_ref is 64 hexadecimal digits in lower case", field="content_ref")
    return text


def check_role(role: str, field: str = "role") -> str:
    if not role or CONTROL_CHARACTER.search(role):
        raise InvalidInput("a role must not be empty or hold control characters", field=field)
    return role


def check_size(size: int, subject: str, field: str, most: int = MAX_BLOB_BYTES) -> None:
    if size > most:
        raise InvalidInput(f"{subject} is larger than {size_words(most)}, the most for one file", field=field)


def free_role(wanted: str, taken: Container[str]) -> str:
    """`wanted`, or else the first of "scan (2).png", "scan (3).png" and so on that is not taken."""
    if wanted not in taken:
        return wanted
    suffix = PurePosixPath(wanted).suffix
    suffix = suffix if _EXTENSION.fullmatch(suffix) else ""
    numbered = (f"{wanted.removesuffix(suffix)} ({number}){suffix}" for number in count(2))
    return next(role for role in numbered if role not in taken)


def file_name_for(row: Attachment) -> str:
    """A role is any text, and must not choose the folder that a copy is saved in."""
    name = shortened(re.sub(r"[/\\]", " ", row.role), 100).lstrip(".~ ") or "attachment"
    return name if PurePosixPath(name).suffix else name + (mimetypes.guess_extension(row.media_type or "") or "")


def quoted_role(role: str) -> str:
    return f"“{shortened(role)}”"


class Collected(NamedTuple):
    """What a collection removed, or would. `spared` blobs are not in use either, but were put too recently to go."""

    blobs: int
    bytes: int
    spared: int

    def summary(self, *, dry_run: bool) -> str:
        subject = f"{counted(self.blobs, 'unused file')} ({size_words(self.bytes)})"
        done = f"{'Would remove' if dry_run else 'Removed'} {subject}." if self.blobs else "There is nothing to remove."
        return done + (f" Kept for now, as less than an hour old: {counted(self.spared, 'file')}." * bool(self.spared))


def size_words(size: int) -> str:
    for unit, shift in (("GiB", 30), ("MiB", 20), ("KiB", 10)):
        if size >> shift:
            return f"{size / 2**shift:,.1f} {unit}".replace(".0 ", " ")
    return f"{size:,} byte{'s' * (size != 1)}"
