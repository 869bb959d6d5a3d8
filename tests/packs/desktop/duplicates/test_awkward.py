from pathlib import Path

AWKWARD = Path(__file__).parents[3] / "awkward"


def test_look_alikes_and_chapters_of_one_book_make_no_group(kg):
    for path in (AWKWARD / "look-alikes.bib", *sorted((AWKWARD / "book-doi").iterdir())):
        kg.take(path)
    assert len(kg.ids("document")) == 10
    assert kg("desktop.duplicates")["groups"] == []


def test_two_copies_are_found(kg):
    kg.take(AWKWARD / "two-copies.bib")
    groups = [sorted(member["name"] for member in group["members"]) for group in kg("desktop.duplicates")["groups"]]
    assert ["Moss on North Walls", "Moss on north walls"] in groups
