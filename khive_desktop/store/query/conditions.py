"""The SQL of one test on one row. Whatever the user wrote goes in as a parameter."""

from typing import Any, NamedTuple

from khive_desktop.model.query.fields import OWN_WORDS, TESTABLE
from khive_desktop.model.query.pattern import TEXT_OPERATORS, Test
from khive_desktop.model.readings import Date, Notation
from khive_desktop.model.substrate import Substrate
from khive_desktop.store.tables import dumps

_TEXT_TESTS = {
    "LIKE": "{} LIKE {}",
    "CONTAINS": "instr({}, {}) > 0",
    "STARTS WITH": "instr({}, {}) = 1",
}
# Each is either true or false, even of a missing value. They are given the value, its type and the literals as JSON.
_OF_CELLS = {
    "IS NOT NULL": "{0} NOTNULL",
    "IS NOT EMPTY": "is_filled({0}, {1})",
    "==": "is_written_as({0}, {1}, {2})",
    "HAS": "has_item({0}, {1}, {2})",
}


class Parameters(dict[str, Any]):
    """Those of all the statements of one query."""

    def add(self, value: str | float) -> str:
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


def column_of(field: str, substrate: Substrate, row: str) -> str:
    """`field` is one of those in `fields.py`. As everywhere, a note's own `properties.status` hides its row's."""
    if field == "status":
        return f"coalesce({row}.properties ->> 'status', {row}.status)"
    if field == "properties" and substrate == Substrate.EDGE:
        return f"{row}.metadata"
    if field == "tags" and substrate == Substrate.NOTE:
        return f"iif(json_type({row}.properties, '$.tags') = 'array', {row}.properties -> 'tags', '[]')"
    return f"{row}.{field}_id" if field in ("source", "target") else f"{row}.{field}"


def path_of(keys: tuple[str, ...]) -> str:
    return "$" + "".join(f".{dumps(key)}" for key in keys)


class _Operand(NamedTuple):
    """The SQL of the value that is tested, and of the name of its type."""

    value: str
    type_name: str


def _operand(test: Test, substrate: Substrate, row: str, parameters: Parameters) -> _Operand | None:
    """`None` if this sort of record has no such value."""
    fields, keys = TESTABLE[substrate], test.keys
    if test.field not in fields:
        # Else `(a {name: "X"})` would look through the properties of every edge, in case a note annotates it.
        is_edge_as_node = substrate == Substrate.EDGE and test.slot % 2 == 0
        if is_edge_as_node or not (test.or_property and "properties" in fields):
            return None
        keys = (test.field,)
    elif test.field != "properties":
        column = column_of(test.field, substrate, row)
        return _Operand(column, "'array'" if test.field == "tags" else f"typeof({column})")
    properties, path = column_of("properties", substrate, row), parameters.add(path_of(keys))
    return _Operand(f"({properties} ->> {path})", f"json_type({properties}, {path})")


def property_read_by(test: Test, substrate: Substrate) -> str | None:
    """The one whose texts the test reads as numbers or dates, if any."""
    if test.operator in _OF_CELLS or not any(type(literal) in (int, float, Date) for literal in test.values):
        return None
    if test.field not in TESTABLE[substrate]:
        return test.field if test.or_property else None
    return test.keys[0] if test.field == "properties" and len(test.keys) == 1 else None


def _caseless(value: str) -> str:
    # Calling Python for each row would be slow, and ASCII text does not need it.
    return f"iif(length({value}) < octet_length({value}), casefold({value}), lower({value}))"


def clause_of(test: Test, substrate: Substrate, row: str, parameters: Parameters, notation: Notation) -> str:
    """A comparison with a value that is missing or null fails, with or without NOT."""
    operand = _operand(test, substrate, row, parameters)
    if test.operator in _OF_CELLS:
        holds = _OF_CELLS[test.operator].format(*operand, parameters.add(dumps(test.values))) if operand else "0"
        return f"({holds}) IS NOT 1" if test.is_negated else holds
    if not operand:
        return "0"
    if test.operator in TEXT_OPERATORS:
        holds = _matches_text(test, operand, parameters)
    else:
        holds = _compares(test, operand, parameters, notation)
    if test.own_words and substrate in OWN_WORDS:
        holds = any_of([holds, f"{row}.{OWN_WORDS[substrate]} IN {parameters.add_list(list(test.own_words))}"])
    return f"({operand.value} NOTNULL AND {holds} IS NOT 1)" if test.is_negated != (test.operator == "!=") else holds


def _matches_text(test: Test, operand: _Operand, parameters: Parameters) -> str:
    sought = str(test.values[0])
    found = _TEXT_TESTS[test.operator].format(_caseless(operand.value), parameters.add(sought.casefold()))
    if test.operator == "LIKE" and "_" in sought:
        # Folding makes two characters of some, such as ß, for which one `_` must still stand.
        found = f"({found} OR {operand.value} LIKE {parameters.add(sought)})"
    return f"({found} AND {operand.type_name} IN ('text', 'array', 'object'))"


def _compares(test: Test, operand: _Operand, parameters: Parameters, notation: Notation) -> str:
    """The literal says how the value is read. SQL would take `true` for 1, and text for more than any number."""
    value, type_name = operand
    is_equality = test.operator in ("=", "!=", "IN")

    def compared(read: str, literals: list[Any]) -> str:
        if is_equality:
            return f"{read} IN {parameters.add_list(literals)}"
        return f"{read} {test.operator} {parameters.add(literals[0])}"

    def of_type(*types: type) -> list[Any]:
        return [literal for literal in test.values if type(literal) in types]

    clauses = []
    if texts := of_type(str):
        clauses.append(f"({compared(f'{value} COLLATE NOCASE', texts)} AND {type_name} = 'text')")
    if numbers := of_type(int, float):
        stored = f"iif({type_name} IN ('integer', 'real'), {value}, NULL)"
        read = f"iif({type_name} = 'text', as_number({value}, {parameters.add(notation.decimal)}), {stored})"
        clauses.append(compared(read, numbers))
    if truths := of_type(bool):
        read = f"CASE {type_name} WHEN 'text' THEN as_truth({value}) WHEN 'true' THEN 1 WHEN 'false' THEN 0 END"
        clauses.append(compared(read, truths))
    if dates := of_type(Date):
        clauses.append(_compares_dates("=" if is_equality else test.operator, operand, dates, parameters, notation))
    return any_of(clauses)


def _compares_dates(
    operator: str, operand: _Operand, dates: list[Date], parameters: Parameters, notation: Notation
) -> str:
    """A literal is the whole of its year, month or day, and a value the moment at which it starts."""
    start = f"date_start({operand.value}, {operand.type_name}, {', '.join(map(parameters.add, notation))})"
    if operator == "=":
        periods = parameters.add(dumps([(date.start, date.end) for date in dates]))
        is_within = f"{start} >= period.value ->> 0 AND {start} < period.value ->> 1"
        return f"EXISTS (SELECT 1 FROM json_each({periods}) period WHERE {is_within})"
    bound = dates[0].start if operator in (">=", "<") else dates[0].end
    return f"{start} {'<' if '<' in operator else '>='} {parameters.add(bound)}"
