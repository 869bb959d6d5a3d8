"""Exports of some records, and the workbook."""

import tempfile
import zipfile
from datetime import datetime

import openpyxl
import pytest

from khive_desktop.formats.registry import WRITERS
from tests.packs.client import Client

TEXTS = ["007", "=1+1", "'=1+1", "1E5", "3-4", "http://a.example", "<r>x</r>", "_x0041_", "{=A1}", "12345678901234567"]


def text_of(path):
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as package:
            return "".join(package.read(name).decode() for name in package.namelist())
    return "".join(file.name + file.read_text() for file in path.parent.rglob("*") if file.is_file())


@pytest.mark.parametrize("name", WRITERS)
def test_only_the_selection_is_written(kg, tmp_path, name):
    first, second, other = kg.entities("First", "Second", "Private", kind="paper")
    kg.edge(first, "links_to", second), kg.edge(first, "links_to", other)
    kg.edge(first, "introduced_by", kg.entity("Ada Lovelace", "person"))
    kg.note("Remark", first), kg.note("Secret", other)
    path = tmp_path / f"out{WRITERS[name].suffix}"
    result = kg("desktop.export", path=str(path), format=name, ids=[first, second])
    text, takes = text_of(path), WRITERS[name].takes
    assert [word for word in ("First", "Second", "Private", "Secret") if word in text] == ["First", "Second"]
    assert ("Lovelace" in text) == (takes == "records")
    assert ("Remark" in text) == (takes in ("pages", "store"))
    assert result["entities"] == 2 + (takes == "records")


def test_a_complete_export_of_some_records_stands_alone(kg, tmp_path):
    kg("desktop.define_kind", name="journal")
    journal = kg.entity("Oikos", "journal")
    page = kg("desktop.save_page", name="Page", text="See [[Oikos]] and [[Elsewhere]]")["entity"]["id"]
    kg("attach", id=journal, role="scan", bytes="aGk="), kg("attach", id=kg.entity("X"), role="scan", bytes="bm8=")
    result = kg("desktop.export", path=str(tmp_path / "some.zip"), ids=[journal, page])
    assert result["attachments"] == 1
    assert sum(name.startswith("blobs/") for name in zipfile.ZipFile(tmp_path / "some.zip").namelist()) == 1
    with Client() as other:
        assert other.take(tmp_path / "some.zip")["problems"] == []
        assert other.names() == ["Oikos", "Page"]
        assert other.get(id=journal)["own_kind"] == "journal"
        assert ("Page", "links_to", "Oikos") in other.triples()
        assert [note["content"][:3] for note in other.items("note")] == ["See"]


def test_edges_bring_their_ends(kg, tmp_path):
    a, b, c = kg.entities("A", "B", "C")
    edge, _, _ = kg.edge(a, "extends", b), kg.edge(b, "links_to", a), kg.edge(a, "links_to", c)
    result = kg("desktop.export", path=str(tmp_path / "a.csv"), ids=[edge], only_listed_edges=True)
    assert (result["entities"], result["edges"]) == (2, 1)


def test_a_workbook_keeps_text_and_types_and_is_read_back(kg, tmp_path, monkeypatch):
    typed = {"year": "2018", "mass": "1.50", "seen": "2020-01-02", "count": 3}
    ids = [kg.entity(text, properties=typed | {"code": text}) for text in TEXTS]
    ids.append(kg.entity("Odd", properties={"year": "n.d.", "mass": "007", "seen": "1859-11-24"}))
    kg("desktop.set_property_type", name="mass", type="number")
    kg.edge(ids[0], "extends", ids[1])
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(tmp_path / "none"))
        kg("desktop.export", path=str(path := tmp_path / "out.xlsx"))
    header, *rows = openpyxl.load_workbook(path)["Entities"].rows
    rows = [{title.value: cell for title, cell in zip(header, row, strict=True)} for row in rows]
    assert {row[name].data_type for row in rows[:-1] for name in ("name", "code")} == {"s"}
    assert [row["code"].value for row in rows[:2]] == ["007", "=1+1"]
    assert [rows[0][name].value for name in typed] == [2018, 1.5, datetime(2020, 1, 2), 3]
    assert rows[0]["mass"].number_format == "0.00"
    assert [rows[-1][name].value for name in ("year", "mass", "seen")] == ["n.d.", "007", "1859-11-24"]
    assert kg.take(path)["entities"]["unchanged"] == len(ids)
    with Client() as other:
        other.take(path)
        assert other.names() == kg.names()
        assert other.triples() == kg.triples()
        assert {each["properties"].get("code") for each in other.items("entity")} == {*TEXTS, None}


def test_a_text_too_long_for_a_cell_is_not_cut_short(kg, tmp_path):
    kg.entity("Long", description="x" * 40_000)
    assert "description of “Long”" in kg.refused("desktop.export", path=str(tmp_path / "out.xlsx")).reason
    assert not any(tmp_path.iterdir())
