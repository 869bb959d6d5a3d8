"""Bibliographies as databases, reference managers and people write them."""

import csv
import io
from pathlib import Path

import openpyxl
import pytest

from khive_desktop.model.errors import InvalidInput
from tests.packs.client import pick

AWKWARD = Path(__file__).parents[2] / "awkward"


@pytest.fixture
def awkward(rows_of):
    return lambda name: rows_of(name, (AWKWARD / name).read_bytes())


def papers(found):
    return [node for node in found.nodes if node.kind == "paper"]


def bylines(found):
    names = {node.key: node.name for node in found.nodes}
    return [[names[edge.target] for edge in found.edges if edge.source == paper.key] for paper in papers(found)]


def test_no_entry_takes_the_fields_of_one_without_a_key(awkward):
    found = papers(awkward("no-key.bib"))
    assert [paper.properties.get("venue") for paper in found] == ["Coastal Letters", None, "Estuary Notes"]


def test_lists_of_authors_are_read_as_they_were_meant(awkward):
    found = awkward("author-lists.bib")
    assert bylines(found) == [
        ["Ana Ruiz", "Tom Weber", "Li Na"],
        ["Ana Ruiz", "Tom Weber"],
        ["Robert Hale Jr.", "Garden Survey Team", "J. Wang", "J. Wang"],
        ["王小明", "李华"],
    ]
    assert [node.name for node in found.nodes if node.kind == "org"] == ["Garden Survey Team"]


def test_namesakes_on_one_paper_stay_two_people_through_every_import(kg, tmp_path):
    (tmp_path / "earlier.bib").write_text("@book{b, title = {Rice}, author = {Wang, J.}}")
    kg.take(tmp_path / "earlier.bib")
    for _ in range(2):
        kg.take(AWKWARD / "author-lists.bib")
        assert [each["name"] for each in kg("list", kind="entity")["items"]].count("J. Wang") == 2
    assert kg("desktop.export", path=str(tmp_path / "out.bib"))["edges"] == 12


def test_a_title_has_no_markup(awkward, rows_of):
    assert papers(awkward("markup.bib"))[0].name == "Growth of Bryum argenteum at high CO2"
    mendeley = r"@article{a, title = {{On {\textless}i{\textgreater}Bryum{\textless}/i{\textgreater} {\&}amp; rain}}}"
    assert papers(rows_of("a.bib", mendeley))[0].name == "On Bryum & rain"


def test_a_databases_bibtex_loses_no_entry(awkward):
    found = awkward("database-export.bib")
    novak, silva, lind, rice, wheat, berg = papers(found)
    assert found.problems == []
    assert novak.properties["funding_text 1"] == "Paid for by a grant."
    assert silva.properties["early access date"] == "JAN 2022"
    assert pick(lind.properties, "venue", "month") == ("jagri", "September")
    assert (rice.key != wheat.key, wheat.properties["citation_key"], berg.key) == (True, "Wang2020", "van der Berg2019")
    assert found.warnings == [
        'database-export.bib, line 18: the macro "jagri" is not defined, so its name stands for it',
        "database-export.bib, line 32: an earlier entry has the same key; both were read",
    ]


@pytest.mark.parametrize(
    "entry",
    [
        "@article{k,\n title = {On {DNA}}\n year = 2020\n}",
        "@article{k, title = {On {DNA}} year = {2020}}",
        "@article{k\n title = {On DNA},\n year = 2020,\n}",
        "@article{\n title = {On DNA},\n year = 2020,\n}",
        "@article{k,\n title = {On {DNA},\n year = {2020},\n}",
        "@article{k,\n title = {On DNA,\n year = {2020}\n}",
        "@article{k,\n title = {On DNA}},\n year = {2020},\n}",
        '@article{k,\n title = "On DNA,\n year = "2020"\n}',
        "@article{k,\n title = {On DNA},,\n year = {2020}}",
        "@article{k,\n title = {On DNA}, % check, later\n year = 2020 % or so\n}",
        "@article{k,\n title = On DNA,\n year = 2020\n}",
        "@article{k,\n title = {On DNA},\n year = {2020},\n",
        '@article{M{\\"u}ller, Jr.2020,\n title = {On DNA},\n year = {2020}\n}',
    ],
)
def test_a_malformed_entry_with_a_title_is_mended(rows_of, entry):
    found = rows_of("a.bib", f"{entry}\n\n@book{{next, title = {{Next}}}}")
    mended, following = papers(found)
    assert (mended.name, mended.properties["year"], following.name) == ("On DNA", "2020", "Next")
    assert found.problems == []
    assert found.warnings == ["a.bib, line 1: the entry is malformed, and was read field by field; check it"]


