import pytest

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.property_types import SAMPLE_SIZE
from khive_desktop.store import properties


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
