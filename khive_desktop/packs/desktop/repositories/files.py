"""Reads the two files of a graph, with the checks that sync and fetch share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from khive_desktop.formats.archive import Archive, refuse_repeats
from khive_desktop.formats.ndjson import in_canonical_order, read_ndjson
from khive_desktop.formats.suffixes import NDJSON_FILES
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.own_words import NO_WORDS, Sort, Vocabulary, word_key
from khive_desktop.model.records import Entity
from khive_desktop.model.relations import check_metadata, parse_relation
from khive_desktop.model.values import DEFAULT_NAMESPACE

_FILE_OF = dict(zip(("entities", "edges"), NDJSON_FILES, strict=True))


def place_of(graph: Archive, listing: str, index: int) -> str:
    return f"{_FILE_OF[graph.written_at(listing, index)[0]]}: {graph.place(listing, index)}"


@contextmanager
def _at(graph: Archive, listing: str, index: int) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{place_of(graph, listing, index)}: {error.reason}") from None


def _as_written(folder: Path) -> Archive:
    """A missing file counts as empty."""
    graph = Archive(DEFAULT_NAMESPACE, [], [], lines={"entities": [], "edges": []})
    for listing, name in _FILE_OF.items():
        if os.path.lexists(folder / name):
            part = read_ndjson(folder / name)
            if listing == "entities" and part.lines["edges"]:
                raise InvalidInput(f"{name}: {part.place('edges', 0)} is an edge, which belongs in {_FILE_OF['edges']}")
            graph.entities += part.entities
            graph.edges = part.edges + graph.edges
            graph.lines[listing] = part.lines[listing]
    return graph


def _respell(graph: Archive, ontology: Ontology, words: Vocabulary) -> None:
    """As the store would hold it, so that the two hashes can be equal."""
    spellings = {(word.sort, word_key(word.name)): word.name for word in words.words}

    def spelt(sort: Sort, name: str | None) -> str | None:
        return name and spellings.setdefault((sort, word_key(name)), name)

    for entity in graph.entities:
        entity.kind, implied_type = ontology.find_entity_kind(entity.kind) or (entity.kind, None)
        entity.entity_type = entity.entity_type or implied_type
        entity.own_kind = spelt("kind", entity.own_kind)
    for index, edge in enumerate(graph.edges):
        with _at(graph, "edges", index):
            edge.relation = parse_relation(edge.relation)
        edge.own_relation = spelt("relation", edge.own_relation)
        graph.edges[index] = in_canonical_order(edge)


def read_graph(folder: Path, ontology: Ontology, words: Vocabulary) -> Archive:
    """Enough for a comparison: the files may be missing, out of order, or not hold together."""
    _respell(graph := _as_written(folder), ontology, words)
    return graph


def read_checked_graph(folder: Path, ontology: Ontology, words: Vocabulary = NO_WORDS) -> Archive:
    """Refuses files that could not be the whole of a graph."""
    for name in NDJSON_FILES:
        if not os.path.lexists(folder / name):
            raise InvalidInput(f"there is no .khive/kg/{name}; an empty graph is two empty files")
    graph = _as_written(folder)
    _check_sorted(graph, "entities", [(entity.id,) for entity in graph.entities])
    _check_sorted(graph, "edges", [(e.source, e.target, e.relation) for e in graph.edges if not e.carrier])
    _respell(graph, ontology, words)
    refuse_repeats(graph)
    ends: dict[str, Entity] = {}
    for index, each in enumerate(graph.entities):
        with _at(graph, "entities", index):
            ontology.entity_kind(each.kind)
        ends[each.id] = Entity(0, each.id, graph.namespace, each.kind, each.name, 0, 0, each.entity_type)
    for index, edge in enumerate(graph.edges):
        with _at(graph, "edges", index):
            if absent := next((end for end in (edge.source, edge.target) if end not in ends), None):
                raise InvalidInput(f"its end {absent} is not in {_FILE_OF['entities']}")
            ontology.check_ends(edge.relation, ends[edge.source], ends[edge.target], edge.own_relation)
            check_metadata(edge.relation, edge.properties)
    return graph


def _check_sorted(graph: Archive, listing: str, keys: list[tuple[str, ...]]) -> None:
    for index, (before, key) in enumerate(pairwise(keys), 1):
        if key < before:
            with _at(graph, listing, index):
                raise InvalidInput("the lines are not sorted; 'khive-desktop validate --fix' sorts them")
