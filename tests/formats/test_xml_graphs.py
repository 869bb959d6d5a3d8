import random
from contextlib import suppress

import networkx as nx
import pytest

from khive_desktop.formats.records import EdgeRow, NodeRow
from khive_desktop.model.errors import InvalidInput


def graphml(body, keys="", edgedefault="directed"):
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    return f'{head}{keys}<graph edgedefault="{edgedefault}">\n{body}\n</graph></graphml>'


def gexf(body, graph='defaultedgetype="directed"'):
    return f'<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz"><graph {graph}>{body}</graph></gexf>'


@pytest.mark.parametrize(("name", "write"), [("g.graphml", nx.write_graphml), ("g.gexf", nx.write_gexf)])
def test_what_networkx_wrote_comes_back_with_its_types(rows_of, tmp_path, name, write):
    graph = nx.DiGraph()
    graph.add_node("a", label="Gödel <&>", kind="person", born=1906, height=1.7, alive=False)
    graph.add_edge("a", "b", relation="knows", weight=0.5, since="007")
    write(graph, tmp_path / name)
    found = rows_of("graph.xml", (tmp_path / name).read_bytes())
    properties = {"born": 1906, "height": 1.7, "alive": False}
    assert [(n.key, n.name, n.kind, n.properties) for n in found.nodes] == [
        ("a", "Gödel <&>", "person", properties),
        ("b", "b", None, {}),
    ]
    [edge] = found.edges
    assert (edge.source, edge.target, edge.relation, edge.weight, edge.properties["since"]) == (
        "a",
        "b",
        "knows",
        0.5,
        "007",
    )


@pytest.mark.parametrize(
    ("declared", "text", "value"),
    [
        ('attr.type="int"', "n/a", "n/a"),
        ('attr.type="long"', "9" * 30, "9" * 30),
        ('attr.type="double"', "NaN", None),
        ('attr.type="double"', "Inf", "Inf"),
        ('attr.type="boolean"', "True", True),
        ('attr.type="string" attr.list="string"', '["a, b","c"]', ["a, b", "c"]),
        ('attr.type="long" attr.list="long"', "[1,2]", [1, 2]),
    ],
)
def test_a_value_that_is_not_of_its_type_stays_text(rows_of, declared, text, value):
    found = rows_of(
        "g.graphml",
        graphml(f'<node id="a"><data key="k">{text}</data></node>', f'<key id="k" attr.name="x" {declared}/>'),
    )
    assert found.nodes[0].properties.get("x") == value


def test_defaults_late_keys_groups_and_clashing_names(rows_of):
    keys = '<key id="c" for="node" attr.name="colour"><default>red</default></key><key id="i" attr.name="id"/>'
    inner = '<graph><node id="b"><data key="c">blue</data><data key="late">1</data></node></graph>'
    text = graphml(
        f'<node id="a"><desc>D</desc><data key="i">7</data>\n{inner}</node><edge source="a" target="b"/>', keys
    )
    found = rows_of("g.graphml", text.replace("</graphml>", '<key id="late" attr.name="n" attr.type="int"/></graphml>'))
    assert found.nodes == [
        NodeRow(3, "a", "a", description="D", properties={"id (2)": "7", "colour": "red"}),
        NodeRow(4, "b", "b", properties={"parent": "a", "colour": "blue", "n": 1}),
    ]
    assert found.edges == [EdgeRow(4, "a", "b")]


def test_yed_has_its_labels_in_the_drawing(rows_of):
    shape = (
        '<y:ShapeNode><y:Fill color="#f00"/><y:NodeLabel/><y:NodeLabel>Two\nlines<y:Model/></y:NodeLabel></y:ShapeNode>'
    )
    [node] = rows_of(
        "g.graphml",
        graphml(f'<node id="n0"><data key="d">{shape}</data></node>', '<key id="d" yfiles.type="nodegraphics"/>'),
    ).nodes
    assert (node.name, node.properties["nodegraphics"]["ShapeNode"]["Fill"]) == ("Two lines", {"color": "#f00"})


def test_neo4j_has_labels_and_a_relation_called_directed(rows_of):
    body = '<node id="n" labels=":Person:Actor"><data key="labels">:Person:Actor</data><data key="name">A</data></node>'
    found = rows_of("g.graphml", graphml(body + '<edge source="n" target="m" label="DIRECTED"/>'))
    assert found.nodes == [NodeRow(3, "n", "A", "Person", tags=("Actor",))]
    assert found.edges == [EdgeRow(3, "n", "m", "DIRECTED")]


def test_direction_is_the_graphs_unless_an_edge_has_its_own(rows_of):
    edges = '<edge source="a" target="b"/><edge source="a" target="b" directed="true" type="directed"/>'
    assert [e.directed for e in rows_of("g.graphml", graphml(edges, edgedefault="undirected")).edges] == [False, True]
    assert [e.directed for e in rows_of("g.gexf", gexf(f"<edges>{edges}</edges>", "")).edges] == [False, True]


