import pytest
from hypothesis import given
from hypothesis import strategies as st

from khive_desktop.analysis.matching.names import Relation, parse, relate


def related(one, other, is_person=False):
    return relate(parse(one, is_person=is_person), parse(other, is_person=is_person))


@pytest.mark.parametrize(
    ("one", "other", "relation"),
    [
        ("Gödel's theorem", "GODELS THEOREM", Relation.SAME),
        ("Back-propagation", "Backpropagation", Relation.SAME),
        ("Apple Pan, The", "The Apple Pan", Relation.SAME),
        ("GPT4", "GPT-4", Relation.SAME),
        ("World War II", "World War 2", Relation.SAME),
        ("Fern&#225;ndez and sons", "Fernandez & Sons", Relation.SAME),
        ("Kubernetes", "Kuberentes", Relation.TYPO),
        ("mitchell green", "mitche1l green", Relation.TYPO),
        ("Univ. of Toronto", "University of Toronto", Relation.INITIALS),
        ("MIT", "Massachusetts Institute of Technology", Relation.ACRONYM),
        ("Xerox PARC", "Palo Alto Research Center", Relation.ACRONYM),
        ("Google", "Google Search", Relation.CONTAINED),
        ("Rocky", "Rocky II", Relation.SEQUEL),
        ("Turing machine", "Universal machine", Relation.SWAPPED),
        ("GPT-3", "GPT-4", Relation.SIBLING),
        ("Python 3.1", "Python 31", Relation.SIBLING),
        ("Vitamin A", "Vitamin B", Relation.SIBLING),
        ("2024-01-02", "2024-02-01", Relation.SIBLING),
        ("Notes, June 2024", "Notes, July 2024", Relation.SIBLING),
        ("Patterns in Wales. I. Species modelling", "Patterns in Wales. II. Community modelling", Relation.SIBLING),
        ("Compiler", "Computer", Relation.UNRELATED),
        ("C", "C++", Relation.UNRELATED),
        ("北京大学", "南京大学", Relation.SWAPPED),
        ("", "", Relation.UNRELATED),
    ],
)
def test_how_the_names_of_things_relate(one, other, relation):
    assert related(one, other) == related(other, one) == relation


@pytest.mark.parametrize(
    ("one", "other", "relation"),
    [
        ("Lovelace, Ada", "Dr Ada Lovelace", Relation.SAME),
        ("Tolkien JRR", "J. R. R. Tolkien", Relation.SAME),
        ("A. M. Turing", "Alan Turing", Relation.INITIALS),
        ("Tom Dietterich", "Thomas G. Dietterich", Relation.INITIALS),
        ("J. A. Silander Jr", "Silander, John A., Jr.", Relation.INITIALS),
        ("John Smith", "John Smith Jr.", Relation.SEQUEL),
        ("John Smith", "Jane Smith", Relation.SWAPPED),
        ("J. R. Smith", "R. J. Smith", Relation.SIBLING),
        ("Julie L. Lockwood", "J. A. Lockwood", Relation.SIBLING),
        ("Henry VII", "Henry VIII", Relation.SIBLING),
    ],
)
def test_how_the_names_of_people_relate(one, other, relation):
    assert related(one, other, True) == related(other, one, True) == relation


@given(st.text(max_size=20), st.text("aJ .,-1Iv", max_size=12), st.booleans())
def test_any_name_is_the_same_as_itself_and_can_be_related_to_any_other(one, other, is_person):
    assert related(one, other, is_person) in Relation
    assert related(other, other[::-1], is_person) in Relation
    assert related(one, one, is_person) == (Relation.SAME if one.strip() else Relation.UNRELATED)


def test_a_family_name_is_not_matched_by_a_middle_initial():
    schoener, whittam = (parse(name, is_person=True) for name in ("Thomas W. Schoener", "Thomas S. Whittam"))
    assert relate(schoener, whittam) == Relation.UNRELATED
