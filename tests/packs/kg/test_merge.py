from itertools import pairwise

import pytest

from khive_desktop import EndpointRule, Pack
from khive_desktop.model.merging import failed_guard, merged_note
from khive_desktop.model.records import Entity, Note
from khive_desktop.model.time import iso_to_micros
from khive_desktop.packs.kg import rewiring
from khive_desktop.store.tables import ENTITIES, NOTES
from tests.packs.client import Client, pick

OURS, THEIRS = {"a": 1, "deep": {"x": [1]}}, {"a": 2, "b": 3, "deep": {"x": [2], "y": 4}}


@pytest.fixture
def pair(kg):
    into = kg.entity("Tide", description="ours", properties=OURS, tags=["z", "a"], entity_type="theory")
    duplicate = kg.entity("Tides", description="theirs", properties=THEIRS, tags=["A", "a", "b"], entity_type="metric")
    return {"into_id": into, "from_id": duplicate}


def preimage(kg, edge_id):
    edge = kg.get(id=edge_id, include_deleted=True)
    times = {name: edge[name] and iso_to_micros(edge[name]) for name in ("created_at", "updated_at", "deleted_at")}
    kept = ("id", "namespace", "source_id", "target_id", "relation", "weight", "target_backend", "metadata")
    return {name: edge[name] for name in kept} | times


@pytest.mark.parametrize(
    ("strategy", "name", "alias", "properties", "gained"),
    [
        ("prefer_into", "Tide", "Tides", OURS | {"b": 3}, 1),
        ("prefer_from", "Tides", "Tide", THEIRS, 1),
        ("union", "Tide", "Tides", {"a": 1, "b": 3, "deep": {"x": [1], "y": 4}}, 2),
    ],
)
def test_the_strategy_governs_name_and_properties(kg, pair, strategy, name, alias, properties, gained):
    summary = kg.merge(**pair, strategy=strategy)
    assert pick(summary, "kept_id", "removed_id", "dry_run") == (*pair.values(), False)
    assert pick(summary, "properties_merged", "tags_unioned", "content_appended") == (gained, 2, True)
    merged = kg.get(id=pair["into_id"])
    assert pick(merged, "name", "properties", "aliases") == (name, properties, [{"alias": alias, "origin": "merge"}])
    assert pick(merged, "tags", "entity_type", "version") == (["z", "a", "A", "b"], "theory", 2)


@pytest.mark.parametrize(
    ("strategy", "ours", "theirs", "merged"),
    [
        ("append", "same", "same", "same"),
        ("append", "a", "", "a"),
        ("append", None, "b", "b"),
        ("prefer_into", None, "b", None),
        ("prefer_from", "a", None, None),
    ],
)
def test_the_content_strategy_governs_the_description(kg, strategy, ours, theirs, merged):
    a, b = (kg.entity("A", description=text) for text in (ours, theirs))
    summary = kg.merge(winner_id=a, loser_id=b, content_strategy=strategy)
    assert kg.get(id=a)["description"] == merged
    assert summary["content_appended"] == (strategy == "append" and merged != ours)


def test_notes_merge_with_a_history_and_without_uniting_their_tags(kg):
    a, b = kg.note("one", tags=["a"], salience=0.2), kg.note("two", name="Named", tags=["b"], salience=0.7)
    kg.update(id=b, decay_factor=3)
    assert kg.merge(target_id=a, source_id=b, kind="observation")["tags_unioned"] == 0
    merged = kg.get(id=a)
    assert pick(merged, "name", "content", "salience", "decay_factor") == ("Named", "one\n\n---\n\ntwo", 0.7, None)
    (entry,) = merged["properties"].pop("_merge_history")
    assert isinstance(entry.pop("merged_at"), int)
    assert entry == {"merged_from": b, "strategy": "PreferInto", "content_strategy": "Append"}
    assert (merged["properties"], kg.get(id=b, include_deleted=True)["status"]) == ({"tags": ["a"]}, "deleted")
    assert [hit["id"] for hit in kg.search(kind="note", query="two")] == [kg.events("note_merged")[0]["target_id"]]


