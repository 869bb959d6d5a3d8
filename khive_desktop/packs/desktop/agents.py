"""The owner's verbs about agents: `desktop.agents` and `desktop.trust_agent`."""

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.time import micros_to_iso
from khive_desktop.model.values import Json, check_namespace
from khive_desktop.runtime.identity import UNATTRIBUTED, Actor
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store import agents


class TrustParams(Params):
    name: str
    """The name that the agent connects under."""
    trusted: bool = True
    """false makes it propose again."""


def agent_name(actor_id: str | None) -> str:
    try:
        return check_namespace(Actor.named(actor_id).id)
    except InvalidInput:
        rule = "an agent's name is up to 256 letters, digits, '.', '_' and '-', in parts joined by ':'"
        raise InvalidInput(rule, field="name") from None


def _to_json(agent: agents.Agent) -> Json:
    return agent._asdict() | {"last_seen": agent.last_seen and micros_to_iso(agent.last_seen)}


@verb("desktop.agents", "Assertive")
async def list_agents(call: Call, params: Params) -> Json:
    """Lists the agents that have called or been trusted. `last_seen` is exact to a minute."""
    return {"agents": [_to_json(agent) for agent in await call.read(agents.known_agents)]}


@verb("desktop.trust_agent", "Declaration")
async def trust_agent(call: Call, params: TrustParams) -> Json:
    """Lets a named agent edit the graph directly, or stops that. It is a setting, outside undo."""
    if (name := agent_name(params.name)) == UNATTRIBUTED:
        raise InvalidInput("an agent without a name cannot be trusted; start it with --actor", field="name")
    return _to_json(await call.write(lambda tx: agents.set_trust(tx, name, trusted=params.trusted)))


HANDLERS = (list_agents, trust_agent)
