"""What the pack holds for one open store, in this process only."""

from __future__ import annotations

from typing import TYPE_CHECKING

from khive_desktop.runtime.pack import Pack
from khive_desktop.runtime.registry import Registry

if TYPE_CHECKING:
    from khive_desktop.packs.memory.index import MemoryIndex


class StatefulPack(Pack):
    def __init__(self) -> None:
        self._indexes: dict[str, MemoryIndex] = {}

    def index(self, engine: str, fingerprint: str) -> MemoryIndex:
        from khive_desktop.packs.memory.index import MemoryIndex

        if engine not in self._indexes or self._indexes[engine].fingerprint != fingerprint:
            self._indexes[engine] = MemoryIndex(engine, fingerprint)
        return self._indexes[engine]


def state_of(registry: Registry) -> StatefulPack:
    return next(pack for pack in registry.packs if isinstance(pack, StatefulPack))
