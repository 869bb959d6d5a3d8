"""The config file: who an agent is taken to be, which agents are admitted, and what a server loads."""

import os
import tomllib
from pathlib import Path

import platformdirs
from pydantic import ConfigDict, Field

from khive_desktop.model.errors import BootError, InvalidInput
from khive_desktop.runtime.params import Params


class ActorTable(Params):
    id: str | None = None
    display_name: str | None = None
    visible_namespaces: list[str] = Field(default_factory=list)


class GateTable(Params):
    granted_actors: list[str] = Field(default_factory=list)
    grant_unattributed: bool = False


class RuntimeTable(Params):
    model_config = ConfigDict(extra="ignore")

    packs: list[str] = Field(default_factory=list)


class Config(Params):
    model_config = ConfigDict(extra="ignore")

    actor: ActorTable = Field(default_factory=ActorTable)
    gate: GateTable | None = None
    runtime: RuntimeTable = Field(default_factory=RuntimeTable)
    embedding_model: str | None = None


def load_config(store: Path | None, named: Path | None = None) -> Config:
    """From the file named, else the one beside the store, else the user's own. The working folder is not searched."""
    usual = [store.parent / ".khive" / "config.toml"] if store else []
    usual.append(platformdirs.user_config_path("khive-desktop") / "config.toml")
    path = named or os.environ.get("KHIVE_CONFIG") or next(filter(os.path.isfile, usual), None)
    try:
        return Config.parse(tomllib.loads(Path(path).read_text("utf-8")) if path else {})
    except (OSError, ValueError, InvalidInput) as error:
        cause = getattr(error, "strerror", None) or (error.reason if isinstance(error, InvalidInput) else error)
        raise BootError(f"the config file {path} cannot be used: {cause}", problem="config") from None
