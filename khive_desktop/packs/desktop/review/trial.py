"""Applies proposals for real, notes what happens, and takes it all back."""

from collections.abc import Collection, Sequence

from khive_desktop.model.records import Proposal, shortened
from khive_desktop.model.values import Json, name_key
from khive_desktop.packs.desktop.review.cautions import REPEAT, WOULD_FAIL, Caution, cautions_on, new_entities
from khive_desktop.packs.desktop.review.naming import unwrapped, with_names
from khive_desktop.packs.kg.proposals import apply_proposal
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store.transaction import Transaction


def _failure(tx: Transaction, runtime: Runtime, proposal: Proposal, changeset: Json) -> str:
    failure = apply_proposal(tx, runtime, proposal._replace(changeset=changeset), None).apply_error
    return with_names(tx, failure) if failure else ""


def why_it_would_fail(tx: Transaction, runtime: Runtime, proposal: Proposal, changeset: Json) -> str:
    with tx.savepoint(keep=False):
        return _failure(tx, runtime, proposal, changeset)


def troubles_in_turn(
    tx: Transaction, runtime: Runtime, versions: Sequence[tuple[Proposal, Json]], opened: Collection[str] = ()
) -> dict[int, Caution]:
    """The gravest of each, by seq. Each is applied after those before it, so two that add the same thing are noticed.

    One that would be held is not applied, unless its id is among the `opened`.
    """
    troubles: dict[int, Caution] = {}
    # The search index, by which look-alikes are found, follows only when a step ends.
    added: set[str] = set()
    with tx.savepoint(keep=False):
        for proposal, changeset in versions:
            flagged = next((each for each in cautions_on(tx, proposal, changeset) if each.flag), None)
            names = [entity["name"] or "" for entity in new_entities(unwrapped(changeset))]
            if repeated := next((name for name in names if name_key(name) in added), None):
                flagged = Caution(f"An earlier one of these adds “{shortened(repeated)}” too.", REPEAT)
            added.update(map(name_key, names))
            is_held = flagged is not None and flagged.holds and proposal.id not in opened
            with tx.savepoint(keep=not is_held):
                cause = _failure(tx, runtime, proposal, changeset)
            if cause:
                troubles[proposal.seq] = Caution(cause, WOULD_FAIL, holds=is_held)
            elif flagged:
                troubles[proposal.seq] = flagged._replace(holds=is_held)
    return troubles
