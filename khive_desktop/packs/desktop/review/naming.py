"""The stored records that a changeset or an error names."""

import re
from collections.abc import Iterator
from typing import Any

from khive_desktop.model.records import Endpoint, quoted, relation_words
from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.values import Json, full_id
from khive_desktop.store.reader import ENDPOINT_TABLES, Reader

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_RELATION = re.compile(rf"\b(?:{'|'.join(RELATIONS)})\b")


def unwrapped(changeset: Json) -> Json:
    """A compound holds one step at most."""
    while changeset.get("kind") == "compound" and changeset.get("steps"):
        changeset = changeset["steps"][0]
    return changeset


def _id_places(change: Json) -> Iterator[tuple[Any, Any]]:
    """Each container and key at which a changeset may name a stored record."""
    for holder in (change, *(change.get("edges") or ())):
        yield from ((holder, key) for key in ("id", "source", "target", "into", "from", "old", "new") if key in holder)
    for note in change.get("notes") or ():
        yield from ((note["annotates"], place) for place in range(len(note.get("annotates") or ())))


def stored_as(reader: Reader, record_id: str) -> Endpoint | None:
    return next(filter(None, (reader.with_id(table, record_id) for table in ENDPOINT_TABLES)), None)


def stored_in(reader: Reader, change: Json) -> dict[str, Endpoint]:
    """The records that a changeset names, by their ids as it writes them."""
    ids = {holder[key]: full_id(holder[key]) or "" for holder, key in _id_places(change)}
    found = {record.id: record for table in ENDPOINT_TABLES for record in reader.with_ids(table, ids.values())}
    return {written: found[record_id] for written, record_id in ids.items() if record_id in found}


def with_names(reader: Reader, reason: str) -> str:
    """An error, which is written for an agent, with its relations and ids spelt out."""
    reason = _RELATION.sub(lambda found: relation_words(found[0]), reason)
    return _UUID.sub(lambda found: quoted(record) if (record := stored_as(reader, found[0])) else found[0], reason)
