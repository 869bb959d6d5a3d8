import pytest

from khive_desktop.analysis.matching.inputs import Collection
from khive_desktop.analysis.matching.matcher import find_alike
from tests.analysis.matching.test_matcher import paper
from tests.analysis.matching.test_works import ARTICLE, BOOK, BY, LIBRARY, NOTICES, TITLE, TWO_WORKS
from tests.analysis.matching.words import words

MEETING = BY | {"venue": "Proceedings of the Conference on Sport and Diet", "pages": "11--19"}
JOURNAL = BY | {"venue": "Journal of Applied Running", "pages": "301-322", "year": "2020"}
VERSIONS = {
    "a journal version": (paper(TITLE, **MEETING), paper(TITLE, **JOURNAL)),
    "in one year": (paper(TITLE, **MEETING), paper(TITLE, **JOURNAL | {"year": "2018"})),
    "known by their types": (
        paper(TITLE, **BY, venue="NeurIPS", entry_type="inproceedings"),
        paper(TITLE, **ARTICLE | {"year": "2019"}),
    ),
    "a preprint": (paper(TITLE, **BY, venue="bioRxiv", doi="10.1101/1"), paper(TITLE, **ARTICLE, doi="10.5555/2")),
    "editions": TWO_WORKS["editions"],
    "an edition in the title": (paper(TITLE, **BOOK), paper(f"{TITLE}, 2nd edition", **BOOK | {"year": "2023"})),
    "a reply": (paper(TITLE, **ARTICLE), paper(f"Reply to “{TITLE}”", authors="Jan Novak", year="2018")),
    **{notice: (paper(TITLE, **ARTICLE), paper(notice.format(TITLE), **ARTICLE)) for notice in NOTICES},
}
COPIES = {
    "an abbreviated venue": JOURNAL | {"venue": "J. Appl. Run.", "year": "2019", "pages": ""},
    "an acronym": JOURNAL | {"venue": "JAR", "pages": "301322"},
    "out early": JOURNAL | {"year": "2019", "pages": "1-22"},
    "a wrong year": JOURNAL | {"year": "2002"},
}


def found(*records, **more):
    groups, versions = find_alike(Collection(records, **more))
    return sorted(sorted(each.rows) for each in groups), [list(each.rows) for each in versions]


@pytest.mark.parametrize("others", [[], LIBRARY], ids=["alone", "in a library"])
@pytest.mark.parametrize("case", VERSIONS)
def test_versions_are_no_duplicates_and_the_original_is_first(case, others):
    assert found(*reversed(VERSIONS[case]), *others) == ([], [[1, 0]])


@pytest.mark.parametrize("case", COPIES)
def test_a_careless_copy_is_no_version(case):
    assert found(paper(TITLE, **JOURNAL), paper(TITLE, **COPIES[case]), *LIBRARY) == ([[0, 1]], [])


@pytest.mark.parametrize("case", ["volumes", "parts", "editorials by issue", "chapters", "a chapter and its book"])
def test_other_works_are_no_versions(case):
    assert found(*TWO_WORKS[case], *LIBRARY) == ([], [])


def test_a_title_that_strangers_share_and_a_yearly_column_are_no_versions():
    assert found(paper(TITLE, **MEETING), paper(TITLE, **JOURNAL | {"authors": "Jan Novak"}), *LIBRARY)[1] == []
    assert found(*(paper(TITLE, **JOURNAL | {"year": str(year)}) for year in (2010, 2014)), *LIBRARY)[1] == []


def test_each_version_keeps_its_own_copies_and_a_bare_citation_joins_the_commoner():
    citations = [*[paper(TITLE, **MEETING)] * 3, *[paper(TITLE, **JOURNAL)] * 2, paper(TITLE, authors=BY["authors"])]
    assert found(*citations, *LIBRARY) == ([[0, 1, 2, 5], [3, 4]], [[0, 3]])
    assert found(*citations, *LIBRARY, rejected=[[[0], [3]]])[1] == []


def test_linking_many_versions_does_not_teach_it_to_miss_a_copy():
    titles = [words(n + 500)(5) for n in range(20)]
    linked = [paper(title, **where) for title in titles for where in (MEETING, JOURNAL)]
    verdicts = [[[row], [row + 1]] for row in range(2, 42, 2)]
    assert found(*[paper(TITLE, **ARTICLE)] * 2, *linked, *LIBRARY, rejected=verdicts) == ([[0, 1]], [])
