"""Reading a file as bytes or text, and text as JSON, with errors a person can act on."""

import codecs
import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import MAX_NESTING

MAX_FILE_BYTES = 256 * 2**20
MAX_LINES = 5_000_000

_START_BYTES = 16_384
# These hide in plain ASCII, so that a cell such as "~{ab~}" would pass for Chinese.
_NEVER_GUESSED = ("utf-7", "hz")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Starts a refusal with the file's name."""
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{path.name}: {error.reason}", **error.details) from error


def read_bytes(path: Path) -> bytes:
    """Unpacks a `.gz` file, but no further than the limit."""
    too_large = f"{path.name} is larger than {MAX_FILE_BYTES >> 20} MiB"
    try:
        if path.exists() and not path.is_file():
            raise InvalidInput(f"{path} is not a file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InvalidInput(too_large)
        if path.suffix.lower() != ".gz":
            return path.read_bytes()
        with gzip.open(path) as file:
            if len(content := file.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
                raise InvalidInput(f"{too_large} when unpacked")
        return content
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InvalidInput(f"{path.name} is not a whole gzip file: {error}") from error
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from error


def read_start(path: Path) -> str:
    """Enough to tell a format by its ASCII. Whatever is wrong with the file is for its reader to report."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            start = file.read(_START_BYTES)
    except (OSError, EOFError, zlib.error):
        return ""
    is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return with_plain_line_ends(start.decode("utf-16" if is_wide else "utf-8-sig", errors="replace"))


def wrong_encoding(problem: str, **details: str) -> InvalidInput:
    """For a file whose encoding the user may choose."""
    return InvalidInput(f"{problem}; choose another encoding", remedy="encoding", **details)


def read_text(path: Path, encoding: str | None, advice: str = "") -> str:
    """UTF-8 unless told otherwise. `advice` is for a file whose format leaves no choice of encoding."""
    return _decoded(path, read_bytes(path), encoding or "UTF-8", advice)


def read_foreign_text(path: Path, encoding: str | None) -> tuple[str, str]:
    """The text and its encoding, which is guessed unless one is given."""
    content = read_bytes(path)
    if encoding is None:
        import chardet

        encoding = chardet.detect(content, max_bytes=MAX_FILE_BYTES, exclude_encodings=_NEVER_GUESSED)["encoding"]
    text = _decoded(path, content, encoding or "UTF-8")
    return text, codecs.lookup(encoding or "utf-8").name.removesuffix("-sig").replace("ascii", "utf-8")


def _decoded(path: Path, content: bytes, encoding: str, advice: str = "") -> str:
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        problem = f"{path.name}, line {line}: the text is not {encoding}"
        raise (InvalidInput(f"{problem}; {advice}") if advice else wrong_encoding(problem)) from error
    except (LookupError, ValueError) as error:
        raise wrong_encoding(f"{encoding} is not a text encoding", field="encoding") from error


def check_filled_size(size: int, cause: str) -> None:
    """For what a file says once and means many times, such as a default or a macro."""
    if size > MAX_FILE_BYTES:
        raise InvalidInput(f"{cause} would make it larger than {MAX_FILE_BYTES >> 20} MiB")


def check_line_count(text: str) -> None:
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InvalidInput(f"there are more than {MAX_LINES:,} lines")


def with_plain_line_ends(text: str) -> str:
    check_line_count(text)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_json(text: str, what: str) -> Any:
    # Not orjson, which would silently round an integer of more than 64 bits.
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InvalidInput(f"{what} is not valid JSON: {error}") from error
    except ValueError as error:
        raise InvalidInput(f"{what} holds an integer of more than 64 bits") from error
    except RecursionError:
        raise InvalidInput(f"{what} is nested more than {MAX_NESTING} levels deep") from None


def refuse_escaped_nul(json_text: str, what: str) -> None:
    if r"\u0000" in json_text.replace("\\\\", ""):
        raise InvalidInput(f"{what} holds a NUL character")
