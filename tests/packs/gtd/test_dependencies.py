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


def test_only_the_property_schedules_and_neither_follows_the_other(kg, task):
    a, b = task(), task()
    c = task(status="next", depends_on=[a])
    kg.delete(id=kg.ids("edge")[0]), kg.link(**depends(c, b))
    assert listed(kg, c)["blocked_by"] == [{"id": a, "state": "pending"}]
    kg.update(id=c, properties={"depends_on": []})
    assert pick(listed(kg, c), "dependency_state", "actionable") == ("ready", True)
    assert [edge["target_id"] for edge in kg.items("edge")] == [b]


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
