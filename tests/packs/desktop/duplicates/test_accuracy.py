import pytest

from benchmarks import duplicates_sets
from benchmarks.duplicates import measures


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
