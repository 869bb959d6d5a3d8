"""What the reviewer should know before deciding. It knows no Qt."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from khive_desktop.gui.review.draft import Draft, Part
from khive_desktop.gui.review.wording import stored_in, with_names
from khive_desktop.gui.words import flat_fields, when
from khive_desktop.model.records import Endpoint, Entity, GraphRecord, Proposal, is_live, quoted, shortened
from khive_desktop.model.relations import known_relation
from khive_desktop.model.values import Json, name_key
from khive_desktop.packs.desktop.duplicates.look_alikes import look_alikes
from khive_desktop.packs.desktop.merging import doubt_about
from khive_desktop.packs.kg.link import stored_order
from khive_desktop.packs.kg.proposals import apply_proposal
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store.merges import merged_away
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.verdicts import kept_apart

_WOULD_FAIL = "Would fail"
_MOST_CHECKED, _MOST_CAUTIONS = 100, 12


class Caution(NamedTuple):
    """With a `part`, that new entity could be swapped for `look_alike`.

    With a `flag`, it is grave enough to be shown in the list.
    """

    text: str
    flag: str = ""
    look_alike: Entity | None = None
    part: Part | None = None


class Trouble(NamedTuple):
    flag: str
    text: str

    @property
    def aside(self) -> tuple[str, str]:
        """The flag, and the name of the theme's colour for it."""
        return self.flag, "danger" if self.flag == _WOULD_FAIL else "caution"


def _failure(tx: Transaction, runtime: Runtime, proposal: Proposal, changeset: Json) -> str:
    failure = apply_proposal(tx, runtime, proposal._replace(changeset=changeset), None).apply_error
    return with_names(tx, failure) if failure else ""


def why_it_would_fail(tx: Transaction, runtime: Runtime, proposal: Proposal, changeset: Json) -> str:
    """Applies it for real, and takes that back."""
    with tx.savepoint(keep=False):
        return _failure(tx, runtime, proposal, changeset)


def troubles_in_turn(tx: Transaction, runtime: Runtime, drafts: Sequence[tuple[Proposal, Draft]]) -> dict[int, Trouble]:
    """By seq. Each is applied after those before it, so two that add the same thing are noticed. All is taken back."""
    troubles: dict[int, Trouble] = {}
    # The search index, by which look-alikes are found, follows only when a step ends.
    added: set[str] = set()
    with tx.savepoint(keep=False):
        for proposal, draft in drafts:
            flagged = next((each for each in cautions_on(tx, proposal, draft) if each.flag), None)
            names = [entity["name"] for entity in _new_entities(draft).values()]
            if repeated := next((name for name in names if name_key(name) in added), None):
                flagged = Caution(f"An earlier one of these adds “{shortened(repeated)}” too.", "Repeat")
            added.update(map(name_key, names))
            if cause := _failure(tx, runtime, proposal, draft.changeset()):
                troubles[proposal.seq] = Trouble(_WOULD_FAIL, cause)
            elif flagged:
                troubles[proposal.seq] = Trouble(flagged.flag, flagged.text)
    return troubles


def _new_entities(draft: Draft) -> dict[Part | None, Json]:
    if draft.original["kind"] == "add_entity":
        return {None: draft.original["entity"]}
    settled = draft.left_out | draft.swaps.keys()
    return {part: each for part, each in draft.parts.items() if part[0] == "entities" and part not in settled}


def _doubts(reader: Reader, change: Json, stored: Mapping[str, Endpoint]) -> Iterator[Caution]:
    """About a merge that looks wrong, or an edge that is there already."""
    keys = ("into", "from") if change["kind"] == "merge_entities" else ("source", "target")
    first, second = (stored.get(change.get(key, "")) for key in keys)
    if first is None or second is None:
        return
    if change["kind"] == "add_edge" and (relation := known_relation(change["relation"])):
        source, target = stored_order(relation, first, second)
        if (edge := reader.edge_at(first.namespace, source.seq, target.seq, relation)) and is_live(edge):
            yield Caution("You have this edge already. Approving would replace its weight and labels.", "Repeat")
    elif isinstance(first, Entity) and isinstance(second, Entity):
        members = {first.id, second.id, *merged_away(reader, [first.id, second.id])}
        for sides in kept_apart(reader):
            if sum(not members.isdisjoint(side) for side in sides) > 1:
                yield Caution("You have marked these two as not duplicates.", "Doubtful")
                break
        if doubt := doubt_about(first, second):
            yield Caution(f"{doubt}.", "Doubtful")


def _overwrites(change: Json, record: GraphRecord) -> bool:
    """Whether it sets a field that has a value."""
    patch = change.get("patch") or {}
    held = flat_fields({name: getattr(record, name, None) for name in patch})
    return any(held.get(path) not in (None, "", text) for path, text in flat_fields(patch).items())


def cautions_on(reader: Reader, proposal: Proposal, draft: Draft) -> list[Caution]:
    change, cautions = draft.original, []
    for part, entity in list(_new_entities(draft).items())[:_MOST_CHECKED]:
        for alike in look_alikes(reader, entity["name"], entity["kind"], 1):
            text = f"“{shortened(entity['name'])}” looks like {quoted(alike)} ({alike.kind}), which you already have."
            cautions.append(Caution(text, "Look-alike", alike, part))
    stored = stored_in(reader, change)
    cautions += _doubts(reader, change, stored)
    for record in {record.seq: record for record in stored.values() if isinstance(record, GraphRecord)}.values():
        if isinstance(record, Entity) and record.merged_into and (survivor := reader.survivor(record)[0]):
            text = f"{quoted(record)} has been merged into {quoted(survivor)}, which is used in its place."
            cautions.append(Caution(text, "Outdated" if _overwrites(change, survivor) else "", survivor))
        elif is_live(record) and record.updated_at > proposal.created_at:
            text = f"{quoted(record)} was edited after this was proposed ({when(record.updated_at)})."
            cautions.append(Caution(text, "Outdated" if _overwrites(change, record) else ""))
    return cautions[:_MOST_CAUTIONS]
