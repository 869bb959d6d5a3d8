from types import SimpleNamespace

import pytest

from khive_desktop import Conflict, InvalidInput, NotFound
from tests.packs.client import AGENT, pick


@pytest.fixture
def graph(kg, tmp_path):
    g = SimpleNamespace(table=tmp_path / "people.csv", archive=tmp_path / "graph.json")
    g.a, g.b, g.c, g.gone = kg.entities("Tide", "Tides", "Moon", "Gone")
    g.edge, g.twin = kg.edge(g.a, "extends", g.c), kg.edge(g.b, "extends", g.c)
    g.note, g.other = kg.note("High water", g.b, g.twin), kg.note("Low water", g.a)
    g.deleted_edge = kg.edge(g.c, "enables", g.a)
    kg("desktop.delete", ids=[g.gone, g.deleted_edge])
    g.view = kg("desktop.name_view", name="Sea")["id"]
    g.proposal = kg.proposal({"kind": "merge_entities", "into": g.a, "from": g.b})
    g.failing = kg.proposal({"kind": "add_entity", "entity": {"kind": "planet", "name": "Mars"}})
    g.table.write_text("source,target\nAda,Moon\n")
    kg("desktop.export", path=str(g.archive))
    g.archive.write_text(g.archive.read_text().replace("Moon", "Luna"))
    return g


WRITES = {
    "create": lambda kg, g: kg.entity("Sun", edges=[{"target_id": g.a, "relation": "enables"}]),
    "create many": lambda kg, g: kg.create(items=[{"kind": "person", "name": "Al"}, {"kind": "note", "content": "x"}]),
    "annotate": lambda kg, g: kg.note("Why?", g.edge),
    "update": lambda kg, g: kg.update(id=g.a, name="Ebb", tags=["t"], properties={"k": None}, description="d"),
    "update note": lambda kg, g: kg.update(id=g.note, content="Flood", salience=0.5, tags=["t"]),
    "update edge": lambda kg, g: kg.update(id=g.edge, relation="competes_with", weight=0.5, properties={"k": 1}),
    "link": lambda kg, g: kg.edge(g.a, "links_to", g.b),
    "link again": lambda kg, g: kg.edge(g.a, "extends", g.c, weight=0.1),
    "resurrect": lambda kg, g: kg.edge(g.c, "enables", g.a, resurrect=True),
    "link many": lambda kg, g: kg.link(links=[{"source_id": g.a, "target_id": g.b, "relation": "supports"}]),
    "delete": lambda kg, g: kg.delete(id=g.note),
    "delete hard": lambda kg, g: kg.delete(id=g.b, hard=True),
    "restore": lambda kg, g: kg.restore(id=g.gone),
    "merge": lambda kg, g: kg.merge(into_id=g.a, from_id=g.b, strategy="prefer_from"),
    "merge notes": lambda kg, g: kg.merge(into_id=g.other, from_id=g.note, kind="note"),
    "propose": lambda kg, g: kg.proposal({"kind": "compound", "steps": []}),
    "approve": lambda kg, g: kg.review(id=g.proposal, decision="approve"),
    "approve in vain": lambda kg, g: kg.review(id=g.failing, decision="approve"),
    "reject": lambda kg, g: kg.review(id=g.proposal, decision="reject"),
    "withdraw": lambda kg, g: kg.withdraw(id=g.proposal),
    "merge many": lambda kg, g: kg("desktop.merge", into_id=g.a, from_ids=[g.b, g.c], name="All"),
    "tag": lambda kg, g: kg.tag(ids=[g.a, g.note], add=["sea"]),
    "delete many": lambda kg, g: kg("desktop.delete", ids=[g.a, g.note, g.edge]),
    "new view": lambda kg, g: kg("desktop.name_view", name="Sky"),
    "rename view": lambda kg, g: kg("desktop.name_view", id=g.view, name="Sky"),
    "lock view": lambda kg, g: kg("desktop.lock_view", id=g.view),
    "delete view": lambda kg, g: kg("desktop.delete_view", id=g.view),
    "import table": lambda kg, g: kg.take(g.table),
    "import archive": lambda kg, g: kg.take(g.archive, on_conflict="update"),
    "sample": lambda kg, g: kg("desktop.add_sample"),
    "reversal": lambda kg, g: kg.undo(step=kg.history(id=g.other)["steps"][0]["id"]),
}


