"""A file is read again while two of its entities are merged, and the merge is then taken back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.packs.client import Client

NAMES = ("Ada Lovelace", "Ada King", "Charles Babbage", "Mary Somerville")
cells = st.tuples(*(st.sampled_from(["", "x", "y"]) for _ in range(3)))
pairs = st.sampled_from([(a, b) for a in range(4) for b in range(4) if a != b and a + b > 1 and (a, b) != (2, 3)])
ties = st.dictionaries(pairs, st.tuples(st.sampled_from([0.5, 1, 7]), st.sampled_from(["", "p", "q"])), max_size=6)
versions = st.tuples(st.tuples(cells, cells), ties)


def take(kg, folder, rows, links):
    filled = [*rows, ("", "", ""), ("", "", "")]
    lines = (f"{n},{name},{n}@example.org,{','.join(filled[n])}" for n, name in enumerate(NAMES))
    (folder / "people.csv").write_text("\n".join(["id,name,mail,city,description,tags", *lines]))
    lines = (f"{a},{b},{weight},{how}" for (a, b), (weight, how) in links.items())
    (folder / "links.csv").write_text("\n".join(["source,target,weight,how", "2,3,1,", *lines]))
    return kg.take(folder / "people.csv", folder / "links.csv")


def merge(kg, *groups):
    ids = {entity["name"]: entity["id"] for entity in kg.items("entity")}
    kg("desktop.merge_groups", groups=[[ids[NAMES[n]] for n in group] for group in groups])
    return kg.last_step()


def graph(kg):
    entities = kg.items("entity")
    name = {entity["id"]: entity["name"] for entity in entities}
    return (
        {e["name"]: (e["description"], e["properties"], sorted(e["tags"]), e["aliases"]) for e in entities},
        {(name[e["source_id"]], name[e["target_id"]]): (e["weight"], e["metadata"]) for e in kg.items("edge")},
    )


@settings(max_examples=25)
@given(versions, st.lists(versions, min_size=1, max_size=2))
def test_the_graph_is_as_if_they_had_never_been_merged(tmp_path_factory, first, later):
    folder = tmp_path_factory.mktemp("files")
    with Client() as merged, Client() as plain:
        for kg in (merged, plain):
            take(kg, folder, *first)
        step = merge(merged, (0, 1))
        for version in later:
            for kg in (merged, plain):
                take(kg, folder, *version)
        before = merged.contents()
        merged.undo(step=step)
        assert graph(merged) == graph(plain)
        merged.undo()
        assert merged.contents() == before
        merged.redo()
        take(merged, folder, *later[-1])
        assert graph(merged) == graph(plain)


@pytest.mark.parametrize("part", [None, 1])
def test_values_and_edges_go_to_their_own_entity_and_the_users_edits_stay(kg, tmp_path, part):
    take(kg, tmp_path, [("", "", ""), ("", "", "")], {})
    step = merge(kg, (0, 1), (2, 3)) if part else merge(kg, (0, 1))
    take(kg, tmp_path, [("", "Poet", "read"), ("Ockham", "", "noble")], {(1, 2): (0.5, "p")})
    (edge,) = (each["id"] for each in kg.items("edge") if each["weight"] == 0.5)
    note = kg.note("They met in 1833", edge)
    kg.update(id=NAMES[0], description=None, tags=["noble", "mine"])
    kg.undo(step=step, part=part)
    ada, king = (kg.get(id=name) for name in NAMES[:2])
    assert (ada["description"], ada["tags"], "city" in ada["properties"]) == (None, ["mine"], False)
    assert (king["properties"]["city"], king["tags"]) == ("Ockham", ["noble"])
    assert kg.get(id=edge)["source_id"] == king["id"]
    assert [each["target_id"] for each in kg.items("edge") if each["source_id"] == note] == [edge]


def test_a_list_of_edges_that_came_alone_follows_too(kg, tmp_path):
    people, links = tmp_path / "people.csv", tmp_path / "ties.csv"
    people.write_text("id,name\n" + "".join(f"p{n},{name}\n" for n, name in enumerate(NAMES)))
    kg.take(people)
    step = merge(kg, (0, 1))
    links.write_text("source,target\np2,p1\np1,p3\np0,p3\n")
    kg.take(links)
    kg.undo(step=step)
    wanted = sorted((NAMES[a], "links_to", NAMES[b]) for a, b in ((2, 1), (1, 3), (0, 3)))
    assert kg.triples() == wanted
    assert kg.take(links)["edges"]["unchanged"] == 3
    assert kg.triples() == wanted


def test_observations_go_to_their_own_entity(kg, tmp_path):
    path = tmp_path / "memory.jsonl"
    line = '{{"type":"entity","name":"{}","entityType":"person","observations":["{}"]}}\n'.format
    path.write_text(line(NAMES[0], "Writes") + line(NAMES[1], "Rides"))
    kg.take(path)
    step = merge(kg, (0, 1))
    path.write_text(line(NAMES[0], "Writes") + line(NAMES[1], 'Rides","Bets'))
    kg.take(path)
    kg.undo(step=step)
    assert [target for _, _, target in kg.triples()] == [NAMES[1], NAMES[1], NAMES[0]]
