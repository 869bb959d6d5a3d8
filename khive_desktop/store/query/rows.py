"""Reads the fields that a query returns, and no others, for the records of one page."""

from collections.abc import Callable
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import orjson

from khive_desktop.model.query.fields import RETURNABLE, TIMES, WHOLE
from khive_desktop.model.query.syntax import Query
from khive_desktop.model.substrate import SEQ_STRIDE, Substrate
from khive_desktop.model.time import micros_to_iso
from khive_desktop.model.values import Json
from khive_desktop.store.query.conditions import column_of
from khive_desktop.store.query.matching import Match
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import dumps, table_of

# The records of one import or step have the same times.
_DECODERS: dict[str, Callable[[Any], Any]] = {"properties": orjson.loads}
_DECODERS |= dict.fromkeys(TIMES, lru_cache(maxsize=1024)(micros_to_iso))


def rows_of(reader: Reader, query: Query, matches: list[Match]) -> list[Json]:
    parts = []
    for (variable, slot), returned in groupby(query.columns, itemgetter(0, 1)):
        asked = [field for _, _, field in returned]
        seqs, cells = [match.at(slot) for match in matches], dict[int, Json]()
        for substrate, whole in WHOLE.items():
            fields = [field for each in asked for field in ((each,) if each else whole)]
            if held := [seq for seq in seqs if seq % SEQ_STRIDE == substrate]:
                cells |= _cells(reader, substrate, held, {f"{variable}_{field}": field for field in fields})
        parts.append([cells[seq] for seq in seqs])
    rows: list[Json] = [{} for _ in matches]
    for row, match, *of_records in zip(rows, matches, *parts, strict=True):
        for part in of_records:
            row.update(part)
        if match.weight is not None:
            row.update(_depth=match.depth, _total_weight=match.weight)
    return rows


def _cells(reader: Reader, substrate: Substrate, seqs: list[int], fields: dict[str, str]) -> dict[int, Json]:
    """`fields` is keyed by column. One that this sort of record lacks is null."""
    columns = (column_of(field, "record") if field in RETURNABLE[substrate] else "NULL" for field in fields.values())
    sql = f"SELECT {', '.join(columns)}, seq FROM {table_of(substrate).name} record WHERE seq {IN_LIST}"
    found = {row[-1]: dict(zip(fields, row, strict=False)) for row in reader.db.execute(sql, [dumps(seqs)]).fetchall()}
    for key, field in fields.items():
        for cells in found.values() if field in _DECODERS else ():
            if cells[key] is not None:
                cells[key] = _DECODERS[field](cells[key])
    return found
