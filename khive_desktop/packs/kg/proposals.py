"""The `propose`, `review` and `withdraw` verbs."""

from khive_desktop.model.errors import REFUSALS, Conflict, InvalidInput, NotFound
from khive_desktop.model.records import ACCEPTED_WITH_EDITS, Proposal, shortened
from khive_desktop.model.steps import Origin
from khive_desktop.model.time import micros_to_iso
from khive_desktop.model.values import Json, check_not_blank, new_id
from khive_desktop.packs.kg.changesets import parse_changeset
from khive_desktop.packs.kg.proposal_help import proposal_help
from khive_desktop.runtime.identity import UNATTRIBUTED, NamespaceToken
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Count, FullId, Params
from khive_desktop.runtime.registry import Registry
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store import quotas
from khive_desktop.store.screening import first_step
from khive_desktop.store.tables import EVENTS, PROPOSALS
from khive_desktop.store.transaction import Transaction

APPLIER = "system:propose-apply"
_LONGEST_RATIONALE = 1000

# Each decision with the status that it leads to, and its step's name in the history.
_DECISIONS = {
    "approve": ("approved", "Approve"),
    "reject": ("rejected", "Reject"),
    "request_changes": ("changes_requested", "Request changes to"),
    "comment": (None, "Comment on"),
}
# The statuses that are not final, in the order in which a proposal passes through them.
_STAGES = {"open": 0, "changes_requested": 1, "approved": 2}


class ProposeParams(Params):
    title: str
    """One line that says what would change."""
    description: str
    """Why."""
    changeset: Json
    """Its `kind`: add_subgraph, add_entity, update_entity, add_edge, add_note, merge_entities, supersede_entity,
    change_kind or delete_record."""
    reviewers: list[str] | None = None
    """Stored, not enforced."""
    expiry: int | None = None
    """In microseconds since the epoch. Stored, not enforced."""
    parent_id: FullId | None = None
    """The proposal that this one revises."""

    @classmethod
    def more_help(cls, registry: Registry) -> Json:
        return proposal_help(registry)


class ReviewParams(Params):
    id: str
    """The proposal."""
    decision: str
    """approve, reject, request_changes or comment."""
    comment: str | None = None
    """Kept in the review's event."""
    max_new_entries: Count | None = None
    """Fails the apply if it would create more entities and notes than this."""


class WithdrawParams(Params):
    id: str
    """The proposal."""
    rationale: str | None = None
    """Kept in the event."""


def _log(tx: Transaction, kind: str, proposal: Proposal, **payload: object) -> None:
    where = {"aggregate_kind": "proposal", "aggregate_id": proposal.id, "namespace": proposal.namespace}
    if tx.sight and tx.sight.agent == UNATTRIBUTED and tx.sight.session_id:
        where["session_id"] = tx.sight.session_id
    tx.log(kind, {"proposal_id": proposal.id, **payload}, substrate="entity", target_id=proposal.id, **where)


def add_proposal(tx: Transaction, runtime: Runtime, params: ProposeParams, proposer: str) -> Proposal:
    title, description = check_not_blank(params.title, "title"), check_not_blank(params.description, "description")
    parse_changeset(params.changeset).check(tx, runtime)
    namespace = tx.author.namespace
    if params.parent_id and tx.find(params.parent_id, [PROPOSALS]).namespace != namespace:
        raise NotFound(f"the parent proposal {params.parent_id} is not in the namespace {namespace}")
    proposal = Proposal(
        tx.next_seq(PROPOSALS), new_id(), namespace, proposer, title, description, params.changeset, tx.now, tx.now
    )._replace(reviewers=params.reviewers or [], expiry=params.expiry, parent_id=params.parent_id)
    tx.add(proposal)
    _log(tx, "proposal_created", proposal, proposer=proposer, **params.model_dump() | {"reviewers": proposal.reviewers})
    tx.name = f"Propose “{shortened(title)}”"
    return proposal


@verb("propose", "Commissive")
async def propose(call: Call, params: ProposeParams) -> Json:
    """Suggests one change, which waits for review. Any `warnings` say that it would fail or looks like a duplicate."""
    proposer = call.token.actor.id

    def run(tx: Transaction) -> Json:
        proposal = add_proposal(tx, call.runtime, params, proposer)
        if call.token.is_untrusted:
            quotas.charge_proposal(tx, proposer, proposal.seq, len(params.model_dump_json().encode()))
        shown = ("parent_id", "status", "proposer", "title")
        reply = {"id": proposal.id, "full_id": proposal.id} | {name: getattr(proposal, name) for name in shown}
        warnings = [each for pack in call.registry.packs for each in pack.warnings_about(tx, call, proposal)]
        return reply | ({"warnings": warnings} if warnings else {})

    return await call.write(run)


def apply_proposal(tx: Transaction, runtime: Runtime, proposal: Proposal, max_new_entries: int | None) -> Proposal:
    """All or nothing. A refusal stays with the proposal, which is then approved but not applied."""
    with tx.acting_as(actor=APPLIER, namespace=proposal.namespace):
        result: Json
        try:
            with tx.savepoint():
                changeset = parse_changeset(proposal.changeset)
                if max_new_entries is not None and changeset.entries() > max_new_entries:
                    raise InvalidInput(f"it would create more than max_new_entries, {max_new_entries}")
                result = {"success": {"created_records": changeset.apply(tx, runtime)}}
            proposal = proposal._replace(status="applied")
        except REFUSALS as error:
            result = {"failed": {"error": str(error), "applied_step_count": 0}}
            proposal = proposal._replace(apply_error=error.reason)
        _log(tx, "proposal_applied", proposal, applied_at=micros_to_iso(tx.now), applied_by=APPLIER, result=result)
    return proposal


