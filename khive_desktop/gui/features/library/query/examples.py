"""Queries to start from, in the kinds, relations and names of the open graph. It knows no Qt."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from khive_desktop.gui.api.properties import Listed
from khive_desktop.model.graph import Graph, Indices
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.query.tokens import as_name, as_string
from khive_desktop.model.records import relation_words, shortened

_BEST_CONNECTED = "MATCH (a:entity)-[e]-()\nRETURN a.name, count(e) AS edges, a.id\nORDER BY edges DESC LIMIT 20"
_JOURNALS = ("journal", "journaltitle", "container-title", "venue")


class Example(NamedTuple):
    title: str
    text: str


def _commonest(codes: Indices) -> int:
    return int(np.bincount(codes).argmax())


def examples_of(graph: Graph, ontology: Ontology, properties: Sequence[Listed]) -> Iterator[Example]:
    """Each finds something, unless the graph is empty."""
    kind = graph.nodes.kind
    relation = graph.edges.word
    is_entity = np.isin(kind.values, ontology.entity_kinds)[kind.codes] & ~graph.nodes.is_note
    usual = kind.values[_commonest(kind.codes[is_entity])] if is_entity.any() else "entity"
    yield Example(f"Every {usual}", f"MATCH (a:{usual})\nRETURN a.name, a.description")
    if is_entity.any():
        yield from _of_properties([each for each in properties if each.entities and each.property.name])
    edges = np.flatnonzero(is_entity[graph.source] & is_entity[graph.target])
    if len(edges):
        yield Example("The best connected", _BEST_CONNECTED)
        edges = edges[relation.codes[edges] == _commonest(relation.codes[edges])]
        yield from _along(graph, graph.source[edges], graph.target[edges], relation.at(edges[0]))
    if (graph.nodes.is_note[graph.source] & is_entity[graph.target]).any():
        yield Example("Notes, and what they are about", "MATCH (n:note)-[]->(a:entity)\nRETURN a.name, n.content")


def _of_properties(listed: list[Listed]) -> Iterator[Example]:
    commonest = [each.property for each in sorted(listed, key=lambda each: -each.entities)]
    if journal := next((each for name in _JOURNALS for each in commonest if each.name.lower() == name), None):
        yield _counting("Count papers", "(p:document)", journal.name, "papers")
    if choice := next((each for each in commonest if each.type == "choice" and each != journal), None):
        yield _counting("Count entities", "(p:entity)", choice.name, "entities")
    if dated := next((each for each in commonest if each.type == "date"), None):
        value = f"p.properties.{as_name(dated.name)}"
        text = f"MATCH (p:entity)\nWHERE {value} IS NOT NULL\nRETURN p.name, {value}\nORDER BY {value} DESC"
        yield Example(f"The latest by {shortened(dated.name, 32)}", text)


def _counting(title: str, node: str, name: str, noun: str) -> Example:
    value = f"p.properties.{as_name(name)}"
    text = f"MATCH {node}\nWHERE {value} IS NOT NULL\nRETURN {value}, count(*) AS {noun}\nORDER BY {noun} DESC"
    return Example(f"{title} by {shortened(name, 32)}", text)


def _along(graph: Graph, source: Indices, target: Indices, relation: str) -> Iterator[Example]:
    """`source` and `target` are the rows of the ends of the relation's edges."""
    hub = _commonest(target)
    words = relation_words(relation)
    relation = as_name(relation)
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
