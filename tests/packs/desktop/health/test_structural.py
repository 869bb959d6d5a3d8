import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.packs.desktop.health.graphs import edge, entity, failed, listed, result, uuid, write_graph

STRUCTURAL = [
    "required-input-files",
    "schema-compliance",
    "no-duplicate-uuids",
    "sort-order",
    "referential-integrity",
    "valid-entity-kinds",
    "valid-edge-relations",
]
PAIR = [entity(1), entity(2)]


def test_a_sound_graph_passes_every_rule(check):
    report = check([entity(1, "Line\u2028break"), "", entity(2)], [edge(1, "extends", 2)], strict=True)
    assert [rule["id"] for rule in report["rules"]][:7] == STRUCTURAL
    assert all(rule["passed"] and rule["violations"] == [] for rule in report["rules"])
    counts = {"errors": 0, "warnings": 0, "info": 0, "entities": 2, "edges": 1}
    assert report["summary"] == counts | {"empty": False, "passed": True}


def test_two_empty_files_are_an_empty_graph(check):
    summary = check()["summary"]
    assert (summary["empty"], summary["passed"]) == (True, True)


def test_a_file_that_is_absent_or_unreadable_fails_and_the_rest_still_runs(check, tmp_path):
    report = check([entity(1, kind="planet")], None)
    assert failed(report) == {"required-input-files": "error", "valid-entity-kinds": "error"}
    assert "edges.ndjson" in listed(report, "required-input-files")[0]
    (write_graph(tmp_path) / "notes.ndjson").write_bytes(b'{"id": "\xff"}\n')
    assert "notes.ndjson, line 1: the text is not UTF-8" in listed(check(), "required-input-files")[0]


def test_the_files_are_found_from_any_folder_on_the_way_to_them(no_store, tmp_path):
    folder = write_graph(tmp_path, PAIR)
    for path in (tmp_path, folder.parent, folder, folder / "edges.ndjson"):
        assert no_store("desktop.validate_files", path=str(path))["summary"]["entities"] == 2
    (tmp_path / "graph.khive").touch()
    assert "--db" in no_store.refused("desktop.validate_files", path=str(tmp_path / "graph.khive")).reason


def test_each_malformed_line_is_named(check):
    entities = ['{"id": ', "[1]", {"id": uuid(1), "kind": "concept"}, entity(2, 7), '{"name": NaN}']
    report = check(entities, [{"edge_id": uuid(9), "source": uuid(1), "relation": "extends"}], [{"id": uuid(5)}])
    assert failed(report) == {"schema-compliance": "error"}
    assert [message.partition(" (")[0] for message in listed(report, "schema-compliance")] == [
        "entities.ndjson line 1 is not JSON",
        "entities.ndjson line 2 is not a JSON object",
        "entities.ndjson line 5 is not JSON",
        "entities.ndjson line 3 lacks name",
        "entities.ndjson line 4 has a name that is not text",
        "notes.ndjson line 1 lacks kind",
        "edges.ndjson line 1 lacks target",
    ]


def test_an_id_repeats_in_any_letter_case(check):
    report = check([entity(1), entity(1, "Again") | {"id": uuid(1).upper()}])
    assert failed(report) == {"no-duplicate-uuids": "error"}
    assert listed(report, "no-duplicate-uuids", "entity_name") == ["Again"]


def test_an_edge_end_must_be_in_the_files_under_either_spelling(check):
    on_note = {"edge_id": uuid(8), "source_id": uuid(5), "target_id": uuid(1), "relation": "annotates"}
    report = check(PAIR, [edge(1, "extends", 3), on_note], [{"id": uuid(5), "kind": "insight"}])
    assert failed(report) == {"referential-integrity": "error"}
    assert listed(report, "referential-integrity") == [f"its target {uuid(3)} is not in the files"]
    assert listed(report, "referential-integrity", "fixable") == [False]


def test_kinds_and_relations_must_be_declared(check):
    entities = [entity(1, kind="Paper"), entity(2, kind="planet")]
    notes = [{"id": uuid(5), "kind": "obs"}, {"id": uuid(6), "kind": "observation"}]
    report = check(entities, [edge(1, "related_to", 2), edge(2, "part-of", 1)], notes)
    assert listed(report, "valid-entity-kinds", "entity_kind") == ["planet"]
    assert listed(report, "valid-note-kinds", "entity_id") == [uuid(5)]
    assert listed(report, "valid-edge-relations") == [
        "“related_to” is not one of the 20 relations",
        "“part-of” is not one of the 20 relations; it is spelt part_of",
    ]
    assert report["summary"]["errors"] == 3


