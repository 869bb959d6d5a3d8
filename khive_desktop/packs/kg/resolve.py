"""The `resolve` verb: from what a caller calls an entity to its id."""

from collections.abc import Sequence

from pydantic import Field

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Entity, Node, is_live
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.values import Json, id_prefix, name_key
from khive_desktop.packs.kg.kinds import kind_asked
from khive_desktop.packs.kg.read import visible
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store import listing
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES

_BY_ID, _BY_NAME, _RECENT, _PART_OF_RECENT = 1.0, 0.98, 0.95, 0.7
# The best score of a search, 0.682, is below all of those. It decides only with this lead over the next.
_CLEAR_LEAD = 2
_MAX_REFS = 100

Candidates = Sequence[tuple[Node, float]]


class ResolveParams(Params):
    refs: list[str] = Field(min_length=1, max_length=_MAX_REFS)
    """Up to 100 ids, names or descriptions."""
    kind: str | None = None
    """Looks up names, and searches, only among entities of this kind."""
    limit: int = Field(5, ge=1, le=20)
    """Up to 20 candidates for each ambiguous ref."""


def _survivors(reader: Reader, entities: Sequence[Entity]) -> list[Entity]:
    return list({found.seq: found for each in entities if (found := reader.survivor(each)[0])}.values())


def _without_searching(reader: Reader, ref: str, recent: Sequence[Entity], where: Filter, limit: int) -> Candidates:
    """The entities of the first stage that finds any."""
    if (prefix := id_prefix(ref)) and (
        with_id := list(filter(is_live, _survivors(reader, listing.with_id_prefix(reader, ENTITIES, prefix, limit))))
    ):
        return [(entity, _BY_ID) for entity in with_id]
    key = name_key(ref)
    named = listing.first_passing(reader, ENTITIES, listing.by_exact_name(ref), where, limit)
    live, deleted = [each for each in recent if is_live(each)], [each for each in recent if not is_live(each)]
    stages = (
        ([each for each in live if name_key(each.name) == key], _RECENT),
        ([each for each in live if key in name_key(each.name)], _PART_OF_RECENT),
        (named, _BY_NAME),
        # So that it can be restored by name, but never in place of one that is live.
        ([each for each in deleted if name_key(each.name) == key], _RECENT),
    )
    return next(([(entity, score) for entity in found] for found, score in stages if found), [])


def _outcome(ref: str, candidates: Candidates, limit: int) -> Json:
    if not candidates:
        return {"ref": ref, "status": "not_found"}
    (best, score), *others = candidates
    if not others or score >= _CLEAR_LEAD * others[0][1]:
        return {"ref": ref, "status": "resolved", "id": best.id, "confidence": score}
    listed = [{"id": entity.id, "name": entity.name, "score": score} for entity, score in candidates[:limit]]
    return {"ref": ref, "status": "ambiguous", "candidates": listed}


@verb("resolve", "Assertive")
async def resolve(call: Call, params: ResolveParams) -> Json:
    """Finds the entity that each id, name or description stands for, or the candidates if there are several."""
    kind = await kind_asked(call, params.kind or "entity")
    if kind.substrate != Substrate.ENTITY:
        raise InvalidInput("resolve finds entities only", field="kind")
    where = visible(call).live().equal("kind", kind.specific).of_own_kind(kind.own, kind.implied_type)
    touched = call.runtime.touched.by(call.token)
    # One candidate would hide a tie.
    limit = max(params.limit, 2)

    def look_up(reader: Reader) -> list[Candidates]:
        recent = sorted(_survivors(reader, reader.with_ids(ENTITIES, touched)), key=lambda entity: -entity.seq)
        if call.token.is_untrusted:
            recent = list(filter(is_live, recent))
        return [
            _without_searching(reader, ref.strip(), recent, where, limit) if ref.strip() else [] for ref in params.refs
        ]

    results = []
    for ref, candidates in zip(params.refs, await call.read(look_up), strict=True):
        hits = [] if candidates else (await call.runtime.search.find(ENTITIES, ref, where, limit)).hits
        searched = [(hit.node, hit.score) for hit in hits]
        results.append(_outcome(ref, candidates or searched, params.limit))
    return {"results": results}
