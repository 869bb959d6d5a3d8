"""The SQL of one test on one row. Whatever the user wrote goes in as a parameter."""

from typing import Any

from khive_desktop.model.query.fields import TESTABLE
from khive_desktop.model.query.pattern import TEXT_OPERATORS, Test
from khive_desktop.model.query.syntax import Value
from khive_desktop.model.substrate import Substrate
from khive_desktop.store.tables import dumps

_TEXT_TESTS = {
    "LIKE": "{} LIKE {}",
    "CONTAINS": "instr({}, {}) > 0",
    "STARTS WITH": "instr({}, {}) = 1",
}


class Parameters(dict[str, Any]):
    """Those of all the statements of one query."""

    def add(self, value: Value) -> str:
        self[name := f"p{len(self)}"] = value
        return f":{name}"

    def add_list(self, values: list[Any]) -> str:
        """To follow IN."""
        if len(values) == 1:
            return f"({self.add(values[0])})"
        return f"(SELECT value FROM json_each({self.add(dumps(values))}))"


def all_of(clauses: list[str]) -> str:
    return f"({' AND '.join(clauses)})" if clauses else "1"


def any_of(clauses: list[str]) -> str:
    return f"({' OR '.join(clauses)})" if clauses else "0"


def column_of(field: str, row: str) -> str:
    """`field` is one of those in `fields.py`. As everywhere, a note's own `properties.status` hides its row's."""
    if field == "status":
        return f"coalesce({row}.properties ->> 'status', {row}.status)"
    return f"{row}.{field}_id" if field in ("source", "target") else f"{row}.{field}"


def _types_like(value: Value) -> str:
    """Left to itself, SQL takes `true` for 1, and any text for greater than any number."""
    if isinstance(value, bool):
        return "('true', 'false')"
    return "('text')" if isinstance(value, str) else "('integer', 'real')"


def _operand(test: Test, substrate: Substrate, row: str, parameters: Parameters) -> tuple[str, str] | None:
    """The value that is tested and the name of its type, if this sort of record has it."""
    fields, keys = TESTABLE[substrate], test.keys
    if test.field not in fields:
        if not (test.or_property and "properties" in fields):
            return None
        keys = (test.field,)
    elif test.field != "properties":
        column = column_of(test.field, row)
        return column, f"typeof({column})"
    path = parameters.add("$" + "".join(f".{dumps(key)}" for key in keys))
    return f"({row}.properties ->> {path})", f"json_type({row}.properties, {path})"


def _caseless(value: str) -> str:
    # Calling Python for each row would be slow, and ASCII text does not need it.
    return f"iif(length({value}) < octet_length({value}), casefold({value}), lower({value}))"


def clause_of(test: Test, substrate: Substrate, row: str, parameters: Parameters) -> str:
    """A value that is missing or null passes no test."""
    if not (operand := _operand(test, substrate, row, parameters)):
        return "0"
    value, type_name = operand
    if test.operator == "IS NOT NULL":
        return f"{value} NOTNULL"
    if test.operator in TEXT_OPERATORS:
        sought = str(test.values[0])
        found = _TEXT_TESTS[test.operator].format(_caseless(value), parameters.add(sought.casefold()))
        if test.operator == "LIKE" and "_" in sought:
            # Folding makes two characters of some, such as ß, for which one `_` must still stand.
            found = f"({found} OR {value} LIKE {parameters.add(sought)})"
        return f"({found} AND {type_name} IN ('text', 'array', 'object'))"
    by_type: dict[str, list[Value]] = {}
    for literal in test.values:
        by_type.setdefault(_types_like(literal), []).append(literal)

    def compared(literals: list[Value]) -> str:
        if test.operator in ("=", "!=", "IN"):
            return f"{value} COLLATE NOCASE IN {parameters.add_list(literals)}"
        return f"{value} COLLATE NOCASE {test.operator} {parameters.add(literals[0])}"

    holds = any_of([f"({compared(literals)} AND {type_name} IN {types})" for types, literals in by_type.items()])
    return f"({value} NOTNULL AND NOT {holds})" if test.operator == "!=" else holds
