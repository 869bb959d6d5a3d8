import os

import pytest

from khive_desktop.packs.desktop.pages.folders import disk, preview
from khive_desktop.store import arrays, folders
from tests.folders.vault import Vault, snapshot, unpacked, write

PAPERS = "name,kind,citation_key,doi\nAttention,paper,vaswani17,10.1000/ATT\nOther,paper,other,\n"


def test_a_file_is_an_entity_with_a_read_only_note(kg, vault):
    text = "---\naliases: [Countess]\nborn: 1815\ndescription: A writer\n---\nWrote on engines. #maths"
    ada = vault.add({"People/Ada.md": text, "Empty.md": ""}).entities["Ada"]
    assert (ada.kind, ada.tags, ada.properties, ada.description) == ("document", ["maths"], {"born": 1815}, "A writer")
    assert kg.get(id="Countess")["id"] == ada.id
    (note,) = [note for note in kg.items("note") if note["content"]]
    assert (note["kind"], note["content"], vault.now.owners["People/Ada.md"]) == ("reference", text, ada.id)
    assert kg.found("engines", kind="note") == ["Ada"]
    for refused in (kg.refused("update", id=note["id"], content="x"), kg.refused("delete", id=note["id"])):
        assert "edit the file People/Ada.md" in refused.reason


def test_the_graph_has_one_node_for_a_page_and_marks_placeholders(kg, vault):
    vault.add({"a.md": "[[b]]"})
    graph = kg.read(arrays.read_graph)
    assert dict(zip(graph.nodes.label, graph.nodes.is_placeholder, strict=True)) == {"a": False, "b": True}
    assert (len(graph.edges), len(graph.tie_edge)) == (1, 0)
    owners = kg.read(lambda reader: folders.page_owners(reader, range(1, 100, 8)))
    assert [entity.name for entity in owners.values()] == ["a"]


@pytest.mark.parametrize(
    ("link", "file"),
    [
        ("[[n]]", "n.md"),
        ("[[N.md]]", "n.md"),
        ("[[z/n]]", "z/n.md"),
        ("[x](n.md)", "here/n.md"),
        ("[x](../n.md)", "n.md"),
        ("[x](/z/n.md)", "z/n.md"),
        ("[[./n]]", "here/n.md"),
        ("[[own]]", "here/own.md"),
        ("[[far]]", "zz/far.md"),
        ("[[b/far]]", "a/b/far.md"),
        ("[[NICK]]", "named.md"),
        ("[[how/to]]", "named.md"),
        ("[[Café]]", "Cafe\u0301.md"),
        ("[[Node.js]]", "Node.js.md"),
        ("[[Twin]]", "Twin.md"),
        pytest.param("[[twin]]", "twin.md", marks=pytest.mark.unix),
        ("[[Project/Why?]]", "pages/Project___Why%3F.md"),
        ("[[Real title]]", "pages/titled.md"),
        ("[[other name]]", "pages/titled.md"),
        ("[[Sep 2nd, 2023]]", "journals/2023_09_02.md"),
    ],
)
def test_how_targets_resolve(vault, link, file):
    empty = "n here/n z/n here/own a/own a/b/far zz/far Cafe\u0301 Node.js Twin twin pages/Project___Why%3F"
    files = {f"{name}.md": "" for name in [*empty.split(), "journals/2023_09_02"]}
    files["named.md"] = "---\naliases: [nick, far, How/To]\n---"
    files["pages/titled.md"] = "title:: Real title\nalias:: other name\n"
    assert vault.add(files | {"here/from.md": link}).files_linked_from("here/from.md") == {file}


def test_an_unresolved_target_is_a_placeholder_and_an_attachment_is_not(vault):
    text = "[[Gap]] [[gap#x]] [y](sub/Lost.md) [[v1.2]] ![[p.png]] [[doc.PDF]] ![[x.odd]] "
    text += "[s](run.py) [d](dir/) [[#top]] [[a]]"
    assert vault.add({"a.md": text}).names == ["Gap?", "Lost?", "a", "v1.2?"]


def test_a_placeholder_becomes_its_file_and_goes_with_its_last_link(vault):
    before = vault.add({"a.md": "[[Soon]] [[Never]]", "b.md": "[[never]]"})
    now = vault.save({"sub/soon.md": "#here", "a.md": "[[Soon]]"})
    assert (now.id("soon"), now.entities["soon"].kind, now.entities["soon"].tags) == (
        before.id("Soon?"),
        "document",
        ["here"],
    )
    assert now.links == {("a", "soon"), ("b", "Never?")}
    assert vault.save({"b.md": ""}).names == ["a", "b", "soon"]


