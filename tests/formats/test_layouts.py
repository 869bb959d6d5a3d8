"""Tables and graphs whose names or edges are not where a plain list has them."""

from html import escape
from pathlib import Path

import pytest

AWKWARD = Path(__file__).parents[1] / "awkward"


def names(found):
    return [node.name for node in found.nodes]


def links(found):
    return [(edge.source, "->" if edge.directed else "--", edge.target, edge.weight) for edge in found.edges]


def test_name_beside_a_given_name_is_the_family_name(rows_of):
    found = rows_of("members.csv", (AWKWARD / "members.csv").read_bytes())
    assert names(found) == ["Ana Ruiz", "Tom Ruiz"]
    assert found.nodes[0].properties == {"Vorname": "Ana", "Name": "Ruiz", "Ort": "Bonn"}


@pytest.mark.parametrize(
    ("table", "name"),
    [
        ("Name,Vorname\nRuiz,Ana", "Ana Ruiz"),
        ("Titel,Nachname,Vorname\nDr.,Ruiz,Ana", "Ana Ruiz"),
        ("NOM;PRÉNOM\nRuiz;Ana", "Ana Ruiz"),
        ("Nom;Pre\u0301nom\nRuiz;Ana", "Ana Ruiz"),
        ("nom;prenom\nRuiz;Ana", "Ana Ruiz"),
        ("Nombre,Primer apellido,Segundo apellido\nAna,Ruiz,Soto", "Ana Ruiz Soto"),
        ("Cognome,Nome\nRuiz,Ana", "Ana Ruiz"),
        ("Achternaam,Tussenvoegsel,Voornaam\nBerg,van den,Ana", "Ana van den Berg"),
        ("Фамилия,Имя,Отчество\nРуис,Анна,Ивановна", "Анна Ивановна Руис"),
        ("Name,Surname\nAna,Ruiz", "Ana Ruiz"),
        ("Last,First\nRuiz,Ana", "Ana Ruiz"),
        ("First name,Name\n,Ruiz", "Ruiz"),
        ("First name,Name\nAna,Ana Ruiz", "Ana Ruiz"),
        ("Name;Surname\nRuiz, Ana;RUIZ", "Ruiz, Ana"),
        ("Name,First name,Last name\nGarden Club,Ana,Ruiz", "Garden Club"),
        ("Full name,Vorname,Name\nDr. Ana Ruiz,Ana,Ruiz", "Dr. Ana Ruiz"),
        ("Name,Middle name\nAna Ruiz,Eva", "Ana Ruiz"),
        ("Nom;Ville\nJardin;Lyon", "Jardin"),
        ("title,nombre\nMoss,3", "Moss"),
    ],
)
def test_a_name_is_joined_from_its_parts_once(rows_of, table, name):
    assert names(rows_of("people.csv", table)) == [name]


def test_a_symmetric_matrix_gives_each_pair_one_undirected_edge(rows_of):
    found = rows_of("matrix.csv", (AWKWARD / "matrix.csv").read_bytes())
    assert (links(found), found.problems) == ([("Ana", "--", "Tom", 1), ("Tom", "--", "Li", 2)], [])


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (",A,B,C\nA,0,1,0\nB,0,0,0.5\nC,0,0,0", [("A", "->", "B", 1), ("B", "->", "C", 0.5)]),
        ("name,A,B\nB,3,0\nA,0,2", [("B", "->", "A", 3), ("A", "->", "B", 2)]),
        ("Who knows whom\n\n;A;B\nA;-;0,5\nb;0,5;-", [("A", "--", "B", 0.5)]),
        ('"A","B"\n"A",0,1\n"B",1,0', [("A", "--", "B", 1)]),
        (",0,1,2\n0,0,0,1\n1,0,0,0\n2,1,0,0", [("0", "--", "2", 1)]),
        (",A,B,C\nA\nB,1\nC,0,2", [("B", "--", "A", 1), ("C", "--", "B", 2)]),
        (",A,B,C\nA,,x,\nB,,,X\nC,,,", [("A", "->", "B", None), ("B", "->", "C", None)]),
        (",A,B,Total\nA,0,4,4\nB,4,0,4\nTotal,4,4,8", [("A", "--", "B", 4)]),
        (",Picnic,Dance\nAna,1,0\nTom,0,1", [("Ana", "->", "Picnic", 1), ("Tom", "->", "Dance", 1)]),
        (",A,B,Notes\nA,0,1,met in May\nB,1,0,", [("A", "--", "B", 1)]),
        (",Source,Target\nSource,0,1\nTarget,0,0", [("Source", "->", "Target", 1)]),
    ],
)
def test_matrices_as_people_and_programs_write_them(rows_of, table, expected):
    assert links(rows_of("matrix.csv", table)) == expected


