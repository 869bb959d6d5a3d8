"""Which store `mcp` or `daemon` serves, and with which settings."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from khive_desktop.host.agents import AgentGate
from khive_desktop.host.config import Config
from khive_desktop.model.errors import InvalidInput

_DRAIN_SECONDS = 10


@dataclass(frozen=True)
class Setup:
    """Without a `store` the graph is in memory. Options come before the environment, and that before the config."""

    store: Path | None
    config: Config
    packs: tuple[str, ...] = ()
    no_embed: bool = False
    read_only: bool = False

    @property
    def is_particular(self) -> bool:
        """Whether any setting was asked for. If none was, the settings of whoever serves the store will do."""
        variables = map(os.environ.get, ("KHIVE_PACKS", "KHIVE_EMBEDDING_MODEL"))
        tables = self.config.model_copy(update={"actor": Config().actor}).model_dump() != Config().model_dump()
        return any((self.packs, self.no_embed, self.read_only, tables, *variables))

    def options(self) -> dict[str, Any]:
        """For `boot`. A store in memory holds nothing of the owner's, so there an agent may use every verb."""
        return {
            "config": self.config,
            "gate": AgentGate(self.config.gate, allows_every_verb=self.store is None),
            "packs": self.packs,
            "no_embed": self.no_embed,
            "read_only": self.read_only,
        }


def drain_seconds() -> float:
    """How long requests under way may take, once the program has been asked to stop."""
    given = os.environ.get("KHIVE_DRAIN_TIMEOUT_SECS") or str(_DRAIN_SECONDS)
    if not given.replace(".", "", 1).isdecimal():
        raise InvalidInput(f"KHIVE_DRAIN_TIMEOUT_SECS must be a number of seconds, not {given!r}")
    return float(given)
