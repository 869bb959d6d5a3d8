"""The `desktop.reclassify` verb."""

from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import kind_word, quoted, to_json
from khive_desktop.model.values import Json
from khive_desktop.packs.kg.changing_kind import change_kind
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction


class ReclassifyParams(Params):
    id: str
    """The entity, by id or exact name."""
    kind: str
    """The entity kind to give it, built in or own."""


def reclassify_one(tx: Transaction, ontology: Ontology, params: ReclassifyParams) -> Json:
    before = tx.find_live(params.id, [ENTITIES], by_name=True)
    entity, converted = change_kind(tx, ontology, before, params.kind)
    tx.name = f"Change {quoted(entity)} from {kind_word(before)} to {kind_word(entity)}"
    return to_json(entity) | {"edges_converted": converted}


@verb("desktop.reclassify", "Declaration")
async def reclassify(call: Call, params: ReclassifyParams) -> Json:
    """Changes an entity's kind. Edges that become illegal turn into `links_to`, labelled with what they were."""
    return await call.write(lambda tx: reclassify_one(tx, call.runtime.ontology, params))
