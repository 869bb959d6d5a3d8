"""The reads behind the Library's table: whole columns, pages of records, and which records hold a text."""

from collections.abc import Sequence

from khive_desktop.formats.references.names import parse_name
from khive_desktop.gui.api.core import Core
from khive_desktop.model.graph import Seqs
from khive_desktop.model.records import GraphRecord
from khive_desktop.model.substrate import Substrate
from khive_desktop.store import cells
from khive_desktop.store.cells import Items as Items
from khive_desktop.store.properties import is_kept_by_program
from khive_desktop.store.tables import EDGES, ENTITIES, NOTES, Table

_TABLES: dict[Substrate, Table[GraphRecord]] = {table.substrate: table for table in (ENTITIES, NOTES, EDGES)}


def is_users_property(name: str, substrate: Substrate) -> bool:
    return not is_kept_by_program(name, _TABLES[substrate].name)


async def seqs_holding(core: Core, text: str, of_edges: bool) -> Seqs:
    return await core.read(lambda reader: cells.seqs_holding(reader, text, of_edges))


async def read_items(core: Core, columns: Sequence[str], of_edges: bool, only: Sequence[int] | None) -> list[Items]:
    return await core.read(lambda reader: cells.read_items(reader, columns, of_edges, only))


async def records_by_seq(core: Core, substrate: Substrate, seqs: Sequence[int]) -> dict[int, GraphRecord]:
    return await core.read(lambda reader: {record.seq: record for record in reader.records(_TABLES[substrate], seqs)})


def surname_in(name: str) -> str:
    return parse_name(name).surname or name
