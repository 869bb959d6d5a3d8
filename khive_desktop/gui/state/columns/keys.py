"""The texts by which views name columns. Those of edges start with `edge.`; the rest are of entities and notes."""

from khive_desktop.model.substrate import Substrate

NAME = "name"
KIND = "kind"
TAGS = "tags"
AUTHORS = "authors"
CITATION = "citation"
RELATION = "edge.relation"
#: Whether the search finds a record, and where in it.
SEARCH = "search"
PASSAGE = "passage"
COMMUNITY = "measure.community"

_EDGE = "edge."
_PROPERTY = "properties."


def is_of_edges(key: str) -> bool:
    return key.startswith(_EDGE)


def property_key(name: str, substrate: Substrate = Substrate.ENTITY) -> str:
    return (_EDGE if substrate == Substrate.EDGE else "") + _PROPERTY + name


def relation_key(word: str, *, is_incoming: bool) -> str:
    return f"in.{word}" if is_incoming else f"out.{word}"


def measure_key(name: str) -> str:
    return f"measure.{name}"


def plain(key: str) -> str:
    """As the verbs name the column."""
    return key.removeprefix(_EDGE)


def property_named(key: str) -> str | None:
    return plain(key).removeprefix(_PROPERTY) if plain(key).startswith(_PROPERTY) else None
