"""The agents that have called and which of them are trusted, both outside the journal, and the audit log."""

from collections.abc import Collection
from typing import Literal, NamedTuple

import orjson

from khive_desktop.model.records import Event
from khive_desktop.store.preferences import read_preference, write_preference
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import EVENTS
from khive_desktop.store.transaction import Transaction

Scope = Literal["agents", "denied", "everyone"]

_PREFIX = "agent "
# Every call over MCP or the socket has a session, and none of the window's or the command line's has.
_SCOPES: dict[Scope, str] = {"agents": "session_id NOTNULL", "denied": "outcome = 'denied'", "everyone": "TRUE"}


class Agent(NamedTuple):
    name: str
    trusted: bool = False
    last_seen: int | None = None


def agent_named(reader: Reader, name: str) -> Agent:
    return Agent(name, **read_preference(reader, _PREFIX + name) or {})


def known_agents(reader: Reader) -> list[Agent]:
    sql = "SELECT name, value FROM preferences WHERE name GLOB ? ORDER BY name COLLATE NOCASE"
    rows = reader.db.execute(sql, [f"{_PREFIX}*"])
    return [Agent(name.removeprefix(_PREFIX), **orjson.loads(value)) for name, value in rows]


def note_seen(tx: Transaction, name: str) -> Agent:
    return _save(tx, agent_named(tx, name)._replace(last_seen=tx.now))


def set_trust(tx: Transaction, name: str, *, trusted: bool) -> Agent:
    return _save(tx, agent_named(tx, name)._replace(trusted=trusted))


def trusted_names(reader: Reader) -> set[str]:
    return {agent.name for agent in known_agents(reader) if agent.trusted}


def trust_only(tx: Transaction, names: Collection[str]) -> None:
    for name in {*trusted_names(tx), *names}:
        set_trust(tx, name, trusted=name in names)


def _save(tx: Transaction, agent: Agent) -> Agent:
    write_preference(tx, _PREFIX + agent.name, {"trusted": agent.trusted, "last_seen": agent.last_seen})
    return agent


def latest_event(reader: Reader) -> int:
    seq: int = reader.db.execute("SELECT coalesce(max(seq), 0) FROM events").fetchone()[0]
    return seq


def audited(reader: Reader, scope: Scope, most: int, *, after: int = 0, before: int = 2**63 - 1) -> list[Event]:
    """The audit events between two seqs, the last written first."""
    clause = f"WHERE seq > ? AND seq < ? AND kind = 'audit' AND {_SCOPES[scope]} ORDER BY seq DESC LIMIT ?"
    return reader.select(EVENTS, clause, after, before, most)
