"""The verb that changes the kind of many entities."""

from functools import partial

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import Entity, GraphRecord, counted, kind_word
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.bulk.batch import Batch, BatchParams, run_batch
from khive_desktop.packs.desktop.bulk.words import kind_meant
from khive_desktop.packs.kg.changing_kind import fit_edges, with_kind
from khive_desktop.runtime.pack import Call, verb


class KindParams(BatchParams):
    kind: str
    """One of khive's entity kinds, or an own one."""
    define: bool = False
    """Makes an unknown word an own kind, in the same step. It refines the kind that the entities share, if any."""


def _described(entity: Entity) -> str:
    return f"{kind_word(entity)} ({entity.entity_type})" if entity.entity_type else kind_word(entity)


def _change_kinds(batch: Batch, ontology: Ontology, params: KindParams) -> None:
    tx = batch.tx
    bases = batch.entity_kinds()
    meant = kind_meant(tx, ontology, params.kind, define=params.define, base=bases[0] if len(bases) == 1 else None)
    changed = []

    def change(record: GraphRecord) -> None:
        if not isinstance(record, Entity):
            raise InvalidInput("only an entity's kind can be changed")
        edited = with_kind(ontology, record, *meant)
        if batch.save(record, edited):
            changed.append(record.seq)
            batch.count(record, {"kind": _described(record)}, {"kind": _described(edited)})

    # An edge between two of them is judged by both new kinds, so neither can be taken back alone.
    batch.each(change, in_parts=False)
    batch.facts = {"edges_converted": fit_edges(tx, ontology, changed)}
    tx.name = f"Change {counted(batch.changed, 'entity')} to {meant.own or meant.base}"


@verb("desktop.change_kinds", "Declaration")
async def change_kinds(call: Call, params: KindParams) -> Json:
    """Changes the kind of many entities. Edges that become illegal turn into `links_to`, as in `desktop.reclassify`."""
    change = partial(_change_kinds, ontology=call.runtime.ontology, params=params)
    return await run_batch(call, change, params.ids, dry_run=params.dry_run)
