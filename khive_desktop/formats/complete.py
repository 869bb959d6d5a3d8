"""The complete export: a ZIP file with a manifest and one NDJSON file for each kind of record, and the blobs."""

import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import orjson

from khive_desktop.formats.saving import draft_of
from khive_desktop.formats.text import MAX_FILE_BYTES, naming
from khive_desktop.formats.zipped import opened_zip
from khive_desktop.model.attachments import check_size, size_words
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.pdfs import MAX_PDF_BYTES
from khive_desktop.model.time import micros_to_iso, now_micros
from khive_desktop.model.values import Json

FORMAT = "khive-complete"
VERSION = 1
PARTS = (
    "entities",
    "notes",
    "events",
    "edges",
    "proposals",
    "attachments",
    "provenance",
    "views",
    "rules",
    "page_folders",
    "duplicate_verdicts",
    "recall_profiles",
    "recall_bindings",
    "recall_feedback",
    "dismissed_findings",
    "own_words",
    "property_types",
)
MAX_UNPACKED_BYTES = 4 * 2**30

_MANIFEST = "manifest.json"
_MANIFEST_BYTES = 2**20
_BLOBS = "blobs/"


def write_complete(
    path: Path, parts: Mapping[str, Iterable[Json]], blobs: Iterable[tuple[str, Iterable[bytes]]] = ()
) -> dict[str, int]:
    """Each of `blobs` is a content_ref with its chunks. Returns how many records each part has."""
    counts = dict.fromkeys(parts, 0)
    size = _MANIFEST_BYTES
    with draft_of(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as package:
        for name, records in parts.items():
            with package.open(f"{name}.ndjson", "w", force_zip64=True) as file:
                for record in records:
                    line = orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
                    _check_importable(size := size + len(line), len(line))
                    file.write(line)
                    counts[name] += 1
        for content_ref, chunks in blobs:
            # Not compressed: most large files are already.
            with package.open(zipfile.ZipInfo(_BLOBS + content_ref), "w") as file:
                file.writelines(chunks)
        manifest = {"format": FORMAT, "version": VERSION, "exported_at": micros_to_iso(now_micros()), "parts": counts}
        package.writestr(_MANIFEST, orjson.dumps(manifest, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    return counts


def _check_importable(size: int, record_size: int) -> None:
    if size > MAX_UNPACKED_BYTES or record_size > MAX_FILE_BYTES:
        raise InvalidInput(
            f"an import takes at most {size_words(MAX_UNPACKED_BYTES)} of records, and {size_words(MAX_FILE_BYTES)} "
            "in one, so this export could not be read again; save an encrypted copy instead"
        )


class Complete:
    """An open export. Nothing of it is unpacked to the disk."""

    def __init__(self, package: zipfile.ZipFile) -> None:
        self._package = package
        # Blobs are read one at a time, and each has a limit of its own.
        sizes = (member.file_size for member in package.infolist() if not member.filename.startswith(_BLOBS))
        if sum(sizes) > MAX_UNPACKED_BYTES:
            raise InvalidInput(f"it is larger than {MAX_UNPACKED_BYTES >> 30} GiB when unpacked")
        manifest = None
        if _MANIFEST in package.namelist():
            with package.open(_MANIFEST) as file:
                manifest = _parsed(file.read(_MANIFEST_BYTES), _MANIFEST)
        if manifest is None or manifest.get("format") != FORMAT or not isinstance(manifest.get("parts"), dict):
            raise InvalidInput("this is not a complete export; to import the files in it, unpack them first")
        if manifest.get("version") != VERSION:
            raise InvalidInput(f"version {str(manifest.get('version'))[:40]} cannot be read, only {VERSION}")
        self.counts: Json = manifest["parts"]
        # To pass over a part that a later version added would lose it in silence.
        if unknown := [name for name, count in self.counts.items() if count and name not in PARTS]:
            raise InvalidInput(f"it holds {unknown[0][:40]}, which only a newer khive desktop can import")

    def records(self, part: str) -> Iterator[tuple[int, Json]]:
        """Each with its line."""
        name, found = f"{part}.ndjson", 0
        if name in self._package.namelist():
            with self._package.open(name) as file:
                for found, line in enumerate(iter(lambda: file.readline(MAX_FILE_BYTES), b""), 1):
                    yield found, _parsed(line, f"{name}, line {found}")
        if found != (promised := self.counts.get(part, 0)):
            raise InvalidInput(f"{name} has {found:,} records, but the manifest says {str(promised)[:40]}")

    def blob_sizes(self) -> dict[str, int]:
        """By content_ref."""
        members = (member for member in self._package.infolist() if member.filename.startswith(_BLOBS))
        return {member.filename.removeprefix(_BLOBS): member.file_size for member in members}

    def blob(self, content_ref: str) -> IO[bytes]:
        """It reads no further than the size that it claims."""
        try:
            member = self._package.getinfo(_BLOBS + content_ref)
        except KeyError:
            raise InvalidInput(f"{_BLOBS}{content_ref} is not in the export") from None
        # No attachment may be larger than a PDF.
        check_size(member.file_size, member.filename, "paths", MAX_PDF_BYTES)
        return self._package.open(member)


@contextmanager
def opened(path: Path) -> Iterator[Complete]:
    with naming(path):
        try:
            with opened_zip(path, "a ZIP file") as package:
                yield Complete(package)
        except OSError as error:
            raise InvalidInput(f"it cannot be read: {error.strerror}") from error


@contextmanager
def at_line(part: str, line: int) -> Iterator[None]:
    """Starts a refusal with the place of the record."""
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{part}.ndjson, line {line}: {error.reason}") from error


def _parsed(content: bytes, place: str) -> Json:
    try:
        record = orjson.loads(content)
    except orjson.JSONDecodeError as error:
        raise InvalidInput(f"{place} is not valid JSON: {error.msg}") from error
    if not isinstance(record, dict):
        raise InvalidInput(f"{place} must be an object")
    return record
