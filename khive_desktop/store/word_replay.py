"""Keeps records and their own words in step, when a step is taken back from under later ones."""

from collections.abc import Callable

from khive_desktop.model.errors import Conflict
from khive_desktop.model.records import Edge, Entity, natural_key
from khive_desktop.store.reader import IN_LIST
from khive_desktop.store.tables import EDGES, ENTITIES, WORDS, Table, dumps
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import read_vocabulary

_STRAY = """
    WHERE own_{sort} NOTNULL AND (own_{sort}, {sort}) NOT IN (SELECT name, base FROM own_words WHERE sort = '{sort}')
"""


def _strays(tx: Transaction, table: Table[Entity | Edge], sort: str) -> list[Entity | Edge]:
    """The records whose word is not in the vocabulary as they have it."""
    clause = _STRAY.format(sort=sort)
    if any(change.table_name == WORDS.name for change in tx.changes):
        return tx.select(table, clause)
    seqs = [seq for change in tx.changes if change.table_name == table.name for seq in change.seqs]
    return tx.select(table, f"{clause} AND seq {IN_LIST}", dumps(seqs))


def follow_words(tx: Transaction, clash: Callable[[str, int], Conflict]) -> None:
    """A record follows its word to a new name. One whose word is gone, or has another base, refuses the replay."""
    words = read_vocabulary(tx)
    renamed = {
        change.before["name"]: change.after["name"]
        for change in tx.changes
        if change.table_name == WORDS.name and change.before and change.after and "name" in change.after
    }
    in_this_step = {seq for change in tx.changes for seq in change.seqs}

    def refusal(record: Entity | Edge, sort: str, name: str) -> Conflict:
        if record.seq in in_this_step:
            return Conflict(
                f"the {sort} “{name}” has since been removed or changed; undo that first", reason="later_step"
            )
        return clash(f"has used the {sort} “{name}”", record.seq)

    for record in (*_strays(tx, ENTITIES, "kind"), *_strays(tx, EDGES, "relation")):
        if isinstance(record, Entity):
            name = record.own_kind or ""
            word = words.kind(name) or words.kind(renamed.get(name, ""))
            if word is None or word.base != record.kind:
                raise refusal(record, "kind", name)
            tx.save(record, record._replace(own_kind=word.name))
        else:
            name = record.own_relation or ""
            meant = words.meant(name) or words.meant(renamed.get(name, ""))
            if meant is None or meant.base != record.relation or meant.is_inverse:
                raise refusal(record, "relation", name)
            followed = record._replace(own_relation=meant.own)
            if twin := tx.edge_at(*natural_key(followed)):
                raise clash("has made the same edge again", twin.seq)
            tx.save(record, followed)