@pytest.mark.parametrize("write", WRITES)
def test_every_write_is_one_step_that_is_undone_and_redone_after_a_restart(kg, graph, write):
    before, last = kg.contents(), kg.last_step()
    WRITES[write](kg, graph)
    after = kg.contents()
    assert after != before
    kg.restart()
    assert kg.undo()["id"] == last + 1
    assert kg.contents() == before
    kg.restart()
    assert kg.redo()["id"] == last + 1
    assert kg.contents() == after
    kg.undo()
    assert kg.contents() == before


def test_a_new_change_leaves_nothing_to_redo(kg):
    assert kg.refused("desktop.undo").details["reason"] == "nothing_to_undo"
    kg.entity("A")
    kg.undo()
    kg.entity("B")
    assert kg.refused("desktop.redo").details["reason"] == "nothing_to_redo"


def test_a_step_records_who_made_it_and_undo_passes_over_an_agents(kg):
    kg.entity("Mine")
    kg.entity("Theirs", by=AGENT)
    steps = [pick(step, "name", "actor", "origin") for step in kg.history()["steps"]]
    assert steps == [("Add “Theirs”", "actor:scout", "agent"), ("Add “Mine”", "anonymous:local", "owner")]
    kg.undo()
    assert kg.names() == ["Theirs"]
    kg.undo(step=2)
    assert kg.names() == []


def test_a_records_history_holds_the_steps_that_touched_it(kg):
    kg.create(items=[{"kind": "concept", "name": name} for name in "ABC"])
    kg.update(id="A", description="first")
    kg.update(id="B", description="second")
    assert [step["id"] for step in kg.history(id="B")["steps"]] == [3, 1]
    assert [step["id"] for step in kg.history(limit=1, offset=1)["steps"]] == [2]


def test_reversing_an_older_step_keeps_later_edits_and_is_itself_a_step(kg):
    a = kg.entity("A", properties={"kept": 0}, tags=["old"])
    kg.update(id=a, name="B", properties={"x": 1}, tags=["one"])
    kg.update(id=a, description="later", properties={"y": 2}, tags=["one", "two"], add_aliases=["C"])
    edited = kg.contents()
    kg.undo(step=2)
    now = kg.get(id=a)
    assert pick(now, "name", "description", "properties", "version") == ("A", "later", {"kept": 0, "y": 2}, 4)
    assert (sorted(now["tags"]), now["aliases"]) == (["old", "two"], [{"alias": "C", "origin": "caller"}])
    assert kg.refused("desktop.undo", step=2).details["reason"] == "already_undone"
    assert kg.undo()["kind"] == "reversal"
    assert kg.contents() == edited


def test_only_a_change_or_a_reversal_can_be_named(kg):
    kg.entity("A")
    kg.undo()
    assert isinstance(kg.refused("desktop.undo", step=2), InvalidInput)
    assert isinstance(kg.refused("desktop.undo", step=99), NotFound)


def test_an_old_merge_is_reversed_under_later_work_on_the_survivor_and_its_neighbour(kg):
    a, b, c, d = kg.entities("Tide", "Tides", "Moon", "Moons")
    kg.edge(b, "extends", c)
    kg.merge(into_id=a, from_id=b)
    merge = kg.last_step()
    kg.merge(into_id=d, from_id=c)
    kg.edge(a, "enables", d)
    kg.undo(step=merge)
    assert kg.triples() == [("Tide", "enables", "Moons"), ("Tides", "extends", "Moons")]


