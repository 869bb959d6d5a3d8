"""The vocabulary that the loaded packs add up to, and the one endpoint check."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from khive_desktop.model.errors import BootError, InvalidInput
from khive_desktop.model.own_words import Vocabulary
from khive_desktop.model.records import Endpoint, Entity, Note
from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.substrate import Substrate, substrate_of


@dataclass(frozen=True)
class EntityType:
    """A subtype of one entity kind."""

    kind: str
    name: str
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class EndpointRule:
    """Allows `relation` between two more kinds of record.

    An end is an entity kind (`person`), a kind with a subtype (`document/paper`), any entity (`*`), or a note kind
    (`note:task`).
    """

    relation: str
    source: str
    target: str


class End(NamedTuple):
    """As much of a record as the endpoint contract looks at."""

    substrate: str
    kind: str | None = None
    entity_type: str | None = None

    @classmethod
    def of(cls, record: Endpoint) -> "End":
        if isinstance(record, Entity):
            return cls("entity", record.kind, record.entity_type)
        return cls("note", record.kind) if isinstance(record, Note) else cls(substrate_of(record.seq).label)

    def spellings(self) -> list[str]:
        if self.substrate == "entity":
            return [f"{self.kind}", "*", f"{self.kind}/{self.entity_type}"]
        return [f"{self.substrate}:{self.kind}"]

    def __str__(self) -> str:
        return f"{self.kind} note" if self.substrate == "note" else self.kind or self.substrate


class KindMeant(NamedTuple):
    base: str
    implied_type: str | None = None
    own: str | None = None


_BASE_RULES = frozenset(
    EndpointRule(name, *pair.split(">")) for name, relation in RELATIONS.items() for pair in relation.pairs.split()
)


_SUBSTRATE_WORDS = [each.label for each in Substrate if each <= Substrate.PROPOSAL]


def _normalised_type(text: str) -> str:
    return re.sub(r"[ _-]+", "_", text.strip().lower()).strip("_")


def refuse_self_loop(source_id: str, target_id: str) -> None:
    if source_id == target_id:
        raise InvalidInput("an edge cannot join a record to itself (a self-loop)", field="target_id")


class EntityTypes:
    """Resolves a subtype's spellings under its kind."""

    def __init__(self, types: Iterable[EntityType]) -> None:
        self._by_kind: dict[str, dict[str, str]] = {}
        for each in types:
            spellings = self._by_kind.setdefault(each.kind, {})
            for spelling in {_normalised_type(text) for text in (each.name, *each.aliases)}:
                if spelling in spellings:
                    raise BootError(
                        f"the {each.kind} subtype {spelling!r} is declared twice", problem="entity_type_collision"
                    )
                spellings[spelling] = each.name

    def of_kind(self, kind: str) -> list[str]:
        return list(dict.fromkeys(self._by_kind.get(kind, {}).values()))

    def find(self, kind: str, text: str) -> str | None:
        return self._by_kind.get(kind, {}).get(_normalised_type(text))

    def resolve(self, kind: str, text: str) -> str:
        if found := self.find(kind, text):
            return found
        valid = ", ".join(self.of_kind(kind)) or "none"
        owners = [other for other in self._by_kind if self.find(other, text)]
        cause = f"belongs to {' and '.join(owners)}, not to {kind}" if owners else f"is unknown for {kind}"
        raise InvalidInput(f"entity_type {text!r} {cause}; valid: {valid}", field="entity_type")


class Ontology:
    def __init__(
        self,
        entity_kinds: Mapping[str, Sequence[str]],
        note_kinds: Iterable[str],
        entity_types: Iterable[EntityType],
        rules: Iterable[EndpointRule],
    ) -> None:
        self.entity_kinds = tuple(entity_kinds)
        self.note_kinds = tuple(note_kinds)
        self.types = EntityTypes(entity_types)
        self._kind_of = {alias: kind for kind, aliases in entity_kinds.items() for alias in aliases}
        self._kind_of |= {kind: kind for kind in entity_kinds}
        # Packs cannot widen what may supersede what.
        self._rules = _BASE_RULES | {rule for rule in rules if rule.relation != "supersedes"}
        self._verdicts: dict[tuple[str, End, End], bool] = {}

    def find_entity_kind(self, text: str) -> tuple[str, str | None] | None:
        """The kind that `text` names, with the subtype it implies: "paper" is a document of subtype paper."""
        spelling = text.strip().lower()
        kind = self._kind_of.get(spelling)
        if kind is None:
            return None
        return kind, None if spelling == kind else self.types.find(kind, spelling)

    def entity_kind(self, text: str) -> tuple[str, str | None]:
        if found := self.find_entity_kind(text):
            return found
        raise InvalidInput(f"unknown entity kind {text!r}; valid: {', '.join(self.entity_kinds)}", field="kind")

    def is_kind(self, text: str) -> bool:
        """Whether khive has this word as a kind of any record, and not only as an alias or a subtype."""
        return _normalised_type(text) in (*_SUBSTRATE_WORDS, *self.entity_kinds, *self.note_kinds)

    def kinds_behind(self, text: str) -> list[str]:
        """The entity kind of which `text` is an alias, or else those of which it is a subtype."""
        if found := self.find_entity_kind(_normalised_type(text)):
            return [found[0]]
        return [kind for kind in self.entity_kinds if self.types.find(kind, text)]

    def entity_kind_in(self, vocabulary: Vocabulary, text: str) -> "KindMeant":
        """As `entity_kind`, where `text` may be an own word too."""
        found, word = self.find_entity_kind(text), vocabulary.kind(text)
        if word and (found is None or found[0] == word.base):
            return KindMeant(word.base, found[1] if found else None, word.name)
        if found:
            return KindMeant(*found)
        valid = ", ".join([*self.entity_kinds, *vocabulary.names("kind")])
        raise InvalidInput(f"unknown entity kind {text!r}; valid: {valid}", field="kind")

    def note_kind(self, text: str) -> str:
        if (kind := text.strip().lower()) in self.note_kinds:
            return kind
        raise InvalidInput(f"unknown note kind {text!r}; valid: {', '.join(self.note_kinds)}", field="kind")

    def allows(self, relation: str, source: End, target: End) -> bool:
        key = (relation, source, target)
        if (verdict := self._verdicts.get(key)) is None:
            verdict = self._verdicts[key] = self._judge(relation, source, target)
        return verdict

    def _judge(self, relation: str, source: End, target: End) -> bool:
        if relation == "annotates":
            return source.substrate == "note"
        if relation == "supersedes" and source.substrate == target.substrate == "note":
            return True
        return any(
            EndpointRule(relation, start, end) in self._rules
            for start in source.spellings()
            for end in target.spellings()
        )

    def legal_relations(self, source: End, target: End) -> list[str]:
        return [relation for relation in RELATIONS if self.allows(relation, source, target)]

    def check_ends(self, relation: str, source: Endpoint, target: Endpoint, own_relation: str | None = None) -> None:
        """The endpoint contract, for every way in which an edge is made or changed."""
        if not (own_relation and isinstance(source, Entity)):
            refuse_self_loop(source.id, target.id)
        start, end = End.of(source), End.of(target)
        if self.allows(relation, start, end):
            return
        legal = self.legal_relations(start, end)
        advice = f"legal for this pair: {', '.join(legal)}" if legal else "no relation is legal for this pair"
        named = f"“{own_relation}” (a sort of {relation})" if own_relation else relation
        raise InvalidInput(f"{start} {named} {end} is not allowed; {advice}", field="relation")
