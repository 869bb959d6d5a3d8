"""Which table holds each kind of record, and how its JSON columns are encoded and compared."""

from collections.abc import Mapping, Sequence
from itertools import compress
from operator import is_not
from typing import Any, Generic, TypeVar

import orjson

from khive_desktop.model.choices import Binding, Choice, Dismissal, Feedback, Profile, StoredFolder, Verdict
from khive_desktop.model.own_words import Word
from khive_desktop.model.property_types import SetType
from khive_desktop.model.records import Attachment, Edge, Entity, Event, Note, Proposal, Provenance, Record, View
from khive_desktop.model.substrate import Substrate, substrate_of

R = TypeVar("R", bound=Record)
R_co = TypeVar("R_co", bound=Record, covariant=True)


def dumps(value: Any) -> str:
    return orjson.dumps(value).decode()


class Table(Generic[R_co]):
    """The journal follows `maps` key by key and `sets` member by member; `documents` count as one value.

    The record's last fields may be `computed`, each by an SQL expression. They are read, and never written.
    """

    def __init__(
        self,
        name: str,
        record: type[R_co],
        substrate: Substrate,
        *,
        maps: tuple[str, ...] = (),
        sets: tuple[str, ...] = (),
        documents: tuple[str, ...] = (),
        computed: Mapping[str, str] | None = None,
    ) -> None:
        self.name = name
        self.record: Any = record
        self.substrate = substrate
        self.maps, self.sets = maps, sets
        computed = computed or {}
        self.columns: tuple[str, ...] = tuple(field for field in self.record._fields if field not in computed)
        self._json_columns = frozenset((*maps, *sets, *documents))
        self._json_positions = [self.columns.index(column) for column in (*maps, *sets, *documents)]
        selected = [*(f"{name}.{column}" for column in self.columns), *computed.values()]
        self.select = f"SELECT {', '.join(selected)} FROM {name}"
        self.insert = f"INSERT INTO {name} ({', '.join(self.columns)}) VALUES ({', '.join('?' * len(self.columns))})"

    def image(self, record: Record) -> dict[str, Any]:
        return dict(zip(self.columns, record, strict=False))

    def encode(self, record: Record) -> list[Any]:
        row: list[Any] = list(record[: len(self.columns)])
        for position in self._json_positions:
            if row[position] is not None:
                row[position] = orjson.dumps(row[position]).decode()
        return row

    def filled_columns(self, records: Sequence[Record]) -> dict[str, Sequence[Any]]:
        """Encoded, and without those that are empty throughout, since the driver is slowest to bind `None`."""
        filled: dict[str, Sequence[Any]] = {}
        for name, values in zip(self.columns, zip(*records, strict=True), strict=False):
            if name in self._json_columns:
                filled[name] = [None if value is None else orjson.dumps(value).decode() for value in values]
            else:
                filled[name] = values
        return {name: each for name, each in filled.items() if each[0] is not None or each.count(None) < len(each)}

    def differing(self, old: Record, new: Record) -> dict[str, Any]:
        """The columns that would be stored otherwise, encoded. What an edit has not touched is not encoded at all."""
        row = {}
        for place in compress(range(len(self.columns)), map(is_not, old, new)):
            column, was, value = self.columns[place], old[place], new[place]
            if column in self._json_columns:
                was = None if was is None else dumps(was)
                value = None if value is None else dumps(value)
            if value != was:
                row[column] = value
        return row

    def decode(self, row: Sequence[Any]) -> R_co:
        values = list(row)
        for position in self._json_positions:
            if values[position] is not None:
                values[position] = orjson.loads(values[position])
        record: R_co = self.record._make(values)
        return record


ENTITIES = Table(
    "entities",
    Entity,
    Substrate.ENTITY,
    maps=("properties",),
    sets=("tags", "aliases", "keys"),
    computed={
        "content_ref": "(SELECT content_ref FROM attachments WHERE record_seq = entities.seq AND role = 'content')"
    },
)
NOTES = Table("notes", Note, Substrate.NOTE, maps=("properties",))
EDGES = Table("edges", Edge, Substrate.EDGE, maps=("metadata",))
EVENTS = Table("events", Event, Substrate.EVENT, documents=("payload",))
PROPOSALS = Table("proposals", Proposal, Substrate.PROPOSAL, documents=("changeset", "reviewers"))
VIEWS = Table("views", View, Substrate.VIEW, documents=("locked",))
PROVENANCE = Table("provenance", Provenance, Substrate.PROVENANCE, maps=("fields", "edges"))
ATTACHMENTS = Table("attachments", Attachment, Substrate.ATTACHMENT)
FOLDERS = Table("page_folders", StoredFolder, Substrate.FOLDER, documents=("ignore", "kinds"))
VERDICTS = Table("duplicate_verdicts", Verdict, Substrate.VERDICT)
DISMISSALS = Table("dismissed_findings", Dismissal, Substrate.DISMISSAL)
PROFILES = Table("recall_profiles", Profile, Substrate.PROFILE)
BINDINGS = Table("recall_bindings", Binding, Substrate.BINDING)
FEEDBACK = Table("recall_feedback", Feedback, Substrate.FEEDBACK)
WORDS = Table(
    "own_words", Word, Substrate.WORD, sets=("former_names", "former_inverses"), documents=("symmetric", "properties")
)
PROPERTY_TYPES = Table("property_types", SetType, Substrate.SET_TYPE)
CHOICE_TABLES: tuple[Table[Choice], ...] = (FOLDERS, VERDICTS, PROFILES, BINDINGS, FEEDBACK, DISMISSALS)

_ALL: tuple[Table[Record], ...] = (
    ENTITIES,
    NOTES,
    EDGES,
    EVENTS,
    PROPOSALS,
    VIEWS,
    PROVENANCE,
    ATTACHMENTS,
    WORDS,
    PROPERTY_TYPES,
    *CHOICE_TABLES,
)
TABLES = {table.name: table for table in _ALL}
_BY_SUBSTRATE = {table.substrate: table for table in TABLES.values()}


def table_of(seq: int) -> Table[Record]:
    return _BY_SUBSTRATE[substrate_of(seq)]
