"""The desktop pack's own rules."""

from collections.abc import Iterator

from khive_desktop.model.pages import PLACEHOLDER_TAG
from khive_desktop.model.records import counted, relation_words
from khive_desktop.model.validation import Snapshot, Subject, ValidationRule, Violation
from khive_desktop.packs.desktop.health.importable import refused_lines
from khive_desktop.packs.desktop.health.structural import delete_edge

# Each of these puts one end above, before or within the other, which cannot hold both ways.
_ONE_WAY = frozenset(
    {"contains", "part_of", "instance_of", "located_in", "extends", "variant_of", "introduced_by"}
    | {"supersedes", "derived_from", "precedes", "implements"}
)
_LINKERS_NAMED = 3


def _is_placeholder(entity: Subject) -> bool:
    return isinstance(tags := entity.get("tags"), list) and PLACEHOLDER_TAG in tags


def _orphans(graph: Snapshot) -> Iterator[Violation]:
    """A note on an entity does not join it to the graph: every page has one, its text."""
    linked = {end.id for edge, *ends in graph.joined if edge.kind != "annotates" and ends[0] != ends[1] for end in ends}
    for entity in graph.entities:
        if entity.id and entity.id not in linked and not _is_placeholder(entity):
            yield Violation(f"no edge joins this {entity.kind or 'entity'} to another", entity)


def _unresolved_links(graph: Snapshot) -> Iterator[Violation]:
    linkers: dict[Subject, dict[str, None]] = {entity: {} for entity in graph.entities if _is_placeholder(entity)}
    for edge, source, target in graph.joined:
        if edge.kind != "annotates" and (source in linkers or target in linkers):
            placeholder, page = (target, source) if target in linkers else (source, target)
            linkers[placeholder][page.id] = None
    for placeholder, pages in linkers.items():
        named = ", ".join(f"“{graph.called(page)}”" for page in list(pages)[:_LINKERS_NAMED])
        more = f" and {counted(len(pages) - _LINKERS_NAMED, 'other')}" if len(pages) > _LINKERS_NAMED else ""
        yield Violation(
            f"no page has this name; {f'linked from {named}{more}' if pages else 'none links to it'}", placeholder
        )


def _weight(edge: Subject) -> float:
    return weight if isinstance(weight := edge.get("weight"), int | float) else 1.0


def _two_way_edges(graph: Snapshot) -> Iterator[Violation]:
    """One violation a pair, at the edge that is likelier to be wrong: the weaker, or else the later."""
    seen: dict[tuple[str, str, str], Subject] = {}
    for edge, source, target in graph.joined:
        if edge.kind in _ONE_WAY and source is not target:
            word = edge.own_word or relation_words(edge.kind)
            seen[edge.source, word, edge.target] = edge
            if earlier := seen.get((edge.target, word, edge.source)):
                suspect, other = sorted((edge, earlier), key=_weight)
                weights = f", with the weight {_weight(other):g} against {_weight(suspect):g}"
                message = f"“{word}” also runs the other way"
                message += weights if _weight(suspect) != _weight(other) else ""
                yield Violation(message, suspect, (delete_edge(graph, suspect), delete_edge(graph, other)))


RULES = (
    ValidationRule("desktop/importable", "warning", refused_lines, only_on="files"),
    ValidationRule(
        "desktop/two-way-edges",
        "warning",
        _two_way_edges,
        "Two-way edges",
        "Pairs such as A is part of B while B is part of A. One of the two is probably wrong.",
    ),
    ValidationRule(
        "desktop/unresolved-links",
        "info",
        _unresolved_links,
        "Unresolved links",
        "Names that your pages link to, and that no page has. Write the page, or merge the name into what was meant.",
    ),
    ValidationRule(
        "desktop/orphans",
        "info",
        _orphans,
        "Orphans",
        "Entities with no edge to another. Link one on the canvas, or select several to tag or delete them.",
    ),
)
