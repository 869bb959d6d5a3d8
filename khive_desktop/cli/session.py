"""What every command shares: its options, unlocking the store, progress, output and the exit status."""

import asyncio
import getpass
import io
import json
import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from khive_desktop.model.errors import Cancelled, InvalidInput, KhiveError, NotFound, WrongKey

if TYPE_CHECKING:
    from khive_desktop.runtime.registry import Registry
    from khive_desktop.store.keys import StoreKey

Db = Annotated[
    Path | None, typer.Option("--db", envvar="KHIVE_DB", help="The store. By default, the one in your data folder.")
]
ConfigFile = Annotated[Path | None, typer.Option("--config", envvar="KHIVE_CONFIG", help="The config file.")]
ReadOnly = Annotated[bool, typer.Option("--read-only", help="Write nothing to the store, or beside it.")]
Packs = Annotated[list[str] | None, typer.Option("--pack", help="Load only these packs. Repeatable.")]
NoEmbed = Annotated[bool, typer.Option("--no-embed", help="Turn search by meaning off.")]
ActorAlias = Annotated[str | None, typer.Option("--namespace", help="Taken as the name, if --actor gives none.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Report, and write nothing.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Namespace = Annotated[str | None, typer.Option(help="The namespace to work in, if not 'local'.")]

DRY_RUN = "This was a dry run: nothing was written."
_LINES_SHOWN = 20
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def use_utf8() -> None:
    """Whatever the locale, or a name that it cannot spell would crash a command after its write was saved."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            errors = "surrogateescape" if stream is sys.stdin else "backslashreplace"
            stream.reconfigure(encoding="utf-8", errors=errors)


def say(text: str, *, error: bool = False) -> None:
    """Names come from files and agents, so control characters are shown and not sent to the terminal."""
    print(_CONTROL.sub(lambda found: repr(found[0])[1:-1], text), file=sys.stderr if error else sys.stdout)


def first_of(lines: list[str]) -> list[str]:
    more = len(lines) - _LINES_SHOWN
    return [*lines[:_LINES_SHOWN], f"… and {more:,} more; --json lists them all"] if more > 0 else lines


def show_status(text: str) -> None:
    """On a terminal, in place of the last one."""
    if sys.stderr.isatty():
        print(f"\r\x1b[K{_CONTROL.sub('', text)}", end="", file=sys.stderr, flush=True)


def show(as_json: bool, value: Any, text: str) -> None:
    if as_json:
        print(json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None))
    else:
        say(text)


@contextmanager
def refusals(as_json: bool) -> Iterator[None]:
    try:
        yield
    except KhiveError as error:
        say(f"khive-desktop: {error.reason}", error=True)
        if as_json:
            show(True, {"error": error.to_wire()}, "")
        raise typer.Exit(1) from None


def ask(prompt: str, variable: str = "KHIVE_PASSPHRASE") -> str:
    if not sys.stdin.isatty():
        raise WrongKey(f"no passphrase: set {variable}, or run this in a terminal to be asked for it")
    return getpass.getpass(prompt)


def new_passphrase(variable: str = "KHIVE_PASSPHRASE") -> str:
    if (given := os.environ.get(variable)) is not None:
        return given
    if (passphrase := ask("New passphrase: ", variable)) != ask("Once more: ", variable):
        raise InvalidInput("the two passphrases differ")
    return passphrase


def key_for(path: Path) -> tuple["StoreKey", str | None]:
    """From KHIVE_PASSPHRASE, the keyring or a prompt, in that order. With it, the passphrase if one was given."""
    from khive_desktop.host.boot import remembered_key
    from khive_desktop.store.file import find_key

    if not os.path.lexists(path):
        raise NotFound(f"there is no store at {path}; make one with 'khive-desktop init', or name one with --db")
    if (passphrase := os.environ.get("KHIVE_PASSPHRASE")) is None:
        if key := remembered_key(path):
            return key, None
        passphrase = ask(f"Passphrase for {path.name}: ")
    return find_key(path, passphrase), passphrase


def warn_if_synced(path: Path) -> None:
    from khive_desktop.store.sync_folders import sync_warning

    if warning := sync_warning(path):
        say(f"khive-desktop: warning: {warning} ('khive-desktop backups --keep-synced' stops this.)", error=True)


def unlock(path: Path | None, **options: Any) -> "Registry":
    """`options` are for `boot`."""
    from khive_desktop.host.boot import boot

    key, passphrase = key_for(path) if path else (None, None)
    if path and not options.get("read_only"):
        warn_if_synced(path)
    return boot(path, key, passphrase=passphrase, **options)


@contextmanager
def unlocked(
    db: Path | None,
    as_json: bool,
    config_file: Path | None = None,
    *,
    actor: str | None = None,
    any_packs: bool = False,
    **options: Any,
) -> Iterator["Registry"]:
    """The store as its owner has it, whom no `[gate]` table stops. `any_packs` is for a command that needs none."""
    from khive_desktop.host.programs import actor_from, locate, with_own_packs
    from khive_desktop.runtime.gate import AllowAllGate

    with refusals(as_json):
        path, config = locate(db, config_file)
        config, owner = config if any_packs else with_own_packs(config), config.identity(actor_from(actor))
        registry = unlock(path, config=config, gate=AllowAllGate(), identity=owner, **options)
        with registry, _backing_up_large_steps(registry):
            yield registry


@contextmanager
def _backing_up_large_steps(registry: "Registry") -> Iterator[None]:
    """Even if the command fails in a later step. Its own outcome stands, whatever becomes of the backup."""
    from khive_desktop.store.backups.large_steps import back_up_after_large_step, is_waited_for

    stores = {runtime.store: runtime.store.latest_step for runtime in registry.backends}
    try:
        yield
    finally:
        for store, step_before in stores.items():
            if store.path and store.key and store.latest_step != step_before and is_waited_for(store.path):
                try:
                    with terminal_progress() as progress:
                        back_up_after_large_step(store.path, store.key, progress)
                except Cancelled:
                    say("khive-desktop: the change is saved, but its backup was stopped", error=True)
                except KhiveError as error:
                    say(f"khive-desktop: the change is saved, but its backup failed: {error.reason}", error=True)


@contextmanager
def terminal_progress() -> Iterator[Callable[[str, float], None]]:
    """Shows progress on a terminal, and raises `Cancelled` at the first report after Ctrl+C."""
    interrupted = threading.Event()

    def progress(stage: str, fraction: float) -> None:
        if interrupted.is_set():
            raise Cancelled("stopped; nothing was changed")
        show_status(f"{stage} {fraction:.0%}")

    # The work's own outcome is awaited and reported, since an interrupt may come too late to stop it.
    usual = signal.signal(signal.SIGINT, lambda number, frame: interrupted.set())
    try:
        yield progress
    finally:
        signal.signal(signal.SIGINT, usual)
        show_status("")


def dispatch(registry: "Registry", verb: str, **params: Any) -> Any:
    """Runs one verb with the arguments that are not `None`. Ctrl+C stops a long write and rolls it back."""
    from khive_desktop.runtime.pack import reporting_progress

    with terminal_progress() as progress, reporting_progress(progress):
        return asyncio.run(registry.dispatch(verb, {name: v for name, v in params.items() if v is not None}))
