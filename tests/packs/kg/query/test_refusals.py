import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from khive_desktop.model.errors import QueryError
from khive_desktop.model.query.syntax import MAX_COLUMNS, MAX_CONDITIONS, MAX_EDGES, MAX_LENGTH, MAX_NESTING
from khive_desktop.model.query.tokens import tokens_of
from tests.packs.client import Client

# The place of each error is between « and ».
WRITES = """
    «CREATE» (n:concept {name: 'A'})
    MATCH (n) «SET» n.name = 'B' RETURN n
    «merge» (n:concept)
    MATCH (n) WHERE n.name = 'A' «DELETE» n
    MATCH (n) «DETACH» DELETE n
    MATCH (a), (b) «CREATE» (a)-[:extends]->(b)
    MATCH (n) RETURN n; «DELETE» n
    «INSERT» DATA { ?a :extends ?b }
    PREFIX x: <y> «DELETE» WHERE { ?a :extends ?b }
    «LOAD» <graph>
    SELECT ?a WHERE { ?a a :concept } «INSERT» { ?a :name 'B' }
"""
UNSUPPORTED = """
    MATCH (a)«,» (b) RETURN a
    MATCH (a)-[]->(b)-[]->(«a») RETURN a
    MATCH (a)-[e]->(b)-[«e»]->(c) RETURN a
    MATCH (a)-[«*0»]->(b) RETURN a
    MATCH (a)-[«*0..2»]->(b) RETURN a
    MATCH (a)-[]->(b)«-[*1..2]->»(c) RETURN a
    MATCH (a)«-[*]->»(b)-[*]->(c) RETURN a
    SELECT ?a WHERE { ?a :extends«*» ?b }
    SELECT ?a WHERE { ?a :extends«{0,2}» ?b }
    SELECT ?a WHERE { «?a :extends+ ?b» . ?b :extends ?c }
    SELECT ?a WHERE { ?a :extends ?b . ?a :extends ?c . «?a :extends ?d» }
    SELECT ?a WHERE { ?a :extends ?b . «?c» :extends ?d }
    SELECT ?a WHERE { ?a :extends ?b . «?c» a :concept }
    SELECT ?a WHERE { ?a :extends ?b . «?b :extends ?a» }
    SELECT ?a WHERE { «?a :extends ?a» }
"""
INVALID = """
    MATCH (a)-[:extends|«likes»]->(b) RETURN a
    MATCH (a)-[e]->(b) WHERE e.relation = «'likes'» RETURN a
    MATCH (a:«planet») RETURN a
    MATCH (a) WHERE a.«colour» = 'red' RETURN a
    MATCH (a:concept) RETURN a.«content»
    MATCH (a)-[e]->(b) WHERE e.«id» = 'x' RETURN a
    MATCH (a)-[e]->(b) RETURN e.«name»
    MATCH (a) WHERE a.«namespace» = 'lab' RETURN a
    MATCH (a {«namespace»: 'lab'}) RETURN a
    MATCH (a) WHERE a.created_at > «'yesterday'» RETURN a
    MATCH (a) WHERE a.«created_at» LIKE '2%' RETURN a
    MATCH (a) RETURN «sum(a)»
    MATCH (a) RETURN «avg(a.created_at)»
    MATCH (a) RETURN min(a.«year»)
    MATCH (a) RETURN a.name AS x, a.kind AS «x»
    MATCH (a) RETURN a, a.kind AS «a_name»
    MATCH (a) RETURN a ORDER BY «a»
    MATCH (a) RETURN a ORDER BY «count(*)»
    MATCH (a) RETURN a ORDER BY «_depth»
    MATCH (a) RETURN DISTINCT a.kind ORDER BY «a.name»
    MATCH (a) RETURN a.kind, count(*) ORDER BY «a.properties.year» DESC
    SELECT ?a WHERE { ?a :«likes» ?b }
    SELECT ?a WHERE { ?a :«colour» 'red' }
    SELECT ?a WHERE { ?a :«namespace» 'lab' }
    SELECT ?a WHERE { ?a a :concept . ?a a :«note» }
"""
UNPARSED = """
    «»
    «FIND» (a)
    MATCH (set)«»
    MATCH (a) RETURN «collect»(a)
    MATCH (a) RETURN sum(«*»)
    MATCH (a) RETURN max(«count»(a))
    MATCH (a) RETURN a.kind, count(*) «GROUP» BY a.kind
    MATCH (a) RETURN a.name AS «'title'»
    MATCH (a) RETURN a.name AS title ORDER BY «titel»
    MATCH (a) RETURN a LIMIT 1 «ORDER» BY a.name
    MATCH (a) WHERE «count»(*) > 1 RETURN a
    MATCH (a) WHERE a.properties.at > DATE «'03/04/2020'» RETURN a
    MATCH (a) RETURN a «OFFSET» 3
    MATCH (a) RETURN a LIMIT 1 «SKIP» 1
    MATCH (a) RETURN a SKIP «-1»
    MATCH (a) RETURN «b»
    «OPTIONAL» MATCH (a) RETURN a
    MATCH (a) WHERE NOT «(»a)-[]->() RETURN a
    MATCH (a) WHERE (a.name = 'A' «RETURN» a
    MATCH (a) WHERE a.name = «null» RETURN a
    MATCH (a) WHERE a.name IS «true» RETURN a
    MATCH (a) WHERE a.name = «"open RETURN a»
    MATCH (a) WHERE a.name CONTAINS «3» RETURN a
    MATCH (a {n: 1«e5»}) RETURN a
    MATCH (a {n: «.»5}) RETURN a
    MATCH (a {n: 5«.»}) RETURN a
    MATCH (a {n: «9223372036854775808»}) RETURN a
    MATCH (a)-[«*11»]->(b) RETURN a
    MATCH (a)-[«*3..2»]->(b) RETURN a
    SELECT «DISTINCT» ?a WHERE { ?a a :concept }
    SELECT «(»COUNT(?a) AS ?n) WHERE { ?a a :concept }
    SELECT «?b» WHERE { ?a a :concept }
    SELECT ?a WHERE { «}»
    SELECT ?a WHERE { ?a a :concept . «OPTIONAL» { ?a :extends ?b } }
    SELECT ?a WHERE { ?a a :concept } «OFFSET» 1
    SELECT ?a WHERE { ?a :extends«{1,11}» ?b }
"""


