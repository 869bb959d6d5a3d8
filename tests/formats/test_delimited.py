import csv
import gzip
import random
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from khive_desktop.formats.records import EdgeRow, NodeRow, ReadOptions
from khive_desktop.formats.table import MAX_CHARACTERS, MAX_COLUMNS
from khive_desktop.formats.tables.delimited import read_delimited
from khive_desktop.formats.text import MAX_FILE_BYTES, MAX_LINES
from khive_desktop.model.errors import InvalidInput

DATA = Path(__file__).parents[3] / "shared" / "data"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def read(content, file="table.csv", **options):
        (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
        found = read_delimited(folder / file, ReadOptions(**options))[0].checked()
        return replace(found, nodes=list(found.nodes), edges=list(found.edges))

    return read


def node(key, name, **fields):
    return NodeRow(2, key, name, **fields)


def edge(source="a", target="b", **fields):
    return EdgeRow(2, source, target, **fields)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            'id,name,kind,entity_type,description,tags,properties,Year\n7,A,doc,book,D,x;y,"{""n"": 1}",1999',
            NodeRow(2, "7", "A", "doc", "book", "D", ("x", "y"), {"Year": "1999", "n": 1}),
        ),
        ("Id,Label,Type\n7,A,hero", node("7", "A", kind="hero")),
        ("Id,Label\n7,", node("7", "7")),
        ("id,born\n7,1815", node("7", "7", properties={"born": "1815"})),
        ("name,label,blood_type\nA,B,0", node(None, "A", properties={"label": "B", "blood_type": "0"})),
        ("org_id,shopName,shopType,shop_id\n1,A,deli,7", node("7", "A", kind="deli", properties={"org_id": "1"})),
        (
            "rec_id,Title,Last Name,First Name\n7,Dr,B,A",
            node("7", "A B", properties={"Title": "Dr", "Last Name": "B", "First Name": "A"}),
        ),
        ("filmId:ID(Film),title:string,:LABEL\n7,A,Film;Sequel", node("Film:7", "A", kind="Film", tags=("Sequel",))),
        ("name,from,to\nA,1,2", node(None, "A", properties={"from": "1", "to": "2"})),
        ("Id,Label,start,end\n7,A,1,2", node("7", "A", properties={"start": "1", "end": "2"})),
        ("line_1,line_2,name\nx,y,A", node(None, "A", properties={"line_1": "x", "line_2": "y"})),
        (",name\n0,A", node(None, "A", properties={"column 1": "0"})),
        ("name,note\nlabel,type", node(None, "label", properties={"note": "type"})),
        ("name\nA; B", node(None, "A; B")),
        ('name,tags\nA,"x, y,x"', node(None, "A", tags=("x", "y"))),
        ('name,tags\nA,"[""x;y""]"', node(None, "A", tags=("x;y",))),
        ('name\tsize\n"Low" album\t12"', node(None, '"Low" album', properties={"size": '12"'})),
        (
            "Source,Target,Type,Id,Label,Weight\na,b,Directed,9,knows,3",
            edge(relation="knows", weight=3.0, properties={"Type": "Directed", "Id": "9"}),
        ),
        ("source,target,type,label\na,b,cites,p. 3", edge(relation="cites", properties={"label": "p. 3"})),
        (":START_ID(Cast),:END_ID(Film),:TYPE\na,b,IN", edge("Cast:a", "Film:b", relation="IN")),
        ("source_name,source_id,target_id\nA,a,b", edge(properties={"source_name": "A"})),
        ("from,to,title\na,b,T", edge(properties={"title": "T"})),
        ("subject,predicate,object\na,is,b", edge(relation="is")),
        ("# FromNodeId\tToNodeId\na\tb", edge()),
        ("id_1,id_2\na,b", edge()),
        ("Person A,Person B\na,b", edge()),
        ("user_id,group_id\na,b", edge()),
        ("from,to,weight\na,b,NA", edge()),
        ("from,to,weight\na,b,０．５", edge(weight=0.5)),
        ("from,to,type\na,b,DIRECTED", edge(relation="DIRECTED")),
        ("from,to,relation\na,b,directed", edge(relation="directed")),
        ("from;to;weight\na;b;1,250", edge(weight=1.25)),
        ("from;to;weight\na;b;1.250,5", edge(weight=1250.5)),
        ('from,to,weight\na,b,"1,250.5"', edge(weight=1250.5)),
        ('from,to,weight\na,b,"0,125"', edge(weight=0.125)),
    ],
)
def test_columns_are_found_by_their_headers(read, text, expected):
    found = read(text)
    assert found.nodes + found.edges + found.problems == [expected]


def test_an_id_that_rows_share_is_not_their_own(read):
    found = read("team_id,name\n1,A\n1,B")
    assert [(row.key, row.properties) for row in found.nodes] == [(None, {"team_id": "1"})] * 2


