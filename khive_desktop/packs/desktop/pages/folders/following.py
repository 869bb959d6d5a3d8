"""Keeps links in step with the entities that they name, whichever verb changes those."""

from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import Entity, counted
from khive_desktop.packs.desktop.pages.folders.linking import Linking
from khive_desktop.packs.desktop.pages.folders.namesakes import is_real, names_of_entity
from khive_desktop.store import folders, journal
from khive_desktop.store.transaction import Transaction


def _reach(entity: Entity | None) -> tuple[object, ...] | None:
    """All that decides whether, and by which relations, links lead to it."""
    return (entity.name, entity.aliases, entity.kind, entity.entity_type) if entity and is_real(entity) else None


def follow_names(tx: Transaction, ontology: Ontology) -> None:
    """At the end of each step, so that undo takes the links back with it."""
    goes_straight_back = tx.target and tx.target_part is None and not journal.has_later_steps(tx, tx.target)
    if tx.kind == "erasure" or goes_straight_back or not folders.is_any_name_sought(tx):
        return
    written = tx.entities_written()
    changed = (entity for old, new in written if _reach(old) != _reach(new) for entity in (old, new) if entity)
    words = [word for entity in changed for word in (entity.id, *names_of_entity(entity))]
    if words and (rows := folders.rows_seeking(tx, words)):
        Linking(tx, ontology).go_over(rows)


def resolve_placeholders(tx: Transaction, ontology: Ontology) -> int:
    """Looks again for what every unresolved link means, as an earlier version did not. Counts the names found."""
    before = folders.placeholder_ids(tx)
    Linking(tx, ontology).go_over(folders.rows_leading_to(tx, before))
    resolved = len(before - folders.placeholder_ids(tx))
    tx.name = f"Resolve the links to {counted(resolved, 'name')}" if resolved else "Update the links of pages"
    return resolved
