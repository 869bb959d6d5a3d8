"""The records that each actor has lately worked on, for `resolve`. They are known only while the host runs."""

from typing import Any

from khive_desktop.runtime.identity import NamespaceToken

_IDS_IN_RESULT = {
    **dict.fromkeys(("create", "get", "update", "delete"), ("id",)),
    "merge": ("kept_id",),
    "link": ("source_id", "target_id"),
}
_REMEMBERED = 64


class Touched:
    def __init__(self) -> None:
        self._ids: dict[tuple[str, str], list[str]] = {}

    def by(self, token: NamespaceToken) -> list[str]:
        """The latest first."""
        return self._ids.get((token.actor.id, token.namespace), [])

    def note(self, token: NamespaceToken, verb: str, result: Any) -> None:
        """A bulk call's result has no such ids, and would only crowd out the rest."""
        if ids := [result[name] for name in _IDS_IN_RESULT.get(verb, ()) if name in result]:
            self._ids[token.actor.id, token.namespace] = list(dict.fromkeys([*ids, *self.by(token)]))[:_REMEMBERED]
