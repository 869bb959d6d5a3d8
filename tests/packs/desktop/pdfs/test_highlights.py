import signal

import pypdfium2
import pytest

from benchmarks.pdf_files import Text, write_pdf
from khive_desktop.formats.pdf import process
from khive_desktop.formats.pdf.process import PdfProcess, Source
from khive_desktop.model.errors import InvalidInput
from tests.packs.blob.files import as_text
from tests.packs.client import Client
from tests.packs.desktop.pdfs.papers import highlights, imported, markup, paper_pdf


@pytest.fixture
def annotated(tmp_path):
    """Two columns, with the annotations listed in no order."""
    columns = [Text("left top", at=(72, 720)), Text("left foot", at=(72, 100))]
    columns += [Text("right top", at=(320, 720)), Text("right foot", at=(320, 100))]
    annotations = [
        markup("StrikeOut", 320, 100, 400),
        markup("Squiggly", 320, 720, 340, "/Contents (Really?)"),
        "<< /Subtype /Text /Rect [20 95 40 115] /Contents (A sticky) >>",
        markup("Underline", 87, 100, 140, "/Contents (foot)"),
        markup("Highlight", 72, 720, 140, "/C [1 0.4 0.4]"),
        markup("Highlight", 72, 100, 140, "/F 2"),
    ]
    return write_pdf(tmp_path / "annotated.pdf", columns, extras={1: f"/Annots [{' '.join(annotations)}]"})


IN_FILE = [
    ("highlight", "“left top”"),
    ("note", "A sticky"),
    ("underline", "“foot”"),
    ("squiggle", "“right”\n\nReally?"),
    ("strikeout", "“right foot”"),
]


def test_annotations_come_in_in_reading_order_and_only_once(kg, annotated):
    paper = kg.entity("Paper", "paper")
    kg.attach(id=paper, role="a.pdf", bytes=as_text(annotated.read_bytes()))
    assert kg("desktop.take_annotations", id=paper) == {"added": 5}
    assert highlights(kg) == IN_FILE
    first = kg.items("highlight")[-1]
    assert (first["properties"]["colour"], first["properties"]["page"]) == ("red", "1")
    kg.delete(id=first["id"])
    assert kg("desktop.take_annotations", id=paper) == {"added": 0}


def test_a_saved_copy_has_ours_in_place_of_its_own(kg, annotated, tmp_path):
    imported(kg, annotated)
    (paper,) = kg.ids("entity")
    strikeout, squiggle, *_ = kg.ids("highlight")
    kg.delete(id=strikeout)
    kg("desktop.change_highlight", id=squiggle, comment="Ja, wirklich — 真的", colour="blue")
    kg("desktop.highlight", id=paper, boxes=[[1, 340, 97, 400, 109]], quote="foot", comment="Mine", offset=99)
    copy = tmp_path / "copy.pdf"
    assert kg("desktop.save_pdf", id=paper, path=str(copy))["highlights"] == 5
    expected = [*IN_FILE[:3], ("squiggle", "“right”\n\nJa, wirklich — 真的"), ("highlight", "“foot”\n\nMine")]
    with Client() as other:
        imported(other, copy)
        assert highlights(other) == expected
        assert other.items("highlight")[1]["properties"]["colour"] == "blue"
    assert b"/AP" in copy.read_bytes()
    kg("desktop.attach_files", id=paper, paths=[str(copy)])
    assert highlights(kg) == expected


def test_what_cannot_be_a_highlight_is_refused(kg, tmp_path):
    bare = kg.entity("Bare", "paper")
    assert "has no PDF" in kg.refused("desktop.highlight", id=bare, boxes=[[1, 0, 0, 1, 1]]).reason
    kg("desktop.attach_files", id=bare, paths=[str(paper_pdf(tmp_path / "a.pdf"))])
    for wrong in ({"boxes": [[0, 0, 0, 1, 1]]}, {"boxes": [[1, 2]]}, {"colour": "mauve"}, {"role": "b.pdf"}):
        assert (
            kg.refused("desktop.highlight", **{"id": bare, "boxes": [[1, 0, 0, 1, 1]]} | wrong).details["field"]
            in wrong
        )
    assert "not a highlight" in kg.refused("desktop.change_highlight", id=kg.note("Plain"), comment="x").reason


def test_a_copy_keeps_the_password(kg, data, tmp_path):
    imported(kg, data / "papers" / "pdf" / "libreoffice-writer-password.pdf")
    (paper,) = kg.ids("entity")
    kg("desktop.highlight", id=paper, boxes=[[1, 50, 700, 200, 790]])
    path = str(tmp_path / "copy.pdf")
    assert "the password is wrong" in kg.refused("desktop.save_pdf", id=paper, path=path, password="no").reason
    kg("desktop.save_pdf", id=paper, path=path, password="openpassword")
    with pytest.raises(pypdfium2.PdfiumError, match="password"):
        pypdfium2.PdfDocument(path)
    assert "openpassword" not in repr(kg.items("event"))


@pytest.mark.unix
def test_the_parser_reads_by_range_and_is_replaced_when_it_dies_or_hangs(tmp_path, monkeypatch):
    asked = []
    with paper_pdf(tmp_path / "a.pdf", padding=20 * 2**20).open("rb") as file, PdfProcess() as parser:
        whole = Source.of_file(file)
        parser.open(Source(whole.size, lambda start: asked.append(start) or whole.chunk_at(start)))
        assert "degradation" in parser.page_text(2).text
        assert len(asked) <= 3
        parser.start().process.kill()
        with pytest.raises(InvalidInput, match="crashed the parser"):
            parser.page_text(1)
        assert "degradation" in parser.page_text(2).text
        parser.start().process.send_signal(signal.SIGSTOP)
        monkeypatch.setattr(process, "PATIENCE_SECONDS", 0.05)
        with pytest.raises(InvalidInput, match="took more than"):
            parser.page_text(1)
