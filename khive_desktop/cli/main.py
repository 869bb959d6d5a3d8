"""The `khive-desktop` command. Each command imports what it needs when it runs, so none loads Qt unless it draws."""

import asyncio
import sys
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Literal

import typer

from khive_desktop.cli import (
    backups,
    collect,
    duplicates,
    measures,
    passphrase,
    reindex,
    repositories,
    serving,
    suggest,
    transfer,
    validate,
    watch,
)
from khive_desktop.cli.session import (
    ActorAlias,
    AsJson,
    ConfigFile,
    Db,
    NoEmbed,
    Packs,
    ReadOnly,
    dispatch,
    new_passphrase,
    refusals,
    show,
    unlocked,
    use_utf8,
    warn_if_synced,
)
from khive_desktop.model.errors import StorageError
from khive_desktop.model.values import Json
from khive_desktop.system.own_process import forbid_core_dumps

app = typer.Typer(
    help="An offline, encrypted workbench for your knowledge graph. With no command, it opens the window.",
    add_completion=False,
    rich_markup_mode=None,
    # A rich traceback could print local variables, the passphrase among them.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command("open")
def open_window(
    store: Annotated[Path | None, typer.Argument(help="The store to unlock.")] = None,
    db: Db = None,
    sample: Annotated[bool, typer.Option("--sample", help="Open a throw-away copy of the sample graph.")] = False,
    config: ConfigFile = None,
    read_only: ReadOnly = False,
) -> None:
    """Open the window. The word 'open' may be left out."""
    from khive_desktop.gui.app import run

    with refusals(as_json=False):
        run(store or db, sample=sample, config=config, read_only=read_only)


@app.command()
def init(
    db: Db = None,
    remember: Annotated[bool, typer.Option("--remember", help="Keep the key in the system keyring.")] = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Make a store and print its recovery key."""
    from khive_desktop.host.programs import locate
    from khive_desktop.store import file, keychain

    with refusals(as_json):
        path = locate(db, config)[0] or Path(file.MEMORY)
        if remember and (cause := keychain.why_unavailable()):
            raise StorageError(f"the key cannot be remembered: {cause}")
        file.check_free(path)
        warn_if_synced(path)
        key = file.create(path, new_passphrase())
        advice = "It opens the store without the passphrase. Keep it somewhere safe, away from the store."
        text = f"Made {path}\nRecovery key: {key.recovery_key}\n{advice}"
        show(as_json, {"path": str(path), "recovery_key": key.recovery_key}, text)
    if remember:
        with refusals(as_json=False):
            keychain.remember(key)


@app.command()
def request(
    ops: Annotated[str, typer.Argument(help="Operations in the request language, or - to read them from stdin.")],
    db: Db = None,
    actor: Annotated[str | None, typer.Option(envvar="KHIVE_ACTOR", help="The name to act under.")] = None,
    namespace: ActorAlias = None,
    pack: Packs = None,
    no_embed: NoEmbed = False,
    config: ConfigFile = None,
    read_only: ReadOnly = False,
    as_json: AsJson = False,
) -> None:
    """Run operations as the owner and print the JSON envelope. The status is 1 if any of them failed."""
    from khive_desktop.serve import requests

    with unlocked(
        db,
        as_json,
        config,
        read_only=read_only,
        actor=actor or namespace,
        any_packs=True,
        packs=pack or (),
        no_embed=no_embed,
    ) as registry:
        envelope = asyncio.run(requests.request(registry, sys.stdin.read() if ops == "-" else ops))
    show(True, envelope, "")
    raise typer.Exit(1 if envelope["summary"]["failed"] else 0)


app.command("import")(transfer.import_files)
app.command()(transfer.export)
app.command()(duplicates.duplicates)
app.command()(suggest.suggest)
app.command()(measures.measures)
app.command()(reindex.reindex)
app.command()(watch.watch)
app.command()(serving.mcp)
app.command()(serving.daemon)
app.command()(validate.validate)
for name, command in repositories.COMMANDS.items():
    app.command(name)(command)
app.command()(collect.collect)
for command in (backups.check, backups.backup, backups.backups, backups.restore):
    app.command()(command)
app.command()(passphrase.passphrase)


@app.command()
def undo(
    step: Annotated[int | None, typer.Argument(help="An older step, by its number in the history.")] = None,
    part: Annotated[int | None, typer.Option(help="Only this part of that step.")] = None,
    db: Db = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Take back your latest step, or an older one."""
    with unlocked(db, as_json, config) as registry:
        undone = dispatch(registry, "desktop.undo", step=step, part=part)
    if part:
        show(as_json, undone, f"Undid part {part} of step {undone['id']}: {undone['parts'][0]['name']}")
    else:
        show(as_json, undone, f"Undid step {undone['id']}: {undone['name']}")


@app.command()
def redo(db: Db = None, config: ConfigFile = None, as_json: AsJson = False) -> None:
    """Bring back the step that was undone last."""
    with unlocked(db, as_json, config) as registry:
        redone = dispatch(registry, "desktop.redo")
    show(as_json, redone, f"Redid step {redone['id']}: {redone['name']}")


def _history_lines(step: Json) -> str:
    when = datetime.fromisoformat(step["at"]).astimezone().strftime("%Y-%m-%d %H:%M")
    undone = " (undone)" if step["undone"] and step["kind"] != "undo" else ""
    lines = [f"{step['id']:>6}  {when}  {step['origin']:<6}  {step['name']}{undone}"]
    for part in step.get("parts", ()):
        lines.append(f"{'':>8}part {part['part']}: {part['name']}{' (undone)' if part['undone'] else ''}")
    return "\n".join(lines)


@app.command()
def history(
    db: Db = None,
    limit: Annotated[int, typer.Option(min=0, help="How many steps.")] = 50,
    record: Annotated[str | None, typer.Option(help="Only the steps that touched this id or name.")] = None,
    find: Annotated[str | None, typer.Option(help="Only the steps and parts that have these words.")] = None,
    step: Annotated[int | None, typer.Option(help="Only this step, with its parts.")] = None,
    config: ConfigFile = None,
    read_only: ReadOnly = False,
    as_json: AsJson = False,
) -> None:
    """List the journal's steps, newest first."""
    with unlocked(db, as_json, config, read_only=read_only) as registry:
        result = dispatch(registry, "desktop.history", limit=limit, id=record, query=find, step=step)
    nothing = "No step has those words." if find else "Nothing has been done yet."
    show(as_json, result, "\n".join(map(_history_lines, result["steps"])) or nothing)


@app.command()
def render(
    out: Annotated[Path, typer.Argument(help="The picture to write: .png, .svg or .pdf. It is not encrypted.")],
    db: Db = None,
    around: Annotated[str | None, typer.Option(help="Draw only what is near this entity, by name or id.")] = None,
    hops: Annotated[int, typer.Option(min=1, max=3, help="How far --around reaches.")] = 2,
    positions: Annotated[Path | None, typer.Option(help="Also write id,x,y for each entity to this CSV file.")] = None,
    theme: Annotated[Literal["light", "dark"], typer.Option(help="The colours.")] = "light",
    config: ConfigFile = None,
    read_only: ReadOnly = False,
    as_json: AsJson = False,
) -> None:
    """Lay out and draw the graph."""
    with unlocked(db, as_json, config, read_only=read_only) as registry:
        from khive_desktop.gui.api.core import Core
        from khive_desktop.gui.app import application
        from khive_desktop.gui.features.map.render import render_store
        from khive_desktop.gui.platform.screen import need_no_screen

        need_no_screen()
        drawn = render_store(
            Core(registry), application(), out, around=around, hops=hops, positions=positions, dark=theme == "dark"
        )
    show(as_json, drawn, f"Drew {drawn['nodes']:,} nodes and {drawn['edges']:,} edges in {out}, unencrypted.")


def _with_command_first(args: list[str]) -> list[str]:
    """Lets the shared options come before the command too, and takes no command to mean `open`."""
    commands = [str(info.name or getattr(info.callback, "__name__", "")) for info in app.registered_commands]
    at = 0
    while at < len(args) and args[at].partition("=")[0] in ("--db", "--config", "--json", "--read-only"):
        at += 2 if args[at] in ("--db", "--config") else 1
    word = args[at] if at < len(args) else ""
    mistyped = word.isalpha() and not Path(word).exists()
    if word in commands or mistyped or word in ("-h", "--help"):
        return [word, *args[:at], *args[at + 1 :]]
    return ["open", *args]


def main() -> None:
    forbid_core_dumps()
    use_utf8()
    if sys.argv[1:] == ["--version"]:
        print(f"khive-desktop {version('khive-desktop')}")
    else:
        app(_with_command_first(sys.argv[1:]), prog_name="khive-desktop")
