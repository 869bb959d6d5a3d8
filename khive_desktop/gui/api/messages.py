"""What agents and scripts have written to each other: messages and streams."""

from collections.abc import Awaitable
from typing import NamedTuple

from khive_desktop.gui.api.core import Core
from khive_desktop.model.records import Note
from khive_desktop.packs.comm.messages import latest_threads
from khive_desktop.runtime.identity import Actor
from khive_desktop.store import streams as stored_streams


class Thread(NamedTuple):
    """Its `messages` are newest first."""

    id: str
    messages: list[Note]


class Stream(NamedTuple):
    namespace: str
    name: str
    length: int


def owner_name(core: Core) -> str:
    """As messages name the user."""
    return Actor.named(core.registry.identity.actor_id).id


async def threads(core: Core, most: int) -> list[Thread]:
    store = core.registry.runtime_of("comm").store
    found = await store.read(lambda reader: latest_threads(reader, most))
    return [Thread(thread_id, messages) for thread_id, messages in found.items()]


def send(core: Core, *, to: str, subject: str, content: str, thread: Thread | None) -> Awaitable[object]:
    within = {"thread_id": thread.id, "namespace": thread.messages[0].namespace} if thread else {}
    return core.do("comm.send", to=to, content=content, subject=subject or None, **within)


async def streams(core: Core) -> list[Stream]:
    heads = await core.read(stored_streams.all_heads)
    return [Stream(namespace, name, length) for namespace, (name, length) in heads]


async def stream_entries(core: Core, stream: Stream, *, passing: int, most: int) -> list[Note]:
    """Oldest first, after `passing` over that many."""
    return await core.read(lambda reader: stored_streams.entries(reader, stream.namespace, stream.name, passing, most))
