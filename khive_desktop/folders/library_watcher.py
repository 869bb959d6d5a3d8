"""Follows a library of references. It has only a few files, so their sizes and times are looked at in turn."""

import time
from dataclasses import replace

from khive_desktop.folders.watcher import Pace, Watcher
from khive_desktop.packs.desktop.pages.folders.folder import Folder
from khive_desktop.packs.desktop.transfer.libraries.places import Stamp, stamp_of
from khive_desktop.runtime.registry import Registry

_LOOKS_A_GLANCE = 3
# Zotero writes without a pause while it syncs.
_MOST_LOOKS_WAITED = 30
# A rescan reads the whole database, and finds only a PDF that changed without Zotero.
_RESCANS_APART = 10
# A reading holds up the user's writes, and Zotero writes at each page that is turned in it.
_REST_TIMES = 4


class LibraryWatcher(Watcher):
    def __init__(self, registry: Registry, folder: Folder, pace: Pace) -> None:
        pace = replace(pace, glance=pace.glance / _LOOKS_A_GLANCE, rescan=pace.rescan * _RESCANS_APART)
        super().__init__(registry, folder, pace)
        self._last_seen: Stamp | None = None
        self._last_read: Stamp | None = None
        self._looks_waited = 0
        self._rests_until = 0.0

    async def _compare(self) -> None:
        began = time.monotonic()
        await super()._compare()
        ended = time.monotonic()
        self._rests_until = ended + min(_REST_TIMES * (ended - began), self._pace.glance * _MOST_LOOKS_WAITED)

    def _may_be_behind(self) -> bool:
        """Once it has changed and come to rest. So a reading that failed is tried again only then, or at a rescan."""
        before, self._last_seen = self._last_seen, stamp_of(self.folder)
        if self._last_seen == self._last_read or time.monotonic() < self._rests_until:
            return False
        self._looks_waited += 1
        if before not in (None, self._last_seen) and self._looks_waited < _MOST_LOOKS_WAITED:
            return False
        self._last_read = self._last_seen
        self._looks_waited = 0
        return True
