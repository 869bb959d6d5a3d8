"""Pages are duplicates by their texts, and not by their names alone."""

import pytest

from tests.folders.vault import Vault, unpacked

TIDES = "The tide comes in twice a day, pulled by the moon, and the harbour empties in between. Boats lie on the mud."
BREAD = "Mix flour, water and salt, leave the dough overnight, and bake it in a very hot oven until it sounds hollow."
FORM = "## What happened today\n\n## What I am grateful for\n\n## What comes tomorrow\n\n"


def suggested(kg):
    return [sorted(member["name"] for member in group["members"]) for group in kg("desktop.duplicates")["groups"]]


@pytest.fixture
def vault(kg, tmp_path):
    return Vault(kg, tmp_path / "vault")


@pytest.mark.parametrize(
    "files",
    [
        {"Harbour.md": TIDES, "Harbours.md": BREAD},
        {"a/Overview.md": TIDES, "b/Overview.md": BREAD},
        {"Harbour.md": f"---\naliases: [Port]\n---\n{TIDES}", "Quay.md": f"---\naliases: [Port]\n---\n{BREAD}"},
        {"a/Overview.md": FORM + "Rain.", "b/Overview.md": FORM + "Sun."} | {f"{n}.md": FORM for n in range(3)},
        {"Monday.md": FORM, "Holiday.md": FORM, "Week 1.md": TIDES, "Week 2.md": TIDES},
    ],
    ids=["a typo apart", "one name", "one alias", "one template", "one text"],
)
def test_pages_that_were_each_written_for_themselves_are_not_suggested(kg, vault, files):
    vault.add(files)
    assert suggested(kg) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Note 1.md", TIDES.replace("Boats", "Ships")),
        ("Note copy.md", TIDES),
        ("old/Note.md", TIDES + " Gulls too."),
        ("Note.sync-conflict-20240301-101500-ABCDEFG.md", TIDES),
        ("Note (conflicted copy 2024-03-01 101500).md", "All of it was written again."),
    ],
)
def test_a_copy_is_suggested_until_it_is_told_apart(kg, vault, path, text):
    vault.add({"Note.md": TIDES, "Bread.md": BREAD, path: text})
    (group,) = kg("desktop.duplicates")["groups"]
    assert [member["name"][:4] for member in group["members"]] == ["Note", "Note"]
    assert group["members"][0]["name"] == "Note"
    assert (group["reasons"], group["certain"]) == (["one page is a copy of the other"], False)
    assert group["score"] > 0.9
    kg("desktop.not_duplicates", ids=[member["id"] for member in group["members"]])
    assert suggested(kg) == []


def test_a_merged_copy_is_not_suggested_again(kg, vault):
    vault.add({"Note.md": TIDES, "Bread.md": BREAD, "Note (conflicted copy 2024-03-01 101500).md": TIDES})
    original, copy = kg("desktop.duplicates")["groups"][0]["members"]
    kg("merge", into_id=original["id"], from_id=copy["id"], force=True)
    assert suggested(kg) == []


@pytest.mark.parametrize("shared", ["doi: 10.1000/tides", "url: https://example.org/tides"])
def test_different_texts_about_one_thing_are_suggested_on_firm_evidence(kg, vault, shared):
    vault.add({"a/Harbour.md": f"---\n{shared}\n---\n{TIDES}", "b/Harbour.md": f"---\n{shared}\n---\n{BREAD}"})
    assert suggested(kg) == [["Harbour", "Harbour"]]


def test_a_page_about_a_person_is_suggested_with_the_author(kg, vault):
    vault.add({"Mira Okafor.md": TIDES} | {f"Day {number}.md": FORM for number in range(100)})
    kg("create", kind="person", name="Mira Okafor")
    assert suggested(kg) == [["Mira Okafor", "Mira Okafor"]]


@pytest.mark.parametrize("name", ["obsidian-help-en", "obsidian-help-zh", "kepano-obsidian", "foam-docs"])
def test_real_vaults_have_no_duplicates(kg, data, tmp_path, name):
    Vault(kg, unpacked(data, name, tmp_path)).add({})
    assert suggested(kg) == []
