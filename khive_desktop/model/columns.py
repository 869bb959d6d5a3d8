"""A column of records: one of their own fields, or one of their properties."""

import operator
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar, cast

import orjson

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.merging import CITATION_KEY, tidy_aliases
from khive_desktop.model.records import Edge, Entity, GraphRecord, Note, shortened, tags_of
from khive_desktop.model.values import Json, check_not_blank, check_properties, name_key
from khive_desktop.model.weights import typed_weight, weight_of, with_weight

G = TypeVar("G", bound=GraphRecord)

FIELDS = ("name", "description", "tags", "content", "weight")
_VENUES = ("venue", "journal", "journaltitle", "booktitle", "container-title")
_PROPERTY = "properties."
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?")
_BETWEEN_TAGS = re.compile("[,;\n]")


def as_text(value: Any) -> str:
    """A list is written as its items."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        return "; ".join(map(as_text, value))
    return "" if value is None else orjson.dumps(value).decode()


def texts_in(value: Any) -> Iterator[str]:
    """The value, or each item of a list. What is blank, or an object, gives none."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from texts_in(item)
    elif not isinstance(value, dict) and (text := as_text(value)).strip():
        yield text


def with_texts_changed(value: Any, change: Callable[[str], str]) -> Any:
    """The value itself if no text in it changes, and `None` if none is left. A number stays one where it can."""
    if isinstance(value, list):
        items = [with_texts_changed(item, change) for item in value]
        if all(map(operator.is_, items, value)):
            return value
        # Items that have become the same are one.
        return list({as_text(item): item for item in items if item is not None}.values()) or None
    if value is None or isinstance(value, dict | bool):
        return value
    text = as_text(value)
    if (changed := change(text)) == text:
        return value
    if (
        not isinstance(value, str)
        and _NUMBER.fullmatch(changed)
        and as_text(number := orjson.loads(changed)) == changed
    ):
        return number
    return changed or None


class Column(NamedTuple):
    title: str
    is_property: bool = True

    @classmethod
    def named(cls, reference: str, field: str = "column") -> "Column":
        """`properties.name` is the property, and `name` the record's own. Other properties need no prefix."""
        if reference in FIELDS:
            return cls(reference, is_property=False)
        key = check_not_blank(reference.removeprefix(_PROPERTY), field)
        check_properties({key: None}, field)
        return cls(key)

    @property
    def reference(self) -> str:
        return _PROPERTY + self.title if self.is_property else self.title

    @property
    def quoted(self) -> str:
        return f"“{shortened(self.title)}”"

    def read(self, record: GraphRecord) -> Any:
        if self.is_property:
            return properties_of(record).get(self.title)
        if self.title == "tags" and not isinstance(record, Edge):
            return tags_of(record)
        if self.title == "weight" and isinstance(record, Edge):
            return weight_of(record)
        return getattr(record, self.title, None)

    def written(self, record: G, value: Any) -> G:
        """`None` clears the cell. A value that this record cannot take is refused."""
        if self.is_property:
            return _with_property(record, self.title, value)
        if self.title == "tags" and not isinstance(record, Edge):
            listed = [tag.strip() for tag in _BETWEEN_TAGS.split(value)] if isinstance(value, str) else value
            value = list(dict.fromkeys(texts_in(listed)))
            if isinstance(record, Note):
                return _with_property(record, "tags", value or None)
        elif self.title not in record._fields:
            raise InvalidInput(f"it has no {self.title}")
        elif self.title == "weight" and isinstance(record, Edge):
            return cast(G, with_weight(record, typed_weight(as_text(value))))
        elif self.title == "name" and isinstance(record, Entity):
            return cast(G, _renamed(record, as_text(value)))
        elif self.title == "content" and not as_text(value).strip():
            raise InvalidInput("it would be left without a text")
        else:
            value = as_text(value) or None
        return _replaced(record, self.title, value)


def properties_of(record: GraphRecord) -> Json:
    return (record.metadata if isinstance(record, Edge) else record.properties) or {}


def with_properties(record: G, properties: Json) -> G:
    return _replaced(record, "metadata" if isinstance(record, Edge) else "properties", properties or None)


def _replaced(record: G, field: str, value: Any) -> G:
    return cast(G, record._replace(**{field: value}))


def _with_property(record: G, key: str, value: Any) -> G:
    held = properties_of(record)
    if value is not None:
        return with_properties(record, held | dict.fromkeys([key, *_copies(held, key, value)], value))
    return (
        with_properties(record, {name: each for name, each in held.items() if name != key}) if key in held else record
    )


def _copies(held: Json, key: str, value: Any) -> list[str]:
    """A reference's `venue` repeats its journal or book. One is shown and the other exported, so both change."""
    if key not in _VENUES or CITATION_KEY not in held or key not in held or not isinstance(value, str):
        return []
    return [other for other in _VENUES if "venue" in (key, other) and held.get(other) == held[key]]


def _renamed(entity: Entity, name: str) -> Entity:
    """The old name stays as an alias, so that links still find it, unless only its case or spacing differed."""
    if not name.strip():
        raise InvalidInput("it would be left without a name")
    if name == entity.name:
        return entity
    is_respelt = name_key(name).split() == name_key(entity.name).split()
    former = [] if is_respelt else [{"alias": entity.name, "origin": "rename"}]
    return entity._replace(name=name, aliases=tidy_aliases(name, [*entity.aliases, *former]))
