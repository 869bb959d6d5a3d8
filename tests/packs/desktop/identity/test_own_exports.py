"""An export that is edited in a spreadsheet, and imported again."""

import csv
import shutil
import subprocess

import pytest

from tests.formats.test_workbook import workbook
from tests.packs.client import Client, pick
from tests.packs.desktop.identity.test_tables import renames
from tests.packs.desktop.reports import fates

AT_RISK = {
    "long": 1234567890123456789,
    "fine": 0.12345678901234568,
    "half": 0.5,
    "year": 1815,
    "ok": True,
    "day": "2020-01-02",
    "month": "2020-01",
    "moment": "2020-01-02T15:04:05",
    "zip": "007",
    "word": "true",
    "deep": {"a": ["王", None]},
    "id": "mine",
    "keys": "brass",
    "updated_at": "yesterday",
}
# What Excel writes for those cells in two locales.
EXCEL = {
    ",": {"long": "1.23457E+18", "fine": "0.123456789", "ok": "TRUE", "word": "TRUE", "day": "1/2/2020"}
    | {"month": "Jan-20", "moment": "1/2/2020 3:04 PM", "weight": "0.333333333"},
    ";": {"long": "1,23457E+18", "fine": "0,123456789", "ok": "WAHR", "word": "WAHR", "day": "02.01.2020"}
    | {"month": "Jan 20", "moment": "02.01.2020 15:04", "half": "0,5", "weight": "0,333333333"},
}


