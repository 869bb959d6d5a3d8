"""Filtered pages of records, counts, and matches in the text index."""

import sys
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple, Self

from khive_desktop.model.own_words import Meant
from khive_desktop.model.pages import PAGE_PROPERTY
from khive_desktop.model.records import Edge, Node
from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.text import folded
from khive_desktop.model.unshared import UNSHARED_GLOB
from khive_desktop.model.values import Json
from khive_desktop.store.reader import IN_LIST, SYMMETRIC_WORDS, Reader
from khive_desktop.store.search_conditions import Condition
from khive_desktop.store.tables import EDGES, ENTITIES, EVENTS, PROPOSALS, R, Table, dumps

_SYMMETRIC = dumps([name for name, relation in RELATIONS.items() if relation.symmetric])
_ENTITY_TYPE = "coalesce(entity_type, iif(json_type(properties, '$.type') = 'text', properties ->> 'type', NULL))"
_NAME_WEIGHT = 3.0
_SHORTEST_FIRST = "ORDER BY length(folded), seq"
_MOST_AT_FIRST = 20_000
_TOP_FOR_EACH_WANTED = 10
_SEQS_AT_ONCE = 400_000
NAME_SEPARATOR = "\x1f"


@dataclass
class Filter:
    """Conditions that must all hold. Each method passes over a value of `None`. Column names are never user text."""

    conditions: list[str] = field(default_factory=list)
    args: list[Any] = field(default_factory=list)

    def _add(self, condition: str, *args: Any) -> Self:
        if None not in args:
            self.conditions.append(condition)
            self.args.extend(args)
        return self

    def copy(self) -> "Filter":
        return Filter([*self.conditions], [*self.args])

    def meeting(self, condition: Condition) -> Self:
        return self._add(condition.sql, *condition.args)

    @property
    def condition(self) -> Condition:
        return Condition(f"(({self.sql}) IS TRUE)", self.args)

    def live(self) -> Self:
        return self._add("deleted_at IS NULL")

    def shared(self) -> Self:
        """For a reader that looks in every namespace."""
        return self._add(f"namespace NOT GLOB '{UNSHARED_GLOB}'")

    def equal(self, column: str, value: object) -> Self:
        return self._add(f"{column} = ?", value)

    def among(self, column: str, values: Sequence[object] | None) -> Self:
        return self._add(f"{column} {IN_LIST}", dumps(values) if values else None)

    def above(self, column: str, bound: float | None, *, inclusive: bool = False) -> Self:
        return self._add(f"{column} {'>=' if inclusive else '>'} ?", bound)

    def below(self, column: str, bound: float | None, *, inclusive: bool = False) -> Self:
        return self._add(f"{column} {'<=' if inclusive else '<'} ?", bound)

    def of_type(self, entity_type: str | None) -> Self:
        return self._add(f"{_ENTITY_TYPE} = ?", entity_type)

    def of_own_kind(self, own_kind: str | None, implied_type: str | None) -> Self:
        """A word such as "paper" goes on finding the entities of that subtype."""
        if own_kind and implied_type:
            return self._add(f"(own_kind = ? OR {_ENTITY_TYPE} = ?)", own_kind, implied_type)
        return self.equal("own_kind", own_kind).of_type(implied_type)

    def tagged(self, table: Table[Node], tags: Sequence[str] | None) -> Self:
        """With any of the tags, ignoring case."""
        own = "json_each(entities.tags)" if table is ENTITIES else "json_each(notes.properties, '$.tags')"
        wanted = dumps([tag.casefold() for tag in tags]) if tags else None
        return self._add(f"EXISTS (SELECT 1 FROM {own} AS tag WHERE casefold(tag.value) {IN_LIST})", wanted)

    def with_properties(self, properties: Json | None) -> Self:
        return self._add("holds_pairs(properties, ?)", dumps(properties) if properties else None)

    def not_superseded(self) -> Self:
        newer = (
            "SELECT 1 FROM edges WHERE target_seq = notes.seq AND relation = 'supersedes' AND edges.deleted_at ISNULL"
        )
        return self._add(f"NOT EXISTS ({newer})")

    def page_of(self, entities: "Filter") -> Self:
        """Notes that hold the text of a page whose entity passes that filter."""
        owner = f"SELECT 1 FROM entities WHERE entities.seq = edges.target_seq AND {entities.sql}"
        tie = f"SELECT 1 FROM edges WHERE source_seq = notes.seq AND relation = 'annotates' AND EXISTS ({owner})"
        return self._add(f"properties -> ? NOTNULL AND EXISTS ({tie})", f'$."{PAGE_PROPERTY}"', *entities.args)

    def with_end(self, column: str, seq: int | None) -> Self:
        """With this source or target. A symmetric edge runs both ways."""
        other = "target_seq" if column == "source_seq" else "source_seq"
        is_symmetric = f"(relation {IN_LIST} OR own_relation IN ({SYMMETRIC_WORDS}))"
        return self._add(f"({column} = ? OR {other} = ? AND {is_symmetric})", seq, seq, _SYMMETRIC)

    def related(self, relations: Sequence[Meant], source: int | None = None, target: int | None = None) -> Self:
        """Edges with any of these relations, if any are given, and with these ends. An inverse swaps the ends."""
        ways = []
        for is_inverse in sorted({meant.is_inverse for meant in relations}) or [False]:
            way = Filter().with_end("source_seq", target if is_inverse else source)
            way.with_end("target_seq", source if is_inverse else target)
            if named := [meant for meant in relations if meant.is_inverse == is_inverse]:
                built_in = dumps([meant.base for meant in named if not meant.own])
                own = dumps([meant.own for meant in named if meant.own])
                way._add(f"(relation {IN_LIST} OR own_relation {IN_LIST})", built_in, own)
            ways.append(way)
        if len(ways) > 1:
            # So that the index is used.
            end = target if source is None else source
            self._add("(source_seq = ? OR target_seq = ?)", end, end)
        return self._add(f"({' OR '.join(way.sql for way in ways)})", *(arg for way in ways for arg in way.args))

    def observing(self, ids: Sequence[str] | None) -> Self:
        """Events about any of these records."""
        listed = dumps(ids) if ids else None
        mentions = f"SELECT 1 FROM json_tree(payload) WHERE atom {IN_LIST}"
        return self._add(f"(target_id {IN_LIST} OR EXISTS ({mentions}))", listed, listed)

    @property
    def sql(self) -> str:
        return " AND ".join(self.conditions) or "1"


