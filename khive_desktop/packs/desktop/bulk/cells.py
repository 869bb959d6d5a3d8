"""Verbs that set, clear and move the cells of many records."""

from collections import defaultdict
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from khive_desktop.model.columns import Column, properties_of, with_properties
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.other_values import is_blank
from khive_desktop.model.records import GraphRecord
from khive_desktop.model.three_way import same
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.bulk.batch import Batch, BatchParams, DryRunParams, run_batch
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import FullId, Params
from khive_desktop.store.properties import is_held, set_type, set_types
from khive_desktop.store.renames import RENAMING
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import read_vocabulary


class ColumnParams(BatchParams):
    column: str
    """`name`, `description`, `tags`, `content`, `weight`, or a property, as `year` or `properties.year`."""


class SetColumnParams(ColumnParams):
    value: Any
    """Any JSON. Tags are a list, or a text with commas."""
    only_empty: bool = False
    """Leaves the cells that have a value."""


class RenameParams(ColumnParams):
    to: str
    """The property's new name. A record that has another value there is refused."""


class Cell(Params):
    id: FullId
    column: str
    value: Any


class SetCellsParams(DryRunParams):
    cells: list[Cell] = Field(min_length=1)
    """Each is `{id, column, value}`, with a column as for `desktop.set_column`. A null value clears the cell."""


def _set_cells(batch: Batch, values: dict[str, dict[Column, Any]]) -> None:
    def edit(record: GraphRecord) -> GraphRecord:
        for column, value in values[record.id].items():
            record = column.written(record, value)
        return record

    batch.edit_each(edit)
    columns = {column for cells in values.values() for column in cells}
    what = columns.pop().quoted if len(columns) == 1 else f"{len(columns):,} columns"
    batch.tx.name = f"Edit {what} of {batch.records_changed}"


@verb("desktop.set_cells", "Declaration")
async def set_cells(call: Call, params: SetCellsParams) -> Json:
    """Gives many cells each its own value, in one step."""
    columns = {name: Column.named(name, "cells") for name in {cell.column for cell in params.cells}}
    values: dict[str, dict[Column, Any]] = defaultdict(dict)
    for cell in params.cells:
        values[cell.id][columns[cell.column]] = cell.value
    return await run_batch(call, partial(_set_cells, values=values), list(values), dry_run=params.dry_run)


class FillParams(DryRunParams):
    ids: list[FullId] = Field(min_length=1)
    """The records."""
    columns: Annotated[dict[str, list[Any]], Field(min_length=1)]
    """For each column, a value for each of `ids`. A null leaves its cell as it is."""


def _fill(batch: Batch, ids: list[str], columns: dict[Column, list[Any]]) -> None:
    rows = zip(ids, zip(*columns.values(), strict=True), strict=True)
    given = ((id_, zip(columns, row, strict=True)) for id_, row in rows)
    _set_cells(batch, {id_: {column: value for column, value in row if value is not None} for id_, row in given})


@verb("desktop.fill_columns", "Declaration")
async def fill_columns(call: Call, params: FillParams) -> Json:
    """Gives whole columns their values, in one step."""
    if any(len(values) != len(params.ids) for values in params.columns.values()):
        raise InvalidInput("each column needs as many values as there are ids", field="columns")
    columns = {Column.named(name, "columns"): values for name, values in params.columns.items()}
    return await run_batch(call, partial(_fill, ids=params.ids, columns=columns), params.ids, dry_run=params.dry_run)


def _set_column(batch: Batch, column: Column, value: Any, *, only_empty: bool) -> None:
    def edit(record: GraphRecord) -> GraphRecord:
        return record if only_empty and not is_blank(column.read(record)) else column.written(record, value)

    batch.edit_each(edit)
    batch.tx.name = f"{'Clear' if value is None else 'Set'} {column.quoted} on {batch.records_changed}"


@verb("desktop.set_column", "Declaration")
async def set_column(call: Call, params: SetColumnParams) -> Json:
    """Gives many records one value in a column."""
    if is_blank(params.value):
        raise InvalidInput("give a value, or clear the column instead", field="value")
    change = partial(_set_column, column=Column.named(params.column), value=params.value, only_empty=params.only_empty)
    return await run_batch(call, change, params.ids, dry_run=params.dry_run)


@verb("desktop.clear_column", "Declaration")
async def clear_column(call: Call, params: ColumnParams) -> Json:
    """Removes a property, the description or the tags from many records."""
    change = partial(_set_column, column=Column.named(params.column), value=None, only_empty=False)
    return await run_batch(call, change, params.ids, dry_run=params.dry_run)


def _carry_type(tx: Transaction, old: str, new: str) -> None:
    chosen = set_types(tx)
    if old in chosen:
        set_type(tx, new, chosen.get(new, chosen[old]))
        if not is_held(tx, old):
            set_type(tx, old, None)


def _carry_usual(tx: Transaction, old: str, new: str) -> None:
    """A word that usually has the property follows once its own records have, or all others."""
    for word in [word for word in read_vocabulary(tx).words if old in word.properties]:
        if not is_held(tx, old, word=word) and (is_held(tx, new, word=word) or not is_held(tx, old)):
            names = dict.fromkeys(new if name == old else name for name in word.properties)
            tx.save(word, word._replace(properties=list(names)))


def _rename(batch: Batch, old: Column, new: Column) -> None:
    def edit(record: GraphRecord) -> GraphRecord:
        held = properties_of(record)
        if old.title not in held:
            return record
        value, standing = held[old.title], held.get(new.title)
        if not is_blank(standing):
            if is_blank(value) or same(value, standing):
                return old.written(record, None)
            raise InvalidInput(f"it already has another value in {new.quoted}")
        kept = (key for key in held if key != new.title)
        return with_properties(record, {new.title if key == old.title else key: held[key] for key in kept})

    batch.edit_each(edit)
    if batch.changed:
        _carry_type(batch.tx, old.title, new.title)
        _carry_usual(batch.tx, old.title, new.title)
    batch.tx.name = f"{RENAMING}{old.quoted} to {new.quoted} on {batch.records_changed}"


@verb("desktop.rename_property", "Declaration")
async def rename_property(call: Call, params: RenameParams) -> Json:
    """Renames a property on many records. No value is overwritten."""
    old, new = Column.named(params.column), Column.named(params.to, "to")
    for field, column in (("column", old), ("to", new)):
        if not column.is_property:
            raise InvalidInput(f"{column.quoted} is one of a record's own fields, and no property", field=field)
    if old == new:
        raise InvalidInput("that is its name already", field="to")
    return await run_batch(call, partial(_rename, old=old, new=new), params.ids, dry_run=params.dry_run)


HANDLERS = (set_cells, fill_columns, set_column, clear_column, rename_property)
