"""Checks a query's kinds, relations and fields, and gives what is to be matched."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import NamedTuple

from khive_desktop.model.errors import InvalidInput, QueryError
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.own_words import Meant, Vocabulary, Word
from khive_desktop.model.query.columns import check_columns
from khive_desktop.model.query.fields import TESTABLE, TIMES, WHOLE, fields_of
from khive_desktop.model.query.syntax import MAX_CONDITIONS, Branches, Choice, Condition, Direction, Hops, Query, Value
from khive_desktop.model.query.tokens import Token, fault
from khive_desktop.model.readings import Date
from khive_desktop.model.records import shortened
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.time import iso_to_micros

TEXT_OPERATORS = ("LIKE", "CONTAINS", "STARTS WITH")
SUBSTRATE_LABELS = {substrate.label: substrate for substrate in WHOLE}
MAX_LIKE_LENGTH = 1000
_DATE_LENGTH = len("2026-01-31")


class Test(NamedTuple):
    """A `Condition` whose values are in the form in which they are stored.

    A kind or relation is also equal to those of `own_words` that the record has beside it.
    """

    slot: int
    field: str
    operator: str
    values: tuple[Value, ...]
    keys: tuple[str, ...] = ()
    or_property: bool = False
    is_negated: bool = False
    own_words: tuple[str, ...] = ()


class Either(NamedTuple):
    """Passed by what passes all of any one branch."""

    branches: "list[list[Term]]"


Term = Test | Either


class Link(NamedTuple):
    """With no `relations`, any will do."""

    relations: tuple[Meant, ...]
    direction: Direction
    hops: Hops | None


class Pattern(NamedTuple):
    """`substrates` says what each slot may hold. A match passes all of `required` and all of one of the `branches`.

    In a variable-length pattern, each test of the edge stands directly in a branch.
    """

    substrates: list[tuple[Substrate, ...]]
    links: list[Link]
    required: list[Test]
    branches: list[list[Term]]
    symmetric_words: list[Word]

    @property
    def hops(self) -> Hops | None:
        return self.links[0].hops if self.links else None


class Label(NamedTuple):
    """Its fields after the first are named as a record's are."""

    substrate: Substrate
    kind: str | None = None
    entity_type: str | None = None
    own_kind: str | None = None


def pattern_of(query: Query, ontology: Ontology, vocabulary: Vocabulary) -> Pattern:
    return _Checker(query, ontology, vocabulary).pattern()


def kind_of_label(label: str, ontology: Ontology, vocabulary: Vocabulary) -> Label | None:
    """ "paper" is a document of subtype paper, and goes on meaning all of those if it is an own word too."""
    word = label.lower()
    if word in SUBSTRATE_LABELS:
        return Label(SUBSTRATE_LABELS[word])
    if ontology.find_entity_kind(word) or vocabulary.kind(label):
        base, subtype, own = ontology.entity_kind_in(vocabulary, word)
        return Label(Substrate.ENTITY, base, subtype, None if subtype else own)
    return Label(Substrate.NOTE, word) if word in ontology.note_kinds else None


def tests_in(term: Term) -> Iterator[Test]:
    if isinstance(term, Test):
        yield term
    else:
        yield from (test for branch in term.branches for inner in branch for test in tests_in(inner))


def _may_lead_to_annotated(link: Link, leaving: str) -> bool:
    """`leaving` is the direction that points away from the node."""
    return any(
        meant.base == "annotates" and (link.direction == "both" or (link.direction == leaving) == meant.is_inverse)
        for meant in link.relations or [Meant("annotates")]
    )


