import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from khive_desktop.analysis.matching.inputs import Collection, Record
from khive_desktop.analysis.matching.matcher import find_duplicates
from tests.analysis.matching.words import words


def find(*records, links=(), **more):
    return find_duplicates(Collection(records, np.array(links, np.int64).reshape(-1, 2), **more))


def groups(*records, **more):
    return sorted(sorted(match.rows) for match in find(*records, **more))


def person(name, **properties):
    return Record(name, "person", properties)


def paper(name, **properties):
    return Record(name, "document", properties)


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        (Record("Gödel numbering"), Record("godel numbering"), "same name"),
        (Record("Kubernetes"), Record("Kuberentes"), "names differ by a typo"),
        (Record("Networks, neural"), Record("Neural networks"), "same words in another order"),
        (person("Alan Turing"), person("A. M. Turing"), "initials match"),
        (
            Record("NASA"),
            Record("National Aeronautics and Space Administration"),
            "one name is an acronym of the other",
        ),
        (Record("Mumbai", aliases=["Bombay"]), Record("Bombay"), "a name matches an alias"),
        (paper("Draft", doi="10.1/AB"), paper("Markov networks", DOI="https://doi.org/10.1/ab"), "same DOI"),
        (
            paper("Attention is all you need", doi="10.1/a"),
            Record("Attention", "concept", {"doi": "10.1/a"}),
            "kinds differ",
        ),
    ],
)
def test_each_kind_of_evidence_makes_a_group_and_is_given_as_its_reason(one, other, reason):
    (match,) = find(one, other, Record("Something else"), person("Grace Hopper"))
    assert sorted(match.rows) == [0, 1]
    assert reason in match.reasons


@pytest.mark.parametrize(
    "pair",
    [
        (Record("GPT-3", properties={"maker": "OpenAI"}), Record("GPT-4", properties={"maker": "OpenAI"})),
        (paper("On the theory of groups, part I", year=1854), paper("On the theory of groups, part II", year=1854)),
        (paper("2024-03-01"), paper("2024-03-02")),
        (paper("Annual report", year=2019), paper("Annual report", year=2021)),
        (paper("Deep learning of graphs", doi="10.1/a"), paper("Deep learning of sparse graphs", doi="10.1/b")),
        (person("John Adams", born=1735), person("John Adams", born=1947)),
        (person("John Smith"), person("Jane Smith")),
        (Record("Mercury", "project"), Record("Mercury", "concept")),
    ],
    ids=lambda pair: pair[0].name,
)
def test_look_alikes_stay_apart(pair):
    assert groups(*pair, Record("Something else")) == []


def test_a_name_alone_is_never_certain():
    title = "A mathematical theory of communication"
    details = {"authors": "Claude Shannon", "year": 1948}
    assert [match.certain for match in find(paper(title), paper(title))] == [False]
    others = [paper(words(n)(3), authors=words(-n)(2), year=1950 + n) for n in range(1, 20)]
    assert [match.certain for match in find(paper(title, **details), paper(title, **details), *others)] == [True]


def test_initials_that_fit_two_people_join_the_one_who_shares_their_coauthors():
    people = [person(name) for name in ("J. Smith", "John Smith", "Jane Smith", "Wei Chen", "Ola Berg")]
    assert groups(*people) == []
    papers = [paper(words(n)(4)) for n in range(3)]
    (match,) = find(*people, *papers, links=[(5, 0), (5, 3), (6, 2), (6, 3), (7, 1), (7, 4)])
    assert match.rows == (2, 0)
    assert "1 shared co-author" in match.reasons


def test_a_shared_neighbour_counts_for_a_pair_and_an_edge_between_them_against():
    records = person("J. Smith"), person("Jane Smith"), paper("Bees"), paper("Ants"), paper("Wasps")
    (alone,), (together,) = find(*records), find(*records, links=[(2, 0), (2, 1)])
    assert together.score > alone.score
    assert "1 shared neighbour" in together.reasons
    assert groups(*records, links=[(0, 1)]) == []


def test_a_record_that_resembles_two_namesakes_does_not_chain_them():
    records = person("John Adams", born=1735), person("John Adams"), person("John Adams", born=1947)
    assert groups(*records) in ([[0, 1]], [[1, 2]])


