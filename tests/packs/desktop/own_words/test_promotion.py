"""On a store that the program of format 2 has made."""

import pytest

from tests.folders.vault import Vault
from tests.packs.client import Client
from tests.packs.desktop.own_words.looks import edge, kinds, said, words
from tests.store.released.tagging import PAGES, TABLES, write_files
from tests.store.test_own_tables import copy_of


@pytest.fixture
def kg(tmp_path):
    write_files(tmp_path)
    with Client(*copy_of("tagged-2", tmp_path), no_embed=True) as kg:
        yield kg


def offers(kg):
    return {offer["text"]: (offer["records"], offer["base"]) for offer in kg("desktop.promotions")["offers"]}


def promote_all(kg):
    for offer in kg("desktop.promotions")["offers"]:
        kg("desktop.promote", **{"tag" if offer["sort"] == "kind" else "label": offer["text"]})


def read_again(kg, root, **options):
    """The files are elsewhere now, so they must be recognised too."""
    report = kg.take(*(root / name for name in TABLES), **options)
    vault = Vault(kg, root / "vault")
    vault.id = kg("desktop.folders")["folders"][0]["id"]
    kg("desktop.change_folder", id=vault.id, path=str(vault.root))
    return report, vault


def state(kg):
    return said(kg), kinds(kg), [(each["tags"], each["description"]) for each in kg.items("entity")]


def test_reading_again_doubles_nothing_and_undoes_no_edit(kg, tmp_path):
    before = state(kg)
    report, _ = read_again(kg, tmp_path)
    assert report["mapped_otherwise"] == {"entities": 4, "edges": 3}
    # The one row that the older program had to leave out.
    before[0].insert(before[0].index(("Soup", "goes with", "Bread")), ("Hulk", "fights", "Hulk"))
    assert state(kg) == before


def test_remapping_gives_the_words_and_spares_the_users_edits(kg, tmp_path):
    was = edge(kg, "Thor", "fights", "Hulk")
    read_again(kg, tmp_path, remap=True)
    assert (kinds(kg)["Thor"], kinds(kg)["Loki"]) == (("concept", "hero"), ("project", None))
    assert edge(kg, "Thor", "fights", "Hulk")[:2] == was[:2]
    assert [word for a, word, b in said(kg) if "Loki" in (a, b)] == ["brother of", "fights", "links to"]


def test_each_offer_is_previewed_and_is_one_step(kg):
    tags = {"hero": (2, "concept"), "recipe": (2, "document"), "team": (1, "concept"), "university": (1, "org")}
    once = dict.fromkeys(["brother of", "created", "goes with", "inspired by", "member"], (1, "links_to"))
    assert offers(kg) == tags | {"fights": (2, "links_to"), "source": (2, "links_to")} | once
    before = kg.contents()
    for subject in ({"tag": "hero", "base": "person"}, {"label": "fights"}, {"label": "source"}, {"tag": "recipe"}):
        preview = kg("desktop.promote", dry_run=True, **subject)
        assert kg.contents() == before
        assert kg("desktop.promote", **subject) == preview
        kg.restart()
        kg.undo()
        assert kg.contents() == before
    kg("desktop.dismiss_promotion", tag="Team")
    assert "team" not in offers(kg)
    assert kg.refused("desktop.promote", tag="villain").code == "not_found"
    assert "built-in" in kg.refused("desktop.promote", label="fights", name="part of").reason


def test_promoted_words_stay_when_their_sources_are_read_again(kg, tmp_path):
    kg.note("Why", (folded := edge(kg, "Thor", "fights, brother of", "Loki")).id)
    promote_all(kg)
    assert (offers(kg), len(words(kg))) == ({}, 11)
    assert [kinds(kg)[name] for name in ("Hulk", "MIT", "Soup", "Loki")] == [
        ("concept", "hero"),
        ("org", "university"),
        ("document", "recipe"),
        ("project", None),
    ]
    assert [kg.get(id=name)["tags"] for name in ("Thor", "Soup")] == [["norse"], ["recipe"]]
    fights = edge(kg, "Thor", "fights", "Loki")
    assert (fights.weight, fights.metadata) == (0.2, {"since": "1962"})
    assert (edge(kg, "Thor", "brother of", "Loki").weight, edge(kg, "Thor", "links to", "Loki").id) == (0.9, folded.id)
    assert [word for _, word, b in said(kg) if b == "Cookbook"] == ["inspired by", "source", "links to", "source"]

    before = state(kg)
    report, vault = read_again(kg, tmp_path)
    kg.delete(id=edge(kg, "Hulk", "fights", "Hulk").id)
    assert (state(kg), "mapped_otherwise" in report) == (before, False)
    vault.save({"Bread.md": PAGES["Bread.md"].replace("source:: [[Cookbook]]", ""), "Pie.md": "#recipe"})
    assert ([word for a, word, _ in said(kg) if a == "Bread"], kinds(kg)["Pie"][1]) == (["inspired by"], "recipe")
    assert "Soup" not in vault.delete("Soup.md").names


def test_a_label_can_join_a_relation_that_is_there_even_as_its_inverse(kg):
    kg("desktop.define_relation", name="made by", inverse="made")
    thor, stan = (kg.get(id=name)["id"] for name in ("Thor", "Stan"))
    twin = kg.edge(thor, "made by", stan)
    note = kg.note("Why", edge(kg, "Stan", "created", "Thor").id)
    kg("desktop.promote", label="created", name="made")
    assert [each for each in said(kg) if "Stan" in each] == [("Thor", "made by", "Stan")]
    assert [each["target_id"] for each in kg.items("edge", source_id=note)] == [twin]


def test_a_large_promotion_runs_in_a_process_of_its_own(kg, monkeypatch):
    monkeypatch.setattr("khive_desktop.packs.desktop.promotion.verbs.CHILD_FROM_ROWS", 1)
    assert kg("desktop.promote", label="fights")["changed"] == 2
    assert edge(kg, "Thor", "fights", "Hulk").own_relation == "fights"
