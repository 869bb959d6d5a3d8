"""Runs an agent's request on an open store. The socket and `mcp` share it, so both give the same answers."""

import asyncio
import hashlib
import hmac
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

import orjson

from khive_desktop.host.agents import AgentGate
from khive_desktop.model.errors import InternalError, KhiveError
from khive_desktop.model.steps import Author, Origin
from khive_desktop.model.time import now_micros
from khive_desktop.model.values import Json, new_id
from khive_desktop.packs.desktop.agents import agent_name
from khive_desktop.runtime.identity import Identity
from khive_desktop.runtime.pack import reporting_progress
from khive_desktop.runtime.presentation import present
from khive_desktop.runtime.registry import Registry
from khive_desktop.serve import requests
from khive_desktop.serve.fitting import REPLY_FROM, Outcome, fit
from khive_desktop.serve.language import Operation, Request, parse
from khive_desktop.serve.protocol import MAX_FRAME_BYTES, Closing, Locked, Message, Mismatch, ResultTooLarge
from khive_desktop.store import agents, lock_mark

log = logging.getLogger(__name__)

# The rest of a frame is for the fields around the envelope.
MAX_ENVELOPE_BYTES = MAX_FRAME_BYTES - 4096
_SEEN_EVERY_SECONDS = 60
# Above this, parsing would hold up the window.
_PARSED_ON_A_THREAD_FROM = 16_000


def gate_of(registry: Registry) -> AgentGate:
    if not isinstance(registry.gate, AgentGate):
        raise InternalError("this store was opened without the agents' gate, so it serves none")
    return registry.gate


def fingerprint(registry: Registry) -> str:
    """Of the settings that change what a request does."""
    enrolment = gate_of(registry).enrolment
    admitted = enrolment and (sorted(enrolment.granted_actors), enrolment.grant_unattributed)
    settings = (sorted(pack.name for pack in registry.packs), registry.backends.description, admitted)
    return hashlib.sha256(ascii(settings).encode()).hexdigest()[:16]


