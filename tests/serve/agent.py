"""An agent as the SDK's own client makes one, and a bare client of the socket."""

import asyncio
import json
import os
import sys
import tempfile
import threading
from contextlib import asynccontextmanager, closing

from mcp import Client, StdioServerParameters, stdio_client

from khive_desktop.host.agents import AgentGate
from khive_desktop.host.boot import boot
from khive_desktop.model.steps import Author
from khive_desktop.serve import channel
from khive_desktop.serve.socket_server import SocketServer
from tests.own_folders import OWN_FOLDERS

PROGRAM = [sys.executable, "-m", "khive_desktop"]
_PRIVATE = (*OWN_FOLDERS, "PYTHON_KEYRING_BACKEND", "DBUS_SESSION_BUS_ADDRESS")


def lock_of(store):
    return store.with_name(f"{store.name}-serving")


def call(verb, /, **args):
    return f"{verb}({', '.join(f'{name}={json.dumps(value)}' for name, value in args.items())})"


def proposal_of(name):
    changeset = {"kind": "add_entity", "entity": {"kind": "concept", "name": name}}
    return call("propose", title=f"Add {name}", description="From a paper.", changeset=changeset)


def outcomes(envelope):
    return [entry["ok"] or entry.get("error", {}).get("code", "aborted") for entry in envelope["results"]]


class Asking:
    async def result(self, ops, **options):
        """Of the last operation. All must succeed."""
        entries = (await self.ask(ops, **options))["results"]
        assert all(entry["ok"] for entry in entries), entries
        return entries[-1]["result"]

    async def error(self, ops, **options):
        (entry,) = (await self.ask(ops, **options))["results"]
        return entry["error"]


class Agent(Asking):
    def __init__(self, client, log):
        self.client, self._log = client, log

    async def ask(self, ops, **options):
        (item,) = (await self.client.call_tool("request", {"ops": ops, **options})).content
        return json.loads(item.text)

    def stderr(self):
        self._log.seek(0)
        return self._log.read()


@asynccontextmanager
async def launched_by(command, mode="auto", **variables):
    """Like any MCP client, it passes on little of the environment: not XDG_RUNTIME_DIR, for one."""
    environment = {name: os.environ[name] for name in _PRIVATE} | variables
    server = StdioServerParameters(command=command[0], args=list(map(str, command[1:])), env=environment)
    with tempfile.TemporaryFile("a+", encoding="utf-8") as log:
        async with Client(stdio_client(server, log), mode=mode) as client:
            yield (agent := Agent(client, log))
        assert "Traceback" not in agent.stderr()


def over_mcp(store, *options, **variables):
    return launched_by([*PROGRAM, "mcp", "--db", store, *options], **variables)


class Wire(Asking):
    """Written from the protocol's description, and not with the program's own framing."""

    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer

    def put(self, body):
        self.writer.write(len(body).to_bytes(4, "big") + body)

    async def take(self):
        return json.loads(await self.reader.readexactly(int.from_bytes(await self.reader.readexactly(4), "big")))

    async def send(self, ops, **fields):
        self.put(json.dumps({"protocol_version": 1, "ops": ops, "actor_id": "scout"} | fields).encode())
        return await self.take()

    async def ask(self, ops, **fields):
        return (await self.send(ops, **fields))["envelope"]


@asynccontextmanager
async def over_socket(store):
    reader, writer = await channel.connect(channel.find(store))
    with closing(writer):
        yield Wire(reader, writer)


@asynccontextmanager
async def served(store, key, enrolment=None):
    """The store, served from this process. Gives its registry and the server."""

    with boot(store, key, gate=AgentGate(enrolment)) as registry:
        server = SocketServer(registry)
        await server.start()
        try:
            yield registry, server
        finally:
            await server.close(60)


@asynccontextmanager
async def writer_held(registry):
    """A write that lasts as long as the block, as a long import would."""

    began, released = threading.Event(), threading.Event()
    write = asyncio.ensure_future(
        registry.runtime.store.write(Author("test"), lambda tx: began.set() or released.wait())
    )
    await asyncio.to_thread(began.wait)
    try:
        yield
    finally:
        released.set()
        await write
