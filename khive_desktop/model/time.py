"""Times are stored as integer microseconds since the epoch, in UTC."""

import time
from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def now_micros() -> int:
    return time.time_ns() // 1000


def micros_to_datetime(micros: int) -> datetime:
    return _EPOCH + micros * _MICROSECOND


def micros_to_iso(micros: int) -> str:
    return micros_to_datetime(micros).isoformat(timespec="microseconds").replace("+00:00", "Z")


def iso_to_micros(text: str) -> int:
    """Raises `ValueError` unless `text` is an RFC 3339 time with an offset."""
    moment = datetime.fromisoformat(text.upper())
    if moment.tzinfo is None:
        raise ValueError("a time needs an offset, such as Z")
    try:
        return (moment.astimezone(UTC) - _EPOCH) // _MICROSECOND
    except OverflowError as error:
        raise ValueError("the time is outside the years 1 to 9999") from error


def in_local_time(moment: datetime) -> datetime:
    """Windows knows its zone only from 1970 to 3000. Beyond those, today's offset stands in."""
    try:
        return moment.astimezone()
    except OSError:
        zone = datetime.now().astimezone().tzinfo
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
