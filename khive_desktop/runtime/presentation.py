"""Turns a canonical result into the form that a transport was asked for. Handlers never see the mode."""

from typing import Any, Literal

from khive_desktop.model.three_way import same
from khive_desktop.model.time import iso_to_micros
from khive_desktop.model.values import DEFAULT_NAMESPACE, Json, full_id

Mode = Literal["agent", "verbose", "human"]

ALWAYS_VERBOSE = frozenset(
    (
        "get",
        "link",
        "neighbors",
        "traverse",
        "query",
        "brain.feedback",
        "memory.feedback",
        "comm.delivered",
        "git.digest",
    )
)

_WHOLE_IDS = frozenset(
    ("full_id", "context_entity_id", "thread_id", "outbound_ref", "parent_id", "session_id", "project_id")
)
_KEPT_WHEN_NULL = frozenset(
    (
        *("completed_at", "deleted_at", "due_at", "read_at", "started_at", "superseded_at", "applied_at"),
        *("withdrawn_at", "reviewed_at", "parent_id", "superseded_by", "replaced_by", "next_after"),
    )
)
_SCORES = frozenset(
    (
        *("score", "rank_score", "salience", "decay_factor", "rrf_score", "similarity", "vector_similarity"),
        *("keyword_score", "cross_encoder_score", "graph_proximity_score"),
    )
)
_UNITS = (("d", 86_400), ("h", 3600), ("m", 60), ("s", 1))
_UUID_LENGTH, _SHORT_LENGTH = 36, 8


def present(verb: str, result: Any, mode: Mode, now: int) -> Any:
    """`now` is one reading of the clock, in microseconds, for a whole response. `result` is left as it is."""
    return _compact(result, now, in_properties=False) if mode == "agent" and verb not in ALWAYS_VERBOSE else result


def _compact(value: Any, now: int, *, in_properties: bool) -> Any:
    if isinstance(value, dict):
        return _compact_object(value, now, in_properties)
    if not isinstance(value, list | tuple):
        return value
    items = [_compact(item, now, in_properties=in_properties) for item in value]
    for item in () if in_properties else items:
        if isinstance(item, dict) and (age := _age(item.get("created_at"), now)):
            item["created_at_relative"] = age
    return items


def _compact_object(fields: Json, now: int, in_properties: bool) -> Json:
    is_page = not in_properties and ("next_after" in fields or "effective_limit" in fields)
    shown: Json = {}
    for name, value in fields.items():
        if name == "record" and "seq" in fields:
            shown[name] = value
        elif value is None:
            if name in _KEPT_WHEN_NULL:
                shown[name] = None
        elif isinstance(value, str):
            if in_properties or (value and (name, value) != ("namespace", DEFAULT_NAMESPACE)):
                shown[name] = value[:_SHORT_LENGTH] if _is_shortened(name, value) else value
        elif isinstance(value, dict | list | tuple):
            repeats = name == "properties" and isinstance(value, dict)
            own = _without_repeats(value, fields) if repeats else value
            compacted = _compact(own, now, in_properties=in_properties or name == "properties")
            if compacted or (is_page and isinstance(compacted, list)):
                shown[name] = compacted
        else:
            shown[name] = float(f"{value:.3g}") if name in _SCORES and isinstance(value, float) else value
    return shown


def _without_repeats(properties: Any, fields: Json) -> Json:
    return {
        name: value
        for name, value in properties.items()
        if name in _WHOLE_IDS or name not in fields or not same(value, fields[name])
    }


def _is_shortened(name: str, text: str) -> bool:
    holds_id = name in ("id", "superseded_by", "replaced_by") or name.endswith("_id")
    return holds_id and name not in _WHOLE_IDS and len(text) == _UUID_LENGTH and full_id(text) is not None


def _age(created_at: object, now: int) -> str | None:
    try:
        seconds = (now - iso_to_micros(created_at)) // 1_000_000 if isinstance(created_at, str) else -1
    except ValueError:
        return None
    unit, length = next((each for each in _UNITS if seconds >= each[1]), _UNITS[-1])
    return f"{seconds // length}{unit} ago" if seconds >= 0 else None
