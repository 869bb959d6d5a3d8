"""Checks a query's kinds, relations and fields, and gives what is to be matched."""

from typing import NamedTuple

from khive_desktop.model.errors import InvalidInput, QueryError
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.query.fields import RETURNABLE, TESTABLE, TIMES, WHOLE, fields_of
from khive_desktop.model.query.syntax import Condition, Direction, Hops, Query, Returned, Value
from khive_desktop.model.query.tokens import Token, fault
from khive_desktop.model.records import shortened
from khive_desktop.model.relations import parse_relation
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.time import iso_to_micros

TEXT_OPERATORS = ("LIKE", "CONTAINS", "STARTS WITH")
SUBSTRATE_LABELS = {substrate.label: substrate for substrate in WHOLE}
MAX_LIKE_LENGTH = 1000
_DATE_LENGTH = len("2026-01-31")


class Test(NamedTuple):
    """A `Condition` whose values are in the form in which they are stored."""

    slot: int
    field: str
    operator: str
    values: tuple[Value, ...]
    keys: tuple[str, ...] = ()
    or_property: bool = False


class Link(NamedTuple):
    """With no `relations`, any will do."""

    relations: tuple[str, ...]
    direction: Direction
    hops: Hops | None


class Pattern(NamedTuple):
    """`substrates` says what each slot may hold. A match passes all of `required` and all of one of the `branches`."""

    substrates: list[tuple[Substrate, ...]]
    links: list[Link]
    required: list[Test]
    branches: list[list[Test]]

    @property
    def hops(self) -> Hops | None:
        return self.links[0].hops if self.links else None


def pattern_of(query: Query, ontology: Ontology) -> Pattern:
    return _Checker(query, ontology).pattern()


def kind_of_label(label: str, ontology: Ontology) -> tuple[Substrate, str | None, str | None] | None:
    """The substrate, and the kind and subtype if the label says as much: "paper" is a document of subtype paper."""
    word = label.lower()
    if word in SUBSTRATE_LABELS:
        return SUBSTRATE_LABELS[word], None, None
    if found := ontology.find_entity_kind(word):
        return Substrate.ENTITY, *found
    return (Substrate.NOTE, word, None) if word in ontology.note_kinds else None


class _Checker:
    def __init__(self, query: Query, ontology: Ontology) -> None:
        self._query, self._ontology = query, ontology
        self._required: list[Test] = []
        self._links = [
            Link(tuple(dict.fromkeys(self._relation(at.value, at) for at in edge.relations)), edge.direction, edge.hops)
            for edge in query.edges
        ]
        self._substrates = [
            (Substrate.EDGE,) if slot % 2 else self._node(slot) for slot in range(2 * len(query.edges) + 1)
        ]

    def pattern(self) -> Pattern:
        required = [*self._required, *map(self._test, self._query.required)]
        branches = [[self._test(condition) for condition in branch] for branch in self._query.branches]
        for returned in self._query.returned:
            self._check_returned(returned)
        return Pattern(self._substrates, self._links, required, branches)

    def _invalid(self, at: Token, cause: str) -> QueryError:
        return fault(self._query.text, at, "validation error", cause)

    def _unknown(self, what: str, at: Token, valid: list[str], advice: str = "") -> QueryError:
        return self._invalid(at, f"unknown {what} {shortened(at.value)!r}; valid: {', '.join(valid)}{advice}")

    def _relation(self, text: str, at: Token) -> str:
        try:
            return parse_relation(shortened(text))
        except InvalidInput as error:
            raise self._invalid(at, error.reason) from None

    def _node(self, slot: int) -> tuple[Substrate, ...]:
        ontology, labelled = self._ontology, set()
        for label in self._query.nodes[slot // 2].labels:
            if not (found := kind_of_label(label.value, ontology)):
                raise self._unknown("kind", label, [*SUBSTRATE_LABELS, *ontology.entity_kinds, *ontology.note_kinds])
            labelled.add(found[0])
            if len(labelled) > 1:
                raise self._invalid(label, f"no record is both a {label.value} and of the kind given before")
            for field, value in zip(("kind", "entity_type"), found[1:], strict=True):
                self._required += [Test(slot, field, "=", (value,))] if value else []
        if labelled:
            return tuple(labelled)
        return tuple(WHOLE) if self._may_only_be_annotated(slot // 2) else (Substrate.ENTITY, Substrate.NOTE)

    def _may_only_be_annotated(self, node: int) -> bool:
        """An edge or an event is a node only as what a note annotates."""
        beside = [(link, "in") for link in self._links[:node][-1:]] + [(link, "out") for link in self._links[node:][:1]]
        return bool(beside) and all(
            link.direction != leaving and "annotates" in (link.relations or ("annotates",)) for link, leaving in beside
        )

    def _test(self, condition: Condition) -> Test:
        field = condition.field.value
        if field == "namespace":
            raise self._invalid(condition.field, "no condition can be on namespace; pass it as the verb's argument")
        valid = fields_of(self._substrates[condition.slot], TESTABLE)
        if field not in valid and not (condition.or_property and "properties" in valid):
            advice = f". For a property write properties.{shortened(condition.field.text)}" * ("properties" in valid)
            raise self._unknown("field", condition.field, valid, advice)
        is_edges = self._substrates[condition.slot] == (Substrate.EDGE,)
        values = tuple(self._stored(condition, value, at, is_edges=is_edges) for value, at in condition.values)
        return Test(condition.slot, field, condition.operator, values, condition.keys, condition.or_property)

    def _stored(self, condition: Condition, value: Value, at: Token, *, is_edges: bool) -> Value:
        field, operator = condition.field.value, condition.operator
        if operator in TEXT_OPERATORS and field in TIMES:
            raise self._invalid(condition.field, f"{field} is a time; compare it with <, <=, > or >=")
        if operator in TEXT_OPERATORS and not isinstance(value, str):
            raise fault(self._query.text, at, "parse error", f"{operator} takes a string in quotes")
        if not isinstance(value, str):
            return value
        if operator == "LIKE" and len(value) > MAX_LIKE_LENGTH:
            raise fault(self._query.text, at, "parse error", f"LIKE takes at most {MAX_LIKE_LENGTH:,} characters")
        if field == "relation" and is_edges and operator in ("=", "!=", "IN"):
            return self._relation(value, at)
        if field not in TIMES:
            return value
        try:
            return iso_to_micros(f"{value}T00:00:00Z" if len(value) == _DATE_LENGTH else value)
        except ValueError:
            raise self._invalid(at, f'{field} takes a time such as "2026-01-31" or "2026-01-31T09:30:00Z"') from None

    def _check_returned(self, returned: Returned) -> None:
        valid = fields_of(self._substrates[returned.slot], RETURNABLE)
        if returned.field and returned.field.value not in valid:
            raise self._unknown("field", returned.field, valid)
