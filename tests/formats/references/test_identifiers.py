import pytest

from khive_desktop.formats.references.identifiers import bare_doi, identifiers


@pytest.mark.parametrize("written", ["10.1/A<b", "doi:10.1/a<B", " https://dx.doi.org/10.1%2Fa%3Cb "])
def test_a_doi_is_bare_and_in_lower_case(written):
    assert bare_doi(written) == "10.1/a<b"


@pytest.mark.parametrize(
    ("properties", "found"),
    [
        ({"ISBN": "0-306-40615-2"}, {"isbn": "9780306406157"}),
        ({"isbn": "978-0-306-40615-7 978-3-16-148410-0"}, {"isbn": "9780306406157"}),
        ({"eprint": "123", "eprinttype": "pubmed"}, {"pmid": "123"}),
        ({"note": "Publisher: X\nPMID: 123"}, {"pmid": "123"}),
        ({"eprint": "1512.03385v2", "archiveprefix": "arXiv"}, {"arxiv": "1512.03385"}),
        ({"venue": "arXiv preprint arXiv:hep-th/9901001"}, {"arxiv": "hep-th/9901001"}),
        ({"doi": "n/a", "isbn": "0028-0836", "eprint": "1512.03385", "eprinttype": "jstor"}, {}),
    ],
)
def test_an_identifier_has_one_spelling(properties, found):
    assert identifiers(properties) == found
