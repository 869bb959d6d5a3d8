"""The verbs `desktop.duplicates`, `desktop.not_duplicates` and `desktop.link_versions`."""

from pydantic import Field

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Entity, counted, is_live, quoted, to_json
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.duplicates.scanning import Group, scan
from khive_desktop.packs.kg.subgraph import PartEdge, Refs, add_edge
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Count, Params
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.verdicts import keep_apart
from khive_desktop.store.vocabulary import define_relation, read_vocabulary

_VERSION_OF, _HAS_VERSION = "version of", "has version"


class DuplicatesParams(Params):
    limit: Count | None = None
    """The most groups to give, and the most sets of versions; by default, all."""


@verb("desktop.duplicates", "Assertive")
async def duplicates(call: Call, params: DuplicatesParams) -> Json:
    """Suggests groups of entities that seem to be one thing, best first. In each, the first should survive a merge.

    `versions` lists what should be linked and not merged: a work's publications, editions, corrections and replies.
    """
    found = await scan(call.runtime.store, call.progress, namespaces=call.token.visible_namespaces)
    groups = [group for group in found if not group.are_versions][: params.limit]
    versions = [group for group in found if group.are_versions][: params.limit]
    return await call.read(lambda reader: {"groups": _listed(reader, groups), "versions": _listed(reader, versions)})


def _listed(reader: Reader, groups: list[Group]) -> list[Json]:
    # A member may have been merged or deleted while the scan ran.
    members = reader.records(ENTITIES, (seq for group in groups for seq in group.seqs))
    live = {entity.seq: to_json(entity) for entity in members if is_live(entity)}
    return [
        ({} if group.are_versions else {"score": group.score, "certain": group.certain})
        | {"reasons": list(group.reasons), "members": [live[seq] for seq in group.seqs]}
        for group in groups
        if all(seq in live for seq in group.seqs)
    ]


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


class LinkVersionsParams(Params):
    works: list[list[str]] = Field(min_length=1)
    """The ids of each work's versions, the original first."""


@verb("desktop.link_versions", "Declaration")
async def link_versions(call: Call, params: LinkVersionsParams) -> Json:
    """Links each version to its original by the own relation "version of", and marks them as not duplicates."""

    def run(tx: Transaction) -> Json:
        words = read_vocabulary(tx)
        if not words.meant(_VERSION_OF):
            inverse = None if words.holder("relation", _HAS_VERSION) else _HAS_VERSION
            define_relation(tx, call.runtime.ontology, _VERSION_OF, inverse=inverse)
        edges = []
        for ids in params.works:
            members = _distinct(tx, ids)
            if len(members) < 2:
                raise InvalidInput("name at least two different versions of each work", field="works")
            original, *later = members
            with tx.acting_as(namespace=original.namespace), tx.part():
                specs = (PartEdge(source=each.id, relation=_VERSION_OF, target=original.id) for each in later)
                edges += [add_edge(tx, call.runtime, spec, Refs(tx))[0] for spec in specs]
                keep_apart(tx, [[each.id] for each in members])
                tx.name = f"Link {len(members):,} versions of {quoted(original)}"
        if len(params.works) > 1:
            tx.name = f"Link the versions of {len(params.works):,} works"
        return {"works": len(params.works), "edge_ids": edges}

    return await call.write(run)


HANDLERS = (duplicates, not_duplicates, link_versions)
