"""Agents' proposals: listing them, trying them out, and deciding on them."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple

from khive_desktop.gui.api.core import Core
from khive_desktop.model.records import Endpoint, Event, Proposal
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.review import trial
from khive_desktop.packs.desktop.review.cautions import WOULD_FAIL, Caution, cautions_on
from khive_desktop.packs.desktop.review.naming import stored_in, unwrapped, with_names
from khive_desktop.packs.kg import changesets
from khive_desktop.packs.kg.new_words import NewKind, NewWord
from khive_desktop.store import browsing
from khive_desktop.store.reader import Reader

__all__ = ["WOULD_FAIL", "Caution", "NewKind", "NewWord", "changesets", "unwrapped"]

Decision = Literal["approve", "reject", "request_changes", "comment"]
#: The stored records that a changeset names, by their ids.
Named = Mapping[str, Endpoint]


class Dossier(NamedTuple):
    """What the store knows about one proposal. `failure` says why an approval of it changed nothing."""

    named: Named
    cautions: list[Caution]
    events: Sequence[Event]
    failure: str


class Reviewed(NamedTuple):
    """How many were `decided`, `held` until they are opened, and `failed`."""

    decided: int
    held: int
    failed: int


async def with_status(core: Core, statuses: Sequence[str]) -> list[Proposal]:
    """Oldest first."""
    return await core.read(partial(browsing.proposals, statuses=statuses))


async def named_in(core: Core, proposals: Sequence[Proposal]) -> Named:
    return await core.read(partial(_named, proposals=proposals))


async def dossier(core: Core, proposal: Proposal, version: Json | None) -> Dossier:
    """The cautions are about `version`, the reviewer's changeset. One that has been decided has none."""

    def read(reader: Reader) -> Dossier:
        return Dossier(
            named=_named(reader, [proposal]),
            cautions=cautions_on(reader, proposal, version) if version else [],
            events=browsing.events_of(reader, proposal),
            failure=with_names(reader, proposal.apply_error or ""),
        )

    return await core.read(read)


async def why_it_would_fail(core: Core, proposal: Proposal, version: Json) -> str:
    runtime = core.registry.runtime
    return await core.rehearse(partial(trial.why_it_would_fail, runtime=runtime, proposal=proposal, changeset=version))


async def troubles_in_turn(
    core: Core, versions: Sequence[tuple[Proposal, Json]], opened: Collection[str]
) -> dict[int, Caution]:
    """The gravest of each, by seq, if they were approved in this order."""
    runtime = core.registry.runtime
    return await core.rehearse(partial(trial.troubles_in_turn, runtime=runtime, versions=versions, opened=opened))


async def review(
    core: Core,
    proposals: Sequence[Proposal],
    decision: Decision,
    *,
    comment: str | None = None,
    opened: list[str] | None = None,
) -> Reviewed:
    ids = [proposal.id for proposal in proposals]
    reply = await core.do("desktop.review", ids=ids, decision=decision, comment=comment, opened=opened)
    return Reviewed(reply["decided"], len(reply["held"]), len(reply["failed"]) + len(reply["refused"]))


async def approve_edited(core: Core, proposal: Proposal, version: Json) -> None:
    await core.do("desktop.approve_edited", id=proposal.id, changeset=version)


def _named(reader: Reader, proposals: Sequence[Proposal]) -> Named:
    found = (stored_in(reader, unwrapped(proposal.changeset)) for proposal in proposals)
    return {record.id: record for records in found for record in records.values()}