def test_keyless_entries_with_one_title_are_two_papers(rows_of):
    found = rows_of(
        "a.bib", "@article{, title = {Editorial}, year = 2001}\n@article{, title = {Editorial}, year = 2002}"
    )
    assert len({paper.key for paper in papers(found)}) == 2


def test_ris_gives_what_bibtex_would(awkward):
    found = awkward("library.ris")
    moss, guide = papers(found)
    assert bylines(found) == [["Ana Ruiz", "Tom Weber"], ["Per Lind"]]
    assert pick(moss.properties, "entry_type", "venue", "year", "doi") == (
        "article",
        "Wall Botany",
        "2020",
        "10.5555/moss",
    )
    assert (moss.tags, guide.properties["entry_type"]) == (("moss",), "book")


@pytest.mark.parametrize("name", ["a.ris", "endnote.txt"])
def test_ris_may_have_a_preface_older_tags_long_lines_and_no_end(rows_of, name):
    text = (
        "Provider: A publisher\n\nTY  - CHAP\nID  - 17\nT1  - Bees in\n  cities\nA1  - Hale, Robert, Jr.\n"
        "AU  - Sea and Shore,\nA2  - Lind, Per\nBT  - Urban Wildlife\nY1  - 2016///\nDA  - Mar 5\nSP  - 3\nEP  - 9\n"
        "SN  - 0-306-40615-2\nKW  - bees\nroofs\nN2  - Text\nC7  - e1\n\nTY  - CONF\nTI  - Hives\nAU  - Diaz, Eva"
    )
    found = rows_of(name, text.replace("\n", "\r\n"))
    bees, hives = papers(found)
    assert (bees.line, bees.name, bees.description, bees.tags) == (3, "Bees in cities", "Text", ("bees", "roofs"))
    assert bees.properties == {
        "entry_type": "incollection",
        "authors": "Robert Hale Jr.; Sea and Shore",
        "editor": "Per Lind",
        "booktitle": "Urban Wildlife",
        "venue": "Urban Wildlife",
        "date": "2016-03-05",
        "year": "2016",
        "pages": "3–9",
        "isbn": "0-306-40615-2",
        "ris_c7": "e1",
    }
    assert pick(hives.properties, "entry_type", "authors") == ("inproceedings", "Eva Diaz")


def test_pubmed_gives_each_author_once(awkward):
    found = awkward("pubmed.nbib")
    [iron] = papers(found)
    assert (iron.name, bylines(found)) == ("Iron intake and fatigue in distance runners", [["Ola Berg", "Eva Diaz"]])
    assert pick(iron.properties, "pmid", "doi", "date", "venue") == (
        "10000001",
        "10.5555/iron",
        "2018-03",
        "Sport notes",
    )


def test_pubmed_has_groups_short_names_and_chapters(rows_of):
    text = (
        "PMID- 1\nTI  - Gut flora.\nPG  - 123-9\nAU  - Li AN\nCN  - Gut Study\nFAU - de Vries, Jan\nAU  - de Vries J\n"
        "AD  - Delft\nAU  - Hale R Jr\nMH  - *Diet, Western\nAID - S01 [pii]\n\nPMID- 2\nTI  - Anaemia.\nBTI - Blood\n"
    )
    found = rows_of("pubmed-gut-set.txt", text)
    flora, anaemia = papers(found)
    assert bylines(found)[0] == ["A. N. Li", "Gut Study", "Jan de Vries", "R. Hale Jr"]
    assert (flora.properties["pages"], flora.tags, "doi" in flora.properties) == ("123–129", ("Diet, Western",), False)
    assert pick(anaemia.properties, "entry_type", "venue") == ("incollection", "Blood")


@pytest.mark.parametrize(("name", "says"), [("a.ris", "no RIS records"), ("a.nbib", "no PubMed records")])
def test_a_file_without_records_is_refused(rows_of, name, says):
    with pytest.raises(InvalidInput, match=says):
        rows_of(name, "<html>Sign in</html>")


def test_zoteros_table_gives_a_paper(awkward):
    found = awkward("zotero.csv")
    assert (papers(found)[0].key, bylines(found)) == ("AB12CD34", [["Ana Ruiz", "Tom Weber"]])