# Each is an older step, a later one in its way, and words from the refusal.
CLASHES = {
    "field": (
        lambda kg, g: kg.update(id=g.a, description="one"),
        lambda kg, g: kg.update(id=g.a, description="two"),
        "description",
    ),
    "property": (
        lambda kg, g: kg.update(id=g.a, properties={"k": 1}),
        lambda kg, g: kg.update(id=g.a, properties={"k": True}),
        "'k'",
    ),
    "edited since": (lambda kg, g: kg.entity("Sun"), lambda kg, g: kg.update(id="Sun", tags=["t"]), "what it added"),
    "linked since": (
        lambda kg, g: setattr(g, "new", kg.entity("Sun")),
        lambda kg, g: kg.note("Hot", g.new),
        "linked to",
    ),
    "record removed": (
        lambda kg, g: kg.update(id=g.c, name="Luna"),
        lambda kg, g: kg.delete(id=g.c, hard=True),
        "removed",
    ),
    "end removed": (
        lambda kg, g: kg.delete(id=g.edge, hard=True),
        lambda kg, g: kg.delete(id=g.c, hard=True),
        "an end",
    ),
    "end merged": (
        lambda kg, g: kg.delete(id=g.edge, hard=True),
        lambda kg, g: kg.merge(into_id=g.b, from_id=g.c, force=True),
        "an end",
    ),
    "same edge": (
        lambda kg, g: kg.delete(id=g.edge, hard=True),
        lambda kg, g: kg.edge(g.a, "extends", g.c),
        "same edge",
    ),
    "view's name": (
        lambda kg, g: kg("desktop.delete_view", id=g.view),
        lambda kg, g: kg("desktop.name_view", name="SEA"),
        "same name",
    ),
}


@pytest.mark.parametrize("case", CLASHES)
def test_a_clash_names_the_later_step_and_clears_when_that_is_reversed(kg, graph, case):
    older, later, cause = CLASHES[case]
    older(kg, graph)
    step = kg.last_step()
    later(kg, graph)
    kg.update(id=graph.a, properties={"unrelated": 1})
    error = kg.refused("desktop.undo", step=step)
    assert (type(error), error.details["step"]) == (Conflict, step + 1)
    assert f"step {step + 1}, “" in error.reason
    assert cause in error.reason
    kg.undo(step=step + 1)
    assert kg.undo(step=step)["undone"]


def test_a_redo_does_not_destroy_what_an_agent_did_meanwhile(kg):
    a = kg.entity("A")
    kg.delete(id=a, hard=True)
    kg.undo()
    kg.note("Keep me", a, by=AGENT)
    assert kg.refused("desktop.redo").details["step"] == 4


def test_reversal_rechecks_an_edges_metadata(kg):
    edge = kg.edge(kg.entity("A", "project"), "contains", kg.entity("B", "project"))
    kg.update(id=edge, relation="depends_on")
    kg.update(id=edge, properties={"dependency_kind": "build"})
    assert "dependency_kind" in kg.refused("desktop.undo", step=4).reason


def test_reversal_keeps_a_symmetric_edge_in_its_stored_order(kg):
    low, middle, high = sorted(kg.entities("A", "B", "C"))
    edge = kg.edge(high, "extends", middle)
    kg.merge(into_id=low, from_id=high, force=True)
    kg.update(id=edge, relation="competes_with")
    kg.undo(step=5)
    assert kg.edge(high, "competes_with", middle) == edge


def test_reversal_never_turns_an_edge_round(kg):
    low, middle, high = sorted(kg.entities("A", "B", "C"))
    kg.update(id=kg.edge(low, "extends", middle), relation="competes_with")
    kg.merge(into_id=high, from_id=low, force=True)
    assert kg.refused("desktop.undo", step=5).details["step"] == 6
