"""An answer as rows and columns, for the table and for a file. It knows no Qt."""

from typing import Any, NamedTuple

import orjson

from khive_desktop.formats.flat import Flat
from khive_desktop.gui.api.queries import Page
from khive_desktop.gui.state.words import value_text
from khive_desktop.model.query.fields import WHOLE, fields_of
from khive_desktop.model.query.syntax import Query
from khive_desktop.model.substrate import substrate_of

# Of a whole record, what tells a person least goes to the far right.
_LATE = ("id", "source", "target", "namespace", "created_at", "updated_at")
_EARLY = ("name", "content")


class Column(NamedTuple):
    """`slot` is that of the record which its cells are about."""

    key: str
    title: str
    slot: int


def columns_of(query: Query, page: Page) -> list[Column]:
    columns: list[Column] = []
    late: list[Column] = []
    for variable, slot, field in query.columns:
        held = sorted({substrate_of(match.at(slot)) for match in page.matches})
        for name in [field] if field else sorted(fields_of(held, WHOLE), key=lambda each: each not in _EARLY):
            column = Column(f"{variable}_{name}", f"{variable}.{name}", slot)
            if name in _LATE and not field:
                late.append(column)
            else:
                columns.append(column)
    if any(edge.hops for edge in query.edges):
        slot = query.returned[-1].slot
        columns += [Column("_depth", "depth", slot), Column("_total_weight", "total weight", slot)]
    return list(dict.fromkeys(columns + late))


def cell_text(value: Any) -> str:
    return "" if value is None else value_text(value)


def sort_key(value: Any) -> tuple[int, float, str]:
    """Numbers, then text, then what is empty."""
    if isinstance(value, int | float):
        return 0, value, ""
    if value is None:
        return 2, 0, ""
    return 1, 0, cell_text(value).casefold()


def flat(query: Query, page: Page) -> Flat:
    rows = [
        {
            key: orjson.dumps(value).decode() if isinstance(value, dict | list) else value
            for key, value in row.items()
            if value is not None
        }
        for row in page.rows
    ]
    return Flat({column.key: "string" for column in columns_of(query, page)}, rows)
