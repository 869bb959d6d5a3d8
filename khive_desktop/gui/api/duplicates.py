"""Finding groups of duplicates, and deciding on them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from khive_desktop.gui.api.core import Core
from khive_desktop.model.graph import Graph, Nodes
from khive_desktop.model.records import Entity, Node
from khive_desktop.packs.desktop.duplicates import scanning
from khive_desktop.packs.desktop.duplicates.scanning import Group
from khive_desktop.store import verdicts
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES

__all__ = ["Group"]

#: For each entity that the user has told apart from others: its side in each such verdict.
_Sides = dict[int, dict[int, int]]


class Scan(NamedTuple):
    """`nodes` are the graph's, as they were when it began."""

    groups: list[Group]
    nodes: Nodes


class Undecided(NamedTuple):
    """What is left of a scan. It `is_outdated` if another might find more."""

    groups: list[Group]
    is_outdated: bool


async def scan(core: Core, graph: Graph, on_progress: Callable[[str, float], None]) -> Scan:
    return Scan(await scanning.scan(core.registry.runtime.store, on_progress), graph.nodes)


async def undecided(core: Core, found: Scan, graph: Graph) -> Undecided:
    """Without the members that have since gone, or been marked as not duplicates."""

    def sift(reader: Reader) -> Undecided:
        sides = _sides(reader) if found.groups else {}
        members = np.fromiter((seq for group in found.groups for seq in group.seqs), np.int64)
        gone = set(members[graph.nodes.locate(members) < 0].tolist())
        unsettled = gone | sides.keys()
        groups = (
            group if unsettled.isdisjoint(group.seqs) else _without_rivals(group, gone, sides) for group in found.groups
        )
        left = [group for group in groups if len(group.seqs) > 1]
        return Undecided(left, _has_new_names(graph.nodes, found.nodes, members))

    return await core.read(sift)


async def members(core: Core, seqs: Sequence[int]) -> list[Entity]:
    """In that order."""
    found = {entity.seq: entity for entity in await core.read(lambda reader: reader.records(ENTITIES, seqs))}
    return [found[seq] for seq in seqs if seq in found]


async def merge_groups(core: Core, groups: Sequence[Group]) -> None:
    await core.do("desktop.merge_groups", groups=await _ids(core, [group.seqs for group in groups]))


async def link_versions(core: Core, works: Sequence[Sequence[int]]) -> None:
    """The seqs of each work's versions, the original first."""
    await core.do("desktop.link_versions", works=await _ids(core, works))


async def _ids(core: Core, groups: Sequence[Sequence[int]]) -> list[list[str]]:
    id_of = {entity.seq: entity.id for entity in await members(core, [seq for seqs in groups for seq in seqs])}
    return [[id_of[seq] for seq in seqs] for seqs in groups]


async def keep_apart(core: Core, entities: Sequence[Node]) -> None:
    await core.do("desktop.not_duplicates", ids=[entity.id for entity in entities])


def _sides(reader: Reader) -> _Sides:
    judged = verdicts.kept_apart(reader)
    ids = [entity_id for sides in judged for side in sides for entity_id in side]
    seq_of = {entity.id: entity.seq for entity in reader.with_ids(ENTITIES, ids)}
    found: _Sides = {}
    for verdict, sides in enumerate(judged):
        for side, entity_ids in enumerate(sides):
            for seq in filter(None, map(seq_of.get, entity_ids)):
                found.setdefault(seq, {})[verdict] = side
    return found


def _without_rivals(group: Group, gone: set[int], sides: _Sides) -> Group:
    kept: list[int] = []
    taken: dict[int, int] = {}
    for seq in group.seqs:
        own = sides.get(seq, {})
        if seq not in gone and all(taken.get(verdict, side) == side for verdict, side in own.items()):
            kept.append(seq)
            taken |= own
    return group._replace(seqs=tuple(kept))


def _has_new_names(now: Nodes, before: Nodes, grouped: np.ndarray) -> bool:
    """Only a new entity or a new name is worth another scan. A merge renames none but the `grouped`."""
    entities = np.flatnonzero(~now.is_note)
    rows_before = before.locate(now.seq[entities])
    if (rows_before < 0).any():
        return True
    is_renamed = now.label[entities] != before.label[rows_before]
    return bool((is_renamed & ~np.isin(now.seq[entities], grouped)).any())
