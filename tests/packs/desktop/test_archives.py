import json
import os

import pytest

from tests.packs.client import Client, pick

A, B, C, E, F = (f"0000000{digit}-0000-4000-8000-000000000000" for digit in "abcef")
TIMES = {"created_at": "2026-03-01T09:00:00+01:00", "updated_at": "2026-03-02T10:15:00.250731Z"}
TIDE = {"id": A, "kind": "concept", "name": "Tide", "description": "d", "tags": ["t"], "keys": ["k"]} | TIMES
MOON = {"id": B, "kind": "concept", "name": "Moon"}
EDGE = {"edge_id": E, "source": A, "target": B, "relation": "extends", "weight": 0.5} | TIMES


@pytest.fixture
def archive(tmp_path):
    def write(entities=(TIDE, MOON), edges=(EDGE,)):
        head = {"format": "khive-kg", "version": "0.1", "namespace": "elsewhere", "exported_at": TIMES["created_at"]}
        (path := tmp_path / "in.json").write_text(json.dumps(head | {"entities": entities, "edges": edges}))
        return str(path)

    return write


def exported(kg, path):
    kg("desktop.export", path=str(path))
    return pick(json.loads(path.read_text("utf-8")), "entities", "edges")


def causes(report):
    return [edge["cause"] for edge in report["archives"][0]["skipped_edges"]]


def test_ids_and_times_are_kept_and_the_caller_chooses_the_namespace(kg, archive):
    predicted = kg.take(archive(), dry_run=True)
    assert kg.contents() == {}
    assert kg.take(archive()) == predicted
    assert pick(predicted["archives"][0], "entities_inserted", "entities_imported", "edges_inserted") == (2, 2, 1)
    wanted = ("local", "2026-03-01T08:00:00.000000Z", TIMES["updated_at"])
    assert {pick(kg.get(id=id_), "namespace", "created_at", "updated_at") for id_ in (A, E)} == {wanted}
    assert kg.found("tide") == ["Tide"]


def test_an_export_comes_back_the_same(kg, archive, tmp_path):
    kg("desktop.add_sample")
    kg.take(archive())
    kg.update(id=A, name="Ebb")
    first = exported(kg, tmp_path / "first.json")
    with Client() as other:
        other.take(tmp_path / "first.json")
        assert (other.names(), exported(other, tmp_path / "second.json")) == (kg.names(), first)
    steps = kg.history()
    assert kg.take(tmp_path / "first.json", on_conflict="update")["entities"]["unchanged"] == len(first[0])
    assert kg.history() == steps


def test_an_export_counts_what_it_leaves_out(kg, tmp_path):
    a, b, gone = kg.entities("A", "B", "Gone")
    for target in (b, gone, kg.entity("Far", namespace="other")):
        kg.edge(a, "extends", target)
    kg.note("x", a)
    kg.delete(id=gone)
    reply = kg("desktop.export", path=str(tmp_path / "out.json"))
    assert pick(reply, "entities", "edges", "left_out") == (2, 1, {"edges": 2, "notes": 1, "entities": 1})


def test_an_export_replaces_nothing_but_an_ordinary_file(kg, store_path, tmp_path):
    (tmp_path / "link.json").symlink_to(store_path)
    os.mkfifo(tmp_path / "pipe.json")
    names = ("link.json", "pipe.json", "no/folder.json", "a\0.json", "x" * 5000, ".")
    for path in (store_path, f"{store_path}-wal", *(tmp_path / name for name in names)):
        assert kg.refused("desktop.export", path=str(path), format="khive-kg").code == "invalid_input"
    assert ".json" in kg.refused("desktop.export", path=str(tmp_path / "out.txt")).reason
    assert (tmp_path / "pipe.json").is_fifo()


@pytest.mark.parametrize(
    ("entities", "edges", "cause"),
    [
        ([MOON | {"kind": "planet"}], [], "entities[0]: unknown entity kind"),
        ([TIDE, MOON], [EDGE | {"relation": "likes"}], "edges[0]: unknown relation"),
        ([TIDE, MOON], [EDGE | {"properties": {"optional": 1}}], "optional"),
        ([TIDE | {"kind": "doc"}, MOON | {"kind": "document", "keys": ["k"]}], [], "key 'k'"),
    ],
)
def test_what_is_refused_even_by_force(kg, archive, entities, edges, cause):
    assert cause in kg.refused("desktop.import", paths=[archive(entities, edges)], force=True).reason


def test_unknown_kinds_can_be_kept_with_one_warning_each(kg, archive):
    report = kg.take(archive([each | {"kind": "Planet"} for each in (TIDE, MOON)], []), keep_unknown_kinds=True)
    assert (len(report["archives"][0]["warnings"]), kg.get(id=A)["kind"]) == (1, "Planet")


