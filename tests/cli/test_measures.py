import csv

import networkx as nx
import pytest

HEADER = "id,name,degree,pagerank,betweenness,closeness,clustering,component,community\n"


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def test_measures_are_written_as_a_table_and_into_a_graph(khive, tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\nAda,Bo\nBo,Ada\nBo,Cy\nCy,Cy\nZoë,=Eve\n")
    khive("import", "edges.csv")
    assert "Measured 5 entities into out.csv, unencrypted" in khive("measures", "out.csv", "--read-only").stdout
    assert (tmp_path / "out.csv").read_text().startswith(HEADER)
    rows = rows_of(tmp_path / "out.csv")
    assert {name: (row["degree"], row["component"]) for name, row in rows.items()} == {
        "Ada": ("1", "1"),
        "Bo": ("2", "1"),
        "Cy": ("1", "1"),
        "Zoë": ("1", "2"),
        "'=Eve": ("1", "2"),
    }
    assert float(rows["Bo"]["betweenness"]) == pytest.approx(1 / 6)

    khive("measures", "out.csv", "--directed", "--measure", "betweenness")
    assert float(rows_of(tmp_path / "out.csv")["Bo"]["betweenness"]) == pytest.approx(1 / 12)
    khive("export", "out.graphml", "--measures")
    assert nx.read_graphml(tmp_path / "out.graphml").nodes[rows["Bo"]["id"]]["degree"] == 2


def test_an_empty_store_gives_the_header_and_a_wrong_name_a_reason(khive, tmp_path):
    khive("measures", "out.csv")
    assert (tmp_path / "out.csv").read_text() == HEADER
    assert "must end in .csv" in khive("measures", "out.xlsx", status=1).stderr
    assert "in_degree" in khive("measures", "out.csv", "--measure", "fame", status=1).stderr


def test_a_large_graph_says_that_it_is_sampled(khive, tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\n" + "".join(f"n{n},n{n // 3}\n" for n in range(1, 30_001)))
    khive("import", "edges.csv")
    assert "Above 30,000 nodes, betweenness and closeness are estimates" in khive("measures", "out.csv").stdout
