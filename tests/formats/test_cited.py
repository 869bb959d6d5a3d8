import pytest

from khive_desktop.formats.references.cited import Catalogue, work

TITLE = "Query optimization: a survey of methods"
JOURNAL = {"year": 1998, "journal": "VLDB Journal", "volume": "7", "pages": "120--131", "doi": "10.1007/s778"}
CATALOGUE = Catalogue(
    [
        work(1, TITLE, "Jörg Müller", JOURNAL),
        work(2, TITLE, "Jörg Müller", {"date": "1996-05", "booktitle": "SIGMOD"}),
        work(3, "Editorial", "", {"year": 1998, "authors": "Smith, Ann"}),
    ]
)


@pytest.mark.parametrize(
    ("entries", "cited"),
    [
        ("[1] J. M¨uller. Query opti\u00ad\nmization: A survey of methods. VLDB J., 1998.", [1]),
        (f"Müller, J. (1996). {TITLE}. In SIGMOD.\nSmith, A. (1998). Editorial. Data, 3.", [2, 3]),
        (f"Müller, Jörg (1990). “Joins”. In: Data.\n— (1996). “{TITLE}”. In: SIGMOD.", [2]),
        ("(1) Müller, J. VLDB J. 1998, 7, 120–131.", [1]),
        ("1. Müller J. https://doi.org/10.1007/S778.", [1]),
        (f"[1] J. Müller. {TITLE}. Technical report, 1994.\n[2] B. Jones. Joins. 1998.", []),
        ("[1] A. Smith. Joins. 1998.\n[2] B. Jones. Editorial. 1998.", []),
        (f"[1] J. Müller. {TITLE} revisited. 1998.", []),
        (f"[1] J. Müller. Notes on {TITLE}. 1998.", []),
        ("", []),
    ],
)
def test_only_the_very_work_is_matched(entries, cited):
    pages = {1: f"J. Müller. {TITLE}. 1998.", 2: f"References\n{entries}"}
    assert sorted((each.seq, each.page) for each in CATALOGUE.cited_in(pages)) == [(seq, 2) for seq in cited]


def test_a_pdf_without_text_cites_nothing():
    assert CATALOGUE.cited_in({}) == []
