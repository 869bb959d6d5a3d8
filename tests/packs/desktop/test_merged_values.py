"""A merge drops no value unless the user drops it."""

from pathlib import Path

import pytest

from tests.folders.vault import Vault

TWO_COPIES = Path(__file__).parents[2] / "awkward" / "two-copies.bib"
ROADS = {
    "merge": lambda kg, into, other: kg.merge(into_id=into, from_id=other),
    "desktop.merge": lambda kg, into, other: kg("desktop.merge", into_id=into, from_ids=[other]),
    "in bulk": lambda kg, into, other: kg("desktop.merge_groups", groups=[[into, other]]),
    "proposal": lambda kg, into, other: kg.review(
        id=kg.proposal({"kind": "merge_entities", "into": into, "from": other}), decision="approve"
    ),
}


@pytest.fixture
def copies(kg):
    kg.take(TWO_COPIES)
    by_key = {paper["properties"]["citation_key"]: paper["id"] for paper in kg.items("document")}
    return by_key["ruiz2020"], by_key["Ruiz:moss"]


def aliases(record):
    return [entry["alias"] for entry in record["aliases"]]


def papers(kg, *properties):
    return [kg.entity("Moss", "document", properties=each) for each in properties]


@pytest.mark.parametrize("road", ROADS)
def test_every_road_joins_lists_and_keeps_keys_and_values(kg, copies, road):
    kept, gone = copies
    kg.update(id=gone, properties={"year": 2020, "note": "Read twice"})
    kg.update(id=kept, properties={"note": "Unread"})
    ROADS[road](kg, kept, gone)
    merged = kg.get(id=kept)
    assert merged["properties"]["groups"] == "Thesis, Teaching"
    assert merged["properties"]["file"] == "papers/moss.pdf;scans/moss-annotated.pdf"
    assert merged["properties"]["_other_values"] == {"authors": ["A. Ruiz"], "note": ["Read twice"]}
    assert "@Ruiz:moss" in aliases(merged)


def test_pages_cite_the_survivor_by_either_key_or_doi(kg, copies, tmp_path):
    kept, gone = copies
    kg.update(id=kept, properties={"doi": "10.5555/a"})
    kg.update(id=gone, properties={"doi": "10.5555/b"})
    vault = Vault(kg, tmp_path / "vault")
    vault.add({"Before.md": "See [@Ruiz:moss].", "Key.md": "", "Doi.md": ""})
    kg("desktop.merge", into_id=kept, from_ids=[gone])
    later = Vault(kg, tmp_path / "later")
    later.add({"After.md": "[@Ruiz:moss]", "Own.md": "[@ruiz2020]", "By DOI.md": "https://doi.org/10.5555/b"})
    citing = {source for source, _, target in kg.triples() if target == "Moss on north walls"}
    assert citing == {"Before", "After", "Own", "By DOI"}
    assert "@Ruiz:moss" not in kg.names()


def test_both_keys_survive_an_export_and_a_second_import(kg, copies, tmp_path):
    kept, gone = copies
    kg("desktop.merge", into_id=kept, from_ids=[gone])
    merged = kg.get(id=kept)
    kg.take(TWO_COPIES)
    assert kg.items("document") == [merged]
    kg("desktop.export", path=str(tmp_path / "out.bib"))
    written = (tmp_path / "out.bib").read_text()
    assert "{ruiz2020," in written
    assert "ids = {Ruiz:moss}" in written
    assert "other_values" not in written


def test_a_chosen_value_displaces_the_survivors_without_losing_it(kg):
    kept, gone = papers(kg, {"citation_key": "a", "year": 1999}, {"citation_key": "b", "year": 2001})
    chosen = {"citation_key": "b", "year": 2001}
    merged = kg("desktop.merge", into_id=kept, from_ids=[gone], properties=chosen)["record"]
    assert merged["properties"] == chosen | {"_other_values": {"year": [1999]}}
    assert aliases(merged) == ["@a"]


def test_the_user_can_drop_what_loses(kg):
    kept, first, second, third = papers(kg, *({"year": year} for year in (1, 2, 3, 4)))
    kg.merge(into_id=kept, from_id=first)
    kg.merge(into_id=kept, from_id=second, strategy="prefer_into")
    kg("desktop.merge", into_id=kept, from_ids=[third], drop_other_values=True)
    assert kg.get(id=kept)["properties"] == {"year": 1, "_other_values": {"year": [2]}}


def test_blanks_are_filled_and_arrays_joined_but_not_lists_of_people(kg):
    kept, gone = papers(
        kg,
        {"note": "", "shelves": ["a", "b"], "authors": ["A. Ruiz"], "size": [1, 2]},
        {"note": "Good", "shelves": ["c", "a"], "authors": ["Ana Ruiz"], "size": [2, 3]},
    )
    assert kg("desktop.merge", into_id=kept, from_ids=[gone])["record"]["properties"] == {
        "note": "Good",
        "shelves": ["a", "b", "c"],
        "authors": ["A. Ruiz"],
        "size": [1, 2],
        "_other_values": {"authors": [["Ana Ruiz"]], "size": [[2, 3]]},
    }


def test_other_values_travel_on_through_a_later_merge(kg):
    a, b, c = papers(kg, {"year": 1}, {"year": 2}, {"year": 3})
    kg.merge(into_id=b, from_id=c)
    kg.merge(into_id=a, from_id=b)
    assert sorted(kg.get(id=a)["properties"]["_other_values"]["year"]) == [2, 3]


def test_a_note_keeps_the_other_title_and_tags(kg):
    kept = kg.note("One", name="First", tags=["a"])
    gone = kg.note("Two", name="Second", tags=["b"])
    properties = kg("desktop.merge", into_id=kept, from_ids=[gone])["record"]["properties"]
    assert (properties["tags"], properties["_other_values"]) == (["a", "b"], {"(name)": ["Second"]})


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_either_of_two_merges_can_be_taken_back_first(kg, order):
    given = [{"year": year, "groups": group, "citation_key": group} for year, group in enumerate("ABC", 1)]
    kept, *others = papers(kg, *given)
    before = kg.contents()
    steps = []
    for other in others:
        kg("desktop.merge", into_id=kept, from_ids=[other])
        steps.append(kg.last_step())
    kg.undo(step=steps[order[0]])
    left = given[1 + order[1]]
    assert kg.get(id=kept)["properties"] == given[0] | {
        "groups": f"A, {left['groups']}",
        "_other_values": {"year": [left["year"]]},
    }
    assert aliases(kg.get(id=kept)) == [f"@{left['citation_key']}"]
    kg.undo(step=steps[order[1]])
    assert kg.contents() == before
