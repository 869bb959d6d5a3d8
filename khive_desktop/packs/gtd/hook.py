"""Keeps a task's note well formed, whichever verb writes it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.other_values import without_other_values
from khive_desktop.model.records import Edge, Node, Note
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.three_way import same
from khive_desktop.model.values import Json, check_not_blank, full_id
from khive_desktop.packs.gtd.cycles import cycles_in
from khive_desktop.packs.gtd.dependencies import DEPENDS_ON, checked_dependencies, followed
from khive_desktop.packs.gtd.mirroring import mirror_in_edges, mirror_in_property
from khive_desktop.packs.gtd.reading import tasks_about, tasks_waiting_for
from khive_desktop.packs.gtd.task import (
    DEFAULT_PRIORITY,
    DEFAULT_STATUS,
    FINAL,
    OPEN,
    SALIENCE,
    TASK,
    Task,
    parse_due,
    parse_priority,
    parse_status,
)
from khive_desktop.packs.kg.create import refuse_foreign_to
from khive_desktop.runtime.hooks import Fault, KindHook
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.runtime.settings import RuntimeSettings
from khive_desktop.store.merges import survivor_id
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.written import Written

_LIFECYCLE = ("status", "completed_at", "transition_history")
_DERIVED = ("blocked_by", "dependency_state", "actionable")
_OPTIONAL = ("description", "assignee", "due", DEPENDS_ON, "context_entity_id")
_ARGUMENTS = ("status", "priority", *_OPTIONAL)


def _refuse_kept(names: set[str], kept: Sequence[str]) -> None:
    for name in filter(names.__contains__, kept):
        how = "is worked out from what it depends on" if name in _DERIVED else "changes only when the task is moved"
        way = "" if name in _DERIVED else ": use the Tasks tab, gtd.transition or gtd.complete"
        raise InvalidInput(f"a task's {name} {how}{way}", field="properties")


def _refuse_two_texts(content: object, description: object) -> None:
    if None not in (content, description) and content != description:
        raise InvalidInput("a task's content is its description, and the two given differ", field="content")


def _starting_status(properties: Mapping[str, Any]) -> str:
    _refuse_kept(set(properties) - {"status"}, (*_LIFECYCLE, *_DERIVED))
    status = DEFAULT_STATUS if properties.get("status") is None else parse_status(properties["status"])
    if status in FINAL:
        raise InvalidInput(f"a task cannot start as {status}; valid: {', '.join(OPEN)}", field="status")
    return status


def _checked_value(reader: Reader, settings: RuntimeSettings, name: str, value: Any) -> str:
    if name == "due":
        return parse_due(value, settings.timezone).isoformat()
    if not isinstance(value, str):
        raise InvalidInput(f"a task's {name} must be text", field=name)
    if name != "context_entity_id":
        return value
    if whole := full_id(value):
        return survivor_id(reader, whole)
    raise InvalidInput(f"context_entity_id must be a full UUID, not {value!r}", field=name)


def _description(task: Task, was: Task | None, title: str) -> str | None:
    """Whichever of the description and the content has been given or edited leads."""
    text = task.description
    if text == (was and was.description):
        content = task.note.content
        is_stale_title = was is not None and content == was.note.content == was.title and text is None
        text = None if is_stale_title or (content == title and text != title) else content
    return text if text and text.strip() else None


def _with_texts(note: Note, was: Task | None) -> Note:
    task = Task(note)
    title = check_not_blank(task.title, "title").strip()
    properties = {name: value for name, value in task.properties.items() if name != "description"}
    if description := _description(task, was, title):
        properties["description"] = description
    return note._replace(name=title, content=description or title, properties=properties)


def _with_lifecycle_of(task: Task, properties: Json) -> Json:
    """A merge may have brought the other task's."""
    had = task.properties
    kept = {name: value for name, value in properties.items() if name not in _LIFECYCLE or name in had}
    return kept | {name: had[name] for name in _LIFECYCLE if name in had}


def _save_property(tx: Transaction, task: Task, name: str, value: object) -> None:
    tx.save(task.note, task.note._replace(properties=task.properties | {name: value}))


