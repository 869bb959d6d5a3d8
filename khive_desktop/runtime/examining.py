"""Puts written records to a hook's `validate_*` methods, and tells a fault that a step brought from an older one.

A hook only accepts or refuses. So when it refuses a record, it is also asked about the record as it was.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from khive_desktop.model.errors import InvalidInput, KhiveError
from khive_desktop.model.records import Edge, Entity, Note, to_json
from khive_desktop.model.three_way import same
from khive_desktop.model.values import Json
from khive_desktop.runtime.hooks import Fault, KindHook
from khive_desktop.store.written import Joining, Rewrite

log = logging.getLogger(__name__)

_NOTE_FIELDS = ("name", "content", "salience", "decay_factor")
_ABSENT = object()

#: A field, or `properties` and one of its keys.
_Path = tuple[str, ...]


class Questions(NamedTuple):
    """`patch` is the caller's own, if `update` wrote the note. With `as_one`, no single link is sought out to blame."""

    nodes: Sequence[Rewrite] = ()
    links: Sequence[Joining] = ()
    patch: Json | None = None
    as_one: bool = False


class _Watched(dict[str, Any]):
    """Notes the fields that are looked up in it. The last before a refusal is what the refusal is about."""

    def __init__(self, fields: Json, seen: list[_Path], within: _Path = ()) -> None:
        super().__init__(fields)
        self._seen = seen
        self._within = within

    def __getitem__(self, key: str) -> Any:
        self._seen.append((*self._within, key))
        return super().__getitem__(key)

    def __contains__(self, key: Any) -> bool:
        self._seen.append((*self._within, key))
        return super().__contains__(key)

    def get(self, key: str, default: Any = None) -> Any:
        self._seen.append((*self._within, key))
        return super().get(key, default)

    def __iter__(self) -> Iterator[str]:
        self._seen.append(self._within)
        return super().__iter__()

    def items(self) -> Any:
        self._seen.append(self._within)
        return super().items()

    def __repr__(self) -> str:
        self._seen.append(self._within)
        return super().__repr__()


def _value_at(entity: Entity, path: _Path) -> object:
    if len(path) > 1:
        return (entity.properties or {}).get(path[1], _ABSENT)
    return getattr(entity, path[0], None) if path else None


def _refusal(method: Callable[..., None], *arguments: object) -> KhiveError | None:
    try:
        method(*arguments)
    except KhiveError as error:
        return error
    except Exception as error:
        log.debug("a kind's hook failed", exc_info=True)
        return InvalidInput(f"a pack's rule could not judge this: {error!r}", hook_failed=True)
    return None


def _ask_of_entity(hook: KindHook, entity: Entity) -> tuple[KhiveError | None, _Path | None]:
    """The refusal, and the field that it is about, if the hook looked at any."""
    seen: list[_Path] = []
    fields = to_json(entity)
    if entity.properties is not None:
        fields["properties"] = _Watched(entity.properties, seen, ("properties",))
    error = _refusal(hook.validate_entity_update, _Watched(fields, seen))
    return error, seen[-1] if seen else None


def _entity_fault(hook: KindHook, before: Entity | None, after: Entity) -> KhiveError | None:
    error, about = _ask_of_entity(hook, after)
    if about is None:
        # It is not the entity that is at fault: the hook allows no edits.
        return error if before else None
    if error is None or before is None or before.kind != after.kind:
        return error
    earlier_error, earlier_about = _ask_of_entity(hook, before)
    if earlier_error is None:
        return error
    # Mending one fault uncovers the next, which is in a field that the step left alone.
    is_another = about != earlier_about and error.reason != earlier_error.reason
    return error if is_another and not same(_value_at(before, about), _value_at(after, about)) else None


def _patch_between(before: Note, after: Note) -> Json:
    """As `update` would be given it."""
    patch = {name: getattr(after, name) for name in _NOTE_FIELDS if getattr(after, name) != getattr(before, name)}
    had, has = before.properties or {}, after.properties or {}
    changed = {key: value for key, value in has.items() if not same(value, had.get(key, _ABSENT))}
    changed.pop("_merge_history", None)
    if isinstance(changed.get("tags"), list):
        patch["tags"] = changed.pop("tags")
    if changed:
        patch["properties"] = changed
    if removed := [key for key in had if key not in has and key != "_merge_history"]:
        patch["remove_properties"] = removed
    return patch


def _standing_fault(hook: KindHook, note: Note) -> KhiveError | None:
    """Why a note is refused as it stands: it can neither stay as it is, nor be made from a blank one.

    Either alone may be a rule about edits, such as that a locked note stays as it is.
    """
    blank = note._replace(name=None, content="", salience=None, decay_factor=None, properties=None)
    error = None
    for stored, patch in ((note, {}), (blank, _patch_between(blank, note))):
        seen: list[_Path] = []
        error = _refusal(hook.validate_note_update, _Watched(to_json(stored), seen), _Watched(patch, seen))
        if error is None or not seen or "hook_failed" in error.details:
            return None
    return error


def _note_fault(hook: KindHook, before: Note | None, after: Note, given: Json | None) -> KhiveError | None:
    if before is None:
        return _standing_fault(hook, after)
    patch = _patch_between(before, after) if given is None else given
    if given is None and not patch:
        return None
    error = _refusal(hook.validate_note_update, to_json(before), patch)
    return error if error and _standing_fault(hook, before) is None else None


def _specs(edges: Sequence[Edge]) -> list[Json]:
    return [{"source_id": edge.source_id, "target_id": edge.target_id, "relation": edge.relation} for edge in edges]


def _link_faults(hook: KindHook, links: Sequence[Joining], *, as_one: bool) -> list[Fault]:
    def refusal(*edges: Edge) -> KhiveError | None:
        return _refusal(hook.validate_links, _specs(edges)) if edges else None

    def was_refused(link: Joining) -> bool:
        """A merge moves an edge with the fault that it had."""
        return bool(link.before and link.before.relation == link.after.relation and refusal(link.before))

    error = refusal(*(link.after for link in links))
    edges = [link.after for link in links if not was_refused(link)] if error else []
    if len(edges) < len(links):
        error = refusal(*edges)
    if error is None:
        return []
    if as_one or len(edges) == 1:
        return [Fault(edges[0], error)]
    return [Fault(edge, own) for edge in edges if (own := refusal(edge))] or [Fault(edges[0], error)]


def examine(hook: KindHook, questions: Questions) -> list[Fault]:
    faults = _link_faults(hook, questions.links, as_one=questions.as_one)
    for before, after in questions.nodes:
        if isinstance(after, Entity):
            error = _entity_fault(hook, before if isinstance(before, Entity) else None, after)
        else:
            error = _note_fault(hook, before if isinstance(before, Note) else None, after, questions.patch)
        if error:
            faults.append(Fault(after, error))
    return faults
