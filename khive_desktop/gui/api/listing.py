"""The reads behind the Library's table: orders of whole tables, and which records hold a text."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np

from khive_desktop.gui.api.core import Core
from khive_desktop.model.graph import Seqs
from khive_desktop.model.records import GraphRecord
from khive_desktop.model.substrate import Substrate
from khive_desktop.store import browsing, cells
from khive_desktop.store.cells import Items as Items
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import EDGES, ENTITIES, NOTES, Table

#: "note" is a note's name, or else the start of its text.
SortKey = Literal["name", "description", "note", "content", "updated_at"]

_TABLES: dict[Substrate, Table[GraphRecord]] = {table.substrate: table for table in (ENTITIES, NOTES, EDGES)}


async def sorted_seqs(core: Core, substrate: Substrate, by: SortKey) -> Seqs:
    return await core.read(partial(browsing.sorted_seqs, table=_TABLES[substrate], by=by))


async def nodes_by_name(core: Core) -> Seqs:
    """Entities and notes in one order."""
    return await core.read(browsing.nodes_by_name)


async def nodes_holding(core: Core, text: str) -> Seqs:
    """The entities and notes that have it in their name, description or content."""

    def read(reader: Reader) -> Seqs:
        return np.concatenate([browsing.seqs_holding(reader, table, text) for table in (ENTITIES, NOTES)])

    return await core.read(read)


async def read_items(core: Core, columns: Sequence[str], of_edges: bool, only: Sequence[int] | None) -> list[Items]:
    return await core.read(lambda reader: cells.read_items(reader, columns, of_edges, only))


async def records_by_seq(core: Core, substrate: Substrate, seqs: Sequence[int]) -> dict[int, GraphRecord]:
    return await core.read(lambda reader: {record.seq: record for record in reader.records(_TABLES[substrate], seqs)})
