"""Reads the fields that a query names, and no others."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

import orjson

from khive_desktop.model.query.fields import OWN_WORDS, RETURNABLE, TIMES, WHOLE
from khive_desktop.model.query.syntax import Column, Query, Written
from khive_desktop.model.substrate import SEQ_STRIDE, Substrate
from khive_desktop.model.time import micros_to_iso
from khive_desktop.model.values import Json
from khive_desktop.store.query.conditions import Parameters, column_of, path_of
from khive_desktop.store.query.matching import Match
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import dumps, table_of

# The records of one import or step have the same times.
_DECODERS: dict[str | None, Callable[[Any], Any]] = {"properties": orjson.loads, "tags": orjson.loads}
_DECODERS |= dict.fromkeys(TIMES, lru_cache(maxsize=1024)(micros_to_iso))


def rows_of(reader: Reader, query: Query, matches: list[Match], totals: Sequence[Mapping[Column, Any]]) -> list[Json]:
    """`totals` holds the aggregates of each row, whose other cells are those of its match."""
    rows: list[Json] = [{} for _ in matches]
    for slot, run in groupby(query.returned, lambda each: None if each.column.function else each.column.slot):
        returned = list(run)
        if slot is None:
            parts = [{each.key: total[each.column] for each in returned} for total in totals]
        else:
            seqs = [match.at(slot) for match in matches]
            cells = _cells(reader, returned, seqs)
            parts = [cells[seq] for seq in seqs]
        for row, part in zip(rows, parts, strict=True):
            row.update(part)
    if query.has_path_columns:
        for row, match in zip(rows, matches, strict=True):
            row.update(_depth=match.depth, _total_weight=match.weight)
    return rows


def values_of(reader: Reader, column: Column, matches: list[Match], known: dict[int, Any]) -> list[Any]:
    """The column's value in each match. A whole record is its seq. `known` has values by seq, and gains those read."""
    if not column.variable and column.field:
        return [match.depth if column.field == "_depth" else match.weight for match in matches]
    seqs = [match.at(column.slot) for match in matches]
    if column.field is None:
        return seqs
    decode = _DECODERS.get(column.field)
    for substrate, held in _by_substrate(list(set(seqs).difference(known))):
        rows = _read(reader, substrate, held, [column])
        known.update(((seq, None if value is None else decode(value)) for seq, value in rows) if decode else rows)
    return [known[seq] for seq in seqs]


def _by_substrate(seqs: list[int]) -> list[tuple[Substrate, list[int]]]:
    codes = {seq % SEQ_STRIDE for seq in seqs}
    if len(codes) == 1:
        return [(Substrate(codes.pop()), seqs)]
    return [(Substrate(code), [seq for seq in seqs if seq % SEQ_STRIDE == code]) for code in codes]


def _cells(reader: Reader, returned: list[Written], seqs: list[int]) -> dict[int, Json]:
    """By seq, the part of a row that these columns of one variable make."""
    found: dict[int, Json] = {}
    for substrate, held in _by_substrate(seqs):
        keyed: dict[str, Column] = {}
        for written in returned:
            keyed |= _whole(written.column, substrate) if written.is_spread else {written.key: written.column}
        part = _keyed_cells(reader, substrate, held, keyed)
        own_word = OWN_WORDS.get(substrate)
        asked = {written.key for written in returned}
        for key, column in keyed.items():
            if column.is_whole:
                fields = {str(each.field): each for each in _whole(column, substrate).values()}
                for seq, record in _keyed_cells(reader, substrate, held, fields).items():
                    part[seq][key] = {name: value for name, value in record.items() if value or name != own_word}
            elif column.field == own_word and key not in asked:
                # A record with no own word has exactly the shape that khive gives it.
                for cells in part.values():
                    if cells[key] is None:
                        del cells[key]
        found |= part
    return found


@lru_cache(maxsize=64)
def _whole(column: Column, substrate: Substrate) -> dict[str, Column]:
    fields = [*WHOLE[substrate], *filter(None, [OWN_WORDS.get(substrate)])]
    return {each.key: each for each in (column._replace(field=field) for field in fields)}


def _keyed_cells(reader: Reader, substrate: Substrate, seqs: list[int], keyed: dict[str, Column]) -> dict[int, Json]:
    rows = _read(reader, substrate, seqs, list(keyed.values()))
    found = {row[0]: dict(zip(keyed, row[1:], strict=True)) for row in rows}
    for key, column in keyed.items():
        if decode := _DECODERS.get(column.field):
            for cells in found.values():
                if cells[key] is not None:
                    cells[key] = decode(cells[key])
    return found


def _read(reader: Reader, substrate: Substrate, seqs: list[int], columns: list[Column]) -> list[Any]:
    """Each record's seq and stored values. A field that this sort of record lacks is null."""
    parameters = Parameters(seqs=dumps(seqs))

    def selected(column: Column) -> str:
        if column.field not in RETURNABLE[substrate]:
            return "NULL"
        stored = column_of(column.field, substrate, "record")
        return f"{stored} -> {parameters.add(path_of(column.keys))}" if column.keys else stored

    sql = f"""
        SELECT seq, {", ".join(map(selected, columns))} FROM {table_of(substrate).name} record
        WHERE seq IN (SELECT value FROM json_each(:seqs))
    """
    return reader.db.execute(sql, parameters).fetchall()
