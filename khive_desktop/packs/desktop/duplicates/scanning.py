"""Runs the matcher on a store, in a child process."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from khive_desktop.analysis.worker import run_in_worker, without_collecting
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.read_only import snapshot
from khive_desktop.store.reader import Reader
from khive_desktop.store.store import Store

if TYPE_CHECKING:
    from khive_desktop.packs.desktop.duplicates.reading import Part

_Report = Callable[[tuple[str, float]], object]
_READING_SHARE = 0.1


class Group(NamedTuple):
    """Entities that seem to be one thing, the one that should survive first. `score` is from 0 to 1.

    Or they `are_versions` of one work, the earliest first, and have no score.
    """

    score: float
    certain: bool
    reasons: tuple[str, ...]
    seqs: tuple[int, ...]
    are_versions: bool = False


async def scan(
    store: Store, on_progress: Callable[[str, float], None] | None = None, *, namespaces: Sequence[str] | None = None
) -> list[Group]:
    """Best first, and the versions last. Cancelling the awaiting task ends the child process."""

    def report(frame: tuple[str, float]) -> None:
        if on_progress:
            on_progress(*frame)

    report(("Reading", 0.0))
    if store.path:
        return await run_in_worker(without_collecting, _scan_file, store.path, store.key, namespaces, on_frame=report)
    parts, doubts = await store.read(lambda reader: _read(reader, namespaces))
    return await run_in_worker(_match, parts, doubts, on_frame=report)


def _read(reader: Reader, namespaces: Sequence[str] | None) -> tuple[list["Part"], list[tuple[int, int]]]:
    # Imported late, here and below, so that starting the program does not load numpy and scipy.
    from khive_desktop.packs.desktop.duplicates.doubts import doubted_pairs
    from khive_desktop.packs.desktop.duplicates.reading import read_parts

    return read_parts(reader, namespaces), doubted_pairs(reader)


def _scan_file(path: Path, key: StoreKey, namespaces: Sequence[str] | None, on_frame: _Report) -> list[Group]:
    with snapshot(path, key) as db:
        parts, doubts = _read(Reader(db), namespaces)
    return _match(parts, doubts, on_frame)


def _match(parts: list["Part"], doubts: list[tuple[int, int]], on_frame: _Report) -> list[Group]:
    from khive_desktop.analysis.matching.matcher import find_alike
    from khive_desktop.packs.desktop.duplicates.doubts import with_doubts

    groups: list[Group] = []
    done = _READING_SHARE
    per_entity = (1 - _READING_SHARE) / max(1, sum(len(part.seqs) for part in parts))
    for seqs, collection in parts:
        share = per_entity * len(seqs)

        def progress(stage: str, fraction: float, done: float = done, share: float = share) -> None:
            on_frame((stage, done + share * fraction))

        found = find_alike(collection, progress)
        for score, certain, reasons, rows in with_doubts(found, doubts, seqs, collection):
            groups.append(Group(score, certain, reasons, tuple(seqs[row] for row in rows)))
        for reasons, rows in found.versions:
            groups.append(Group(0.0, False, reasons, tuple(seqs[row] for row in rows), are_versions=True))
        done += share
    return sorted(groups, key=lambda group: (not group.certain, -group.score))