MOSS = "Moss on north walls"
TABLES = {
    "Zotero": {
        "Key": "AB12CD34",
        "Item Type": "journalArticle",
        "Publication Year": "2020",
        "Author": "Ruiz, A.; Weber, T. J.",
        "Title": MOSS,
        "Publication Title": "Wall Botany",
        "Pages": "101-110",
        "Issue": "2",
        "Short Title": "Moss",
    },
    "Scopus": {
        "Authors": "Ruiz A.; Weber T.J.",
        "Author full names": "Ruiz, A. (57193000001); Weber, T. J. (7004000000)",
        "Title": MOSS,
        "Year": "2020",
        "Source title": "Wall Botany",
        "Issue": "2",
        "Page start": "101",
        "Page end": "110",
        "Document Type": "Letter",
        "Source": "Scopus",
        "EID": "2-s2.0-1",
    },
    "older Scopus": {
        "Authors": "Ruiz A., Weber T. J.",
        "Title": MOSS,
        "Year": "2020",
        "Source title": "Wall Botany",
        "Issue": "2",
        "Page start": "101",
        "Page end": "110",
    },
    "PubMed": {
        "PMID": "1",
        "Title": MOSS,
        "Authors": "Ruiz A, Weber TJ.",
        "Citation": "Wall Botany. 2020 Mar;75(2):101-10. doi: 10.5555/moss.",
        "First Author": "Ruiz A",
        "Journal/Book": "Wall Botany",
        "Publication Year": "2020",
    },
    "IEEE": {
        "Document Title": MOSS,
        "Authors": "A. Ruiz; T. J. Weber",
        "Publication Title": "Wall Botany",
        "Publication Year": "2020",
        "Issue": "2",
        "Start Page": "101",
        "End Page": "110",
        "Document Identifier": "IEEE Journals",
    },
    "Web of Science": {
        "Publication Type": "J",
        "Authors": "Ruiz, A; Weber, TJ",
        "Author Full Names": "Ruiz, A.; Weber, T. J.",
        "Article Title": MOSS,
        "Source Title": "Wall Botany",
        "Document Type": "Article; Proceedings Paper",
        "Publication Date": "MAR 5",
        "Publication Year": "2020",
        "Issue": "2",
        "Start Page": "101",
        "End Page": "110",
    },
    "Web of Science's tags": {
        "PT": "J",
        "AF": "Ruiz, A.; Weber, T. J.",
        "TI": MOSS,
        "SO": "Wall Botany",
        "ID": "LICHEN",
        "PY": "2020",
        "IS": "2",
        "BP": "101",
        "EP": "110",
    },
}


def saved(row, suffix):
    if suffix == "xlsx":
        book = openpyxl.Workbook()
        book.active.append(list(row))
        book.active.append([int(cell) if cell.isdecimal() else cell for cell in row.values()])
        book.save(content := io.BytesIO())
        return content.getvalue()
    csv.writer(text := io.StringIO(), delimiter="," if suffix == "csv" else "\t").writerows([row, row.values()])
    return text.getvalue().encode("utf-8-sig" if suffix == "csv" else "utf-16")


def assert_is_moss(found):
    [moss] = papers(found)
    assert (moss.name, bylines(found)) == (MOSS, [["A. Ruiz", "T. J. Weber"]])
    said = pick(moss.properties, "entry_type", "venue", "year", "number", "pages")
    assert said == ("article", "Wall Botany", "2020", "2", "101–110")


@pytest.mark.parametrize("suffix", ["csv", "txt", "xlsx"])
@pytest.mark.parametrize("exporter", TABLES)
def test_every_databases_table_gives_the_same_paper(rows_of, exporter, suffix):
    assert_is_moss(rows_of(f"export.{suffix}", saved(TABLES[exporter], suffix)))


def test_web_of_sciences_plain_text_gives_it_too(rows_of):
    text = (
        "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Ruiz, A\n   Weber, TJ\nAF Ruiz, A.\n   Weber, T. J.\n"
        "TI Moss on north\n   walls\nSO Wall Botany\nPY 2020\nIS 2\nBP 101\nEP 110\nER\n\nEF"
    )
    assert_is_moss(rows_of("savedrecs.txt", text.encode("utf-8-sig")))


def test_other_tables_stay_tables(rows_of):
    assert papers(rows_of("a.csv", "title,authors,year\nMoss,Ana Ruiz,2020\n")) == []
    assert papers(rows_of("a.csv", saved(TABLES["Zotero"], "csv"), name_columns=("Title",))) == []


@pytest.mark.parametrize("name", ["library.ris", "pubmed.nbib"])
def test_a_word_processors_spaces_and_dashes_hide_no_tag(awkward, rows_of, name):
    pasted = (AWKWARD / name).read_text().replace(" - ", "\xa0– ")
    assert rows_of(name, pasted).nodes == awkward(name).nodes


def test_whole_numbers_may_have_a_point(rows_of):
    row = TABLES["Scopus"] | {"Year": "2020.0", "Issue": "2.0", "Page start": "101.0", "Page end": "110.0"}
    assert_is_moss(rows_of("a.csv", saved(row, "csv")))
