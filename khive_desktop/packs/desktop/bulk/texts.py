"""Verbs that rework the text in a column: replace, tidy and split. In a list, each item is a text."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import Field

from khive_desktop.model.columns import Column, as_text, texts_in, with_texts_changed
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.letter_case import Case, in_case
from khive_desktop.model.other_values import is_blank
from khive_desktop.model.records import GraphRecord
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.bulk.batch import Batch, run_batch
from khive_desktop.packs.desktop.bulk.cells import ColumnParams
from khive_desktop.packs.desktop.bulk.patterns import Search
from khive_desktop.runtime.pack import Call, verb

_SPACES = re.compile(r"[^\S\r\n]+")
_UNSEEN = "\u200b\ufeff "


class ReplaceParams(ColumnParams):
    find: str
    """The text to look for."""
    replacement: str = ""
    """With `regex`, `$1` stands for the first group, and `${name}` for a named one."""
    regex: bool = False
    """Reads `find` as a regular expression. One that takes too long is stopped, and nothing is changed."""
    match_case: bool = False
    """Tells capitals from small letters."""
    whole_cell: bool = False
    """Replaces only where all of the text matches."""


class TidyParams(ColumnParams):
    trim: bool = True
    """Removes the spaces at both ends, and makes each run of spaces one."""
    case: Case | None = None
    """`lower`, `upper`, `title` or `sentence`. The last two leave words such as DNA as they are."""


class SplitParams(ColumnParams):
    separator: str
    """What stands between the parts."""
    regex: bool = False
    """Reads `separator` as a regular expression."""
    into: list[str] = Field(default_factory=list)
    """A column for each part, of which the last takes the rest. Without any, the cell becomes a list."""


def change_texts(batch: Batch, column: Column, change: Callable[[str], str]) -> None:
    def edit(record: GraphRecord) -> GraphRecord:
        value = column.read(record)
        changed = with_texts_changed(value, change)
        return record if changed is value else column.written(record, changed)

    batch.edit_each(edit)


def _replace(batch: Batch, column: Column, params: ReplaceParams) -> None:
    search = Search(params.find, "find", is_regex=params.regex, match_case=params.match_case, whole=params.whole_cell)
    change_texts(batch, column, search.replacer(params.replacement))
    batch.tx.name = f"Replace text in {column.quoted} of {batch.records_changed}"


@verb("desktop.replace_text", "Declaration")
async def replace_text(call: Call, params: ReplaceParams) -> Json:
    """Finds and replaces in a column of many records. A cell that is left empty is cleared."""
    change = partial(_replace, column=Column.named(params.column), params=params)
    return await run_batch(call, change, params.ids, dry_run=params.dry_run)


def _tidy(batch: Batch, column: Column, *, trim: bool, case: Case | None) -> None:
    def tidied(text: str) -> str:
        if trim:
            text = _SPACES.sub(" ", text).strip(_UNSEEN + "\r\n")
        return in_case(text, case) if case else text

    change_texts(batch, column, tidied)
    batch.tx.name = f"{'Change the case of' if case else 'Trim'} {column.quoted} of {batch.records_changed}"


@verb("desktop.tidy_text", "Declaration")
async def tidy_text(call: Call, params: TidyParams) -> Json:
    """Trims the text in a column of many records, and changes its case."""
    change = partial(_tidy, column=Column.named(params.column), trim=params.trim, case=params.case)
    return await run_batch(call, change, params.ids, dry_run=params.dry_run)


def _as_list(record: GraphRecord, column: Column, search: Search) -> GraphRecord:
    value = column.read(record)
    if isinstance(value, dict) or (isinstance(value, list) and not all(isinstance(item, str) for item in value)):
        raise InvalidInput(f"{column.quoted} holds more than text")
    parts = [part for text in texts_in(value) for part in search.split(text) if part]
    return column.written(record, parts) if parts else record


def _spread(record: GraphRecord, column: Column, search: Search, into: list[Column]) -> GraphRecord:
    value: Any = column.read(record)
    if is_blank(value):
        return record
    if isinstance(value, dict | list):
        raise InvalidInput(f"{column.quoted} holds several values, and no single text")
    for target, part in zip(into, search.split(as_text(value), len(into)), strict=False):
        held = target.read(record)
        if target == column:
            record = target.written(record, part or None)
        elif part and is_blank(held):
            record = target.written(record, part)
        elif part and as_text(held) != part:
            raise InvalidInput(f"it already has another value in {target.quoted}")
    return record


def _split(batch: Batch, column: Column, into: list[Column], params: SplitParams) -> None:
    search = Search(params.separator, "separator", is_regex=params.regex)
    batch.edit_each(lambda record: _spread(record, column, search, into) if into else _as_list(record, column, search))
    batch.tx.name = f"Split {column.quoted} of {batch.records_changed}"


@verb("desktop.split_cells", "Declaration")
async def split_cells(call: Call, params: SplitParams) -> Json:
    """Splits each cell of a column into a list, or over other columns, where no value is overwritten."""
    column, into = Column.named(params.column), [Column.named(name, "into") for name in params.into]
    if not (into or column.is_property or column.title == "tags"):
        raise InvalidInput(f"the {column.title} cannot be a list; name a column for each part", field="into")
    if len(into) == 1 or len(set(into)) < len(into):
        raise InvalidInput("name two or more different columns", field="into")
    change = partial(_split, column=column, into=into, params=params)
    return await run_batch(call, change, params.ids, dry_run=params.dry_run)


HANDLERS = (replace_text, tidy_text, split_cells)
