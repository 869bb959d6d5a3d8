"""What the facets and their values are called. It knows no Qt."""

from typing import NamedTuple

from khive_desktop.gui.state.columns.conditions import EMPTY, MISFIT
from khive_desktop.gui.state.filters import (
    FOLDERS,
    KINDS,
    LOOSE_ENDS,
    RELATIONS,
    SUBTYPE_MARK,
    TAGS,
    UNLINKED,
    UNRESOLVED,
    AnyFacet,
    ColumnFacet,
    folder_words,
)
from khive_desktop.model.records import relation_words


class Wording(NamedTuple):
    """`prefix` goes before a value on a chip, where the value alone would not say what it is."""

    noun: str
    icon: str
    prefix: str = ""

    @property
    def heading(self) -> str:
        return f"{self.noun.capitalize()}s"


WORDINGS = {
    KINDS: Wording("kind", "shape-outline"),
    LOOSE_ENDS: Wording("loose end", "link-variant-off"),
    FOLDERS: Wording("subfolder", "folder-outline", prefix="folder "),
    TAGS: Wording("tag", "tag-outline", prefix="tag "),
    RELATIONS: Wording("relation", "arrow-right-thin", prefix="relation "),
}
_LOOSE_END_WORDS = {UNRESOLVED: "unresolved links", UNLINKED: "orphans"}


def value_words(facet: AnyFacet, value: str) -> str:
    if isinstance(facet, ColumnFacet):
        return {EMPTY: "(empty)", MISFIT: "(does not fit the type)"}.get(value, value)
    if value == EMPTY:
        return "(none)"
    if facet in (KINDS, RELATIONS):
        kind, _, subtype = value.partition(SUBTYPE_MARK)
        return relation_words(subtype or kind)
    if facet is LOOSE_ENDS:
        return _LOOSE_END_WORDS.get(value, value)
    if facet is FOLDERS:
        return folder_words(value)
    return value


def range_words(least: str, most: str) -> str:
    if least and most:
        return least if least == most else f"{least} to {most}"
    return f"from {least}" if least else f"up to {most}"


def weight_words(least: float) -> str:
    return f"at least {least:g}" if least else "any"
