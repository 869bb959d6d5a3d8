"""Finds the cells of a row that were edited, by comparing it with its record as that was when it was exported."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from khive_desktop.formats.csv_writer import unguarded
from khive_desktop.formats.flat import EDGE_COLUMNS, NODE_COLUMNS, TIMES, WORD_COLUMNS, may_have_a_column
from khive_desktop.formats.records import FileRows
from khive_desktop.formats.tables.resaved import has_lost_letters, has_lost_zeros, is_resaved, typed_like
from khive_desktop.model.readings import Notation, as_number
from khive_desktop.model.records import Edge, Entity
from khive_desktop.model.three_way import same
from khive_desktop.model.time import iso_to_micros
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.transfer.importing.identity.traits import letters
from khive_desktop.store import changes
from khive_desktop.store.reader import Reader

R = TypeVar("R", Entity, Edge)

#: A record or a row as one map, whose keys are its fields, and its properties' names after `PROPERTY`.
Cells = Json
PROPERTY = "property "
LISTS = ("tags", "aliases", "keys")


def of_properties(properties: Json | None) -> Cells:
    return {PROPERTY + name: value for name, value in (properties or {}).items()}


def with_properties(properties: Json | None, changed: Cells) -> Json | None:
    """A property that is None in `changed` goes."""
    edits = {name.removeprefix(PROPERTY): value for name, value in changed.items() if name.startswith(PROPERTY)}
    merged = (properties or {}) | edits
    kept = {name: value for name, value in merged.items() if value is not None or name not in edits}
    return kept or None if edits else properties


def take_column(properties: Json, name: str, stored: Json | None) -> Any:
    """Takes one of our own columns out of a row's properties. The record may have a property of that name too."""
    if f"{name} (column)" in properties:
        return properties.pop(f"{name} (column)")
    is_property = name in properties and same(properties[name], (stored or {}).get(name))
    return None if is_property else properties.pop(name, None)


@dataclass
class Edits:
    #: The record as it was exported.
    base: Cells
    edited: Cells = field(default_factory=dict)
    #: The record's `updated_at` then, if that is known.
    stamp: int | None = None
    #: The edited cells that the file's encoding has spoilt.
    spoilt: list[str] = field(default_factory=list)


class Sheet:
    """One sheet, with the `stored` properties of the records that it names."""

    def __init__(self, reader: Reader, file: FileRows, stored: Iterable[Json | None]) -> None:
        self._reader = reader
        self._is_unicode = (file.encoding or "utf").startswith("utf")
        self._is_workbook = file.path.suffix.lower() == ".xlsx"
        self._examples = {name: value for properties in stored for name, value in of_properties(properties).items()}
        known = [*(name.removeprefix(PROPERTY) for name in self._examples), *NODE_COLUMNS, *EDGE_COLUMNS, *TIMES]
        known += WORD_COLUMNS.values()
        spellings = {letters(name): name for name in known if name not in file.columns}
        #: The headers that have been tidied, such as `Updated At`, each with what it was.
        self._headers = {
            name: spellings.pop(letters(name))
            for name in file.columns
            if name not in known and letters(name) in spellings
        }
        roles = [(self._headers.get(name, name), role) for name, role in zip(file.columns, file.roles, strict=True)]
        # Once the column `description` is deleted, a property such as `abstract` is taken for it.
        self.roles = {role for name, role in roles if name == role or PROPERTY + name not in self._examples}
        self._columns = {PROPERTY + name for name, role in roles if role == "property"}

    def restore_headers(self, properties: Json) -> None:
        for header, name in self._headers.items():
            if header in properties:
                properties[f"{name} (column)" if name in properties else name] = properties.pop(header)

    def has_column(self, name: str) -> bool:
        return PROPERTY + name in self._columns

    def edits(self, record: R, said: Cells, stamp: Any, cells_of: Callable[[R], Cells]) -> Edits:
        """`said` lacks the fields that the file has no column for. `stamp` is the row's `updated_at`."""
        exported_at = None
        with suppress(ValueError):
            exported_at = iso_to_micros(str(stamp))
        versions = [record] if record.updated_at == exported_at else self._versions(record)
        others: list[Cells] = []
        if exact := [each for each in versions if each.updated_at == exported_at]:
            edits = Edits(cells_of(exact[-1]), stamp=exported_at)
        else:
            edits = Edits(cells_of(record))
            others = [cells_of(each) for each in reversed(versions[1:])]
        for name, cell in (self._blanks(edits.base) | said).items():
            if name in LISTS:
                self._compare_list(edits, name, cell or [], others)
            # If it is not known when a row was exported, a value that its record has ever had is no edit.
            elif not any(self._is_resaved(cell, each.get(name)) for each in (edits.base, *others)):
                if has_lost_letters(cell, edits.base.get(name)):
                    edits.spoilt.append(name)
                else:
                    edits.edited[name] = typed_like(cell, edits.base.get(name, self._examples.get(name)))
        return edits

    def _is_resaved(self, cell: Any, value: Any) -> bool:
        if self._is_workbook and has_lost_zeros(cell, value):
            return True
        # GraphML and GEXF hold such texts as numbers.
        if type(cell) in (int, float) and cell in (as_number(value), as_number(value, Notation(","))):
            return True
        # A table that has lost most of our columns is not known for ours, and keeps its apostrophes.
        return is_resaved(cell, value, is_unicode=self._is_unicode) or (
            isinstance(cell, str) and is_resaved(unguarded(cell), value, is_unicode=self._is_unicode)
        )

    def _versions(self, record: R) -> list[R]:
        """The newest first."""
        versions = [record]
        for entry in changes.of_row(self._reader, record.seq):
            if entry.change.before and entry.change.after and not entry.lost:
                before = {name: value for name, value in entry.change.before.items() if name in record._fields}
                versions.append(versions[-1]._replace(**before))
        return versions

    def _blanks(self, base: Cells) -> Cells:
        """The properties that a row takes away by not giving them. A column that is gone says nothing."""

        def has_a_place(name: str, value: Any) -> bool:
            if may_have_a_column(name.removeprefix(PROPERTY), value):
                return name in self._columns
            return "properties" in self.roles

        return {name: None for name, value in base.items() if name.startswith(PROPERTY) and has_a_place(name, value)}

    def _compare_list(self, edits: Edits, name: str, items: Sequence[str], others: Sequence[Cells]) -> None:
        held = min((each[name] for each in (*others, edits.base)), key=lambda each: len({*each} ^ {*items}))
        kept = {*held} & {*items}
        missing = [each for each in held if each not in kept]
        restored = [
            item if item in kept else next((each for each in missing[:20] if self._is_resaved(item, each)), item)
            for item in items
        ]
        if {*restored} != {*held}:
            edits.base[name] = held
            edits.edited[name] = restored
