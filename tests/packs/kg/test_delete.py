import pytest

from tests.packs.client import pick


def stored_ids(kg):
    return {row["id"] for row in kg.contents().values()}


def test_a_soft_delete_keeps_the_edges_and_restore_brings_all_of_it_back(kg):
    a, b = kg.entity("A", namespace="other"), kg.entity("B")
    edge = kg.edge(a, "extends", b)
    note = kg.note("x", edge)
    before = kg.contents()
    assert kg.delete(id="a") == {"deleted": True, "id": a}
    assert (kg.neighbors(id=b), kg.get(id=edge)["deleted_at"]) == ([], None)
    assert kg.refused("delete", id=a).code == "not_found"
    for record in (edge, note):
        kg.delete(id=record)
    assert kg.get(id=note, include_deleted=True)["status"] == "deleted"
    assert [len(kg.events(f"{substrate}_deleted")) for substrate in ("entity", "edge", "note")] == [1, 1, 1]
    assert [kg.restore(id=record)["restored"] for record in (a, edge, note, b)] == [True, True, True, False]
    assert kg.contents() == before


def test_a_hard_delete_takes_every_edge_and_the_ties_to_them_and_leaves_the_notes(kg):
    a, b = kg.entities("A", "B")
    edge = kg.edge(a, "extends", b, namespace="other")
    first = kg.note("on the edge", edge)
    second = kg.note("on the first note's tie", *kg.ids("edge", source_id=first))
    kg.delete(id=kg.edge(b, "enables", a))
    kg.delete(id=a)
    kg.delete(id=a, hard=True)
    assert stored_ids(kg) == {b, first, second}
    assert kg.refused("restore", id=a).code == "not_found"


@pytest.mark.parametrize(
    ("kind", "relation", "warning"),
    [
        ("document", "derived_from", "provenance_loss"),
        ("document", "supersedes", "replacement_lineage_loss"),
        ("document", "precedes", "temporal_sequence_loss"),
        ("concept", "supports", "evidential_link_loss"),
        ("concept", "refutes", "evidential_link_loss"),
    ],
)
def test_a_hard_delete_records_the_lineage_that_it_loses(kg, kind, relation, warning):
    a, b = kg.entities("A", "B", kind=kind)
    edge = kg.edge(a, relation, b)
    kg.edge(a, "links_to", b)
    kg.delete(id=b, hard=True)
    (event,) = kg.events("audit", observed=[b], verb="delete")
    assert event["payload"] == {
        "severity": "warning",
        "warning": warning,
        "deleted_id": b,
        "relation": relation,
        "edge_count": 1,
        "edges": [{"id": edge, "namespace": "local", "source_id": a, "target_id": b, "deleted_at": None}],
    }


def test_an_event_cannot_be_deleted_and_a_kind_must_match(kg):
    a = kg.entity("A")
    assert kg.refused("delete", id=kg.events("entity_created")[0]["id"]).code == "invalid_input"
    assert pick(kg.refused("delete", id=a, kind="note").to_wire(), "kind", "code") == ("not_found", "not_found")


def test_a_loss_counts_every_edge_of_its_relation_deleted_or_of_another_namespace(kg):
    claim, a, b = kg.entities("Claim", "A", "B")
    kg.delete(id=kg.edge(a, "supports", claim))
    kg.edge(b, "supports", claim, namespace="other")
    kg.edge(a, "refutes", claim)
    kg.delete(id=claim, hard=True)
    losses = [event["payload"] for event in kg.events("audit", observed=[claim], verb="delete")]
    assert [pick(loss, "relation", "edge_count") for loss in losses] == [("supports", 2), ("refutes", 1)]
    assert [(e["namespace"], bool(e["deleted_at"])) for e in losses[0]["edges"]] == [("local", True), ("other", False)]


def test_a_hard_delete_of_an_edge_or_a_note_frees_its_place_and_leaves_the_rest(kg):
    a, b = kg.entities("A", "B")
    kept, gone = kg.note("kept", edge := kg.edge(a, "extends", b)), kg.note("gone", a)
    for record in (edge, gone):
        assert kg.delete(id=record, hard=True) == {"deleted": True, "id": record}
    assert (stored_ids(kg), kg.found("gone", "note")) == ({a, b, kept}, [])
    assert kg.edge(a, "extends", b) != edge
