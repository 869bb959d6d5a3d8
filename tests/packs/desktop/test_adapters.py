"""JSON, CSV and BibTeX records in the shapes that khive's own adapters read."""

import json

import pytest

from tests.packs.client import pick
from tests.repositories import uuid

A, B = uuid(1), uuid(2)
ENDS = [{"id": A, "kind": "concept", "name": "A"}, {"id": B, "kind": "concept", "name": "B"}]
TIME = "2026-03-01T08:00:00.000000Z"


@pytest.fixture
def take(kg, tmp_path):
    def take(name, content, **options):
        (path := tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), newline="")
        return kg.take(path, **options)

    return take


def test_field_names_ignore_case_and_other_fields_become_properties(kg, take):
    record = {"NAME": "Tide  tables", "Kind": "paper", "Description": "d", "TAGS": ["t"], "properties": {"p": 1}}
    take("in.json", [record | {"Year": 1999}])
    (entity,) = kg.items("entity")
    fields = pick(entity, "name", "kind", "entity_type", "description", "tags", "properties")
    assert fields == ("Tide  tables", "document", "paper", "d", ["t"], {"p": 1, "Year": 1999})


def test_a_records_subtype_is_kept_and_its_id_and_times_become_properties(kg, take):
    take("in.json", [ENDS[0] | {"entity_type": "technique", "created_at": TIME}])
    assert pick(kg.items("entity")[0], "entity_type", "properties") == (
        "technique",
        {"source_id": A, "created_at": TIME},
    )


@pytest.mark.parametrize("suffix", ["json", "ndjson"])
def test_entities_and_edges_may_be_mixed(kg, take, suffix):
    records = [{"source": A, "target": B, "relation": "extends", "properties": {"p": 1}, "why": "w"}, *ENDS]
    take(f"in.{suffix}", records if suffix == "json" else "\n".join(map(json.dumps, records)))
    assert kg.triples() == [("A", "extends", "B")]
    assert pick(kg.items("edge")[0], "weight", "metadata") == (1.0, {"p": 1, "why": "w"})


def test_from_and_to_of_an_entity_are_ordinary_properties(kg, take):
    take("in.json", [{"name": "Reign", "kind": "concept", "from": "1837", "to": "1901"}])
    assert kg.items("entity")[0]["properties"] == {"from": "1837", "to": "1901"}


def test_a_record_that_is_both_entity_and_edge_is_not_guessed_at(kg, take):
    report = take("in.json", [*ENDS, {"source": A, "target": B, "kind": "concept", "name": "C"}])
    assert ("could be either" in report["problems"][0]["reason"], kg.names(), kg.triples()) == (True, ["A", "B"], [])


def test_a_table_has_usual_quoting_and_its_cells_stay_text(kg, take):
    rows = ["\ufeff name ,kind,Year,tags,properties,description", '"A, ""B""", ,1999,"[""t""]","{""p"":1}","x\ny"']
    take("in.csv", "\r\n".join([*rows, "C,org, ,,,  "]), kind="person")
    found = sorted(pick(each, "name", "kind", "tags", "description", "properties") for each in kg.items("entity"))
    assert found == [('A, "B"', "person", ["t"], "x\ny", {"Year": "1999", "p": 1}), ("C", "org", [], None, None)]


def test_a_header_alone_is_fine_and_an_empty_file_is_not(kg, take, tmp_path):
    assert take("in.tsv", "name\tkind\n")["entities"]["read"] == 0
    (tmp_path / "empty.csv").write_text("")
    assert kg.refused("desktop.import", paths=[str(tmp_path / "empty.csv")]).code == "invalid_input"


@pytest.mark.parametrize("row", ["B,concept,,extra,cells", 'B,concept,"{""p"""', " ,concept,"])
def test_a_bad_row_is_reported_with_its_line(take, row):
    report = take("in.csv", f"name,kind,properties\nA,concept,\n{row}\n")
    assert [problem["line"] for problem in report["problems"]] == [3]


def test_bibtex_entries_become_papers(kg, take):
    report = take(
        "in.bib",
        """@string{j = "Tides"}
        @article{a, title={Ebb}, abstract={d}, author={Ada One and Bo Two}, year=1999, journal=j, booktitle={B},
            doi={10.1/x}, eprint={2101.00001}, archiveprefix={arXiv}, url={https://example.org/a}, crossref={b}}
        @book{b, booktitle={B}, url={https://example.org/b}}
        @article{c, title={Lost}, journal=undefined}""",
    )
    papers = {each["name"]: each for each in kg.items("document")}
    assert {name: each["entity_type"] for name, each in papers.items()} == dict.fromkeys(("Ebb", "b", "Lost"), "paper")
    wanted = ("Ada One; Bo Two", "1999", "Tides", "10.1/x", "arxiv:2101.00001")
    assert pick(papers["Ebb"]["properties"], "authors", "year", "venue", "doi", "source") == wanted
    assert pick(papers["b"]["properties"], "venue", "source") == ("B", "url:https://example.org/b")
    assert [edge["weight"] for edge in kg.items("edge") if edge["relation"] == "depends_on"] == [0.7]
    assert (papers["Ebb"]["description"], report["problems"]) == ("d", [])
