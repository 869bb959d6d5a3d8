"""Finds a record that may no longer have a row."""

import orjson

from khive_desktop.model.records import Record
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import table_of


def last_known(reader: Reader, seq: int) -> Record | None:
    """The record as it is, or as it was when a step removed it."""
    if record := reader.record(seq):
        return record
    sql = "SELECT before FROM changes WHERE seq = ? AND before IS NOT NULL AND after IS NULL ORDER BY id DESC LIMIT 1"
    table, row = table_of(seq), reader.db.execute(sql, [seq]).fetchone()
    image = orjson.loads(row[0]) if row else {}
    # An erasure leaves only the id.
    return table.record(**image) if "seq" in image else None