class Spreadsheet:
    def __init__(self, path):
        self.path = path
        with path.open(encoding="utf-8-sig", newline="") as file:
            self.rows = list(csv.DictReader(file))
        self.columns = list(self.rows[0])

    def __getitem__(self, name):
        return next(row for row in self.rows if row["name"] == name)

    def saved(self, delimiter=",", encoding="utf-8-sig"):
        with self.path.open("w", encoding=encoding, errors="replace", newline="") as file:
            writer = csv.DictWriter(file, self.columns, delimiter=delimiter, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(self.rows)
        return self.path


@pytest.fixture
def exported(kg, tmp_path):
    godel = kg.entity("Gödel 王", "person", description="two\nlines ", tags=["logic", "数"], properties=AT_RISK)
    ada = kg.entity("Ada", "person", description="Wrote notes", tags=["a"], properties={"year": 1815, "city": "London"})
    kg.edge(godel, "links_to", ada, weight=1 / 3, metadata={"id": "7", "label": "old", "since": 1931})
    kg.edge(ada, "part_of", kg.entity("=1+1", "org"))
    kg("desktop.export", path=str(tmp_path / "graph.csv"))
    return Spreadsheet(tmp_path / "graph.csv"), Spreadsheet(tmp_path / "graph-edges.csv")


@pytest.fixture
def nodes(exported):
    return exported[0]


def changes_nothing(kg, *paths):
    before = kg.contents()
    report = kg.take(*paths)
    assert (fates(report), kg.contents()) == (({"unchanged": 3}, {"unchanged": 2}), before)
    assert [each for each in report.get("warnings", ()) if "encoding was guessed" not in each] == []
    return True


@pytest.mark.parametrize("suffix", [".csv", ".graphml", ".gexf"])
def test_an_export_that_comes_back_untouched_changes_nothing(kg, exported, tmp_path, suffix):
    files = kg("desktop.export", path=str(tmp_path / f"out{suffix}"))["files"]
    kg.update(id="Ada", name="Ada Lovelace", tags=["later"], properties={"year": 1816, "new": 1})
    assert changes_nothing(kg, *files)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("delimiter", EXCEL)
def test_what_excel_does_in_saving_is_no_edit(kg, exported, delimiter, encoding):
    for sheet in exported:
        for row in sheet.rows:
            if row.get("name") == "Gödel 王" or row.get("since"):
                row |= {name: cell for name, cell in EXCEL[delimiter].items() if name in row}
        sheet.rows.reverse()
    assert changes_nothing(kg, *(sheet.saved(delimiter, encoding) for sheet in exported))


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("saved_as", ["xlsx", "csv:Text - txt - csv (StarCalc):59,34,1"])
def test_what_libreoffice_does_in_saving_is_no_edit(kg, exported, tmp_path, saved_as):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    options = ["--headless", "--infilter=CSV:44,34,76,1,,1033,false,true", "--convert-to", saved_as]
    files = [sheet.path for sheet in exported]
    subprocess.run(
        ["soffice", profile, *options, "--outdir", tmp_path / "out", *files], check=True, capture_output=True
    )
    assert changes_nothing(kg, *(tmp_path / "out").iterdir())


def test_edited_cells_change_their_records_and_later_changes_stay(kg, nodes):
    ada = kg.update(id="Ada", description="Later", tags=["a", "later"], properties={"mine": 1})
    nodes["Ada"].update(name="Ada Lovelace", year="1816", city="", tags="b; c", half="1,5", ok="FALSE", job="poet")
    nodes.columns.append("job")
    report = kg.take(nodes.saved())
    assert (fates(report)[0], renames(report)) == ({"updated": 1, "unchanged": 2}, [("Ada", "Ada Lovelace")])
    properties = {"year": 1816, "mine": 1, "half": 1.5, "ok": False, "job": "poet"}
    wanted = (ada["id"], "Later", ["later", "b", "c"], properties)
    assert pick(kg.get(id="Ada Lovelace"), "id", "description", "tags", "properties") == wanted
    kg.undo()
    assert pick(kg.get(id="Ada"), "name", "tags", "properties") == pick(ada, "name", "tags", "properties")


@pytest.mark.parametrize(
    ("name", "cell", "value"),
    [("day", "2020-02-01", "2020-02-01"), ("fine", "0.12", 0.12), ("zip", "7", "7"), ("zip", "'008", "008")],
)
def test_an_edit_that_resembles_a_spreadsheets_is_taken(kg, nodes, name, cell, value):
    nodes["Gödel 王"][name] = cell
    kg.take(nodes.saved())
    assert kg.get(id="Gödel 王")["properties"] == AT_RISK | {name: value}


def test_a_cell_changed_on_both_sides_stays_and_is_reported(kg, nodes):
    kg.update(id="Ada", properties={"city": "Paris"})
    nodes["Ada"]["city"] = "Rome"
    [warning] = kg.take(nodes.saved())["warnings"]
    assert ("line 4: “city” of “Ada” stays" in warning, kg.get(id="Ada")["properties"]["city"]) == (True, "Paris")


def test_a_file_may_be_edited_and_imported_again_and_again(kg, nodes):
    row = nodes["Ada"]
    for city in ("Rome", "Oslo", "London", "Lima"):
        row["city"] = city
        assert fates(kg.take(nodes.saved()))[0] == {"updated": 1, "unchanged": 2}
        assert kg.get(id="Ada")["properties"]["city"] == city
    kg.update(id="Ada", properties={"city": "Paris"})
    report = kg.take(nodes.path)
    assert (fates(report)[0], "warnings" in report) == ({"unchanged": 3}, False)


def test_two_copies_of_one_export_keep_each_others_edits(kg, nodes):
    nodes["Ada"]["city"] = "Rome"
    kg.take(nodes.saved())
    nodes["Ada"].update(city="London", year="1816")
    nodes.path = nodes.path.with_name("copy.csv")
    kg.take(nodes.saved())
    assert kg.get(id="Ada")["properties"] == {"city": "Rome", "year": 1816}


@pytest.mark.parametrize("kept", [["description", "name", "id"], ["id", "updated_at", "description", "name", "zip"]])
def test_columns_that_are_deleted_say_nothing(kg, nodes, kept):
    ada, godel = kg.update(id="Ada", name="Countess"), kg.get(id="Gödel 王")
    nodes["Ada"]["description"], nodes.columns = "Edited", kept
    assert fates(kg.take(nodes.saved()))[0] == {"updated": 1, "unchanged": 2}
    assert pick(kg.get(id=ada["id"]), "name", "description", "properties") == ("Countess", "Edited", ada["properties"])
    assert kg.get(id="Gödel 王") == godel


def test_rows_may_be_added_copied_and_deleted(kg, exported):
    nodes, edges = exported
    nodes.rows = [nodes["Ada"] | {"name": "Mary"}, nodes["Ada"], {"name": "Charles", "kind": "person"}]
    edges.rows = [edges.rows[1] | {"source": "Charles"}, edges.rows[1]]
    report = kg.take(nodes.saved(), edges.saved())
    assert fates(report) == ({"added": 2, "unchanged": 1}, {"added": 1, "unchanged": 1})
    assert (len(kg.names()), kg.get(id="Mary")["properties"].keys()) == (5, {"year", "city"})
    assert [kg.items("edge")[0]["metadata"], ("Charles", "part_of", "=1+1") in kg.triples()] == [None, True]
    assert "added" not in fates(kg.take(nodes.path, edges.path))[0]


def test_names_that_were_sorted_without_their_ids_rename_nobody(kg, nodes):
    ada, godel = nodes["Ada"], nodes["Gödel 王"]
    ada["name"], godel["name"] = godel["name"], ada["name"]
    before = kg.contents()
    assert (fates(kg.take(nodes.saved()))[0], kg.contents()) == ({"skipped": 2, "unchanged": 1}, before)


def test_an_edited_cell_that_has_lost_letters_is_not_taken(kg, nodes):
    nodes["Gödel 王"]["name"] = "Kurt Gödel 王"
    report = kg.take(nodes.saved(encoding="cp1252"), encoding="cp1252")
    assert ("save the file as CSV UTF-8" in report["warnings"][0], renames(report)) == (True, [])


def test_a_deleted_record_stays_deleted_and_a_merged_ones_edits_go_to_the_survivor(kg, nodes):
    kg.delete(id="=1+1")
    kg.merge(into_id=kg.get(id="Gödel 王")["id"], from_id=kg.get(id="Ada")["id"], force=True)
    nodes["Ada"]["city"] = "Rome"
    assert fates(kg.take(nodes.saved()))[0] == {"updated": 1, "unchanged": 1, "skipped": 1}
    assert (kg.names(), kg.get(id="Gödel 王")["properties"]["city"]) == (["Gödel 王"], "Rome")


def test_a_kind_can_be_edited_and_a_bad_cell_costs_only_its_row(kg, nodes):
    nodes["Ada"]["kind"] = "project"
    nodes["Gödel 王"].update(kind="planet", description="Edited")
    [problem] = kg.take(nodes.saved())["problems"]
    assert (kg.get(id="Ada")["kind"], "planet" in problem["reason"]) == ("project", True)
    assert kg.get(id="Gödel 王")["description"] == "two\nlines "


def test_edges_are_edited_in_place(kg, exported):
    edges, ids = exported[1], kg.ids("edge")[::-1]
    kg.update(id=ids[0], weight=0.9)
    edges.rows[0].update(since="1932", label="read")
    edges.rows[1].update(relation="links to", weight="0.5", source="Gödel 王")
    assert fates(kg.take(edges.saved())) == ({}, {"updated": 2})
    metadata = {"id": "7", "label": "old", "since": 1932, "labels": ["read"]}
    assert pick(kg.get(id=ids[0]), "weight", "metadata") == (0.9, metadata)
    assert (kg.get(id=ids[1])["weight"], kg.triples()[0]) == (0.5, ("Gödel 王", "links_to", "=1+1"))


def test_edges_whose_ids_were_deleted_are_known_by_their_ends(kg, exported):
    exported[1].columns.remove("id")
    assert changes_nothing(kg, *(sheet.saved() for sheet in exported))


def test_headers_may_be_tidied(kg, exported):
    for sheet in exported:
        header, rows = sheet.path.read_bytes().decode("utf-8-sig").split("\r\n", 1)
        sheet.path.write_bytes(f"{header.replace('_', ' ').title()}\r\n{rows}".encode())
    assert changes_nothing(kg, *(sheet.path for sheet in exported))


def test_an_export_saved_as_a_workbook_comes_back(kg, exported, tmp_path):
    sheets = {sheet.path.stem: [sheet.columns, *([*row.values()] for row in sheet.rows)] for sheet in exported}
    (tmp_path / "graph.xlsx").write_bytes(workbook(**sheets))
    assert changes_nothing(kg, tmp_path / "graph.xlsx")


def test_another_namespace_or_store_gets_its_own_copies_once(kg, exported):
    files = [sheet.path for sheet in exported]
    assert fates(kg.take(*files, namespace="lab")) == ({"added": 3}, {"added": 2})
    with Client() as other:
        other.take(*files)
        exported[0]["Ada"]["name"] = "Countess"
        assert renames(other.take(exported[0].saved())) == [("Ada", "Countess")]


def test_an_archive_lists_its_renames(kg, exported, tmp_path):
    kg("desktop.export", path=str(tmp_path / "all.json"))
    kg.update(id="Ada", name="Countess")
    assert renames(kg.take(tmp_path / "all.json", on_conflict="update")) == [("Countess", "Ada")]


@pytest.mark.parametrize("suffix", [".csv", ".graphml"])
def test_public_files_come_back_unchanged(kg, data, tmp_path, suffix):
    for name in ("jabref-chocolate.bib", "gephi-quakers.graphml", "yed-shopping-cart.graphml", "networkx-spotify.gexf"):
        kg.take(data / "graphs" / name)
    before, written = kg.contents(), kg("desktop.export", path=str(tmp_path / f"all{suffix}"))
    assert fates(kg.take(*written["files"])) == ({"unchanged": written["entities"]}, {"unchanged": written["edges"]})
    assert kg.contents() == before
