"""Verbs that act on a person's selection as one step: `desktop.merge`, `desktop.tag` and `desktop.delete`."""

from collections.abc import Iterator
from functools import partial

from pydantic import Field

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.merging import failed_guard, tidy_aliases
from khive_desktop.model.records import Entity, GraphRecord, Node, Note, counted, quoted, tags_of, to_json
from khive_desktop.model.values import Json, check_not_blank, check_properties
from khive_desktop.packs.desktop.history import APART_FROM_ROWS
from khive_desktop.packs.kg.delete import delete_record
from khive_desktop.packs.kg.merge import MergeParams, merge_pair
from khive_desktop.packs.kg.update import save_edit
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store.reader import GRAPH_TABLES
from khive_desktop.store.tables import ENTITIES, NOTES, Table
from khive_desktop.store.transaction import Transaction

_NODE_TABLES: tuple[Table[Node], ...] = (ENTITIES, NOTES)


class MergeManyParams(Params):
    into_id: str
    """The survivor."""
    from_ids: list[str] = Field(min_length=1, max_length=1000)
    """The entities or notes to fold into it."""
    name: str | None = None
    """The name to end with. An entity keeps the others as aliases."""
    text: str | None = None
    """The description or content to end with; by default, all of theirs."""
    properties: Json | None = None
    """The values to end with, for keys on which the members differ; by default, the survivor's."""
    dry_run: bool = False
    """Says what would happen, and writes nothing."""


def _with_choices(merged: Node, params: MergeManyParams) -> Node:
    if params.properties:
        check_properties(params.properties)
        merged = merged._replace(properties=(merged.properties or {}) | params.properties)
    if isinstance(merged, Note):
        content = merged.content if params.text is None else check_not_blank(params.text, "text")
        return merged._replace(name=params.name or merged.name, content=content)
    name = merged.name if params.name is None else check_not_blank(params.name, "name")
    return merged._replace(
        name=name,
        aliases=tidy_aliases(name, [*merged.aliases, {"alias": merged.name, "origin": "merge"}]),
        description=merged.description if params.text is None else params.text or None,
    )


@verb("desktop.merge", "Declaration")
async def merge_many(call: Call, params: MergeManyParams) -> Json:
    """Merges any number of records, with a choice for each field. A guard that fails is a caution, not a refusal."""

    def run(tx: Transaction) -> Json:
        into = tx.find_live(params.into_id, _NODE_TABLES)
        others = [tx.find_live(other, _NODE_TABLES) for other in params.from_ids]
        kind = "entity" if isinstance(into, Entity) else "note"
        guards = [failed_guard(into, o) for o in others if isinstance(into, Entity) and isinstance(o, Entity)]
        with tx.savepoint(keep=not params.dry_run):
            pairs = (MergeParams(into_id=into.id, from_id=other.id, kind=kind, force=True) for other in others)
            merges = [merge_pair(tx, call.runtime.ontology, pair, fold_edges=True) for pair in pairs]
            merged = tx.find(into.id, _NODE_TABLES)
            merged = tx.save(merged, _with_choices(merged, params))
        noun = "person" if into.kind == "person" else kind
        tx.name = f"Merge {counted(len(others) + 1, noun)} into {quoted(merged)}"
        folded = sum(len(merge["edge_conflict_preimages"]) for merge in merges)
        return {
            "record": to_json(merged),
            "removed_ids": [other.id for other in others],
            "dry_run": params.dry_run,
            "cautions": [guard.message for guard in guards if guard],
            "edges_moved": sum(merge["edges_rewired"] for merge in merges) - folded,
            "edges_folded": folded,
            "edges_dropped": sum(m["edges_self_loop_dropped"] + m["edges_contract_skipped"] for m in merges),
        }

    return await call.write(run)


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
        yield tx.find_live(reference, GRAPH_TABLES)


def _tag(tx: Transaction, params: TagParams) -> Json:
    changed = 0
    for record in _each(tx, params.ids, "Tagging"):
        if not isinstance(record, Node):
            raise InvalidInput("an edge has no tags", field="ids")
        had = tags_of(record)
        tags = [
            tag for tag in [*had, *(t for t in dict.fromkeys(params.add) if t not in had)] if tag not in params.remove
        ]
        if tags != had:
            changed += 1
            if isinstance(record, Entity):
                save_edit(tx, record, record._replace(tags=tags))
            else:
                save_edit(tx, record, record._replace(properties=(record.properties or {}) | {"tags": tags}))
    tx.name = f"{'Tag' if params.add else 'Untag'} {counted(changed, 'record')}"
    return {"changed": changed}


@verb("desktop.tag", "Declaration")
async def tag(call: Call, params: TagParams) -> Json:
    """Adds and removes tags on many entities and notes."""
    for each in params.add:
        check_not_blank(each, "add")
    return await call.write(partial(_tag, params=params), apart=len(params.ids) >= APART_FROM_ROWS)


def _delete(tx: Transaction, ids: list[str]) -> Json:
    deleted = 0
    for record in _each(tx, ids, "Deleting"):
        delete_record(tx, record)
        deleted += 1
    if deleted > 1:
        tx.name = f"Delete {counted(deleted, 'record')}"
    return {"deleted": deleted}


@verb("desktop.delete", "Declaration")
async def delete_many(call: Call, params: SelectionParams) -> Json:
    """Deletes many entities, notes and edges. `restore` or an undo brings them back."""
    return await call.write(partial(_delete, ids=params.ids), apart=len(params.ids) >= APART_FROM_ROWS)
