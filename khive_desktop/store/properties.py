"""The properties that records have, and their types: those that the user has set, and else those of their values."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import orjson

from khive_desktop.model.other_values import OTHER_VALUES, is_blank
from khive_desktop.model.own_words import Word
from khive_desktop.model.pages import FROM_PAGE
from khive_desktop.model.property_types import SAMPLE_SIZE, Property, PropertyType, SetType, described
from khive_desktop.model.unshared import UNSHARED_GLOB
from khive_desktop.model.value_text import by_name
from khive_desktop.model.weights import ORIGINALS
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import PROPERTY_TYPES, dumps
from khive_desktop.store.transaction import Transaction

#: The column that holds each table's properties, in the order in which they are sampled.
HOLDERS = {"entities": "properties", "notes": "properties", "edges": "metadata"}
_KEPT = {
    "entities": {OTHER_VALUES},
    "notes": {OTHER_VALUES, "tags", "_merge_history"},
    "edges": {"labels", FROM_PAGE, ORIGINALS},
}


def is_kept_by_program(name: str, table: str) -> bool:
    """Such a key is among a record's properties, but is none of the user's."""
    return name in _KEPT[table] or name.startswith("khive:")


class Listed(NamedTuple):
    """A property, and how many live records have it."""

    property: Property
    entities: int
    notes: int
    edges: int


def set_types(reader: Reader) -> dict[str, PropertyType]:
    return {row.name: row.type for row in reader.scan(PROPERTY_TYPES, "ORDER BY seq")}


def set_type(tx: Transaction, name: str, type_: PropertyType | None) -> None:
    """With `None`, the type is inferred again."""
    rows = tx.select(PROPERTY_TYPES, "WHERE name = ? ORDER BY seq", name)
    if type_ is None:
        tx.remove_all(rows)
    elif rows:
        tx.save(rows[-1], rows[-1]._replace(type=type_))
    else:
        tx.add(SetType(tx.next_seq(PROPERTY_TYPES), name, type_))


def is_held_by_others(reader: Reader, name: str, seqs: Iterable[int]) -> bool:
    """Whether any record but these has the property, in the trash too."""
    others = (
        f"SELECT 1 FROM {table} WHERE {column} -> ?1 NOTNULL AND seq NOT IN (SELECT value FROM json_each(?2))"
        for table, column in HOLDERS.items()
    )
    sql = f"{' UNION ALL '.join(others)} LIMIT 1"
    return reader.db.execute(sql, [f"$.{dumps(name)}", dumps(list(seqs))]).fetchone() is not None


def is_held(reader: Reader, name: str, tables: Iterable[str] = HOLDERS, word: Word | None = None) -> bool:
    """Whether a live record of these tables has the property. With `word`, it must be one that bears that."""
    if word:
        tables = ["entities" if word.sort == "kind" else "edges"]
    bearing = f"AND own_{word.sort} = :word" if word else ""
    holders = (
        f"SELECT 1 FROM {table} WHERE deleted_at ISNULL {bearing} AND {HOLDERS[table]} -> :path NOTNULL"
        for table in tables
    )
    given = {"path": f"$.{dumps(name)}", "word": word and word.name}
    return reader.db.execute(f"{' UNION ALL '.join(holders)} LIMIT 1", given).fetchone() is not None


def _visible(namespaces: Sequence[str] | None) -> str:
    if namespaces is None:
        return f"deleted_at ISNULL AND namespace NOT GLOB '{UNSHARED_GLOB}'"
    return "deleted_at ISNULL AND +namespace IN (SELECT value FROM json_each(:namespaces))"


def listed(reader: Reader, namespaces: Sequence[str] | None = None) -> list[Listed]:
    """Every property, by name. It reads every record."""
    chosen = set_types(reader)
    counts = {table: Counter[str]() for table in HOLDERS}
    samples: dict[str, list[Any]] = defaultdict(list)
    full: set[str] = set()
    for table, column in HOLDERS.items():
        sql = f"SELECT {column} FROM {table} WHERE {column} NOTNULL AND {_visible(namespaces)} ORDER BY seq"
        for (stored,) in reader.db.execute(sql, {"namespaces": dumps(namespaces)}):
            properties = orjson.loads(stored)
            counts[table].update(properties.keys())
            for name in properties.keys() - full:
                if not is_blank(properties[name]):
                    samples[name].append(properties[name])
                    if len(samples[name]) == SAMPLE_SIZE:
                        full.add(name)
        for name in [name for name in counts[table] if is_kept_by_program(name, table)]:
            del counts[table][name]
    return [
        Listed(described(name, samples[name], chosen.get(name)), *(counts[table][name] for table in HOLDERS))
        for name in sorted(set(chosen).union(*counts.values()), key=lambda name: (by_name(name), name))
    ]


def named(reader: Reader, names: Iterable[str], namespaces: Sequence[str] | None = None) -> dict[str, Property]:
    """Just these properties. It reads only as far as it takes to infer their types and notations."""
    chosen = set_types(reader)
    samples: dict[str, list[Any]] = {name: [] for name in names}
    wanted = set(samples)
    for properties in _holding(reader, wanted, namespaces):
        for name in wanted & properties.keys():
            if not is_blank(properties[name]):
                samples[name].append(properties[name])
                if len(samples[name]) == SAMPLE_SIZE:
                    wanted.remove(name)
    return {name: described(name, sample, chosen.get(name)) for name, sample in samples.items()}


def _holding(reader: Reader, wanted: set[str], namespaces: Sequence[str] | None) -> Iterator[dict[str, Any]]:
    """The properties of the records that may have one of `wanted`, which shrinks as they are read."""
    for table, column in HOLDERS.items():
        sql = f"""
            WITH keys AS MATERIALIZED (SELECT value AS key FROM json_each(:keys))
            SELECT seq, {column} FROM {table} WHERE seq > :after AND {column} NOTNULL AND {_visible(namespaces)}
            AND EXISTS (SELECT 1 FROM keys WHERE instr({column}, keys.key)) ORDER BY seq LIMIT {SAMPLE_SIZE}
        """
        after = -1
        while wanted:
            keys = dumps([f"{dumps(name)}:" for name in wanted])
            rows = reader.db.execute(sql, {"keys": keys, "after": after, "namespaces": dumps(namespaces)}).fetchall()
            yield from (orjson.loads(stored) for _, stored in rows)
            if len(rows) < SAMPLE_SIZE:
                break
            after = rows[-1][0]
