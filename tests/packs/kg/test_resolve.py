import asyncio

import pytest

from khive_desktop import Identity
from tests.packs.client import NO_SUCH_ID, pick

STRANGER = Identity(actor_id="stranger")


def resolved(kg, ref, **options):
    (result,) = kg.resolve(refs=[ref], **options)["results"]
    assert result["ref"] == ref
    if result["status"] == "ambiguous":
        return sorted(each["name"] for each in result["candidates"])
    return pick(result, "id", "confidence") if result["status"] == "resolved" else None


def test_an_id_or_its_start_resolves_to_the_live_survivor(kg):
    a, b, c = kg.entities("A", "B", "C")
    kg.merge(into_id=a, from_id=b, force=True)
    kg.delete(id=c)
    refs = [a, a[:8], a.replace("-", "").upper(), b]
    assert [pick(each, "id", "confidence") for each in kg.resolve(refs=refs)["results"]] == [(a, 1.0)] * 4
    assert [resolved(kg, ref) for ref in (c, NO_SUCH_ID, kg.note("A"), " ")] == [None] * 4


def test_the_actors_own_recent_names_come_before_exact_names_and_those_before_a_search(kg):
    ada = kg.entity("Ada Lovelace", "person", description="Wrote the first program.")
    assert (resolved(kg, "ada lovelace"), resolved(kg, "Love")) == ((ada, 0.95), (ada, 0.7))
    assert resolved(kg, "Ada Lovelace", by=STRANGER) == (ada, 0.98)
    assert resolved(kg, "ada lovelace", by=STRANGER) == (ada, 0.5 + 1 / 11)
    assert resolved(kg, "programs") == (ada, 1 / 11)
    assert resolved(kg, "Ada Lovelace", namespace="other") is None


@pytest.mark.parametrize("verb", ["get", "update", "link", "merge", "delete"])
def test_what_counts_as_touching(kg, verb):
    a, b = kg.entities("Ebb", "Flood")
    calls = {
        "update": {"id": a, "tags": ["sea"]},
        "link": {"source_id": b, "target_id": a, "relation": "extends"},
        "merge": {"into_id": a, "from_id": b, "force": True},
    }
    kg(verb, by=STRANGER, **calls.get(verb, {"id": a}))
    assert resolved(kg, "ebb", by=STRANGER) == (a, 0.95)


def test_a_recent_entity_goes_by_its_present_name_and_a_deleted_one_gives_way(kg):
    old = kg.entity("Ebb")
    kg.update(id=old, name="Flood", keep_old_name=False)
    assert resolved(kg, "Ebb") is None
    kg.delete(id=old)
    new = kg.entity("Flood", by=STRANGER)
    assert resolved(kg, "Flood") == (new, 0.98)


def test_ties_are_ambiguous_and_a_kind_breaks_them(kg):
    planet, _ = kg.entity("Mercury"), kg.entity("Mercury", "person")
    kg.entities("Tide tables", "Tide mills", "Tide pools")
    assert resolved(kg, "Mercury") == resolved(kg, "Mercury", by=STRANGER) == ["Mercury", "Mercury"]
    assert resolved(kg, "Mercury", by=STRANGER, limit=1) == ["Mercury"]
    assert resolved(kg, "Mercury", by=STRANGER, kind="concept") == (planet, 0.98)
    assert len(resolved(kg, "tide", by=STRANGER, limit=2)) == 2
    assert resolved(kg, "tide", by=STRANGER, kind="person") is None


def test_a_description_resolves_by_meaning(with_model, kg):
    volcano, _ = kg.entities("Volcano", "Mortgage")
    asyncio.run(kg.registry.runtime.reindex())
    assert resolved(kg, "erupting mountain") == (volcano, 1 / 11)


@pytest.mark.parametrize("wrong", [{"refs": []}, {"limit": 0}, {"limit": 21}, {"kind": "note"}, {"kind": "nope"}])
def test_what_is_refused(kg, wrong):
    assert kg.refused("resolve", **{"refs": ["a"]} | wrong).code == "invalid_input"