class _Checker:
    def __init__(self, query: Query, ontology: Ontology, vocabulary: Vocabulary) -> None:
        self._query, self._ontology, self._vocabulary = query, ontology, vocabulary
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
        branches = self._checked(self._query.branches)
        if any(link.hops for link in self._links):
            of_edge = [test for test in required if test.slot == 1]
            required = [test for test in required if test.slot != 1]
            branches = self._multiplied_out([[*of_edge, *branch] for branch in branches])
        check_columns(self._query, self._substrates)
        symmetric = [word for word in self._vocabulary.relations if word.symmetric]
        return Pattern(self._substrates, self._links, required, branches, symmetric)

    def _checked(self, branches: Branches) -> list[list[Term]]:
        return [
            [Either(self._checked(term.branches)) if isinstance(term, Choice) else self._test(term) for term in branch]
            for branch in branches
        ]

    def _multiplied_out(self, branches: list[list[Term]]) -> list[list[Term]]:
        """Without the parentheses that hold a test of the edge."""

        def ways_of(term: Term) -> list[list[Term]]:
            if isinstance(term, Either) and any(test.slot == 1 for test in tests_in(term)):
                return self._multiplied_out(term.branches)
            return [[term]]

        found: list[list[Term]] = []
        for branch in branches:
            ways = [ways_of(term) for term in branch]
            if len(found) + prod(map(len, ways)) > MAX_CONDITIONS:
                cause = f"the conditions on an edge with hops can be met in more than {MAX_CONDITIONS} ways; use IN"
                raise self._invalid(self._query.edges[0].at, cause)
            found += ([term for way in chosen for term in way] for chosen in product(*ways))
        return found

    def _invalid(self, at: Token, cause: str) -> QueryError:
        return fault(self._query.text, at, "validation error", cause)

    def _unknown(self, what: str, at: Token, valid: list[str], advice: str = "") -> QueryError:
        return self._invalid(at, f"unknown {what} {shortened(at.value)!r}; valid: {', '.join(valid)}{advice}")

    def _relation(self, text: str, at: Token) -> Meant:
        try:
            return self._vocabulary.parse_relation(text if self._vocabulary.meant(text) else shortened(text))
        except InvalidInput as error:
            raise self._invalid(at, error.reason) from None

    def _node(self, slot: int) -> tuple[Substrate, ...]:
        ontology, labelled = self._ontology, set()
        for label in self._query.nodes[slot // 2].labels:
            if not (found := kind_of_label(label.value, ontology, self._vocabulary)):
                built_in = [*SUBSTRATE_LABELS, *ontology.entity_kinds, *ontology.note_kinds]
                raise self._unknown("kind", label, [*built_in, *self._vocabulary.names("kind")])
            labelled.add(found[0])
            if len(labelled) > 1:
                raise self._invalid(label, f"no record is both a {label.value} and of the kind given before")
            for field, value in zip(Label._fields[1:], found[1:], strict=True):
                self._required += [Test(slot, field, "=", (value,))] if value else []
        if labelled:
            return tuple(labelled)
        return tuple(WHOLE) if self._may_only_be_annotated(slot // 2) else (Substrate.ENTITY, Substrate.NOTE)

    def _may_only_be_annotated(self, node: int) -> bool:
        """An edge or an event is a node only as what a note annotates."""
        beside = [(link, "in") for link in self._links[:node][-1:]] + [(link, "out") for link in self._links[node:][:1]]
        return bool(beside) and all(_may_lead_to_annotated(link, leaving) for link, leaving in beside)

    def _test(self, condition: Condition) -> Test:
        field = condition.field.value
        if field == "namespace":
            raise self._invalid(condition.field, "no condition can be on namespace; pass it as the verb's argument")
        valid = fields_of(self._substrates[condition.slot], TESTABLE)
        if field not in valid and not (condition.or_property and "properties" in valid):
            advice = f". For a property write properties.{shortened(condition.field.text)}" * ("properties" in valid)
            raise self._unknown("field", condition.field, valid, advice)
        values = tuple(self._stored(condition, value, at) for value, at in condition.values)
        test = Test(condition.slot, field, condition.operator, values, condition.keys)
        test = test._replace(or_property=condition.or_property, is_negated=condition.is_negated)
        return self._in_own_words(test, condition) if test.operator in ("=", "!=", "IN") else test

    def _in_own_words(self, test: Test, condition: Condition) -> Test:
        texts = [(value, at) for value, at in condition.values if isinstance(value, str)]
        if test.field == "kind":
            words = (self._vocabulary.kind(text) for text, _ in texts)
            return test._replace(own_words=tuple(word.name for word in words if word))
        if test.field != "relation":
            return test
        if self._substrates[test.slot] != (Substrate.EDGE,):
            relations = (self._vocabulary.relation(text) for text, _ in texts)
            return test._replace(own_words=tuple(word.name for word in relations if word))
        meant = [self._relation(text, at) for text, at in texts]
        built_in = tuple(each.base for each in meant if not each.own)
        return test._replace(values=built_in, own_words=tuple(each.own for each in meant if each.own))

    def _stored(self, condition: Condition, value: Value, at: Token) -> Value:
        field, operator = condition.field.value, condition.operator
        takes_text = operator in (*TEXT_OPERATORS, "==", "HAS")
        if takes_text and field in TIMES:
            raise self._invalid(condition.field, f"{field} is a time; compare it with <, <=, > or >=")
        if takes_text and not isinstance(value, str):
            raise fault(self._query.text, at, "parse error", f"{operator} takes a string in quotes")
        if isinstance(value, Date) and field in TIMES:
            raise self._invalid(at, f'{field} takes a time such as "2026-01-31", without DATE')
        if not isinstance(value, str):
            return value
        if operator == "LIKE" and len(value) > MAX_LIKE_LENGTH:
            raise fault(self._query.text, at, "parse error", f"LIKE takes at most {MAX_LIKE_LENGTH:,} characters")
        if field not in TIMES:
            return value
        try:
            return iso_to_micros(f"{value}T00:00:00Z" if len(value) == _DATE_LENGTH else value)
        except ValueError:
            raise self._invalid(at, f'{field} takes a time such as "2026-01-31" or "2026-01-31T09:30:00Z"') from None
