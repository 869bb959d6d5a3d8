"""Takes erased records out of the typing that windows keep. The window's `KeptWork` gives its shape."""

from collections.abc import Iterable
from typing import Any

import orjson

from khive_desktop.model.records import shortened
from khive_desktop.model.values import Json
from khive_desktop.store import kept
from khive_desktop.store.erasing import wording
from khive_desktop.store.erasing.doomed import Records, versions
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.reader import Reader

# Fewer letters are found in any text by chance.
_SHORTEST_TRACE = 4


def forget(reader: Reader, records: Records, key: StoreKey) -> None:
    """Typing that belongs to a record which stays is the user's to keep, whatever it mentions."""
    if kept.exists(key):
        kept.rewrite(key, _Traces(records, versions(reader, records)).taken_from)


def _long_enough(texts: Iterable[str]) -> set[str]:
    return {text.casefold() for text in texts if len(text) >= _SHORTEST_TRACE}


class _Traces:
    def __init__(self, records: Records, images: list[dict[str, Any]]) -> None:
        self._records = records
        self._lines = _long_enough(wording.pieces_of(images, ("name", "description", "content")))
        self._text = "\n".join(wording.pieces_of(images)).casefold()
        titles = (image.get("name") or image.get("content") for image in images)
        self._titles = {shortened(title) for title in titles if title}

    def taken_from(self, content: bytes) -> bytes:
        work = orjson.loads(content)
        work["typed"] = [typed for typed in map(self._left_of, work.get("typed", ())) if typed]
        if work.get("dialog") and self._is_named_in(work["dialog"]["heading"]):
            work["dialog"] = None
        if work.get("page") and work["page"][0] in self._records:
            work["page"] = None
        return orjson.dumps(work)

    def _is_named_in(self, title: str) -> bool:
        return any(title == name or f"“{name}”" in title for name in self._titles)

    def _left_of(self, typed: Json) -> Json | None:
        if typed.get("seq") in self._records or typed.get("note_id") in self._records.values():
            return None
        if typed.get("seq"):
            return typed
        if self._is_named_in(typed["within"]):
            return None
        is_search = typed["home"] == "tab"
        lines = [line for line in typed["text"].split("\n") if not self._repeats(line, is_search=is_search)]
        return typed | {"text": "\n".join(lines)} if "".join(lines).strip() else None

    def _repeats(self, line: str, *, is_search: bool) -> bool:
        """A search or a query goes if it so much as quotes them. Other writing goes only where it is theirs."""
        line = line.strip().casefold()
        if len(line) < _SHORTEST_TRACE:
            return False
        return line in self._text or (is_search and any(theirs in line for theirs in self._lines))
