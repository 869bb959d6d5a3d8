"""Links that lead beyond their own folder."""

import shutil
from pathlib import Path

import pytest

from khive_desktop.packs.desktop.pages.folders import verbs
from khive_desktop.packs.desktop.pages.folders.folder import all_folders, save_folder
from khive_desktop.store import file
from tests.folders.vault import Picture, Vault
from tests.packs.client import AGENT, Client
from tests.store.released.making import FOLDER, PASSPHRASE, opened

NOTE = {"Note.md": "It builds on [[layer normalization]]."}
PAPER = "Layer Normalization"
LINKED = {("Note", PAPER)}
UNRESOLVED = {("Note", "layer normalization?")}


@pytest.fixture
def bib(tmp_path):
    (tmp_path / "papers.bib").write_text("@article{ba2016, title={Layer Normalization}, year={2016}}")
    return tmp_path / "papers.bib"


def questions(kg):
    return [(each["name"], [c["id"] for c in each["candidates"]]) for each in kg("desktop.open_links")["links"]]


def led_to(kg):
    return {edge.target_id for (source, _, _), edge in kg.read(Picture).edges.items() if source == "Note"}


def is_settled(kg, vault):
    """Whether reading every file again changes nothing."""
    before = kg.contents()
    kg("desktop.add_folder", path=str(vault.root))
    return kg.contents() == before


@pytest.mark.parametrize("is_paper_first", [True, False])
def test_a_link_finds_the_paper_whichever_came_first(kg, vault, bib, is_paper_first):
    steps = [lambda: vault.add(NOTE), lambda: kg.take(bib)]
    steps.pop(is_paper_first)()
    before = kg.contents()
    steps.pop()()
    assert (vault.now.names, vault.now.links) == ([PAPER, "Note"], LINKED)
    assert kg("desktop.page", id=PAPER)["backlinks"][0]["sentences"] == ["It builds on layer normalization."]
    after = kg.contents()
    kg.undo()
    assert kg.contents() == before
    kg.redo()
    assert kg.contents() == after
    assert is_settled(kg, vault)


def test_links_reach_aliases_and_other_folders_but_not_other_namespaces(kg, vault, tmp_path):
    kg.update(id=kg.entity("Ada", "person"), name="Ada Lovelace")
    kg.entity("Far", namespace="work")
    kg.entity("README", "document")
    vault.add({"Note.md": "[[ada]] [[Tides#Spring]] [[Sea]] [[Far]] [x](../other/README.md)"})
    other = Vault(kg, tmp_path / "other")
    other.add({"deep/Tides.md": "[[Note]]", "Ocean.md": "---\naliases: [Sea]\n---"})
    targets = {"Ada Lovelace", "Tides", "Ocean", "Far?", "README?"}
    assert vault.now.links == {("Tides", "Note"), *(("Note", target) for target in targets)}
    assert ("Note", "Tides?") in other.delete("deep/Tides.md").links
    kg("desktop.remove_folder", id=other.id)
    assert ("Note", "Sea?") in vault.now.links


def test_a_file_of_that_name_takes_the_link_back(kg, vault):
    paper = kg.entity(PAPER, "document")
    vault.add(NOTE)
    now = vault.save({f"{PAPER}.md": "Mine"})
    assert (led_to(kg), questions(kg)) == ({now.owners[f"{PAPER}.md"]}, [])
    vault.delete(f"{PAPER}.md")
    assert led_to(kg) == {paper}


