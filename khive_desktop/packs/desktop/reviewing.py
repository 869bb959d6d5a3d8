"""The owner's verbs for proposals: `desktop.review` for many at once, and `desktop.approve_edited`."""

from functools import partial

from pydantic import Field

from khive_desktop.model.errors import REFUSALS, InvalidInput
from khive_desktop.model.records import counted, shortened
from khive_desktop.model.steps import Origin
from khive_desktop.model.values import Json
from khive_desktop.packs.kg.proposals import ProposeParams, ReviewParams, add_proposal, apply_proposal, decide
from khive_desktop.runtime.identity import NamespaceToken
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store.tables import PROPOSALS
from khive_desktop.store.transaction import Transaction

_REPORT_EVERY = 200


class ReviewManyParams(Params):
    ids: list[str] = Field(min_length=1)
    """The proposals, in the order in which to decide on them."""
    decision: str
    """approve, reject, request_changes or comment."""
    comment: str | None = None
    """Kept in each review's event."""


def _review_many(tx: Transaction, runtime: Runtime, params: ReviewManyParams, token: NamespaceToken) -> Json:
    ids, decided = list(dict.fromkeys(params.ids)), 0
    outcomes: Json = {"failed": [], "refused": []}
    for done, proposal_id in enumerate(ids):
        if done % _REPORT_EVERY == _REPORT_EVERY - 1:
            tx.progress("Reviewing", done / len(ids))
        try:
            with tx.savepoint(), tx.part():
                review = ReviewParams(id=proposal_id, decision=params.decision, comment=params.comment)
                proposal = decide(tx, runtime, review, token)
        except REFUSALS as error:
            if len(ids) == 1 or error.details.get("field") == "decision":
                raise
            outcomes["refused"].append({"id": proposal_id, "error": error.reason})
            continue
        decided += 1
        if proposal.status == "approved":
            outcomes["failed"].append({"id": proposal.id, "error": proposal.apply_error})
    if decided > 1:
        tx.name = f"{tx.name.partition(' “')[0]} {counted(decided, 'proposal')}"
    return {"decided": decided} | outcomes


@verb("desktop.review", "Declaration")
async def review_many(call: Call, params: ReviewManyParams) -> Json:
    """Gives many proposals one decision, as one step. Those that are `refused`, or whose apply `failed`, are listed."""
    return await call.write(partial(_review_many, runtime=call.runtime, params=params, token=call.token))


class ApproveEditedParams(Params):
    id: str
    """The proposal that is edited."""
    changeset: Json
    """What to apply in its place."""


@verb("desktop.approve_edited", "Declaration")
async def approve_edited(call: Call, params: ApproveEditedParams) -> Json:
    """Applies the owner's version of a proposal as its child, and rejects the original with a comment that says so."""
    if call.token.origin != Origin.OWNER:
        raise InvalidInput("only the owner can approve an edited proposal", reason="self_approval")

    def run(tx: Transaction) -> Json:
        parent, owner = tx.find(params.id, [PROPOSALS]), call.token.actor.id
        with tx.acting_as(namespace=parent.namespace):
            fields = {"title": parent.title, "description": parent.description, "parent_id": parent.id}
            child = add_proposal(tx, call.runtime, ProposeParams.parse(fields | {"changeset": params.changeset}), owner)
        comment = f"Approved with edits, as the proposal {child.id}"
        decide(tx, call.runtime, ReviewParams(id=parent.id, decision="reject", comment=comment), call.token)
        approved = child._replace(status="approved", last_decision="approve", review_count=1, approve_count=1)
        applied = tx.save(child, apply_proposal(tx, call.runtime, approved, None))
        if applied.apply_error:
            raise InvalidInput(applied.apply_error)
        tx.name = f"Edit and approve “{shortened(parent.title)}”"
        return {"id": child.id, "parent_id": parent.id, "status": applied.status}

    return await call.write(run)


HANDLERS = (review_many, approve_edited)
