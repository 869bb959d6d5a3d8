"""Sorts proposals into the batches in which their agents sent them. It knows no Qt."""

from collections.abc import Sequence
from typing import NamedTuple

from khive_desktop.model.records import Proposal

_PAUSE_MICROS = 30 * 60 * 1_000_000

#: Each choice of the filter, with the statuses that it lists. A failed apply has the status `approved`.
SCOPES = {
    "To decide": ("open", "changes_requested", "approved"),
    "Waiting": ("open",),
    "Changes requested": ("changes_requested",),
    "Failed": ("approved",),
    "Applied": ("applied",),
    "Rejected": ("rejected",),
    "Withdrawn": ("withdrawn",),
    "All": ("open", "changes_requested", "approved", "applied", "rejected", "withdrawn"),
}


class Batch(NamedTuple):
    """The heading above `size` proposals that one agent made with no long pause between them."""

    proposer: str
    began: int
    size: int


def is_undecided(proposal: Proposal) -> bool:
    return proposal.status in SCOPES["To decide"]


def in_batches(proposals: Sequence[Proposal], *, newest_first: bool) -> list[Batch | Proposal]:
    """`proposals` are oldest first, and stay so within a batch, since a later one may build on an earlier."""
    batches: list[list[Proposal]] = []
    latest: dict[str, list[Proposal]] = {}
    for proposal in proposals:
        batch = latest.get(proposal.proposer)
        if batch is None or proposal.created_at - batch[-1].created_at > _PAUSE_MICROS:
            batches.append(batch := [])
            latest[proposal.proposer] = batch
        batch.append(proposal)
    listed: list[Batch | Proposal] = []
    for members in reversed(batches) if newest_first else batches:
        listed.append(Batch(members[0].proposer, members[0].created_at, len(members)))
        listed += members
    return listed
