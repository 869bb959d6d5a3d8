"""Imports what the user had chosen beside the graph, from a complete export. What the store has is left alone."""

from collections.abc import Iterator
from typing import Any

from khive_desktop.formats.complete import Complete, at_line
from khive_desktop.formats.complete_records import imported
from khive_desktop.model.choices import Choice, StoredFolder
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.property_types import SetType
from khive_desktop.model.records import Provenance
from khive_desktop.model.time import micros_to_iso
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.pages.folders.folder import KindRule
from khive_desktop.store.tables import (
    BINDINGS,
    CHOICE_TABLES,
    DISMISSALS,
    FEEDBACK,
    FOLDERS,
    PROFILES,
    PROPERTY_TYPES,
    VERDICTS,
    Table,
)
from khive_desktop.store.transaction import Transaction

_Chosen = Choice | SetType
_TABLES: tuple[Table[_Chosen], ...] = (*CHOICE_TABLES, PROPERTY_TYPES)
# The columns by which a row is known as one that the store has.
_IDENTITY = {
    FOLDERS.name: ("id",),
    VERDICTS.name: ("key", "entity_id"),
    PROFILES.name: ("id",),
    BINDINGS.name: ("profile_id", "actor", "namespace", "consumer_kind"),
    FEEDBACK.name: ("profile_id", "resets", "signal", "target_id", "agent"),
    DISMISSALS.name: ("rule_id", "record_id"),
    PROPERTY_TYPES.name: ("name",),
}


class Choices:
    def __init__(self, export: Complete) -> None:
        self._given: dict[str, list[_Chosen]] = {table.name: [] for table in _TABLES}
        for table in _TABLES:
            for line, fields in export.records(table.name):
                with at_line(table.name, line):
                    self._take(table, fields)

    def take_over(self, row: Provenance) -> bool:
        """Takes a row of provenance if it is really one of these, as in an export of a store of format 1 or 2."""
        match row.source.split(" "):
            case ["pages", "folder"]:
                self._take(FOLDERS, row.fields)
            case ["not", "duplicates"]:
                self._take(VERDICTS, row.fields | {"key": row.key, "entity_id": row.entity_id})
            case ["brain", "profile"]:
                self._take(PROFILES, _with_time_as_text(row.fields))
            case ["brain", "binding"]:
                self._take(BINDINGS, _with_time_as_text(row.fields))
            case ["brain", "feedback", profile_id, resets, signal] if resets.isdecimal():
                fields = {"profile_id": profile_id, "resets": int(resets[:18]), "signal": signal, "target_id": row.key}
                self._take(FEEDBACK, fields)
            case _:
                return False
        return True

    def _take(self, table: Table[_Chosen], fields: Json) -> None:
        record = imported(table.record, fields)
        if isinstance(record, StoredFolder):
            for rule in record.kinds:
                KindRule.parse(rule)
        self._given[table.name].append(record)

    def add_to(self, tx: Transaction) -> None:
        for table in _TABLES:
            tx.add_all([record._replace(seq=tx.next_seq(table)) for record in self._new(tx, table)])

    def _new(self, tx: Transaction, table: Table[_Chosen]) -> Iterator[_Chosen]:
        def identity(record: _Chosen) -> tuple[Any, ...]:
            return tuple(getattr(record, column) for column in _IDENTITY[table.name])

        held = set(map(identity, tx.scan(table)))
        for record in self._given[table.name]:
            if identity(record) not in held:
                yield record
                # The same signal can be given twice, and then counts twice.
                if table is not FEEDBACK:
                    held.add(identity(record))


def _with_time_as_text(fields: Json) -> Json:
    try:
        return fields | {"created_at": micros_to_iso(fields["created_at"])}
    except (KeyError, TypeError, ValueError, OverflowError):
        raise InvalidInput("its field created_at is malformed") from None
