"""Folders as Logseq, Notion and programs that sync leave them."""

import shutil
from pathlib import Path
from urllib.parse import quote

import pytest
import yaml

from khive_desktop.gui.api.page_rendering import rendered_page
from khive_desktop.model.pages import CONFLICT_TAG
from khive_desktop.packs.desktop.pages.folders import preview, verbs
from khive_desktop.packs.desktop.pages.folders.folder import all_folders, save_folder
from khive_desktop.packs.desktop.pages.reading import pages_of
from khive_desktop.store import file
from tests.folders.vault import Vault, write
from tests.store.released.making import FOLDER, PASSPHRASE, opened

AWKWARD = Path(__file__).parents[3] / "awkward"
A, B, C, D = (digit * 32 for digit in "a1c2")


def awkward(vault, name):
    shutil.copytree(AWKWARD / name, vault.root, dirs_exist_ok=True)
    return vault.add({})


def shown(vault, name):
    entity = vault.now.entities[name]
    return vault.kg.read(lambda reader: rendered_page(reader, pages_of(reader, entity)[0], 10_000))


def flagged(now):
    return {name for name, entity in now.entities.items() if CONFLICT_TAG in entity.tags}


def test_logseq(vault):
    now = awkward(vault, "logseq")
    assert now.names == ["Book list", "C#", "Reading", "deep work?"]
    assert now.links == {("Reading", "Book list"), ("Reading", "C#"), ("Reading", "deep work?")}
    assert now.entities["Reading"].tags == ["machine learning", "books"]
    html = shown(vault, "Reading").html
    assert (">the list</a> and" in html, ">C#</a>" in html, "](" in html) == (True, True, False)


@pytest.mark.parametrize(
    "name", ["C#", "C# basics", "F#/Types", "Issue #12", "a#b", "x^2", "Tides | The Sea", "Why?", "a: b", "50%", "A/B"]
)
@pytest.mark.parametrize("has_title", [False, True])
def test_a_logseq_link_leads_to_a_page_of_any_name(vault, name, has_title):
    decoys = dict.fromkeys((f"pages/{each}.md" for each in ("C", "a", "x", "Tides", "Issue")), "")
    vault.add({"pages/Home.md": f"- [[{name}]] and [words]([[{name}]])"} | decoys)
    stem = "other" if has_title else quote(name, safe=" /").replace("/", "___")
    now = vault.save({f"pages/{stem}.md": f"Title:: {name}\n\n- text" if has_title else "- text"})
    assert now.links == {("Home", name)}
    page = shown(vault, "Home")
    assert [(each.entity.name, each.anchor) for each in page.destinations] == [(name, "")] * 2
    assert (f">{name}</a>" in page.html, ">words</a>" in page.html) == (True, True)


def test_a_heading_is_still_a_heading(vault):
    links = "[[Note#Part]] [[Note#Part|words]] [[Note # Part]] [[Note#^id]] [[Note#1. Part]]"
    now = vault.add({"pages/a.md": links, "b.md": links + " [[Note# Part]] [[Go#]]", "Note.md": ""})
    assert now.links == {("a", "Note"), ("b", "Note"), ("b", "Go#?")}
    assert vault.kg("desktop.page", id=now.id("Note"))["backlink_count"] == 2


def test_a_titled_file_takes_over_its_placeholder(vault):
    before = vault.add({"pages/a.md": "tags:: deep work\n\n- [[Why: now]]"})
    assert before.entities["a"].tags == ["deep work"]
    assert vault.save({"pages/why_now.md": "title:: Why: now"}).id("Why: now") == before.id("Why: now?")


def test_notion(vault):
    now = awkward(vault, "notion")
    assert (now.names, now.links) == (["Garden plan", "Projects"], {("Projects", "Garden plan")})


@pytest.mark.parametrize("folder", [f"Tasks {B}", "Tasks"])
def test_a_notion_database_is_a_page_that_links_to_its_rows(vault, folder):
    table = f'\ufeffName,Part of\r\nDig: deep,"Home (../Home%20{A}.md)"\r\nSow,a | *b*\r\n'
    now = vault.add({
        f"Home {A}.md": f"# Home\n\n[Tasks](Home%20{A}/Tasks%20{B}_all.csv) [Lost](Lost%20{'f' * 32}.md)",
        f"Home {A}/Tasks {B}.csv": table,
        f"Home {A}/Tasks {B}_all.csv": table,
        f"Home {A}/{folder}/Dig deep {C}.md": f"# Dig: deep\n\nNext: Sow (Sow%20{D}.md), Home (../../Home%20{A}.md)\n",
        f"Home {A}/{folder}/Sow {D}.md": "# Sow",
        f"Sow {'e' * 32}.md": "# Sow",
        "other.csv": "a,b",
    })  # fmt: skip
    assert now.names == ["Dig: deep", "Home", "Lost?", "Sow", "Sow", "Tasks"]
    assert set(now.edges) == {
        *(("Home", "links to", name) for name in ("Tasks", "Lost?")),
        *(("Tasks", "links to", name) for name in ("Dig: deep", "Sow")),
        *(("Dig: deep", "Next", name) for name in ("Sow", "Home")),
    }
    assert f"Home {A}/{folder}/Sow {D}.md" in now.files_linked_from(f"Home {A}/Tasks {B}.csv")
    assert "a | *b*" in shown(vault, "Tasks").html
    assert not any("%20" in shown(vault, name).html for name in ("Tasks", "Dig: deep"))


