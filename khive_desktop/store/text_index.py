"""The full-text index and the table of names. Both hold exactly the live entities and notes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from khive_desktop.model.pages import link_key
from khive_desktop.model.prose import is_file_path
from khive_desktop.model.records import Entity, Node, is_live, tags_of
from khive_desktop.model.text import folded, indexed
from khive_desktop.store import vector_queue
from khive_desktop.store.connection import Connection
from khive_desktop.store.reader import IN_LIST
from khive_desktop.store.tables import dumps
from khive_desktop.store.write_behind import Insertion

# Securely deleting a row rewrites a page of the index for each of its words. Past this many rows it is quicker to
# delete plainly and then rewrite the index once, which leaves no trace either.
_REWRITE_FROM_ROWS = 2000


def _names(node: Node) -> list[str]:
    if isinstance(node, Entity) and node.aliases:
        return [node.name, *(entry["alias"] for entry in node.aliases)]
    return [node.name or ""]


def _name_forms(name: str) -> set[str]:
    """As it is searched for, and as a link finds it if that differs, as it does for a name with two spaces in a row."""
    return {folded(name), folded(link_key(name))}


def _strings(values: Iterable[Any]) -> list[str]:
    found = []
    for value in values:
        if isinstance(value, str):
            if not is_file_path(value):
                found.append(value)
        elif isinstance(value, list):
            found += _strings(value)
        elif isinstance(value, dict):
            found += _strings(value.values())
    return found


def document(node: Node) -> tuple[str, str]:
    """The name and body under which a record is indexed."""
    if isinstance(node, Entity):
        body = [node.description or "", node.entity_type or "", *node.tags]
        body += _strings([*(node.properties or {}).values(), node.own_kind])
    else:
        body = [vector_queue.body_of(node), *tags_of(node)]
    return indexed("\n".join(_names(node))), indexed("\n".join(body))


def insertion_of(entities: Sequence[Entity]) -> Insertion:
    """For the text of new ones."""
    return Insertion("entities_text", ("rowid", "name", "body"), [(each.seq, *document(each)) for each in entities])


def refresh(
    db: Connection,
    table: str,
    stale: Sequence[int],
    current: Iterable[Node],
    watched: Callable[[Sequence[Node]], Iterable[Node]],
) -> None:
    """Drops the entries of `stale` seqs, then adds the live ones among `current`, which also wait to be embedded.

    `watched` goes through the nodes, and tells how far it is.
    """
    index = f"{table}_text"
    live = sorted(filter(is_live, current), key=lambda node: node.seq)
    rewrite = len(stale) >= _REWRITE_FROM_ROWS
    if rewrite:
        db.execute(f"INSERT INTO {index} ({index}, rank) VALUES ('secure-delete', 0)")
    if stale:
        db.execute(f"DELETE FROM {index} WHERE rowid {IN_LIST}", [dumps(stale)])
    documents = ((node.seq, *document(node)) for node in watched(live))
    db.executemany(f"INSERT INTO {index} (rowid, name, body) VALUES (?, ?, ?)", documents)
    if rewrite:
        db.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
        db.execute(f"INSERT INTO {index} ({index}, rank) VALUES ('secure-delete', 1)")
    vector_queue.refresh(db, stale, live)


def is_renamed(old: Node | None, new: Node | None) -> bool:
    """Whether the table of names may have to follow. Most edits leave it as it is."""
    if not (isinstance(old, Entity) and isinstance(new, Entity)):
        return True
    return old.name != new.name or old.aliases != new.aliases or old.deleted_at != new.deleted_at


def name_rows(entities: Iterable[Node]) -> Iterator[tuple[int, str]]:
    for each in entities:
        first, *others = _names(each)
        for form in _name_forms(first).union(*map(_name_forms, others)):
            yield each.seq, form


def refresh_names(db: Connection, entities: Mapping[int, Node | None]) -> None:
    """Each entity as it now is, by seq."""
    if entities:
        db.execute(f"DELETE FROM entity_names WHERE seq {IN_LIST}", [dumps(list(entities))])
        live = filter(is_live, filter(None, entities.values()))
        db.executemany("INSERT INTO entity_names VALUES (?, ?)", name_rows(live))
