"""Adding, listing and editing tasks."""

from zoneinfo import ZoneInfo

import pytest

from khive_desktop.runtime.presentation import present
from khive_desktop.runtime.settings import RuntimeSettings
from tests.packs.client import AGENT, NO_SUCH_ID, pick


def titles(tasks):
    return [task["title"] for task in tasks]


def test_a_task_is_a_note_with_defaults(kg):
    task = kg("gtd.assign", title="Write")
    fields = "id full_id kind title status priority assignee due namespace created_at updated_at properties"
    assert set(task) == set(fields.split())
    assert pick(task, "id", "kind", "status", "priority", "due") == (task["full_id"][:8], "task", "inbox", "p2", None)
    note = kg.get(id=task["id"])
    assert pick(note, "name", "content", "salience", "status", "lifecycle") == (
        "Write",
        "Write",
        0.5,
        "inbox",
        "active",
    )
    assert kg.history()["steps"][0]["name"] == "Add the task “Write”"


def test_create_gives_the_same_record_singly_and_in_bulk(kg, task):
    fields = {"title": "Write", "status": "in_progress", "priority": "p0", "description": "All of it", "tags": ["a"]}
    fields |= {"assignee": "ada", "due": "2030-01-31", "depends_on": [task()[:8]], "context_entity_id": kg.entity("E")}
    made = [
        task(**fields),
        kg.create(kind="task", **fields)["id"],
        kg.create(kind="note", note_kind="task", **fields)["id"],
    ]
    made.append(kg.create(items=[fields | {"kind": "task"}])["results"][0]["result"]["id"])
    first, *others = (pick(kg.get(id=each), "name", "content", "salience", "properties") for each in made)
    assert others == [first] * 3
    assert (*first[:3], first[3]["status"]) == ("Write", "All of it", 1.0, "active")
    assert len(kg.items("edge")) == 4
    shown = present("gtd.tasks", kg("gtd.tasks", priority="p0"), "agent", 0)
    assert shown[0]["properties"]["context_entity_id"] == fields["context_entity_id"]


def test_priority_sets_salience(kg, task):
    made = [task(priority=priority) for priority in ("p0", "p1", "p2", "p3")]
    assert [kg.get(id=each)["salience"] for each in made] == [1.0, 0.75, 0.5, 0.25]
    assert kg.update(id=made[0], properties={"priority": "p3"})["salience"] == 0.25


def test_due_is_stored_with_an_offset_and_a_bare_date_is_read_in_the_display_timezone(kg, task):
    runtime = kg.registry.runtime
    runtime.settings = runtime.rules.settings = RuntimeSettings(timezone=ZoneInfo("America/New_York"))
    assert kg("gtd.assign", title="a", due="2030-07-04")["due"] == "2030-07-04T00:00:00-04:00"
    assert kg("gtd.assign", title="a", due="2030-07-04T09:30:00Z")["due"] == "2030-07-04T09:30:00+00:00"
    assert kg.update(id=task(), properties={"due": "2030-01-04"})["properties"]["due"] == "2030-01-04T00:00:00-05:00"


def test_bad_arguments_are_refused_on_both_roads(kg):
    bad = [("title", " "), ("status", "done"), ("status", "finished"), ("status", "cancelled"), ("status", "soon")]
    bad += [("priority", "p4"), ("priority", 1), ("due", "soon"), ("due", "2030-02-30"), ("due", "0001-01-01")]
    bad += [("due", 5), ("assignee", 5), ("context_entity_id", NO_SUCH_ID[:8]), ("depends_on", "x"), ("colour", "red")]
    for name, value in bad:
        fields = {"title": "A"} | {name: value}
        for error in (kg.refused("gtd.assign", **fields), kg.refused("create", kind="task", **fields)):
            assert (error.code, error.details["field"]) == ("invalid_input", name)
    assert "title" in kg.refused("create", kind="task", content="Untitled").reason
    for fields in ({"name": "B"}, {"content": "a", "description": "b"}, {"properties": {"completed_at": "now"}}):
        assert kg.refused("create", kind="task", title="A", **fields).code == "invalid_input"
    assert "title" in kg.refused("stream.append", stream="s", record=1, note_kind="task").reason