def test_a_notion_database_imported_as_a_table_has_no_ids(kg, tmp_path):
    related = f"Home (../Home%20{A}.md), Shed (old) (https://www.notion.so/Shed-old-{C}?pvs=21)"
    write(tmp_path, {f"Tasks {B}.csv": f'Name,Place\nDig,"{related}"\n'})
    kg.take(tmp_path / f"Tasks {B}.csv")
    assert kg.get(id="Dig")["properties"]["Place"] == "Home, Shed (old)"


def test_syncthing(vault):
    now = awkward(vault, "sync-conflict")
    (copy,) = flagged(now)
    assert set(now.edges) == {(copy, "conflicting copy of", "Plan")}
    assert vault.report["problems"][0]["reason"].startswith("a conflicting copy of Plan.md")


@pytest.mark.parametrize(
    "copy",
    [
        "Plan.sync-conflict-20240301-101500-ABCDEFG",
        "Plan (Ana's conflicted copy 2024-03-01)",
        "Plan (Ana's conflicted copy 2024-03-01 (1))",
        "Plan (In Konflikt stehende Kopie von Ana 2024-03-01)",
        "Plan (copie en conflit de Ana 2024-03-01)",
        "Plan (conflicted copy 2024-03-01 101500)",
        "Plan_conflict-20240301-101500",
        "Plan (Conflicted copy Ana's iPhone 202403011015)",
        "Plan-DESKTOP-4F7K2LQ",
        "Plan-Ana’s MacBook Air",
        "Plan-OFFICE-2",
        "Plan 2",
        "Plan (1)",
    ],
)
def test_a_conflicting_copy_takes_nothing_from_its_original(vault, copy):
    text = "title:: The plan\nalias:: p\n\n{} first."
    before = vault.add({"x/Plan.md": text.format("Beans"), "a.md": "[[p]] [[The plan]]"})
    vault.move("x/Plan.md", f"x/{copy}.md")
    now = vault.save({"x/Plan.md": text.format("Peas")})
    assert (flagged(now), now.id("The plan")) == ({copy}, before.id("The plan"))
    assert now.links == {("a", "The plan"), (copy, "The plan")}
    assert [problem["file"] for problem in vault.report["problems"]] == [f"x/{copy}.md"]
    assert (vault.delete(f"x/{copy}.md").names, vault.report["problems"]) == (before.names, [])


def test_pages_that_only_look_like_copies(vault):
    files = {"Chapter.md": "Call me Ishmael.", "Chapter 2.md": "I stuffed a shirt or two.", "Apollo 8.md": ""}
    files |= {"Untitled.md": "", "Untitled 2.md": "", "Plan.md": "Beans.", "Plan-B.md": "Beans."}
    files |= {"Day.md": "Rain.", "Day 1.md": "Rain.", "Day 2.md": "Rain.", "Chad (conflict 2024-03-01).md": ""}
    assert flagged(vault.add(files)) == set()


def test_a_doubtful_copy_is_one_only_beside_its_original(vault):
    vault.add({"Plan 2.md": "Beans first.", "Plan.md": "Something else."})
    write(vault.root, {"Plan.md": "Peas first."})
    vault.kg("desktop.compare_folder", id=vault.id, files=["Plan.md"])
    assert flagged(vault.now) == {"Plan 2"}
    assert flagged(vault.delete("Plan.md")) == set()


def test_a_no_break_space(vault):
    assert awkward(vault, "hard-to-find").links == {("Ideas", "Garden plan")}


SPELLINGS = ["Café\u00a0plan", "Cafe\u0301\u202fplan", "Café  plan", "Ca\u00adfé plan\u200b", "Ｃａｆé\u3000plan"]