@pytest.fixture(scope="module")
def small():
    with Client() as client:
        a, b = client.entities("A", "B")
        client.note("About it", a, client.edge(a, "extends", b))
        yield client


def refusal(client, marked):
    error = client.refused("query", query=marked.replace("«", "").replace("»", ""))
    start = marked.index("«")
    assert (error.details["offset"], error.details["length"]) == (start, marked.index("»") - start - 1), marked[:200]
    return str(error)


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


@pytest.mark.parametrize(
    ("problem", "queries"),
    [("unsupported feature", WRITES + UNSUPPORTED.lstrip()), ("validation error", INVALID), ("parse error", UNPARSED)],
    ids=["unsupported", "validation", "parse"],
)
def test_each_refusal_says_what_sort_it_is_and_where(small, problem, queries):
    for marked in lines(queries):
        assert refusal(small, marked).startswith(f"query: {problem}"), marked


def test_a_write_is_told_which_verbs_do_that(small):
    for marked in lines(WRITES):
        message = refusal(small, marked)
        assert all(word in message for word in ("read-only", "create", "update", "link", "merge", "delete"))


def test_an_unknown_name_is_told_the_valid_ones(small):
    assert "valid: contains, part_of" in refusal(small, "MATCH (a)-[:«likes»]->(b) RETURN a")
    assert "valid: relation, weight" in refusal(small, "MATCH (a)-[e]->(b) WHERE e.«size» = 1 RETURN a")
    assert "write properties.year" in refusal(small, "MATCH (a) WHERE a.«year» = 1 RETURN a")


def test_the_error_on_the_wire(small):
    wire = small.refused("query", query="MATCH (a {name: '😀'})\n  RETURN a.nmae").to_wire()
    assert (wire["kind"], wire["code"], wire["domain_disposition"]) == ("runtime_error", "query", "not_committed")
    assert wire["details"].items() >= {"offset": 33, "length": 4, "line": 2, "column": 12}.items()


