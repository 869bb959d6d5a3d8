"""The `watch` command."""

import asyncio
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from khive_desktop.cli.session import (
    DRY_RUN,
    AsJson,
    ConfigFile,
    Db,
    Namespace,
    dispatch,
    first_of,
    say,
    show,
    terminal_progress,
    unlocked,
)
from khive_desktop.model.errors import InvalidInput, NotFound
from khive_desktop.model.values import DEFAULT_NAMESPACE, Json

if TYPE_CHECKING:
    from khive_desktop.folders.watcher import Watcher
    from khive_desktop.runtime.registry import Registry


def _kind_rule(text: str) -> Json:
    selector, _, kind = text.rpartition("=")
    if not (selector and kind):
        raise typer.BadParameter(f"{text!r} is not like 'People/=person', '#person=person' or 'type=author=person'")
    by = "tag" if selector.startswith("#") else "property" if "=" in selector else "folder"
    return {"by": by, "value": selector.strip("#/"), "kind": kind}


def watch(
    folder: Annotated[Path, typer.Argument(help="A Markdown folder, a Zotero data folder or a .bib file.")],
    db: Db = None,
    once: Annotated[bool, typer.Option("--once", help="Compare once and exit.")] = False,
    ignore: Annotated[
        list[str] | None, typer.Option(help="A pattern as in .gitignore. Repeatable; remembered.")
    ] = None,
    kind: Annotated[
        list[str] | None,
        typer.Option(help="'People/=person', '#person=person' or 'type=author=person'. Repeatable; remembered."),
    ] = None,
    moved_from: Annotated[Path | None, typer.Option(help="Where this folder used to be.")] = None,
    namespace: Namespace = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Follow a folder or a bibliography until Ctrl+C. This command never writes there."""
    rules = {"ignore": ignore, "kinds": [*map(_kind_rule, kind or ())] or None, "namespace": namespace}
    with unlocked(db, as_json, config) as registry:
        report = _first_reading(registry, folder, moved_from, rules)
        if once and report["unavailable"]:
            raise InvalidInput(f"{folder} is unavailable, and what it gave stays as it was: {report['unavailable']}")
        if not as_json:
            say(report_text(report))
        if not once:
            report = asyncio.run(_follow(registry, report, quiet=as_json))
    if as_json:
        show(True, report, "")


def _first_reading(registry: "Registry", folder: Path, moved_from: Path | None, rules: Json) -> Json:
    from khive_desktop.folders.watcher import compare
    from khive_desktop.packs.desktop.pages.folders.folder import all_sources
    from khive_desktop.packs.desktop.transfer.libraries.places import library_at
    from khive_desktop.runtime.pack import reporting_progress

    library = library_at(folder)
    folder = library[0] if library else folder
    if library and (rules["ignore"] or rules["kinds"]):
        raise typer.BadParameter("--ignore and --kind are for a Markdown folder")
    place = (str((moved_from or folder).resolve()), rules["namespace"] or DEFAULT_NAMESPACE)
    stored = asyncio.run(registry.runtime.store.read(all_sources))
    known = next((each for each in stored if (each.path, each.namespace) == place and each.status != "removed"), None)
    report: Json
    if moved_from:
        if known is None:
            raise NotFound(f"the store has no folder that was at {moved_from}")
        verb = "desktop.change_folder" if known.holds == "pages" else "desktop.move_library"
        report = dispatch(registry, verb, id=known.id, path=str(folder), **rules)
    elif known is None or known.status != "watched" or rules["ignore"] or rules["kinds"]:
        if not library and os.path.isfile(folder):  # noqa: PTH113
            raise InvalidInput(f"{folder} cannot be watched: only a folder or a .bib file can")
        report = dispatch(
            registry, "desktop.watch_library" if library else "desktop.add_folder", path=str(folder), **rules
        )
    else:
        with terminal_progress() as progress, reporting_progress(progress):
            report = asyncio.run(compare(registry, known, []))
    return report


def _templates(folder: Json) -> list[str]:
    from khive_desktop.packs.desktop.pages.folders import disk, templates

    return list(templates.template_folders(folder["path"], disk.list_folder(folder["path"], folder["ignore"]).files))


def report_text(report: Json) -> str:
    from khive_desktop.folders.words import changes, problem_lines, remarks, summary
    from khive_desktop.packs.desktop.pages.folders.preview import pattern_for

    heading = f"{report['folder']['path']}: {summary(report) or 'unavailable'} ({changes(report) or 'no change'})"
    if report["folder"]["holds"] != "pages":
        return "\n".join([heading, *first_of(problem_lines(report)), *remarks(report)])
    lines = [heading, *first_of([*problem_lines(report), *(f"Passed over {each}" for each in remarks(report))])]
    for name in _templates(report["folder"]) if report["entities"]["added"] else ():
        lines.append(f"{name}/ seems to hold templates; leave it out with --ignore '{pattern_for(name)}'")
    return "\n".join(lines)


async def _follow(registry: "Registry", report: Json, *, quiet: bool) -> Json:
    """Returns the last report, on Ctrl+C or when the folder stops being watched."""
    from khive_desktop.folders.watchers import Watchers
    from khive_desktop.folders.words import changes, problem_lines
    from khive_desktop.host.backups import keeping_backups
    from khive_desktop.host.interruption import on_interruption

    ended, folder_id, standing = asyncio.Event(), report["folder"]["id"], ""

    def tell(watcher: "Watcher | None") -> None:
        nonlocal report, standing
        if watcher is None:
            if folder_id not in watchers.by_id:
                ended.set()
            return
        if watcher.state != "reading" and standing != (
            standing := ": ".join(filter(None, (watcher.state, watcher.reason)))
        ):
            say(standing[0].upper() + standing[1:], error=True)
        if watcher.report and watcher.report is not report:
            known, report = set(problem_lines(report)), watcher.report
            for line in [] if quiet else filter(None, [changes(report), *problem_lines(report)]):
                if line not in known:
                    say(line)
        sys.stdout.flush()

    on_interruption(ended.set)
    registry.runtime.store.follow_other_processes()
    watchers = Watchers(registry, only=folder_id)
    watchers.changed.connect(tell)
    async with keeping_backups(registry):
        await ended.wait()
        await watchers.stop()
    return report


def import_zotero(
    folder: Path, db: Db, config: ConfigFile, namespace: Namespace, *, dry_run: bool, as_json: bool
) -> None:
    """For the `import` command."""
    from khive_desktop.packs.desktop.transfer.libraries.words import to_copy

    with unlocked(db, as_json, config) as registry:
        report = dispatch(registry, "desktop.import_library", path=str(folder), dry_run=dry_run, namespace=namespace)
    show(as_json, report, "\n".join([report_text(report), *([to_copy(report), DRY_RUN] if dry_run else [])]))
