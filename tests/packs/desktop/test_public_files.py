"""Each public file goes in with the counts of its README. What it holds is read here by other means, and looked for."""

import csv
import gzip
import json
import re
from xml.etree import ElementTree

import pytest

from khive_desktop.store.tables import EDGES, ENTITIES, NOTES
from tests.packs.client import Client
from tests.packs.desktop.reports import fates


@pytest.fixture
def kg():
    with Client() as client:
        yield client


def leaves(value):
    if isinstance(value, dict | list | tuple):
        return {leaf for item in (value.values() if isinstance(value, dict) else value) for leaf in leaves(item)}
    text = " ".join(str(value).split())
    return {repr(float(text)) if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", text) else text} - {"", "None"}


def held(entity):
    """A kind's own word, as in `:Person`, is held by the kind."""
    kinds = [entity.entity_type, entity.kind.title(), entity.own_kind]
    return leaves([entity.name, entity.description, entity.tags, entity.properties, *kinds])


def by_source_id(kg):
    entities = kg.read(lambda reader: reader.select(ENTITIES))
    return {e.properties["source_id"]: e for e in entities if "source_id" in (e.properties or {})}


GRAPHS = {
    "gephi-les-miserables.gexf": (77, {"added": 254}),
    "gephi-quakers.graphml": (96, {"added": 162}),
    "networkx-spotify.gexf": (189, {"added": 400}),
    "yed-shopping-cart.graphml": (7, {"added": 11}),
    # Of its 2,965 distinct pairs, 63 are a neuron and itself.
    "igraph-c-elegans-male.graphml": (272, {"added": 2965 - 63, "folded": 4451 - 2965, "skipped": 63}),
    "cytoscape-atted.graphml": (41, {"added": 118}),
    "neo4j-apoc-matrix.graphml": (8, {"added": 7}),
}


def said_by(element):
    values = [v for e in element.iter() for k, v in e.attrib.items() if k not in ("key", "for")]
    values += [each.text for each in element.iter()]
    return {leaf.removeprefix(":") for leaf in leaves(values)}


@pytest.mark.parametrize("name", GRAPHS)
def test_a_graph(kg, data, name):
    path, (nodes, edges) = data / "graphs" / name, GRAPHS[name]
    assert fates(kg.take(path)) == ({"added": nodes}, edges)
    root, entities = ElementTree.parse(path).getroot(), by_source_id(kg)
    for node in root.iterfind(".//{*}node"):
        assert said_by(node) <= held(entities[node.get("id")])
    stored = {}
    for edge in kg.read(lambda reader: reader.select(EDGES)):
        values = [edge.weight, edge.metadata, edge.own_relation]
        stored.setdefault(frozenset((edge.source_id, edge.target_id)), []).extend(values)
    for edge in root.iterfind(".//{*}edge"):
        ends = [edge.attrib.pop("source"), edge.attrib.pop("target")]
        if ends[0] != ends[1]:
            assert said_by(edge) <= leaves(stored[frozenset(entities[end].id for end in ends)])
    notes = " ".join(note.content for note in kg.read(lambda reader: reader.select(NOTES)))
    assert all(each.text in notes for each in root.iterfind("{*}graph/{*}data") if each.text)
    before = kg.contents()
    kg.take(path)
    assert kg.contents() == before


OUR_FIELDS = {
    "author": "authors",
    "DOI": "doi",
    "URL": "url",
    "type": "entry_type",
    "id": "source_id",
    "citation-key": "citation_key",
}


@pytest.mark.parametrize(
    ("name", "count"), [("zotero-ecology.bib", 323), ("jabref-chocolate.bib", 16), ("zotero-better-csl.json", 26)]
)
def test_a_library(kg, data, name, count):
    path = data / "graphs" / name
    report, papers, text = kg.take(path), by_source_id(kg), path.read_text("utf-8")
    if name.endswith(".json"):
        entries = {item["id"]: item for item in json.loads(text)}
        authors = {key: len(item["author"]) for key, item in entries.items()}
    else:
        bodies = re.findall(r"^@\w+\{([^\s,]+),$(.*?)^\}", text, re.MULTILINE | re.DOTALL)
        entries = {key: dict(re.findall(r"^\s+(\w+) += (.*)", body, re.MULTILINE)) for key, body in bodies}
        authors = {
            key: len(re.findall(" and (?!{?others)", re.sub("^{{[^{}]*}}", "", f["author"]))) + 1
            for key, f in entries.items()
            if "author" in f
        }
    assert (len(papers), len(entries), report["problems"]) == (count, count, [])
    for key, fields in entries.items():
        paper = papers[key]
        own = {"title": paper.name, "abstract": paper.description, "keywords": paper.tags}
        assert all((paper.properties | own)[OUR_FIELDS.get(field, field)] for field in fields)
    people = {name for paper in papers.values() for name in paper.properties.get("authors", "").split("; ") if name}
    assert fates(report) == ({"added": count + len(people)}, {"added": sum(authors.values())})
    assert [set(counts) for counts in fates(kg.take(path))] == [{"unchanged"}] * 2


def records_of(path):
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    lines = content.decode("latin-1" if path.name == "DBLP2.csv" else "utf-8").rstrip().split("\n")
    return list(map(json.loads, lines)) if ".jsonl" in path.name else list(csv.DictReader(lines, skipinitialspace=True))


@pytest.mark.parametrize(
    ("folder", "nodes", "edges", "node_count", "edge_fates"),
    [
        (
            "duplicates/dblp-acm",
            ["DBLP2.csv", "ACM.csv"],
            ["DBLP-ACM_perfectMapping.csv"],
            2616 + 2294,
            {"added": 2224},
        ),
        (
            "duplicates/fodors-zagats",
            ["fodors.csv", "zagats.csv"],
            ["matches_fodors_zagats.csv"],
            533 + 331,
            {"added": 112},
        ),
        ("duplicates/febrl3", ["dataset3.csv"], ["matches.csv"], 5000, {"added": 6538}),
        (
            "search/scifact",
            ["corpus.jsonl.gz", "queries.jsonl.gz"],
            ["qrels-test.tsv.gz", "qrels-train.tsv.gz"],
            5183 + 1109,
            {"added": 339 + 919},
        ),
        ("graphs/facebook-pages", ["nodes.csv"], ["edges.csv"], 22_470, {"added": 171_002 - 179, "skipped": 179}),
    ],
)
def test_tables_and_records(kg, data, folder, nodes, edges, node_count, edge_fates):
    assert fates(kg.take(*(data / folder / name for name in nodes + edges))) == ({"added": node_count}, edge_fates)
    entities = by_source_id(kg)
    for record in (record for name in nodes for record in records_of(data / folder / name)):
        assert leaves(record) <= held(entities[next(iter(record.values()))])
