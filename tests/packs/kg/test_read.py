import pytest

from khive_desktop import Identity, Pack
from khive_desktop.model.time import iso_to_micros
from khive_desktop.packs.kg import walk
from khive_desktop.runtime import runtime
from tests.packs.client import AGENT, NO_SUCH_ID, Client, pick


def test_get_takes_an_id_in_any_spelling_or_a_name_in_any_namespace(kg):
    a = kg.entity("Straße", namespace="other")
    for reference in (a, a.upper(), a.replace("-", ""), a[:8], a[:13], "STRASSE"):
        assert kg.get(id=reference)["id"] == a
    assert {kg.refused("get", id=reference).code for reference in (a[:7], NO_SUCH_ID, "Stra", "")} == {"not_found"}
    assert kg.get(id=kg.entity("20240101")) == kg.get(id="20240101")


def test_a_prefix_of_two_ids_is_ambiguous(kg, monkeypatch):
    monkeypatch.setattr(runtime, "new_id", iter([NO_SUCH_ID, NO_SUCH_ID[:-1] + "1"]).__next__)
    kg.entities("A", "B")
    assert kg.refused("get", id=NO_SUCH_ID[:8]).code == "ambiguous_prefix"


def test_a_deleted_record_is_read_only_on_request_and_by_its_full_id(kg):
    kg.delete(id=(a := kg.entity("A")))
    assert kg.refused("get", id=a).code == "not_found"
    assert kg.refused("get", id=a[:8], include_deleted=True).code == "invalid_input"
    assert kg.get(id=a, include_deleted=True)["deleted_at"]


def test_an_edge_comes_with_the_live_notes_on_it(kg):
    edge = kg.edge(kg.entity("A"), "extends", kg.entity("B"))
    kept = kg.note("kept", edge)
    kg.delete(id=kg.note("deleted", edge))
    (annotation,) = kg.get(id=edge)["annotations"]
    assert pick(annotation, "id", "annotation_edge_id") == (kept, *kg.ids("edge", source_id=kept))


@pytest.mark.parametrize(
    ("kind", "default", "cap"),
    [("entity", 20, 500), ("note", 20, 200), ("edge", 20, 1000), ("event", 20, 1000), ("proposal", 50, 500)],
)
def test_a_page_has_a_default_size_and_a_cap(kg, kind, default, cap):
    limits = ("requested_limit", "effective_limit", "limit_clamped")
    assert pick(kg.list(kind=kind), *limits) == (default, default, False)
    assert pick(kg.list(kind=kind, limit=5000), *limits) == (5000, cap, True)


def test_pages_are_newest_first_and_a_cursor_walks_in_the_order_of_insertion(kg):
    a, b, c, d = kg.entities(*"ABCD")
    assert kg.ids("entity", offset=1) == [c, b, a]
    first = kg.list(kind="entity", after="", limit=2)
    last = kg.list(kind="entity", after=first["next_after"], limit=2)
    pages = [([row["id"] for row in page["entities"]], page["next_after"]) for page in (first, last)]
    assert pages == [([a, b], b), ([c, d], None)]


@pytest.mark.parametrize(
    "params",
    [
        {"kind": "entity", "after": "", "offset": 0},
        {"kind": "entity", "after": NO_SUCH_ID},
        {"kind": "event", "after": ""},
        {"kind": "note", "entity_type": "paper"},
        {"kind": "edge", "relations": ["related_to"]},
        {"kind": "event", "outcome": "fine"},
        {"kind": "entity", "limit": -1},
    ],
)
def test_what_list_refuses(kg, params):
    assert kg.refused("list", **params).code in ("invalid_input", "not_found")


def test_entities_and_notes_are_filtered_by_kind_subtype_and_any_tag(kg):
    paper = kg.entity("P", "paper", tags=["Été"])
    untyped = kg.entity("U", "document", properties={"type": "paper"})
    kg.entity("B", "document", entity_type="book", properties={"type": "paper"})
    question, _ = kg.note("?", kind="question", tags=["Sea"]), kg.note("!")
    assert kg.ids("entity", entity_kind="doc", entity_type="preprint") == [untyped, paper]
    assert kg.ids("entity", tags=["none", "éTÉ"]) == [paper]
    assert kg.ids("question") == kg.ids("note", note_kind="question") == kg.ids("note", tags=["sea"]) == [question]


