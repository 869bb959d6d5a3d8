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
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from khive_desktop.host.settings import default_store
from khive_desktop.model.errors import Cancelled, InvalidInput, KhiveError, NotFound, WrongKey

if TYPE_CHECKING:
    from khive_desktop.runtime.registry import Registry

Db = Annotated[
    Path | None, typer.Option("--db", envvar="KHIVE_DB", help="The store. By default, the one in your data folder.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Namespace = Annotated[str | None, typer.Option(help="The namespace to work in, if not 'local'.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def use_utf8() -> None:
    """Whatever the locale, or a name that it cannot spell would crash a command after its write was saved."""
    for stream, errors in ((sys.stdin, "surrogateescape"), (sys.stdout, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)


def say(text: str, *, error: bool = False) -> None:
    """Names come from files and agents, so control characters are shown and not sent to the terminal."""
    print(_CONTROL.sub(lambda found: repr(found[0])[1:-1], text), file=sys.stderr if error else sys.stdout)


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


def _typed(prompt: str) -> str:
    if not sys.stdin.isatty():
        raise WrongKey("no passphrase: set KHIVE_PASSPHRASE, or run this in a terminal to be asked for it")
    return getpass.getpass(prompt)


def new_passphrase() -> str:
    if (given := os.environ.get("KHIVE_PASSPHRASE")) is not None:
        return given
    if (passphrase := _typed("New passphrase: ")) != _typed("Once more: "):
        raise InvalidInput("the two passphrases differ")
    return passphrase


@contextmanager
def unlocked(db: Path | None, as_json: bool, **options: Any) -> Iterator["Registry"]:
    """The key comes from KHIVE_PASSPHRASE, the keyring or a prompt, in that order."""
    from khive_desktop.host.boot import MEMORY, boot, open_store, remembered_key

    path, passphrase = db or default_store(), os.environ.get("KHIVE_PASSPHRASE")
    with refusals(as_json):
        if str(path) != MEMORY and not os.path.lexists(path):
            raise NotFound(f"there is no store at {path}; make one with 'khive-desktop init', or name one with --db")
        if str(path) == MEMORY or passphrase is not None:
            registry = open_store(path, passphrase, **options)
        elif key := remembered_key(path):
            registry = boot(path, key, **options)
        else:
            registry = open_store(path, _typed(f"Passphrase for {path.name}: "), **options)
        with registry:
            yield registry


def dispatch(registry: "Registry", verb: str, **params: Any) -> Any:
    """Runs one verb with the arguments that are not `None`. Ctrl+C stops a long write and rolls it back."""
    from khive_desktop.runtime.pack import reporting_progress

    interrupted = threading.Event()

    def progress(stage: str, fraction: float) -> None:
        if interrupted.is_set():
            raise Cancelled("stopped; nothing was changed")
        if sys.stderr.isatty():
            print(f"\r\x1b[K{_CONTROL.sub('', stage)} {fraction:.0%}", end="", file=sys.stderr, flush=True)

    # The write's own outcome is awaited and reported, since an interrupt may come too late to stop it.
    usual = signal.signal(signal.SIGINT, lambda number, frame: interrupted.set())
    try:
        with reporting_progress(progress):
            return asyncio.run(registry.dispatch(verb, {name: v for name, v in params.items() if v is not None}))
    finally:
        signal.signal(signal.SIGINT, usual)
        if sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
