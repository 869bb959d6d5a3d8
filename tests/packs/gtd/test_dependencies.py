"""What tasks wait for, in the property and in edges."""

import asyncio

from khive_desktop import InvalidInput
from khive_desktop.packs.gtd import cycles
from khive_desktop.store.tables import NOTES
from tests.packs.client import NO_SUCH_ID, Client, pick


def depends(source, target):
    return {"source_id": source, "target_id": target, "relation": "depends_on"}


def listed(kg, task_id):
    return next(each for each in kg("gtd.tasks") if each["full_id"] == task_id)


def test_dependencies_are_full_ids_with_an_edge_each_in_one_step(kg, task):
    first = task()
    before = kg.contents()
    second = task(depends_on=[first[:8], first])
    assert kg.get(id=second)["properties"]["depends_on"] == [first]
    assert [pick(edge, "source_id", "target_id", "metadata") for edge in kg.items("edge")] == [(second, first, None)]
    kg.undo()
    assert kg.contents() == before


def test_only_live_tasks_of_the_namespace_can_be_depended_on(kg, task):
    kg.delete(id=(deleted := task()))
    wrong = {NO_SUCH_ID: "not_found", deleted: "not_found", kg.note("n"): "invalid_input"}
    wrong |= {kg.entity("E"): "invalid_input", task(namespace="other"): "invalid_input"}
    made = task()
    for other, code in wrong.items():
        assert kg.refused("gtd.assign", title="A", depends_on=[other]).code == code
        assert kg.refused("update", id=made, properties={"depends_on": [other]}).code == code


def awaited(kg, task_id):
    """By the property, which the edges must agree with."""
    named = kg.get(id=task_id)["properties"].get("depends_on", [])
    edges = [edge for edge in kg.items("edge") if pick(edge, "source_id", "relation") == (task_id, "depends_on")]
    assert sorted(edge["target_id"] for edge in edges) == sorted(named)
    return named


def test_the_edges_follow_the_property(kg, task):
    a, b = task(), task()
    c = task(depends_on=[a])
    for wanted in ([b], [b, a], []):
        kg.update(id=c, properties={"depends_on": wanted})
        assert awaited(kg, c) == wanted
    kg.undo()
    assert awaited(kg, c) == [b, a]
    kg.update(id=c, remove_properties=["depends_on"])
    assert awaited(kg, c) == []


def test_the_property_follows_the_edges(kg, task):
    a, b = task(), task(status="next")
    edge = kg.link(**depends(b, a))["id"]
    assert listed(kg, b)["blocked_by"] == [{"id": a, "state": "pending"}]
    for verb, params, wanted in [
        ("delete", {"id": edge}, []),
        ("restore", {"id": edge}, [a]),
        ("update", {"id": edge, "relation": "annotates"}, []),
        ("update", {"id": edge, "relation": "depends_on"}, [a]),
        ("desktop.delete", {"ids": [edge]}, []),
        ("desktop.restore", {"ids": [edge]}, [a]),
        ("delete", {"id": edge, "hard": True}, []),
        ("desktop.undo", {}, [a]),
    ]:
        kg(verb, **params)
        assert awaited(kg, b) == wanted, verb


def test_dependants_follow_a_merge_and_its_undoing(kg, task):
    first, last = task("First"), task("Last")
    kept, gone = task("Kept", depends_on=[first]), task("Gone", depends_on=[last])
    waiting, for_both, deleted = task(depends_on=[gone]), task(depends_on=[gone, kept]), task(depends_on=[gone])
    kg.delete(id=deleted)
    before = kg.contents()
    kg("desktop.merge", into_id=kept, from_ids=[gone])
    assert [awaited(kg, each) for each in (kept, waiting, for_both)] == [[first, last], [kept], [kept]]
    kg.undo()
    assert kg.contents() == before
    kg.merge(kind="task", into_id=kept, from_id=gone)
    kg.restore(id=deleted)
    assert listed(kg, deleted)["blocked_by"] == [{"id": kept, "state": "pending"}]
    kg("gtd.complete", id=kept)
    assert {listed(kg, each)["dependency_state"] for each in (waiting, for_both, deleted)} == {"ready"}


def test_a_task_merged_with_the_one_it_waits_for_waits_no_more(kg, task):
    a = task("A")
    b = task("B", depends_on=[a])
    kg("desktop.merge", into_id=b, from_ids=[a])
    assert awaited(kg, b) == []


def test_a_task_about_a_merged_record_is_about_the_survivor(kg, task):
    kept, gone = kg.entities("Ada", "Ada L")
    about = task(context_entity_id=gone)
    kg.merge(into_id=kept, from_id=gone)
    late = task(context_entity_id=gone)
    assert [kg.get(id=each)["properties"]["context_entity_id"] for each in (about, late)] == [kept, kept]


def test_a_preview_is_refused_as_the_merge_is(kg, task):
    c = task("C")
    a = task("A", depends_on=[task("B", depends_on=[c])])
    for verb, params in (("merge", {"kind": "task", "from_id": c}), ("desktop.merge", {"from_ids": [c]})):
        previewed = kg.refused(verb, into_id=a, dry_run=True, **params).reason
        assert "cycle" in previewed
        assert kg.refused(verb, into_id=a, **params).reason == previewed


def test_taking_back_an_older_step_cannot_close_a_cycle(kg, task):
    b = task("B")
    a = task("A", depends_on=[b])
    kg.update(id=a, properties={"depends_on": []})
    freed = kg.last_step()
    kg.update(id=b, properties={"depends_on": [a]})
    assert "cycle" in kg.refused("desktop.undo", step=freed).reason


