"""What the facets and their values are called. It knows no Qt."""

from typing import NamedTuple

from khive_desktop.gui.state.columns.conditions import EMPTY
from khive_desktop.gui.state.filters import (
    FOLDERS,
    KINDS,
    LOOSE_ENDS,
    RELATIONS,
    SUBTYPE_MARK,
    TAGS,
    UNLINKED,
    UNRESOLVED,
    Facet,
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


def value_words(facet: Facet, value: str) -> str:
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


def weight_words(least: float) -> str:
    return f"at least {least:g}" if least else "any"