def test_a_key_labels_its_link_or_types_it_where_that_is_legal(vault):
    text = "---\nintroduced_by: '[[Ada]]'\nextends: '[[b]]'\n---\nx\nsee also:: [[b]]\nDepends on:: [[c]]\n\n[[b]]"
    now = vault.add(
        {"a.md": text, "b.md": "", "c.md": "", "P/Ada.md": ""}, kinds=[{"by": "folder", "value": "P", "kind": "person"}]
    )
    assert {key: edge.relation for key, edge in now.edges.items()} == {
        ("a", "introduced by", "Ada"): "introduced_by",
        ("a", "extends", "b"): "links_to",
        ("a", "see also", "b"): "links_to",
        ("a", "depends on", "c"): "depends_on",
    }
    vault.move("P/Ada.md", "Ada.md")
    assert vault.compare().edges["a", "introduced_by", "Ada"].relation == "links_to"


def test_kinds_by_folder_tag_and_property_can_be_changed_later(kg, vault):
    rules = [
        {"by": "folder", "value": "people/", "kind": "person"},
        {"by": "tag", "value": "#org", "kind": "org"},
        {"by": "property", "value": "type = Papers", "kind": "paper"},
    ]
    files = {
        "People/x/a.md": "#org",
        "b.md": "#org/small",
        "c.md": "---\ntype: ['[[papers]]']\n---",
        "Peoples/d.md": "#organ",
    }
    vault.add(files)
    kg("desktop.change_folder", id=vault.id, kinds=rules)
    kinds = [(e.kind, e.entity_type) for e in map(vault.now.entities.get, "abcd")]
    assert kinds == [("person", None), ("org", None), ("document", "paper"), ("document", None)]
    assert (
        "unknown entity kind"
        in kg.refused("desktop.change_folder", id=vault.id, kinds=[rules[0] | {"kind": "x"}]).reason
    )


@pytest.mark.parametrize("papers_first", [True, False])
def test_citations_link_up_whichever_came_first(kg, vault, tmp_path, papers_first):
    table = write(tmp_path, {"papers.csv": PAPERS}) / "papers.csv"
    if papers_first:
        kg.take(table)
    texts = [
        "[[@vaswani17]]",
        "[see @Vaswani17]",
        "---\ncitekey: vaswani17\n---",
        "---\ndoi: 10.1000/att\n---",
        "doi:10.1000/att.",
    ]
    vault.add({f"{n}.md": text for n, text in enumerate(texts)} | {"x.md": "[@unknown] doi:10.1000/unknown"})
    if not papers_first:
        assert vault.now.links == {("0", "2"), ("1", "2"), ("x", "@unknown?")}
        kg.take(table)
    assert vault.now.links == {(n, "Attention") for n in "01234"} | {("x", "@unknown?")}
    kg.entity("Late", "paper", properties={"citation_key": "unknown"})
    assert ("x", "Late") in vault.compare().links
    assert "@unknown?" not in vault.now.names


@pytest.mark.unix
def test_what_is_passed_over_is_reported(vault, monkeypatch):
    monkeypatch.setattr(disk, "MAX_PAGE_BYTES", 100)
    files = {".obsidian/x.md": "", "T/t.md": "", "a.tmp.md": "", "logseq/bak/old.md": "", "p.png": "", "q.png": ""}
    files |= {
        "bad.md": "---\na: [\n---\n[[wide]]",
        "big.md": "x" * 101,
        "latin.md": b"ok\n\xe9",
        "wide.md": "é".encode("utf-16"),
    }
    write(vault.root, {os.fsdecode(b"\xff.md"): ""})
    (vault.root / "loop").symlink_to(vault.root)
    os.mkfifo(vault.root / "pipe.md")
    now = vault.add(files, ignore=["/T/", "*.tmp.md"])
    assert (now.links, now.texts["wide.md"], len(now.names)) == ({("bad", "wide")}, "é", 2)
    for report in (vault.report, vault.compare() and vault.report):
        assert [(each["file"], each["line"]) for each in report["problems"]] == [
            ("bad.md", 3),
            ("big.md", 0),
            ("latin.md", 2),
        ]
        passed = {each["file"]: each["reason"] for each in report["passed_over"]}
        assert set(passed) == {".obsidian/", "T/", "a.tmp.md", "logseq/bak/", "loop", "pipe.md", "\ufffd.md", "*.png"}
        assert (passed["*.png"], report["entities"]["read"], report["entities"]["skipped"]) == (
            "2 files, not Markdown",
            4,
            2,
        )
    vault.save({"bad.md": "", "big.md": "", "latin.md": ""})
    assert vault.report["problems"] == []


