"""Reads streams, and keeps them whole: every write to a note passes `guard`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import orjson

from khive_desktop.model.errors import Conflict, InvalidInput
from khive_desktop.model.records import Note, Record, is_live, shortened
from khive_desktop.model.streams import KEY_PREFIX, LAST_NUMBER, Place, place_of
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import NOTES, dumps

# Spelt as in the index `stream_entries`, or SQLite would not use it.
_ENTRY = f"key GLOB '{KEY_PREFIX}*'"
_BETWEEN = f"WHERE {_ENTRY} AND namespace = ? AND key BETWEEN ? AND ?"


def _between(reader: Reader, namespace: str, stream: str, first: int, last: int, order: str, limit: int) -> list[Note]:
    keys = Place(stream, first).key, Place(stream, last).key
    return reader.select(NOTES, f"{_BETWEEN} ORDER BY key {order} LIMIT ?", namespace, *keys, limit)


def entries(reader: Reader, namespace: str, stream: str, after: int, limit: int) -> list[Note]:
    return _between(reader, namespace, stream, after + 1, LAST_NUMBER, "ASC", limit)


def head(reader: Reader, namespace: str, stream: str) -> int:
    """The number of the last entry, which is also how many there are."""
    keys = Place(stream, 1).key, Place(stream, LAST_NUMBER).key
    last = reader.db.execute(f"SELECT key FROM notes {_BETWEEN} ORDER BY key DESC LIMIT 1", (namespace, *keys))
    return max((place.number for (key,) in last if (place := Place.in_key(key))), default=0)


def all_heads(reader: Reader) -> list[tuple[str, Place]]:
    """Each stream's namespace and last place, by one seek a stream."""
    sql = f"SELECT namespace, key FROM notes WHERE {_ENTRY} AND (namespace, key) > (?, ?) ORDER BY 1, 2 LIMIT 1"
    heads, passed = [], ("", "")
    while found := reader.db.execute(sql, passed).fetchone():
        namespace, key = passed = found
        if first := Place.in_key(key):
            heads.append((namespace, Place(first.stream, head(reader, namespace, first.stream))))
            passed = namespace, Place(first.stream, LAST_NUMBER).key
    return heads


def _called(place: Place) -> str:
    return f"entry {place.number} of the stream “{shortened(place.stream)}”"


def _fixed_part(note: Note) -> tuple[object, ...]:
    return note.content, dumps(note.properties), note.key, note.kind, note.namespace, note.deleted_at


def guard(reader: Reader, old: Record | None, new: Record | None, *, is_replay: bool) -> None:
    """Called once a note's row has been written. Only a replay of the journal takes entries off, and from the end."""
    note = old or new
    if not (isinstance(note, Note) and (place := place_of(note))):
        return

    def others_at(number: int) -> list[Note]:
        found = _between(reader, note.namespace, place.stream, number, number, "ASC", 2)
        return [other for other in found if other.seq != note.seq]

    def out_of_order(cause: str, blocker: Note) -> Conflict:
        return Conflict(f"{_called(place)} {cause}", reason="stream_order", stream=place.stream, seq=blocker.seq)

    if old is None:
        try:
            orjson.loads(note.content)
        except ValueError:
            raise InvalidInput(f"{_called(place)} does not hold JSON") from None
        if rivals := others_at(place.number):
            raise out_of_order("is in the store already, as another note", rivals[0])
        if not is_live(note) or (place.number > 1 and not others_at(place.number - 1)):
            raise out_of_order("would leave a gap", note)
    elif new is None and is_replay:
        if followers := others_at(place.number + 1):
            raise out_of_order("has later entries", followers[0])
    elif not isinstance(new, Note) or _fixed_part(new) != _fixed_part(note):
        message = f"this note is {_called(place)}, and a stream's entries cannot be changed or deleted"
        raise Conflict(message, reason="stream_member", id=note.id, stream=place.stream, seq=str(place.number))


@contextmanager
def clashing(clash: Callable[[str, int], Conflict]) -> Iterator[None]:
    """Turns a break in a stream's order into the refusal of an undo, which names the step that is in the way."""
    try:
        yield
    except Conflict as error:
        if error.details.get("reason") != "stream_order":
            raise
        raise clash("has changed where the same stream ends", error.details["seq"]) from None