def page(reader: Reader, table: Table[R], where: Filter, limit: int = -1, offset: int = 0) -> list[R]:
    """Newest first; proposals by their latest update."""
    order = {EVENTS.name: "created_at DESC, ", PROPOSALS.name: "updated_at DESC, "}.get(table.name, "") + "seq DESC"
    return reader.select(table, f"WHERE {where.sql} ORDER BY {order} LIMIT ? OFFSET ?", *where.args, limit, offset)


def in_order(reader: Reader, table: Table[R], where: Filter, limit: int = -1) -> list[R]:
    """In the order of insertion."""
    return reader.select(table, f"WHERE {where.sql} ORDER BY seq LIMIT ?", *where.args, limit)


def seqs_passing(reader: Reader, table: Table[R], where: Filter) -> list[int]:
    """Newest first."""
    sql = f"SELECT seq FROM {table.name} WHERE {where.sql} ORDER BY seq DESC"
    return [seq for (seq,) in reader.db.execute(sql, where.args)]


def spread(reader: Reader, table: Table[Node], count: int) -> list[Node]:
    """About so many live records, evenly from the oldest to the newest."""
    (last,) = reader.db.execute(f"SELECT coalesce(max(seq), 0) FROM {table.name}").fetchone()
    nearest = f"SELECT seq FROM {table.name} WHERE seq >= value AND deleted_at ISNULL ORDER BY seq LIMIT 1"
    places = dumps([last * number // count for number in range(count + 1)])
    return reader.select(table, f"WHERE seq IN (SELECT ({nearest}) FROM json_each(?))", places)


def counts_by(reader: Reader, table: Table[R], column: str, where: Filter) -> dict[Any, int]:
    sql = f"SELECT {column}, count(*) FROM {table.name} WHERE {where.sql} GROUP BY 1 ORDER BY 1"
    return dict(reader.db.execute(sql, where.args))


def edges_around(
    reader: Reader, seq: int, direction: str, relations: Sequence[Meant], where: Filter, limit: int = -1
) -> list[Edge]:
    if direction == "both":
        ends = Filter()._add("(source_seq = ? OR target_seq = ?)", seq, seq).related(relations)
    else:
        ends = Filter().related(relations, *((seq, None) if direction == "out" else (None, seq)))
    clause = f"WHERE {ends.sql} AND {where.sql} ORDER BY weight DESC, seq LIMIT ?"
    return reader.select(EDGES, clause, *ends.args, *where.args, limit)


def with_id_prefix(reader: Reader, table: Table[R], prefix: str, limit: int) -> list[R]:
    return reader.select(table, "WHERE id BETWEEN ? AND ? LIMIT ?", prefix, prefix + "~", limit)


class Ranking(NamedTuple):
    """A query for seqs, best first."""

    sql: str
    args: Sequence[str] = ()


def by_text(table: Table[Node], expression: str, among: str = "") -> Ranking:
    """By BM25. With `among`, only those that match that too, which adds nothing to a score. Both are FTS5's syntax."""
    index = f"{table.name}_text"
    matching = f"SELECT rowid FROM {index} WHERE {index} MATCH ?"
    order = f"ORDER BY bm25({index}, {_NAME_WEIGHT}, 1.0), rowid"
    if among:
        return Ranking(f"{matching} AND +rowid IN ({matching}) {order}", [expression, among])
    return Ranking(f"{matching} {order}", [expression])


def by_name(folded_names: Sequence[str]) -> Ranking:
    """Entities with one of these as a name or an alias. Shortest first."""
    return Ranking(f"SELECT seq FROM entity_names WHERE folded {IN_LIST} {_SHORTEST_FIRST}", [dumps(folded_names)])


def by_start_of_name(start: str) -> Ranking:
    test = "folded BETWEEN ?1 AND ?1 || char(1114111)"
    return Ranking(f"SELECT seq FROM entity_names WHERE {test} {_SHORTEST_FIRST}", [start])


def by_exact_name(name: str) -> Ranking:
    """Minding case and accents."""
    sql = "SELECT seq FROM entity_names CROSS JOIN entities USING (seq) WHERE folded = ? AND name = ? ORDER BY seq"
    return Ranking(sql, [folded(name), name])


def first_passing(reader: Reader, table: Table[Node], ranking: Ranking, where: Filter, limit: int) -> list[Node]:
    return records_in_order(reader, table, first_seqs(reader, table, ranking, where, limit))


def records_in_order(reader: Reader, table: Table[Node], seqs: Sequence[int]) -> list[Node]:
    found = {node.seq: node for node in reader.records(table, seqs)}
    return [found[seq] for seq in seqs]


def first_seqs(reader: Reader, table: Table[Node], ranking: Ranking, where: Filter, limit: int) -> list[int]:
    """Only the top of the ranking is held against the filter: a join would fetch the row of every match."""
    passing = f"SELECT seq FROM {table.name} WHERE seq {IN_LIST} AND {where.sql}"
    chosen: dict[int, None] = {}
    size = min(limit, _MOST_AT_FIRST)
    with closing(_ranked(reader, ranking, limit)) as ranked:
        while len(chosen) < limit and (seqs := list(islice(ranked, size))):
            passed = {seq for (seq,) in reader.db.execute(passing, [dumps(seqs), *where.args])}
            chosen |= dict.fromkeys(filter(passed.__contains__, seqs))
            size *= 4
    return list(chosen)[:limit]


def _ranked(reader: Reader, ranking: Ranking, wanted: int) -> Generator[int, None, None]:
    """Sorting all the matches of a common word takes half as long as scoring them, and the top is mostly enough."""
    top = min(_TOP_FOR_EACH_WANTED * wanted, sys.maxsize)
    given = 0
    for limit in (top, -1):
        with closing(reader.db.execute(f"{ranking.sql} LIMIT {limit} OFFSET {given}", ranking.args)) as rows:
            for (seq,) in rows:
                given += 1
                yield seq
        if given < top:
            return


def has_match(reader: Reader, table: Table[Node], expression: str, at_least: int = 1) -> bool:
    index = f"{table.name}_text"
    sql = f"SELECT 1 FROM {index} WHERE {index} MATCH ? LIMIT 1 OFFSET ?"
    return bool(reader.db.execute(sql, (expression, at_least - 1)).fetchone())


def matching_among(reader: Reader, table: Table[Node], expression: str, seqs: Sequence[int]) -> set[int]:
    index = f"{table.name}_text"
    # With the plus the expression is run once, and not for each seq.
    sql = f"SELECT rowid FROM {index} WHERE {index} MATCH ? AND +rowid {IN_LIST}"
    return {seq for (seq,) in reader.db.execute(sql, (expression, dumps(list(seqs))))}


def names_since(reader: Reader, step_id: int | None) -> str:
    """The folded names and aliases of all entities, or of those written after a step, each ended by a separator."""
    rows = "entity_names WHERE TRUE"
    if step_id is not None:
        rows = """changes CROSS JOIN entity_names ON entity_names.seq BETWEEN changes.seq AND last_seq
            WHERE step > :step AND table_name = 'entities'"""
    # In pieces, since other threads wait while one is decoded.
    sql = f"SELECT group_concat(folded || :separator, '') FROM {rows} AND entity_names.seq BETWEEN :first AND :last"
    (last,) = reader.db.execute("SELECT coalesce(max(seq), 0) FROM entity_names").fetchone()
    size = _SEQS_AT_ONCE if step_id is None else last + 1
    given = {"separator": NAME_SEPARATOR, "step": step_id}
    pieces = (given | {"first": first, "last": first + size - 1} for first in range(0, last + 1, size))
    return "".join(reader.db.execute(sql, piece).fetchone()[0] or "" for piece in pieces)