def test_a_link_follows_what_happens_to_its_target(kg, vault):
    paper = kg.entity(PAPER, "document")
    vault.add(NOTE)
    kg.update(id=paper, name="LayerNorm")
    assert vault.now.links == {("Note", "LayerNorm")}
    kg.undo()
    kg.update(id=paper, name="LayerNorm", keep_old_name=False)
    assert vault.now.links == UNRESOLVED
    kg.undo()
    kg.delete(id=paper)
    assert vault.now.links == UNRESOLVED
    kg.restore(id=paper)
    assert (vault.now.names, vault.now.links) == ([PAPER, "Note"], LINKED)
    kg("desktop.merge", into_id=kg.entity("Ba 2016", "document"), from_ids=[paper])
    assert vault.now.links == {("Note", "Ba 2016")}
    assert is_settled(kg, vault)
    kg.undo()
    assert vault.now.links == LINKED
    kg.delete(id=paper, hard=True)
    assert vault.now.links == UNRESOLVED


@pytest.mark.parametrize("is_paper_first", [True, False])
def test_an_import_is_undone_although_files_have_linked_to_it_since(kg, vault, bib, is_paper_first):
    vault.add({"Other.md": ""} if is_paper_first else NOTE)
    kg.take(bib)
    vault.save({"Note.md": NOTE["Note.md"] + " [[Other]]", "Other.md": "[[layer normalization]]"})
    kg.undo()
    assert vault.now.links == {*UNRESOLVED, ("Note", "Other"), ("Other", "layer normalization?")}
    kg.redo()
    assert vault.now.links == {*LINKED, ("Note", "Other"), ("Other", PAPER)}
    assert is_settled(kg, vault)


def test_a_second_namesake_raises_a_question_whose_answer_is_remembered(kg, vault):
    paper = kg.entity(PAPER, "document")
    vault.add(NOTE)
    method = kg.entity(PAPER)
    assert (vault.now.links, questions(kg)) == (UNRESOLVED, [("layer normalization", [paper, method])])
    before = kg.contents()
    kg("desktop.choose_link", name=PAPER, folder_id=vault.id, id=method)
    assert (led_to(kg), questions(kg)) == ({method}, [])
    kg.undo()
    assert kg.contents() == before
    kg.redo()
    kg.entity(PAPER, "project")
    vault.save({"Later.md": "[[Layer Normalization]]"})
    now = vault.delete("Note.md")
    assert ([edge.target_id for edge in now.edges.values()], questions(kg)) == ([method], [])
    assert is_settled(kg, vault)


def test_merging_the_namesakes_answers_the_question(kg, vault):
    first, second = kg.entities(PAPER, PAPER)
    vault.add(NOTE)
    kg("desktop.merge", into_id=second, from_ids=[first])
    assert (led_to(kg), questions(kg)) == ({second}, [])


def test_none_of_them_leaves_the_link_to_a_later_one(kg, vault):
    kg.entities(PAPER, PAPER)
    vault.add(NOTE)
    kg("desktop.choose_link", name=PAPER, folder_id=vault.id)
    assert (vault.now.links, questions(kg)) == (UNRESOLVED, [])
    assert {kg.entity(PAPER)} == led_to(kg)


def test_a_choice_that_cannot_hold_is_refused(kg, vault):
    ghost = vault.add(NOTE).id("layer normalization?")
    assert "placeholder" in kg.refused("desktop.choose_link", name=PAPER, folder_id=vault.id, id=ghost).reason
    assert "no page" in kg.refused("desktop.choose_link", name="Other", folder_id=vault.id).reason
    assert "no folder" in kg.refused("desktop.choose_link", name=PAPER, folder_id="x").reason


def test_what_the_user_added_to_a_placeholder_goes_to_the_paper(kg, vault, bib):
    ghost = vault.add(NOTE).id("layer normalization?")
    kg.edge(kg.entity("Mine"), "links_to", ghost)
    note = kg.note("Read it", ghost)
    before = kg.contents()
    kg.take(bib)
    now = vault.now
    assert (now.names, now.links) == ([PAPER, "Mine", "Note"], {*LINKED, ("Mine", PAPER)})
    assert (now.entities[PAPER].kind, now.entities[PAPER].tags) == ("document", [])
    assert [edge["target_id"] for edge in kg.items("edge", source_id=note)] == [now.id(PAPER)]
    assert is_settled(kg, vault)
    kg.undo()
    assert kg.contents() == before
    kg.redo()
    own = vault.save({f"{PAPER}.md": ""}).owners[f"{PAPER}.md"]
    assert led_to(kg) == {own} != {now.id(PAPER)}


