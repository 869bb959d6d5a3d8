import pytest

from khive_desktop.store import transaction
from tests.packs.client import pick

ENTITY = {"description": "d", "entity_type": "theory", "tags": ["t"], "properties": {"a": {"x": 1}, "b": 2}}
NOTE = {"name": "n", "salience": 0.5, "properties": {"a": 1, "tags": ["t"]}}


@pytest.fixture
def records(kg):
    a, b = kg.entity("A", **ENTITY), kg.entity("B")
    edge = kg.edge(a, "extends", b, weight=0.5, metadata={"a": 1})
    proposal, event = kg.proposal({"kind": "compound", "steps": []}), kg.events("link_created")[0]["id"]
    return {"entity": a, "note": kg.note("text", **NOTE), "edge": edge, "proposal": proposal, "event": event}


@pytest.mark.parametrize(
    ("record", "patch", "changes"),
    [
        ("entity", {"description": None, "entity_type": None}, {"description": None, "entity_type": None}),
        ("entity", {"tags": None, "properties": None, "add_aliases": None, "remove_aliases": None}, {}),
        ("entity", {"entity_type": "Algo", "tags": []}, {"entity_type": "algorithm", "tags": []}),
        ("entity", {"properties": {"a": {"y": 1}, "c": None}}, {"properties": {"a": {"y": 1}, "b": 2, "c": None}}),
        ("entity", {"properties": {"c": 3}, "remove_properties": ["a", "c", "z"]}, {"properties": {"b": 2}}),
        ("entity", {"name": "Z", "keep_old_name": False}, {"name": "Z"}),
        ("note", {"name": None, "salience": None, "content": None}, {"name": None, "salience": None}),
        ("note", {"content": "new", "decay_factor": 2}, {"content": "new", "decay_factor": 2.0}),
        ("note", {"name": "m", "salience": 0}, {"name": "m", "salience": 0.0}),
        (
            "note",
            {"tags": None, "properties": {"b": 2}, "remove_properties": ["a"]},
            {"properties": {"b": 2, "tags": ["t"]}},
        ),
        ("note", {"tags": []}, {"properties": {"a": 1, "tags": []}}),
        ("edge", {"relation": None, "weight": None, "properties": None}, {}),
        ("edge", {"relation": "Part-Of", "weight": 0}, {"relation": "part_of", "weight": 0.0}),
        ("edge", {"properties": {"b": 2}}, {"metadata": {"b": 2}}),
    ],
)
def test_a_patch_changes_these_fields_and_no_others(kg, records, record, patch, changes):
    before = kg.get(id=records[record])
    after = kg.update(id=records[record], kind=record, **patch)
    assert kg.get(id=records[record]).items() >= after.items()
    assert after.pop("updated_at") > before["updated_at"]
    assert after.pop("version", 2) == 2
    assert {name: value for name, value in after.items() if value != before[name]} == changes
    (event,) = kg.events(f"{record}_updated")
    assert set(event["payload"]["changed_fields"]) == {name.replace("metadata", "properties") for name in changes}


@pytest.mark.parametrize(
    ("record", "patch", "code", "cause"),
    [
        ("entity", {"name": " "}, "invalid_input", "blank"),
        ("entity", {"name": None}, "invalid_input", "blank"),
        ("entity", {"content": "x"}, "invalid_input", "valid: name"),
        ("entity", {"entity_type": "book"}, "invalid_input", "belongs to document"),
        ("entity", {"properties": {"khive:secret_gate": 1}}, "invalid_input", "reserved"),
        ("entity", {"add_aliases": ["x"], "remove_aliases": ["x"]}, "invalid_input", "both"),
        ("entity", {"add_aliases": ["é" * 257]}, "invalid_input", "512"),
        ("entity", {"add_aliases": ["a\0"]}, "invalid_input", "NUL"),
        ("entity", {"add_aliases": [""]}, "invalid_input", "1 to 512"),
        ("entity", {"expected_version": 2}, "conflict", "version 1"),
        ("entity", {"kind": "person"}, "not_found", "person"),
        ("note", {"kind": "entity"}, "not_found", "entity"),
        ("note", {"description": "x"}, "invalid_input", "valid: name"),
        ("note", {"decay_factor": -1}, "invalid_input", "decay_factor"),
        ("note", {"salience": 2}, "invalid_input", "salience"),
        ("note", {"expected_version": 0}, "conflict", "version 1"),
        ("note", {"properties": {"khive:secret_gate": 1}}, "invalid_input", "reserved"),
        ("edge", {"weight": 1.5}, "invalid_input", "weight"),
        ("edge", {"name": "x"}, "invalid_input", "valid: relation"),
        ("edge", {"relation": "owns"}, "invalid_input", "not allowed"),
        ("edge", {"properties": {"optional": 1}}, "invalid_input", "optional"),
        ("proposal", {}, "invalid_input", "cannot be changed"),
        ("event", {}, "invalid_input", "cannot be changed"),
    ],
)
def test_what_update_refuses(kg, records, record, patch, code, cause):
    error = kg.refused("update", id=records[record], **patch)
    assert error.code == code
    assert cause in error.reason


def aliases(entity):
    return [pick(entry, "alias", "origin") for entry in entity["aliases"]]


def test_a_rename_keeps_the_old_name_and_only_a_callers_aliases_can_be_removed(kg):
    a = kg.entity("Old")
    renamed = kg.update(id="old", name="New", add_aliases=["Z", "A", "A", "New"], expected_version=1)
    assert (aliases(renamed), renamed["not_stored"]) == ([("A", "caller"), ("Old", "rename"), ("Z", "caller")], ["New"])
    assert pick(kg.events("entity_updated")[0]["payload"], "id", "previous_name", "name") == (a, "Old", "New")
    again = kg.update(id=a, name="A", remove_aliases=["Old", "Z"])
    assert (aliases(again), again["not_removed"]) == ([("New", "rename"), ("Old", "rename")], ["Old"])


def test_updated_at_moves_forward_when_the_clock_goes_back(kg, monkeypatch):
    made = kg.create(kind="concept", name="A")
    monkeypatch.setattr(transaction, "now_micros", lambda: 0)
    assert kg.update(id="A", name="B")["updated_at"] > made["updated_at"]


def test_a_change_of_relation_meets_the_edge_that_has_that_key(kg):
    low, high = sorted(kg.entities("A", "B"))
    first, second = kg.edge(high, "extends", low), kg.edge(high, "enables", low)
    assert kg.refused("update", id=first, relation="enables").code == "conflict"
    assert pick(kg.update(id=first, relation="competes_with"), "source_id", "target_id") == (low, high)
    kg.delete(id=first)
    untouched = kg.update(id=second, relation="competes_with", weight=0.1)
    assert (untouched["id"], untouched["weight"], bool(untouched["deleted_at"])) == (first, 1.0, True)
    assert kg.ids("edge") == []


def test_the_metadata_must_suit_the_relation_that_the_edge_ends_up_with(kg):
    a, b = kg.entities("A", "B", kind="project")
    edge = kg.edge(a, "depends_on", b)
    assert "depends_on only" in kg.refused("update", id=edge, relation="precedes").reason
    assert kg.update(id=edge, relation="precedes", properties={})["relation"] == "precedes"


def test_a_decay_factor_is_cleared_and_new_content_is_found_at_once(kg):
    kg.update(id=(note := kg.note("ebb")), decay_factor=1)
    assert kg.update(id=note, content="flood", decay_factor=None)["decay_factor"] is None
    assert (kg.found("ebb", "note"), kg.found("flood", "note")) == ([], ["flood"])