class TaskHook(KindHook):
    async def prepare_create(self, runtime: Runtime, args: Json) -> None:
        title, name = args.pop("title", None), args.get("name")
        if None not in (title, name) and title != name:
            raise InvalidInput("a task's title is its name, and the two given differ", field="title")
        if not isinstance(title := name if title is None else title, str):
            raise InvalidInput("a task needs a title", field="title")
        properties = {} if args.get("properties") is None else args["properties"]
        if not isinstance(properties, dict):
            raise InvalidInput("properties must be an object", field="properties")
        properties |= {name: value for name in _ARGUMENTS if (value := args.pop(name, None)) is not None}
        _refuse_two_texts(args.get("content"), properties.get("description"))
        content = title if args.get("content") is None else args["content"]
        args.update(name=check_not_blank(title, "title"), content=content, properties=properties)
        refuse_foreign_to(Substrate.NOTE, args)

    def validate_proposal_note(self, draft: Mapping[str, Any]) -> None:
        properties = draft.get("properties") or {}
        _starting_status(properties)
        parse_priority(properties.get("priority") or DEFAULT_PRIORITY)
        _refuse_two_texts(draft["content"], properties.get("description"))

    def normalize_note_update(self, note: Json, patch: Json) -> None:
        """These hold for `update` alone: it is other verbs that move a task."""
        properties = patch.get("properties") or {}
        _refuse_kept({*properties, *(patch.get("remove_properties") or ())}, (*_LIFECYCLE, *_DERIVED))
        if "name" in patch and not (patch["name"] or "").strip():
            raise InvalidInput("a task needs a title", field="name")
        if "description" in properties:
            _refuse_two_texts(patch.get("content"), properties["description"] or patch.get("name", note["name"]))

    def settle_note(self, reader: Reader, settings: RuntimeSettings, note: Note, stored: Note | None) -> Note:
        task, was = Task(note), stored and Task(stored)
        had = was.properties if was else {}
        properties = {
            name: value for name, value in task.properties.items() if value is not None or name not in _ARGUMENTS
        }
        changed = {name for name, value in properties.items() if name not in had or not same(value, had[name])}
        if was is None:
            properties["status"] = _starting_status(properties)
        else:
            properties = _with_lifecycle_of(was, properties)
        if "priority" in changed or "priority" not in properties:
            properties["priority"] = parse_priority(properties.get("priority", DEFAULT_PRIORITY))
            note = note._replace(salience=SALIENCE[properties["priority"]])
        for name in filter(changed.__contains__, _OPTIONAL):
            if name == DEPENDS_ON:
                properties[name] = checked_dependencies(reader, note, properties[name], was.depends_on if was else [])
            else:
                properties[name] = _checked_value(reader, settings, name, properties[name])
        return _with_texts(note._replace(properties=properties), was)

    def note_written(self, tx: Transaction, note: Note, stored: Note | None) -> None:
        name = tx.name if stored else f"Add {Task(note).quoted}"
        mirror_in_edges(tx, Task(note), stored and Task(stored))
        tx.name = name

    def edge_written(self, tx: Transaction, edge: Edge | None, stored: Edge | None) -> None:
        mirror_in_property(tx, edge, stored)

    def merged_note(self, reader: Reader, merged: Note, into: Note, duplicate: Note) -> Note:
        """It waits for all that either did, but for the two themselves."""
        was = Task(into)
        properties = _with_lifecycle_of(was, Task(merged).properties)
        properties = without_other_values(properties, ("transition_history", "description", DEPENDS_ON))
        if DEPENDS_ON in properties:
            awaited = followed([*was.depends_on, *Task(duplicate).depends_on], {duplicate.id: into.id}, into.id)
            properties[DEPENDS_ON] = [each for each in awaited if each != into.id]
        # It is the content that has been merged, and the description follows it.
        properties["description"] = was.description
        merged = merged._replace(properties=properties, salience=SALIENCE[Task(merged).priority])
        return _with_texts(merged, was)

    def follow_merge(self, tx: Transaction, gone: Node, survivor: Node) -> None:
        for task in tasks_about(tx, [gone.id]):
            _save_property(tx, task, "context_entity_id", survivor.id)
        for task in tasks_waiting_for(tx, gone.id) if gone.kind == TASK else ():
            _save_property(tx, task, DEPENDS_ON, followed(task.depends_on, {gone.id: survivor.id}, task.note.id))

    def faults(self, written: Written) -> Iterable[Fault]:
        return cycles_in(written)
