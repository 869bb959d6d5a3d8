"""While two entities are merged, an import gives the changes of both their rows to the survivor.

The import's step does not say which row each change came from. So all of them are taken off the survivor before the
merge is taken back, and afterwards each row gives its own again, to the entity that it then stands for.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import Provenance
from khive_desktop.packs.desktop.transfer.importing.rereading import reread_entity
from khive_desktop.packs.desktop.transfer.importing.unmerging.edges import ChangedEdges
from khive_desktop.packs.desktop.transfer.importing.unmerging.since import Since
from khive_desktop.store import journal, merges, transfer
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction


@contextmanager
def rows_following(tx: Transaction, ontology: Ontology, step_id: int, part: int | None) -> Iterator[None]:
    """Around the taking back of a step, which may or may not be a merge."""
    since = _since(tx, step_id, part)
    if since is None:
        yield
        return
    changed: dict[str, list[Provenance]] = defaultdict(list)
    for row in since.rows:
        if row.entity_id in since.survivor_of and "kind" in row.fields and since.steps_changing([row], "fields"):
            changed[since.survivor_of[row.entity_id]].append(row)
    edges = ChangedEdges(tx, ontology, since)
    for survivor in since.survivors:
        tx.save(survivor, since.without(survivor, since.steps_changing(changed[survivor.id], "fields")))
    edges.take_back()
    yield
    for survivor_id, rows in changed.items():
        for row in rows:
            found = tx.with_id(ENTITIES, row.entity_id)
            if entity := found and tx.survivor(found)[0]:
                tx.save(entity, reread_entity(entity, since.at_merge(row).fields, row.fields)[0])
        if rows and (kept := tx.with_id(ENTITIES, survivor_id)):
            tx.save(kept, since.with_users_edits(kept))
    edges.give_again()


def _since(tx: Transaction, step_id: int, part: int | None) -> Since | None:
    duplicates = merges.merged_by(tx, step_id, part)
    if not duplicates:
        return None
    merge = journal.origin(tx, journal.step(tx, step_id)).id
    imports = transfer.imports_since(tx, merge)
    return Since(tx, merge, set(merges.survivor_ids(tx, duplicates).values()), imports) if imports else None
