"""The window's own reads: records' ids and survivors, and the proposals that need a decision."""

from collections.abc import Iterator, Sequence

import numpy as np
import orjson

from khive_desktop.model.graph import Seqs
from khive_desktop.model.records import Event, Proposal
from khive_desktop.model.values import Json
from khive_desktop.store.merges import survivor_ids
from khive_desktop.store.reader import GRAPH_TABLES, IN_LIST, NODE_TABLES, Reader
from khive_desktop.store.tables import EVENTS, PROPOSALS, dumps

# A failed apply needs a decision too: it stays until the owner rejects it.
_UNDECIDED = "status IN ('open', 'changes_requested', 'approved')"


def seqs_of(reader: Reader, rows: str, *args: object) -> Seqs:
    (listed,) = reader.db.execute(f"SELECT json_group_array(seq) FROM ({rows})", args).fetchone()
    return np.array(orjson.loads(listed), np.int64)


def ids_of(reader: Reader, seqs: Sequence[int]) -> list[str]:
    """Those of each table in the order given."""
    listed = dumps(list(dict.fromkeys(seqs)))
    ordered = "SELECT json_group_array(record.id) FROM json_each(?) CROSS JOIN {} AS record ON seq = value"
    queries = (ordered.format(table.name) for table in GRAPH_TABLES)
    return [each for sql in queries for each in orjson.loads(reader.db.execute(sql, [listed]).fetchone()[0])]


def entity_ids(reader: Reader, seqs: Sequence[int]) -> dict[int, str]:
    sql = f"SELECT json_group_array(seq), json_group_array(id) FROM entities WHERE seq {IN_LIST}"
    return dict(zip(*map(orjson.loads, reader.db.execute(sql, [dumps(seqs)]).fetchone()), strict=True))


def properties_naming(reader: Reader, name: str) -> Iterator[tuple[int, Json]]:
    """Of the live entities, with their seqs: those that may have a key that starts so, at any depth, in any case."""
    sql = "SELECT seq, properties FROM entities WHERE deleted_at ISNULL AND properties LIKE ? ORDER BY seq"
    return ((seq, orjson.loads(text)) for seq, text in reader.db.execute(sql, [f'%"{name}%']))


def survivors_of(reader: Reader, seqs: Sequence[int]) -> dict[int, int]:
    """For each of these entities and notes that was merged away, the seq of the one that stands for it now."""
    clause = f"WHERE seq {IN_LIST} AND deleted_at NOTNULL"
    gone = {node.id: node.seq for table in NODE_TABLES for node in reader.scan(table, clause, dumps(seqs))}
    survivors = survivor_ids(reader, gone)
    kept = {node.id: node.seq for table in NODE_TABLES for node in reader.with_ids(table, survivors.values())}
    return {gone[gone_id]: kept[kept_id] for gone_id, kept_id in survivors.items() if kept_id in kept}


def count_undecided(reader: Reader) -> int:
    count: int = reader.db.execute(f"SELECT count(*) FROM proposals WHERE {_UNDECIDED}").fetchone()[0]
    return count


def proposals(reader: Reader, statuses: Sequence[str]) -> list[Proposal]:
    return reader.select(PROPOSALS, f"WHERE status {IN_LIST} ORDER BY seq", dumps(statuses))


def events_of(reader: Reader, proposal: Proposal) -> list[Event]:
    return reader.select(EVENTS, "WHERE aggregate_id = ? ORDER BY seq", proposal.id)
