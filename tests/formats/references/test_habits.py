"""What single databases and reference managers do in their own way."""

import json

import pytest

from tests.packs.client import pick

PUBMED = "PMID,Title,Authors,Citation,First Author,Journal/Book\n"


def test_endnotes_record_from_pubmed(rows_of):
    text = (
        "TY  - JOUR\nTI  - Moss\nAN  - 312\nDP  - NLM\nET  - 2019/06/25\nSP  - 123-9\nSN  - 0028-0836\n1476-4687\nER  -"
    )
    properties = rows_of("a.ris", text).nodes[0].properties
    assert pick(properties, "pmid", "pages", "issn") == ("312", "123–129", "0028-0836; 1476-4687")
    assert ("edition" in properties, properties["online_date"]) == (False, "2019/06/25")


@pytest.mark.parametrize(
    ("name", "text", "authors"),
    [
        (
            "a.csv",
            PUBMED + '1,Moss,"Ruiz A, Li N; Heart, Lung, and Blood Institute.",,,',
            ["A. Ruiz", "N. Li", "Heart, Lung, and Blood Institute"],
        ),
        (
            "a.csv",
            'Authors,Title,Source title,EID\n"Suharto, Ruiz A., Moss Group",Moss,J,1',
            ["Suharto", "A. Ruiz", "Moss Group"],
        ),
        ("a.bib", "@article{a, Title={Moss}, Author={Ruiz, Ana}, Group-Author={{Moss Grp}}}", ["Ana Ruiz", "Moss Grp"]),
    ],
)
def test_groups_are_authors_too(rows_of, name, text, authors):
    assert [node.name for node in rows_of(name, text).nodes[1:]] == authors


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.bib", "@BOOK{a, title={Moss}, journal={Plants}, type={Book chapter}, source={Scopus}}"),
        ("a.bib", "@book_section{a, title={Moss}, journal={Plants}}"),
        ("a.csv", PUBMED + "1,Moss,Li N.,2023 Aug 8. In: Plants. Delft: Strand; 2024.,Li N,Plants"),
    ],
)
def test_a_chapter_is_one_whatever_it_is_called(kg, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    kg.take(tmp_path / name)
    kg("desktop.export", path=str(tmp_path / "out.csl.json"))
    [item] = json.loads((tmp_path / "out.csl.json").read_text())
    assert (item["type"], item["container-title"], item.get("genre")) == ("chapter", "Plants", None)
