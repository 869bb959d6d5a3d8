"""The owner's verbs for proposals: `desktop.review` for many at once, and `desktop.approve_edited`."""

from functools import partial

from pydantic import Field

from khive_desktop.model.errors import REFUSALS, InvalidInput
from khive_desktop.model.records import counted, shortened
from khive_desktop.model.steps import Origin
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.review.cautions import cautions_on, holding_caution
from khive_desktop.packs.desktop.review.differences import differences
from khive_desktop.packs.kg.proposals import ProposeParams, ReviewParams, add_proposal, apply_proposal, decide
from khive_desktop.runtime.identity import NamespaceToken
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store.tables import PROPOSALS
from khive_desktop.store.transaction import Transaction

_REPORT_EVERY = 20


class ReviewManyParams(Params):
    ids: list[str] = Field(min_length=1)
    """The proposals, in the order in which to decide on them."""
    decision: str
    """approve, reject, request_changes or comment."""
    comment: str | None = None
    """Kept in each review's event."""
    opened: list[str] | None = None
    """Those of `ids`, spelt the same, that the owner has looked at. They are not held."""
    dry_run: bool = False
    """Changes nothing, and lists under `changes` what each would do, field by field."""


def _unopened(params: ReviewManyParams) -> set[str]:
    """Those that are about to be approved in a batch, unseen. To name only one is to have chosen it."""
    ids = set(params.ids)
    if params.decision.strip().lower() != "approve" or (len(ids) == 1 and params.opened is None):
        return set()
    return ids - set(params.opened or ())


def _review_one(
    tx: Transaction,
    runtime: Runtime,
    params: ReviewManyParams,
    token: NamespaceToken,
    reference: str,
    *,
    is_unopened: bool,
) -> tuple[str, Json]:
    """The list of the reply that it belongs in, and its entry there."""
    proposal = tx.find(reference, [PROPOSALS])
    entry: Json = {"id": proposal.id, "title": proposal.title}
    held = holding_caution(tx, proposal) if is_unopened and proposal.is_waiting else None
    made = len(tx.changes)
    if held:
        entry |= {"flag": held.flag, "reason": held.text}
    elif params.dry_run and proposal.is_waiting:
        entry["cautions"] = [each.text for each in cautions_on(tx, proposal, proposal.changeset)]
    with tx.savepoint(keep=not held), tx.part():
        review = ReviewParams(id=proposal.id, decision=params.decision, comment=params.comment)
        decided = decide(tx, runtime, review, token)
        if held or params.dry_run:
            entry["differences"] = differences(tx, tx.changes[made:])
    if held:
        return "held", entry
    if decided.status == "approved":
        return "failed", {"id": proposal.id, "error": decided.apply_error}
    return "changes", entry


def _review_many(tx: Transaction, runtime: Runtime, params: ReviewManyParams, token: NamespaceToken) -> Json:
    ids = list(dict.fromkeys(params.ids))
    unopened = _unopened(params)
    outcomes: dict[str, list[Json]] = {"failed": [], "refused": [], "held": [], "changes": []}
    with tx.savepoint(keep=not params.dry_run):
        for done, reference in enumerate(ids):
            if done % _REPORT_EVERY == _REPORT_EVERY - 1:
                tx.progress("Reviewing", done / len(ids))
            try:
                outcome, entry = _review_one(tx, runtime, params, token, reference, is_unopened=reference in unopened)
            except REFUSALS as error:
                if len(ids) == 1 or error.details.get("field") == "decision":
                    raise
                outcome = "refused"
                entry = {"id": reference, "error": error.reason}
            outcomes[outcome].append(entry)
    decided = len(outcomes["changes"]) + len(outcomes["failed"])
    if not params.dry_run:
        del outcomes["changes"]
        if decided > 1:
            tx.name = f"{tx.name.partition(' “')[0]} {counted(decided, 'proposal')}"
    return {"decided": decided} | outcomes


@verb("desktop.review", "Declaration")
async def review_many(call: Call, params: ReviewManyParams) -> Json:
    """Gives many proposals one decision, as one step. Those that are `refused`, or whose apply `failed`, are listed.

    An approval of several leaves waiting, and lists as `held`, each that removes something or makes a doubtful merge.
    """
    return await call.write(partial(_review_many, runtime=call.runtime, params=params, token=call.token))


class ApproveEditedParams(Params):
    id: str
    """The proposal that is edited."""
    changeset: Json
    """What to apply in its place."""


@verb("desktop.approve_edited", "Declaration")
async def approve_edited(call: Call, params: ApproveEditedParams) -> Json:
    """Applies the owner's version of a proposal as its child, and closes the original as `accepted_with_edits`."""
    if call.token.origin != Origin.OWNER:
        raise InvalidInput("only the owner can approve an edited proposal", reason="self_approval")

    def run(tx: Transaction) -> Json:
        parent = tx.find(params.id, [PROPOSALS])
        owner = call.token.actor.id
        with tx.acting_as(namespace=parent.namespace):
            fields = {"title": parent.title, "description": parent.description, "parent_id": parent.id}
            child = add_proposal(tx, call.runtime, ProposeParams.parse(fields | {"changeset": params.changeset}), owner)
        comment = f"Approved with edits, as the proposal {child.id}"
        closing = ReviewParams(id=parent.id, decision="reject", comment=comment)
        decide(tx, call.runtime, closing, call.token, accepted_as=child.id)
        approved = child._replace(status="approved", last_decision="approve", review_count=1, approve_count=1)
        applied = tx.save(child, apply_proposal(tx, call.runtime, approved, None))
        if applied.apply_error:
            raise InvalidInput(applied.apply_error)
        tx.name = f"Edit and approve “{shortened(parent.title)}”"
        return {"id": child.id, "parent_id": parent.id, "status": applied.status}

    return await call.write(run)


HANDLERS = (review_many, approve_edited)
