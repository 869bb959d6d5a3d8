"""The rules that run when the rules file has their section."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

from khive_desktop.model.ontology import End, Ontology
from khive_desktop.model.records import relation_words, shortened
from khive_desktop.model.relations import PLAIN_LINK, RELATIONS
from khive_desktop.model.validation import Fix, Severity, Snapshot, Subject, ValidationRule, Violation
from khive_desktop.model.values import name_key
from khive_desktop.packs.desktop.health.rules_file import Dates, Directions, NameLimits, Naming, Section
from khive_desktop.packs.desktop.health.structural import delete_edge, missing_ends

_OPENING = {")": "(", "]": "["}
_DATE = re.compile(r"\d{4}(-\d\d-\d\d([Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d))?)?", re.ASCII)


def _end_finder(ontology: Ontology) -> Callable[[Subject], End]:
    """In a file, a kind or subtype may be spelt by an alias."""

    @cache
    def resolved(substrate: str, kind: str, subtype: str | None) -> End:
        if substrate != "entity":
            return End(substrate, kind.strip().lower() if substrate == "note" else None)
        kind, implied = ontology.find_entity_kind(kind) or (kind, None)
        return End(substrate, kind, ontology.types.find(kind, subtype) if subtype else implied)

    @cache
    def end_of(record: Subject) -> End:
        subtype = record.get("entity_type")
        return resolved(record.substrate, record.kind, subtype if isinstance(subtype, str) else None)

    return end_of


def _kind_named(graph: Snapshot, text: str) -> str:
    """An own kind, or else one of khive's."""
    meant = graph.ontology.entity_kind_in(graph.words, text)
    return meant.own or meant.base


def _reverse(graph: Snapshot, edge: Subject) -> Fix:
    turned = f"{graph.called(edge.target)} → {edge.own_word or relation_words(edge.kind)} → {graph.called(edge.source)}"
    return Fix(f"Turn round, to {turned}", "reverse", edge.id)


def _illegal_edges(_: Section, graph: Snapshot) -> Iterator[Violation]:
    end_of = _end_finder(graph.ontology)
    allows = graph.ontology.allows
    for edge, source, target in graph.joined:
        start = end_of(source)
        end = end_of(target)
        if source is target and not (edge.own_word and source.substrate == "entity"):
            yield Violation("it joins a record to itself", edge, (delete_edge(graph, edge),))
        elif edge.kind in RELATIONS and source.kind and target.kind and not allows(edge.kind, start, end):
            fixes = [_reverse(graph, edge)] if allows(edge.kind, end, start) else []
            if source is not target and allows(PLAIN_LINK, start, end):
                fixes.append(Fix(f"Keep {graph.title(edge)} as a plain link with that label", "loosen", edge.id))
            yield Violation(f"{start} {edge.kind} {end} is not allowed", edge, (*fixes, delete_edge(graph, edge)))


def _backward_edges(section: Directions, graph: Snapshot) -> Iterator[Violation]:
    ontology = graph.ontology
    end_of = _end_finder(graph.ontology)
    forwards: dict[str, set[tuple[str | None, str | None]]] = {}

    def kinds(texts: list[str]) -> list[str]:
        return [text if text in ontology.note_kinds else _kind_named(graph, text) for text in texts]

    def is_listed(listed: set[tuple[str | None, str | None]], first: Subject, second: Subject) -> bool:
        return not listed.isdisjoint(product(*((end_of(each).kind, each.own_word) for each in (first, second))))

    for each in section.relations:
        meant = graph.words.parse_relation(each.relation)
        sides = [kinds(each.forward_source_kinds), kinds(each.forward_target_kinds)]
        firsts, seconds = reversed(sides) if meant.is_inverse else sides
        forwards.setdefault(meant.name, set()).update(product(firsts, seconds))
    for edge, source, target in graph.joined:
        if listed := forwards.get(edge.own_word) or forwards.get(edge.kind):
            start = end_of(source)
            end = end_of(target)
            if is_listed(listed, target, source) and not is_listed(listed, source, target):
                can_turn = ontology.allows(edge.kind, end, start) and not graph.words.is_symmetric(
                    edge.kind, edge.own_word
                )
                course = f"from {target.own_word or end} to {source.own_word or start}"
                message = f"{edge.own_word or edge.kind} should run {course}, and this runs backwards"
                yield Violation(message, edge, (_reverse(graph, edge),) if can_turn else ())


def _without_suffix(name: str) -> str:
    """Brackets are a suffix only after a space, so "O(n)" has none."""
    bare = name.rstrip()
    depth = 0
    if opening := _OPENING.get(bare[-1:]):
        for at in range(len(bare) - 1, 0, -1):
            depth += (bare[at] == bare[-1]) - (bare[at] == opening)
            if depth == 0:
                return bare[:at].rstrip() if bare[at - 1].isspace() and bare[:at].strip() else name
    return name