def test_files_that_cannot_be_read_for_now_are_not_deleted(vault, monkeypatch):
    vault.add({"shut/a.md": "a", "b.md": "b"})
    scandir = os.scandir

    def refusing(path):
        if path.name == "shut":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert vault.save({"b.md": b"\xff"}).texts == {"shut/a.md": "a", "b.md": "b"}
    assert [each["file"] for each in vault.report["problems"]] == ["b.md", "shut/"]


def test_an_import_is_one_step_and_a_second_adds_nothing(kg, vault):
    path = str(write(vault.root, {"a.md": "[[b]] k:: [[b]]\nk:: [[b]] [[c]] ![[p.png]]", "b.md": ""}))
    empty, dry = kg.contents(), kg("desktop.import_folder", path=path, dry_run=True)
    assert kg.contents() == empty
    first, imported = kg("desktop.import_folder", path=path), kg.contents()
    assert (first["entities"], first["edges"]) == (dry["entities"], dry["edges"])
    assert first["edges"] == {"read": 4, "added": 3, "updated": 0, "unchanged": 0, "folded": 0, "skipped": 1}
    again = kg("desktop.import_folder", path=path)
    assert (again["entities"]["unchanged"], again["edges"]["unchanged"], kg.contents()) == (2, 3, imported)
    kg.undo()
    assert kg.contents() == empty
    kg.redo()
    assert vault.add({}).links == {("a", "b"), ("a", "c?")}
    assert [each["status"] for each in kg("desktop.folders")["folders"]] == ["watched"]


def test_bad_folders_and_rules_are_refused(kg, vault):
    vault.add({"sub/a.md": ""})
    for path, cause in (("sub/a.md", "no folder"), ("none", "no folder"), ("sub", "overlaps"), ("..", "overlaps")):
        assert cause in kg.refused("desktop.add_folder", path=str(vault.root / path)).reason
    assert "gitignore" in kg.refused("desktop.change_folder", id=vault.id, ignore=["a\\"]).reason


def test_removing_a_folder_keeps_what_the_user_added_to_and_can_be_undone(kg, vault):
    before = vault.add({"a.md": "[[b]] [[c]]", "b.md": ""})
    kg.note("Mine", before.id("b"))
    contents = kg.contents()
    kg("desktop.remove_folder", id=vault.id)
    assert (vault.now.names, vault.now.texts, kg("desktop.folders")["folders"]) == (["b"], {}, [])
    kg.undo()
    assert kg.contents() == contents
    kg("desktop.remove_folder", id=vault.id, keep=True)
    assert vault.now.links == before.links
    kg("desktop.remove_folder", id=vault.id)
    assert vault.add({}).owners == before.owners


def test_a_preview_offers_templates_and_kinds(tmp_path):
    files = {"My [Templates]/t.md": "#person", "Forms/f.md": "", ".obsidian/templates.json": '{"folder": "Forms"}'}
    files |= {"People/a.md": "", "b.md": "---\ntype: company\n---", "Contemplate/c.md": ""}
    seen = preview.look_at(str(write(tmp_path, files)))
    assert seen.templates == {"My [Templates]": 1, "Forms": 1}
    kept = seen.kept(list(map(preview.pattern_for, seen.templates)))
    assert seen.kinds(kept, seen.suggested_rules()) == {"person": 1, "org": 1, "document": 1}


@pytest.mark.parametrize(
    ("name", "pages", "link"),
    [
        ("obsidian-help-en", 173, ("Internal links", "Command palette")),
        ("obsidian-help-zh", 173, ("内部链接", "命令面板")),
        ("kepano-obsidian", 103, ("Blade Runner", "Ridley Scott?")),
        ("foam-docs", 86, ("tags", "graph-view")),
    ],
)
def test_real_vaults_go_in_whole_and_stay_untouched(kg, data, tmp_path, name, pages, link):
    vault = Vault(kg, unpacked(data, name, tmp_path))
    before, now = snapshot(vault.root), vault.add({})
    assert (len(now.texts), vault.report["problems"]) == (pages, [])
    assert link in now.links
    step = kg.last_step()
    vault.compare()
    assert (kg.last_step(), snapshot(vault.root)) == (step, before)


@pytest.mark.parametrize("word", ["链接", "同步"])
def test_a_chinese_word_finds_every_note_that_holds_it(kg, data, tmp_path, word):
    texts = Vault(kg, unpacked(data, "obsidian-help-zh", tmp_path)).add({}).texts
    found = {kg.get(id=hit["id"])["properties"]["khive:page"] for hit in kg.search(kind="note", query=word, limit=200)}
    assert found >= {path for path, text in texts.items() if word in text} > set()
