"""One part of a bulk step is listed, found and taken back alone."""

import random

import pytest

from khive_desktop import KhiveError
from tests.packs.client import AGENT

PAIRS = [("Ada Lovelace", "Countess"), ("Kurt Gödel", "Herr Warum"), ("Alan Turing", "Prof")]


def merge_groups(kg):
    hub = kg.entity("Hub")
    groups = [kg.entities(*pair) for pair in PAIRS]
    for _, duplicate in groups:
        kg.edge(duplicate, "links_to", hub)
    return lambda kept: kg("desktop.merge_groups", groups=[groups[at] for at in kept])


def tag(kg):
    ids = [*kg.entities("A", "B"), kg.note("C")]
    return lambda kept: kg.tag(ids=[ids[at] for at in kept], add=["read"])


def three_records(kg):
    return [kg.entity("A"), kg("desktop.save_page", name="B", text="A page.")["entity"]["id"], kg.note("C")]


def delete(kg):
    ids = three_records(kg)
    return lambda kept: kg("desktop.delete", ids=[ids[at] for at in kept])


def restore(kg):
    kg("desktop.delete", ids=(ids := three_records(kg)))
    return lambda kept: kg("desktop.restore", ids=[ids[at] for at in kept])


def approve(kg):
    ids = [kg.proposal({"kind": "add_entity", "entity": {"kind": "person", "name": n}}, by=AGENT) for n in "ABC"]
    return lambda kept: kg("desktop.review", ids=[ids[at] for at in kept], decision="approve")


def add(kg):
    return lambda kept: kg.create(kind="concept", items=[{"name": "ABC"[at]} for at in kept])


def link(kg):
    hub, *ends = kg.entities("Hub", "A", "B", "C")
    return lambda kept: kg.link(links=[{"source_id": hub, "target_id": ends[at], "relation": "extends"} for at in kept])


def fix(kg):
    ids = kg.entities("A (old)", "B (old)", "C (old)")
    kg("desktop.set_rules", rules="[naming_conventions]")
    return lambda kept: kg("desktop.fix", ids=[ids[at] for at in kept])


def outline(kg):
    return (
        sorted((each["name"], each["tags"]) for each in kg.items("entity")),
        sorted((each["content"], str(each["properties"])) for each in kg.items("note")),
        kg.triples(),
        sorted(each["status"] for each in kg.items("proposal", proposer="scout")),
    )


BULK_STEPS = [merge_groups, tag, delete, restore, approve, add, link, fix]


@pytest.mark.parametrize("prepare", BULK_STEPS)
def test_a_part_goes_alone_and_the_rest_can_follow(kg, prepare):
    act = prepare(kg)
    act([0, 2])
    without_the_second = outline(kg)
    kg.undo()
    before = kg.contents()
    act([0, 1, 2])
    step, whole = kg.last_step(), kg.contents()
    assert kg.undo(step=step, part=2)["parts"][0]["undone"]
    assert outline(kg) == without_the_second
    assert [part["undone"] for part in kg.history(step=step)["steps"][0]["parts"]] == [False, True, False]
    assert kg.refused("desktop.undo", step=step, part=2).details["reason"] == "already_undone"
    partly = kg.contents()
    kg.undo()
    assert kg.contents() == whole
    kg.redo()
    kg.undo(step=step)
    assert kg.contents() == before
    for state in (partly, whole, before):
        kg.undo()
        assert kg.contents() == state
    for state in (whole, partly, before):
        kg.redo()
        assert kg.contents() == state


def test_parts_are_listed_and_found_by_any_of_their_records(kg):
    merge_groups(kg)([0, 1, 2])
    second = [{"part": 2, "name": "Merge 2 entities into “Kurt Gödel”", "undone": False}]
    step = kg.history(limit=1)["steps"][0]
    assert step["part_count"] == 3
    for asked in (
        {"step": step["id"], "offset": 1, "limit": 1},
        {"id": "Kurt Gödel"},
        {"query": "GODEL merge"},
        {"query": "warum"},
    ):
        assert kg.history(**asked)["steps"][0] == step | {"parts": second}
    assert kg.history(query="fugue")["steps"] == []
    assert kg.history(query="fugue", offset=2**63 - 1)["steps"] == []


def test_a_part_that_is_not_there_is_refused(kg):
    tag(kg)([0, 1, 2])
    assert "1 to 3" in kg.refused("desktop.undo", step=kg.last_step(), part=4).reason
    assert "1 to 3" in kg.refused("desktop.undo", step=kg.last_step(), part=0).reason
    assert "no parts" in kg.refused("desktop.undo", step=1, part=1).reason
    assert "give step" in kg.refused("desktop.undo", part=1).reason


def test_a_merge_whose_survivor_a_later_part_merged_waits_for_that_part(kg):
    first, second, third = kg.entities("A", "B", "C")
    before = kg.contents()
    kg("desktop.merge_groups", groups=[[second, first], [third, second]])
    step = kg.last_step()
    refusal = kg.refused("desktop.undo", step=step, part=1)
    assert (refusal.details["step"], refusal.details["part"]) == (step, 2)
    assert f"part 2 of step {step}, “Merge 2 entities into “C””" in refusal.reason
    kg.undo(step=step, part=2)
    kg.undo(step=step, part=1)
    assert kg.contents() == before
    assert kg.refused("desktop.undo", step=step).details["reason"] == "already_undone"


