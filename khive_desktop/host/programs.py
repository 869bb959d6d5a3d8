"""How the window and the commands boot. Unlike the library they look for a config file, and their user is the owner."""

import os
from dataclasses import replace
from pathlib import Path

from khive_desktop.host.agents import AgentGate
from khive_desktop.host.backends import main_file
from khive_desktop.host.boot import MEMORY, boot
from khive_desktop.host.config import Config, load_config
from khive_desktop.host.settings import default_store
from khive_desktop.model.errors import BootError
from khive_desktop.runtime.registry import Registry
from khive_desktop.runtime.settings import MAIN
from khive_desktop.store.keys import StoreKey


def locate(db: Path | None, config_file: Path | None) -> tuple[Path | None, Config]:
    """A command's store, which is None for memory, and its config."""
    config = load_config(None if str(db) == MEMORY else db or default_store(), config_file)
    return main_file(config, db, default_store()), config


def actor_from(actor: str | None = None, namespace: str | None = None) -> str | None:
    """The name that comes before `[actor] id`, if any does."""
    return actor or os.environ.get("KHIVE_ACTOR") or namespace or os.environ.get("KHIVE_NAMESPACE")


def with_own_packs(config: Config) -> Config:
    """The window and most commands are made of two packs, which the config file therefore cannot take from them."""
    if not (packs := config.runtime.packs):
        return config
    packs = [*(name for name in ("kg", "desktop") if name not in packs), *packs]
    return config.model_copy(update={"runtime": config.runtime.model_copy(update={"packs": packs})})


def boot_for_window(
    path: Path,
    key: StoreKey,
    config_file: Path | None = None,
    *,
    read_only: bool = False,
    passphrase: str | None = None,
) -> Registry:
    config = load_config(path, config_file)
    main_file(config, path)
    if "kg" in config.packs and config.packs["kg"].backend != MAIN:
        message = f"the window shows the backend {MAIN}, and the config file places the pack kg on another"
        raise BootError(message, problem="config")
    # `[actor] id` may be an agent's name, and nobody can approve a proposal that was made under their own.
    owner = replace(config.identity(), actor_id=None)
    gate, config = AgentGate(config.gate), with_own_packs(config)
    return boot(path, key, config=config, gate=gate, identity=owner, read_only=read_only, passphrase=passphrase)
