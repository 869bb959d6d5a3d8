from khive_desktop.packs.desktop.curation import selections as curation
from tests.packs.client import NO_SUCH_ID, pick


def test_any_two_entities_can_be_linked_with_labels(kg):
    edge = kg.edge(kg.entity("A", "person"), "links_to", kg.entity("B", "person"), metadata={"labels": ["married to"]})
    assert kg.get(id=edge)["metadata"] == {"labels": ["married to"]}
    kg.refused("link", source_id=kg.note("x"), relation="links_to", target_id=kg.get(id="A")["id"])


def test_many_are_merged_with_a_choice_for_each_field_and_cautions_for_the_guards(kg):
    names = ("Ada Lovelace", "Ada", "Countess")
    into, *others = (kg.entity(name, "person", description=name, properties={"born": name}) for name in names)
    choices = {"into_id": into, "from_ids": others, "name": "Ada", "text": "Chosen", "properties": {"born": 1815}}
    before = kg.contents()
    preview = kg("desktop.merge", **choices, dry_run=True)
    assert (kg.contents(), kg.last_step()) == (before, 3)
    (caution,) = preview["cautions"]
    assert "Countess" in caution
    assert kg("desktop.merge", **choices)["removed_ids"] == others
    for merged in (preview["record"], kg.get(id=into)):
        assert pick(merged, "name", "description") == ("Ada", "Chosen")
        assert merged["properties"] == {"born": 1815, "_other_values": {"born": ["Ada", "Countess", "Ada Lovelace"]}}
        assert [entry["alias"] for entry in merged["aliases"]] == ["Ada Lovelace", "Countess"]
    assert kg.history(limit=1)["steps"][0]["name"] == "Merge 3 people into “Ada”"


def test_an_edge_that_meets_its_twin_hands_over_its_labels_and_notes(kg):
    a, b, c = kg.entities("A", "B", "C")
    twin, edge = (kg.edge(end, "links_to", c, metadata={"labels": [said]}) for end, said in ((a, "x"), (b, "y")))
    kg.edge(a, "extends", b)
    kg.edge(b, "enables", c)
    notes = [kg.note("on one", edge), kg.note("on both", edge, twin)]
    kg.delete(id=kg.ids("edge", source_id=notes[1], target_id=twin)[0])
    reply = kg("desktop.merge", into_id=a, from_ids=[b])
    assert pick(reply, "edges_moved", "edges_folded", "edges_dropped") == (1, 1, 1)
    folded = kg.get(id=twin)
    assert (folded["metadata"], [note["id"] for note in folded["annotations"]]) == ({"labels": ["x", "y"]}, notes)


def test_one_member_that_cannot_be_merged_stops_them_all(kg):
    a, b = kg.entities("A", "B")
    for odd in (kg.entity("P", "person"), kg.note("x"), a, NO_SUCH_ID):
        kg.refused("desktop.merge", into_id=a, from_ids=[b, odd])
    assert kg.refused("desktop.merge", into_id=a, from_ids=[b], name=" ").details["field"] == "name"


def test_notes_are_merged_too(kg):
    a, b = kg.note("one"), kg.note("two")
    assert kg("desktop.merge", into_id=a, from_ids=[b], text="both")["record"]["content"] == "both"
    assert kg.ids("note") == [a]


def test_tags_are_added_and_removed_on_entities_and_notes(kg):
    a, b, note = kg.entity("A", tags=["old", "kept"]), kg.entity("B", tags=["new"]), kg.note("x")
    assert kg.tag(ids=[a, b, note, a], add=["new"], remove=["old"]) == {"changed": 2}
    assert (kg.get(id=a)["tags"], kg.get(id=note)["properties"]) == (["kept", "new"], {"tags": ["new"]})
    kg.refused("desktop.tag", ids=[a, kg.edge(a, "extends", b)], add=["x"])
    kg.refused("desktop.tag", ids=[a], add=[" "])


def test_a_large_selection_is_changed_in_another_process_all_or_nothing(kg, monkeypatch):
    monkeypatch.setattr(curation, "CHILD_FROM_ROWS", 2)
    ids = kg.entities("A", "B")
    assert kg.refused("desktop.delete", ids=[*ids, NO_SUCH_ID]).code == "not_found"
    assert kg.tag(ids=ids, add=["t"]) == {"changed": 2}
    assert kg("desktop.delete", ids=ids) == {"deleted": 2}
    assert kg.names() == []


def test_views_have_distinct_names(kg):
    sea, sky = (kg("desktop.name_view", name=name)["id"] for name in ("Sea", "Sky"))
    assert kg.refused("desktop.name_view", id=sky, name=" sea ").details["field"] == "name"
    assert pick(kg("desktop.name_view", id=sea, name="SEA"), "id", "name") == (sea, "SEA")
    kg("desktop.delete_view", id=sea)
    assert kg.refused("desktop.delete_view", id=sea).code == "not_found"


def test_the_sample_goes_in_whole_and_its_proposals_wait(kg):
    added = kg("desktop.add_sample")
    notes = added["notes"] + added["pages"] + len(kg.ids("highlight"))
    assert pick(kg.stats(), "entities", "notes") == (added["entities"] + added["pages"], notes)
    assert len(kg.ids("proposal", actor="*", status="open")) == added["proposals"] > 0


def test_the_text_of_a_page_is_neither_tagged_nor_deleted_by_itself(kg):
    text = kg("desktop.save_page", name="Tides", text="Raised by the moon.")["note_id"]
    assert "read-only" in kg.refused("desktop.tag", ids=[text], add=["sea"]).reason
    assert "read-only" in kg.refused("desktop.delete", ids=[text]).reason
