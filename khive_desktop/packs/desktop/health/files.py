"""Reads NDJSON files as they are, however malformed, and puts their lines in order."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import orjson

from khive_desktop.formats.saving import save_files
from khive_desktop.formats.text import check_line_count, naming, read_text
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.validation import Snapshot, Subject, Violation
from khive_desktop.model.values import Json, full_id

FILE_NAMES = {"entity": "entities.ndjson", "edge": "edges.ndjson", "note": "notes.ndjson"}
_REQUIRED = {
    "entity": ("id", "kind", "name"),
    "edge": ("edge_id", "source", "target", "relation"),
    "note": ("id", "kind"),
}


def graph_folder(path: Path) -> Path:
    """`path` may be a repository, its `.khive`, the folder of the files, or one of them."""
    if os.path.isfile(path):  # noqa: PTH113
        if path.name not in FILE_NAMES.values():
            advice = "name the folder that holds entities.ndjson and edges.ndjson, or give a store with --db"
            raise InvalidInput(f"{path.name} is not one of a graph's NDJSON files; {advice}", field="path")
        return path.parent
    inside = [path, path / ".khive" / "kg", path / "kg"]
    holding = (each for each in inside if any(os.path.lexists(each / name) for name in FILE_NAMES.values()))
    return next(holding, None) or next((each for each in inside[1:] if os.path.isdir(each)), path)  # noqa: PTH112


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _id(value: Any) -> str:
    """A UUID is one id in any letter case."""
    text = _text(value)
    return text if len(text) == 36 and text.islower() else full_id(text) or text


def _subject(substrate: str, fields: Json, line: int) -> Subject:
    properties = given if isinstance(given := fields.get("properties"), dict) else {}
    if substrate != "edge":
        kind = _text(fields.get("kind"))
        name = _text(fields.get("name"))
        return Subject(substrate, _id(fields.get("id")), kind, name, properties, fields, line=line)
    edge = Subject(substrate, "", _text(fields.get("relation")), "", properties, fields, line=line)
    edge.id = _id(edge.get("edge_id"))
    edge.source = _id(edge.get("source"))
    edge.target = _id(edge.get("target"))
    return edge


def missing_fields(record: Subject) -> Iterator[str]:
    for key in _REQUIRED[record.substrate]:
        value = record.get(key)
        # A blank name is for the naming conventions to report.
        if not isinstance(value, str) or not (value or key == "name"):
            yield f"lacks {key}" if value in (None, "") else f"has a {key} that is not text"


def _sort_key(record: Subject) -> tuple[str, ...]:
    return (record.source, record.target, record.kind) if record.substrate == "edge" else (record.id.lower(),)


@dataclass
class GraphFile:
    """`records` holds every line that is a JSON object, the `malformed` ones too."""

    path: Path
    substrate: str
    records: list[Subject] = field(default_factory=list)
    unreadable: list[Violation] = field(default_factory=list)
    malformed: list[Violation] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path, substrate: str) -> "GraphFile":
        file = cls(folder / FILE_NAMES[substrate], substrate)
        try:
            text = read_text(file.path, None, "NDJSON is saved as UTF-8")
            with naming(file.path):
                check_line_count(text)
            file.lines = text.split("\n")
        except InvalidInput as error:
            file.unreadable.append(Violation(error.reason, file._place(0)))
        for number, line in enumerate(file.lines, 1):
            if line.strip():
                file._take(line, number)
        return file

    def _place(self, line: int) -> Subject:
        """Stands for a line that is no record, or with 0 for the whole file."""
        return _subject(self.substrate, {}, line)

    def _take(self, line: str, number: int) -> None:
        try:
            fields = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            return self._fault(self._place(number), f"is not JSON ({error.msg}, at column {error.colno})")
        if not isinstance(fields, dict):
            return self._fault(self._place(number), "is not a JSON object")
        self.records.append(record := _subject(self.substrate, fields, number))
        for fault in missing_fields(record):
            self._fault(record, fault)
        return None

    def _fault(self, record: Subject, fault: str) -> None:
        self.malformed.append(Violation(f"{self.path.name} line {record.line} {fault}", record))

    def out_of_order(self) -> Iterator[Violation]:
        """At the first line that is, only: the rest follow from it. Notes have no order."""
        keyed = (record for record in self.records if self.substrate != "note" and all(_sort_key(record)))
        for before, record in pairwise(keyed):
            if _sort_key(record) < _sort_key(before):
                order = "source, target and relation" if self.substrate == "edge" else "id"
                fault = f"line {record.line} belongs before line {before.line}"
                yield Violation(f"{self.path.name} is not sorted by {order}: {fault}", self._place(record.line))
                return

    def sort(self) -> bool:
        """Rewrites the file, whole or not at all, if it is out of order. Each line keeps its bytes."""
        if self.malformed:
            raise InvalidInput(f"{self.path.name} was not sorted, because {self.malformed[0].message}")
        if not any(self.out_of_order()):
            return False
        mode = self.path.stat().st_mode
        lines = (self.lines[record.line - 1] for record in sorted(self.records, key=_sort_key))
        save_files({self.path: (f"{line}\n".encode() for line in lines)})
        self.path.chmod(mode)
        return True


def read_files(folder: Path) -> dict[str, GraphFile]:
    """By substrate. The notes are there only if their file is."""
    wanted = [each for each, name in FILE_NAMES.items() if each != "note" or os.path.lexists(folder / name)]
    return {substrate: GraphFile.read(folder, substrate) for substrate in wanted}


def snapshot_of(files: dict[str, GraphFile], ontology: Ontology) -> Snapshot:
    notes = files["note"].records if "note" in files else []
    return Snapshot(ontology, files["entity"].records, files["edge"].records, notes, "files")
