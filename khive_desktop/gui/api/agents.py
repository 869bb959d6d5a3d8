"""The agents that have called, their trust, and the audit log."""

from collections.abc import Awaitable
from typing import NamedTuple

from khive_desktop.gui.api.core import Core
from khive_desktop.host.agents import TRUSTED
from khive_desktop.model.records import Event
from khive_desktop.packs.desktop.agents import agent_name
from khive_desktop.runtime.identity import UNATTRIBUTED
from khive_desktop.store import agents
from khive_desktop.store.agents import Agent, Scope
from khive_desktop.store.reader import Reader

__all__ = ["TRUSTED", "UNATTRIBUTED", "Agent", "Scope", "agent_name"]


class Activity(NamedTuple):
    """The newest audit events of a scope. `wanted` were asked for, when the log's latest event was `looked_at`."""

    scope: Scope
    events: list[Event]
    wanted: int = 0
    looked_at: int = 0


async def known_agents(core: Core) -> list[Agent]:
    return await core.read(agents.known_agents)


async def has_any_called(core: Core) -> bool:
    return any(agent.last_seen for agent in await known_agents(core))


def set_trust(core: Core, name: str, *, trusted: bool) -> Awaitable[object]:
    return core.do("desktop.trust_agent", name=name, trusted=trusted)


def verb_descriptions(core: Core) -> dict[str, str]:
    return {handler.name: handler.description for handler in core.registry.all_verbs()}


async def activity(core: Core, held: Activity, wanted: int) -> Activity:
    """Reads only what is newer or older than the events `held`, since denials may be few in a long log."""

    def read(reader: Reader) -> Activity:
        newer = agents.audited(reader, held.scope, wanted, after=held.looked_at)
        events = [*newer, *held.events][:wanted]
        if held.events and held.wanted < wanted:
            events += agents.audited(reader, held.scope, wanted - len(events), before=events[-1].seq)
        return Activity(held.scope, events, wanted, agents.latest_event(reader))

    return await core.read(read)
