"""A Zotero data folder and a watched `.bib`, through their verbs."""

import os
import shutil
import sqlite3
import tarfile
from contextlib import closing

import pytest

from khive_desktop.model.errors import Cancelled, NoRoom
from khive_desktop.model.highlights import Box, highlight_of
from khive_desktop.model.records import is_live
from khive_desktop.packs.desktop.transfer.libraries import files
from khive_desktop.runtime.pack import reporting_progress
from khive_desktop.store.tables import ATTACHMENTS, ENTITIES, NOTES
from tests.packs.client import Client
from tests.zotero_folder import FEED, GROUP, Zotero, files_of, pdf, write_profile


@pytest.fixture
def zotero(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    return Zotero(tmp_path / "Zotero")


@pytest.fixture
def copied(monkeypatch):
    """The names of the PDFs that are opened."""
    names, opened = [], files.opened_pdf
    monkeypatch.setattr(files, "opened_pdf", lambda path: names.append(path.name) or opened(path))
    return names


def watch(kg, path, **params):
    return kg("desktop.watch_library", path=str(path), **params)


def compare(kg):
    return kg("desktop.compare_library", id=kg("desktop.libraries")["libraries"][0]["id"])


def live(kg, table):
    return kg.read(lambda reader: list(filter(is_live, reader.scan(table))))


def papers(kg):
    return {each.name: each for each in live(kg, ENTITIES) if each.kind == "document"}


def notes(kg):
    return {each.content: each for each in live(kg, NOTES)}


def attached(kg):
    names = {each.seq: name for name, each in papers(kg).items()}
    rows = kg.read(lambda reader: reader.select(ATTACHMENTS))
    return sorted((names[row.record_seq], row.role) for row in rows if row.record_seq in names)


def test_all_of_a_library_comes_in_as_one_step_but_for_its_trash(kg, zotero, tmp_path):
    write_profile(tmp_path, baseAttachmentPath=str(tmp_path / "base"))
    for path in (tmp_path / "base" / "in" / "relative.pdf", tmp_path / "absolute.pdf"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pdf(path.name))
    said = {"date": "2016-06-00 June 2016", "DOI": "10.1109/CVPR.2016.90", "extra": "Citation Key: he2016", "volume": 7}
    he = zotero.item("Residual <i>nets</i>", "He, Kaiming", "The Vision Team", "editor:Sun, Jian", tags=["cnn"], **said)
    case = zotero.item(None, kind="case", caseName="A v. B")
    film = zotero.item("Shared", "director:Varda, Agnès", kind="film", library=GROUP)
    zotero.item("News", library=FEED)
    zotero.collection("Chapter 2", he, inside=zotero.collection("Thesis", case))
    zotero.collection("Films", film, library=GROUP)
    zotero.db.execute("INSERT INTO deletedCollections VALUES (?)", [old := zotero.collection("Old", he)])
    zotero.collection("Inside the old", he, inside=old)
    zotero.relate(he, case), zotero.relate(case, he)
    zotero.note(he, "<p>Read <b>twice</b></p>"), zotero.note(None, "<h1>Ideas</h1><p>Some</p>")
    file = zotero.stored(he, "He.pdf", pdf("he"))
    zotero.tag(zotero.annotation(file, "degradation", "Why?", page=2, colour="#FF6666"), "key")
    zotero.annotation(file, "", kind=4, position={"pageIndex": 0, "paths": [[10, 20, 30, 5, 15, 40]]})
    zotero.linked(case, "attachments:in/relative.pdf"), zotero.linked(None, tmp_path / "absolute.pdf")
    book = zotero.stored(case, "a.epub", b"PK", "application/epub+zip")
    zotero.annotation(book, "in a book", position={"type": "FragmentSelector"})
    gone = zotero.item("Trashed", "Gone, Al")
    zotero.annotation(zotero.stored(gone, "gone.pdf", pdf("gone")), "gone")
    zotero.trash(gone, zotero.note(he, "trashed"))
    on_disk, empty = files_of(zotero.folder), kg.contents()

    preview = watch(kg, zotero.folder, dry_run=True)
    assert preview["copied"] == {"pdfs": 3, "bytes": len(pdf("he") + pdf("relative.pdf") + pdf("absolute.pdf"))}
    assert kg.contents() == empty
    report = watch(kg, zotero.folder / "zotero.sqlite")
    assert report["also_added"] == {"authors": 3, "notes": 3, "highlights": 2, "pdfs": 3}
    assert (report["items"], report["copied"], report["problems"]) == (preview["items"], preview["copied"], [])

    held = papers(kg)
    assert held.keys() == {"Residual nets", "A v. B", "Shared", "Ideas", "absolute.pdf"}
    assert held["Residual nets"].tags == ["cnn", "Zotero/Thesis", "Zotero/Thesis/Chapter 2"]
    assert held["Shared"].tags == ["Zotero/Lab", "Zotero/Lab/Films"]
    assert held["Shared"].properties["source_id"] == f"zotero://select/groups/777/items/{zotero.key(film)}"
    wanted = {"year": "2016", "date": "2016-06", "doi": "10.1109/cvpr.2016.90", "citation_key": "he2016", "volume": "7"}
    assert held["Residual nets"].properties.items() >= (wanted | {"editor": "Jian Sun"}).items()
    assert held["Ideas"].entity_type is None
    assert [each for each in kg.triples() if each[0] != "?"] == [
        ("Residual nets", "introduced_by", "Kaiming He"),
        ("Residual nets", "introduced_by", "The Vision Team"),
        ("Residual nets", "links_to", "A v. B"),
        ("Shared", "introduced_by", "Agnès Varda"),
    ]
    assert attached(kg) == [("A v. B", "relative.pdf"), ("Residual nets", "He.pdf"), ("absolute.pdf", "absolute.pdf")]
    made = notes(kg)
    assert made.keys() > {"Read **twice**", "# Ideas\n\nSome", "“in a book”"}
    mark = highlight_of(note := made["“degradation”\n\nWhy?"])
    assert (mark.boxes, mark.colour, note.properties["tags"]) == ((Box(3, 72, 700, 300, 712),), "red", ["key"])
    assert kg("blob.stat", content_ref=mark.file)["size"] == len(pdf("he"))
    assert highlight_of(made["(Marked on page 1)"]).boxes == (Box(1, 10, 5, 30, 40),)

    step = kg.last_step()
    assert compare(kg)["items"]["unchanged"] == 5
    assert (kg.last_step(), files_of(zotero.folder)) == (step, on_disk)
    kg.undo()
    assert kg.contents() == empty


def test_changes_are_followed_by_key_and_the_users_survive(kg, zotero, copied):
    one = zotero.item("First", "Ng, Al", "Li, Bo", volume="1", issue="2", abstractNote="About", tags=["a"])
    two = zotero.item("Second", "Ng, Al")
    theirs, ours = zotero.note(one, "theirs"), zotero.note(one, "ours")
    file, other = zotero.stored(one, "one.pdf", pdf("1")), zotero.stored(two, "two.pdf", pdf("2"))
    mark = zotero.annotation(file, "words")
    zotero.relate(one, two)
    watch(kg, zotero.folder)
    first = papers(kg)["First"]
    kg.update(id=first.id, properties={"volume": "mine"}, tags=["a", "mine"])
    kg.update(id=notes(kg)["ours"].id, content="ours, edited")
    copied.clear()

    zotero.set(one, title="Nothing like it", volume="9", issue=None, abstractNote=None)
    zotero.set_authors(one, "Ng, Al")
    zotero.edit_note(theirs, "theirs, edited"), zotero.edit_note(ours, "ours, there")
    zotero.db.execute("UPDATE itemAnnotations SET comment = 'new', color = '#2ea8e5' WHERE itemID = ?", [mark])
    zotero.db.execute("DELETE FROM itemRelations")
    report = compare(kg)
    assert report["items"] == {"read": 2, "added": 0, "updated": 1, "unchanged": 1, "folded": 0, "skipped": 0}
    assert [("“volume”" in each, "line" in each) for each in report["warnings"]] == [(True, False)]
    now = papers(kg)["Nothing like it"]
    assert (now.id, now.properties["volume"], now.tags, now.description) == (first.id, "mine", ["a", "mine"], None)
    assert "issue" not in now.properties
    assert notes(kg).keys() == {"theirs, edited", "ours, edited", "“words”\n\nnew"}
    assert [each[1:] for each in kg.triples() if each[0] == now.name] == [("introduced_by", "Al Ng")]
    assert copied == []

    zotero.file(file, "one.pdf").write_bytes(pdf("1, rotated"))
    zotero.trash(other, theirs, ours)
    compare(kg)
    assert (copied, attached(kg)) == (["one.pdf"], [("Nothing like it", "one.pdf")])
    assert notes(kg).keys() == {"ours, edited", "“words”\n\nnew"}
    assert kg("blob.stat", content_ref=highlight_of(notes(kg)["“words”\n\nnew"]).file)["size"] == len(pdf("1, rotated"))


def test_a_removed_item_goes_only_if_the_user_has_added_nothing_and_can_return(kg, zotero, tmp_path):
    names = ("bare", "tagged", "linked", "noted", "note edited", "mark linked", "attached", "cited", "merged")
    items = {name: zotero.item(name, f"{name}, Al", "Shared, Bo", citationKey=name.replace(" ", "")) for name in names}
    for name, item in items.items():
        zotero.note(item, f"on {name}")
        zotero.annotation(zotero.stored(item, f"{name}.pdf", pdf(name)), name)
    zotero.relate(items["bare"], zotero.item("stays"))
    watch(kg, zotero.folder)
    held, made, mine = papers(kg), notes(kg), kg.entity("mine")
    kg.tag(ids=[held["tagged"].id], add=["mine"])
    kg.edge(mine, "links_to", held["linked"].id)
    kg.note("my note", held["noted"].id)
    kg.update(id=made["on note edited"].id, content="edited")
    kg.note("on the mark", made["“mark linked”"].id)
    (tmp_path / "mine.txt").write_text("mine")
    kg("desktop.attach_files", id=held["attached"].id, paths=[str(tmp_path / "mine.txt")])
    kg("desktop.save_page", name="page", text="As [[@cited]] says")
    kg.merge(into_id=held["merged"].id, from_id=kg.entity("merged", "document"), force=True)
    before = (kg.names(), kg.triples(), notes(kg).keys(), attached(kg))

    zotero.trash(*items.values())
    report = compare(kg)
    assert (report["removed"], report["kept"]) == (1, len(names) - 1)
    assert set(before[0]) - set(kg.names()) == {"bare", "Al bare"}
    assert before[2] - notes(kg).keys() == {"on bare", "“bare”"}
    assert compare(kg)["kept"] == 0

    zotero.restore()
    compare(kg)
    assert (kg.names(), kg.triples(), notes(kg).keys(), attached(kg)) == before
    assert papers(kg)["bare"].id == held["bare"].id


def test_what_the_user_deletes_or_erases_does_not_come_back(kg, zotero, copied):
    deleted, erased = zotero.item("deleted", "Ng, Al"), zotero.item("erased")
    zotero.stored(erased, "erased.pdf", pdf("erased")), zotero.note(zotero.item("stays"), "erased note")
    watch(kg, zotero.folder)
    held, note = papers(kg), notes(kg)["erased note"]
    for record in (held["deleted"], held["erased"], note):
        kg.delete(id=record.id)
    kg("desktop.erase", ids=[held["erased"].id, note.id])
    zotero.set(deleted, volume="2"), zotero.note(deleted, "new")
    assert compare(kg)["problems"] == []
    assert (papers(kg).keys(), notes(kg), copied) == ({"stays"}, {}, ["erased.pdf"])


def test_items_merged_in_zotero_hand_over_their_notes_and_files(kg, zotero, copied):
    master, bare, noted = (zotero.item(name) for name in ("master", "bare", "noted"))
    zotero.annotation(zotero.stored(bare, "a.pdf", pdf("a")), "words"), zotero.note(bare, "note")
    watch(kg, zotero.folder)
    made = notes(kg)
    kg.tag(ids=[papers(kg)["noted"].id], add=["mine"])
    zotero.merge(master, bare), zotero.merge(master, noted)
    compare(kg)
    assert (papers(kg).keys(), attached(kg), copied) == ({"master", "noted"}, [("master", "a.pdf")], ["a.pdf"])
    assert (notes(kg), kg.triples()) == (made, [("?", "annotates", "master")] * 2)
    (group,) = kg("desktop.duplicates")["groups"]
    assert "noted" in str(group)


def test_papers_from_a_bib_are_recognised_and_stay_when_they_leave_zotero(kg, zotero, tmp_path):
    (bib := tmp_path / "refs.bib").write_text(
        "@article{a, title={By its DOI}, doi={10.1000/X}}\n@article{key, title={By its key}}\n"
        "@book{ng_what_2001, title={By what it {Says}}, author={Ng, Al}, year=2001}\n"
        "@article{e, title={Editorial}, author={Ng, Al}, year=2001, pages={1--2}}"
    )
    kg.take(bib)
    items = [
        zotero.item("By its DOI", DOI="10.1000/x"),
        zotero.item("By its key"),
        zotero.item("By what it says", "Ng, Al", kind="book", date="2001-00-00 2001"),
        zotero.item("Editorial", "Ng, Al", date="2001-00-00 2001", pages="90-91"),
    ]
    with closing(sqlite3.connect(zotero.folder / "better-bibtex.sqlite", isolation_level=None)) as keys:
        keys.execute("CREATE TABLE citationkey (itemID, itemKey, libraryID, citationKey)")
        keys.execute("INSERT INTO citationkey VALUES (?, ?, 1, 'key')", (items[1], zotero.key(items[1])))
    names = kg.names()
    assert watch(kg, zotero.folder)["items"]["added"] == 1
    assert kg.names() == sorted([*names, "Editorial"])
    zotero.trash(*items)
    compare(kg)
    assert kg.names() == names


def test_a_failed_read_changes_nothing(kg, zotero, tmp_path):
    for number in range(5):
        zotero.item(f"paper {number}")
    library = watch(kg, zotero.folder)["folder"]["id"]
    database = zotero.folder / "zotero.sqlite"
    whole = database.read_bytes()
    reset = Zotero(tmp_path / "reset").folder / "zotero.sqlite"
    old = Zotero(tmp_path / "old", schema=77).folder / "zotero.sqlite"
    causes = {"damaged": whole[: len(whole) // 2], "none of the 5": reset.read_bytes(), "Zotero 4": old.read_bytes()}
    for cause, content in causes.items():
        database.write_bytes(content)
        assert cause in kg.refused("desktop.compare_library", id=library).reason
    database.write_bytes(whole)
    moved = zotero.folder.rename(tmp_path / "moved")
    assert "no zotero.sqlite" in compare(kg)["unavailable"]
    assert kg("desktop.move_library", id=library, path=str(moved))["items"]["unchanged"] == 5
    assert kg("desktop.import_library", path=str(shutil.copytree(moved, tmp_path / "copy")))["items"]["added"] == 0
    assert "neither" in kg.refused("desktop.watch_library", path=str(tmp_path)).reason


def test_a_file_that_is_away_or_no_pdf_is_a_problem_and_the_rest_comes_in(kg, tmp_path, monkeypatch, copied):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    zotero = Zotero(tmp_path / "Zotero 5", schema=96)
    paper = zotero.item("paper")
    later = zotero.stored(paper, "later.pdf", None)
    zotero.stored(paper, "page.pdf", b"<html>"), zotero.stored(paper, "../../../out.pdf", None)
    zotero.linked(paper, "C:\\papers\\far.pdf" if os.name == "posix" else "/home/ada/far.pdf")
    zotero.linked(paper, "attachments:base.pdf")
    problems = {each["file"]: each["reason"] for each in watch(kg, zotero.folder)["problems"]}
    causes = {"later": "downloaded", "page": "web page", "out": "leads out", "far": "another computer", "base": "base"}
    assert all(cause in problems[f"{name}.pdf"] for name, cause in causes.items())
    zotero.file(later, "later.pdf").parent.mkdir()
    zotero.file(later, "later.pdf").write_bytes(pdf("later"))
    assert len(compare(kg)["problems"]) == 4
    os.unlink(zotero.file(later, "later.pdf"))  # noqa: PTH108
    assert len(compare(kg)["problems"]) == 5
    assert (attached(kg), copied) == ([("paper", "later.pdf")], ["page.pdf", "later.pdf"])


def test_a_copy_that_is_stopped_changes_no_record_and_goes_on_where_it_was(kg, zotero, copied, monkeypatch):
    monkeypatch.setattr(files, "_BATCH_FILES", 2)
    for number in range(5):
        zotero.stored(zotero.item(f"paper {number}"), f"{number}.pdf", pdf(str(number)))

    def stop(stage, fraction):
        if stage == "Copying PDFs" and fraction > 0.5:
            raise Cancelled("stopped")

    with reporting_progress(stop):
        assert isinstance(kg.refused("desktop.watch_library", path=str(zotero.folder)), Cancelled)
    assert len(copied) == 4
    with monkeypatch.context() as full:
        full.setattr(shutil, "disk_usage", lambda path: shutil._ntuple_diskusage(10**12, 10**12, 10**6))
        assert isinstance(kg.refused("desktop.watch_library", path=str(zotero.folder)), NoRoom)
    watch(kg, zotero.folder)
    assert (len(copied), len(attached(kg))) == (5, 5)


def test_a_library_is_still_followed_after_a_complete_export_and_can_be_removed(kg, zotero, tmp_path, copied):
    one, two = zotero.item("one", "Ng, Al"), zotero.item("two", "Li, Bo")
    zotero.relate(one, two), zotero.annotation(zotero.stored(one, "one.pdf", pdf("1")), "words")
    library = watch(kg, zotero.folder)["folder"]["id"]
    kg("desktop.export", path=str(tmp_path / "all.zip"), format="complete")
    with Client() as other:
        other.take(tmp_path / "all.zip")
        zotero.set(two, title="too")
        assert compare(other)["items"]["added"] == 0
        assert (papers(other).keys(), len(notes(other)), copied) == ({"one", "too"}, 1, ["one.pdf"])
        other("desktop.remove_library", id=library)
        assert (other.names(), notes(other), other("desktop.libraries")["libraries"]) == ([], {}, [])
        watch(other, zotero.folder)
        assert (len(other.names()), len(other.triples()), attached(other)) == (4, 4, [("one", "one.pdf")])


def test_a_watched_bib_is_followed_in_the_same_way(kg, tmp_path):
    def entry(key, title, more=""):
        return f"@article{{{key}, title={{{title}}}, author={{Author{title[0]}, Al}}, year=2001, {more}}}\n"

    bib = tmp_path / "refs.bib"
    alpha, beta = entry("a", "Alpha decay rates", "note={x}"), entry("b", "Beta cells in mice")
    bib.write_text(alpha + beta + entry("c", "Cosmic rays") + entry("d", "Dark matter"))
    kg.take(bib)
    assert watch(kg, bib)["items"]["unchanged"] == 4
    held = papers(kg)
    kg.note("mine", held["Dark matter"].id)

    bib.write_text(entry("a2001", "Alpha decay rates") + "@article{b, title=")
    report = compare(kg)
    assert (report["removed"], len(report["problems"])) == (0, 1)
    now = papers(kg)["Alpha decay rates"]
    assert (now.id, now.properties["citation_key"], "note" in now.properties) == (held[now.name].id, "a2001", False)

    bib.write_text(alpha + beta + entry("c", "Zebra stripes and why they have them"))
    report = compare(kg)
    assert (report["removed"], report["kept"]) == (1, 1)
    assert papers(kg).keys() == {
        "Alpha decay rates",
        "Beta cells in mice",
        "Dark matter",
        "Zebra stripes and why they have them",
    }
    bib.write_text(alpha + beta + entry("rays", "Cosmic rays"))
    compare(kg)
    assert papers(kg).keys() == held.keys()
    bib.write_text("")
    kg.refused("desktop.compare_library", id=report["folder"]["id"])


def test_a_real_data_folder(kg, data, tmp_path):
    with tarfile.open(data / "papers" / "zotero-data-folder.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    report = kg("desktop.import_library", path=str(tmp_path / "Zotero"))
    assert (report["items"]["added"], report["also_added"]["pdfs"], report["problems"]) == (5, 4, [])
    euler = papers(kg)["The Euler equations as a differential inclusion"].properties
    assert (euler["year"], euler["venue"], euler["entry_type"]) == ("2009", "Annals of Mathematics", "article")


def test_a_reading_of_a_watched_library_is_not_taken_back(kg, tmp_path):
    (bib := tmp_path / "works.bib").write_text("@book{one, title = {One}}")
    watch(kg, bib)
    for text in ("@book{one, title = {One again}}", "@book{two, title = {Number two}}"):
        bib.write_text(text)
        compare(kg)
        assert kg.refused("desktop.undo", step=kg.last_step()).details["reason"] == "watched"
