from pathlib import Path

import pytest

from benchmarks.pdf_files import Text, write_pdf
from khive_desktop.formats.references.files import named_pdfs
from khive_desktop.model.attachments import MAX_BLOB_BYTES
from khive_desktop.model.pdfs import MAX_PDF_BYTES
from khive_desktop.packs.desktop.duplicates.doubts import doubted_pairs
from tests.packs.client import Client
from tests.packs.desktop.pdfs.papers import BODY, TITLE, found, imported, paper_pdf


def attached(kg, paper):
    return list(kg.get(id=paper).get("attachments", {}))


def test_a_pdf_becomes_a_document_once_and_undo_takes_it_back(kg, tmp_path):
    path = paper_pdf(tmp_path / "1512.03385v1.pdf", TITLE, "(doi:10.1109/CVPR.2016.90).", title="Microsoft Word - a")
    before = kg.contents()
    preview = imported(kg, path, dry_run=True)
    assert kg.contents() == before
    assert imported(kg, path) == preview
    (paper,) = kg.items("entity")
    assert (paper["name"], paper["kind"], paper["entity_type"]) == (TITLE, "document", "paper")
    assert paper["properties"] == {"doi": "10.1109/cvpr.2016.90", "source": "arxiv:1512.03385"}
    assert attached(kg, paper["id"]) == [path.name]
    assert imported(kg, path.rename(tmp_path / "renamed.PDF"))["entities"]["unchanged"] == 1
    kg.undo()
    assert kg.contents() == before
    assert found(kg, "degradation") == []
    kg.redo()
    assert found(kg, "degradation") == [(TITLE, 2)]


DOI = "https://doi.org/10.1000/res"


@pytest.mark.parametrize(
    ("stored", "headline", "more", "outcome"),
    [
        ([(TITLE.lower(), {})], TITLE, [], "attached"),
        ([(f"{TITLE}: a second look", {})], TITLE, ["A second look"], "attached"),
        ([("Residual nets", {"doi": "10.1000/RES"})], "Journal of Vision", ["On residual nets", DOI], "attached"),
        (
            [("Residual nets", {"eprint": "1512.03385"})],
            "Preprint",
            ["On residual nets, arXiv:1512.03385v2"],
            "attached",
        ),
        ([(TITLE, {"doi": "10.1000/res"}), (TITLE, {"doi": "10.1000/other"})], TITLE, [DOI], "attached"),
        ([("A paper that it cites", {"doi": "10.1000/res"})], TITLE, [DOI], "doubted"),
        ([(TITLE, {}), (TITLE, {})], TITLE, [], "doubted"),
        ([(TITLE, {"doi": "10.1000/other"})], TITLE, [DOI], "doubted"),
        ([("Editorial", {"authors": "Ada Lovelace"})], "Editorial", [], "doubted"),
        ([(TITLE.replace("Residual", "Residul"), {})], TITLE, [], "doubted"),
        ([("Deep Residual Learning", {})], TITLE, [], "new"),
        ([("Going deeper with convolutions", {})], TITLE, ["As in Going deeper with convolutions, we"], "new"),
    ],
)
def test_it_goes_with_the_one_paper_that_fits(kg, tmp_path, stored, headline, more, outcome):
    papers = [kg.entity(name, "paper", properties=properties) for name, properties in stored]
    report = imported(kg, paper_pdf(tmp_path / "a.pdf", headline, *more))
    assert attached(kg, papers[0]) == (["a.pdf"] if outcome == "attached" else [])
    assert len(kg.names()) == len(stored) + (outcome != "attached")
    assert ("doubts" in report) == bool(kg.read(doubted_pairs)) == (outcome == "doubted")


