import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from khive_desktop.formats.json_text import parse_values
from khive_desktop.formats.records import EdgeRow, NodeRow
from khive_desktop.model.errors import InvalidInput

A, B, LINK = {"id": 1, "name": "A"}, {"id": 2, "name": "B"}, {"source": 1, "target": 2}
GRAPH = [NodeRow(0, "1", "A"), NodeRow(0, "2", "B"), EdgeRow(0, "1", "2")]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def unlined(found):
    assert not found.problems
    return [replace(row, line=0) for row in found.nodes + found.edges]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("mixed.json", [A, LINK, B]),
        ("mixed.ndjson", lines(A, B, LINK).replace("\n", "\r\n\r\n")),
        ("lines.json", lines(A, B, LINK)),
        ("array.jsonl", [A, B, LINK]),
        ("jq.json", "\n".join(json.dumps(each, indent=2) for each in (A, B, LINK))),
        ("comma.json", json.dumps([A, B, LINK]).replace("}]", "},]")),
        ("networkx.json", {"directed": True, "multigraph": False, "graph": {}, "nodes": [A, B], "links": [LINK]}),
        ("wrapped.json", {"results": [A, B, LINK]}),
        ("keyed.json", {"graph": {"nodes": {"1": {"name": "A"}, "2": {"name": "B"}}, "edges": [LINK]}}),
        ("vis.json", {"nodes": [{"id": 1, "label": "A"}, {"id": 2, "label": "B"}], "edges": [{"to": 2, "from": 1}]}),
        ("cytoscape.cyjs", {"elements": {"nodes": [{"data": A}, {"data": B}], "edges": [{"data": LINK}]}}),
        ("cases.json", [{"ID": 1, "Name": " A "}, {"_id": "2", "TITLE": "B"}, {"Source": 1, "Target": "2"}]),
    ],
)
def test_one_graph_in_many_layouts(rows_of, name, content):
    assert unlined(rows_of(name, content)) == GRAPH


def test_ends_may_be_positions_and_a_graph_undirected(rows_of):
    nodes, links = [{"name": "A"}, {"name": "B"}], [{"source": 1, "target": 0}]
    found = rows_of("d3.json", {"directed": False, "licence": "CC0", "nodes": nodes, "links": links})
    assert [(node.key, node.name) for node in found.nodes] == [("0", "A"), ("1", "B")]
    assert (found.edges[0].source, found.edges[0].directed, found.about) == ("1", False, {"licence": "CC0"})


@pytest.mark.parametrize(
    ("record", "row"),
    [
        (
            {
                "name": "A",
                "kind": "doc",
                "entity_type": "book",
                "description": "D",
                "tags": ["x, y"],
                "properties": {"n": 1},
                "ok": False,
                "o": {"a": [0]},
            },
            NodeRow(0, None, "A", "doc", "book", "D", ("x, y",), {"n": 1, "ok": False, "o": {"a": [0]}}),
        ),
        ({"from": 1, "to": 2, "name": "A", "gone": None}, NodeRow(0, None, "A", properties={"from": 1, "to": 2})),
        (
            {"name": {"en": "A"}, "title": 1984, "tags": [1]},
            NodeRow(0, None, "1984", properties={"name": {"en": "A"}, "tags": [1]}),
        ),
        (
            {"name": "A", "big": 2**70, "none": float("nan"), "far": float("inf")},
            NodeRow(0, None, "A", properties={"big": str(2**70), "far": "Infinity"}),
        ),
        ({"_id": "7", "text": "A claim."}, NodeRow(0, "7", "A claim.", description="A claim.")),
        ({"title": "A", "paper_id": 7}, NodeRow(0, "7", "A")),
        (LINK | {"relation": "r", "weight": 3, "type": "t"}, EdgeRow(0, "1", "2", "r", 3, {"type": "t"})),
        (
            {"type": "node", "id": "0", "labels": ["Person", "Actor"], "properties": {"name": "A", "id": 9}},
            NodeRow(0, "0", "A", "Person", tags=("Actor",), properties={"id (2)": 9}),
        ),
        (
            {
                "type": "relationship",
                "id": "5",
                "label": "KNOWS",
                "start": {"id": "0"},
                "end": {"id": "1"},
                "properties": {"type": "old"},
            },
            EdgeRow(0, "0", "1", "KNOWS", None, {"id": "5", "type": "old"}),
        ),
        (
            {"type": "entity", "name": "A", "entityType": "person", "observations": ["x", "y", "x"]},
            NodeRow(0, "A", "A", "person", observations=("x", "y"), key_is_id=False),
        ),
        ({"type": "relation", "from": "A", "to": "B", "relationType": "works_at"}, EdgeRow(0, "A", "B", "works_at")),
    ],
)
def test_a_record_keeps_all_its_fields(rows_of, record, row):
    assert unlined(rows_of("one.jsonl", lines(record))) == [row]