def test_a_cycle_that_is_stored_already_is_listed_and_can_be_worked_on(kg, task):
    b = task("B")
    a = task("A", depends_on=[b])

    def close(tx):
        note = tx.with_id(NOTES, b)
        tx.save(note, note._replace(properties=note.properties | {"depends_on": [a]}))

    def listed_by_health():
        (rule,) = kg("desktop.validate", only=["desktop/kind-rules"])["rules"]
        return {each["entity_id"] for each in rule["violations"]}

    kg.write_unchecked(close)
    assert listed_by_health() == {a, b}
    kg.update(id=a, name="Renamed")
    kg.tag(ids=[a, b], add=["stuck"])
    kg("desktop.merge", into_id=a, from_ids=[task("Twin")])
    kg.delete(id=b)
    kg.restore(id=b)
    kg.update(id=b, properties={"depends_on": []})
    assert listed_by_health() == set()
    kg.undo()
    assert listed_by_health() == {a, b}


def test_each_unfinished_dependency_has_a_state(kg, task):
    ids = {state: task() for state in ("done", "pending", "cancelled", "soft_deleted", "missing")}
    made = task(status="next", depends_on=list(ids.values()))
    assert pick(listed(kg, made), "dependency_state", "actionable") == ("blocked", False)
    kg("gtd.complete", id=ids.pop("done")), kg("gtd.complete", id=ids["cancelled"], status="cancelled")
    kg.delete(id=ids["soft_deleted"]), kg.delete(id=ids["missing"], hard=True)
    assert kg.update(id=made, name="Still editable", properties={"depends_on": list(ids.values())})
    ids |= {"invalid": "no id", "different_namespace": task(namespace="other"), "wrong_kind": kg.entity("E")}

    def as_an_import_might(tx):
        note = tx.with_id(NOTES, made)
        tx.save(note, note._replace(properties=note.properties | {"depends_on": list(ids.values())}))

    kg.write_unchecked(as_an_import_might)
    assert {each["state"]: each["id"] for each in listed(kg, made)["blocked_by"]} == ids
    assert (listed(kg, made)["dependency_state"], kg("gtd.next")) == ("broken", [])


def test_cycles_are_refused_in_the_property_and_in_edges(kg, task):
    a = task()
    b = task(depends_on=[a])
    c = task(depends_on=[b])
    assert "itself" in kg.refused("update", id=a, properties={"depends_on": [a]}).reason
    assert "itself" in kg.refused("link", **depends(a, a)).reason
    assert "cycle" in kg.refused("update", id=a, properties={"depends_on": [c]}).reason
    assert "cycle" in kg.refused("link", **depends(a, c)).reason
    assert "cycle" in kg.refused("update", id=kg.edge(a, "annotates", c), relation="depends_on").reason
    subgraph = {"kind": "add_subgraph", "edges": [{"source": a, "target": c, "relation": "depends_on"}]}
    assert "cycle" in kg.refused("propose", title="t", description="d", changeset=subgraph).reason
    assert "cycle" in kg.refused("merge", kind="task", into_id=a, from_id=c).reason
    assert "cycle" in kg.refused("desktop.merge", into_id=c, from_ids=[a]).reason
    assert "cycle" in kg.refused("desktop.merge_groups", groups=[[c, a]]).reason


def test_a_step_large_enough_for_a_process_of_its_own_still_meets_the_hook(store_path, store_key):
    with Client(store_path, store_key) as kg:
        a, b, c = (kg("gtd.assign", title=title)["full_id"] for title in "abc")
        kg.link(**depends(b, a)), kg.link(**depends(c, b))
        twins = [each["result"]["id"] for each in kg.create(kind="concept", items=[{"name": "Twin"}] * 400)["results"]]
        groups = [[c, a], *map(list, zip(twins[::2], twins[1::2], strict=True))]
        assert "cycle" in kg.refused("desktop.merge_groups", groups=groups).reason
        kg.delete(id=(dropped := kg.link(**depends(c, b))["id"]))
        kg.link(**depends(a, c))
        assert "cycle" in kg.refused("desktop.restore", ids=[dropped, *twins * 8]).reason


def test_a_cycle_within_one_bulk_call_is_refused(kg, task):
    a, b, c = task(), task(), task()
    ring = [depends(a, b), depends(b, c), depends(c, a)]
    assert "cycle" in kg.refused("link", links=ring).reason
    assert pick(kg.link(links=ring, atomic=False), "created", "failed") == (2, 1)


def test_restoring_an_edge_cannot_close_a_cycle(kg, task):
    a, b = task(), task()
    kg.delete(id=(edge := kg.link(**depends(a, b))["id"]))
    kg.link(**depends(b, a))
    assert "cycle" in kg.refused("restore", id=edge).reason
    assert "cycle" in kg.refused("desktop.restore", ids=[edge]).reason


async def test_two_calls_at_once_cannot_make_a_cycle(registry):
    a, b = [(await registry.dispatch("gtd.assign", {"title": title}))["full_id"] for title in "ab"]
    calls = [registry.dispatch("update", {"id": x, "properties": {"depends_on": [y]}}) for x, y in ((a, b), (b, a))]
    assert [type(each) for each in await asyncio.gather(*calls, return_exceptions=True)] == [dict, InvalidInput]


def test_a_walk_past_the_limit_refuses(kg, task, monkeypatch):
    assert cycles.MAX_STEPS == 20_000
    monkeypatch.setattr(cycles, "MAX_STEPS", 3)
    last = task()
    for _ in range(4):
        last = task(depends_on=[last])
    assert "steps" in kg.refused("gtd.assign", title="Too deep", depends_on=[last]).reason
    assert "steps" in kg.refused("link", **depends(task(), last)).reason
