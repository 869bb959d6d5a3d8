"""What a proposer is told at once: that the change would fail, or looks like something that is there already."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from khive_desktop.model.errors import REFUSALS
from khive_desktop.model.records import Edge, Proposal, quoted, shortened
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.review.cautions import stored_edge, stored_look_alikes
from khive_desktop.packs.desktop.review.naming import stored_in, unwrapped
from khive_desktop.packs.kg.proposals import apply_proposal
from khive_desktop.runtime.pack import Call
from khive_desktop.store.tables import PROPOSALS
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import read_vocabulary

_MOST_OF_A_SORT = 20
# `propose` has refused these if they would fail.
_TRIED_ALREADY = ("add_subgraph", "change_kind", "define_kind", "define_relation")
_WAITING_TWIN = """WHERE status IN ('open', 'changes_requested') AND seq <> ?1 AND id IS NOT ?2
    AND (namespace, proposer, changeset) = (SELECT namespace, proposer, changeset FROM proposals WHERE seq = ?1)"""


def feedback_on(tx: Transaction, call: Call, proposal: Proposal) -> Iterator[Json]:
    """It names only records that the caller could have searched for."""
    change = unwrapped(proposal.changeset)
    if change["kind"] not in _TRIED_ALREADY and not _has_a_hook(tx, call, change):
        with tx.savepoint(keep=False):
            failure = apply_proposal(tx, call.runtime, proposal, None).apply_error
        if failure:
            yield {"code": "would_fail", "message": failure}
    if twin := tx.first(PROPOSALS, _WAITING_TWIN, proposal.seq, proposal.parent_id):
        yield {"code": "already_proposed", "message": "you have proposed this before, and it waits", "full_id": twin.id}
    for _, name, alike in islice(stored_look_alikes(tx, change, call.token.visible_namespaces), _MOST_OF_A_SORT):
        message = f"“{shortened(name)}” looks like the {alike.kind} {quoted(alike)}; if it is, use that"
        yield {"code": "look_alike", "message": message, "full_id": alike.id}
    for edge in islice(_repeated_edges(tx, proposal, change), _MOST_OF_A_SORT):
        yield {"code": "edge_exists", "message": f"{quoted(edge)} is there already", "full_id": edge.id}


def _has_a_hook(tx: Transaction, call: Call, change: Json) -> bool:
    """khive promises a pack when it is asked about a draft of its kind, and a trial would ask once more."""
    ontology, kind = call.runtime.ontology, ""
    with suppress(*REFUSALS):
        if change["kind"] == "add_entity":
            kind = ontology.entity_kind_in(read_vocabulary(tx), change["entity"]["kind"]).base
        elif change["kind"] == "add_note":
            kind = ontology.note_kind(change["note"]["kind"])
    return kind in call.runtime.kind_hooks


def _repeated_edges(tx: Transaction, proposal: Proposal, change: Json) -> Iterator[Edge]:
    stored = stored_in(tx, change)
    for each in [change] if change["kind"] == "add_edge" else change.get("edges") or ():
        if edge := stored_edge(tx, proposal.namespace, each, stored):
            yield edge
