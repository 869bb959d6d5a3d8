"""The values that can be filtered by, each counted within the other filters. It knows no Qt."""

from typing import NamedTuple

from khive_desktop.gui.features.filters.wording import WORDINGS, value_words
from khive_desktop.gui.state.columns.conditions import EMPTY
from khive_desktop.gui.state.filters import (
    FACETS,
    KINDS,
    NO_COLUMNS,
    RELATIONS,
    SUBTYPE_MARK,
    TAGS,
    Facet,
    Filters,
    Ready,
    held_counts,
)
from khive_desktop.model.graph import Graph
from khive_desktop.model.pages import PLACEHOLDER_TAG
from khive_desktop.model.text import folded

# How many of the commonest tags are listed before the records that have none.
_BEFORE_NONE = 5


class Options(NamedTuple):
    """Of one facet. `counts` is in the order of the list, and `searched` has the folded words of each value."""

    counts: dict[str, int]
    searched: dict[str, str]

    def narrowed(self, sought: str, *, limit: int, chosen: frozenset[str]) -> tuple[list[str], int]:
        """The values to list, and how many more match. What is chosen, or sought in full, is listed however rare."""
        listed: list[str] = []
        rest = 0
        for value, words in self.searched.items():
            if sought not in words:
                continue
            if len(listed) < limit or value in chosen or words == sought:
                listed.append(value)
            else:
                rest += 1
        return listed, rest


def options_of(graph: Graph, filters: Filters, ready: Ready = NO_COLUMNS) -> dict[Facet, Options]:
    return {facet: _options(graph, filters, ready, facet) for facet in FACETS}


def sought_in(facet: Facet, typed: str) -> str:
    """What was typed, folded. It may start as a chip does, so that "tag moss" finds the tag and not the folder."""
    sought = folded(typed).strip()
    wording = WORDINGS[facet]
    for name in (wording.noun, wording.prefix.strip()):
        if name and sought.startswith(f"{name} "):
            return sought.removeprefix(name).strip()
    return sought


def _options(graph: Graph, filters: Filters, ready: Ready, facet: Facet) -> Options:
    """What is kept of a facet does not lessen its own counts, since keeping another value adds to it."""
    held = facet.held(graph)
    kept = filters.kept(facet)
    hidden = filters.hidden(facet)
    counts = held_counts(held[filters.without(facet, kept).passing(graph, ready, of_edges=facet.is_of_edges)])
    if hidden:
        without = filters.without(facet, kept | hidden)
        unhidden = held_counts(held[without.passing(graph, ready, of_edges=facet.is_of_edges)])
        counts |= {value: unhidden.get(value, 0) for value in hidden}
    if facet is TAGS:
        counts.pop(PLACEHOLDER_TAG, None)
    for value in kept:
        counts.setdefault(value, 0)
    order = sorted(counts)
    order.sort(key=counts.__getitem__, reverse=True)
    if EMPTY in counts:
        order.remove(EMPTY)
        order.insert(min(len(order), _BEFORE_NONE), EMPTY)
    if facet in (KINDS, RELATIONS):
        order = _with_subtypes_under_kinds(order)
    return Options(
        counts={value: counts[value] for value in order},
        searched={value: folded(value_words(facet, value)) for value in order},
    )


def _with_subtypes_under_kinds(values: list[str]) -> list[str]:
    families: dict[str, list[str]] = {}
    for value in values:
        families.setdefault(value.partition(SUBTYPE_MARK)[0], []).append(value)
    return [value for family in families.values() for value in sorted(family, key=lambda each: SUBTYPE_MARK in each)]