def decide(
    tx: Transaction, runtime: Runtime, params: ReviewParams, token: NamespaceToken, *, accepted_as: str | None = None
) -> Proposal:
    """Returns the proposal as the decision leaves it. `accepted_as` is the edited one that replaces a rejected one."""
    decision, reviewer = params.decision.strip().lower(), token.actor
    if decision not in _DECISIONS:
        raise InvalidInput(f"unknown decision {params.decision!r}; valid: {', '.join(_DECISIONS)}", field="decision")
    proposal = tx.find(params.id, [PROPOSALS])
    dismissing_failure = proposal.status == "approved" and decision == "reject" and token.origin == Origin.OWNER
    if not (proposal.is_waiting or dismissing_failure):
        raise Conflict(f"the proposal is already {proposal.status}", reason="proposal_closed", status=proposal.status)
    if decision == "approve" and reviewer.id == proposal.proposer and not reviewer.unattributed:
        raise InvalidInput("self-approval is refused: someone else must approve a proposal", reason="self_approval")
    status, action = _DECISIONS[decision]
    reviewed = proposal._replace(
        status=status or proposal.status,
        last_decision=ACCEPTED_WITH_EDITS if accepted_as else decision,
        review_count=proposal.review_count + 1,
        approve_count=proposal.approve_count + (decision == "approve"),
        reject_count=proposal.reject_count + (decision == "reject" and not accepted_as),
    )
    edited = {"accepted_as_id": accepted_as} if accepted_as else {}
    _log(tx, "proposal_reviewed", proposal, reviewer=reviewer.id, decision=decision, comment=params.comment, **edited)
    if decision == "approve":
        reviewed = apply_proposal(tx, runtime, reviewed, params.max_new_entries)
    tx.name = f"{action} “{shortened(proposal.title)}”"
    return tx.save(proposal, reviewed)


@verb("review", "Declaration")
async def review(call: Call, params: ReviewParams) -> Json:
    """Decides on a proposal. Approval applies it at once; `get` then shows `applied`, or an `apply_error`."""
    proposal = await call.write(lambda tx: decide(tx, call.runtime, params, call.token))
    status = "approved" if proposal.status == "applied" else proposal.status
    return {"id": proposal.id, "reviewer": call.token.actor.id, "decision": proposal.last_decision, "status": status}


def _owner_proposed(tx: Transaction, proposal: Proposal) -> bool:
    """A name cannot tell: an agent may have the owner's, and without one both are `local`.

    The owner's step may also have only brought it in, as an import does, under another's name.
    """
    step = first_step(tx, proposal)
    if step and step.origin == Origin.AGENT:
        return False
    return step is None or proposal.proposer in (UNATTRIBUTED, step.actor.partition(":")[2])


def _is_from_another_session(tx: Transaction, proposal: Proposal) -> bool:
    """For an agent without a name, which it shares with every other such agent."""
    if tx.sight is None or tx.sight.agent != UNATTRIBUTED:
        return False
    created = tx.first(EVENTS, "WHERE aggregate_id = ? AND kind = 'proposal_created'", proposal.id)
    return created is not None and created.session_id not in (None, tx.sight.session_id)


@verb("withdraw", "Commissive")
async def withdraw(call: Call, params: WithdrawParams) -> Json:
    """Takes back a proposal of the caller's own that has not been applied or rejected."""
    caller = call.token.actor.id
    if call.token.is_untrusted and len(params.rationale or "") > _LONGEST_RATIONALE:
        raise InvalidInput(
            f"an untrusted agent's rationale has at most {_LONGEST_RATIONALE:,} characters", field="rationale"
        )

    def run(tx: Transaction) -> Json:
        proposal = tx.find(params.id, [PROPOSALS])
        if proposal.proposer != caller:
            raise InvalidInput(f"only the proposer, {proposal.proposer}, can withdraw it", reason="not_proposer")
        if call.token.origin == Origin.AGENT and _owner_proposed(tx, proposal):
            raise InvalidInput("only the proposer, who is the owner, can withdraw it", reason="not_proposer")
        if _is_from_another_session(tx, proposal):
            message = "an agent without a name withdraws only what it proposed in the same session; give it a name"
            raise InvalidInput(message, reason="not_proposer")
        if not (proposal.is_waiting or proposal.status == "approved"):
            raise Conflict(
                f"the proposal is already {proposal.status}", reason="proposal_closed", status=proposal.status
            )
        tx.save(proposal, proposal._replace(status="withdrawn"))
        _log(tx, "proposal_withdrawn", proposal, by=caller, reason=params.rationale)
        tx.name = f"Withdraw “{shortened(proposal.title)}”"
        return {"id": proposal.id, "status": "withdrawn", "by": caller}

    return await call.write(run)


def log_replayed_decisions(tx: Transaction) -> None:
    """Events are never taken back, so an undo or redo that changes a proposal's status adds one that says so."""
    for change in tx.changes:
        if change.table_name == PROPOSALS.name and change.before and change.after and "status" in change.after:
            proposal = tx.record(change.seq)
            if not isinstance(proposal, Proposal):
                continue  # The step had also made it.
            # Not by the kind of step: undoing the reversal of an approval reinstates it.
            onwards = _STAGES.get(proposal.status, len(_STAGES)) > _STAGES.get(change.before["status"], len(_STAGES))
            kind = "proposal_reinstated" if onwards else "proposal_reverted"
            _log(tx, kind, proposal, previous_status=change.before["status"], status=proposal.status, step=tx.target)