def test_a_folder_brings_its_bibliography_and_pdfs_together_and_names_what_is_wrong(kg, tmp_path):
    (folder := tmp_path / "library" / "files").mkdir(parents=True)
    (folder.parent / "library.bib").write_text(
        f"@article{{he, title={{{TITLE}}}}}\n@book{{scan, title={{Old}}, file={{Scan:files/scan.pdf:application/pdf}}}}"
    )
    whole = paper_pdf(folder / "he.pdf").read_bytes()
    write_pdf(folder / "scan.pdf", [])
    for number in (1, 2):
        write_pdf(folder / f"lecture{number}.pdf", [Text("Machine Learning", 24), f"Lecture {number}", *BODY])
    (folder / "copy.pdf").write_bytes(whole)
    (folder / "cut.pdf").write_bytes(whole[:200])
    (folder / "login.pdf").write_text("<!doctype html><html>Please log in")
    with (folder / "huge.pdf").open("wb") as file:
        file.truncate(MAX_PDF_BYTES + 1)
    report = imported(kg, folder.parent)
    assert kg.names() == [TITLE, "Machine Learning", "Machine Learning", "Old"]
    assert report["also_added"] == {"PDFs": 4}
    assert [each["reason"] for each in report["problems"]] == [
        "cannot read cut.pdf: it is damaged, cut short or not a PDF",
        "huge.pdf is larger than 1 GiB, the most for one file",
        "login.pdf is not a PDF: it is a web page",
    ]
    assert "scan.pdf has no text, only pictures, so search cannot find its words" in report["warnings"]
    assert "damaged" in kg.refused("desktop.import", paths=[str(folder / "cut.pdf")]).reason


def test_a_pdf_larger_than_a_blob_is_stored_saved_and_exported_whole(kg, tmp_path):
    path = paper_pdf(tmp_path / "book.pdf", padding=MAX_BLOB_BYTES)
    imported(kg, path)
    kg("desktop.export", path=str(tmp_path / "all.zip"))
    with Client() as other:
        imported(other, tmp_path / "all.zip")
        assert found(other, "solvers") == [(TITLE, 2)]
        other("desktop.save_attachment", id=other.ids("entity")[0], role="book.pdf", path=str(tmp_path / "out.pdf"))
    assert (tmp_path / "out.pdf").read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    ("field", "paths"),
    [
        ("/home/a/He 2016.pdf", ["/home/a/He 2016.pdf"]),
        (":He2016.pdf:PDF", ["He2016.pdf"]),
        ("Full Text:files/7/a.pdf:application/pdf;Snapshot:files/8/b.html:text/html", ["files/7/a.pdf"]),
        (r"PDF:C\:\\Users\\a\\b.pdf:application/pdf", ["C:/Users/a/b.pdf"]),
        (r"C:\Users\a\b.pdf;D:\c.pdf", ["C:/Users/a/b.pdf", "D:/c.pdf"]),
        (r":C$\backslash$:/Users/a/b{\_}c.pdf:pdf", ["C:/Users/a/b_c.pdf"]),
        ("a.pdf:files/a.pdf:application/pdf", ["files/a.pdf"]),
        ("file:///home/a/b%20c.pdf", ["/home/a/b c.pdf"]),
        (":https\\://example.org/a.pdf:PDF", []),
    ],
)
def test_the_file_field_is_read_as_each_program_writes_it(field, paths):
    assert named_pdfs({"file": field}) == list(map(Path, paths))


def test_named_pdfs_are_attached_from_their_path_or_a_folder(kg, tmp_path):
    here = kg.entity("Here", "paper", properties={"file": f":{paper_pdf(tmp_path / 'here.pdf')}:PDF"})
    moved = kg.entity("Moved", "paper", properties={"file": r"C:\Papers\moved.pdf"})
    paper_pdf(tmp_path / "moved.pdf", "Another")
    reply = kg("desktop.attach_named_pdfs")
    assert (reply["attached"], [each["id"] for each in reply["problems"]]) == (1, [moved])
    assert kg("desktop.attach_named_pdfs", folder=str(tmp_path)) == {"attached": 1, "problems": []}
    assert attached(kg, here) + attached(kg, moved) == ["here.pdf", "moved.pdf"]


def test_real_files(kg, data):
    report = imported(kg, data / "papers" / "pdf")
    assert (report["entities"]["added"], report["problems"]) == (10, [])
    assert report["also_added"] == {"PDFs": 10, "highlights": 18}
    assert {"Geometrie und Topologie", "libreoffice-writer-password"} <= set(kg.names())
    assert found(kg, "beautiful is better than ugly")[0][1] == 1
    assert found(kg, "Hausdorffsch")[0][0] == "Geometrie und Topologie"
    assert "“World”" in [note["content"] for note in kg.items("highlight")]
