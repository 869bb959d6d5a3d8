"""Two-hop queries from a named entity of WordNet, through dispatch, against the plain SQL join of the same path."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from functools import partial

import numpy as np

from benchmarks import graphs
from benchmarks.stores import scratch_folder, write_tables
from benchmarks.verdicts import Figure, print_table
from khive_desktop.host.boot import boot
from khive_desktop.model.query.tokens import as_string
from khive_desktop.runtime.registry import Registry
from khive_desktop.store import file

_TWO_HOPS = {
    "GQL, outwards, name in the pattern": "MATCH (a {name: NAME})-[:extends]->(b)-[:extends]->(c) RETURN c",
    "GQL, inwards, name in the pattern": "MATCH (a)-[:extends]->(b)-[:extends]->(c:concept {name: NAME}) RETURN a",
    "GQL, outwards, name in WHERE": "MATCH (a:concept)-[]->(b)-[]->(c) WHERE a.name = NAME RETURN b.name, c.name",
    "GQL, inwards, name in WHERE": "MATCH (a:concept)-[]->(b)-[]->(c) WHERE c.name = NAME RETURN a.name, b.name",
    "GQL, either way": "MATCH (a {name: NAME})-[]-(b)-[]-(c) RETURN c",
    "GQL, *1..2 either way": "MATCH (a {name: NAME})-[*1..2]-(c) RETURN c",
    "SPARQL, outwards": "SELECT ?c WHERE { ?a :name NAME . ?a :extends ?b . ?b :extends ?c }",
    "SPARQL, inwards": "SELECT ?a WHERE { ?a :extends ?b . ?b :extends ?c . ?c :name NAME }",
}
_OTHERS = {
    "a first page of all two-hop paths": "MATCH (a)-[]->(b)-[]->(c) RETURN c",
    "a first page of *1..10 from a name": "MATCH (a {name: NAME})-[*1..10]-(c) RETURN c",
    "*1..10 between two names": "MATCH (a {name: NAME})-[*1..10]-(c {name: 'piano'}) RETURN c",
    "a name's part, which no index finds": "MATCH (a)-[]->(b) WHERE a.name CONTAINS NAME RETURN b",
}
#: Each reads every record, and is set against the nearest plain SQL.
_WHOLE = {
    "count by kind": (
        "MATCH (a:entity) RETURN a.kind, count(*)",
        "SELECT kind, count(*) FROM entities GROUP BY kind",
    ),
    "the first page by name": (
        "MATCH (a:entity) RETURN a.name ORDER BY a.name",
        "SELECT name FROM entities ORDER BY name COLLATE NOCASE LIMIT 500",
    ),
    "the 20 best connected": (
        "MATCH (a)-[]->(b:entity) RETURN b.id, count(*) AS n ORDER BY n DESC LIMIT 20",
        """SELECT b.id, count(*) AS n FROM edges JOIN entities b ON b.seq = target_seq WHERE edges.deleted_at ISNULL
        GROUP BY b.id ORDER BY n DESC LIMIT 20""",
    ),
}
_PLAIN_JOIN = """
    SELECT c.* FROM entities a JOIN edges e ON e.source_seq = a.seq JOIN edges f ON f.source_seq = e.target_seq
    JOIN entities c ON c.seq = f.target_seq
    WHERE a.name = ? COLLATE NOCASE AND e.relation = 'extends' AND f.relation = 'extends' LIMIT 500
"""
_NAMES, _HUBS, _SLOW_RUNS, _WHOLE_RUNS = 200, 10, 7, 3


async def milliseconds(ask: Callable[[str], Awaitable[object]], names: list[str]) -> list[float]:
    taken = []
    for name in names:
        began = time.perf_counter()
        await ask(name)
        taken.append(1000 * (time.perf_counter() - began))
    return taken


async def measure(registry: Registry, graph: graphs.BenchGraph) -> list[Figure]:
    names = [graph.names[row] for row in np.random.default_rng(0).choice(graph.source, _NAMES)]
    hubs = [graph.names[row] for row, _ in Counter(graph.target.tolist()).most_common(_HUBS)]

    def query(text: str, name: str) -> Awaitable[object]:
        return registry.dispatch("query", {"query": text.replace("NAME", as_string(name))})

    def plain_join(name: str) -> Awaitable[object]:
        return registry.runtime.store.read(lambda reader: reader.db.execute(_PLAIN_JOIN, [name]).fetchall())

    def plain_sql(sql: str, _name: str) -> Awaitable[object]:
        return registry.runtime.store.read(lambda reader: reader.db.execute(sql).fetchall())

    plain = await milliseconds(plain_join, names[:_SLOW_RUNS])
    figures = [Figure("baseline: a plain SQL join, outwards, median", np.median(plain), "ms")]
    for title, text in _TWO_HOPS.items():
        usual, busiest = await milliseconds(partial(query, text), names), await milliseconds(partial(query, text), hubs)
        figures += [
            Figure(f"{title}, p95", np.percentile(usual, 95), "ms", at_most=20),
            Figure(f"  from the {_HUBS} greatest hubs, median", np.median(busiest), "ms", at_most=20),
            Figure("  the slowest of all", max(usual + busiest), "ms"),
        ]
    for title, text in _OTHERS.items():
        taken = await milliseconds(partial(query, text), names[:_SLOW_RUNS])
        figures.append(Figure(f"{title}, median", np.median(taken), "ms"))
    for title, (text, sql) in _WHOLE.items():
        taken = np.median(await milliseconds(partial(query, text), names[:_WHOLE_RUNS]))
        bare = np.median(await milliseconds(partial(plain_sql, sql), names[:_WHOLE_RUNS]))
        figures += [Figure(f"{title}, median", taken, "ms"), Figure("  against plain SQL", taken / bare, "x")]
    return figures


def main() -> None:
    graph = graphs.load("wordnet")
    with scratch_folder() as folder:
        key = file.create(store := folder / "bench.khive", "bench")
        with boot(store, key) as registry:
            asyncio.run(registry.dispatch("desktop.import", {"paths": write_tables(graph, folder)}))
            print_table("Queries on WordNet", asyncio.run(measure(registry, graph)))


if __name__ == "__main__":
    main()
