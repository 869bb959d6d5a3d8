import pytest

from tests.packs.client import NO_SUCH_ID, pick


def counts(report):
    return pick(report, "changed", "unchanged", "refused")


def test_different_cells_of_entities_notes_and_edges_are_one_step(kg):
    a, b = kg.entity("A", properties={"year": 1, "old": "x"}), kg.entity("B")
    note, edge = kg.note("text", a), kg.edge(a, "links_to", b)
    before = kg.contents()
    cells = [
        (a, "year", True),
        (a, "old", None),
        (a, "properties.name", "007"),
        (b, "name", "Bee"),
        (b, "tags", "x, y;x"),
        (note, "content", "other"),
        (note, "tags", ["t"]),
        (edge, "weight", "0.5"),
        (edge, "page", 3),
    ]
    report = kg("desktop.set_cells", cells=[dict(zip(("id", "column", "value"), cell, strict=True)) for cell in cells])
    assert counts(report) == (4, 0, 0)
    assert kg.get(id=a)["properties"] == {"year": True, "name": "007"}
    assert pick(kg.get(id=b), "name", "tags", "aliases") == ("Bee", ["x", "y"], [{"alias": "B", "origin": "rename"}])
    assert pick(kg.get(id=note), "content", "properties") == ("other", {"tags": ["t"]})
    assert pick(kg.get(id=edge), "weight", "metadata") == (0.5, {"page": 3})
    assert kg.found("007") == ["A"]
    kg.undo()
    assert kg.contents() == before


def test_what_cannot_be_changed_is_reported_and_the_rest_is_changed(kg):
    a, gone = kg.entities("A", "Gone")
    kg.delete(id=gone)
    page = kg("desktop.save_page", name="Page", text="words")["note_id"]
    report = kg("desktop.set_column", ids=[a, a[:8], gone, page, NO_SUCH_ID], column="read", value="yes")
    assert counts(report) == (1, 0, 3)
    reasons = [each["reason"] for each in report["refusals"]]
    assert "deleted" in reasons[0]
    assert "is the text of a page" in reasons[1]
    assert counts(kg("desktop.clear_column", ids=[a], column="name")) == (0, 0, 1)
    assert kg.refused("desktop.set_column", ids=[a], column=" ", value=1).details == {"field": "column"}


def test_a_preview_says_what_the_change_then_does(kg):
    ids = [kg.entity("A", properties={"read": "no"}), kg.entity("B"), kg.entity("C", properties={"read": " "})]
    before = kg.contents(), kg.history()
    arguments = {"ids": ids, "column": "read", "value": "yes", "only_empty": True}
    preview = kg("desktop.set_column", dry_run=True, **arguments)
    assert (kg.contents(), kg.history()) == before
    assert pick(preview["samples"][1], "before", "after") == ({"properties.read": " "}, {"properties.read": "yes"})
    assert kg("desktop.set_column", **arguments) == preview
    assert kg.history()["steps"][0]["name"] == "Set “read” on 2 records"


def test_renaming_a_property_overwrites_nothing(kg):
    held = [{"a": 1, "z": 2}, {"a": 1, "b": 1}, {"a": 1, "b": 2}, {"a": 1, "b": ""}, {"z": 1}]
    ids = [kg.entity(f"E{n}", properties=each) for n, each in enumerate(held)]
    assert counts(kg("desktop.rename_property", ids=ids, column="a", to="b")) == (3, 1, 1)
    assert [[*kg.get(id=each)["properties"].items()] for each in ids[:4]] == [
        [("b", 1), ("z", 2)],
        [("b", 1)],
        [("a", 1), ("b", 2)],
        [("b", 1)],
    ]


@pytest.mark.parametrize("in_child", [False, True])
def test_changes_survive_reading_the_source_again(kg, tmp_path, monkeypatch, in_child):
    if in_child:
        monkeypatch.setattr("khive_desktop.packs.desktop.bulk.batch.CHILD_FROM_ROWS", 1)
    table = tmp_path / "papers.csv"
    table.write_text("id,name,venue,note,pages\n1,One,Oikos,x,3\n")
    kg.take(table)
    ids = kg.ids("entity")
    kg("desktop.rename_property", ids=ids, column="venue", to="journal")
    kg("desktop.clear_column", ids=ids, column="note")
    kg("desktop.set_column", ids=ids, column="name", value="First")
    table.write_text("id,name,venue,note,pages\n1,One,Oikos,x,4\n")
    kg.take(table)
    (entity,) = kg.items("entity")
    assert entity["name"] == "First"
    assert {key: entity["properties"].get(key) for key in ("journal", "venue", "note", "pages")} == {
        "journal": "Oikos",
        "venue": None,
        "note": None,
        "pages": "4",
    }


def test_whole_columns_are_filled_and_a_null_leaves_its_cell(kg):
    ids = [kg.entity(name, properties={"rank": 9}) for name in "AB"]
    assert kg("desktop.fill_columns", ids=ids, columns={"rank": [1, None], "group": ["x", "y"]})["changed"] == 2
    assert [kg.get(id=each)["properties"] for each in ids] == [{"rank": 1, "group": "x"}, {"rank": 9, "group": "y"}]
    assert "as many values" in str(kg.refused("desktop.fill_columns", ids=ids, columns={"rank": [1]}))
