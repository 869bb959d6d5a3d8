"""Keeps a task's property `depends_on` and its `depends_on` edges in step, whichever of them is edited."""

from contextlib import suppress

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Edge, is_live
from khive_desktop.packs.gtd.dependencies import DEPENDS_ON, followed, named_by
from khive_desktop.packs.gtd.task import TASK, Task
from khive_desktop.packs.kg.delete import set_deleted
from khive_desktop.packs.kg.link import Link, write_link
from khive_desktop.store.merges import survivor_ids
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import NOTES
from khive_desktop.store.transaction import Transaction


def _awaited(reader: Reader, task: Task) -> set[str]:
    named = named_by(task)
    survivors = survivor_ids(reader, named)
    return {survivors.get(other, other) for other in named}


def _is_dependency(edge: Edge | None) -> bool:
    return edge is not None and edge.relation == DEPENDS_ON and is_live(edge)


def mirror_in_edges(tx: Transaction, task: Task, was: Task | None) -> None:
    """Draws each dependency that the task has gained, and deletes the edge of each that it has lost."""
    had = _awaited(tx, was) if was else set()
    has = _awaited(tx, task)
    if had == has:
        return
    tx.check_rules()
    edges = list(filter(_is_dependency, tx.edges_from([task.note.seq])))
    for edge in edges:
        if edge.target_id in had - has:
            set_deleted(tx, edge, deleted=True)
    for other in tx.with_ids(NOTES, has - had - {edge.target_id for edge in edges}):
        # Edges from before the two were kept in step may make a cycle of it, and it is the property that counts.
        with suppress(InvalidInput), tx.savepoint(), tx.acting_as(namespace=task.note.namespace):
            write_link(tx, Link(task.note, other, DEPENDS_ON, resurrect=True))


def mirror_in_property(tx: Transaction, edge: Edge | None, stored: Edge | None) -> None:
    """Adds the dependency that an edge has come to stand for, or removes the one that it stood for."""
    is_gained = _is_dependency(edge)
    changed = edge if is_gained else stored
    if changed is None or is_gained == _is_dependency(stored):
        return
    source = tx.with_id(NOTES, changed.source_id)
    target = tx.with_id(NOTES, changed.target_id)
    if not (source and target and source.kind == target.kind == TASK and source.namespace == target.namespace):
        return
    task = Task(source)
    if is_gained == (target.id in _awaited(tx, task)):
        return
    listed = followed(task.depends_on, survivor_ids(tx, named_by(task)), source.id)
    listed = [*listed, target.id] if is_gained else [each for each in listed if each != target.id]
    tx.save(source, source._replace(properties=task.properties | {DEPENDS_ON: listed}))
