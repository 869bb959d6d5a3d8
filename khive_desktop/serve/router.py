"""Takes the requests of `mcp` to the store: over the socket if someone serves it, else by opening it here."""

import asyncio
import os
from pathlib import Path

import orjson

from khive_desktop.host.backups import AutomaticBackups
from khive_desktop.host.boot import boot, remembered_unless_locked
from khive_desktop.model.errors import KhiveError, WrongKey
from khive_desktop.model.values import Json
from khive_desktop.runtime.registry import Registry
from khive_desktop.serve.protocol import Closing, Locked, Message, Mismatch
from khive_desktop.serve.service import Service, fingerprint
from khive_desktop.serve.setup import Setup, drain_seconds
from khive_desktop.serve.socket_client import SocketClient
from khive_desktop.store import file, holders, lock_mark
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.store import Store

_LISTENING_SECONDS = 0.25


def _key_without_asking(store: Path) -> StoreKey:
    if (passphrase := os.environ.get("KHIVE_PASSPHRASE")) is not None:
        try:
            return file.find_key(store, passphrase)
        except WrongKey:
            raise Locked.for_agent(", and KHIVE_PASSPHRASE does not open it") from None
    if key := remembered_unless_locked(store):
        return key
    raise Locked.for_agent()


class Router:
    """Chooses anew for each request, so the window may be opened and locked while an agent stays connected.

    `stand_in` is an empty store with the same settings. It shows them to be valid, and knows the verbs, without a key.
    """

    def __init__(self, setup: Setup, stand_in: Registry) -> None:
        self._setup, self._drain_seconds = setup, drain_seconds()
        self.config_id = fingerprint(stand_in) if setup.is_particular else None
        is_forwarding = os.environ.get("KHIVE_NO_DAEMON") != "1"
        self._socket = SocketClient(setup.store) if setup.store and is_forwarding else None
        self._stand_in = stand_in
        self._local: Service | None = None
        self._backups: AutomaticBackups | None = None
        self._local_requests = 0
        self._opening = asyncio.Lock()
        self._warming: asyncio.Task[None] | None = None
        self._listening: asyncio.Task[None] | None = None
        self._knock = 0
        self._has_own_key = "KHIVE_PASSPHRASE" in os.environ
        self._key_proof: str | None = None

    async def answer(self, message: Message) -> bytes:
        """The envelope as JSON. A request that may have run elsewhere is never repeated here."""
        reply = await self._forward(message)
        if reply and "envelope" in reply:
            if self._local and not self._local_requests:
                await self._close_own_store()
            return orjson.dumps(reply["envelope"])
        refusal = reply["error"] if reply else {"code": Closing.code}
        if refusal["code"] == Locked.code:
            raise Locked(refusal["message"])
        if refusal["code"] not in (Closing.code, Mismatch.code):
            raise KhiveError(refusal["message"])
        try:
            # As over the socket, a request that has started runs to its end even if the agent stops waiting.
            return await asyncio.shield(self._answer_here(message))
        except Locked:
            if refusal["code"] == Mismatch.code:
                raise Mismatch(f"{refusal['message']}; start both with the same settings and version") from None
            raise

    async def _forward(self, message: Message) -> Json | None:
        """The key takes a while to derive, so that waits until a lock asks for it."""
        if not (self._socket and self._setup.store):
            return None
        reply = await self._socket.send(self._with_proof(message))
        if reply and self._has_own_key and reply.get("error", {}).get("code") == Locked.code:
            self._key_proof = (await asyncio.to_thread(_key_without_asking, self._setup.store)).proof
            return await self._socket.send(self._with_proof(message))
        return reply

    def _with_proof(self, message: Message) -> Message:
        return message.model_copy(update={"key_proof": self._key_proof})

    async def _answer_here(self, message: Message) -> bytes:
        await self._let_go_if_asked()
        self._local_requests += 1
        try:
            service = await self._own_store()
            return await service.answer(self._with_proof(message))
        finally:
            self._local_requests -= 1

    async def _own_store(self) -> Service:
        async with self._opening:
            if self._local is None:
                registry = self._stand_in
                if store := self._setup.store:
                    self._knock = holders.last_knock(store)
                    registry = await asyncio.to_thread(self._open, store)
                    # The first opening makes the file that is knocked on, which is no knock.
                    self._knock = self._knock or holders.last_knock(store)
                    self._listening = self._listening or asyncio.ensure_future(self._listen())
                self._local, self._backups = Service(registry), AutomaticBackups(registry)
                self._warming = asyncio.ensure_future(registry.warm())
                registry.follow_other_processes()
            return self._local

    async def _listen(self) -> None:
        while True:
            await asyncio.sleep(_LISTENING_SECONDS)
            await asyncio.shield(self._let_go_if_asked())

    async def _let_go_if_asked(self) -> None:
        """The owner has locked the store, or needs it alone. The next request has to find the key again."""
        if self._local and not self._local_requests and self._is_asked(self._local.registry.runtime.store):
            await self._close_own_store()

    def _is_asked(self, store: Store) -> bool:
        if not (store.path and store.key):
            return False
        is_shut_out = not self._has_own_key and lock_mark.is_locked(store.path)
        return is_shut_out or holders.last_knock(store.path) != self._knock

    def _open(self, store: Path) -> Registry:
        key = _key_without_asking(store)
        if self._has_own_key:
            self._key_proof = key.proof
        return boot(store, key, passphrase=os.environ.get("KHIVE_PASSPHRASE"), **self._setup.options())

    async def _close_own_store(self) -> None:
        """As soon as another program serves it, so that the key is not held here after that one locks."""
        local, self._local = self._local, None
        if self._warming:
            self._warming.cancel()
        async with self._opening:
            if local:
                await local.drain(self._drain_seconds)
                backups, self._backups = self._backups, None
                if backups:
                    await backups.stop()
                await asyncio.to_thread(local.registry.close)

    async def close(self) -> None:
        if self._listening:
            self._listening.cancel()
        if self._socket:
            self._socket.close()
        backups = self._backups
        await self._close_own_store()
        if backups:
            await backups.finish()
