"""`desktop.measures`, and exports that carry measures, looks and ties."""

import csv

import networkx as nx
import openpyxl
import pytest

READERS = {"graphml": nx.read_graphml, "gexf": nx.read_gexf}


def measured(kg, **method):
    columns = kg("desktop.measures", **method)["columns"]
    return {name: dict(zip(columns["name"], cells, strict=True)) for name, cells in columns.items()}


@pytest.mark.parametrize("weighted", [False, True])
def test_a_file_is_measured_as_networkx_measures_it(kg, tmp_path, weighted):
    theirs = nx.les_miserables_graph()
    rows = (f"{a},{b},{weight}\n" for a, b, weight in theirs.edges(data="weight"))
    (path := tmp_path / "edges.csv").write_text("source,target,weight\n" + "".join(rows))
    kg.take(path)
    nx.set_edge_attributes(theirs, {(a, b): 1 / weight for a, b, weight in theirs.edges(data="weight")}, "length")
    weight, length = ("weight", "length") if weighted else (None, None)
    ours = measured(kg, weighted=weighted)
    assert ours["degree"] == dict(theirs.degree(weight=weight))
    assert ours["pagerank"] == pytest.approx(nx.pagerank(theirs, weight=weight, tol=1e-12))
    assert ours["closeness"] == pytest.approx(nx.closeness_centrality(theirs, distance=length))
    assert ours["clustering"] == pytest.approx(nx.clustering(theirs, weight=weight))
    # Of two equally long paths, networkx loses one where their sums differ in the last digit.
    assert ours["betweenness"] == pytest.approx(
        nx.betweenness_centrality(theirs, weight=length), abs=weighted / 200 + 1e-12
    )


def test_notes_repeats_the_deleted_and_other_namespaces_do_not_count(kg):
    a, b, c, gone = kg.entities("A", "B", "C", "Gone")
    kg.edge(a, "links_to", b), kg.edge(b, "extends", a), kg.edge(b, "links_to", c), kg.edge(c, "links_to", gone)
    kg.note("Remark", a), kg.delete(id=gone), kg.entity("Elsewhere", namespace="other")
    before = kg.history()
    assert measured(kg)["degree"] == {"A": 1, "B": 2, "C": 1}
    assert measured(kg, measures=["in_degree"], directed=True)["in_degree"] == {"A": 1, "B": 1, "C": 1}
    assert measured(kg, namespace="other")["component"] == {"Elsewhere": 1}
    assert kg.history() == before


@pytest.fixture
def drawn(kg):
    ids = [kg.entity("A", properties={"degree": "PhD", "size": "XL"}), *kg.entities("B", "C")]
    kg.edge(ids[0], "links_to", ids[1])
    looks = {"x": [1.5, 3.0, None], "y": [-2.0, 4.0, None], "size": [10.0, 5.0, None]}
    return looks | {"id": ids, "colour": ["#ff8000", "#000000", None], "degree": [1, 1, 0], "community": ["<&>"] * 3}


@pytest.mark.parametrize("name", READERS)
def test_graphs_carry_measures_and_looks_as_gephi_reads_them(kg, tmp_path, drawn, name):
    kg("desktop.export", path=str(path := tmp_path / f"out.{name}"), columns=drawn)
    first, _, last = (READERS[name](path).nodes[each] for each in drawn["id"])
    assert (first["degree"], first["community"]) == (1, "<&>")
    if name == "gexf":
        viz = first["viz"]
        first = viz["position"] | viz["color"] | {"size": viz["size"]}
    assert [first[each] for each in ("x", "y", "size", "r", "g", "b")] == [1.5, -2, 10, 255, 128, 0]
    assert not {"x", "viz"} & last.keys()


@pytest.mark.parametrize("name", [*READERS, "csv", "xlsx"])
def test_a_property_with_a_measures_name_survives_the_way_out_and_back(kg, tmp_path, drawn, name):
    kg("desktop.export", path=str(path := tmp_path / f"out.{name}"), columns=drawn)
    for namespace in ("local", "other"):
        assert not kg.take(path, namespace=namespace)["problems"]
        (first,) = [each for each in kg.list(kind="entity", namespace=namespace)["items"] if each["name"] == "A"]
        assert (first["properties"]["degree"], first["properties"]["size"]) == ("PhD", "XL")


def test_tables_carry_measures_as_numbers(kg, tmp_path, drawn):
    for name in ("out.csv", "out.xlsx"):
        kg("desktop.export", path=str(tmp_path / name), columns=drawn)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert [row["degree"] for row in csv.DictReader(file)] == ["1", "1", "0"]
    columns = {
        head: cells for head, *cells in openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_cols(values_only=True)
    }
    assert columns["x"] == drawn["x"]


@pytest.mark.parametrize("name", READERS)
def test_ties_take_the_place_of_the_stored_edges(kg, tmp_path, drawn, name):
    a, b, c = drawn["id"]
    ties = {"source": [b, a], "target": [c, "elsewhere"], "weight": [3, 1]}
    path = tmp_path / f"out.{name}"
    assert kg("desktop.export", path=str(path), ties=ties)["edges"] == 1
    read = READERS[name](path)
    assert not read.is_directed()
    assert list(read.edges(data="weight")) == [(b, c, 3)]


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("out.bib", {}, "BibTeX cannot carry"),
        ("out.gexf", {"name": ["A", "B", "C"]}, "columns must have id"),
        ("out.gexf", {"x": [1]}, "x and id differ in length"),
        ("out.gexf", {"x": ['"/>', 1, 2]}, "x cannot hold"),
        ("out.gexf", {"colour": ["red", None, None]}, "colour cannot hold"),
    ],
)
def test_what_cannot_be_carried_is_refused(kg, tmp_path, drawn, name, change, reason):
    assert reason in str(kg.refused("desktop.export", path=str(tmp_path / name), columns=drawn | change))
    assert not (tmp_path / name).exists()
