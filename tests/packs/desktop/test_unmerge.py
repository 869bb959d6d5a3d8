from hypothesis import given, settings
from hypothesis import strategies as st

from tests.packs.client import Client

RELATIONS = ("extends", "competes_with", "links_to")
node, relation = st.integers(0, 4), st.sampled_from(RELATIONS)
edges = st.lists(st.tuples(node, relation, node).filter(lambda edge: edge[0] != edge[2]), max_size=10, unique=True)
# Nodes 1 and 2 are merged into node 0, so later edits leave them alone.
stays = st.sampled_from([0, 3, 4])
edits = st.lists(
    st.tuples(st.sampled_from(["tag", "property", "note", "link", "append", "rename other"]), stays), max_size=6
)


def build(kg, links):
    ids = [
        kg.entity(f"N{n}", description=f"About {n}", tags=[f"t{n}"], properties={"shared": n, f"own{n}": True})
        for n in range(5)
    ]
    for place, (source, name, target) in enumerate(links):
        edge = kg.edge(ids[source], name, ids[target], metadata={"labels": [f"label {place}"]})
        if place % 3 == 0:
            kg.note(f"On edge {place}", edge, ids[source])
    return ids


def edit(kg, ids, steps):
    for place, (action, at) in enumerate(steps):
        record = kg.get(id=ids[at])
        if action == "tag":
            kg.tag(ids=[ids[at]], add=[f"later {place}"])
        elif action == "property":
            kg.update(id=ids[at], properties={f"later {place}": place})
        elif action == "note":
            kg.note(f"Later {place}", ids[at])
        elif action == "link":
            kg.edge(ids[at], "extends", kg.entity(f"New {place}"))
        elif action == "append":
            kg.update(id=ids[at], description=f"{record['description']} And {place}.")
        elif at:
            kg.update(id=ids[at], name=f"N{at} renamed {place}")


def by_name(kg):
    """The graph without ids, which differ between two stores."""
    names = {each["id"]: each["name"] or each["content"] for kind in ("entity", "note") for each in kg.items(kind)}

    def key(edge):
        ends = [names[edge["source_id"]], names[edge["target_id"]]]
        return repr([edge["relation"], sorted(ends) if edge["relation"] == "competes_with" else ends, edge["metadata"]])

    stored = kg.items("edge")
    names |= {edge["id"]: key(edge) for edge in stored if edge["relation"] != "annotates"}
    fields = ("description", "properties", "aliases")
    entities = {e["name"]: (sorted(e["tags"]), *(e[field] for field in fields)) for e in kg.items("entity")}
    return entities, sorted(map(key, stored))


@settings(max_examples=25)
@given(edges, edits)
def test_merge_then_unrelated_edits_then_unmerge_equals_those_edits_alone(links, steps):
    with Client() as merged, Client() as plain:
        ids = build(merged, links)
        merged("desktop.merge", into_id=ids[0], from_ids=ids[1:3])
        merge = merged.last_step()
        edit(merged, ids, steps)
        merged.undo(step=merge)
        edit(plain, build(plain, links), steps)
        assert by_name(merged) == by_name(plain)


def test_the_first_of_two_merges_is_taken_back_alone(kg):
    first, second, third = (kg.entity(name, description=f"From {name}") for name in "ABC")
    kg("desktop.merge", into_id=first, from_ids=[second])
    step = kg.last_step()
    kg("desktop.merge", into_id=first, from_ids=[third])
    kg.restart()
    kg.undo(step=step)
    survivor = kg.get(id=first)
    assert kg.names() == ["A", "B"]
    assert (survivor["description"], survivor["aliases"][0]["alias"]) == ("From A\n\n---\n\nFrom C", "C")


def test_old_ids_and_names_lead_to_the_survivor(kg):
    kept, gone = kg.entities("Ada Lovelace", "Countess of Lovelace", kind="person")
    kg("desktop.merge", into_id=kept, from_ids=[gone])
    assert kg.get(id=gone)["id"] == kg.get(id="Countess of Lovelace")["id"] == kept


def test_many_groups_merge_in_one_step_or_not_at_all(kg):
    a, b, c, d, e = kg.entities(*"ABCDE")
    before = kg.contents()
    kg.refused("desktop.merge_groups", groups=[[a, b], [c, b]])
    kg.refused("desktop.merge_groups", groups=[[a]])
    assert kg("desktop.merge_groups", groups=[[a, b], [c, d, e]]) == {"groups": 2, "removed": 3}
    assert kg.names() == ["A", "C"]
    kg.undo()
    assert kg.contents() == before


def test_a_preview_lists_each_edge_with_its_fate(kg):
    kept, gone, shared, own, other = kg.entities("Kept", "Gone", "Shared", "Own", "Other")
    for source, target in ((kept, shared), (gone, shared), (gone, other), (own, kept), (gone, kept)):
        kg.edge(source, "extends", target)
    preview = kg("desktop.merge", into_id=kept, from_ids=[gone], dry_run=True)
    fates = [(edge["fate"], edge["other"]["name"]) for edge in preview["edges"]]
    assert fates == [("dropped", "Kept"), ("folded", "Shared"), ("moved", "Other"), ("kept", "Shared"), ("kept", "Own")]


def test_merging_many_keeps_one_copy_of_a_description_that_they_share(kg):
    abstract = "We infer species interactions from data on where they occur together. " * 4
    texts = (abstract, abstract.replace("infer", "in-fer", 1), "Read in May.")
    ids = [kg.entity("Paper", description=text) for text in texts]
    kg("desktop.merge_groups", groups=[ids])
    assert kg.get(id=ids[0])["description"] == f"{abstract}\n\n---\n\nRead in May."
