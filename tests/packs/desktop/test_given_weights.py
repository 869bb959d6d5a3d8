import csv

import networkx as nx
import pytest

from khive_desktop.store.cells import read_items
from khive_desktop.store.tables import EDGES, PROVENANCE
from tests.packs.client import Client, pick

ROWS = ["A,B,7,1843", "A,C,0.5,1844", "A,D,-2,1845", "B,C,1234567.25,1846", "B,D,3,1847", "B,D,12,1848", "C,D,1,1849"]
WEIGHTS = [7, 0.5, -2, 1234567.25, 12, 1]


@pytest.fixture
def ties(kg, tmp_path):
    path = tmp_path / "ties.csv"
    path.write_text("\n".join(["source,target,weight,since", *ROWS]))
    kg.take(path)
    return path


def edges(kg):
    return kg.items("edge")[::-1]


def shown(kg):
    (items,) = kg.read(lambda reader: read_items(reader, ["weight"], True, None))
    return [float(items.texts.values[code]) for code in items.texts.codes]


def exported(kg, path):
    kg("desktop.export", path=str(path))
    if path.suffix == ".csv":
        lines = path.with_name("graph-edges.csv").read_text("utf-8-sig").splitlines()
        return [float(row["weight"]) for row in csv.DictReader(lines)]
    graph = nx.read_gexf(path) if path.suffix == ".gexf" else nx.read_graphml(path)
    return [weight for _, _, weight in graph.edges(data="weight")]


def as_an_earlier_release_left_it(tx):
    edge = next(iter(tx.scan(EDGES)))
    metadata = {"originals": [{"weight": 7.0, "properties": {"since": "1843"}}]}
    tx.save(edge, edge._replace(metadata=metadata))
    row = next(row for row in tx.scan(PROVENANCE) if row.edges)
    claims = {name: [edge.seq, 1.0, metadata] if each[0] == edge.seq else each for name, each in row.edges.items()}
    tx.save(row, row._replace(edges=claims))


@pytest.mark.parametrize("suffix", ["csv", "gexf", "graphml"])
def test_the_weights_of_a_file_come_back_in_an_export(kg, ties, tmp_path, suffix):
    path = tmp_path / f"graph.{suffix}"
    assert sorted(exported(kg, path)) == sorted(WEIGHTS)
    paths = sorted(tmp_path.glob("graph*"))
    before = kg.contents()
    kg.take(*paths)
    assert kg.contents() == before
    with Client() as other:
        other.take(*paths)
        assert sorted(shown(other)) == sorted(WEIGHTS)
        assert [len(rows) for each in edges(other) if (rows := each["metadata"].get("originals"))].count(2) == 1


def test_khives_own_weight_stays_from_0_to_1(kg, ties, tmp_path):
    assert [edge["weight"] for edge in edges(kg)] == [1, 0.5, 1, 1, 1, 1]
    kg.refused("update", id=edges(kg)[0]["id"], weight=7)
    kg("desktop.export", path=str(tmp_path / "graph.json"))
    with Client() as other:
        other.take(tmp_path / "graph.json")
        assert sorted(shown(other)) == sorted(WEIGHTS)


def test_a_heavy_edge_has_its_other_columns_as_properties(kg, ties):
    assert edges(kg)[0]["metadata"] == {"since": "1843", "originals": [{"weight": 7}]}


def test_an_earlier_import_shows_its_weights_and_gains_its_properties_when_read_again(kg, ties):
    kg.write_unchecked(as_an_earlier_release_left_it)
    assert shown(kg) == WEIGHTS
    assert "warnings" not in kg.take(ties)
    assert edges(kg)[0]["metadata"] == {"since": "1843", "originals": [{"weight": 7}]}


@pytest.mark.parametrize("weight", [8, 1, 0.25, -4])
def test_any_weight_can_be_put_in_a_cell(kg, ties, tmp_path, weight):
    kg("desktop.set_cells", cells=[{"id": edge["id"], "column": "weight", "value": weight} for edge in edges(kg)])
    assert shown(kg) == exported(kg, tmp_path / "graph.csv") == [weight] * 6
    assert {edge["weight"] for edge in edges(kg)} == {weight if weight == 0.25 else 1}


def test_a_weight_is_edited_in_an_export_and_one_of_an_earlier_release_is_no_edit(kg, ties, tmp_path):
    exported(kg, tmp_path / "graph.csv")
    path = tmp_path / "graph-edges.csv"
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    by_weight = {row["weight"]: row for row in rows}
    by_weight["7.0"].update(weight="1.0", properties='{"originals":[{"weight":7.0}]}')
    by_weight["0.5"].update(weight="5")
    by_weight["-2.0"].update(weight="1")
    by_weight["12.0"].update(weight="20")
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    assert pick(kg.take(path)["edges"], "updated", "unchanged") == (3, 3)
    assert shown(kg) == [7, 5, 1, 1234567.25, 20, 1]


def test_a_changed_weight_follows_unless_the_user_changed_it_too(kg, ties):
    kg("desktop.set_cells", cells=[{"id": edges(kg)[0]["id"], "column": "weight", "value": 8}])
    ties.write_text(ties.read_text().replace(",7,", ",0.7,").replace(",0.5,", ",5,").replace(",-2,", ",0.2,"))
    (warning,) = kg.take(ties)["warnings"]
    assert shown(kg)[:3] == [8, 5, 0.2]
    assert warning.startswith("ties.csv, line 2: “weight” of the edge stays")