def _name_faults(name: str, limits: NameLimits) -> Iterator[tuple[str, str | None]]:
    """Each fault, with the name that mends it and those before it, if one does."""
    if not name.strip():
        yield "the name is blank", None
        return
    if len(name) > limits.max_length:
        yield f"the name has {len(name):,} characters, and the limit is {limits.max_length:,}", None
    if limits.no_leading_trailing_whitespace and name != name.strip():
        yield "the name starts or ends with whitespace", (name := name.strip())
    if limits.no_parenthetical_suffix and (stem := _without_suffix(name)) != name:
        yield f"the name ends in the bracketed suffix {shortened(name[len(stem) :])}", stem


def _badly_named(section: Naming, graph: Snapshot) -> Iterator[Violation]:
    end_of = _end_finder(graph.ontology)
    limits: dict[str | None, NameLimits] = {
        _kind_named(graph, kind): section.model_copy(update=own.model_dump(exclude_unset=True))
        for kind, own in section.kinds.items()
    }
    faults = [
        (entity, message, mended)
        for entity in graph.entities
        if isinstance(entity.get("name"), str)
        for message, mended in _name_faults(
            entity.name, limits.get(entity.own_word) or limits.get(end_of(entity).kind, section)
        )
    ]
    names = [(each, each.name) for each in graph.entities] + [(each, new) for each, _, new in faults if new]
    holders = Counter(key for _, key in {(each, name_key(name.strip())) for each, name in names})
    for entity, message, mended in faults:
        only_trims = mended == entity.name.strip()
        if mended is None:
            yield Violation(message, entity)
        elif only_trims or holders[name_key(mended.strip())] == 1:
            summary = f"Trim “{shortened(mended)}”" if only_trims else _renaming(entity.name, mended)
            yield Violation(message, entity, (Fix(summary, "rename", entity.id, {"name": mended}),))
        else:
            yield Violation(f"{message}, which tells it from a namesake", entity)


def _renaming(old: str, new: str) -> str:
    return f"Rename “{shortened(old, 80)}” to “{shortened(new, 80)}”"


def _is_future(value: Any, now: datetime, today: date) -> bool:
    text = str(value) if type(value) is int else value
    if not (isinstance(text, str) and _DATE.fullmatch(text := text.strip())):
        return False
    try:
        if len(text) == 4:
            return int(text) > today.year
        return date.fromisoformat(text) > today if len(text) == 10 else datetime.fromisoformat(text.upper()) > now
    except ValueError:
        return False


def _future_dates(section: Dates, graph: Snapshot) -> Iterator[Violation]:
    now = datetime.now(UTC)
    keys = list(dict.fromkeys(section.fields))
    # East of Greenwich, the user's today starts first.
    today = max(now.date(), now.astimezone().date())
    for record in (*graph.entities, *graph.notes):
        for key in keys:
            if key in record.properties and _is_future(value := record.properties[key], now, today):
                yield Violation(f"its {key}, {value}, is in the future", record)


class OptionalRule(NamedTuple):
    """`starter` is the least TOML that turns it on."""

    section: str
    severity: Severity
    check: Callable[[Any, Snapshot], Iterable[Violation]]
    title: str
    advice: str
    options: str = ""

    @property
    def id(self) -> str:
        return self.section.replace("_", "-")

    @property
    def starter(self) -> str:
        return f"[{self.section}]\n{self.options}"

    def configured(self, section: Section) -> ValidationRule:
        return ValidationRule(self.id, self.severity, partial(self.check, section), self.title, self.advice)


OPTIONAL_RULES = (
    OptionalRule(
        "edge_endpoint_types",
        "error",
        _illegal_edges,
        "Illegal edges",
        "Edges whose relation is not allowed between the kinds of their two ends.",
    ),
    OptionalRule(
        "edge_direction_conventions",
        "warning",
        _backward_edges,
        "Backward edges",
        "Edges that run against a direction listed in your rules.",
        "[[edge_direction_conventions.relations]]\n"
        'relation = "instance_of"\nforward_source_kinds = ["service"]\nforward_target_kinds = ["project"]\n',
    ),
    OptionalRule(
        "dangling_refs",
        "error",
        lambda _, graph: missing_ends(graph, deleted_too=True),
        "Dangling edges",
        "Edges with an end that is deleted or missing. Left alone, they come back when that end is restored.",
    ),
    OptionalRule(
        "naming_conventions",
        "warning",
        _badly_named,
        "Untidy names",
        "Names that are padded with spaces, too long, or end in brackets. One that loses its brackets stays an alias.",
    ),
    OptionalRule(
        "citation_date_lint",
        "warning",
        _future_dates,
        "Dates in the future",
        "A year or date of publication that has not come yet is usually a typing mistake.",
    ),
)
