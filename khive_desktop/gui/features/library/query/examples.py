"""Queries to start from, in the kinds, relations and names of the open graph. It knows no Qt."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from khive_desktop.model.graph import Graph, Indices
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.query.tokens import as_string
from khive_desktop.model.records import relation_words, shortened


class Example(NamedTuple):
    title: str
    text: str


def _commonest(codes: Indices) -> int:
    return int(np.bincount(codes).argmax())


def examples_of(graph: Graph, ontology: Ontology) -> Iterator[Example]:
    """Each finds something, unless the graph is empty."""
    kind = graph.nodes.kind
    relation = graph.edges.relation
    is_entity = np.isin(kind.values, ontology.entity_kinds)[kind.codes] & ~graph.nodes.is_note
    usual = kind.values[_commonest(kind.codes[is_entity])] if is_entity.any() else "entity"
    yield Example(f"Every {usual}", f"MATCH (a:{usual})\nRETURN a.name, a.description")
    edges = np.flatnonzero(is_entity[graph.source] & is_entity[graph.target])
    if len(edges):
        edges = edges[relation.codes[edges] == _commonest(relation.codes[edges])]
        yield from _along(graph, graph.source[edges], graph.target[edges], relation.at(edges[0]))
    if (graph.nodes.is_note[graph.source] & is_entity[graph.target]).any():
        yield Example("Notes, and what they are about", "MATCH (n:note)-[]->(a:entity)\nRETURN a.name, n.content")


def _along(graph: Graph, source: Indices, target: Indices, relation: str) -> Iterator[Example]:
    """`source` and `target` are the rows of the ends of the relation's edges."""
    hub = _commonest(target)
    words = relation_words(relation)
    start = graph.nodes.kind.at(source[target == hub][0])
    end = graph.nodes.kind.at(hub)
    name = as_string(graph.nodes.label[hub])
    title = f"“{shortened(graph.nodes.label[hub], 32)}”"
    yield Example(
        f"Pairs: {start} {words} {end}",
        f"MATCH (a:{start})-[:{relation}]->(b:{end})\nRETURN a.name, b.name",
    )
    yield Example(
        f"All that {title} is linked with",
        f"MATCH (a)-[e]-(b:entity)\nWHERE a.name = {name}\nRETURN b.name, b.kind, e.relation, e.weight",
    )
    yield Example(
        f"What leads to {title} in up to three hops",
        f"MATCH (a:entity)-[*1..3]->(b {{name: {name}}})\nRETURN a.name, a.kind",
    )
    yield Example(
        f"In SPARQL: {start} {words} {title}",
        f"SELECT ?a WHERE {{\n  ?a a :{start} .\n  ?a :{relation} ?b .\n  ?b :name {name} .\n}}",
    )