def test_force_skips_and_reports_broken_edges(kg, archive):
    broken = [{"source": C, "target": F}, {"target": C}, {"target": A}, {"relation": "owns"}]
    path = archive(edges=[EDGE, *({"source": A, "target": B, "relation": "enables", "weight": 1} | b for b in broken)])
    assert "edges[1]" in kg.refused("desktop.import", paths=[path]).reason
    report = kg.take(path, force=True)
    assert causes(report) == ["missing_source", "missing_target", "endpoint_contract", "endpoint_contract"]
    assert "not allowed" in report["archives"][0]["skipped_edges"][3]["error"]
    assert kg.ids("edge") == [E]


def test_what_is_stored_already_is_refused_skipped_or_patched(kg, archive):
    kg.take(archive([TIDE | {"properties": {"a": 1, "b": 1}}, MOON]))
    patch = {"name": "Ebb", "description": "", "tags": [], "keys": ["k2"], "properties": {"b": 2}}
    later = {"created_at": "2030-01-01T00:00:00Z"}
    path = archive([TIDE | patch | later], [EDGE | later | {"weight": 1}])
    assert kg.refused("desktop.import", paths=[path]).code == "conflict"
    assert causes(kg.take(path, on_conflict="skip")) == ["skipped_record"]
    assert pick(kg.take(path, on_conflict="update")["archives"][0], "entities_updated", "edges_updated") == (1, 1)
    entity, edge = kg.get(id=A), kg.get(id=E)
    assert pick(entity, *patch) == ("Ebb", "d", ["t"], ["k", "k2"], {"a": 1, "b": 2})
    assert (entity["created_at"][:4], edge["created_at"][:4], edge["weight"]) == ("2026", "2026", 1.0)
    assert causes(kg.take(archive([], [EDGE]), on_conflict="skip")) == ["existing_edge"]


def test_what_even_an_update_refuses(kg, archive):
    kg.take(archive())
    unstorable = [MOON | {"id": kg.note("x")}, MOON | {"id": C, "keys": ["k"]}]
    for entities, edges in [
        *(([entity], []) for entity in (*unstorable, TIDE | {"kind": "person"})),
        ([], [EDGE | {"source": B, "target": A}]),
        ([], [EDGE | {"edge_id": F}]),
    ]:
        assert kg.refused("desktop.import", paths=[archive(entities, edges)], on_conflict="update").code == "conflict"
    assert kg.take(archive(unstorable, []), on_conflict="skip")["entities"]["skipped"] == 2


@pytest.mark.parametrize("merge", [True, False])
def test_an_update_brings_back_nothing_that_was_merged_or_deleted(kg, archive, merge):
    kg.take(archive())
    kg.merge(into_id=A, from_id=B, force=True) if merge else kg.delete(id=B)
    report = kg.take(archive(), on_conflict="update")
    assert (report["entities"]["skipped"], report["edges"]["skipped"], kg.names()) == (1, 1, ["Tide"])


def test_a_key_has_one_live_holder_and_moves_with_a_merge(kg, archive):
    kg.take(archive())
    kg.delete(id=A)
    kg.take(archive([TIDE | {"id": C}], []))
    assert kg.refused("restore", id=A).details["holder"] == C
    assert kg.refused("desktop.undo", step=2).details["step"] == 3
    kg.merge(into_id=B, from_id=C, force=True)
    assert kg.refused("restore", id=A).details["holder"] == B
    kg.undo()
    assert kg.refused("restore", id=A).details["holder"] == C


def test_a_table_of_edges_may_name_the_entities_of_an_archive_imported_with_it(kg, archive, tmp_path):
    (table := tmp_path / "more.csv").write_text(f"source,target,relation\n{B},{A},enables\n")
    kg.take(table, archive())
    assert kg.triples() == [("Moon", "enables", "Tide"), ("Tide", "extends", "Moon")]


def test_symmetric_edges_are_put_in_order_and_nothing_else_is_filled_in(kg, archive):
    projects = [{"id": id_, "kind": "project", "name": id_, "entity_type": "My Own"} for id_ in (A, B)]
    edges = [{"source": B, "target": A, "relation": name, "weight": 1} for name in ("competes_with", "depends_on")]
    assert "skipped_edges" not in kg.take(archive(projects, edges), namespace="lab")["archives"][0]
    stored = sorted(pick(edge, "relation", "source_id", "metadata") for edge in kg.items("edge", namespace="lab"))
    assert stored == [("competes_with", A, None), ("depends_on", B, None)]
    assert pick(kg.get(id=A), "entity_type", "namespace") == ("My Own", "lab")


def test_a_dry_run_gives_the_same_refusal_and_a_workspace_needs_its_version(kg, archive):
    paths = [archive([TIDE, MOON | {"kind": "workspace"}], [])]
    reason = kg.refused("desktop.import", paths=paths).reason
    assert ("schema_version" in reason, kg.refused("desktop.import", paths=paths, dry_run=True).reason) == (
        True,
        reason,
    )
