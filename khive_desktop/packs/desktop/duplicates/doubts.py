"""The entities that an import added though it could not rule out that they are stored already."""

from collections.abc import Iterable, Sequence

from khive_desktop.analysis.matching.inputs import Collection, Found, Match
from khive_desktop.packs.desktop.transfer.importing.claims import DOUBT_PREFIX, SOURCE_PREFIX
from khive_desktop.store import transfer
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES

_SCORE = 0.5
_REASON = "an import could not tell whether they are the same"

Pair = tuple[int, int]


def doubted_pairs(reader: Reader) -> list[Pair]:
    """The seq of each earlier entity, with that of the added one."""
    ids = [
        (claimed.removeprefix(DOUBT_PREFIX), row.entity_id)
        for row in transfer.rows_claiming(reader, SOURCE_PREFIX, DOUBT_PREFIX)
        for claimed in row.edges
        if claimed.startswith(DOUBT_PREFIX)
    ]
    entities = reader.with_ids(ENTITIES, (each for pair in ids for each in pair))
    seqs = {entity.id: survivor.seq for entity in entities if (survivor := reader.live_survivor(entity))}
    return [(seqs[old], seqs[new]) for old, new in ids if old in seqs and new in seqs and seqs[old] != seqs[new]]


def with_doubts(found: Found, doubts: Iterable[Pair], seqs: Sequence[int], collection: Collection) -> list[Match]:
    """No group that holds such a pair is certain. A pair waits while another group has one of its members."""
    row_of = {seq: row for row, seq in enumerate(seqs)}
    matches = list(found.groups)
    group_of = {row: place for place, match in enumerate(matches) for row in match.rows}
    versions_with = {row: versions.rows for versions in found.versions for row in versions.rows}
    for rows in ((row_of[old], row_of[new]) for old, new in doubts if old in row_of and new in row_of):
        if rows[1] in versions_with.get(rows[0], ()):
            continue
        first, second = map(group_of.get, rows)
        if first is not None and first == second:
            matches[first] = matches[first]._replace(certain=False)
        elif first is None and second is None and not _is_rejected(rows, collection):
            group_of |= dict.fromkeys(rows, len(matches))
            matches.append(Match(_SCORE, False, (_REASON,), rows))
    return matches


def _is_rejected(rows: Pair, collection: Collection) -> bool:
    def side_of(row: int, sides: Sequence[Sequence[int]]) -> int | None:
        return next((place for place, side in enumerate(sides) if row in side), None)

    judged = ({side_of(row, sides) for row in rows} for sides in collection.rejected)
    return any(len(found) == 2 and None not in found for found in judged)
