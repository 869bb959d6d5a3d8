"""What a change did to the graph, field by field, as the journal has it."""

from collections.abc import Iterator, Sequence

from khive_desktop.model.records import GraphRecord, quoted, to_json
from khive_desktop.model.three_way import same
from khive_desktop.model.values import Json
from khive_desktop.store.changes import Change
from khive_desktop.store.reader import GRAPH_TABLES, Reader
from khive_desktop.store.tables import WORDS

_GRAPH = {table.name for table in GRAPH_TABLES}
_BOOKKEEPING = ("id", "namespace", "created_at", "updated_at", "version", "source_seq", "target_seq")


def differences(reader: Reader, changes: Sequence[Change]) -> list[Json]:
    """Each is a record that was `added`, or a `field` of one with its value `before` and `after`."""
    words = reader.records(WORDS, (seq for change in changes if change.table_name == WORDS.name for seq in change.seqs))
    found: list[Json] = [{"record": f"the {word.sort} “{word.name}”", "added": {"base": word.base}} for word in words]
    for change in (change for change in changes if change.table_name in _GRAPH):
        for record in map(reader.record, change.seqs):
            if not isinstance(record, GraphRecord):
                found.append({"removed": _told(change.before or {})})
            elif change.before is None:
                found.append({"record": quoted(record), "added": _told(to_json(record))})
            else:
                where = {"id": record.id, "record": quoted(record)}
                found += (where | field for field in _fields(change.before, change.after or {}))
    return found


def _told(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if name not in _BOOKKEEPING and value not in (None, [], {})}


def _fields(before: Json, after: Json, prefix: str = "") -> Iterator[Json]:
    for name in {**before, **after}:
        was = before.get(name)
        now = after.get(name)
        if not prefix and name in ("properties", "metadata"):
            yield from _fields(was or {}, now or {}, f"{name}.")
        elif (prefix or name not in _BOOKKEEPING) and not same(was, now):
            yield {"field": prefix + name, "before": was, "after": now}