@pytest.mark.parametrize("odd", SPELLINGS)
def test_what_looks_the_same_links_the_same(vault, odd):
    links = "[[{0}]] [[{0}/{0}#Part]] [words]({1}/{1}.md)"
    for written, stored in ((odd, "Café plan"), ("Café plan", odd)):
        path = f"{stored}/{stored}.md"
        files = {path: "", "a.md": links.format(written, quote(written))}
        assert vault.add(files).files_linked_from("a.md") == {path}
        vault.delete(path)


@pytest.mark.parametrize(
    ("name", "written"), [("C#", "C#"), ("a\u00a0b", "a b"), ("a b", "a\u00a0b"), ("a  b", "a  b")]
)
def test_and_so_in_a_page_written_here(vault, name, written):
    vault.kg.entities("C", name)
    vault.kg("desktop.save_page", name="Mine", text=f"[[{written}]]")
    assert vault.now.links == {("Mine", name)}


def test_a_folder_that_the_released_version_read_comes_right(tmp_path, monkeypatch):
    """That version read the four awkward folders as one. Its user then linked Mine to three of their entities."""
    monkeypatch.setattr(verbs, "_SETTLING_SECONDS", 0)
    path = Path(shutil.copy(FOLDER / "awkward-folders.khive", tmp_path))
    for name in ("logseq", "notion", "sync-conflict", "hard-to-find"):
        shutil.copytree(AWKWARD / name, tmp_path / "vault" / name)
    with opened(path, file.find_key(path, PASSPHRASE)) as kg:
        vault = Vault(kg, tmp_path / "vault")
        (folder,) = kg.read(all_folders)
        vault.id = folder.id
        # Not by the verb, which would read every file again.
        kg.write_unchecked(lambda tx: save_folder(tx, folder._replace(path=str(vault.root))))
        before = vault.now
        assert ("Reading", "C?") in before.links
        now = vault.compare()
        assert now.id("Projects") == before.id("Projects 1f2e3d4c5b6a47988776655443322110")
        assert {target for source, target in now.links if source == "Mine"} == {"Projects", "C", "Plan"}
        assert {target for source, target in now.links if source == "Reading"} == {"Book list", "C#", "deep work?"}
        assert {target for source, target in now.links if source == "Ideas"} == {"Garden plan"}
        assert len(flagged(now)) == 1
        assert [name for name in now.names if name.endswith("?")] == ["deep work?"]


def test_only_real_template_folders_are_offered(tmp_path):
    prose = "How I keep my vault, and why it has served me well for years. " * 5
    files = {f"Showcases & Templates/Vaults/{n}.md": prose for n in range(23)}
    files |= {f"Showcases & Templates/Templates/{n}.md": "# {{title}}\n" + prose for n in range(17)}
    files |= {"C++/Templates/Traits.md": prose + "`{{1, 2}}`", "Template ideas/a.md": "Short."}
    files |= {"99 - _templates/a.md": "## Agenda", "Daily templates/a.md": "<% tp.date.now() %>"}
    offered = preview.look_at(str(write(tmp_path, files))).templates
    assert offered == {"Showcases & Templates/Templates": 17, "99 - _templates": 1, "Daily templates": 1}


def test_exported_tags_are_valid_in_obsidian_and_come_back(vault, tmp_path):
    valid = {"machine learning": "machine-learning", "2024": "_2024", "C++": "C-plus-plus", "C#": "C-sharp"}
    valid |= {"a, b: c.": "a-b-c", "a/b": "a/b", "हिन्दी": "हिन्दी", "🌊": "🌊", "R&D": "R-and-D", "?": "_"}
    vault.kg.entity("Moon", tags=[*valid, "machine-learning"])
    vault.kg("create", kind="insight", name="Idea", content="x", properties={"tags": ["open sea"]})
    vault.kg("desktop.export", path=str(vault.root), format="markdown")
    moon = vault.root / "concept" / "Moon.md"
    assert yaml.safe_load(moon.read_text("utf-8").split("---")[1])["tags"] == list(valid.values())
    assert "tags:\n- open-sea\n" in (vault.root / "notes" / "Idea.md").read_text("utf-8")
    moon.write_text(moon.read_text("utf-8").replace("- _2024", "- added"), "utf-8")
    vault.kg("delete", id=vault.now.id("Moon"))
    now = vault.add({})
    assert set(now.entities["Moon"].tags) == {*valid, "machine-learning", "added"} - {"2024"}
    assert (now.entities["Idea"].tags, "original_tags" in now.entities["Moon"].properties) == (["open sea"], False)


def test_odd_spaces_around_properties(vault):
    now = vault.add({"a.md": f"tags::\xa0x,\xa0y\n\nNext: b (b%20{A}.md)  \n", f"b {A}.md": ""})
    assert (now.entities["a"].tags, now.links) == (["x", "y"], {("a", "b")})