def test_options_choose_columns_and_absent_ones_are_passed_over(read):
    options = {"id_column": "CODE", "name_columns": ("b", "a"), "ignore_columns": ("name", "nowhere")}
    found = read("id,code,A,B,name\n1,7,x,y,z", **options)
    assert found.nodes == [node("7", "y x", properties={"id": "1", "A": "x", "B": "y"})]
    assert found.matched_options == {"CODE", "b", "a", "name"}
    assert read("source,target\na,b", **options).edges == [edge()]


CLEAN = 'id,name,description\n1,Gödel,"two\nlines"\n2,Ada,\n'


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r")),
        *(start + CLEAN for start in ("\ufeff", "\n,,\n", "My list,,\n\n", "Sorted by name\nMay 3, 2026, noon, UTC\n")),
        "Title,People\n" + CLEAN,
        "sep=^\n" + CLEAN.replace(",", "^"),
        CLEAN.replace("id,name", " ID ,NAME"),
        'id,name,description,,\n1,Gödel,"two\nlines",,\n,,,,\n\n2,Ada,,,',
    ],
)
def test_files_as_people_save_them_read_the_same(read, saved):
    found = read(saved)
    assert not found.problems
    assert [replace(row, line=0) for row in found.nodes] == [replace(row, line=0) for row in read(CLEAN).nodes]


@pytest.mark.parametrize(
    ("header", "bad", "says"),
    [
        ("name,x,y", ",1,2", "no name"),
        ("name,x,y", "A,1", "3 columns but the row has 2"),
        ("name,x,y", "A,1,2,3", "3 columns but the row has 4"),
        ("name,x,y", 'A,"open,2', "no closing quote"),
        ("name,x,y", "A,\0,2", "NUL"),
        ("name,x,y", "name,x,y", "repeats the header"),
        ("id,name,y", "Total,,12", "a total"),
        ("name,x,khive:secret_gate", "A,1,2", "reserved"),
        ("name,x,properties", 'A,1,{"khive:secret_gate":1}', "reserved"),
        ("name,x,properties", r'A,1,{"a":"\u0000"}', "NUL"),
        ("name,x,properties", 'A,1,{"a":NaN}', "not finite"),
        ("name,born,properties", 'A,1,{"born":2}', "another in properties"),
        ("name,x,properties", "A,1,[]", "not a JSON object"),
        pytest.param("name,x,properties", "A,1," + "[" * 100_000, "64 levels", id="nesting"),
        ("name,x,tags", "A,1,[1]", "array of strings"),
        ("from,to,weight", "a,,1", "no target"),
        ("from,to,weight", "a,b,1e999", "not a number"),
        ("from,to,weight", 'a,b,"1,250"', "write 1250 or 1.25"),
    ],
)
def test_a_bad_row_is_reported_and_the_rest_goes_in(read, header, bad, says):
    found = read(f'Title\n{header}\n"a\nb",c,\n\n{bad}\nd,e,\nf,g,\n')
    assert [row.line for row in found.nodes + found.edges] == [3, 7, 8]
    [problem] = found.problems
    assert (problem.line, problem.of) == (6, "edges" if found.edges else "entities")
    assert says in problem.reason


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (lambda: "\n \n", "no header"),
        (lambda: "word;count\na;1\nname;2", '"word", "count".*Choose a name'),
        (lambda: "name,x,X\na,b,c", '2 columns are headed "x"'),
        (lambda: "name" + ",x" * MAX_COLUMNS, "1,000 columns"),
        (lambda: "name\n" + "x" * (MAX_CHARACTERS + 1), "line 2 is longer"),
        (lambda: "name" + "\n" * (MAX_LINES + 1), "5,000,000 lines"),
        (lambda: "name,x,y\n" + 'a",b,"c\n' * 20_000, "never closed"),
    ],
)
def test_a_file_is_refused_with_the_cause(read, content, says):
    with pytest.raises(InvalidInput, match=f"table.csv.*{says}"):
        read(content())


def test_a_file_that_is_missing_or_too_large_is_refused(tmp_path):
    path = tmp_path / "table.csv"
    with pytest.raises(InvalidInput, match="cannot read"):
        read_delimited(path, ReadOptions())
    with path.open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InvalidInput, match="256 MiB"):
        read_delimited(path, ReadOptions())


