import pytest

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.property_types import SAMPLE_SIZE
from khive_desktop.store import properties
from tests.packs.client import Client


def types(kg):
    return {each["name"]: (each["type"], each["is_set"]) for each in kg("desktop.properties")["properties"]}


def test_properties_are_listed_with_their_types_and_counts(kg):
    a = kg("create", kind="concept", name="A", properties={"year": "2018", "code": "007"})["id"]
    b = kg("create", kind="concept", name="B", properties={"year": 2019})["id"]
    kg("link", source_id=a, target_id=b, relation="extends", metadata={"year": "2020-01", "labels": ["x"]})
    assert kg("desktop.properties")["properties"] == [
        {"name": "code", "type": "text", "is_set": False, "choices": [], "entities": 1, "notes": 0, "edges": 0},
        {"name": "year", "type": "date", "is_set": False, "choices": [], "entities": 2, "notes": 0, "edges": 1},
    ]


def test_setting_a_type_is_one_step_that_changes_no_value(kg):
    made = kg("create", kind="concept", name="A", properties={"code": "007"})["id"]
    kg("desktop.set_property_type", name="code", type="number")
    kg("desktop.set_property_type", name="code", type="choice")
    assert types(kg) == {"code": ("choice", True)}
    assert kg("get", id=made)["properties"] == {"code": "007"}
    assert kg("desktop.set_property_type", name="code") == {"name": "code", "type": "text", "is_set": False}
    for before in [("choice", True), ("number", True), ("text", False)]:
        kg("desktop.undo")
        assert types(kg) == {"code": before}
    with pytest.raises(InvalidInput, match="boolean"):
        kg("desktop.set_property_type", name="code", type="colour")


def test_a_property_by_name_is_as_it_is_listed(kg):
    def values(n):
        return {"n": n if n < SAMPLE_SIZE else "late", 'ré "1"': "ab"[n % 2]} | ({"rare": "yes"} if n > 1400 else {})

    for start in (0, 750):
        items = [{"kind": "concept", "name": f"E{n}", "properties": values(n)} for n in range(start, start + 750)]
        kg("create", items=items)
    listed = {each.property.name: each.property for each in kg.read(properties.listed)}
    assert [each.type for each in listed.values()] == ["number", "boolean", "choice"]
    assert kg.read(lambda reader: properties.named(reader, listed)) == listed


def test_a_type_is_erased_with_the_last_record_that_has_the_property(kg):
    going = kg.entity("A", properties={"diagnosis": 1, "year": 1})
    kg.entity("B", properties={"year": 2})
    for name, type_ in [("diagnosis", "text"), ("diagnosis", None), ("diagnosis", "choice"), ("year", "number")]:
        kg("desktop.set_property_type", name=name, type=type_)
    kg.delete(id=going)
    kg("desktop.erase", ids=[going])
    assert types(kg) == {"year": ("number", True)}
    assert "diagnosis" not in kg.read(
        lambda reader: str(
            [reader.db.execute(f"SELECT * FROM {name}").fetchall() for name in ("changes", "steps", "property_types")]
        )
    )


def test_a_type_travels_in_a_complete_export_and_is_not_set_twice_by_a_reversal(kg, tmp_path):
    for type_ in ("date", None, "list"):
        kg("desktop.set_property_type", name="when", type=type_)
    removal = kg("desktop.history")["steps"][1]["id"]
    assert "has set the type of the same property" in str(kg.refused("desktop.undo", step=removal))
    kg("desktop.export", path=str(path := tmp_path / "all.zip"))
    with Client() as other:
        other.take(path)
        assert types(other) == {"when": ("list", True)}
