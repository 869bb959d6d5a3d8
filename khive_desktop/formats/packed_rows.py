"""The rows of a large table, in a small part of the memory that they take as objects."""

import marshal
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from itertools import chain, islice
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Row = TypeVar("Row", bound="DataclassInstance")

_PACKED_TOGETHER = 5000
# Up to here the memory is not worth the time.
_COMPRESSED_FROM = 200_000


class PackedRows(Generic[Row]):
    """Each pass gives fresh copies, so a change to a row lasts only in a list made of them."""

    def __init__(self, kind: type[Row], rows: Iterable[Row]) -> None:
        self._kind = kind
        self._columns: dict[str, list[bytes]] = {field.name: [] for field in fields(kind)}
        self._length = 0
        remaining = iter(rows)
        while batch := list(islice(remaining, _PACKED_TOGETHER)):
            self._pack(batch)

    def _pack(self, rows: Sequence[Row]) -> None:
        level = 1 if self._length >= _COMPRESSED_FROM else 0
        for name, pieces in self._columns.items():
            pieces.append(zlib.compress(marshal.dumps(list(map(attrgetter(name), rows))), level))
        self._length += len(rows)

    def append(self, row: Row) -> None:
        self._pack([row])

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Row]:
        return map(self._kind, *map(self.column, self._columns))

    def column(self, name: str) -> Iterator[Any]:
        return chain.from_iterable(map(marshal.loads, map(zlib.decompress, self._columns[name])))


def column(rows: list[Row] | PackedRows[Row], name: str) -> Iterator[Any]:
    """One field of each row, which is far quicker to unpack than the rows."""
    return rows.column(name) if isinstance(rows, PackedRows) else map(attrgetter(name), rows)