@pytest.mark.parametrize(
    ("bad", "says"),
    [
        ("3", "not a JSON object"),
        ('{"colour": "red"}', "no name"),
        ('{"source": 1, "target": 2, "kind": "k", "name": "n"}', "could be either"),
        ('{"source": 1, "target": 2, "weight": "heavy"}', "not a number"),
        (r'{"name": "\ud800"}', "not valid Unicode"),
        (r'{"name": "a", "x": ["\u0000"]}', "NUL"),
        ('{"name": "a", "khive:secret_gate": 1}', "reserved"),
        ('{"name": "a", "x": ' + "[" * 70 + "]" * 70 + "}", "64 levels"),
        pytest.param(json.dumps({str(n): n for n in range(1001)}), "1,000 fields", id="fields"),
    ],
)
@pytest.mark.parametrize("layout", ["\n{}\n\n{}\n{}", "[\n{},\n\n{},\n{}]"])
def test_a_bad_record_is_reported_with_its_line(rows_of, layout, bad, says):
    found = rows_of("records.jsonl", layout.format(json.dumps(A), bad, json.dumps(B)))
    [problem] = found.problems
    assert (problem.line, says in problem.reason, [node.line for node in found.nodes]) == (4, True, [2, 5])


def test_a_broken_line_costs_only_itself(rows_of):
    found = rows_of("records.jsonl", '{"name": "cut\n' + lines(A) + "[" * 100_000 + "\n" + lines(B) + '{"na')
    assert ([problem.line for problem in found.problems], len(found.nodes)) == ([1, 3, 5], 2)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (" \n", "empty"),
        ('[\n{"name": "A"}\n{"name": "B"}]', "line 3, column 1 is not valid JSON"),
        pytest.param("[" * 100_000, "64 levels", id="nesting"),
        ("[1, 2]", "no records"),
        ('[{"colour": "red"}]', '"colour".*Choose a name'),
    ],
)
def test_a_file_is_refused_with_the_cause(rows_of, text, says):
    with pytest.raises(InvalidInput, match=f"records.json: .*{says}"):
        rows_of("records.json", text)


WORDS = "id name source target type nodes edges data labels properties start author issued tags weight title DOI"
values = st.recursive(
    st.sampled_from([None, True, 0, 1.5, "", "a", "node", "relationship", "[", "article-journal"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*WORDS.split(), "family", "date-parts"]), inner, max_size=5)
    ),
    max_leaves=15,
)


@settings(max_examples=300)
@given(value=values, indent=st.sampled_from([None, 1]))
def test_any_json_is_parsed_as_the_standard_has_it_and_gives_rows_or_a_refusal(rows_of, value, indent):
    text = json.dumps(value, indent=indent)
    assert parse_values(text) == [value]
    with suppress(InvalidInput):
        assert all(node.name.strip() for node in rows_of("any.json", text).nodes)
