"""Keeps a store open and warm behind its socket, without a window."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from khive_desktop.host.backups import keeping_backups
from khive_desktop.host.interruption import on_interruption
from khive_desktop.runtime.registry import Registry
from khive_desktop.serve.setup import drain_seconds
from khive_desktop.serve.socket_server import SocketServer


async def serve_until_stopped(registry: Registry, on_ready: Callable[[Path], object]) -> None:
    """`on_ready` is given the socket's path. Returns after SIGTERM or SIGINT, once requests have been answered."""
    stopped, seconds, server = asyncio.Event(), drain_seconds(), SocketServer(registry)
    on_interruption(stopped.set)
    async with keeping_backups(registry):
        try:
            address = await server.start()
            registry.follow_other_processes()
            on_ready(address)
            warming = asyncio.ensure_future(registry.warm())
            await stopped.wait()
            warming.cancel()
        finally:
            await server.close(seconds)