@pytest.mark.parametrize(
    ("other", "guard", "compared"),
    [
        ({"name": "Moon", "kind": "person"}, "entity_kind", ["concept", "person"]),
        ({"name": "Moon", "properties": {"projects": ["y"]}}, "name_similarity", ["Tide", "Moon"]),
        ({"name": "Tide", "properties": {"projects": ["y"]}}, "project_compatibility", [["x"], ["y"]]),
    ],
)
def test_the_guards_in_order_and_which_of_them_force_skips(kg, other, guard, compared):
    pair = {"into_id": kg.entity("Tide", properties={"projects": ["x"]}), "from_id": kg.entity(**other)}
    for dry_run in (False, True):
        error = kg.refused("merge", **pair, dry_run=dry_run)
        assert (error.code, *pick(error.details, "guard", "compared")) == ("conflict", guard, compared)
    if guard == "entity_kind":
        kg.refused("merge", **pair, force=True)
    else:
        assert kg.merge(**pair, force=True)["removed_id"] == pair["from_id"]
        assert kg.events("entity_merged")[0]["payload"]["force"] is True


@pytest.mark.parametrize("projects", [[" X ", "y"], [], "y"])
def test_projects_that_overlap_or_are_no_list_pass(kg, projects):
    a, b = (kg.entity("Tide", properties={"projects": listed}) for listed in (["x"], projects))
    assert kg.merge(into_id=a, from_id=b)["removed_id"] == b


def test_what_can_never_be_merged(kg, pair):
    a, b = pair.values()
    kg.delete(id=(deleted := kg.entity("Tide")))
    for other, code in [
        (a, "invalid_input"),
        (kg.note("Tide"), "invalid_input"),
        (kg.edge(a, "extends", b), "invalid_input"),
        (kg.events("entity_created")[0]["id"], "invalid_input"),
        (deleted, "not_found"),
        (kg.entity("Tide", namespace="other"), "namespace_mismatch"),
    ]:
        assert kg.refused("merge", into_id=a, from_id=other, force=True).code == code
    assert kg.refused("merge", **pair, kind="person").code == "invalid_input"


def test_edges_move_or_are_dropped_with_their_preimages_and_a_dry_run_predicts_it(kg, pair):
    a, b = pair.values()
    moon, sun = kg.entities("Moon", "Sun")
    loop, twin = kg.edge(b, "extends", a), kg.edge(a, "extends", moon, weight=0.1)
    repeated, moved = kg.edge(b, "extends", moon), kg.edge(sun, "enables", b, weight=0.3, namespace="other")
    kg.delete(id=(hidden := kg.edge(b, "competes_with", sun)))
    kg.delete(id=sun)
    ties = [kg.ids("edge", source_id=kg.note("x", edge))[0] for edge in (loop, repeated)]
    wanted = {
        "edges_rewired": 3,
        "edges_self_loop_dropped": 1,
        "edges_contract_skipped": 0,
        "self_loop_edge_preimages": [preimage(kg, loop)],
        "self_loop_incident_edge_preimages": [preimage(kg, ties[0])],
        "contract_drop_edge_preimages": [],
        "contract_drop_incident_edge_preimages": [],
        "edge_conflict_preimages": [
            {"surviving_edge_id": twin, "dropped_edge": preimage(kg, repeated)}
            | {"incident_edge_preimages": [preimage(kg, ties[1])]}
        ],
    }
    before, untouched = kg.contents(), kg.get(id=twin)
    predicted = kg.merge(**pair, dry_run=True)
    assert (kg.contents(), kg.events("entity_merged"), kg.found("tides")[0]) == (before, [], "Tides")
    assert kg.merge(**pair, reason="same thing") == predicted | {"dry_run": False}
    assert predicted.items() >= wanted.items()
    (event,) = kg.events("entity_merged")
    facts = {"policy": "prefer_into", "content_strategy": "append", "reason": "same thing"}
    assert (event["target_id"], event["payload"]) == (a, pair | facts | wanted)
    assert (kg.ids("edge"), kg.get(id=twin)) == ([twin], untouched)
    assert pick(kg.get(id=moved), "source_id", "target_id", "weight") == (sun, a, 0.3)
    assert pick(preimage(kg, hidden), "source_id", "target_id") == tuple(sorted([a, sun]))


