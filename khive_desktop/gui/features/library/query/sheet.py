"""An answer as rows and columns, for the table and for a file. It knows no Qt."""

from typing import Any, NamedTuple

import orjson

from khive_desktop.formats.flat import Flat
from khive_desktop.gui.api.queries import Page
from khive_desktop.gui.state.words import value_text
from khive_desktop.model.query.fields import OF_PATH, OWN_WORDS, WHOLE, fields_of
from khive_desktop.model.query.syntax import Column, Query
from khive_desktop.model.substrate import substrate_of

# Of a whole record, what tells a person least goes to the far right.
_LATE = ("id", "source", "target", "namespace", "created_at", "updated_at")
_EARLY = ("name", "content")
_NAMING = (None, "id", "name")


class Heading(NamedTuple):
    """`slot` is that of the record which each of its cells is about. A cell of a group may be about many."""

    key: str
    title: str
    column: Column
    slot: int | None


def headings_of(query: Query, page: Page) -> list[Heading]:
    plain = [each.column for each in query.returned if not each.column.function]
    single = {column.slot for column in plain if not query.is_grouped or column.field in _NAMING}
    headings: list[Heading] = []
    late: list[Heading] = []
    for written in query.returned:
        column = written.column
        slot = column.slot if column.slot in single and not column.function else None
        if not written.is_spread:
            headings.append(Heading(written.key, written.key if written.alias else _title(column), column, slot))
            continue
        for part in _parts_of(column, page):
            (late if part.field in _LATE else headings).append(Heading(part.key, part.title, part, slot))
    if query.has_path_columns:
        slot = plain[-1].slot
        headings += [Heading(name, name[1:].replace("_", " "), Column("", 0, name), slot) for name in OF_PATH]
    return list(dict.fromkeys(headings + late))


def _title(column: Column) -> str:
    return column.title.replace(".properties.", ".", 1)


def _parts_of(whole: Column, page: Page) -> list[Column]:
    held = sorted({substrate_of(match.at(whole.slot)) for match in page.matches})
    parts = [whole._replace(field=name) for name in sorted(fields_of(held, WHOLE), key=lambda each: each not in _EARLY)]
    own_words = (whole._replace(field=name) for name in OWN_WORDS.values())
    return parts + [part for part in own_words if any(part.key in row for row in page.rows)]


def cell_text(value: Any) -> str:
    return "" if value is None else value_text(value)


def flat(query: Query, page: Page) -> Flat:
    columns = {heading.key: "string" for heading in headings_of(query, page)}
    rows = [
        {
            key: orjson.dumps(value).decode() if isinstance(value, dict | list) else value
            for key, value in row.items()
            if value is not None and key in columns
        }
        for row in page.rows
    ]
    return Flat(columns, rows)
