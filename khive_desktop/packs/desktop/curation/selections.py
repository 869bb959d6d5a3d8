"""Verbs that act on a person's selection as one step: `desktop.tag` and `desktop.delete`."""

from collections.abc import Iterator
from functools import partial

from pydantic import Field

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Entity, GraphRecord, Node, counted, quoted, tags_of
from khive_desktop.model.values import Json, check_not_blank
from khive_desktop.packs.desktop.long_work import CHILD_FROM_ROWS
from khive_desktop.packs.kg.delete import delete_record, highlights_first
from khive_desktop.packs.kg.kinds import refuse_page_text
from khive_desktop.packs.kg.update import save_edit
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store.reader import GRAPH_TABLES
from khive_desktop.store.transaction import Transaction


class SelectionParams(Params):
    ids: list[str] = Field(min_length=1)
    """The records."""


class TagParams(SelectionParams):
    add: list[str] = Field(default_factory=list)
    """Tags to add."""
    remove: list[str] = Field(default_factory=list)
    """Tags to remove."""


def _each(tx: Transaction, ids: list[str], stage: str) -> Iterator[GraphRecord]:
    distinct = list(dict.fromkeys(ids))
    for done, reference in enumerate(distinct):
        if done % 1000 == 0:
            tx.progress(stage, done / len(distinct))
        record = tx.find_live(reference, GRAPH_TABLES)
        refuse_page_text(record)
        yield record


def _tag(tx: Transaction, params: TagParams) -> Json:
    changed = 0
    action = "Tag" if params.add else "Untag"
    for record in _each(tx, params.ids, "Tagging"):
        if not isinstance(record, Node):
            raise InvalidInput("an edge has no tags", field="ids")
        had = tags_of(record)
        gained = [tag for tag in dict.fromkeys(params.add) if tag not in had]
        tags = [tag for tag in (*had, *gained) if tag not in params.remove]
        if tags != had:
            changed += 1
            with tx.part(f"{action} {quoted(record)}"):
                if isinstance(record, Entity):
                    save_edit(tx, record, record._replace(tags=tags))
                else:
                    save_edit(tx, record, record._replace(properties=(record.properties or {}) | {"tags": tags}))
    tx.name = f"{action} {counted(changed, 'record')}"
    return {"changed": changed}


@verb("desktop.tag", "Declaration")
async def tag(call: Call, params: TagParams) -> Json:
    """Adds and removes tags on many entities and notes."""
    for each in params.add:
        check_not_blank(each, "add")
    return await call.write(partial(_tag, params=params), in_child=len(params.ids) >= CHILD_FROM_ROWS)


def _delete(tx: Transaction, ids: list[str]) -> Json:
    deleted = 0
    for record in _each(tx, highlights_first(tx, ids), "Deleting"):
        with tx.part():
            delete_record(tx, record)
        deleted += 1
    if deleted > 1:
        tx.name = f"Delete {counted(deleted, 'record')}"
    return {"deleted": deleted}


@verb("desktop.delete", "Declaration")
async def delete_many(call: Call, params: SelectionParams) -> Json:
    """Deletes many entities, notes and edges. `restore` or an undo brings them back."""
    return await call.write(partial(_delete, ids=params.ids), in_child=len(params.ids) >= CHILD_FROM_ROWS)
