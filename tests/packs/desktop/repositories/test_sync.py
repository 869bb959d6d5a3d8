import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.packs.client import Client, pick
from tests.repositories import Repository, edge, entity, uuid

EMPTY = "sha256:f1c43636bbd9f90df3fa0c2f49077036016ff42d41da8b254f715d5d7f83547a"
ALPHA = "sha256:a81b4a6d8a68a3e50383c3c50e58d678476f652cc753027ea5fed01fa8e00ef9"
A, B, C = entity(1, "A"), entity(2, "B"), entity(3, "C")


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "graph")


def sync(kg, repo, **params):
    return kg("desktop.sync", path=repo.path, **params)


def status(kg, repo, **params):
    return kg("desktop.status", path=repo.path, **params)


def write(kg, repo):
    kg("desktop.export", path=repo.path, format="ndjson")
    return repo.files()


def test_status_compares_by_hash_and_missing_files_count_as_empty(kg, repo):
    assert status(kg, repo) == {"db_hash": EMPTY, "ndjson_hash": EMPTY, "clean": True}
    repo.write_graph([entity(16, "Alpha")])
    (repo.kg / "edges.ndjson").unlink()
    assert status(kg, repo) == {"db_hash": EMPTY, "ndjson_hash": ALPHA, "clean": False}
    assert "edges.ndjson" in kg.refused("desktop.sync", path=repo.path).reason
    (repo.kg / "edges.ndjson").write_text("\n")
    sync(kg, repo, namespace="other")
    assert (status(kg, repo, namespace="other")["db_hash"], status(kg, repo)["db_hash"]) == (ALPHA, EMPTY)


def test_status_says_how_they_differ(kg, repo):
    repo.write_graph([A, B], [edge(9, 1, 2)])
    sync(kg, repo)
    repo.write_graph([C, A | {"tags": ["t"]}], [edge(9, 1, 2)])
    found = status(kg, repo, details=True)["differences"]
    assert sorted(pick(each, "name", "state", "fields") for each in found) == [
        ("A", "changed", ["tags"]),
        ("B", "only_in_store", []),
        ("C", "only_in_files", []),
    ]


def test_another_store_takes_the_files_in_and_writes_the_same_bytes(kg, repo):
    kg("desktop.add_sample")
    written = write(kg, repo)
    (repo.kg / "notes.ndjson").write_text("not read")
    steps = kg.history()
    sync(kg, repo)
    assert kg.history() == steps
    with Client() as other:
        sync(other, repo)
        assert (other.triples(), status(other, repo)["clean"]) == (
            [each for each in kg.triples() if "?" not in each],
            True,
        )
        assert write(other, repo) == written | {".khive/kg/notes.ndjson": b"not read"}


def test_the_files_win_in_one_step_and_notes_stay(kg, repo):
    repo.write_graph([A | {"description": "d", "tags": ["t"], "properties": {"p": 1}}, B, C], [edge(8, 1, 2)])
    sync(kg, repo)
    notes, far = [kg.note("on C", C["id"]), kg.note("on the edge", uuid(8))], kg.entity("Far", namespace="other")
    repo.write_graph([A | {"kind": "paper", "name": "Z"}, B], [edge(9, 1, 2, "links_to")])
    before = kg.contents()
    predicted = sync(kg, repo, dry_run=True)
    assert kg.contents() == before
    assert sync(kg, repo, content_hash=predicted["content_hash"]) == predicted | {"dry_run": False}
    assert predicted["entities"] == {"added": 0, "updated": 1, "unchanged": 1, "deleted": 1}
    assert (predicted["edges"]["deleted"], predicted["notes_on_deleted"]) == (1, 2)
    fields = pick(kg.get(id=A["id"]), "kind", "entity_type", "description", "tags", "properties")
    assert fields == ("document", "paper", None, [], None)
    assert (kg.found("Z"), status(kg, repo)["clean"], kg.get(id=far)["name"]) == (["Z"], True, "Far")
    assert sorted(kg.ids("note")) == sorted(notes)
    assert kg.refused("desktop.sync", path=repo.path, content_hash=EMPTY).details["reason"] == "hash_mismatch"
    kg.undo()
    assert kg.contents() == before


