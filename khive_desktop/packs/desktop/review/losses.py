"""What of the owner's a change would remove. A value that is only added to is not lost, and a name stays an alias."""

from collections.abc import Iterator
from typing import Any

from khive_desktop.model.merging import merged_entity
from khive_desktop.model.records import Edge, Entity, shortened
from khive_desktop.model.three_way import same
from khive_desktop.model.values import Json


def _keeps(new: Any, old: Any) -> bool:
    if old in (None, "", [], {}) or same(old, new):
        return True
    if isinstance(old, dict):
        return isinstance(new, dict) and all(_keeps(new.get(key), value) for key, value in old.items())
    if isinstance(new, list):
        return all(item in new for item in (old if isinstance(old, list) else [old]))
    return False


def _holds(whole: Any, value: Any) -> bool:
    inner = whole.values() if isinstance(whole, dict) else whole if isinstance(whole, list) else ()
    return _keeps(whole, value) or any(_holds(each, value) for each in inner)


def by_patch(entity: Entity, patch: Json) -> Iterator[str]:
    if patch.get("tags") is not None:
        yield from (f"the tag “{shortened(tag)}”" for tag in entity.tags if tag not in patch["tags"])
    if "description" in patch and (entity.description or "").strip() not in (patch["description"] or ""):
        yield "the description"
    for key, value in (patch.get("properties") or {}).items():
        if not _keeps(value, (entity.properties or {}).get(key)):
            yield f"the value of “{shortened(key)}”"


def by_merge(into: Entity, duplicate: Entity) -> Iterator[str]:
    merged = merged_entity(into, duplicate, "prefer_into", "append").properties or {}
    # A losing value may be kept beside the winner, under a key that neither had.
    beside = [value for key, value in merged.items() if not same(value, (into.properties or {}).get(key))]
    for key, value in (duplicate.properties or {}).items():
        if key != "source_id" and not _keeps(merged.get(key), value) and not _holds(beside, value):
            yield f"one of the two values of “{shortened(key)}”"


def by_relinking(edge: Edge, weight: float | None) -> Iterator[str]:
    if edge.weight != (1.0 if weight is None else weight):
        yield f"the weight {edge.weight:g}"
    if edge.metadata:
        yield "the labels and properties"
