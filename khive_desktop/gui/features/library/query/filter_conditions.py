"""Says a filter on one facet or column as a condition of GQL, or gives `None` where none can. It knows no Qt."""

from collections.abc import Callable, Collection, Iterable
from decimal import Decimal

from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.cells import Cells
from khive_desktop.gui.state.columns.conditions import EMPTY, MISFIT, ColumnFilter
from khive_desktop.gui.state.filters import KINDS, LOOSE_ENDS, RELATIONS, SUBTYPE_MARK, TAGS, UNRESOLVED, Facet, Filters
from khive_desktop.model.graph import Graph
from khive_desktop.model.pages import PLACEHOLDER_TAG
from khive_desktop.model.query.tokens import as_name, as_string
from khive_desktop.model.readings import as_date, as_number

#: All must hold.
Conditions = list[str]

_FIELDS = {keys.NAME: "name", "edge.weight": "weight", "edge.label": "properties.labels"}


def number_text(number: float) -> str:
    """GQL has no exponents."""
    return format(Decimal(repr(number)), "f")


def _any_of(ways: list[str]) -> str:
    return ways[0] if len(ways) == 1 else f"({' OR '.join(ways)})"


def one_of(value: str, texts: Iterable[str]) -> list[str]:
    literals = [as_string(text) for text in sorted(texts)]
    if len(literals) > 1:
        return [f"{value} == [{', '.join(literals)}]"]
    return [f"{value} == {literal}" for literal in literals]


def _kept_and_hidden(kept: list[str], hidden: list[str]) -> Conditions:
    return ([_any_of(kept)] if kept else []) + [f"NOT {way}" for way in hidden]


def of_facet(variable: str, filters: Filters, facet: Facet, graph: Graph) -> Conditions | None:
    kept, hidden = filters.kept(facet), filters.hidden(facet)
    if facet is KINDS or facet is RELATIONS:
        return _kept_and_hidden(*(_words(variable, values, facet, graph) for values in (kept, hidden)))
    if facet is LOOSE_ENDS and kept | hidden == {UNRESOLVED}:
        kept, hidden = (frozenset(PLACEHOLDER_TAG for _ in values) for values in (kept, hidden))
    elif facet is not TAGS:
        return None
    return _kept_and_hidden(*(_cells(f"{variable}.tags", values, one_of) for values in (kept, hidden)))


def _words(variable: str, values: Collection[str], facet: Facet, graph: Graph) -> list[str]:
    """A value is a base, or a base with a subtype or an own word."""
    field, find = ("kind", graph.vocabulary.kind) if facet is KINDS else ("relation", graph.vocabulary.relation)
    refined = [value.partition(SUBTYPE_MARK)[2] for value in values if SUBTYPE_MARK in value]
    subtypes = [text for text in refined if not find(text) or (facet is KINDS and text in graph.nodes.subtype.values)]
    own_words = [word.name for word in map(find, refined) if word]
    return [
        *one_of(f"{variable}.{field}", (value for value in values if SUBTYPE_MARK not in value)),
        *one_of(f"{variable}.{'entity_type' if facet is KINDS else 'own_relation'}", subtypes),
        *one_of(f"{variable}.own_{field}", own_words),
    ]


def _items(value: str, texts: Iterable[str]) -> list[str]:
    return [f"{as_string(text)} IN {value}" for text in sorted(texts)]


def _cells(value: str, texts: frozenset[str], holding: Callable[[str, Iterable[str]], list[str]]) -> list[str]:
    return holding(value, texts - {EMPTY}) + [f"{value} IS EMPTY"] * (EMPTY in texts)


def value_of(variable: str, key: str) -> str | None:
    """How a query names the column."""
    if name := keys.property_named(key):
        return f"{variable}.properties.{as_name(name)}"
    return f"{variable}.{_FIELDS[key]}" if key in _FIELDS else None


def of_column(value: str, wanted: ColumnFilter, cells: Cells) -> Conditions | None:
    if MISFIT in wanted.kept | wanted.hidden:
        return None
    holding = _items if cells.prop.type == "list" else one_of
    kept, hidden = (_cells(value, texts, holding) for texts in (wanted.kept, wanted.hidden))
    bounds = [
        f"{value} {operator} {literal}"
        for operator, typed in ((">=", wanted.least), ("<=", wanted.most))
        if (literal := _bound(typed, of_dates=wanted.of_dates))
    ]
    if wanted.has_range and not bounds:
        return None
    if kept and bounds:
        return _kept_and_hidden([*kept, " AND ".join(bounds)], hidden)
    return bounds + _kept_and_hidden(kept, hidden)


def _bound(typed: str, *, of_dates: bool) -> str:
    if of_dates:
        date = as_date(typed)
        return f"DATE {as_string(typed if date.second else date.text)}" if date else ""
    return "" if (number := as_number(typed)) is None else number_text(number)