def test_a_bad_cell_or_row_of_a_matrix_costs_only_itself(rows_of):
    found = rows_of("matrix.csv", ",A,B,C\nA,0,many,1\nB,1,0,0\nB,1,1,1\nC,0,0,0,7")
    assert links(found) == [("A", "->", "C", 1), ("B", "->", "A", 1)]
    assert [problem.line for problem in found.problems] == [2, 4, 5]


def test_a_footnote_below_a_matrix_is_no_entity(rows_of):
    assert rows_of("matrix.csv", ",A,B\nA,0,1\nB,1,0\nFrom the survey").listed_ends == ("A", "B")


def test_a_list_with_numbers_is_no_matrix_and_nor_is_one_whose_columns_are_chosen(rows_of):
    assert names(rows_of("a.csv", "name,smokes,votes\nAna,1,0\nTom,0,1")) == ["Ana", "Tom"]
    assert names(rows_of("a.csv", "who,A,B\nA,0,1\nB,1,0", name_columns=("who",))) == ["A", "B"]
    assert links(rows_of("a.csv", ",source,target\n0,1,0\n1,0,1")) == [("1", "->", "0", None), ("0", "->", "1", None)]


def test_neo4js_one_table_holds_nodes_and_edges(rows_of):
    found = rows_of("all.csv", (AWKWARD / "neo4j-all.csv").read_bytes())
    assert [(node.key, node.name, node.kind) for node in found.nodes] == [
        ("0", "Ana Ruiz", "Person"),
        ("1", "Tom Weber", "Person"),
    ]
    assert ([(e.source, e.relation, e.target) for e in found.edges], found.problems) == ([("0", "KNOWS", "1")], [])


@pytest.mark.parametrize(
    "header",
    [
        "_id,_labels,id,name,title,_start,_end,_type,name,weight",
        "_id:id,_labels:label,id,name,title,_start:id,_end:id,_type:label,name,weight:double",
        "_ID,_LABELS,id,name,title,_START,_END,_TYPE,name,weight",
        ":ID,:LABEL,id,name,title,:START_ID,:END_ID,:TYPE,name,weight",
    ],
)
def test_each_row_of_neo4js_table_is_read_by_the_cells_that_it_fills(rows_of, header):
    rows = ["0,:Person:Actor,k7,Keanu,,,,,,", "1,:Movie,,,The Matrix,,,,,", ",,,,,0,1,ACTED_IN,Neo,0.5", ",,,,,0,,IS,,"]
    found = rows_of("all.csv", "\n".join([header, *rows]))
    assert [(node.key, node.name, node.tags, node.properties) for node in found.nodes] == [
        ("0", "Keanu", ("Actor",), {"id": "k7"}),
        ("1", "The Matrix", (), {}),
    ]
    assert [(edge.relation, edge.weight, edge.properties) for edge in found.edges] == [
        ("ACTED_IN", 0.5, {"name": "Neo"})
    ]
    assert [(problem.line, problem.of) for problem in found.problems] == [(5, "edges")]


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("<html><b>Growth</b> of <i>Bryum</i><br>at high CO<sub>2</sub></html>", "Growth of Bryum at high CO2"),
        ('<HTML><div style="color:red">R&amp;D', "R&D"),
        ("List<T> for a < b", "List<T> for a < b"),
    ],
)
def test_labels_lose_their_html(rows_of, label, text):
    drawn = f"""<graphml xmlns:y="y"><key id="d" for="all" yfiles.type="graphics"/><graph>
        <node id="a"><data key="d"><y:ShapeNode><y:NodeLabel>{escape(label)}</y:NodeLabel></y:ShapeNode></data></node>
        <edge source="a" target="b"><data key="d"><y:Line><y:EdgeLabel>{escape(label)}</y:EdgeLabel></y:Line></data>
        </edge></graph></graphml>"""
    found = rows_of("drawn.graphml", drawn)
    assert (names(found), found.edges[0].relation) == ([text], text)
    passed_on = f'<gexf><graph><nodes><node id="a" label="{escape(label)}"/></nodes></graph></gexf>'
    assert names(rows_of("passed-on.gexf", passed_on)) == [text]
