"""Checks on the plain values that records are made of."""

import math
import os
import re
import unicodedata
import uuid
from collections.abc import Iterator
from typing import Any, Literal

from khive_desktop.model.errors import InvalidInput

Json = dict[str, Any]

DEFAULT_NAMESPACE = "local"
RESERVED_PROPERTY = "khive:secret_gate"
MAX_NESTING = 64
MAX_LABEL_BYTES = 512

_NAMESPACE = re.compile(r"[A-Za-z0-9._-]+(:[A-Za-z0-9._-]+)*")
SURROGATE = re.compile("[\ud800-\udfff]")
# Ends before a space where there is one, and else after the accents of its last letter.
_PIECE = re.compile(r".{1,300}\S{0,200}\W{0,30}", re.DOTALL)
_ID_FORM = b"xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx "
_VARIANTS = bytes.maketrans(b"0123456789abcdef", b"89ab" * 4)
_IDS_AT_ONCE = 1000
_ID_PREFIX = re.compile(r"[0-9a-f]{8,32}")
_DASHED = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{0,4}(-[0-9a-f]{0,4}(-[0-9a-f]{0,4}(-[0-9a-f]{0,12})?)?)?)?")


def check_json(value: Any, field: str, levels: int = MAX_NESTING) -> None:
    """Refuses what would not come back the same from the store."""
    if isinstance(value, str):
        if not value.isascii() and SURROGATE.search(value):
            raise InvalidInput(f"{field} holds text that is not valid Unicode", field=field)
    elif isinstance(value, dict | list | tuple):
        if levels == 0:
            raise InvalidInput(f"{field} is nested more than {MAX_NESTING} levels deep", field=field)
        if isinstance(value, dict) and not all(isinstance(key, str) for key in value):
            raise InvalidInput(f"{field} has a key that is not text", field=field)
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            # Most are plain text, for which a call would cost more than the check.
            if type(item) is not str or not item.isascii():
                check_json(item, field, levels - 1)
    elif isinstance(value, float):
        if not math.isfinite(value):
            raise InvalidInput(f"{field} holds a number that is not finite", field=field)
    elif isinstance(value, int):
        if not -(2**63) <= value < 2**63:
            raise InvalidInput(f"{field} holds an integer of more than 64 bits", field=field)
    elif value is not None:
        raise InvalidInput(f"{field} holds a {type(value).__name__}, which is not JSON", field=field)


def check_properties(properties: Json | None, field: str = "properties") -> None:
    if properties and RESERVED_PROPERTY in properties:
        raise InvalidInput(f"the key {RESERVED_PROPERTY} is reserved", field=field)


def check_not_blank(text: str | None, field: str) -> str:
    if text is None or not text.strip():
        raise InvalidInput(f"{field} must not be blank", field=field)
    return text


def check_namespace(value: object) -> str:
    if not (isinstance(value, str) and len(value) <= 256 and _NAMESPACE.fullmatch(value)):
        raise InvalidInput(
            "a namespace is up to 256 letters, digits, '.', '_' and '-', in segments joined by ':'", field="namespace"
        )
    return value


def fits_as_alias(text: str) -> bool:
    return 0 < len(text.encode()) <= MAX_LABEL_BYTES and "\0" not in text


def normalized(text: str, form: Literal["NFC", "NFKC", "NFKD"] = "NFC") -> str:
    """A piece at a time, since the library's time is quadratic in the length of a run of accents."""
    if len(text) <= 500 or text.isascii():
        return unicodedata.normalize(form, text)
    return "".join([unicodedata.normalize(form, piece) for piece in _PIECE.findall(text)])


def name_key(name: str) -> str:
    """The form in which names are compared when letter case is ignored."""
    return normalized(name).casefold()


def new_id() -> str:
    return str(uuid.uuid4())


def new_ids() -> Iterator[str]:
    """Version 4 UUIDs without end, a thousand at a time. One by one, they would be a fifth of a large import's time."""
    while True:
        digits = os.urandom(16 * _IDS_AT_ONCE).hex().encode()
        text = bytearray(_ID_FORM * _IDS_AT_ONCE)
        for number, place in enumerate(place for place, mark in enumerate(_ID_FORM) if mark in b"xy"):
            column = digits[number::32]
            text[place :: len(_ID_FORM)] = column.translate(_VARIANTS) if _ID_FORM[place] in b"y" else column
        yield from text.decode().split()


def id_prefix(text: str) -> str | None:
    """`text` as the start of a stored id, if it is 8 or more hex digits, dashed or not."""
    text = text.strip().lower()
    digits = text.replace("-", "") if _DASHED.fullmatch(text) else text
    if not _ID_PREFIX.fullmatch(digits):
        return None
    return "-".join(filter(None, (digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:])))


def full_id(text: str) -> str | None:
    prefix = id_prefix(text)
    return prefix if prefix and len(prefix) == 36 else None
