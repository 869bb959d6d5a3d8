"""Keeps the socket up for as long as the window has the store open."""

import asyncio

from khive_desktop.gui.api.core import Core
from khive_desktop.model.errors import Conflict, KhiveError
from khive_desktop.runtime.registry import Registry
from khive_desktop.serve.socket_server import SocketServer

_RETRY_SECONDS = 1
# Locking must not wait long for an agent whose write is queued behind an import.
_DRAIN_SECONDS = 2


class Serving:
    """`obstacle` says why the window does not serve. If it is another program, the window takes over when that ends."""

    def __init__(self, core: Core) -> None:
        registry = core.registry
        self.obstacle: KhiveError | None = None
        self._server: SocketServer | None = None
        self._starting = asyncio.ensure_future(self._start(registry)) if registry.runtime.store.path else None

    async def _start(self, registry: Registry) -> None:
        while True:
            try:
                self._server = self._server or SocketServer(registry)
                await self._server.start()
                self.obstacle = None
            except KhiveError as error:
                self.obstacle = error
            if not isinstance(self.obstacle, Conflict):
                return
            await asyncio.sleep(_RETRY_SECONDS)

    async def close(self) -> None:
        if self._starting:
            self._starting.cancel()
            await asyncio.wait([self._starting])
        if self._server:
            await self._server.close(_DRAIN_SECONDS)