def test_meaning_tips_a_doubtful_pair_unless_it_only_repeats_the_names():
    records = Record("Tabs", description="Open notes side by side"), Record("Tags", description="Label and file things")
    alike, unlike = np.array([[1.0, 0], [1, 0]]), np.array([[1.0, 0], [0, 1]])
    assert groups(*records, vectors=unlike) == []
    assert "close in meaning" in find(*records, vectors=alike)[0].reasons
    assert find(Record("Tabs"), Record("Tabs"), vectors=alike) == find(Record("Tabs"), Record("Tabs"))


def test_a_rare_value_counts_for_more_than_a_common_one():
    word = words(1)
    crowd = [person(word(2), city="London") for _ in range(60)]
    pairs = [person(name, city=city) for name, city in (("Ann Lee", "London"), ("Bob Ray", "Ystad")) for _ in range(2)]
    assert [sorted(match.rows) for match in find(*pairs, *crowd)] == [[2, 3], [0, 1]]


def test_a_source_is_taken_to_be_free_of_duplicates_only_if_it_seems_so():
    word = words(2)
    things = [Record(word(4), properties={"maker": word()}) for _ in range(40)]
    ours, theirs = ([thing._replace(sources=[source]) for thing in things] for source in "ab")
    assert {len(group) for group in groups(*ours, *theirs, theirs[0])} == {2}
    assert {len(group) for group in groups(*ours, *theirs, *theirs)} == {3}


def test_namesakes_are_passed_over_where_they_are_the_rule():
    word = words(3)
    senses = [Record(name, sources=["dictionary"]) for name in [word() for _ in range(150)] for _ in range(2)]
    links = [(row, len(senses) + row) for row in range(len(senses))]
    broader = [Record(word(), sources=["dictionary"]) for _ in senses]
    assert len(groups(*senses, *broader)) == 150
    assert groups(*senses, *broader, links=links) == []


def test_rejects_teach_it_to_pass_over_similar_pairs():
    word = words(4)
    records = [Record(name + ending) for name in [word(2) for _ in range(12)] for ending in ("", "s")]
    assert len(groups(*records)) == 12
    assert len(groups(*records, rejected=[[[0], [1]]])) == 11
    assert groups(*records, rejected=[[[row], [row + 1]] for row in range(0, 16, 2)]) == []


def test_merges_teach_it_to_suggest_similar_pairs():
    word = words(5)
    pairs = [(Record(name), Record(f"{name} Holdings")) for name in [word(2) for _ in range(14)]]
    records = [*pairs[0], *(survivor for survivor, _ in pairs[1:])]
    assert groups(*records) == []
    assert groups(*records, accepted=pairs[1:]) == [[0, 1]]


_TEXT = st.sampled_from(["", " ", "Ann Lee", "A. Lee", "ann lee", "Lee 2", "?!", "李", "0", "$1.50", "1999"])
_VALUE = st.recursive(_TEXT | st.none() | st.floats() | st.booleans(), lambda inner: st.lists(inner, max_size=2))
_RECORD = st.builds(
    Record,
    name=_TEXT,
    kind=st.sampled_from(["person", "document"]),
    properties=st.dictionaries(st.sampled_from(["born", "doi", "price", "year", ""]), _VALUE, max_size=3),
    description=_TEXT,
    aliases=st.lists(_TEXT, max_size=1),
    tags=st.just(()),
    sources=st.lists(st.sampled_from("ab"), max_size=2),
)


@settings(max_examples=60)
@given(st.lists(_RECORD, min_size=2, max_size=8))
def test_any_records_give_separate_groups_that_respect_a_verdict(records):
    found = find(*records, links=[(0, len(records) - 1)], rejected=[[[0], [1]]], accepted=[records[-2:]])
    rows = [row for match in found for row in match.rows]
    assert len(rows) == len(set(rows))
    assert set(rows) <= set(range(len(records)))
    assert all(len(match.rows) > 1 and match.reasons and 0.5 <= match.score <= 1 for match in found)
    assert not any({0, 1} <= set(match.rows) for match in found)