def test_a_placeholder_that_the_user_merged_keeps_its_meaning(kg, vault):
    kg("desktop.merge", into_id=kg.entity("Ba 2016"), from_ids=[vault.add(NOTE).id("layer normalization?")])
    kg.entity(PAPER)
    assert (vault.now.links, questions(kg)) == ({("Note", "Ba 2016")}, [])


def test_a_page_in_the_store_asks_too_but_keeps_to_what_it_has_found(kg):
    kg("desktop.save_page", name="Note", text="[[Twin]]")
    first = kg.entity("Twin")
    second = kg.entity("Twin")
    assert (led_to(kg), questions(kg)) == ({first}, [])
    kg.update(id=first, name="Renamed", keep_old_name=False)
    kg.delete(id=first)
    kg.restore(id=first)
    assert led_to(kg) == {first}
    third = kg.entity("Twin")
    kg("desktop.save_page", name="Later", text="[[Twin]]")
    assert questions(kg) == [("Twin", [second, third])]
    kg("desktop.choose_link", name="Twin", id=third)
    assert kg("desktop.page", id=third)["backlink_count"] == 1
    assert led_to(kg) == {first}


def test_what_is_only_proposed_answers_no_link(kg, vault):
    vault.add(NOTE)
    kg.proposal({"kind": "add_entity", "entity": {"kind": "document", "name": PAPER}}, by=AGENT)
    assert vault.now.links == UNRESOLVED


def test_the_complete_export_keeps_the_answers(kg, vault, tmp_path):
    _, chosen = kg.entities(PAPER, PAPER)
    vault.add(NOTE)
    kg("desktop.choose_link", name=PAPER, folder_id=vault.id, id=chosen)
    kg("desktop.export", path=str(tmp_path / "all.zip"), format="complete")
    with Client() as other:
        other.take(tmp_path / "all.zip")
        other.entity(PAPER)
        assert (led_to(other), questions(other)) == ({chosen}, [])


def as_released(tmp_path, version):
    """Its page Tides links to a placeholder, beside which an earlier version has let an entity be made."""
    path = Path(shutil.copy(FOLDER / f"format-{version}.khive", tmp_path))
    return opened(path, file.find_key(path, PASSPHRASE))


@pytest.mark.parametrize(("version", "is_watched"), [(1, True), (2, True), (2, False)])
def test_the_placeholders_of_an_earlier_version_are_resolved_in_one_step(tmp_path, monkeypatch, version, is_watched):
    monkeypatch.setattr(verbs, "_SETTLING_SECONDS", 0)
    with as_released(tmp_path, version) as kg:
        vault = Vault(kg, tmp_path / "vault")
        (vault.root / "Tides.md").write_bytes(vault.now.texts["Tides.md"].encode())
        (folder,) = kg.read(all_folders)
        vault.id = folder.id
        kg.write_unchecked(lambda tx: save_folder(tx, folder._replace(path=str(vault.root))))
        kg.edge(vault.now.id("Zürich"), "links_to", vault.now.id("Moon?"))
        moon = kg.entity("Moon", "document")
        before = vault.now.links
        assert questions(kg) == [("Moon", [moon])]
        vault.compare() if is_watched else kg("desktop.resolve_links")
        assert (vault.now.links - before, questions(kg)) == ({("Tides", "Moon"), ("Zürich", "Moon")}, [])
        (step,) = (step for step in kg.history()["steps"] if step["name"] == "Resolve the links to 1 name")
        kg.undo(step=step["id"])
        assert (vault.compare() if is_watched else vault.now).links == before