def test_limits(small):
    edges, tests = "-[]-()" * MAX_EDGES, " OR ".join(["a.name != 'x'"] * MAX_CONDITIONS)
    assert small.query(query=f"MATCH (a){edges} WHERE {tests} RETURN a.id".ljust(MAX_LENGTH))["rows"]
    assert small.query(query=f"MATCH (a) WHERE a.name IN [{'1,' * 30_000}'A'] RETURN a.id")["rows"]
    assert "at most 10 edges" in refusal(small, f"MATCH (a){edges}«-[]-»() RETURN a")
    assert "at most 100 conditions" in refusal(small, f"MATCH (a) WHERE {tests} OR «a».name = 'y' RETURN a")
    assert "at most 65,536 characters" in refusal(small, "(" * MAX_LENGTH + "«((»")
    nested = "NOT (a.name = 'x' OR a.kind = 'y' AND " * MAX_NESTING + "a.properties.n < DATE '2020'" + ")" * MAX_NESTING
    for edge in ("-[]-", "-[*]-"):
        assert small.query(query=f"MATCH (b){edge}(a) WHERE {nested} RETURN a.id")["rows"]
    assert "at most 16 deep" in refusal(small, f"MATCH (a) WHERE {'(' * MAX_NESTING}«(»{'(' * 30_000}")
    assert small.query(query=f"MATCH (a) WHERE {'NOT ' * 10_000}a.name = 'A' RETURN a.id")["rows"]
    columns = ",".join(f"a.properties.k{number}" for number in range(MAX_COLUMNS))
    assert small.query(query=f"MATCH (a) RETURN DISTINCT {columns} ORDER BY {columns}")["rows"]
    assert "at most 300 columns" in refusal(small, f"MATCH (a) RETURN {columns},«a.id»")
    choices = " AND ".join(["(e.weight > 0.5 OR a.name = 'A')"] * 40)
    assert "more than 100 ways" in refusal(small, f"MATCH (a)«-[e*]-»() WHERE {choices} RETURN a")
    assert "at most 1,000" in refusal(small, f"MATCH (a) WHERE a.name LIKE «'{'%' * 1001}'» RETURN a")
    assert "at most 64 characters" in refusal(small, f"SELECT «?{'a' * 65}» WHERE")
    assert len(small.query(query=f"MATCH (a)-[]-(b) RETURN {'a.id,b.id,' * 6000}a.id")["rows"][0]) == 2
    assert "64 bits" in refusal(small, f"MATCH (a {{n: «{'9' * 5000}»}}) RETURN a")
    assert "too large" in refusal(small, f"MATCH (a {{n: «{'9' * 400}.0»}}) RETURN a")
    assert "U+0000" in refusal(small, "MATCH (a {n: '«\0»'}) RETURN a")


SOUND = [
    [token.text for token in tokens_of(query)]
    for query in (
        "MATCH (a:concept {name: 'A', n: 1})-[e:extends|enables*1..3]->(b) WHERE e.weight > 0.5 RETURN a, e SKIP 1",
        "MATCH (a)<-[e]-(b:note)-[]-(c) WHERE a.properties.`x y`.z IN [1, true, 'x'] OR c.id = '' RETURN b.status, c",
        "MATCH (a) WHERE a.name STARTS WITH 'a' AND a.created_at >= '2020-01-01' OR a.kind IS NOT NULL RETURN a",
        "MATCH (a)-[e {n: 1}]-(b) WHERE NOT ('x' IN a.tags OR e.properties.at > DATE '2020') RETURN DISTINCT b AS x",
        "MATCH (a)-[e*2]-() RETURN a.kind AS k, count(*), min(a.properties.n), sum(DISTINCT e.weight) ORDER BY k DESC",
        "SELECT ?a ?b WHERE { ?a a :concept . ?a :extends{1,2} ?b . ?b :name 'B' . } LIMIT 3",
        "SELECT ?c WHERE { ?a :annotates ?b . ?b :extends ?c . ?a :properties.x -1.5 }",
    )
]
PIECES = st.sampled_from(sorted({piece for query in SOUND for piece in query})) | st.text(max_size=3)


@settings(max_examples=600)
@given(st.sampled_from(SOUND), st.lists(st.tuples(st.integers(0, 50), st.integers(0, 2), PIECES), max_size=3))
def test_a_damaged_query_gives_rows_or_points_into_its_text(small, sound, edits):
    pieces = list(sound)
    for place, removed, piece in edits:
        pieces[place : place + removed] = [piece]
    text = " ".join(pieces)
    try:
        place = small.query(query=text) | {"offset": 0, "length": 0}
    except QueryError as error:
        place = error.details
    assert 0 <= place["offset"] <= place["offset"] + place["length"] <= len(text)


@given(st.sampled_from(["", "MATCH ", "SELECT "]), st.text())
def test_any_text_is_refused_as_a_query(small, start, text):
    with pytest.raises(QueryError):
        small.query(query=start + text)
