"""Names that only look alike must not score as duplicates do, and the tidiest spelling survives."""

import pytest

from khive_desktop.analysis.matching.inputs import Record
from tests.analysis.matching.test_matcher import find, paper, person
from tests.analysis.matching.test_works import ARTICLE, LIBRARY, TITLE
from tests.analysis.matching.words import words

CROWD = [person(words(n)(2).title()) for n in range(200, 500)]
TWO_PEOPLE = [
    ("Randy Buckner", "Randy Buckner Jr."),
    ("Zhijian Wang", "Zhiqian Wang"),
    ("Qiang Cheng", "Sheng Qian"),
    ("Ying Shan", "Jing Shao"),
    ("Takeshi Fukuda", "Takeshi Tokuyama"),
]


def among_colleagues(names, *, on_one_paper):
    """Each writes with the same three others."""
    records = [*map(person, names), paper(words(1)(5)), paper(words(2)(5)), *CROWD]
    links = [(2, 0), (2 if on_one_paper else 3, 1), *((title, other) for title in (2, 3) for other in (4, 5, 6))]
    return find(*records, links=links)


@pytest.mark.parametrize("names", TWO_PEOPLE, ids=str)
def test_colleagues_with_like_names_are_two_people(names):
    assert among_colleagues(names, on_one_paper=True) == []
    assert all(match.score <= 0.6 for match in among_colleagues(names, on_one_paper=False))


@pytest.mark.parametrize("names", [("Robert Schapire", "Robert Shapire"), ("Zhijian Wang", "Zhi-Jian Wang")], ids=str)
def test_colleagues_still_bear_out_another_spelling(names):
    (match,) = among_colleagues(names, on_one_paper=False)
    assert match.score > 0.9


def test_two_pages_of_one_site_with_like_titles_are_an_open_question():
    titles = {"https://sport.example/iron": TITLE, "https://sport.example/iron/berg": f"Marathon: {TITLE}"}
    (match,) = find(*(paper(title, **ARTICLE, url=url) for url, title in titles.items()), *LIBRARY)
    assert match.score <= 0.6


def test_a_typo_that_nothing_bears_out_is_an_open_question():
    (match,) = find(person("Daniel Davis"), person("Daniel Davies"), *CROWD)
    assert match.score < 0.7


@pytest.mark.parametrize(
    ("untidy", "tidy"),
    [
        (person("Susana. Nuccetelli"), person("Susana Nuccetelli")),
        (person("susana nuccetelli"), person("Susana Nuccetelli")),
        (person("Kurt Godel"), person("Kurt Gödel")),
        (paper(TITLE.upper(), **ARTICLE), paper(TITLE, **ARTICLE)),
        (paper(f"{TITLE}.", **ARTICLE), paper(TITLE, **ARTICLE)),
        (paper(f"{{{TITLE}}}", **ARTICLE), paper(TITLE, **ARTICLE)),
        (paper(TITLE.lower(), **ARTICLE), paper(TITLE, **ARTICLE)),
    ],
    ids=lambda record: record.name[:20],
)
def test_the_tidiest_spelling_survives_though_the_other_is_older_and_better_linked(untidy, tidy):
    (match,) = find(untidy, tidy, *LIBRARY, links=[(0, 2)])
    assert match.rows == (1, 0)


def test_a_neat_misspelling_does_not_beat_the_name_in_use():
    (match,) = find(Record("Kuberentes"), Record("kubernetes"), Record("Pods"), links=[(1, 2)])
    assert match.rows == (1, 0)
