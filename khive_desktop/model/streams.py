"""A stream's entries are notes. An entry's `key` says which stream it is in, and where."""

from typing import NamedTuple

import orjson

from khive_desktop.model.records import Note

KEY_PREFIX = "khive:stream "
LAST_NUMBER = 2**63 - 1
_DIGITS = len(str(LAST_NUMBER))


class Place(NamedTuple):
    stream: str
    number: int

    @property
    def key(self) -> str:
        """Quoted and padded, so that a stream's keys sort together and in order."""
        return f"{KEY_PREFIX}{orjson.dumps(self.stream).decode()} {self.number:0{_DIGITS}}"

    @classmethod
    def in_key(cls, key: str) -> "Place | None":
        name, _, digits = key.removeprefix(KEY_PREFIX).rpartition(" ")
        try:
            place = cls(orjson.loads(name), int(digits))
        except ValueError:
            return None
        return place if isinstance(place.stream, str) and place.number > 0 and place.key == key else None


def place_of(record: object) -> Place | None:
    """`None` for anything but a stream's entry."""
    return Place.in_key(record.key) if isinstance(record, Note) and record.key else None
