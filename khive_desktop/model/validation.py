"""What a validation rule is given, and what it answers. The same rule serves a store and NDJSON files."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from khive_desktop.model.ontology import Ontology
from khive_desktop.model.own_words import Vocabulary, Word
from khive_desktop.model.records import GraphRecord, relation_words, shortened
from khive_desktop.model.time import micros_to_iso
from khive_desktop.model.values import Json

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
Source = Literal["store", "files"]

_COLUMN_OF = {"edge_id": "id", "source": "source_id", "target": "target_id"}
_KEY_OF = {column: key for key, column in _COLUMN_OF.items()}


@dataclass(slots=True, eq=False)
class Subject:
    """An entity, note or edge under test. An edge's `kind` is its relation.

    A line of a file may lack anything, so what is missing, or is not text, is empty here.
    """

    substrate: str
    id: str
    kind: str
    name: str
    properties: Json
    raw: Json | GraphRecord
    source: str = ""
    target: str = ""
    #: In its file; 0 in a store.
    line: int = 0

    @property
    def own_word(self) -> str:
        word = self.get("own_relation" if self.substrate == "edge" else "own_kind")
        return word if isinstance(word, str) else ""

    def get(self, key: str) -> Any:
        """A top-level field as NDJSON holds it, or `None`. An edge's id and ends answer to both their spellings."""
        raw, is_edge = self.raw, self.substrate == "edge"
        if isinstance(raw, dict):
            return raw.get(key, raw.get(_KEY_OF.get(key) or _COLUMN_OF.get(key, key)) if is_edge else None)
        column = ("metadata" if key == "properties" else _COLUMN_OF.get(key, key)) if is_edge else key
        value = getattr(raw, column) if column in raw._fields else None
        return micros_to_iso(value) if value is not None and column.endswith("_at") else value


@dataclass
class Snapshot:
    """The live records of a store, or the lines of the files, in their order."""

    ontology: Ontology
    entities: list[Subject]
    edges: list[Subject]
    notes: list[Subject]
    source: Source = "store"
    #: By id, the ends of edges that are stored but are not among the above: deleted records, and events.
    others: dict[str, Subject] = field(default_factory=dict)
    #: That of a store.
    vocabulary: Vocabulary | None = None

    @cached_property
    def words(self) -> Vocabulary:
        """In files, the own words are those that the lines bear."""
        if self.vocabulary:
            return self.vocabulary
        kinds = {Word(0, "kind", each.own_word, each.kind) for each in self.entities if each.own_word}
        edges = (each for each in self.edges if each.own_word)
        return Vocabulary([*kinds, *{Word(0, "relation", each.own_word, each.kind) for each in edges}])

    @cached_property
    def by_id(self) -> dict[str, Subject]:
        return {each.id: each for records in (self.edges, self.notes, self.entities) for each in records if each.id}

    @cached_property
    def joined(self) -> list[tuple[Subject, Subject, Subject]]:
        """Each edge whose ends are both here, with its source and its target."""
        find = self.by_id.get
        return [
            (edge, start, end) for edge in self.edges if (start := find(edge.source)) and (end := find(edge.target))
        ]

    def title(self, record: Subject) -> str:
        """One line that a person would know the record by."""
        if record.substrate != "edge":
            return shortened(record.name or str(record.get("content") or ""), 120) or record.id
        words = record.own_word or relation_words(record.kind)
        return f"{self.called(record.source)} → {words} → {self.called(record.target)}"

    def called(self, record_id: str) -> str:
        found = self.by_id.get(record_id) or self.others.get(record_id)
        if found and found.substrate in ("entity", "note"):
            return shortened(self.title(found))
        return f"an {found.substrate}" if found else shortened(record_id) or "?"


class Fix(NamedTuple):
    """One change to one stored record, and the sentence that a preview shows for it.

    Any record can be deleted. For an entity, `rename` takes `{"name": …}` as `value` and keeps the old name as an
    alias, `set_properties` takes the properties to overwrite, and `reclassify` takes `{"kind": …}`. An edge can be
    turned round (`reverse`), or made a `links_to` that keeps its relation as a label (`loosen`).
    """

    summary: str
    action: Literal["delete", "rename", "set_properties", "reclassify", "reverse", "loosen"]
    record_id: str
    value: Json | None = None


class Violation(NamedTuple):
    """`fixes` are alternatives, the likeliest first. They are offered on a store only."""

    message: str
    record: Subject | None = None
    fixes: tuple[Fix, ...] = ()


@dataclass(frozen=True)
class ValidationRule:
    """A pack's rule has an id of the form `<pack>/<rule>`. `title` and `advice` are what the Health tab shows."""

    id: str
    severity: Severity
    check: Callable[[Snapshot], Iterable[Violation]]
    title: str = ""
    advice: str = ""
    #: Keeps the rule to one kind of source.
    only_on: Source | None = None