def test_a_note_follows_its_edge_to_a_new_id_and_a_merge_gives_way(kg, repo):
    repo.write_graph([A, B, C], [edge(8, 1, 2)])
    sync(kg, repo)
    note = kg.note("why", uuid(8))
    kg.merge(into_id=A["id"], from_id=C["id"], force=True)
    repo.write_graph([A, B, C], [edge(9, 1, 2)])
    sync(kg, repo)
    assert [e["target_id"] for e in kg.items("edge") if e["source_id"] == note] == [uuid(9)]
    assert (kg.names(), status(kg, repo)["clean"]) == (["A", "B", "C"], True)


@pytest.mark.parametrize(
    ("entities", "edges", "cause"),
    [
        ([A | {"kind": "planet"}], [], "entities.ndjson: line 1: unknown entity kind"),
        ([A, B], [edge(9, 1, 2, "likes")], "edges.ndjson: line 1: unknown relation"),
        ([A | {"name": " "}], [], "blank"),
        ([A | {"created_at": "today"}], [], "not a time"),
        ([A, B], [edge(9, 1, 2, weight=1.5)], "weight"),
        ([B, A], [], "line 2: the lines are not sorted"),
        ([A, B], [edge(8, 2, 1), edge(9, 1, 2)], "not sorted"),
        ([A, A], [], "same id"),
        ([A, B], [edge(9, 1, 2), edge(9, 2, 1)], "same id"),
        ([A, B], [edge(8, 1, 2), edge(9, 1, 2)], "same source"),
        ([A, B], [edge(8, 1, 2, "competes_with"), edge(9, 2, 1, "competes_with")], "same source"),
        ([A | {"keys": ["k"]}, B | {"keys": ["k"]}], [], "same kind and key"),
        ([A], [edge(9, 1, 2)], "is not in entities.ndjson"),
        ([A, B], [edge(9, 1, 2, "owns")], "not allowed"),
        ([A, edge(9, 1, 2)], [], "belongs in edges.ndjson"),
    ],
)
def test_what_sync_refuses(kg, repo, entities, edges, cause):
    kg.entity("Mine")
    repo.write_graph(entities, edges)
    assert cause in kg.refused("desktop.sync", path=repo.path).reason


def test_sync_takes_no_id_from_a_note_or_another_namespace(kg, repo):
    for taken in (kg.note("x"), kg.entity("Far", namespace="other")):
        repo.write_graph([A | {"id": taken}])
        assert kg.refused("desktop.sync", path=repo.path).code == "conflict"


@st.composite
def graphs(draw):
    numbers = sorted(draw(st.sets(st.integers(1, 4))))
    keys, ids = draw(st.permutations("klmn")), draw(st.permutations(range(10, 16)))
    values = st.sampled_from([None, {}, {"p": 1}, {"p": 1.0}, {"p": True}])
    entities = [entity(n, draw(st.sampled_from("XY")), keys=[keys[n - 1]], properties=draw(values)) for n in numbers]
    pairs = [pair for pair in itertools.permutations(numbers, 2) if draw(st.booleans())]
    return entities, [edge(id_, *pair, properties=draw(values)) for id_, pair in zip(ids, pairs, strict=False)]


@settings(max_examples=30)
@given(st.lists(graphs(), min_size=3, max_size=3))
def test_any_sync_leaves_the_store_clean_and_can_be_undone(repo, versions):
    with Client() as kg:
        for entities, edges in versions:
            repo.write_graph(entities, edges)
            before, steps = kg.contents(), kg.history()
            sync(kg, repo)
            assert status(kg, repo)["clean"]
            if kg.history() != steps:
                kg.undo()
                assert kg.contents() == before
                kg.redo()
                assert status(kg, repo)["clean"]


def test_large_files_are_read_in_a_process_of_their_own(kg, repo):
    repo.write_graph([entity(n, "N", description="x" * 1000) for n in range(1, 400)])
    assert (sync(kg, repo)["entities"]["added"], status(kg, repo)["clean"]) == (399, True)


def test_a_read_only_store_can_be_compared_but_not_synced(repo, store_path, store_key):
    repo.write_graph([A])
    with Client(store_path, store_key):
        pass
    with Client(store_path, store_key, read_only=True) as kg:
        assert status(kg, repo)["clean"] is False
        assert "read-only" in kg.refused("desktop.sync", path=repo.path).reason
