"""Checks what a query returns and is ordered by."""

from collections.abc import Sequence

from khive_desktop.model.errors import QueryError
from khive_desktop.model.query.fields import OF_PATH, OWN_WORDS, RETURNABLE, TIMES, WHOLE, fields_of
from khive_desktop.model.query.syntax import Column, Query, Written
from khive_desktop.model.query.tokens import Token, fault
from khive_desktop.model.records import shortened
from khive_desktop.model.substrate import Substrate

Slots = Sequence[tuple[Substrate, ...]]


def check_columns(query: Query, substrates: Slots) -> None:
    for written in (*query.returned, *(written for written, _ in query.ordering)):
        _check_column(query, written, substrates)
    _check_keys(query, substrates)
    for written, _ in query.ordering:
        _check_order(query, written)


def _invalid(query: Query, at: Token, cause: str) -> QueryError:
    return fault(query.text, at, "validation error", cause)


def _check_column(query: Query, written: Written, substrates: Slots) -> None:
    column = written.column
    if written.field and column.field not in (valid := fields_of(substrates[column.slot], RETURNABLE)):
        advice = f". For a property write properties.{shortened(written.field.text)}" * ("properties" in valid)
        cause = f"unknown field {shortened(written.field.value)!r}; valid: {', '.join(valid)}{advice}"
        raise _invalid(query, written.field, cause)
    if column.function not in (None, "count") and column.field is None:
        raise _invalid(query, written.at, f"{column.function} takes a field or a property, not a whole record")
    if column.function in ("sum", "avg") and column.field in TIMES:
        raise _invalid(query, written.at, f"{column.field} is a time; it has a min and a max, but no {column.function}")


def _check_keys(query: Query, substrates: Slots) -> None:
    """Two different columns under one key would hide one of them."""
    held = {name: Column("", 0, name) for name in OF_PATH if query.has_path_columns}
    for written in query.returned:
        keyed = {written.key: written.column}
        if written.is_spread:
            possible = substrates[written.column.slot]
            fields = [*fields_of(possible, WHOLE), *(OWN_WORDS[each] for each in possible if each in OWN_WORDS)]
            keyed = {column.key: column for column in (written.column._replace(field=field) for field in fields)}
        for key, column in keyed.items():
            if held.setdefault(key, column) != column:
                cause = f"two columns would be called {shortened(key)}; give this one another name with AS"
                raise _invalid(query, written.alias or written.at, cause)


def _check_order(query: Query, written: Written) -> None:
    column, returned = written.column, {each.column for each in query.returned}
    if column.is_whole:
        raise _invalid(query, written.at, f"a whole record has no order; take a field, such as {column.variable}.name")
    if column.function:
        if not any(each.function for each in returned):
            raise _invalid(query, written.at, f"to order by {shortened(column.title)}, return it too")
    elif not column.variable:
        if not query.has_path_columns:
            raise _invalid(query, written.at, f"{column.field} is only in the ungrouped rows of an edge with hops")
    elif query.is_grouped and returned.isdisjoint(_deciding(column)):
        cause = f"{shortened(column.title)} may differ among the matches that make one row; return it too"
        raise _invalid(query, written.at, cause)


def _deciding(column: Column) -> list[Column]:
    """The columns of which each settles its value."""
    record = Column(column.variable, column.slot)
    return [column, column._replace(keys=()), record, record._replace(field="id")]
