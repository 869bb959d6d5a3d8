"""The rules that are always on."""

from collections.abc import Iterator

from khive_desktop.model.records import shortened
from khive_desktop.model.relations import RELATIONS, known_relation
from khive_desktop.model.validation import Fix, Snapshot, Subject, ValidationRule, Violation
from khive_desktop.packs.desktop.health.files import GraphFile

SORT_ORDER = "sort-order"


def delete_edge(graph: Snapshot, edge: Subject) -> Fix:
    return Fix(f"Delete the edge {graph.title(edge)}", "delete", edge.id)


def missing_ends(graph: Snapshot, *, deleted_too: bool = False) -> Iterator[Violation]:
    """A deleted record keeps its edges, for when it is restored. It is missing only if `deleted_too`."""
    present = graph.by_id
    for edge in graph.edges:
        for side, end in (("source", edge.source), ("target", edge.target)):
            if not end or end in present or (side == "target" and edge.get("target_backend")):
                continue
            if end not in graph.others:
                yield Violation(f"its {side} {end} is not in the {graph.source}", edge, (delete_edge(graph, edge),))
            elif deleted_too and graph.others[end].substrate != "event":
                yield Violation(f"its {side} “{graph.called(end)}” is deleted", edge, (delete_edge(graph, edge),))


def _repeated_ids(graph: Snapshot) -> Iterator[Violation]:
    first: dict[str, Subject] = {}
    for entity in graph.entities:
        if entity.id and (holder := first.setdefault(entity.id, entity)) is not entity:
            yield Violation(f"the id {entity.id} of line {entity.line} is also that of line {holder.line}", entity)


def _unknown_entity_kinds(graph: Snapshot) -> Iterator[Violation]:
    unknown = {kind for kind in {each.kind for each in graph.entities} if not graph.ontology.find_entity_kind(kind)}
    for entity in graph.entities:
        if entity.kind and entity.kind in unknown:
            kind = shortened(entity.kind)
            summary = f"Make “{graph.called(entity.id)}” a concept, tagged “{kind}”"
            fix = Fix(summary, "reclassify", entity.id, {"kind": "concept"})
            yield Violation(f"no pack declares the entity kind “{kind}”", entity, (fix,))


def _unknown_relations(graph: Snapshot) -> Iterator[Violation]:
    for edge in graph.edges:
        if edge.kind and edge.kind not in RELATIONS:
            hint = f"; it is spelt {meant}" if (meant := known_relation(edge.kind)) else ""
            yield Violation(f"“{shortened(edge.kind)}” is not one of the {len(RELATIONS)} relations{hint}", edge)


def _unknown_note_kinds(graph: Snapshot) -> Iterator[Violation]:
    for note in graph.notes:
        if note.kind and note.kind.strip().lower() not in graph.ontology.note_kinds:
            yield Violation(f"no pack declares the note kind “{shortened(note.kind)}”", note)


_PACK_ADVICE = "They came from an archive, or from a pack that is not loaded now."
_ON_RECORDS = (
    ValidationRule(
        "referential-integrity",
        "error",
        missing_ends,
        "Edges to nothing",
        "One end of each of these edges does not exist.",
    ),
    ValidationRule("valid-entity-kinds", "error", _unknown_entity_kinds, "Unknown entity kinds", _PACK_ADVICE),
    ValidationRule(
        "valid-edge-relations", "error", _unknown_relations, "Unknown relations", "An edge has one of 20 relations."
    ),
)
_ON_NOTES = ValidationRule("valid-note-kinds", "error", _unknown_note_kinds, "Unknown note kinds", _PACK_ADVICE)
_ON_IDS = ValidationRule("no-duplicate-uuids", "error", _repeated_ids, "Repeated ids", "No two entities share an id.")


def structural_rules(files: dict[str, GraphFile] | None) -> list[ValidationRule]:
    """Without `files`, those for a store."""
    if files is None:
        return [_ON_IDS, *_ON_RECORDS, _ON_NOTES]
    read = files.values()
    return [
        ValidationRule("required-input-files", "error", lambda _: (v for file in read for v in file.unreadable)),
        ValidationRule("schema-compliance", "error", lambda _: (v for file in read for v in file.malformed)),
        _ON_IDS,
        ValidationRule(SORT_ORDER, "warning", lambda _: (v for file in read for v in file.out_of_order())),
        *_ON_RECORDS,
        *([_ON_NOTES] if "note" in files else []),
    ]


STRUCTURAL_IDS = frozenset({rule.id for rule in (*structural_rules({}), _ON_NOTES)})
