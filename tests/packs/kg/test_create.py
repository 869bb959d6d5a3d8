import uuid

import pytest

from tests.packs.client import NO_SUCH_ID, pick

RESERVED = {"khive:secret_gate": 1}


def test_a_new_entity_has_every_field(kg):
    made = kg.create(kind="person", name="Ada", properties={"born": 1815}, tags=["b", "a"])
    assert kg.get(id=made["id"]) == made
    assert uuid.UUID(made.pop("id")).version == 4
    assert made.pop("created_at") == made.pop("updated_at")
    assert made == {
        "namespace": "local",
        "kind": "person",
        "name": "Ada",
        "properties": {"born": 1815},
        "tags": ["b", "a"],
        "aliases": [],
        "keys": [],
        "version": 1,
        **dict.fromkeys(["entity_type", "description", "deleted_at", "merged_into", "merge_event_id", "content_ref"]),
    }


def test_a_new_note_has_every_field_and_keeps_its_tags_in_its_properties(kg):
    made = kg.create(kind="note", content="x", properties={"tags": ["lost"], "k": 1}, tags=["kept"], salience=1)
    assert made.pop("created_at") == made.pop("updated_at")
    assert [event["target_id"] for event in kg.events("note_created")] == [made.pop("id")]
    assert made == {
        "namespace": "local",
        "kind": "observation",
        "status": "active",
        "content": "x",
        "salience": 1.0,
        "properties": {"tags": ["kept"], "k": 1},
        "version": 1,
        **dict.fromkeys(["name", "decay_factor", "expires_at", "key", "deleted_at"]),
    }


def test_a_status_in_a_notes_properties_shows_as_its_status(kg):
    made = kg.create(kind="question", content="x", properties={"status": "answered"})
    assert pick(made, "status", "lifecycle") == ("answered", "active")


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ({"kind": " Researcher "}, ("person", None)),
        ({"kind": "entity", "entity_kind": "svc"}, ("service", None)),
        ({"kind": "paper"}, ("document", "paper")),
        ({"kind": "lab"}, ("org", "research_lab")),
        ({"kind": "tool"}, ("resource", None)),
        ({"kind": "project", "entity_type": "tool"}, ("project", "tool")),
        ({"kind": "concept", "entity_type": " _Math -- Op_ "}, ("concept", "mathematical_operation")),
    ],
)
def test_kinds_and_subtypes_are_stored_canonically(kg, given, stored):
    assert pick(kg.create(name="A", **given), "kind", "entity_type") == stored


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"name": "A"}, "kind is required"),
        ({"kind": "planet", "name": "A"}, "concept, document"),
        ({"kind": "entity", "name": "A"}, "specific kind"),
        ({"kind": "person", "entity_kind": "org", "name": "A"}, "contradicts"),
        ({"kind": "event"}, "not events"),
        ({"kind": "person"}, "name must not be blank"),
        ({"kind": "person", "name": " \n"}, "name must not be blank"),
        ({"kind": "person", "name": 5}, "name: input should be a valid string"),
        ({"kind": "person", "name": "A", "content": "x"}, "content does not apply"),
        ({"kind": "person", "name": "A", "properties": RESERVED}, "reserved"),
        ({"kind": "concept", "name": "A", "entity_type": "thing"}, "valid: algorithm"),
        ({"kind": "concept", "name": "A", "entity_type": "book"}, "belongs to document"),
        ({"kind": "obs", "content": "x"}, "observation, insight"),
        ({"kind": "note"}, "content must not be blank"),
        ({"kind": "note", "content": "x", "salience": 1.1}, "salience"),
        ({"kind": "note", "content": "x", "properties": RESERVED}, "reserved"),
        ({"kind": "note", "content": "xy", "embedding_content": "xy"}, "embedding_content"),
        ({"kind": "note", "content": "xy", "embedding_content": "y"}, "embedding_content"),
        ({"items": [{"kind": "person", "name": "A"}] * 1001}, "at most 1000"),
    ],
)
def test_what_create_refuses(kg, given, cause):
    error = kg.refused("create", **given)
    assert error.code == "invalid_input"
    assert cause in error.reason


def test_all_that_a_note_annotates_is_checked_before_anything_is_written(kg):
    a, b = kg.entities("A", "B")
    targets = [a, kg.edge(a, "extends", b), kg.note("x"), kg.events("note_created")[0]["id"]]
    assert kg.refused("create", kind="note", content="y", annotates=[*targets, NO_SUCH_ID]).code == "not_found"
    note = kg.note("y", *targets, a[:8])
    assert [pick(row, "relation", "id") for row in kg.neighbors(id=note)] == [("annotates", end) for end in targets]


def test_a_failed_edge_does_not_undo_its_entity(kg):
    base = kg.entity("Base")
    made = kg.create(kind="concept", name="A", edges=[{"target_id": base, "relation": r} for r in ("owns", "extends")])
    assert [error["index"] for error in made["edge_errors"]] == [0]
    assert kg.triples() == [("A", "extends", "Base")]


def test_look_alikes_are_reported_unless_that_is_skipped(kg):
    first = kg.entity("Ada Lovelace", "person")
    assert "similar_existing" not in kg.create(kind="project", name="Lovelace")
    assert [each["id"] for each in kg.create(kind="person", name="lovelace")["similar_existing"]] == [first]
    assert "similar_existing" not in kg.create(kind="person", name="Ada", skip_dedup_check=True)


def test_a_bulk_create_is_all_or_nothing_unless_told_otherwise(kg):
    items = [{"kind": "person", "name": "A"}, {"kind": "person", "name": " "}, 7, {"kind": "note", "content": "x"}]
    assert "items[1]" in kg.refused("create", items=items[:2]).reason
    reply = kg.create(items=items, atomic=False)
    assert pick(reply, "attempted", "created", "skipped", "failed") == (4, 2, 0, 2)
    assert [pick(entry, "index", "ok") for entry in reply["results"]] == list(enumerate([True, False, False, True]))
    assert kg.names() == ["A"]


def test_a_successor_does_not_inherit_the_annotations_of_the_note_that_it_supersedes(kg):
    old, new = kg.note("old", about := kg.entity("A")), kg.note("new", kind=" Insight ")
    kg.edge(new, "supersedes", old)
    assert [row["id"] for row in kg.neighbors(id=about)] == [row["id"] for row in kg.neighbors(id=new)] == [old]
