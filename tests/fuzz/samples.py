"""Small valid inputs that use most of what each format has."""

import gzip
import io
import json
import tempfile
from datetime import date, time
from pathlib import Path

import openpyxl

from tests.packs.desktop.pdfs.papers import markup, paper_pdf
from tests.repositories import Repository

NODES = '''id,name,kind,description,tags,aliases,born,properties
1,Ada Lovelace,person,"Wrote ""Note G""",maths;poetry,A. A. L.|Ada,1815,"{""a"": [1, 2.5]}"
2,Analytical Engine,machine,,"[""brass""]",,1837,
3,Charles Babbage,person,Built it,,,1791,
'''
EDGES = (
    "source\ttarget\trelation\tweight\tsince\nAda\tEngine\textends\t0.5\t1843\nAda\tEngine\tloves\t7\t\nAda\tBo\t\t\t\n"
)
BIBTEX = r"""@string{sm = "Scientific " # {Memoirs}}
@comment{kept by hand}
@article{ada1843, author = {Lovelace, Ada and van der Berg, Jr, Jan and {The Society} and others},
  title = {Sketch of the {E}ngine: \"{u}ber $\alpha^2$ \emph{notes} \href{a}{b} \frac{1}{2}}, journal = sm # " 3",
  year = 1843, month = aug, doi = {10.1000/a\_b}, keywords = {maths, engines}, crossref = {book}}
@book(book, editor = "family=Taylor, given=Richard", title = "Memoirs \begin{x} \item --- \end{x}", date = {1843-08})
"""
GRAPHML = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="n" for="node" attr.name="name" attr.type="string"/>
<key id="w" for="edge" attr.name="weight" attr.type="double"/>
<key id="b" for="node" attr.name="born" attr.type="int"><default>1800</default></key>
<key id="t" for="all" attr.name="tags" attr.type="string" attr.list="string"/>
<graph id="G" edgedefault="directed"><data key="t">history</data>
<node id="a"><data key="n">Ada</data><data key="b">1815</data><data key="t">["x", "y"]</data></node>
<node id="b"><graph edgedefault="undirected"><node id="c"/></graph></node>
<edge source="a" target="b" label="knows"><data key="w">0.5</data></edge><edge source="a" target="c" directed="false"/>
<hyperedge><endpoint node="a"/></hyperedge></graph></graphml>
"""
GEXF = """<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz"><meta><description>Old</description></meta>
<graph defaultedgetype="undirected"><attributes class="node"><attribute id="0" title="kind" type="string"/>
<attribute id="1" title="years" type="listinteger"><default>[1, 2]</default></attribute></attributes>
<nodes><node id="a" label="Ada" start="1815"><attvalues><attvalue for="0" value="person"/>
<attvalue for="1" value="3|4" start="1" end="2"/></attvalues><viz:position x="1.5" y="2"/><viz:color r="1" g="2" b="3"/>
</node><node id="b" label="Engine" pid="a"><nodes><node id="c"/></nodes></node></nodes>
<edges><edge id="0" source="a" target="b" weight="2" kind="extends"/><edge source="b" target="a" label="has"/></edges>
</graph></gexf>
"""
CSL = [
    {
        "id": "ada1843",
        "type": "article-journal",
        "title": "Sketch of the <i>Engine</i>",
        "author": [{"family": "Berg", "given": "Jan", "non-dropping-particle": "van"}, {"literal": "The Society"}],
        "editor": [{"family": "Taylor"}],
        "issued": {"date-parts": [[1843, 8]]},
        "container-title": "Memoirs",
        "DOI": "10.1000/a",
        "keyword": "maths, engines",
    },
    {"id": 2, "type": "book", "title": "Passages", "issued": {"raw": "1864"}, "abstract": "A life"},
]
NODE_LINK = {
    "directed": True,
    "graph": {"name": "History"},
    "nodes": [{"id": 1, "name": "Ada", "tags": ["x"], "properties": {"a": 1}, "aliases": ["A"]}, {"id": "b", "n": 2}],
    "links": [
        {"source": 1, "target": "b", "weight": 3, "relation": "knows", "since": 1833},
        {"source": 1, "target": "b", "label": "likes", "properties": {"labels": ["x"]}},
    ],
}
MEMORIES = [
    {"type": "entity", "name": "Ada", "entityType": "person", "observations": ["Born in 1815"]},
    {"type": "entity", "name": "Engine", "entityType": "machine", "observations": []},
    {"type": "relation", "from": "Ada", "to": "Engine", "relationType": "described"},
]
PAGE = """---
aliases: [Ada, "A. A. L."]
tags: maths poetry
born: &year 1815
also: {year: *year, by: [[Babbage]]}
doi: 10.1000/a
citekey: ada1843
description: |
  Wrote [[Note G|the note]]
