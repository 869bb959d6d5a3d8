"""Works that have nearly all in common, and are two; and copies that disagree, and are not certain."""

import pytest

from tests.analysis.matching.test_matcher import find, paper, person
from tests.analysis.matching.words import words

TITLE = "Iron intake and fatigue in distance runners"
BY = {"authors": "Ola Berg; Eva Diaz", "year": "2018"}
ARTICLE = BY | {"venue": "Sport Notes", "entry_type": "article"}
BOOK = BY | {"publisher": "Hill Press", "entry_type": "book"}
CHAPTER = BY | {"venue": "Urban Wildlife", "entry_type": "incollection"}
DOI = {"doi": "10.5555/one"}
LIBRARY = [paper(words(n)(5), authors=words(-n)(2), year=str(1950 + n), venue=words(n + 99)(2)) for n in range(1, 40)]

TWO_WORKS = {
    "volumes": (paper(TITLE, **BOOK, volume="1"), paper(TITLE, **BOOK, volume="2")),
    "volumes of one set": (paper(TITLE, **BOOK, **DOI, volume="I"), paper(TITLE, **BOOK, **DOI, volume=2)),
    "volumes in titles": (paper(f"{TITLE}, Vol. 1", **BOOK, **DOI), paper(f"{TITLE}, Volume Two", **BOOK, **DOI)),
    "a volume in a title and in a field": (paper(f"{TITLE}, Band 1", **BOOK), paper(TITLE, **BOOK, volume="2")),
    "editions": (paper(TITLE, **BOOK, edition="Second"), paper(TITLE, **BOOK, edition="3rd ed.")),
    "a foreword and an introduction": (paper("Foreword", **CHAPTER), paper("Introduction", **CHAPTER)),
    "parts": (paper(f"{TITLE}. Part A: diet", **ARTICLE), paper(f"{TITLE}. Part B: sleep", **ARTICLE)),
    "parts in a field": (paper(TITLE, **ARTICLE, part="1"), paper(TITLE, **ARTICLE, part="2")),
    "parts in two issues": (
        paper(TITLE, **ARTICLE, volume="4", number="1", pages="3--9"),
        paper(TITLE, **ARTICLE, volume="4", number="2", pages="61--70"),
    ),
    "editorials by issue": (paper("Editorial", **ARTICLE, issue=1), paper("Editorial", **ARTICLE, number="2")),
    "editorials by page": (paper("Editorial", **ARTICLE, pages="1"), paper("Editorial", **ARTICLE, pages="97-98")),
    "editorials by month": (paper("Preface", **ARTICLE, month="jan"), paper("Preface", **ARTICLE, date="2018-06-01")),
    "a chapter and its book": (paper("Bees in cities", **CHAPTER, **DOI), paper("Urban Wildlife", **BOOK, **DOI)),
    "a book and its title chapter": (paper("Urban Wildlife", **CHAPTER), paper("Urban Wildlife", **BOOK)),
    "chapters": (paper("Bees in cities", **CHAPTER, **DOI), paper("Foxes and refuse", **CHAPTER, **DOI)),
    "chapters of no type": (paper("Bees", **DOI, authors="Jan Novak"), paper("Foxes", **DOI, authors="Rui Silva")),
    "a correction of a paper on correction": (
        paper("Error correction for qubits at room temperature", **ARTICLE),
        paper("Correction: Error correction for qubits at room temperature", **ARTICLE),
    ),
    "a comment and its reply": (
        paper(f"Comment on “{TITLE}”", **ARTICLE),
        paper(f"Reply to comment on “{TITLE}”", **ARTICLE),
    ),
}
NOTICES = [
    "Correction to: {}",
    "Author Correction: {}",
    "Erratum: {}",
    "Corrigendum to “{}” [Sport Notes 4 (2018) 3-9]",
    "Retraction Note: {}",
    "Expression of Concern: {}",
    "{} - Erratum",
    "{} (vol 4, pg 3, 2018)",
    "Supplementary material for {}",
    "Data from: {}",
]
DOUBTFUL = {
    "other authors": (paper(TITLE, **ARTICLE, **DOI), paper(TITLE, **ARTICLE | {"authors": "Jan Novak"}, **DOI)),
    "other titles": (paper(TITLE, **ARTICLE, **DOI), paper("Untitled scan", **ARTICLE, **DOI)),
    "other pages": (paper(TITLE, **ARTICLE, pages="1-12"), paper(TITLE, **ARTICLE, pages="301-312")),
    "a thesis": (paper(TITLE, **ARTICLE), paper(TITLE, **ARTICLE | {"entry_type": "phdthesis"})),
    "a mistyped volume": (
        paper(TITLE, **ARTICLE, volume="41", pages="33-40"),
        paper(TITLE, **ARTICLE, volume="14", pages="33--40"),
    ),
}
CERTAIN = {
    "a double issue": (paper(TITLE, **ARTICLE, number="1-2"), paper(TITLE, **ARTICLE, number="1")),
    "one volume": (paper(TITLE, **BOOK, volume="II"), paper(TITLE, **BOOK, volume="Vol. 2")),
    "a missing volume": (paper(TITLE, **ARTICLE, volume="4"), paper(TITLE, **ARTICLE)),
    "one correction": (paper(f"Erratum: {TITLE}", **ARTICLE), paper(f"ERRATUM: {TITLE}", **ARTICLE)),
    "initials": (paper(TITLE, **ARTICLE, **DOI), paper(TITLE, **ARTICLE | {"authors": "Berg, O."}, **DOI)),
}


def certainties(*records):
    return [match.certain for match in find(*records)]


@pytest.mark.parametrize("others", [[], LIBRARY], ids=["alone", "in a library"])
@pytest.mark.parametrize("case", TWO_WORKS)
def test_two_works_are_no_duplicates(case, others):
    assert find(*TWO_WORKS[case], *others) == []


@pytest.mark.parametrize("notice", NOTICES)
def test_a_notice_is_not_the_work_that_it_is_about(notice):
    assert find(paper(TITLE, **ARTICLE, **DOI), paper(notice.format(TITLE), **ARTICLE, **DOI), *LIBRARY) == []


@pytest.mark.parametrize("case", DOUBTFUL)
def test_what_firmly_disagrees_is_suggested_and_not_certain(case):
    assert certainties(*DOUBTFUL[case], *LIBRARY) == [False]


@pytest.mark.parametrize("case", CERTAIN)
def test_another_way_to_write_the_same_stays_certain(case):
    assert certainties(*CERTAIN[case], *LIBRARY) == [True]


def test_a_copy_without_a_volume_does_not_chain_two_volumes():
    (match,) = find(*TWO_WORKS["volumes"], paper(TITLE, **BOOK), *LIBRARY)
    assert (len(match.rows), match.certain) == (2, False)


@pytest.mark.parametrize(
    "given", ["Maria Mario", "Paul Paula", "Daniel Danielle", "Francesco Francesca", "Mark Mary", "Maria Marta"]
)
def test_given_names_that_are_a_letter_apart_are_two_people(given):
    assert find(*(person(f"{name} Conti") for name in given.split()), person("Grace Hopper")) == []


@pytest.mark.parametrize("given", ["Michael Micheal", "Maria Maira", "Geoffrey Geofrey"])
def test_a_mistyped_given_name_is_still_found(given):
    assert certainties(*(person(f"{name} Conti") for name in given.split()), person("Grace Hopper")) == [False]
