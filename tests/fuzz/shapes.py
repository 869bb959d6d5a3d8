"""Inputs that might make a parser slow. What is between « and » is repeated, with № counting the repeats."""

import re

_REPEATED = re.compile("«(.*?)»", re.DOTALL)
_GRAPHML, _GEXF = "<graphml>{}</graphml>", "<gexf><graph>{}</graph></gexf>"
_ID = '"00000000-0000-4000-8000-000000000000"'
_ARCHIVE = '{"format":"khive-kg","version":"0.1","namespace":"local","exported_at":"2026-01-01T00:00:00Z","edges":[],'
_ENTITY = _ARCHIVE + '"entities":[{"id":' + _ID + ',"kind":"concept","name":"A",%s}]}'


def grown(shape, size):
    """With each repeated part about an equal share of `size` characters."""
    parts = _REPEATED.findall(shape)
    repeats = size // len("".join(parts).replace("№", "0000"))
    return _REPEATED.sub(lambda part: "".join(part[1].replace("№", str(each)) for each in range(repeats)), shape)


def _fields(name, *values):
    return [f"@article{{a, {name} = {{{value}}}}}" for value in values]


#: By the name of the file that holds them.
FILES = {
    "table.csv": [
        *(
            "name\n«x»",
            'name\n«"»',
            'name,a\n«"x,y\n»',
            'name,a\n«x,"y" z\n»',
            "«,»",
            "«\n»name\nAda",
            "name«,c№»\nAda",
        ),
        *("«a b »,name\n1,Ada", "«:»,name\n1,Ada", "name\n«Ada\n»", "name,n\n«Ada,№\n»", "id,name\n«1,N№\n»"),
        *("name,tags\nAda,«t№;»", "name,aliases\nAda,«a№;»", "name,kind\n«N№,k№\n»", "name,properties\nAda,«[»"),
        *("source,target,weight\na,b,«1»x", "source,target,weight\na,b,1«,000»x", "source,target,relation\n«a,b,r№\n»"),
        *("source,target,n\n«a,b,№\nA,B,№\n»", "source,target\n«hub,n№\n»", "name\na«\u0301\u0316»", "name\n«漢»"),
    ],
    "records.json": [
        *(
            "«[»",
            '«{"a":»',
            "«[]»",
            "[«1»]",
            "[1e«9»]",
            '["«\\\\»',
            '{"name":"A"«,"k№":1»}',
            '[«{"name":"A","k№":1},»{}]',
        ),
        *('[«{"k№_id":1,"name":"A"},»{}]', '{«"list№":[{"name":"A№"}],»"x":1}', '{«"k№":{"name":"A"},»"x":{}}'),
        '{"nodes":[«{"id":"i№","name":"A"},»{}],"edges":[«{"source":"A","target":"i№"},»{}]}',
        '{"nodes":[{"id":1}]«,"about№":1»}',
        '[{"type":"article-journal","title":"«<i »","note":"«\\n»","author":[«{"family":"F№"},»{"family":"F"}]}]',
        '[«{"id":"k№","type":"article-journal","title":"T","DOI":"10.1000/a"},»{}]',
        '[«{"id":"k№","type":"article-journal","title":"T","f№":"x"},»{}]',
        '[{"id":"k","type":"article-journal","DOI":"«10.»"}]',
        *(_ENTITY % each for each in ('"tags":[«"t№",»"t"]', '"keys":[«"k№",»"k"]', '"properties":{«"k№":1,»"k":1}')),
        _ENTITY % '"aliases":[«{"alias":"a№","origin":"caller"},»{"alias":"a","origin":"caller"}]',
    ],
    "records.jsonl": [
        *("«{\n»", "«[»\n{}", '«{"name":"A","entityType":"x","observations":["o№"]}\n»'),
        '{"name":"A","entityType":"x","observations":[«"o№",»"o"]}',
    ],
    "library.bib": [
        *("«@»", "«@a»", "«@a{»", "«@a{k,\n»", "«@a »", "«% »", "«%@a»", "« ,»@a{k,title={T}}", "«a»\n@a{k,title={T}}"),
        *('@a{k,title="«{»', "@a{k,title={T}«,f№={x}»}", "@a{k,title={T}«,keywords={k№}»}", '@a{k,title=«"a" # »"b"}'),
        *("@a{k,title={T},«a »=1}", "«@a{k,title={T}}\n»", "«@string{s№={x}}\n»@a{k,title=s1}"),
        "@a{k,title={T}«,f№={x}»}«@a{k№,crossref={k}}»",
        *_fields(
            "title", "«\\a »", "«\\emph{a}»", "«$»\\a", "«\\(»", "«\\begin{x}»", "«\\item[»", "«\\sqrt»", "«x »\\a"
        ),
        *_fields("title", "«\\'»e", "«\\frac»", "«\\href{}»", "«\\verb|»", "«\\\\[»", "«\\end{x}»", "«\\section*[»"),
        *_fields("author", "«A№ B and »C", "«a »", "«a,»", "«a»=b", "«{a}»", "«and »", "«a=»"),
    ],
    "graph.graphml": [
        *(
            "«<a>»",
            "<graphml «a№='1' »/>",
            "<graphml a='«x»",
            "<!--«x»",
            "<!DOCTYPE a [«<!ATTLIST a b№ CDATA 'x'>»]><a/>",
        ),
        *map(
            _GRAPHML.format,
            (
                "<graph><node id='a'>«<data key='k'>v№</data>»</node></graph>",
                "<graph><node id='a'>«<data key='k№'>v</data>»</node></graph>",
                "<graph><node id='a'>«<x>№</x>»</node></graph>",
                "<graph><node id='a'><data key='k'>«&amp;»</data></node></graph>",
                "«<key id='k№' for='node'/>»<graph>«<node id='n№'/>»</graph>",
                "«<key id='k№'/>»«<graph/>»",
                "«<key id='k№'><default>x</default></key>»<graph>«<node id='n№'/>»</graph>",
                "<key id='k' attr.list='int'/><graph><node id='a'><data key='k'>«[»]</data></node></graph>",
            ),
        ),
    ],
    "graph.gexf": [
        _GEXF.format("<nodes><node id='a'><attvalues>«<attvalue for='0' value='№'/>»</attvalues></node></nodes>"),
        _GEXF.format(
            "<nodes><node id='a'/><node id='b'/></nodes><edges>«<edge source='a' target='b' id='№'/>»</edges>"
        ),
    ],
}
#: Each is imported in a folder and rendered.
PAGES = [
    *(
        "«[»",
        "«[[»",
        "«[[a»",
        "«[[a[b]»",
        "«[[a]] »",
        "«[[p№]] »",
        "«[[a#h№]]\n»",
        "«![[Page]]\n»",
        "«[a](»",
        "«[a](b№.md) »",
    ),
    *(
        "«>»",
        "«> »",
        "« »x",
        "«\n»x",
        "«- »",
        "«*a »",
        "«*a_ »",
        "«`»",
        "«`a``»",
        "«$»",
        "«${»",
        "«<a »",
        "«<!--»",
        "«x %% »",
    ),
    *(
        "«#»",
        "«#t№ »",
        "«# h\n»",
        "«# a<\n»",
        "«==a»",
        "«=»",
        "«[@a»",
        "[«@a;»]",
        "«[@k№] »",
        "«doi:10.1000/»",
        "doi:10.1000/«)»",
    ),
    *("«http://»", "http://«.»", "« ^a»", "^«a»« »x", "«> [!a»", "> [!«a»", "«[^a]»", "«[^№]: a\n\n»", "«&#»", "«\\»"),
    *(
        "«|a»\n«|-»\n«|\n»",
        "[a]: «x»\n\n«[a] »",
        "«[a№]: b\n»",
        "«(k:: [[a]]»",
        "«k:: [[a]] »",
        "«k:: v\n»",
        "«k№:: v\n»",
    ),
    *("«k№:: [[a]]\n»", "k::« »`", "alias:: «[[»", "tags:: «[[a,»", "«é[a](b) »", "«<b>»", "«a\u0301\u0316»"),
    *("---\n«a\n»", "---\na: «[»\n---", "---\n«k№: 1\n»---", "---\naliases: [«a№,»]\n---", "---\n«? »\n---"),
    *("---\na: &x «x»\nb: [«*x,»]\n---", "---\na: &x «[[a]] »\nb: [«*x,»]\n---", "---\na: '[«[»'\n---"),
]
REQUESTS = [
    *(
        "«[»",
        "a(b=«[»",
        'a(b="«\\\\»',
        "a(b=«1»)",
        "a(b=1.«1»)",
        "a(«b№=1,»c=1)",
        "«a.»",
        "« »",
        "a() | b(c=$prev«.a»)",
    ),
    '[link(links=[«{"source_id":"a","target_id":"b№"},»{}]), link(links=[«{"source_id":"a","target_id":"b№"},»{}])]',
    '[link(links=[«{"source_id":"00000000№","target_id":"b"},»{}]), stats()]',
    *('create(kind="concept", name="A", tags=[«"t№",»"t"])', 'create(kind="concept", name="«x»")', 'get(id="«a»")'),
    *(
        'search(kind="entity", query="«w№ »")',
        'search(kind="note", query="«漢字»")',
        'search(kind="entity", query="«a»")',
    ),
    *('list(kind="entity", tags=[«"t№",»"t"])', 'memory.recall(query="«w№ »")', 'resolve(refs=["«a »"])'),
    'create(kind="concept", name="A") | update(id=$prev.id, tags=[«"t№",»"t"]) | desktop.undo()',
    'create(kind="concept", name="A", tags=[«"t№",»"t"]) | update(id=$prev.id, tags=[«"u№",»"t"]) | desktop.undo()',
]
QUERIES = [
    *("«(»", "«'»", "MATCH «(a)-[]->»", "MATCH (a) RETURN «a,»a", "MATCH (a) WHERE a.name IN [«'n№',»1] RETURN a"),
    *("MATCH (a) WHERE a.properties«.a» = 1 RETURN a", "MATCH (a)-[:«extends|»extends]->(b) RETURN a"),
    *(
        "MATCH (a) WHERE a.name CONTAINS '«a»' RETURN a",
        "MATCH (a) RETURN a LIMIT «0»",
        "MATCH (a) WHERE «NOT »a.name IS NULL RETURN a",
        "MATCH (a) WHERE «NOT (»a.name IS NULL RETURN a",
        "MATCH (a)-[e*]-() WHERE «(e.weight > 0 OR a.name = '№') AND »a.name = 'A' RETURN a",
        "MATCH (a) WHERE a.name == [«'n№',»'A'] RETURN a",
        "MATCH (a) WHERE a.name > DATE '«1 »' RETURN a",
        "MATCH (a) RETURN «sum(a.properties.k№),»a",
        "MATCH (a) RETURN a.name AS n ORDER BY «n DESC,»n",
        "SELECT «?a »WHERE { ?a a :person }",
    ),
]
SEARCHES = ["«w№ »", "«tag:t№ »", '«tag:"»', "«a»", "«漢»", '«"»', "«a-»", "«C++ »"]
RULES = [
    "a = «[»",
    "a = «1»",
    "«a.»a = 1",
    "[«a.»a]",
    '«[[rules]]\nid="r№"\nkind="entity"\nrequire_field="a"\n»',
    "«k№=1\n»",
]
REMOTES = ["«[»", "«- »", "remotes:\n«- {name: r№, url: a}\n»", "«k№: &a№ [*a0]\n»", "remotes:\n- {name: a, url: «@»}"]
COMMITS = [
    "author «<»\n\nA",
    "author a <b>« »x\n\nA",
    "author a <b> 1 +0000\n\n«#1 »",
    "author a <b> 1 +0000\n\n«fixes »",
]
