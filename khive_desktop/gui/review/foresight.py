"""What the reviewer should know before deciding. It knows no Qt."""

from typing import NamedTuple

from khive_desktop.gui.review.draft import Draft, Part, id_places
from khive_desktop.gui.review.wording import with_names
from khive_desktop.gui.words import when
from khive_desktop.model.errors import REFUSALS
from khive_desktop.model.records import Entity, Proposal, is_live, quoted, shortened
from khive_desktop.model.values import Json, full_id
from khive_desktop.packs.desktop.duplicates.look_alikes import look_alikes
from khive_desktop.packs.kg.changesets import parse_changeset
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store.reader import GRAPH_TABLES, Reader
from khive_desktop.store.transaction import Transaction

_MOST_CHECKED, _MOST_CAUTIONS = 100, 12


class Caution(NamedTuple):
    """With a `part`, that new entity could be swapped for `look_alike`; with `merged_id`, that id could."""

    text: str
    look_alike: Entity | None = None
    part: Part | None = None
    merged_id: str | None = None


def why_it_would_fail(tx: Transaction, runtime: Runtime, proposal: Proposal, changeset: Json) -> str:
    """Applies it for real, and takes that back."""
    try:
        with tx.acting_as(namespace=proposal.namespace), tx.savepoint(keep=False):
            parse_changeset(changeset).apply(tx, runtime)
    except REFUSALS as error:
        return with_names(tx, error.reason)
    return ""


def cautions_on(reader: Reader, proposal: Proposal, draft: Draft) -> list[Caution]:
    change, settled, cautions = draft.original, draft.left_out | draft.swaps.keys(), []
    new: dict[Part | None, Json] = {part: each for part, each in draft.parts.items() if part[0] == "entities"}
    if change["kind"] == "add_entity":
        new[None] = change["entity"]
    for part, entity in list(new.items())[:_MOST_CHECKED]:
        for alike in look_alikes(reader, entity["name"], entity["kind"], 1) if part not in settled else ():
            text = f"“{shortened(entity['name'])}” looks like {quoted(alike)} ({alike.kind}), which you already have."
            cautions.append(Caution(text, alike, part))
    ids = {full_id(holder[key]) or "" for holder, key in id_places(change)}
    for record in (record for table in GRAPH_TABLES for record in reader.with_ids(table, ids)):
        if isinstance(record, Entity) and record.merged_into and (survivor := reader.survivor(record)[0]):
            if record.id in draft.redirects:
                cautions.append(Caution(f"{quoted(survivor)} is used in place of {quoted(record)}."))
            else:
                text = f"{quoted(record)} has been merged into {quoted(survivor)}."
                cautions.append(Caution(text, survivor, merged_id=record.id))
        elif is_live(record) and record.updated_at > proposal.created_at:
            cautions.append(
                Caution(f"{quoted(record)} was edited after this was proposed ({when(record.updated_at)}).")
            )
    return cautions[:_MOST_CAUTIONS]
