"""Recognises a file as a later export of one imported before.

A name is not enough: two unrelated `nodes.csv` both count their ids from 0, and a new export is often saved under a
new name. So the rows decide. Each namespace has its own sources.
"""

import hashlib
import os
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from khive_desktop.model.records import Provenance
from khive_desktop.model.values import Json, name_key, new_id
from khive_desktop.packs.desktop.transfer.importing.claims import SOURCE_PREFIX
from khive_desktop.packs.desktop.transfer.importing.identity.pairing import Pairs, pair_rows
from khive_desktop.store import transfer
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction

_FEW_ROWS = 3


@dataclass
class Continued:
    """The source that a file's rows belong to, and by their keys what they gave before."""

    source: str
    earlier: dict[str, Provenance] = field(default_factory=dict)
    #: The id of the entity that a new row may stand for as well.
    doubted: dict[str, str] = field(default_factory=dict)
    #: The rows that have left the file.
    dropped: list[Provenance] = field(default_factory=list)


def _anywhere(tx: Transaction) -> str:
    return f"{SOURCE_PREFIX}{tx.author.namespace} "


def path_digest(path: Path) -> str:
    return hashlib.blake2b(os.fsencode(path.resolve()), digest_size=4).hexdigest()


def place_of(tx: Transaction, path: Path) -> str:
    """How the sources that were first read at this path begin."""
    return f"{_anywhere(tx)}{path_digest(path)} "


def _under_keys(
    tx: Transaction, keys: Iterable[str], prefix: str, taken: Container[str]
) -> dict[str, list[Provenance]]:
    found: dict[str, list[Provenance]] = defaultdict(list)
    for row in tx.given_under(keys) if transfer.has_sources(tx, prefix) else ():
        if row.source.startswith(prefix) and row.source not in taken:
            found[row.source].append(row)
    return found


def sources_with(tx: Transaction, keys: Iterable[str], taken: Container[str]) -> dict[str, list[Provenance]]:
    """The namespace's sources that have any of these keys, each with those rows."""
    return _under_keys(tx, keys, _anywhere(tx), taken)


def recognise(
    tx: Transaction, path: Path, given: Mapping[str, Json], taken: Container[str], *, are_papers: bool
) -> Continued:
    """The source that these keyed rows continue, or else a new one."""
    place = place_of(tx, path)
    overlaps = sources_with(tx, given, taken)
    here = [source for source in transfer.sources_from(tx, place) if source not in taken]
    if here or overlaps:
        given = _unpacked(given, overlaps)
    elsewhere = [s for s, rows in overlaps.items() if s not in here and _has_moved(given, rows, tx.size_of_source(s))]
    best = Continued(place + new_id()[:8])
    best_rank = (0, 0)
    for source in (*reversed(here), *elsewhere):
        overlap = overlaps.get(source, [])
        stored = overlap + transfer.other_rows(tx, source, (row.seq for row in overlap))
        progress = partial(tx.progress, "Comparing with an earlier import")
        pairs = pair_rows(stored, given, partial(_present_names, tx), progress, are_papers=are_papers)
        if source in here:
            pairs = _unless_unrelated(pairs, min(len(given), len(stored)), len(overlap))
        rank = (len(pairs.earlier), sum(row.fields == given[key] for key, row in pairs.earlier.items()))
        if rank > best_rank or (pairs.doubted and not (best.earlier or best.doubted)):
            best = _continued(source, pairs, stored)
            best_rank = rank
        if best_rank[1] == len(given):
            break
    return best


def _unpacked(given: Mapping[str, Json], overlaps: Mapping[str, list[Provenance]]) -> dict[str, Json]:
    """`given` may unpack a row at each look. Most rows are as they were, and are then held only once."""
    earlier = {row.key: row.fields for rows in overlaps.values() for row in rows}
    return {key: earlier[key] if earlier.get(key) == fields else fields for key, fields in given.items()}


def _present_names(tx: Transaction, entity_ids: Iterable[str]) -> dict[str, str]:
    return {entity.id: entity.name for entity in tx.with_ids(ENTITIES, entity_ids)}


def _continued(source: str, pairs: Pairs, stored: Sequence[Provenance]) -> Continued:
    paired = {row.seq for row in pairs.earlier.values()}
    doubted = {key: row.entity_id for key, row in pairs.doubted.items()}
    return Continued(source, pairs.earlier, doubted, dropped=[row for row in stored if row.seq not in paired])


def _unless_unrelated(pairs: Pairs, smaller: int, shared_keys: int) -> Pairs:
    """Any table may be saved as `export.csv`. If few rows are alike, or only by name, few or none continue."""
    has_same_ids = 2 * shared_keys >= smaller
    if 2 * len(pairs.earlier if has_same_ids else pairs.firm) >= smaller:
        return pairs
    earlier = {key: row for key, row in pairs.earlier.items() if key in pairs.firm and (has_same_ids or row.key == key)}
    return Pairs(earlier, set(earlier), pairs.doubted if smaller < _FEW_ROWS else {})


def _has_moved(given: Mapping[str, Json], rows: Sequence[Provenance], size: int) -> bool:
    """Whether the file is a source from another path, which has `size` rows, and these under the file's keys."""
    if 2 * sum(_agree(row.fields, given[row.key]) for row in rows) > min(len(given), size):
        return True
    # It may have been renumbered as well. Then most rows of both must say the same, and more than a name.
    needed = max(_FEW_ROWS, max(len(given), size) // 2 + 1)
    if (
        len(rows) < needed
        or len({row.fields.get("name") for row in rows} & {f["name"] for f in given.values()}) < needed
    ):
        return False
    return len(({_content(row.fields) for row in rows} & set(map(_content, given.values()))) - {None}) >= needed


def _content(fields: Json) -> str | None:
    said = {name: v for name, v in fields.get("properties", {}).items() if name not in ("source_id", "citation_key")}
    if not (said or "description" in fields):
        return None
    return repr((fields.get("name"), fields.get("description"), sorted(said.items())))


def _has_a_word(fields: Json) -> bool:
    return "own_kind" in fields or "tags" in fields


def _agree(before: Json, now: Json) -> bool:
    # An own word's base may have been changed since, and an older import made a tag of the word.
    is_other_kind = before.get("kind") != now.get("kind") and not ("own_kind" in now and _has_a_word(before))
    if before.get("name") != now.get("name") or is_other_kind:
        return False
    was = before.get("properties") or {}
    has = now.get("properties") or {}
    # Without ids, equal names are what paired the two rows, and so prove nothing more.
    compared = {"doi"} if "source_id" in has else has.keys()
    return all(was[key] == has[key] for key in compared if key in was and key in has)


def of_ends(
    tx: Transaction, path: Path, given: Mapping[str, Json], taken: Container[str]
) -> tuple[str, dict[str, Provenance]]:
    """The source of the bare names or numbers at a file's edges. They are no evidence about a file elsewhere."""
    place = place_of(tx, path)
    overlaps = _under_keys(tx, given, place, taken)
    for source, rows in sorted(overlaps.items(), key=lambda each: -len(each[1])):
        if all(name_key(row.fields.get("name", "")) == row.key for row in rows):
            return source, {row.key: row for row in rows}
    return place + new_id()[:8], {}
