"""A pack's rules hold whichever verb writes, and refuse only the faults that the step itself brings."""

import pytest

from khive_desktop import InvalidInput, KindHook, Pack
from khive_desktop.packs.desktop.long_work import CHILD_FROM_ROWS
from khive_desktop.store.tables import ENTITIES
from tests.packs.client import Client


class Vegan(KindHook):
    def validate_entity_update(self, entity):
        properties = entity["properties"] or {}
        if "meat" in entity["tags"]:
            raise InvalidInput("no meat")
        if properties.get("stock") == "beef":
            raise InvalidInput("no beef stock")
        if properties.get("hot") and properties.get("frozen"):
            raise InvalidInput("not both hot and frozen")

    def validate_note_update(self, note, patch):
        if "meat" in patch.get("tags", ()):
            raise InvalidInput("no meat")

    def validate_links(self, specs):
        if any(spec["relation"] == "links_to" for spec in specs):
            raise InvalidInput("no plain links")


class Kitchen(Pack):
    name = "kitchen"
    entity_kinds = {"recipe": ()}  # noqa: RUF012
    note_kinds = ("tasting",)
    kind_hooks = dict.fromkeys(("recipe", "tasting"), Vegan())
    intentionally_verbless = True


@pytest.fixture
def kg(store_path, store_key):
    with Client(store_path, store_key, packs=["kg", "desktop", Kitchen]) as client:
        yield client


@pytest.fixture
def broken(kg):
    """A recipe from before the rules, which breaks two."""
    stew = kg.entity("Stew", "recipe")

    def spoil(tx):
        entity = tx.with_id(ENTITIES, stew)
        tx.save(entity, entity._replace(tags=["meat"], properties={"stock": "beef"}))

    kg.write_unchecked(spoil)
    return stew


def findings(kg):
    (rule,) = kg("desktop.validate", only=["desktop/kind-rules"])["rules"]
    return [(each["entity_name"], each["message"]) for each in rule["violations"]]


def test_tagging(kg):
    ids = [kg.entity("Idea"), kg.entity("Pho", "recipe")]
    assert kg.refused("desktop.tag", ids=ids, add=["meat"]).reason == "“Pho”: no meat"
    assert kg.refused("desktop.tag", ids=[kg.note("Salty", kind="tasting")], add=["meat"]).reason == "no meat"
    assert kg.tag(ids=ids, add=["soup"]) == {"changed": 2}


@pytest.mark.parametrize("dry_run", [True, False])
def test_merging_and_its_preview(kg, dry_run):
    hot = kg.entity("Pho", "recipe", properties={"hot": True})
    frozen = kg.entity("Pho", "recipe", properties={"frozen": True})
    assert "not both" in kg.refused("merge", into_id=hot, from_id=frozen, dry_run=dry_run).reason
    assert "not both" in kg.refused("desktop.merge", into_id=hot, from_ids=[frozen], dry_run=dry_run).reason
    merged = kg("desktop.merge", into_id=hot, from_ids=[frozen], properties={"hot": False}, dry_run=dry_run)
    assert merged["record"]["properties"]["frozen"]


def test_merging_in_bulk_and_by_proposal(kg):
    hot = kg.entity("Pho", "recipe", properties={"hot": True})
    frozen = kg.entity("Pho", "recipe", properties={"frozen": True})
    assert "not both" in kg.refused("desktop.merge_groups", groups=[[hot, frozen]]).reason
    proposal = kg.proposal({"kind": "merge_entities", "into": hot, "from": frozen})
    kg.review(id=proposal, decision="approve")
    assert "not both" in kg.get(id=proposal)["apply_error"]
    assert kg.names() == ["Pho", "Pho"]


def test_reclassifying(kg):
    assert "no meat" in kg.refused("desktop.reclassify", id=kg.entity("Stew", tags=["meat"]), kind="recipe").reason
    pho, soup = kg.entities("Pho", "Soup")
    kg.edge(pho, "links_to", soup)
    assert "no plain links" in kg.refused("desktop.reclassify", id=pho, kind="recipe").reason


@pytest.mark.parametrize("dry_run", [True, False])
def test_importing_names_the_line(kg, tmp_path, dry_run):
    table = tmp_path / "soups.csv"
    table.write_text("name,stock\nMiso,dashi\nPho,beef\n")
    refusal = kg.refused("desktop.import", paths=[str(table)], kind="recipe", dry_run=dry_run)
    assert refusal.reason == "soups.csv: line 3: “Pho”: no beef stock"


def test_a_step_in_a_child_process(kg):
    ids = [kg.entity("Pho", "recipe")] * CHILD_FROM_ROWS
    assert kg.refused("desktop.tag", ids=ids, add=["meat"]).reason == "no meat"
    assert kg.tag(ids=ids, add=["soup"]) == {"changed": 1}


def test_taking_back_an_older_step(kg):
    pho = kg.entity("Pho", "recipe", properties={"hot": True})
    kg.update(id=pho, properties={"hot": False})
    cooled = kg.last_step()
    kg.update(id=pho, properties={"frozen": True})
    assert "not both" in kg.refused("desktop.undo", step=cooled).reason


def test_a_broken_record_is_listed_and_can_be_mended_a_fault_at_a_time(kg, broken):
    assert findings(kg) == [("Stew", "no meat")]
    kg.update(id=broken, description="Needs work")
    kg.tag(ids=[broken], remove=["meat"])
    assert findings(kg) == [("Stew", "no beef stock")]
    assert kg.refused("desktop.tag", ids=[broken], add=["meat"]).reason == "no meat"
    kg.update(id=broken, properties={"stock": "miso"})
    assert findings(kg) == []


def test_mending_can_be_undone(kg, broken):
    kg.update(id=broken, tags=[], properties={"stock": "miso"})
    mended = kg.last_step()
    kg.undo()
    assert findings(kg) == [("Stew", "no meat")]
    kg.redo()
    kg.entity("Another")
    kg.undo(step=mended)
    assert findings(kg) == [("Stew", "no meat")]


def test_a_broken_record_can_be_deleted_restored_and_erased(kg, broken):
    kg.delete(id=broken)
    assert findings(kg) == []
    kg.restore(id=broken)
    kg("desktop.delete", ids=[broken])
    assert kg("desktop.erase", ids=[broken])["erased"] == 1


def test_a_broken_record_does_not_spoil_a_sound_one(kg, broken):
    sound = kg.entity("Stew", "recipe")
    assert "no meat" in kg.refused("desktop.merge", into_id=sound, from_ids=[broken]).reason
    assert kg("desktop.merge", into_id=broken, from_ids=[sound])["removed_ids"] == [sound]