def test_the_named_encoding_is_used(read):
    assert read("name\nGödel".encode("utf-16"), encoding="utf-16").nodes == [node(None, "Gödel")]
    with pytest.raises(InvalidInput, match=r"line 3.*another encoding"):
        read("name\nA\nGödel".encode("latin-1"), encoding="utf-8")
    with pytest.raises(InvalidInput, match="another encoding"):
        read("name\nA".encode("utf-16-le"), encoding="utf-8")
    with pytest.raises(InvalidInput, match="not a text encoding"):
        read("name", encoding="base64")


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-8", "Kurt Gödel"),
        ("utf-8", "a+AGE-b ~{ab~}"),
        ("utf-16", "Kurt Gödel"),
        ("utf-16-le", "Kurt Gödel"),
        ("cp1252", "Kurt Gödel über die Sätze"),
        ("cp1251", "Софья Васильевна Ковалевская"),
        ("shift_jis", "これは日本語の名前です"),
    ],
)
def test_the_encoding_is_guessed_from_the_whole_file(read, encoding, name):
    found = read(f"name\n{name}\n".encode(encoding))
    assert found.nodes == [node(None, name)]
    assert name.encode(encoding).decode(found.encoding) == name
    assert read(("name\n" + "plain\n" * 40_000 + name).encode()).nodes[-1].name == name


def test_a_gzipped_table_is_unpacked_no_further_than_the_limit(read, monkeypatch):
    packed = gzip.compress(b"name\tnote\n" + b"A\tb,c\n" * 100)
    assert read(packed, "table.TSV.gz").nodes[0] == node(None, "A", properties={"note": "b,c"})
    with pytest.raises(InvalidInput, match="not a whole gzip file"):
        read(packed[:-9], "table.tsv.gz")
    monkeypatch.setattr("khive_desktop.formats.text.MAX_FILE_BYTES", 200)
    with pytest.raises(InvalidInput, match="when unpacked"):
        read(packed, "table.tsv.gz")


@pytest.mark.parametrize(
    ("text", "roles", "expected"),
    [
        (
            "x,y,how,n\na,b,r,2",
            {"X": "target", "y": "source", "how": "relation", "n": "weight"},
            edge("b", "a", relation="r", weight=2),
        ),
        ("source,cites\na,b", {"cites": "target"}, edge()),
        (
            "name,source,target\nA,a,b",
            {"source": "property"},
            node(None, "A", properties={"source": "a", "target": "b"}),
        ),
        ("name,type,sort\nA,x,y", {"sort": "kind"}, node(None, "A", kind="y", properties={"type": "x"})),
        ("id,name,nick\n7,A,B", {"nick": "name", "id": "ignore"}, node(None, "B", properties={"name": "A"})),
        ('name,aka\nA,"B, b; C"', {"aka": "aliases"}, node(None, "A", aliases=("B, b", "C"))),
        (",x\n7,A", {"column 1": "id", "x": "name"}, node("7", "A")),
    ],
)
def test_a_chosen_role_overrules_the_guess(read, text, roles, expected):
    found = read(text, roles=roles)
    assert found.nodes + found.edges == [expected]
    assert {c.lower(): r for c, r in zip(found.columns, found.roles, strict=True)}.items() >= {
        c.lower(): r for c, r in roles.items()
    }.items()


cells = st.text('ab ,;|\t"\né', min_size=1).filter(lambda cell: cell == cell.strip())


@settings(derandomize=True, deadline=None, database=None)
@given(rows=st.lists(st.tuples(cells, cells)), separator=st.sampled_from(",;\t|"))
@example(rows=[(";", "b;a\tbb")], separator=",")
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("name", "note"), *rows])
    assert [(row.name, row.properties["note"]) for row in read_delimited(path, ReadOptions())[0].nodes] == rows


def test_any_text_gives_rows_or_a_refusal(read):
    chance = random.Random(1)
    pieces = [*',,,;\t\n\n\r" \0[{1-', "id", "name", "source", "target", "tags", "properties", "weight", ":LABEL", "_1"]
    outcomes = set()
    for _ in range(2000):
        options = chance.choice([{}, {"id_column": "id", "ignore_columns": ("id", "name")}, {"name_columns": ("1",)}])
        try:
            found = read("".join(chance.choices(pieces, k=chance.randrange(30))), **options)
        except InvalidInput:
            outcomes.add("refused")
        else:
            lines = [row.line for row in found.nodes + found.edges + found.problems]
            assert len(lines) == len(set(lines))
            outcomes.add("read")
    assert outcomes == {"read", "refused"}


@pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are absent")
@pytest.mark.parametrize(
    ("graph", "nodes", "edges", "loose"), [("marvel", 19_090, 96_104, 1577), ("facebook-pages", 22_470, 171_002, 0)]
)
def test_published_graphs(graph, nodes, edges, loose):
    keys = {row.key for row in read_delimited(DATA / "graphs" / graph / "nodes.csv", ReadOptions())[0].nodes}
    rows = read_delimited(DATA / "graphs" / graph / "edges.csv", ReadOptions())[0].edges
    assert (len(keys), len(rows), sum(not {row.source, row.target} <= keys for row in rows)) == (nodes, edges, loose)
