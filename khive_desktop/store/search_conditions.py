"""The conditions that a typed search can set, as SQL on a row of entities or of notes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from khive_desktop.model.pages import PAGE_PROPERTY
from khive_desktop.model.property_types import SAMPLE_SIZE, notation_of
from khive_desktop.model.readings import ALONE, Notation
from khive_desktop.model.records import Node
from khive_desktop.model.text import indexed, words_of
from khive_desktop.model.unshared import UNSHARED_GLOB
from khive_desktop.store import pdf_texts
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import ENTITIES, Table, dumps

_IS_PAGE_TEXT = f"""notes.properties -> '$."{PAGE_PROPERTY}"' NOTNULL"""
_TIES_OF_PAGES = f"""notes CROSS JOIN edges ON edges.source_seq = notes.seq
    WHERE edges.relation = 'annotates' AND edges.deleted_at ISNULL AND {_IS_PAGE_TEXT}"""
_MATCHING = "SELECT rowid FROM entities_text WHERE entities_text MATCH ?"


class Condition(NamedTuple):
    """It is never null, so that it can be negated."""

    sql: str
    args: Sequence[Any] = ()

    def negated(self) -> "Condition":
        return Condition(f"NOT ({self.sql})", self.args)


IS_NO_PAGE_TEXT = Condition(_IS_PAGE_TEXT).negated()


def any_of(*conditions: Condition) -> Condition:
    sql = " OR ".join(each.sql for each in conditions)
    return Condition(f"({sql})", [arg for each in conditions for arg in each.args])


def as_phrase(text: str) -> str:
    """In FTS5's syntax."""
    return f'"{" ".join(words_of(indexed(text)))}"'


def holding(table: Table[Node], expression: str) -> Condition:
    """In its own text, a PDF of its own, or its page. `expression` is FTS5's."""
    places = [f"SELECT rowid FROM {table.name}_text WHERE {table.name}_text MATCH ?", pdf_texts.HOLDERS_OF_A_MATCH]
    if table is ENTITIES:
        in_text = "notes.seq IN (SELECT rowid FROM notes_text WHERE notes_text MATCH ?)"
        places.append(f"SELECT edges.target_seq FROM {_TIES_OF_PAGES} AND {in_text} AND edges.target_seq NOTNULL")
    return Condition(f"seq IN ({' UNION ALL '.join(places)})", [expression] * len(places))


def indexed_with(expression: str) -> Condition:
    """Of an entity, by its own text alone."""
    return Condition(f"seq IN ({_MATCHING})", [expression])


def named(sought: str) -> Condition:
    return Condition("answers(name, 'text', ?)", [sought])


def with_property(table: Table[Node], keys: Sequence[str], sought: str, notation: Notation = ALONE) -> Condition:
    """`keys` are as `property_key` gives them."""
    test = f"iif(property_key(held.key) {IN_LIST}, answers(held.value, held.type, ?, ?, ?, ?), 0)"
    sql = f"EXISTS (SELECT 1 FROM json_each({table.name}.properties) AS held WHERE {test})"
    return Condition(sql, [dumps(keys), sought, *notation])


def leading_to(relations: Sequence[str], name: str) -> Condition:
    """With an edge of one of these built-in or own relations to an entity that has these words in its name."""
    words = " AND ".join(map(as_phrase, words_of(name))) or '""'
    sql = f"""seq IN (
        SELECT source_seq FROM edges CROSS JOIN entities AS far ON far.seq = target_seq
        WHERE target_seq IN ({_MATCHING}) AND edges.deleted_at ISNULL
        AND (+relation {IN_LIST} OR +own_relation {IN_LIST}) AND answers(far.name || ' ' || far.aliases, 'text', ?)
    )"""
    return Condition(sql, [f"name : ({words})", dumps(relations), dumps(relations), name])


def has_property(reader: Reader, key: str) -> bool:
    """Whether any live entity or note has it."""
    holders = (
        f"""SELECT 1 FROM {table}, json_each(properties) AS held
        WHERE deleted_at ISNULL AND property_key(held.key) = ?1"""
        for table in ("entities", "notes")
    )
    return bool(reader.db.execute(f"{' UNION ALL '.join(holders)} LIMIT 1", [key]).fetchone())


def notation_under(reader: Reader, key: str) -> Notation:
    """Of the properties that have this key."""
    holders = (
        f"""SELECT held.atom FROM {table}, json_each(properties) AS held
        WHERE deleted_at ISNULL AND namespace NOT GLOB '{UNSHARED_GLOB}' AND property_key(held.key) = ?1"""
        for table in ("entities", "notes")
    )
    sample = reader.db.execute(f"{' UNION ALL '.join(holders)} LIMIT {SAMPLE_SIZE}", [key]).fetchall()
    return notation_of(value for (value,) in sample)


def owners_of_pages(reader: Reader, seqs: Sequence[int]) -> dict[int, int]:
    """For those of the notes that are a page's text, its entity. The first tie is the page's own."""
    sql = f"SELECT notes.seq, edges.target_seq FROM {_TIES_OF_PAGES} AND notes.seq {IN_LIST} ORDER BY edges.seq DESC"
    return dict(reader.db.execute(sql, [dumps(seqs)]))
