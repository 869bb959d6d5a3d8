"""Gives the kind hooks their say on what a merge or a restore has done, since neither passes `update` or `link`."""

from khive_desktop.model.records import Edge, Note, is_live
from khive_desktop.model.values import Json
from khive_desktop.packs.kg.link import Link, run_link_hooks
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store.transaction import Transaction


def recheck_step(tx: Transaction, runtime: Runtime) -> None:
    earlier: dict[int, Json] = {}
    for change in tx.changes:
        if change.before and change.after:
            earlier[change.seq] = change.before | earlier.get(change.seq, {})
    records = [record for record in tx.endpoints(earlier).values() if is_live(record)]
    for note in records:
        if isinstance(note, Note) and (before := earlier[note.seq]).keys() & {"name", "content", "properties"}:
            tx.save(note, runtime.kind_hook(note.kind).settle_note(tx, runtime, note, note._replace(**before)))
    edges = [record for record in records if isinstance(record, Edge)]
    ends = tx.ends_of(edges)
    joined = [edge for edge in edges if edge.source_seq in ends and edge.target_seq in ends]
    links = [Link(ends[edge.source_seq], ends[edge.target_seq], edge.relation) for edge in joined]
    run_link_hooks(tx, runtime, links, are_new=False)