class Service:
    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self._gate, self._store = gate_of(registry), registry.runtime.store
        self._gate.offered = {handler.name for handler in registry.all_verbs()}
        self._gate.packs = registry.packs
        self._reading_verbs = {handler.name for handler in registry.all_verbs() if handler.category == "Assertive"}
        self._config_id = fingerprint(registry)
        self._seen: dict[str, float] = {}
        self._working: set[asyncio.Task[object]] = set()
        self._background: set[asyncio.Task[None]] = set()
        self._idle = asyncio.Event()
        self._idle.set()
        self._reading_trust = asyncio.Lock()
        self._is_closing = False

    async def answer(self, message: Message) -> bytes:
        """The envelope as JSON. An error raised here means that nothing ran."""
        if self._is_closing:
            raise Closing("the store is being closed")
        self._admit(message)
        if message.config_id not in (None, self._config_id):
            raise Mismatch("the program that serves this store has other packs, models, backends or settings")
        with self._under_way():
            return await self._answer(message)

    async def drain(self, seconds: float) -> None:
        """Takes no more requests, waits that long at most for the work under way, and cancels what is left."""
        self._is_closing = True
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._idle.wait()
                await self.registry.runtime.hydrator.drain()
        left = {*self._working, *self._background}
        for task in left:
            task.cancel()
        await asyncio.gather(*left, return_exceptions=True)

    def _admit(self, message: Message) -> None:
        """The lock may be another program's, so its mark is looked for each time."""
        path, key = self._store.path, self._store.key
        has_key = key and hmac.compare_digest(message.key_proof or "", key.proof)
        if path and not has_key and lock_mark.is_locked(path):
            raise Locked.for_agent()

    @contextmanager
    def _under_way(self) -> Iterator[None]:
        """Marks the caller's task: one of its own would cost each request three turns of the window's loop."""
        task = asyncio.current_task()
        assert task is not None
        self._working.add(task)
        self._idle.clear()
        try:
            yield
        finally:
            self._working.discard(task)
            if not self._working:
                self._idle.set()

    async def _answer(self, message: Message) -> bytes:
        name = agent_name(message.actor_id)
        identity = Identity(
            origin=Origin.AGENT,
            actor_id=message.actor_id,
            namespace=message.namespace,
            visible_namespaces=tuple(message.visible_namespaces),
            process_ref=message.process_ref,
            request_id=message.request_id,
            session_id=message.session_id or new_id(),
        )
        ops = message.ops
        parsed = parse(ops) if len(ops) < _PARSED_ON_A_THREAD_FROM else await asyncio.to_thread(parse, ops)
        parsed, resumed = self._without_reply_from(parsed)
        await self._read_trust(name)
        if not self._store.read_only and time.monotonic() >= self._seen.get(name, 0):
            self._seen[name] = time.monotonic() + _SEEN_EVERY_SECONDS
            self._background.add(noting := asyncio.ensure_future(self._note_seen(name)))
            noting.add_done_callback(self._background.discard)
        admit = partial(self._admit, message)
        # A write reports its progress just before it commits, so one that a lock overtakes is rolled back.
        with reporting_progress(lambda stage, fraction: admit()):
            results = (await requests.run(self.registry, parsed, identity, admit))["results"]
        try:
            admit()
        except Locked as locked:
            results = [self._unread(entry, locked) for entry in results]
        return await _framed(await self._presented(results, parsed, resumed, message))

    def _without_reply_from(self, parsed: Request) -> tuple[Request, dict[int, object]]:
        """And its values, by position. A write keeps the argument, and refuses it: it would be done twice."""
        operations, resumed = list(parsed.operations), {}
        for position, operation in enumerate(operations):
            if REPLY_FROM in operation.args and self._only_reads(operation):
                args = dict(operation.args)
                resumed[position] = args.pop(REPLY_FROM)
                operations[position] = replace(operation, args=args)
        return replace(parsed, operations=tuple(operations)), resumed

    def _only_reads(self, operation: Operation) -> bool:
        return operation.verb in self._reading_verbs or operation.args.get("help") is True

    async def _presented(
        self, results: list[Json], parsed: Request, resumed: dict[int, object], message: Message
    ) -> list[Json]:
        now, outcomes = now_micros(), []
        for position, (entry, operation) in enumerate(zip(results, parsed.operations, strict=True)):
            if position:
                await asyncio.sleep(0)
            outcome = Outcome(entry, operation.args, entry.get("result"), self._only_reads(operation))
            if entry["ok"]:
                entry["result"] = present(entry["tool"], entry["result"], message.mode_of(position), now)
                if position in resumed:
                    outcome.resume(resumed[position])
            outcomes.append(outcome)
        fit([outcome for position, outcome in enumerate(outcomes) if message.mode_of(position) == "agent"])
        return [outcome.entry for outcome in outcomes]

    def _unread(self, entry: Json, locked: Locked) -> Json:
        """What was read does not leave a store that has been locked since. What was written is still reported."""
        if entry["ok"] and entry["tool"] in self._reading_verbs:
            return {"ok": False, "tool": entry["tool"], "error": locked.to_wire()}
        return entry

    async def _read_trust(self, name: str) -> None:
        """From the store each time, since the owner may have changed it in another program."""
        async with self._reading_trust:
            agent = await self._store.read(partial(agents.agent_named, name=name))
            (self._gate.trusted.add if agent.trusted else self._gate.trusted.discard)(name)

    async def _note_seen(self, name: str) -> None:
        """In the background, or a read would wait for whatever is being written."""
        try:
            with self._under_way():
                await self._store.write(Author("agents"), partial(agents.note_seen, name=name))
        except KhiveError as error:
            log.warning("an agent could not be noted as seen: %s", error.code)


async def _framed(results: list[Json]) -> bytes:
    """If the results are too much for one frame, the largest give way to an error."""
    sizes = {}
    for position, entry in enumerate(results):
        if position:
            await asyncio.sleep(0)
        if entry["ok"]:
            entry["result"] = orjson.Fragment(orjson.dumps(entry["result"]))
        sizes[position] = len(orjson.dumps(entry))
    excess = sum(sizes.values()) - MAX_ENVELOPE_BYTES
    for position in sorted(sizes, key=sizes.__getitem__, reverse=True):
        if excess <= 0:
            break
        outcome = "it ran, but its result" if results[position]["ok"] else "it failed, and its error"
        error = ResultTooLarge(
            f"{outcome} does not fit in a reply of {MAX_FRAME_BYTES >> 20} MiB; ask for less at once"
        )
        results[position] = {"ok": False, "tool": results[position]["tool"], "error": error.to_wire()}
        excess -= sizes[position] - len(orjson.dumps(results[position]))
    return orjson.dumps(requests.envelope(results))
