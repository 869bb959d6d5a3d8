import json
from dataclasses import replace

import pytest

from khive_desktop.formats.archive import Archive, ArchivedEdge, ArchivedEntity, read_archive, write_archive
from khive_desktop.model.errors import InvalidInput

A, B, E = (f"0000000{digit}-0000-4000-8000-000000000000" for digit in "abe")
ALIAS = {"alias": "Other", "origin": "merge"}
FULL = Archive(
    "lab",
    [
        ArchivedEntity(A, "concept", "Gödel\n", "theory", "", {"a": [None, 1.5]}, ["t"], ["k"], [ALIAS], 0, 1_000_001),
        ArchivedEntity(B, "project", "B", created_at=5, updated_at=5),
    ],
    [ArchivedEdge(E, B, A, "implements", 0.0, {"labels": ["x"]}, 1, 2)],
)
ABSENT = object()


def minimal():
    return {
        "format": "khive-kg",
        "version": "0.1",
        "namespace": "local",
        "exported_at": "2026-03-04T09:30:00Z",
        "entities": [
            {"id": A, "kind": "concept", "name": "A", "keys": ["k"]},
            {"id": B, "kind": "concept", "name": "B"},
        ],
        "edges": [{"source": A, "target": B, "relation": "extends", "weight": 1}],
    }


@pytest.fixture
def path(tmp_path):
    return tmp_path / "graph.json"


@pytest.mark.parametrize("archive", [FULL, Archive("local", [], [])])
def test_an_archive_comes_back_as_it_was_written(path, archive):
    write_archive(path, archive)
    assert read_archive(path) == archive


def test_records_are_written_one_a_line_with_keys_in_order(path):
    write_archive(path, replace(FULL, edges=[ArchivedEdge(None, B, A, "implements", 1)]))
    lines = path.read_text(encoding="utf-8").splitlines()
    assert [" ".join(json.loads(line.rstrip(","))) for line in lines[1:] if line.startswith("{")] == [
        "id kind entity_type name description properties tags keys aliases created_at updated_at",
        "id kind name tags created_at updated_at",
        "edge_id source target relation weight created_at updated_at",
    ]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(path):
    path.write_text("old")
    with pytest.raises(TypeError):
        write_archive(path, replace(FULL, edges=[replace(FULL.edges[0], properties={"a": object()})]))
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])
    with pytest.raises(InvalidInput, match="cannot write"):
        write_archive(path / "below.json", FULL)


def test_ids_and_times_are_made_canonical_and_unknown_keys_ignored(path):
    document = minimal() | {"later": 1}
    document["entities"][1] |= {"id": B.upper(), "created_at": "1970-01-01T01:00:01+01:00", "description": None, "x": 1}
    path.write_text(json.dumps(document), encoding="utf-8-sig")
    archive = read_archive(path)
    assert archive.entities[1] == ArchivedEntity(B, "concept", "B", created_at=1_000_000)
    assert archive.edges == [ArchivedEdge(None, A, B, "extends", 1.0)]


@pytest.mark.parametrize(
    ("place", "key", "value", "says"),
    [
        (None, "format", "other", "not an archive"),
        (None, "version", "0.2", 'only "0.1"'),
        (None, "exported_at", ABSENT, "exported_at is missing"),
        (None, "edges", {}, "edges must be an array"),
        (None, "entities", [1], r"entities\[0\] must be an object"),
        (None, "edges", minimal()["edges"] * 2, r"edges\[1\] has the same source, target and relation as edges\[0\]"),
        ("entities", "id", "7", "not a UUID"),
        ("entities", "id", A.upper(), r"same id as entities\[0\]"),
        ("entities", "kind", ABSENT, "kind is missing"),
        ("entities", "name", " ", "blank"),
        ("entities", "name", "\ud800", "not valid Unicode"),
        ("entities", "tags", [1], "array of strings"),
        ("entities", "keys", ["x", "x"], "repeated"),
        ("entities", "keys", ["k"], "same kind and key"),
        ("entities", "keys", ["é" * 257], "512 bytes"),
        ("entities", "aliases", [ALIAS, ALIAS], "repeated"),
        ("entities", "aliases", [ALIAS | {"alias": "B"}], "equals the name"),
        ("entities", "aliases", [ALIAS | {"origin": []}], "origin must be"),
        ("entities", "properties", {"khive:secret_gate": 1}, "reserved"),
        ("entities", "properties", {"a": 2**64}, "64 bits"),
        ("entities", "properties", {"a": json.loads("[" * 64 + "]" * 64)}, "64 levels"),
        ("entities", "created_at", "2026-03-04", "not a time"),
        ("edges", "edge_id", A, r"same id as entities\[0\]"),
        ("edges", "source", [A], "source must be text"),
        ("edges", "weight", ABSENT, "weight is missing"),
        *(("edges", "weight", weight, "from 0 to 1") for weight in (1.1, -1, True, "1", float("nan"))),
    ],
)
def test_a_refusal_names_the_record_and_the_cause(path, place, key, value, says):
    document = minimal()
    record = document[place][-1] if place else document
    record[key] = value
    if value is ABSENT:
        del record[key]
    path.write_text(json.dumps(document))
    with pytest.raises(InvalidInput, match=says) as caught:
        read_archive(path)
    assert caught.value.reason.startswith("graph.json: " + (f"{place}[{len(document[place]) - 1}]" if place else ""))


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"{\n,", "line 2"),
        (b"[]", "not an archive"),
        (b"\xff", "UTF-8"),
        (b"[" * 99_999, "nested"),
        (b"1" * 9999, "bits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_archive_is_refused(path, content, says):
    path.write_bytes(content)
    with pytest.raises(InvalidInput, match=says):
        read_archive(path)