---
title:: Ada
# Life ^top
extends:: [[Engine#Mill|mill]] and ![[Engine^b1]], [see](Engine.md#Mill) [@ada1843; @b] #tag/sub doi:10.1000/b(1)
> [!note]+ ==Marked== %% hidden [[x]] %% <!-- too --> `code` $x$ <b>bold</b> &#57344;0&#57345;

1. [ ] item[^1] https://example.org/a.

| a | [[Engine\\|b]] |
|---|---|

[^1]: (knows:: [[Babbage]]) é
"""
RULES = """[[rules]]
id = "born"
kind = "entity"
severity = "error"
condition = "kind=person"
require_field = "born"
message = "{name} has no year"
[severity]
born = "info"
[naming_conventions]
max_length = 20
kinds.person = {max_length = 5}
[[edge_direction_conventions.relations]]
relation = "introduced_by"
forward_source_kinds = ["concept"]
forward_target_kinds = ["person"]
[citation_date_lint]
fields = ["year", "born"]
"""
SCHEMA = """# Kept by hand
format_version: "1.0"
remotes:
  - name: papers
    url: &here papers
    ref: 1.10 # a tag
    pin:
  - {name: people, url: *here, namespace: people}
"""
CONFIG = """[actor]
id = "ada"
visible_namespaces = ["work"]
[runtime]
packs = ["kg", "desktop", "memory", "brain"]
blob_hydration_bytes = 268435456
[display]
timezone = "Europe/London"
[[backends]]
name = "main"
kind = "memory"
[[backends]]
name = "side"
kind = "memory"
[packs.memory]
backend = "side"
no_embed = true
[storage.blob]
floor_bytes = 1000
"""
COMMIT = """author Ada Lovelace <ada@example.org> 1700000000 +0130
committer Bo <bo@example.org> 1700000001 -0800
encoding latin1
gpgsig one
 two

Fix #12: mill the grain

Closes #3. Co-authored-by: Cy <cy@example.org>
"""
REQUESTS = [
    'create(kind="concept", name="A\\u00e9", properties={"a": [1, -2.5e3, null]}) | get(id=$prev.id)',
    '[list(kind="entity", limit=2), stats(), search(kind="entity", query="Ada", tags=["x"])]',
    'list(kind="entity") | neighbors(node_id=$prev.items[0].id) | memory.recall(query="$prev[0].name", help=false)',
    '[{"tool": "get", "args": {"id": "00000000"}}, {"tool": "whoami", "args": {}}]',
]
QUERIES = [
    "MATCH (a:person {name: 'Ada Lovelace'})<-[e:introduced_by|extends]-(b) WHERE e.weight >= 0.5 RETURN a, e LIMIT 5",
    "MATCH (a)-[:extends*1..3]->(b) WHERE a.name CONTAINS 'a' OR b.born IN [1, 'x'] RETURN b.name SKIP 1 LIMIT 9",
    "MATCH (a)-[e {n: 1}]-(b) WHERE NOT (e.properties.at > DATE '2020-03' OR 'x' IN a.tags) RETURN DISTINCT b AS c",
    "MATCH (a)-[e*1..2]-() WHERE a.name == ['A'] OR a.properties.born IS NULL RETURN a.name ORDER BY _depth DESC",
    "MATCH (a) RETURN a.kind AS k, count(*), avg(DISTINCT a.properties.born), max(a.tags) ORDER BY k, count(*) DESC",
    "SELECT ?a ?b WHERE { ?a a :person . ?b :introduced_by+ ?a . ?a :name 'Ada Lovelace' . } LIMIT 5",
]


def _workbook():
    book = openpyxl.Workbook()
    for row in (["id", "name", "born", "at"], [1, "Ada", date(1815, 12, 10), time(9)], [2.5, "Bo", True, "=A1"]):
        book.active.append(row)
    edges = book.create_sheet("edges")
    for row in (["source", "target", "weight"], [1, 2.5, 0.5], [None, "Ada", 2]):
        edges.append(row)
    edges.merge_cells("A2:A3")
    book.save(content := io.BytesIO())
    return content.getvalue()


def _pdf():
    annotations = f"/Annots [{markup('Highlight', 72, 720, 140, '/Contents (Hers?) /C [1 0 0]')}] /Rotate 90"
    with tempfile.TemporaryDirectory() as folder:
        return paper_pdf(Path(folder, "paper.pdf"), "Sketch", "doi:10.1000/a", extras={2: annotations}).read_bytes()


def foreign_files():
    texts = {
        "nodes.csv": NODES,
        "edges.tsv": EDGES,
        "library.bib": BIBTEX,
        "library.ris": "TY  - CHAP\nAU  - Hale, Robert, Jr.\nA2  - Sea,\nTI  - Bees\nPY  - 2016/03/05/\nER  - \n",
        "pubmed.nbib": "PMID- 1\nDP  - 2018 Mar\nTI  - Iron\n      use.\nPG  - 123-9\nFAU - Berg, Ola\nAU  - Berg O\n",
        "scopus.csv": 'Authors,Title,Year,Source title,EID\n"Ruiz A., de Vries T.J.",Moss,2020,Walls,2-s2.0-1\n',
        "graph.graphml": GRAPHML,
        "graph.gexf": GEXF,
        "csl.json": json.dumps(CSL, indent=1),
        "node-link.json": json.dumps(NODE_LINK, indent=1),
        "memories.ndjson": "".join(f"{json.dumps(each)}\n" for each in MEMORIES),
    }
    packed = {"book.xlsx": _workbook(), "nodes.csv.gz": gzip.compress(NODES.encode(), mtime=0)}
    packed["paper.pdf"] = _pdf()
    return {name: text.encode() for name, text in texts.items()} | packed


def check_out(folder, commit):
    """Makes `folder` a repository whose one commit has this content after its tree, however malformed."""
    git = Repository(folder).git
    git("init")
    content = f"tree {git('mktree', given=b'')}\n".encode() + commit
    (folder / ".git" / "HEAD").write_text(git("hash-object", "-w", "-tcommit", "--literally", "--stdin", given=content))


def furnish(kg, folder):
    """Gives a store a little of everything that a complete export holds."""
    ada = kg.entity("Ada Lovelace", "person", properties={"born": 1815}, tags=["maths"], description="Wrote Note G")
    twin = kg.entity("A. Lovelace", "person")
    engine, mill = kg.entities("Engine", "Mill")
    kg.edge(engine, "introduced_by", ada)
    kg.edge(mill, "links_to", ada, metadata={"labels": ["named by"]})
    kg.note("Was it hers?", ada, kg.edge(mill, "extends", engine, weight=0.5))
    kg.merge(into_id=ada, from_id=twin, force=True)
    kg.delete(id=kg.entity("Gone"))
    kg.attach(id=ada, role="portrait", bytes="QWRh", media_type="text/plain")
    kg.proposal({"kind": "add_edge", "source": engine, "target": mill, "relation": "enables"})
    kg("desktop.name_view", name="Thesis")
    kg("desktop.set_rules", rules=RULES)
    kg("desktop.save_page", name="Diary", text="Met [[Engine]] and [[Nobody]]")
    kg("gtd.assign", title="Read", due="2030-01-01", depends_on=[kg("gtd.assign", title="Buy")["full_id"]])
    kg("memory.remember", content="Ada likes horses")
    kg("brain.create_profile", name="reader")
    kg("stream.append", stream="log", record={"a": 1})
    (folder / "given.tsv").write_text(EDGES)
    kg.take(folder / "given.tsv")
    kg("desktop.not_duplicates", ids=[engine, mill])
    (folder / "vault").mkdir(exist_ok=True)
    (folder / "vault" / "Ada.md").write_text(PAGE)
    kg("desktop.add_folder", path=str(folder / "vault"), kinds=[{"by": "tag", "value": "maths", "kind": "person"}])