def test_an_approval_whose_field_a_later_part_changed_names_that_part(kg):
    entity = kg.entity("A")
    edits = ({"kind": "update_entity", "id": entity, "patch": {"description": text}} for text in ("a", "a b"))
    kg("desktop.review", ids=[kg.proposal(edit, by=AGENT) for edit in edits], decision="approve")
    assert kg.refused("desktop.undo", step=kg.last_step(), part=1).details["part"] == 2


def test_groups_that_share_an_edge_are_taken_back_in_any_order(kg):
    a, b, c, d = kg.entities(*"ABCD")
    kg.edge(b, "extends", d)
    kg("desktop.merge_groups", groups=[[a, b], [c, d]])
    kg.undo(step=kg.last_step(), part=1)
    assert kg.triples() == [("B", "extends", "C")]


@pytest.mark.parametrize("seed", range(12))
def test_the_edges_are_always_those_of_the_groups_that_are_still_merged(kg, seed):
    """As with two bibliographies, where each copy of a paper has its own copies of the authors."""
    draw = random.Random(seed)
    groups = [[f"{letter}{copy}" for copy in range(draw.randint(2, 3))] for letter in "ABCD"]
    names = [name for group in groups for name in group]
    ids = dict(zip(names, kg.entities(*names), strict=True))
    edges = {(*draw.sample(names, 2), draw.choice(["extends", "competes_with"])) for _ in range(25)}
    for source, target, relation in sorted(edges):
        kg.edge(ids[source], relation, ids[target])
    before = kg.contents()
    kg("desktop.merge_groups", groups=[[ids[name] for name in group] for group in groups])
    step = kg.last_step()

    def plain(source, relation, target):
        return (relation, *(sorted((source, target)) if relation == "competes_with" else (source, target)))

    def check():
        parts = kg.history(step=step)["steps"][0]["parts"]
        held = {n: n if part["undone"] else group[0] for group, part in zip(groups, parts, strict=True) for n in group}
        expected = {plain(held[a], relation, held[b]) for a, b, relation in edges if held[a] != held[b]}
        assert {plain(*triple) for triple in kg.triples()} == expected

    reversals = {}
    for _ in range(10):
        part = draw.randint(1, 4)
        if part in reversals:
            kg.undo(step=reversals.pop(part))
        else:
            kg.undo(step=step, part=part)
            reversals[part] = kg.last_step()
        check()
        if draw.random() < 0.3:
            kg.undo()
            check()
            kg.redo()
    if len(reversals) < len(groups):
        kg.undo(step=step)
    assert kg.contents() == before


def test_the_notes_and_labels_of_an_edge_that_was_folded_return_with_it(kg):
    paper, copy, author, namesake = kg.entities("Paper", "Copy", "Author", "Namesake")
    kg.edge(paper, "links_to", author, metadata={"labels": ["by"]})
    kg.note("Doubtful", kg.edge(copy, "links_to", namesake, metadata={"labels": ["edited by"]}))
    before = kg.contents()
    kg("desktop.merge_groups", groups=[[paper, copy], [author, namesake]])
    step = kg.last_step()
    kg.undo(step=step, part=1)
    assert {("Paper", "links_to", "Author"), ("Copy", "links_to", "Author")} <= set(kg.triples())
    kg.undo(step=step, part=2)
    assert kg.contents() == before


def test_an_edge_that_was_removed_since_does_not_return_with_another_group(kg):
    paper, copy, author, namesake = kg.entities("Paper", "Copy", "Author", "Namesake")
    edge = kg.edge(paper, "extends", namesake)
    kg("desktop.merge_groups", groups=[[paper, copy], [author, namesake]])
    step = kg.last_step()
    kg.delete(id=edge, hard=True)
    kg.undo(step=step, part=1)
    assert kg.triples() == []
    assert kg.refused("desktop.undo", step=step, part=2).details["step"] == step + 1


def test_a_part_that_was_taken_back_stands_in_nobodys_way(kg):
    first = kg.entity("A")
    made = kg.last_step()
    kg.tag(ids=[first, kg.entity("B")], add=["read"])
    tagged = kg.last_step()
    assert kg.refused("desktop.undo", step=made).details == {"reason": "later_step", "step": tagged, "part": 1}
    kg.undo(step=tagged, part=1)
    kg.undo(step=made)
    assert kg.names() == ["B"]


def test_a_part_does_not_return_while_its_whole_step_is_undone(kg):
    tag(kg)([0, 1, 2])
    step = kg.last_step()
    kg.undo(step=step, part=1)
    kg.undo(step=step)
    assert "bring that back first" in kg.refused("desktop.undo", step=step + 1).reason


def test_whatever_is_undone_the_marks_say_what_is_in_force(kg):
    ids = kg.entities(*"ABCD")
    kg.tag(ids=ids, add=["read"])
    step, draw = kg.last_step(), random.Random(6)
    for _ in range(150):
        moves = [
            lambda: kg.undo(step=step, part=draw.randint(1, 4)),
            lambda: kg.undo(step=draw.randint(step, kg.last_step())),
            lambda: kg.history(step=step)["steps"][0]["undone"] or kg.undo(),
            kg.redo,
        ]
        try:
            draw.choice(moves)()
        except KhiveError:
            continue
        (listed,) = kg.history(step=step)["steps"]
        in_force = [not (listed["undone"] or part["undone"]) for part in listed["parts"]]
        assert [kg.get(id=each)["tags"] == ["read"] for each in ids] == in_force
