import hashlib
import json
import subprocess
from dataclasses import replace

import pytest

from khive_desktop.formats.archive import Archive, ArchivedEdge, ArchivedEntity
from khive_desktop.formats.ndjson import content_hash, read_ndjson, write_ndjson_file, write_ndjson_folder
from khive_desktop.model.errors import InvalidInput

A, B, E = (f"00000000-0000-0000-0000-0000000000{number}" for number in (10, 20, 30))
SECOND = 1_772_352_360_000_000
ALPHA = ArchivedEntity(A, "concept", "Alpha", created_at=SECOND, updated_at=SECOND + 250_000)
BETA = ArchivedEntity(
    *(B, "concept", "Bêta", "theory", "D", {"z": [2, {"b": 1, "a": 2}], "a": 1.0}, ["y", "x", "y"], ["k2", "k1"]),
    *([{"origin": "merge", "alias": "b"}, {"alias": "a", "origin": "caller"}], SECOND + 1, SECOND + 1),
)
EDGE = ArchivedEdge(E, B, A, "competes_with", 1e-7, None, SECOND, SECOND)
GRAPH = Archive("local", [BETA, ALPHA], [EDGE])


def test_the_hashes_of_the_specification():
    assert (
        content_hash(Archive("a", [], [])) == "sha256:f1c43636bbd9f90df3fa0c2f49077036016ff42d41da8b254f715d5d7f83547a"
    )
    assert (
        content_hash(Archive("b", [ALPHA], []))
        == "sha256:a81b4a6d8a68a3e50383c3c50e58d678476f652cc753027ea5fed01fa8e00ef9"
    )


def test_the_hash_is_of_sorted_content_without_times():
    alpha = {
        "id": A,
        "kind": "concept",
        "name": "Alpha",
        "description": None,
        "entity_type": None,
        "properties": None,
        "tags": [],
    }
    beta = alpha | {"id": B, "name": "Bêta", "description": "D", "entity_type": "theory", "properties": BETA.properties}
    beta |= {"tags": ["x", "y", "y"], "keys": ["k1", "k2"], "aliases": BETA.aliases[::-1]}
    edge = {"edge_id": E, "source": A, "target": B, "relation": "competes_with", "weight": 1.0, "properties": None}
    text = json.dumps(
        {"entities": [alpha, beta], "edges": [edge]}, sort_keys=True, ensure_ascii=False, separators=(",", ":")
    )
    graph = replace(GRAPH, edges=[replace(EDGE, weight=1, created_at=0)])
    assert content_hash(graph) == "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def test_the_bytes_are_those_of_the_specification(tmp_path):
    write_ndjson_folder(tmp_path / "repo", GRAPH)
    at = '"created_at":"2026-03-01T08:06:00{}+00:00","updated_at":"2026-03-01T08:06:00{}+00:00"}}\n'.format
    entities = (
        f'{{"id":"{A}","kind":"concept","name":"Alpha","description":null,"properties":null,"tags":[],{at("", ".250")}'
        f'{{"id":"{B}","kind":"concept","entity_type":"theory","name":"Bêta","description":"D",'
        '"properties":{"a":1.0,"z":[2,{"a":2,"b":1}]},"tags":["x","y","y"],"keys":["k1","k2"],'
        f'"aliases":[{{"alias":"a","origin":"caller"}},{{"alias":"b","origin":"merge"}}],{at(".000001", ".000001")}'
    )
    edges = f'{{"edge_id":"{E}","source":"{A}","target":"{B}","relation":"competes_with",'
    edges += f'"weight":0.0000001,"properties":null,{at("", "")}'
    folder = tmp_path / "repo" / ".khive" / "kg"
    assert [(folder / name).read_bytes().decode() for name in ("entities.ndjson", "edges.ndjson")] == [entities, edges]
    write_ndjson_file(tmp_path / "one.ndjson", GRAPH)
    assert content_hash(read_ndjson(tmp_path / "one.ndjson")) == content_hash(GRAPH)


def test_an_empty_graph_is_two_empty_files_and_git_sees_only_what_it_should(tmp_path):
    write_ndjson_folder(tmp_path, Archive("local", [], []))
    assert [path.stat().st_size for path in (tmp_path / ".khive" / "kg").iterdir()] == [0, 0]
    for name in ("config.toml", "state/db", "kg/remotes/a/meta.json"):
        (tmp_path / ".khive" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / ".khive" / name).touch()
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    seen = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=tmp_path / ".khive", text=True)
    assert seen.split() == [".gitignore", "config.toml", "kg/edges.ndjson", "kg/entities.ndjson"]
    (tmp_path / ".khive" / ".gitignore").write_text("mine")
    write_ndjson_folder(tmp_path / ".khive", GRAPH)
    assert (tmp_path / ".khive" / ".gitignore").read_text() == "mine"


def test_a_bad_weight_stops_the_export_before_any_output(tmp_path):
    with pytest.raises(InvalidInput, match="weight"):
        write_ndjson_folder(tmp_path, replace(GRAPH, edges=[replace(EDGE, weight=2.0)]))
    assert not list(tmp_path.iterdir())


ENTITY = json.dumps({"id": A, "kind": "concept", "name": "A"})
LINK = json.dumps({"edge_id": E, "source": A, "target": B, "relation": "extends"})


def test_reading_passes_over_blank_lines_and_fills_in_the_weight(tmp_path):
    (tmp_path / "a.ndjson").write_text(f"\n{ENTITY}\r\n \n{LINK}")
    read = read_ndjson(tmp_path / "a.ndjson")
    assert (read.edges[0].weight, read.entities[0].created_at, read.lines) == (
        1.0,
        None,
        {"entities": [2], "edges": [4]},
    )


@pytest.mark.parametrize(
    ("bad", "says"),
    [
        ("{", "line 3 is not valid JSON"),
        ("[]", "line 3 must be an object"),
        (ENTITY, "line 3 has the same id as line 1"),
        (ENTITY.replace('"A"', '" "'), "line 3: name must not be blank"),
        (LINK.replace("edge_id", "id"), "line 3: edge_id is missing"),
    ],
)
def test_one_bad_line_refuses_the_file(tmp_path, bad, says):
    (tmp_path / "a.ndjson").write_text(f"{ENTITY}\n\n{bad}\n")
    with pytest.raises(InvalidInput, match=says):
        read_ndjson(tmp_path / "a.ndjson")