def test_edges_are_filtered_by_end_relation_and_weight(kg):
    low, high = sorted(kg.entities("A", "B"))
    light, both_ways = kg.edge(low, "extends", high, weight=0.3), kg.edge(low, "competes_with", high)
    assert kg.ids("edge", source_id=high) == kg.ids("edge", relations=["CompetesWith"]) == [both_ways]
    assert kg.ids("edge", target_id=high, min_weight=0.3, max_weight=0.3) == [light]


def test_events_are_filtered(kg):
    a, b = kg.entity("A"), kg.entity("B", by=AGENT)
    first, second = kg.events("entity_created")
    start, end = (iso_to_micros(event["created_at"]) for event in (first, second))
    assert kg.events("entity_created", since=start) == kg.events("entity_created", actor="actor:scout") == [second]
    assert kg.events("entity_created", until=end) == kg.items("event", observed=[a]) == [first]
    assert [event["target_id"] for event in kg.items("event", verbs=["create"], substrate="entity")] == [b, a]
    assert kg.items("event", outcome="error") == []


def test_reads_of_many_records_keep_to_the_visible_namespaces(kg):
    for namespace in ("local", "scout", "shared", "hidden"):
        kg.entity(namespace, namespace=namespace)
    sharing = Identity(actor_id="scout", visible_namespaces=("shared",))
    assert (kg.names(), kg.names(by=sharing)) == (["local"], ["local", "scout", "shared"])
    assert kg.names(by=sharing, namespace="hidden") == ["hidden"]
    assert kg.create(kind="concept", name="A", by=sharing)["namespace"] == "local"


def test_stats_count_live_visible_records(kg):
    assert kg.stats()["entities_by_type"] == [{"entity_type": None, "count": 0}]
    kg.note("x", kg.entity("P", "paper"))
    kg.delete(id=kg.entity("Deleted"))
    kg.entity("Hidden", namespace="other")
    assert kg.stats() == {
        "entities": 1,
        "edges": 1,
        "notes": 1,
        "edges_by_relation": {"annotates": 1},
        "entities_by_type": [{"entity_type": None, "count": 0}, {"entity_type": "paper", "count": 1}],
        "count_scope": {"namespaces": "caller_visible", "rows": "live_only"},
    }


def test_whoami_and_verbs(kg):
    who = ("actor_id", "actor_kind", "unattributed", "namespace", "visible_namespaces")
    assert pick(kg.whoami(), *who) == ("local", "anonymous", True, "local", ["local"])
    assert pick(kg.whoami(by=AGENT), *who) == ("scout", "actor", False, "local", ["local", "scout"])
    listed = kg.verbs(category="Assertive", pack="desktop")
    assert "desktop.history" in [row["verb"] for row in listed["verbs"]]
    assert sum(listed["pack_counts"].values()) == kg.verbs()["total"] > listed["total"]


@pytest.fixture
def chain(kg):
    """A > B > C > D, with a light shortcut from A to C."""
    ids = dict(zip("ABCD", kg.entities(*"ABCD"), strict=True))
    for source, target in ("AB", "BC", "CD"):
        kg.edge(ids[source], "extends", ids[target])
    kg.edge(ids["A"], "enables", ids["C"], weight=0.2)
    return ids


@pytest.mark.parametrize(
    ("params", "names"),
    [
        ({}, "BDA"),
        ({"direction": "out"}, "D"),
        ({"direction": "incoming"}, "BA"),
        ({"relations": ["enables"]}, "A"),
        ({"min_weight": 0.5}, "BD"),
        ({"limit": 1}, "B"),
        ({"namespace": "other"}, ""),
    ],
)
def test_neighbors(kg, chain, params, names):
    assert "".join(row["name"] for row in kg.neighbors(node_id=chain["C"], **params)) == names


def test_neighbors_hide_a_deleted_end_name_a_note_and_follow_a_symmetric_edge_both_ways(kg, chain):
    note = kg.note("x", chain["D"])
    kg.delete(id=chain["C"])
    edge = kg.edge(chain["A"], "competes_with", chain["D"])
    rows = kg.neighbors(id=chain["D"], direction="in", include_entity_type=True)
    assert pick(rows[0], "id", "name", "kind") == (note, "[observation]", "observation")
    assert rows[1:] == [
        {"origin_id": chain["D"], "id": chain["A"], "edge_id": edge, "relation": "competes_with", "weight": 1.0}
        | {"name": "A", "kind": "concept", "entity_type": None}
    ]
    assert [row["edge_id"] for row in kg.neighbors(id=chain["D"], direction="out")] == [edge]


