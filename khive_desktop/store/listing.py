"""Filtered pages of records, counts, and matches in the text index."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from khive_desktop.model.records import Edge, Node
from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.values import Json
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import EDGES, ENTITIES, EVENTS, NOTES, PROPOSALS, R, Table, dumps

_SYMMETRIC = dumps([name for name, relation in RELATIONS.items() if relation.symmetric])
_ENTITY_TYPE = "coalesce(entity_type, iif(json_type(properties, '$.type') = 'text', properties ->> 'type', NULL))"
_NAME_WEIGHT = 3.0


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

    def live(self) -> Self:
        return self._add("deleted_at IS NULL")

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

    def with_end(self, column: str, seq: int | None) -> Self:
        """With this source or target. A symmetric edge runs both ways."""
        other = "target_seq" if column == "source_seq" else "source_seq"
        return self._add(f"({column} = ? OR {other} = ? AND relation {IN_LIST})", seq, seq, _SYMMETRIC)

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


def counts_by(reader: Reader, table: Table[R], column: str, where: Filter) -> dict[Any, int]:
    sql = f"SELECT {column}, count(*) FROM {table.name} WHERE {where.sql} GROUP BY 1 ORDER BY 1"
    return dict(reader.db.execute(sql, where.args))


def edges_around(reader: Reader, seq: int, direction: str, where: Filter, limit: int = -1) -> list[Edge]:
    if direction == "both":
        ends = Filter()._add("(source_seq = ? OR target_seq = ?)", seq, seq)
    else:
        ends = Filter().with_end("source_seq" if direction == "out" else "target_seq", seq)
    clause = f"WHERE {ends.sql} AND {where.sql} ORDER BY weight DESC, seq LIMIT ?"
    return reader.select(EDGES, clause, *ends.args, *where.args, limit)


def text_matches(reader: Reader, table: Table[Node], expression: str, where: Filter, limit: int) -> list[Node]:
    """Best first, by BM25. `expression` is in FTS5's syntax."""
    index = f"{table.name}_text"
    sql = f"""
        SELECT seq FROM {index} CROSS JOIN {table.name} ON seq = {index}.rowid
        WHERE {index} MATCH ? AND {where.sql} ORDER BY bm25({index}, {_NAME_WEIGHT}, 1.0), seq LIMIT ?
    """
    seqs = [seq for (seq,) in reader.db.execute(sql, [expression, *where.args, limit])]
    found = {node.seq: node for node in reader.records(table, seqs)}
    return [found[seq] for seq in seqs]


def has_match(reader: Reader, table: Table[Node], expression: str) -> bool:
    index = f"{table.name}_text"
    return bool(reader.db.execute(f"SELECT 1 FROM {index} WHERE {index} MATCH ? LIMIT 1", [expression]).fetchone())


def name_matches(
    reader: Reader, table: Table[Node], folded: str, where: Filter, limit: int, *, whole: bool
) -> list[Node]:
    """Entities with a name or alias that is, or else holds, the folded text. Shortest first."""
    if table is NOTES:
        return []
    test = "folded = ?" if whole else "instr(folded, ?)"
    names = f"(SELECT seq AS named, min(length(folded)) AS size FROM entity_names WHERE {test} GROUP BY seq)"
    clause = f"JOIN {names} ON named = seq WHERE {where.sql} ORDER BY size, seq LIMIT ?"
    return reader.select(table, clause, folded, *where.args, limit)
