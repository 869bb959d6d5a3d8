"""The verbs `desktop.duplicates` and `desktop.not_duplicates`."""

from pydantic import Field

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Entity, counted, is_live, quoted, to_json
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.duplicates.scanning import scan
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Count, Params
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.verdicts import keep_apart


class DuplicatesParams(Params):
    limit: Count | None = None
    """The most groups to give; by default, all."""


@verb("desktop.duplicates", "Assertive")
async def duplicates(call: Call, params: DuplicatesParams) -> Json:
    """Suggests groups of entities that seem to be one thing, best first. In each, the first should survive a merge."""
    groups = (await scan(call.runtime.store, call.progress, namespaces=call.token.visible_namespaces))[: params.limit]

    def with_records(reader: Reader) -> list[Json]:
        # A member may have been merged or deleted while the scan ran.
        members = reader.records(ENTITIES, (seq for group in groups for seq in group.seqs))
        live = {entity.seq: to_json(entity) for entity in members if is_live(entity)}
        return [
            {"score": score, "certain": certain, "reasons": list(reasons), "members": [live[seq] for seq in seqs]}
            for score, certain, reasons, seqs in groups
            if all(seq in live for seq in seqs)
        ]

    return {"groups": await call.read(with_records)}


class NotDuplicatesParams(Params):
    ids: list[str] = Field(min_length=1)
    """Entities of which no two are the same."""
    apart_from: list[str] | None = Field(default=None, min_length=1)
    """If given, says instead that none of `ids` is the same as any of these."""


def _distinct(tx: Transaction, references: list[str]) -> list[Entity]:
    found = (tx.find_live(reference, (ENTITIES,)) for reference in references)
    return list({entity.id: entity for entity in found}.values())


@verb("desktop.not_duplicates", "Declaration")
async def not_duplicates(call: Call, params: NotDuplicatesParams) -> Json:
    """Remembers that entities are not the same, so that they are never again suggested in one group."""

    def run(tx: Transaction) -> Json:
        ours = _distinct(tx, params.ids)
        theirs = _distinct(tx, params.apart_from or [])
        their_ids = {entity.id for entity in theirs}
        if both := [entity for entity in ours if entity.id in their_ids]:
            raise InvalidInput(f"{quoted(both[0])} is in both ids and apart_from", field="apart_from")
        sides = [ours, theirs] if theirs else [[entity] for entity in ours]
        if len(sides) < 2:
            raise InvalidInput("name at least two different entities, or give apart_from", field="ids")
        keep_apart(tx, [[entity.id for entity in side] for side in sides])
        first, *others = ours + theirs
        rest = quoted(others[0]) if len(others) == 1 else counted(len(others), "other")
        tx.name = f"Mark {quoted(first)} and {rest} as not duplicates"
        return {"pairs": len(ours) * len(theirs) if theirs else len(ours) * (len(ours) - 1) // 2}

    return await call.write(run)


HANDLERS = (duplicates, not_duplicates)