@pytest.mark.parametrize(
    ("params", "visits"),
    [
        ({}, "A0 B1 C1 D2"),
        ({"max_depth": 1, "include_roots": False}, "B1 C1"),
        ({"max_depth": 0}, "A0"),
        ({"limit": 1}, "A0 B1"),
        ({"relations": ["extends"]}, "A0 B1 C2 D3"),
        ({"direction": "in"}, "A0"),
    ],
)
def test_traverse_lists_each_node_once_at_its_least_depth(kg, chain, params, visits):
    (walked,) = kg.traverse(roots=[chain["A"], chain["A"][:8]], **params)
    assert walked["root_id"] == chain["A"]
    assert " ".join(f"{node['name']}{node['depth']}" for node in walked["nodes"]) == visits
    assert all(bool(node["via_edge"]) == bool(node["depth"]) for node in walked["nodes"])


def test_a_walk_past_a_limit_is_an_error_and_never_a_part_of_the_answer(kg, chain, monkeypatch):
    roots = [chain["A"]]
    for params in ({"max_depth": 11}, {"limit": 1001}, {"roots": roots * 101}):
        assert kg.refused("traverse", **{"roots": roots} | params).code == "invalid_input"
    monkeypatch.setattr(walk, "MAX_EDGE_ROWS", 3)
    assert "more than 3 edges" in kg.refused("traverse", roots=roots).reason
    monkeypatch.setattr(walk, "MAX_SECONDS", -1)
    assert kg.refused("traverse", roots=roots).code == "deadline_exceeded"


def test_traverse_goes_three_hops_and_a_hundred_nodes_from_each_root_and_gives_properties_on_request(kg, chain):
    kg.edge(chain["D"], "extends", kg.entity("Too far"))
    hub = kg.entity("Hub", properties={"k": 1})
    spokes = kg.create(kind="concept", items=[{"name": "Spoke"}] * 101)["results"]
    kg.link(links=[{"source_id": hub, "target_id": each["result"]["id"], "relation": "extends"} for each in spokes])
    walks = kg.traverse(roots=[chain["A"], hub], relations=["extends"], include_properties=True)
    assert [len(each["nodes"]) for each in walks] == [4, 101]
    root = {"id": hub, "via_edge": None, "depth": 0, "name": "Hub", "kind": "concept"}
    assert walks[1]["nodes"][0] == root | {"properties": {"k": 1}}
    assert kg.traverse(roots=[hub], namespace="other") == [{"root_id": hub, "nodes": [root]}]
    assert len(kg.traverse(roots=[chain["A"]], min_weight=0.5, max_depth=1)[0]["nodes"]) == 2


def test_a_cursor_walks_notes_and_edges_too(kg):
    notes = [kg.note(text, kg.entity(text)) for text in "xy"]
    assert [note["id"] for note in kg.list(kind="note", after=notes[0])["notes"]] == notes[1:]
    assert [edge["source_id"] for edge in kg.list(kind="edge", after="")["edges"]] == notes


def test_an_event_has_every_field_and_is_found_by_its_session(kg):
    kg.stats()
    kg.whoami(by=Identity(session_id=NO_SUCH_ID))
    (event,) = kg.items("event", session_id=NO_SUCH_ID)
    assert (event["verb"], event["payload"]["session_id"], kg.get(id=event["id"])) == ("whoami", NO_SUCH_ID, event)
    assert set(event) == {
        *("id", "namespace", "verb", "substrate", "actor", "kind", "outcome", "payload", "payload_schema_version"),
        *("duration_us", "target_id", "session_id", "aggregate_kind", "aggregate_id", "created_at"),
    }


def test_a_namespace_minds_case_and_is_no_wall_to_a_call_by_id(kg):
    longest = "Lab:a-b_c." + "x" * 246
    a, b = kg.entity("A", namespace=longest), kg.entity("B")
    assert (kg.names(namespace=longest), kg.names(namespace=longest.lower())) == (["A"], [])
    assert kg.update(id=a, name="Z", namespace="other")["namespace"] == longest
    assert kg.link(source_id=a, target_id=b, relation="extends")["namespace"] == "local"


def test_a_pack_without_verbs_is_counted_and_the_build_is_named():
    with Client(packs=["kg", type("Mute", (Pack,), {"name": "mute", "intentionally_verbless": True})]) as kg:
        listed = kg.verbs(pack="mute")
        assert (listed["verbs"], listed["total"], listed["pack_counts"]["mute"]) == ([], 0, 0)
        assert set(kg.verbs()["verbs"][0]) == {"verb", "pack", "description", "category"}
        assert set(kg.whoami()["build"]) == {"version", "revision"}
