"""Recognises a file as a later export of one imported before.

A name is not enough: two unrelated `nodes.csv` both count their ids from 0, and a new export is often saved under a
new name. So the rows decide.
"""

import hashlib
import os
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from pathlib import Path

from khive_desktop.model.records import Provenance
from khive_desktop.model.values import Json, new_id
from khive_desktop.packs.desktop.importing.claims import SOURCE_PREFIX
from khive_desktop.store import transfer
from khive_desktop.store.transaction import Transaction

_FEW_ROWS = 3


def recognise(
    tx: Transaction, path: Path, given: Mapping[str, Json], taken: Container[str], *, only_here: bool = False
) -> tuple[str, dict[str, Provenance]]:
    """The source that these keyed rows continue, with what it gave under their keys; or else a new source.

    Each namespace has its own sources. `only_here` is for rows that are bare names or numbers, which are no evidence
    about a file elsewhere.
    """
    anywhere = f"{SOURCE_PREFIX}{tx.author.namespace} "
    place = f"{anywhere}{hashlib.blake2b(os.fsencode(path.resolve()), digest_size=4).hexdigest()} "
    earlier: dict[str, dict[str, Provenance]] = defaultdict(dict)
    for row in tx.given_under(given) if transfer.has_sources(tx, anywhere) else ():
        if row.source.startswith(place if only_here else anywhere) and row.source not in taken:
            earlier[row.source][row.key] = row

    def likeness(source: str) -> int:
        rows, same_place = earlier[source], source.startswith(place)
        agreeing = sum(_agree(row.fields, given[key], same_place) for key, row in rows.items())
        if same_place:
            return agreeing + len(rows) if 2 * agreeing >= len(rows) or len(rows) < _FEW_ROWS else 0
        return agreeing if 2 * agreeing > min(len(given), tx.size_of_source(source)) else 0

    scores = {source: likeness(source) for source in earlier}
    best = max(scores, key=scores.__getitem__, default=None)
    return (best, earlier[best]) if best and scores[best] else (place + new_id()[:8], {})


def authors_source(tx: Transaction, keys: Iterable[str]) -> tuple[str, dict[str, Provenance]]:
    """All bibliographies share one source for their authors, and so one person for each spelling."""
    source = f"{SOURCE_PREFIX}{tx.author.namespace} authors"
    return source, {row.key: row for row in tx.given_under(keys) if row.source == source}


def _agree(before: Json, now: Json, same_place: bool) -> bool:
    if before.get("name") != now.get("name") or (before.get("kind") != now.get("kind") and not same_place):
        return False
    was, has = before.get("properties") or {}, now.get("properties") or {}
    # Without ids, equal names are what paired the two rows, and so prove nothing more.
    return same_place or "source_id" in has or all(was[key] == has[key] for key in was.keys() & has.keys())
