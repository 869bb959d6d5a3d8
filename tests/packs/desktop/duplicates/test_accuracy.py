import pytest

from benchmarks import duplicates_sets
from benchmarks.duplicates import by_score, measures


def measured(kg, labelled):
    for arguments in labelled.imports:
        kg("desktop.import", **arguments)
    return measures(kg("desktop.duplicates")["groups"], labelled)


@pytest.mark.parametrize(("name", "target"), [("DBLP-ACM", 0.95), ("FEBRL 3", 0.98), ("Fodors-Zagats", 0.95)])
def test_the_public_sets_reach_their_targets(kg, data, tmp_path, name, target):
    found = measured(kg, duplicates_sets.PUBLIC[name](tmp_path))
    assert found["F1"] >= target
    assert found["precision of the certain groups"] >= 0.995


def test_products_are_matched_across_two_shops(kg, tmp_path):
    assert measured(kg, duplicates_sets.MADE["Two shops, mostly the same products"](tmp_path))["F1"] >= 0.8


def test_large_groups_of_messy_citations_stay_whole(kg, data, tmp_path):
    assert measured(kg, duplicates_sets.MADE["Citations in large clusters"](tmp_path))["F1"] >= 0.9


def test_citations_of_a_conference_paper_and_of_its_journal_version_are_told_apart(kg, data, tmp_path):
    assert measured(kg, duplicates_sets.MADE["Citations of several versions"](tmp_path))["F1"] >= 0.89


def test_of_authors_scored_at_ninety_per_cent_about_nine_in_ten_are_right(kg, data, tmp_path):
    labelled = duplicates_sets.MADE["A library's authors"](tmp_path)
    kg("desktop.import", **labelled.imports[0])
    shares = by_score(kg("desktop.duplicates")["groups"], labelled)["85 to 95%"]
    assert 0.85 <= sum(shares) / len(shares) <= 0.95
