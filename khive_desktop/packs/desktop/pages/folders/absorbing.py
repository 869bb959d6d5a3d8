"""Hands what the user has added to a placeholder over to the entity that its links turn out to mean."""

from contextlib import suppress

from khive_desktop.model.errors import REFUSALS
from khive_desktop.model.ontology import Ontology
from khive_desktop.packs.desktop.pages.folders.rows import is_placeholder_row, with_fields
from khive_desktop.packs.kg.changing_kind import give_kind
from khive_desktop.packs.kg.merge import MergeParams, merge_pair
from khive_desktop.store import folders
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction


def absorb(tx: Transaction, ontology: Ontology, placeholder_id: str, entity_id: str) -> None:
    """If a rule refuses the merge, the placeholder stays with all that it has, and the step goes on."""
    name = tx.name
    into = tx.find(entity_id, [ENTITIES])
    with suppress(*REFUSALS), tx.savepoint(), tx.acting_as(namespace=into.namespace):
        give_kind(tx, ontology, tx.find(placeholder_id, [ENTITIES]), into.kind, into.entity_type, into.own_kind)
        merge_pair(tx, ontology, MergeParams(into_id=entity_id, from_id=placeholder_id, force=True), fold=True)
        # The name is free for a new placeholder: unlike the user's own merge, this one does not settle what it means.
        for row in filter(is_placeholder_row, folders.rows_of_entities(tx, [placeholder_id])):
            tx.save(row, with_fields(row, gone=tx.now)._replace(key=f"{row.key}//{row.seq}"))
    tx.name = name
