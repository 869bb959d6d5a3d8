"""Whatever reads a property's values reads them as their column has them."""

import networkx as nx
import openpyxl
import pytest

from tests.packs.client import pick
from tests.search.test_typed import found

TABLE = """id;name;mass;seen;count;year;code;price
1;A;1,250;04/03/21;3;1815;007;1,250
2;B;0,5;25/12/20;12;1791;010;980
3;C;12,75;01/04/21;NA;1780;011;
4;D;1.250;02/01/99;4;1806;012;
5;E;;;5;;;
"""


@pytest.fixture(autouse=True)
def table(kg, tmp_path):
    (tmp_path / "things.csv").write_text(TABLE)
    (tmp_path / "ties.csv").write_text('source,target,weight,km\n1,2,"1,250",7\n2,3,"0,5",2.5\n')
    kg.take(tmp_path / "things.csv", tmp_path / "ties.csv")


def names(kg, rest):
    return "".join(next(iter(row.values())) for row in kg.query(query=f"MATCH (n:entity) {rest}")["rows"])


def test_queries_compare_sort_and_add(kg):
    assert names(kg, "WHERE n.properties.mass < 2 RETURN n.name") == "AB"
    assert names(kg, "RETURN n.name ORDER BY n.properties.mass") == "BACDE"
    assert list(kg.query(query="MATCH (n) RETURN sum(n.properties.mass)")["rows"][0].values()) == [1264.5]
    assert names(kg, 'WHERE n.properties.seen = DATE "2021-03" RETURN n.name') == "A"
    assert names(kg, "RETURN n.name ORDER BY n.properties.seen") == "DBACE"


def test_a_search_compares(kg):
    lines = ("mass:<2", "mass:1,250", "seen:2021-03")
    assert [sorted(found(kg, line)) for line in lines] == [["A", "B"], ["A"], ["A"]]


def test_a_set_type_has_its_notation_too(kg):
    kg("desktop.set_property_type", name="mass", type="number")
    assert names(kg, "RETURN n.name ORDER BY n.properties.mass") == "BACDE"


def test_a_column_of_weights_decides_too(kg):
    assert kg.items("edge")[-1]["metadata"]["originals"] == [{"weight": 1.25}]


@pytest.mark.parametrize("suffix", ["gexf", "graphml"])
def test_numbers_are_exported_as_numbers_and_come_back_as_no_edit(kg, tmp_path, suffix):
    def exported(**chosen):
        kg("desktop.export", path=str(path), **chosen)
        graph = getattr(nx, f"read_{suffix}")(path)
        return graph, {node["name"]: node for node in graph.nodes.values()}

    path = tmp_path / f"graph.{suffix}"
    graph, nodes = exported()
    columns = ("mass", "count", "year", "seen", "code", "price", "source_id")
    assert repr(pick(nodes["A"], *columns)) == repr((1.25, 3, 1815, "04/03/21", "007", "1,250", "1"))
    assert (nodes["D"]["mass"], nodes["C"]["properties"]) == (1250, '{"count":"NA"}')
    assert repr(sorted(km for _, _, km in graph.edges(data="km"))) == "[2.5, 7.0]"
    assert exported(ids=[kg.get(id="A")["id"]])[1]["A"]["mass"] == 1.25

    for name, type_ in (("code", "number"), ("price", "number"), ("count", "text")):
        kg("desktop.set_property_type", name=name, type=type_)
    assert pick(exported()[1]["A"], "code", "price", "count") == (7, 1250, "3")
    before = kg.contents()
    kg.take(path)
    assert kg.contents() == before


def test_a_workbook_does_not_take_thousands_for_decimals(kg, tmp_path):
    kg("desktop.export", path=str(tmp_path / "graph.xlsx"))
    columns = {
        column[0]: column[1:]
        for column in zip(*openpyxl.load_workbook(tmp_path / "graph.xlsx").active.values, strict=True)
    }
    assert "1.250" in columns["mass"]
