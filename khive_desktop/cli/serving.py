"""The `mcp` and `daemon` commands."""

import asyncio
import logging
import os
import sys
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from khive_desktop.cli.session import (
    ActorAlias,
    AsJson,
    ConfigFile,
    Db,
    NoEmbed,
    Packs,
    ReadOnly,
    refusals,
    show,
    unlock,
)

if TYPE_CHECKING:
    from khive_desktop.serve.setup import Setup

Level = Annotated[
    Literal["off", "error", "warn", "warning", "info", "debug", "trace"],
    typer.Option("--log", case_sensitive=False, metavar="LEVEL", help="error, warn, info, debug or off. On stderr."),
]


class _WithoutExceptionText(logging.Formatter):
    """Clients keep a server's stderr in a file, and an exception's text may quote the user's."""

    def formatException(self, ei: Any) -> str:
        return "".join([*traceback.format_tb(ei[2]), ei[0].__name__])


def _log_to_stderr(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_WithoutExceptionText("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    handler.setLevel({"off": "CRITICAL", "trace": "DEBUG"}.get(level, level.upper()))
    # Other libraries stay at warnings: below that, the SDK logs whole messages.
    logging.basicConfig(handlers=[handler])
    logging.getLogger("khive_desktop").setLevel(handler.level)


def _setup(
    db: Path | None, config_file: Path | None, packs: list[str] | None, no_embed: bool, read_only: bool
) -> "Setup":
    from khive_desktop.host.programs import locate
    from khive_desktop.serve.setup import Setup
    from khive_desktop.store import file

    store, config = locate(db, config_file)
    if store:
        file.read_salt(store)
    return Setup(store, config, tuple(packs or ()), no_embed, read_only)


def mcp(
    db: Db = None,
    actor: Annotated[str | None, typer.Option(envvar="KHIVE_ACTOR", help="The name that the agent acts under.")] = None,
    namespace: ActorAlias = None,
    config: ConfigFile = None,
    pack: Packs = None,
    no_embed: NoEmbed = False,
    read_only: ReadOnly = False,
    log: Level = "warn",
) -> None:
    """Serve an agent over MCP on stdio. It forwards to the open window or daemon, and never asks for a passphrase."""
    from khive_desktop.serve.session_bus import find_session_bus

    find_session_bus()
    _log_to_stderr(log)
    with refusals(as_json=False):
        setup = _setup(db, config, pack, no_embed, read_only)
        from khive_desktop.host.programs import actor_from
        from khive_desktop.serve.mcp_server import serve_stdio

        asyncio.run(serve_stdio(setup, actor_from(actor, namespace) or setup.config.actor.id))


def daemon(
    db: Db = None,
    config: ConfigFile = None,
    pack: Packs = None,
    no_embed: NoEmbed = False,
    read_only: ReadOnly = False,
    log: Level = "warn",
    as_json: AsJson = False,
) -> None:
    """Keep the store unlocked for agents, without a window, until Ctrl+C."""
    from khive_desktop.serve.daemon import serve_until_stopped

    def announce(address: Path) -> None:
        show(as_json, {"socket": str(address), "pid": os.getpid()}, f"Serving agents on {address}")
        sys.stdout.flush()

    _log_to_stderr(log)
    with refusals(as_json):
        setup = _setup(db, config, pack, no_embed, read_only)
        with unlock(setup.store, **setup.options()) as registry:
            asyncio.run(serve_until_stopped(registry, announce))
