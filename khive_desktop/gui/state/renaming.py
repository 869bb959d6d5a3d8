"""What a view's table, filters and styles become when a property or an own word is renamed."""

from collections.abc import Sequence
from dataclasses import replace

from khive_desktop.gui.api.views import Rename
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.layout import Layout, Sort, Table
from khive_desktop.gui.state.filters import KINDS, RELATIONS, SUBTYPE_MARK, Filters
from khive_desktop.model.substrate import Substrate

_FACETS = {"kind": KINDS, "relation": RELATIONS}


def _new_keys(rename: Rename) -> dict[str, str]:
    """Of the columns that it concerns, by their old keys."""
    of, old, new = rename
    if of == "kind":
        return {}
    if of == "relation":
        ways = (False, True)
        return {keys.relation_key(old, is_incoming=way): keys.relation_key(new, is_incoming=way) for way in ways}
    sheet = Substrate.EDGE if of == "edge property" else Substrate.ENTITY
    return {keys.property_key(old, sheet): keys.property_key(new, sheet)}


def key_after(renames: Sequence[Rename], key: str) -> str:
    for rename in renames:
        key = _new_keys(rename).get(key, key)
    return key


def table_after(rename: Rename, table: Table) -> Table:
    new_keys = _new_keys(rename)

    def now(key: str) -> str:
        return new_keys.get(key, key)

    def followed(layout: Layout) -> Layout:
        sorts = {now(sort.key): Sort(now(sort.key), sort.descending) for sort in layout.sorts}
        widths = {now(key): width for key, width in layout.widths.items()}
        return Layout(tuple(dict.fromkeys(map(now, layout.columns))), widths, tuple(sorts.values()), now(layout.group))

    return replace(table, layouts={sheet: followed(layout) for sheet, layout in table.layouts.items()})


def filters_after(renames: Sequence[Rename], filters: Filters) -> Filters:
    for rename in renames:
        filters = _filters_after_one(rename, filters)
    return filters


def _filters_after_one(rename: Rename, filters: Filters) -> Filters:
    """A column has one filter, so one that the new name has already is not replaced."""

    def followed(values: frozenset[str]) -> frozenset[str]:
        parted = (value.partition(SUBTYPE_MARK) for value in values)
        return frozenset(base + mark + (rename.new if word == rename.old else word) for base, mark, word in parted)

    if facet := _FACETS.get(rename.of):
        filters = filters.with_facet(facet, kept=followed(filters.kept(facet)), hidden=followed(filters.hidden(facet)))
    new_keys = {old: new for old, new in _new_keys(rename).items() if new not in filters.column_keys}
    return filters.changed(columns=[replace(each, key=new_keys.get(each.key, each.key)) for each in filters.columns])