def test_next_is_by_priority_then_newest_and_blocked_tasks_follow_on_request(kg, task):
    first = task("in the inbox", priority="p0")
    task("blocked", status="next", priority="p0", depends_on=[first])
    task("old", status="next"), task("new", status="active", assignee="ada"), task("high", status="next", priority="p1")
    task("waits", status="waiting"), task("elsewhere", status="next", namespace="other")
    assert titles(kg("gtd.next")) == ["high", "new", "old"]
    assert titles(kg("gtd.next", include_blocked=True)) == ["high", "new", "old", "blocked"]
    assert (titles(kg("gtd.next", limit=1)), titles(kg("gtd.next", assignee="ada"))) == (["high"], ["new"])
    assert titles(kg("gtd.next", namespace="other")) == ["elsewhere"]
    kg("gtd.complete", id=first)
    assert pick(kg("gtd.next")[0], "title", "actionable", "dependency_state") == ("blocked", True, "ready")


def test_tasks_filters_pages_and_leaves_out_finished_ones(kg, task):
    kg("gtd.complete", id=task("done")), kg("gtd.complete", id=task("dropped"), status="cancelled")
    kg.delete(id=task("deleted"))
    task("a", assignee="ada"), task("b", priority="p1"), task("c", status="later")
    assert titles(kg("gtd.tasks")) == ["c", "b", "a"]
    asked = [{"status": "finished"}, {"status": "someday"}, {"assignee": "ada"}, {"priority": "p1"}]
    assert [titles(kg("gtd.tasks", **each)) for each in asked] == [["done"], ["c"], ["a"], ["b"]]
    assert titles(kg("gtd.tasks", limit=1, offset=1)) == ["b"]
    assert kg.refused("gtd.tasks", status="soon").code == kg.refused("gtd.tasks", priority="p9").code == "invalid_input"
    kg.create(kind="task", items=[{"title": str(n), "status": "next"} for n in range(25)])
    assert (len(kg("gtd.tasks")), len(kg("gtd.next"))) == (20, 10)


def test_update_refuses_what_the_pack_keeps(kg, task):
    made = task()
    for name in ("status", "completed_at", "transition_history", "blocked_by", "dependency_state", "actionable"):
        assert name in kg.refused("update", id=made, properties={name: "next"}).reason
        assert name in kg.refused("update", id=made, remove_properties=[name]).reason
    patches = [{"name": None}, {"name": " "}, {"content": "a", "properties": {"description": "b"}}]
    patches += [{"properties": {name: 7}} for name in ("priority", "due", "description", "depends_on", "assignee")]
    assert {kg.refused("update", id=made, **patch).code for patch in patches} == {"invalid_input"}


def test_content_mirrors_the_description_or_else_the_title(kg, task):
    made = task("One")

    def after(**patch):
        note = kg.update(id=made, **patch)
        return note["content"], note["properties"].get("description")

    assert after(name="Two") == ("Two", None)
    assert after(properties={"description": "Long"}) == ("Long", "Long")
    assert after(name="Three") == ("Long", "Long")
    assert after(content="Longer") == ("Longer", "Longer")
    assert after(content="Same", properties={"description": "Same"}) == ("Same", "Same")
    assert after(properties={"description": None}) == ("Three", None)
    assert after(content="Again") == ("Again", "Again")
    assert after(content="Three") == ("Three", None)
    assert after(content="Last") == ("Last", "Last")
    assert after(remove_properties=["description"]) == ("Three", None)


@pytest.mark.parametrize("shape", ["add_note", "add_subgraph"])
def test_a_proposed_task_is_checked_and_arrives_well_formed(kg, task, shape):
    def changeset(**properties):
        note = {"kind": "task", "content": "Read it", "properties": properties}
        return {"kind": shape} | ({"note": note} if shape == "add_note" else {"notes": [note]})

    for bad in ({"status": "done"}, {"priority": "p7"}, {"actionable": True}):
        assert kg.refused("propose", title="t", description="d", changeset=changeset(**bad)).code == "invalid_input"
    first = task()
    kg.review(id=kg.proposal(changeset(status="later", depends_on=[first[:8]]), by=AGENT), decision="approve")
    (added,) = kg("gtd.tasks", status="someday")
    assert pick(added, "title", "priority", "blocked_by") == ("Read it", "p2", [{"id": first, "state": "pending"}])


def test_merging_tasks_never_reopens_one(kg, task):
    done, other = task("Write"), task("Write", status="next", priority="p0", description="Soon")
    kg("gtd.complete", id=done)
    kg.merge(kind="task", into_id=done, from_id=other, strategy="prefer_from")
    note = kg.get(id=done)
    assert pick(note, "status", "salience", "content") == ("done", 1.0, note["properties"]["description"])