def test_an_edge_that_the_survivor_may_not_have_is_dropped():
    class Citing(Pack):
        name = "citing"
        intentionally_verbless = True
        endpoint_rules = (EndpointRule("extends", "document/paper", "concept"),)

    with Client(packs=["kg", Citing]) as kg:
        book, paper = kg.entity("Tides", "document"), kg.entity("Tides", "paper")
        dropped = preimage(kg, kg.edge(paper, "extends", kg.entity("Moon")))
        summary = kg.merge(into_id=book, from_id=paper)
        assert pick(summary, "edges_contract_skipped", "contract_drop_edge_preimages") == (1, [dropped])
        assert kg.ids("edge") == []


def test_a_live_edge_never_vanishes_behind_a_deleted_twin(kg, pair):
    moon = kg.entity("Moon")
    kg.delete(id=(twin := kg.edge(pair["into_id"], "extends", moon)))
    kg.edge(pair["from_id"], "extends", moon)
    assert "incident_edge_preimages" not in kg.merge(**pair)["edge_conflict_preimages"][0]
    assert kg.ids("edge") == [twin]


def test_a_merged_id_leads_to_the_last_survivor_and_cannot_be_restored(kg, pair):
    a, b = pair.values()
    kg.merge(**pair)
    kg.merge(into_id=(last := kg.entity("Tide tables")), from_id=a)
    assert pick(kg.get(id=b), "id", "redirected_from") == (last, [b, a])
    tombstone = kg.get(id=b, include_deleted=True)
    assert pick(tombstone, "merged_into", "merge_event_id") == (a, kg.events("entity_merged")[0]["id"])
    assert (kg.found("tides"), kg.get(id="Tides")["id"]) == (["Tide tables"], last)
    assert a in kg.refused("restore", id=b).reason


def test_a_merge_over_its_budget_is_refused_whole(kg, pair, monkeypatch):
    for name in "AB":
        kg.edge(pair["from_id"], "extends", kg.entity(name))
    budget = kg.merge(**pair, dry_run=True)["tx_budget"]
    assert pick(budget, "rows_charged", "max_rows", "max_bytes") == (4, 50_000, 32 * 2**20)
    for limit, charged in (("MAX_ROWS", "rows_charged"), ("MAX_BYTES", "bytes_charged")):
        with monkeypatch.context() as patched:
            patched.setattr(rewiring, limit, budget[charged] - 1)
            assert kg.refused("merge", **pair).details["reason"] == "merge_too_large"


def test_the_case_of_any_letter_is_ignored_in_projects():
    a, b = (Entity(0, "", "", "", "Tide", 0, 0, properties={"projects": [name]}) for name in ("Été", "été"))
    assert failed_guard(a, b) is None


def test_the_survivor_keeps_its_age_and_gains_the_aliases_and_the_edges_as_they_are(kg, pair):
    a, b = pair.values()
    kg.update(id=b, add_aliases=["Ebb", "Tide"])
    edge, born = kg.get(id=kg.edge(b, "extends", kg.entity("Moon"), metadata={"k": 1})), kg.get(id=a)["created_at"]
    assert "id" not in kg.merge(**pair)
    merged, moved = kg.get(id=a), kg.get(id=edge["id"])
    assert pick(merged, "created_at", "aliases") == (born, [{"alias": n, "origin": "merge"} for n in ("Ebb", "Tides")])
    assert moved.pop("updated_at") > edge.pop("updated_at")
    assert moved == edge | {"source_id": a}