def test_gexf_keeps_looks_lists_spells_and_what_is_said_of_the_graph(rows_of):
    attributes = """<attributes class="node"><attribute id="0" title="rank" type="integer"/>
        <attribute id="1" title="tags" type="liststring"><default>[x, y]</default></attribute></attributes>"""
    node = """<node id="a" label="A" start="2001"><viz:size value="4"/><viz:color hex="#001122"/><attvalues>
        <attvalue for="0" value="1" end="2002"/><attvalue for="0" value="2" start="2002"/></attvalues>
        <nodes><node id="b"/></nodes></node>"""
    text = gexf(f"{attributes}<nodes>{node}</nodes>").replace(
        "<graph", "<meta><description>D</description></meta><graph"
    )
    found = rows_of("g.gexf", text)
    ranks = [{"value": 1, "end": "2002"}, {"value": 2, "start": "2002"}]
    assert found.nodes[0].properties == {
        "start": "2001",
        "viz": {"size": 4, "color": {"hex": "#001122"}},
        "rank": ranks,
    }
    assert (found.nodes[1].properties, found.nodes[1].tags, found.about) == (
        {"pid": "a"},
        ("x", "y"),
        {"description": "D"},
    )


def test_a_bad_record_is_reported_with_its_line(rows_of):
    body = '<node/>\n<node id="a"/>\n<edge source="a"/>\n<hyperedge/>\n'
    body += '<edge source="a" target="b" weight="x"/>\n<edge source="a" target="b"/>'
    found = rows_of("g.graphml", "\n" + graphml(body))
    assert sorted((p.line, p.of) for p in found.problems) == [(4, "entities"), (6, "edges"), (7, "edges"), (8, "edges")]
    assert (len(found.nodes), len(found.edges)) == (1, 1)


def test_the_user_can_choose_the_name_but_not_the_id(rows_of):
    text = graphml('<node id="a"><data key="gene">G</data><data key="code">C</data></node>')
    [node] = rows_of("g.graphml", text, sheet_roles={"nodes": {"gene": "name", "code": "id", "id": "ignore"}}).nodes
    assert node == NodeRow(3, "a", "G", properties={"code": "C"})


@pytest.mark.parametrize(("encoding", "named"), [("utf-16", None), ("iso-8859-1", None), ("gb18030", "gb18030")])
def test_the_declared_or_named_encoding_is_used(rows_of, encoding, named):
    text = graphml('<node id="Gödel"/>').replace("UTF-8", encoding)
    assert rows_of("g.graphml", text.encode(encoding), encoding=named).nodes[0].name == "Gödel"


LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (f'<!DOCTYPE graphml [<!ENTITY e0 "ha">{LAUGHS}]><graphml>&e11;</graphml>', "never expanded"),
        ('<!DOCTYPE gexf [<!ENTITY x SYSTEM "beside.txt">]><gexf>&x;</gexf>', "never expanded"),
        ('<!DOCTYPE gexf SYSTEM "beside.dtd"><gexf>&x;</gexf>', "never expanded"),
        pytest.param("<graphml>" + "<a>" * 100_000, "64 levels", id="nesting"),
        (graphml('<node id="a">'), "line 4, column 3 is not valid XML"),
        ("", "not valid XML"),
        ("<html/>", "root element is <html>"),
        ('<?xml version="1.0" encoding="shift_jis"?><gexf/>', "another encoding"),
        pytest.param(
            graphml("<node/>" * 3000, f'<key id="k"><default>{"x" * 100_000}</default></key>'),
            "defaults",
            id="defaults",
        ),
    ],
)
def test_a_file_is_refused_with_the_cause(rows_of, text, says):
    with pytest.raises(InvalidInput, match=f"g.graphml: .*{says}"):
        rows_of("g.graphml", text)


def test_any_markup_gives_rows_or_a_refusal(rows_of):
    chance = random.Random(1)
    tags = [
        "graph",
        "node",
        "edge",
        "data",
        "key",
        "default",
        "nodes",
        "edges",
        "attvalues",
        "attvalue",
        "attributes",
        "attribute",
        "size",
        "meta",
    ]
    said = [
        'id="a"',
        'key="a"',
        'for="a"',
        'source="a"',
        'target="b"',
        'value="1"',
        'type="listlong"',
        'viz="1"',
        'attr.type="int"',
    ]

    def element(tag, depth):
        inner = chance.choice(["", "[1", "x"])
        inner += "".join(element(chance.choice(tags), depth - 1) for _ in range(chance.randrange(4) if depth else 0))
        return f"<{tag} {' '.join(chance.sample(said, chance.randrange(5)))}>{inner}</{tag}>"

    read = 0
    for _ in range(300):
        root = chance.choice(["graphml", "gexf"])
        body = element("node", 2) + element("edge", 2) + element(chance.choice(tags), 3)
        with suppress(InvalidInput):
            read += len(rows_of("g.xml", f"<{root}>{element('key', 1)}<graph>{body}</graph></{root}>").nodes)
    assert read > 20
