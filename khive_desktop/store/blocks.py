"""Reads columns of a table's live rows, a block of seqs at a time, and keeps blocks to be read more quickly.

A kept block is never patched: `Transaction` deletes it with the first write to any of its rows. So none is stale, or
holds erased text. A trigger cannot do that, since inside a savepoint it makes many updates take quadratic time.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import orjson

from khive_desktop.model.graph import Coded
from khive_desktop.store import outdating
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import dumps

#: `coded` is for text with few distinct values.
Sort = Literal["integer", "real", "text", "coded"]
#: An array, or a `Coded`, for each column.
Block = list[Any]

_STORED_AS = {"integer": "<i8", "real": "<f4", "coded": "<u2"}


@dataclass(frozen=True)
class Recipe:
    """Which rows of a table to read, and each column's SQL, which must depend on that row alone. `seq` comes first."""

    table: str
    where: str
    columns: tuple[tuple[str, Sort], ...]

    @cached_property
    def digest(self) -> str:
        """A block that another version of the program kept by another recipe is passed over."""
        return hashlib.sha256(dumps([self.where, self.columns, _STORED_AS]).encode()).hexdigest()[:16]


def _column(values: list[Any], sort: Sort) -> Any:
    return Coded.of(values) if sort == "coded" else np.array(values, _STORED_AS.get(sort, object))


def _read(reader: Reader, recipe: Recipe, condition: str, *args: object) -> Block:
    """Fetching row by row would take the interpreter's lock from the GUI thread for each; a JSON text takes it once."""
    named = ", ".join(f"{sql} AS c{place}" for place, (sql, _) in enumerate(recipe.columns))
    arrays = ", ".join(f"json_group_array(c{place})" for place in range(len(recipe.columns)))
    rows = f"SELECT {named} FROM {recipe.table} WHERE {condition} AND {recipe.where} AND deleted_at ISNULL ORDER BY seq"
    texts = reader.db.execute(f"SELECT {arrays} FROM ({rows})", args).fetchone()
    return [_column(orjson.loads(text), sort) for text, (_, sort) in zip(texts, recipe.columns, strict=True)]


def _read_block(reader: Reader, recipe: Recipe, number: int) -> Block:
    return _read(
        reader, recipe, "seq >= ? AND seq < ?", number << outdating.BLOCK_BITS, (number + 1) << outdating.BLOCK_BITS
    )


def _packed(recipe: Recipe, block: Block) -> tuple[str, bytes]:
    texts: list[Any] = [len(block[0])]
    numbers = []
    for column, (_, sort) in zip(block, recipe.columns, strict=True):
        if sort == "text":
            texts.append(column.tolist())
        elif sort == "coded":
            texts.append(column.values)
            numbers.append(column.codes.astype(_STORED_AS[sort]).tobytes())
        else:
            numbers.append(column.tobytes())
    return dumps(texts), b"".join(numbers)


def _unpacked(recipe: Recipe, texts: str, numbers: bytes) -> Block:
    count, *lists = orjson.loads(texts)
    block: Block = []
    offset = 0
    for _, sort in recipe.columns:
        if sort == "text":
            block.append(np.array(lists.pop(0), object))
            continue
        array = np.frombuffer(numbers, _STORED_AS[sort], count, offset)
        offset += array.nbytes
        block.append(Coded(array.astype(np.int32), tuple(lists.pop(0))) if sort == "coded" else array)
    return block


def _last_block(reader: Reader, table: str) -> int:
    last: int = reader.db.execute(f"SELECT coalesce(max(seq), 0) FROM {table}").fetchone()[0]
    return last >> outdating.BLOCK_BITS


def read_all(reader: Reader, recipe: Recipe) -> Iterator[Block]:
    """At least one block."""
    sql = "SELECT texts, numbers FROM kept_blocks WHERE table_name = ? AND block = ? AND recipe = ?"
    for number in range(_last_block(reader, recipe.table) + 1):
        kept = reader.db.execute(sql, (recipe.table, number, recipe.digest)).fetchone()
        yield _unpacked(recipe, *kept) if kept else _read_block(reader, recipe, number)


def read_some(reader: Reader, recipe: Recipe, seqs: Sequence[int]) -> Block:
    return _read(reader, recipe, f"seq {IN_LIST}", dumps(seqs))


def unkept(reader: Reader, recipe: Recipe) -> list[int]:
    """The numbers of the blocks that are worth keeping. The last is not, since each new row would delete it."""
    sql = "SELECT block FROM kept_blocks WHERE table_name = ? AND recipe = ?"
    kept = {number for (number,) in reader.db.execute(sql, (recipe.table, recipe.digest))}
    return [number for number in range(_last_block(reader, recipe.table)) if number not in kept]


def keep(writer: Reader, recipe: Recipe, number: int) -> None:
    """Inside a write, so that no row can change between reading and keeping."""
    texts, numbers = _packed(recipe, _read_block(writer, recipe, number))
    row = (recipe.table, number, recipe.digest, texts, numbers)
    writer.db.execute("REPLACE INTO kept_blocks VALUES (?, ?, ?, ?, ?)", row)