def test_a_merged_note_expires_with_the_later_and_its_history_grows():
    into = Note(0, "a", "", "", "one", 1, 1, "Ours", "archived", properties={"_merge_history": ["earlier"]})
    duplicate = Note(0, "b", "", "", "two", 2, 2, "Theirs", salience=0.1, expires_at=9)
    merged = merged_note(into, duplicate, "prefer_from", "prefer_into", 5)
    assert pick(merged._asdict(), "name", "content", "status", "created_at") == ("Theirs", "one", "archived", 1)
    entry = {"merged_from": "b", "merged_at": 5, "strategy": "PreferFrom", "content_strategy": "PreferInto"}
    assert (merged.salience, merged.properties) == (0.1, {"_merge_history": ["earlier", entry]})
    later = [merged_note(into._replace(expires_at=at), duplicate, "union", "append", 5) for at in (None, 8, 10)]
    assert [note.expires_at for note in later] == [9, 9, 10]


def test_which_notes_cannot_be_merged():
    class Post(Pack):
        name = "post"
        intentionally_verbless = True
        note_kinds = ("message", "scheduled_event")

    with Client(packs=["kg", "desktop", Post]) as kg:
        message, event = (kg.note("x", kind=kind) for kind in Post.note_kinds)
        for into, duplicate, code in [
            (event, kg.note("x", kind="scheduled_event"), "invalid_input"),
            (message, kg.note("x", kind="message", properties={"quarantined": True}), "invalid_input"),
            (message, kg.note("x"), "conflict"),
            (message, kg.note("x", kind="message", namespace="other"), "namespace_mismatch"),
        ]:
            assert kg.refused("merge", kind="note", into_id=into, from_id=duplicate).code == code
        assert kg.merge(kind="note", into_id=message, from_id=kg.note("x", kind="message"))["kept_id"] == message


def test_an_edge_whose_other_end_is_missing_is_dropped_unless_it_is_an_annotation(kg, pair):
    a, b = pair.values()
    moon, first = kg.entity("Moon"), kg.note("x")
    lost, second, edge = kg.note("x", b), kg.note("y", moon), kg.edge(b, "extends", moon)
    kg.write_unchecked(lambda tx: [tx.remove_all(tx.with_ids(table, [moon, lost])) for table in (ENTITIES, NOTES)])
    assert [each["id"] for each in kg.merge(**pair)["contract_drop_edge_preimages"]] == [edge]
    kg.merge(kind="note", into_id=first, from_id=second)
    assert [pick(each, "source_id", "target_id") for each in kg.items("edge")] == [(first, moon), (lost, a)]


def test_an_id_is_followed_through_32_merges_and_never_round_a_cycle(kg):
    ids = [each["result"]["id"] for each in kg.create(kind="concept", items=[{"name": "Tide"}] * 34)["results"]]
    for duplicate, into in pairwise(ids):
        kg.merge(into_id=into, from_id=duplicate)
    assert pick(kg.get(id=ids[1]), "id", "redirected_from") == (ids[-1], ids[1:-1])
    assert kg.refused("get", id=ids[0]).details["reason"] == "redirect_limit"
    kg.write_unchecked(lambda tx: tx.save(last := tx.with_id(ENTITIES, ids[-1]), last._replace(merged_into=ids[-2])))
    assert kg.refused("get", id=ids[-2]).details["reason"] == "redirect_limit"


def test_a_merge_whose_event_cannot_be_written_is_not_made(kg, pair):
    refusing = "WHEN new.kind = 'entity_merged' BEGIN SELECT raise(ABORT, 'full'); END"
    kg.write_unchecked(lambda tx: tx.db.execute(f"CREATE TEMP TRIGGER refusing BEFORE INSERT ON events {refusing}"))
    wire = kg.refused("merge", **pair).to_wire()
    assert (wire["code"], wire["message"].split(":")[0], wire["domain_disposition"]) == (
        "storage",
        "storage",
        "unknown",
    )