def test_disorder_is_a_warning_which_fails_only_a_strict_run(check):
    report = check(PAIR[::-1], [edge(2, "extends", 1), edge(1, "enables", 2)])
    assert (failed(report), report["summary"]["passed"]) == ({"sort-order": "warning"}, True)
    assert listed(report, "sort-order", "fixable") == [True, True]
    assert not check(None, None, strict=True)["summary"]["passed"]


def test_fix_sorts_after_the_report_and_keeps_each_line_as_it_was(check, tmp_path):
    spaced = f'{{ "name": "Zoë", "x": 1.10, "kind": "person", "id": "{uuid(11).upper()}" }}'
    folder = write_graph(tmp_path, [spaced, "", entity(10)])
    (folder / "entities.ndjson").chmod(0o640)
    report = check(None, None, fix=True)
    assert not result(report, "sort-order")["passed"]
    assert report["fix"] == {"sorted": ["entities.ndjson"], "refused": []}
    assert (folder / "entities.ndjson").read_text("utf-8") == f"{json.dumps(entity(10))}\n{spaced}\n"
    assert (folder / "entities.ndjson").stat().st_mode & 0o777 == 0o640
    assert failed(check(None, None)) == {}
    assert sorted(path.name for path in folder.iterdir()) == ["edges.ndjson", "entities.ndjson"]


def test_fix_refuses_a_file_with_a_malformed_line(check, tmp_path):
    folder = write_graph(tmp_path, [entity(2), "oops", entity(1)], [edge(2, "extends", 1), edge(1, "enables", 2)])
    before = (folder / "entities.ndjson").read_bytes()
    outcome = check(None, None, fix=True)["fix"]
    assert outcome["sorted"] == ["edges.ndjson"]
    assert "line 2 is not JSON" in outcome["refused"][0]
    assert (folder / "entities.ndjson").read_bytes() == before


@pytest.mark.parametrize(
    ("entities", "edges", "cause"),
    [
        ([entity(1) | {"id": "one"}], [], "is not a UUID"),
        ([entity(1, " ")], [], "name must not be blank"),
        ([entity(1, created_at="yesterday")], [], "is not a time"),
        ([entity(1, keys=["doi:1"]), entity(2, keys=["doi:1"])], [], "as line 1"),
        (PAIR, [edge(1, "extends", 2, weight=2)], "weight"),
        (PAIR, [edge(1, "extends", 2, properties={"optional": 1})], "optional"),
        (PAIR, [edge(1, "enables", 2), edge(1, "extends", 2)], "the same id as line 1"),
        (PAIR, [edge(1, "extends", 2), edge(1, "extends", 2, edge_id=uuid(99))], "the same ends and relation"),
        (PAIR, [edge(1, "competes_with", 2), edge(2, "competes_with", 1)], "the same ends and relation"),
    ],
)
def test_what_else_an_import_would_refuse_is_a_warning(check, entities, edges, cause):
    report = check(entities, edges)
    (message,) = listed(report, "desktop/importable")
    assert cause in message
    assert (failed(report), report["summary"]["warnings"]) == ({}, 1)


_KEYS = ["id", "edge_id", "kind", "name", "source", "target_id", "relation", "weight", "tags", "keys", "entity_type"]
_WORDS = st.sampled_from([uuid(1), uuid(2), "concept", "extends", "unresolved link", " x (y)", "2999", ""])
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | _WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("year"), inner),
    max_leaves=3,
)
_DAMAGE = st.dictionaries(st.sampled_from([*_KEYS, "properties"]), _VALUES, max_size=3)
_EVERYTHING = """
[[rules]]
id = "mine"
kind = "edge"
condition = "weight=1"
require_field = "properties.year"
[edge_endpoint_types]
[edge_direction_conventions]
relations = [{relation = "extends", forward_source_kinds = ["concept"], forward_target_kinds = ["person"]}]
[dangling_refs]
[naming_conventions]
[citation_date_lint]
"""


@settings(max_examples=120)
@given(st.tuples(*[_DAMAGE] * 5))
def test_no_value_in_any_field_stops_a_rule(check, damage):
    whole = [*PAIR, edge(1, "extends", 2), edge(2, "extends", 1), {"id": uuid(5), "kind": "insight"}]
    lines = [record | changes for record, changes in zip(whole, damage, strict=True)]
    report = check(lines[:2], lines[2:4], lines[4:], _EVERYTHING, format="text", verbose=True)
    assert "could not run" not in report["text"]
