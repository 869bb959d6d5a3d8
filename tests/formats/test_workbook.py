import io
import zipfile
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest

from khive_desktop.formats.records import EdgeRow, NodeRow
from khive_desktop.model.errors import InvalidInput


def workbook(edit=None, **sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book)
    book.save(saved)
    return saved.getvalue()


def test_each_sheet_is_a_table_whose_cells_read_as_they_show(rows_of):
    people = [["My people"], [], [None, "id", "name", "born", "seen", "sum", "ok"]]
    people.append([None, 1, " Ada ", date(1815, 12, 10), datetime(2020, 1, 2, 3, 4), 0.1 + 0.2, True])
    found = rows_of("a.xlsx", workbook(people=people, links=[["from", "to", "weight"], [1, 2, 1250.5], [1]]))
    properties = {"born": "1815-12-10", "seen": "2020-01-02T03:04:00", "sum": "0.3", "ok": "TRUE"}
    assert (found.nodes, found.edges) == (
        [NodeRow(4, "1", "Ada", properties=properties)],
        [EdgeRow(2, "1", "2", None, 1250.5)],
    )
    assert [(problem.line, problem.reason) for problem in found.problems] == [
        (3, "in the sheet links, the row has no target")
    ]


def test_merged_cells_are_filled_and_what_cannot_be_read_is_said(rows_of):
    def edit(book):
        book["people"].merge_cells("B2:B3")
        book["old"].sheet_state = "hidden"

    found = rows_of(
        "a.xlsx", workbook(edit, people=[["name", "kind", "n"], ["A", "person", "=1+1"], ["B"]], old=[["name"], ["C"]])
    )
    assert [(node.name, node.kind) for node in found.nodes] == [("A", "person"), ("B", "person")]
    assert ('hidden sheet "old"' in found.warnings[0], "1 formula" in found.warnings[1]) == (True, True)


def with_part(content):
    saved = io.BytesIO(workbook(a=[["name"]]))
    with zipfile.ZipFile(saved, "a", zipfile.ZIP_DEFLATED) as package:
        package.writestr("xl/more.xml", content)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (lambda: b"name\nA", "not a workbook"),
        (lambda: workbook(a=[["name"]])[:-40], "damaged"),
        (workbook, "empty or hidden"),
        (lambda: workbook(lambda book: book["a"].cell(1_000_000, 16_000, "far"), a=[["name"]]), "10,000,000 cells"),
        (lambda: with_part('<!DOCTYPE a [<!ENTITY b "c">]>'), "never expanded"),
        (lambda: with_part(" " * 2**21), "when unpacked"),
    ],
)
def test_a_workbook_is_refused_with_the_cause(rows_of, monkeypatch, content, says):
    monkeypatch.setattr("khive_desktop.formats.tables.workbook.MAX_FILE_BYTES", 2**20)
    with pytest.raises(InvalidInput, match=f"a.xlsx: .*{says}"):
        rows_of("a.xlsx", content())


SAVED = Path(__file__).parent / "workbooks"


@pytest.mark.parametrize(
    ("name", "saved_as"), [("savedrecs.xls", "a.xls"), ("savedrecs.ods", "a.ods"), ("savedrecs.xls", "a.xlsx")]
)
def test_web_of_sciences_workbook_gives_papers(rows_of, name, saved_as):
    found = rows_of(saved_as, (SAVED / name).read_bytes())
    assert [node.name for node in found.nodes][:4] == ["Möss growth", "Talk", "Ana Ruiz", "Tom J. Weber"]
    assert [found.nodes[0].properties[field] for field in ("date", "pages", "pmid")] == ["2020-03-05", "1–9", "123"]


def test_an_old_workbook_that_is_cut_short_is_refused(rows_of):
    with pytest.raises(InvalidInput, match="damaged"):
        rows_of("a.xls", (SAVED / "savedrecs.xls").read_bytes()[:3000])


@pytest.mark.parametrize(
    ("rows", "text", "says"),
    [
        (1_000_000, "a", "10,000,000 cells"),
        (100_000, "a" * 5000, "repeated cells"),
        (1, '<text:s text:c="999999999"/>', "repeated cells"),
    ],
    ids=["rows", "text", "spaces"],
)
def test_what_an_open_document_repeats_counts_towards_the_limits(rows_of, rows, text, says):
    row = (
        f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell office:value-type="string">'
        f"<text:p>{text}</text:p></table:table-cell></table:table-row></table:table>"
    )
    saved = io.BytesIO()
    with zipfile.ZipFile(SAVED / "savedrecs.ods") as source, zipfile.ZipFile(saved, "w") as copy:
        for name in source.namelist():
            content = source.read(name).replace(b'"1048572"', b'"1"')
            copy.writestr(name, content.replace(b"</table:table>", row.encode()))
    with pytest.raises(InvalidInput, match=says):
        rows_of("a.ods", saved.getvalue())
