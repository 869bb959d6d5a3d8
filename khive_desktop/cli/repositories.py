"""The commands for git repositories: their history, a graph's NDJSON files, and its remotes."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import typer

from khive_desktop.cli.session import DRY_RUN, AsJson, ConfigFile, Db, DryRun, Namespace, dispatch, show, unlocked
from khive_desktop.model.records import counted
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.repositories import wording

Folder = Annotated[Path, typer.Argument(help="The repository. By default, the working folder.")]
Repo = Annotated[Path, typer.Option("--repo", help="The repository. By default, the working folder.")]
Remote = Annotated[str, typer.Argument(help="The remote's name.")]
Ref = Annotated[str | None, typer.Option(help="A branch, a tag, or a commit's whole hash.")]
Pin = Annotated[str | None, typer.Option(help="The content hash that it must have.")]

_DIFFERENCES_SHOWN = 20


def _changes_text(report: Json, dry_run: bool) -> str:
    return "\n".join([*wording.change_lines(report), *[DRY_RUN] * dry_run])


def digest(
    repo: Folder = Path(),
    project: Annotated[str | None, typer.Option(help="The id of the project to tie the commits to.")] = None,
    db: Db = None,
    config: ConfigFile = None,
    namespace: Namespace = None,
    as_json: AsJson = False,
) -> None:
    """Import a repository's commits, as one undoable step."""
    with unlocked(db, as_json, config) as registry:
        wanted = {"source": str(repo), "project": project, "include": ["commits"], "until_done": True}
        result = dispatch(registry, "git.digest", **wanted, namespace=namespace)
    summary = f"Imported {counted(result['commits_ingested'], 'commit')} into the project {result['project_id']}."
    show(as_json, result, "\n".join([summary, *result["warnings"]]))


def status(
    repo: Folder = Path(),
    db: Db = None,
    config: ConfigFile = None,
    namespace: Namespace = None,
    as_json: AsJson = False,
) -> None:
    """Compare the store with a repository's NDJSON files."""
    with unlocked(db, as_json, config) as registry:
        result = dispatch(registry, "desktop.status", path=str(repo), details=True, namespace=namespace)
    listed = [
        f"  {wording.STATES[each['state']]:<17}  {each['name']} ({wording.difference_detail(each)})"
        for each in result["differences"][:_DIFFERENCES_SHOWN]
    ]
    if (more := sum(result["counts"].values()) - len(listed)) > 0:
        listed.append(f"  … and {more:,} more")
    hashes = [f"Store: {result['db_hash']}", f"Files: {result['ndjson_hash']}"]
    show(as_json, result, "\n".join([wording.status_summary(result), *listed, *hashes]))


def sync(
    repo: Folder = Path(),
    dry_run: DryRun = False,
    db: Db = None,
    config: ConfigFile = None,
    namespace: Namespace = None,
    as_json: AsJson = False,
) -> None:
    """Make the store's entities and edges those of a repository's files, as one undoable step."""
    with unlocked(db, as_json, config) as registry:
        report = dispatch(registry, "desktop.sync", path=str(repo), dry_run=dry_run, namespace=namespace)
    show(as_json, report, _changes_text(report, dry_run))


def remotes(repo: Repo = Path(), db: Db = None, config: ConfigFile = None, as_json: AsJson = False) -> None:
    """List a repository's remote graphs."""
    with unlocked(db, as_json, config) as registry:
        result = dispatch(registry, "desktop.remotes", path=str(repo))
    lines = (f"{r['name']}  {r['url']}  {r['ref']}  ({wording.remote_standing(r)})" for r in result["remotes"])
    show(as_json, result, "\n".join(lines) or "There are no remotes; declare one with add-remote.")


def add_remote(
    name: Remote,
    url: Annotated[str, typer.Argument(help="A URL without credentials, user@host:path, or a folder.")],
    ref: Ref = None,
    pin: Pin = None,
    repo: Repo = Path(),
    db: Db = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Declare a remote graph in schema.yaml."""
    with unlocked(db, as_json, config) as registry:
        result = dispatch(registry, "desktop.add_remote", path=str(repo), remote=name, url=url, ref=ref, pin=pin)
    show(as_json, result, f"Added {name}. It has not been fetched yet.")


def remove_remote(
    name: Remote, repo: Repo = Path(), db: Db = None, config: ConfigFile = None, as_json: AsJson = False
) -> None:
    """Forget a remote graph, and what was fetched of it."""
    with unlocked(db, as_json, config) as registry:
        result = dispatch(registry, "desktop.remove_remote", path=str(repo), remote=name)
    show(as_json, result, f"Removed {name}.")


def fetch(
    name: Remote,
    url: Annotated[str | None, typer.Option(help="If not the declared one.")] = None,
    ref: Ref = None,
    pin: Pin = None,
    repin: Annotated[
        bool, typer.Option("--repin", help="Accept any content, and pin a declared remote to it.")
    ] = False,
    timeout: Annotated[float | None, typer.Option(help="Seconds that git may take. By default 120.")] = None,
    repo: Repo = Path(),
    db: Db = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Fetch a remote graph into the repository's cache. The store is not changed."""
    which = {"path": str(repo), "remote": name}
    with unlocked(db, as_json, config) as registry:
        result = dispatch(registry, "desktop.fetch", **which, url=url, ref=ref, pin=pin, repin=repin, timeout=timeout)
        if repin and url is None:
            dispatch(registry, "desktop.pin_remote", **which, pin=result["content_hash"])
    show(as_json, result, f"{wording.fetch_summary(result)}\n{result['content_hash']}")


def import_remote(
    name: Remote,
    on_conflict: Annotated[
        Literal["error", "skip", "update"], typer.Option(help="For records that are already stored.")
    ] = "update",
    dry_run: DryRun = False,
    repo: Repo = Path(),
    db: Db = None,
    config: ConfigFile = None,
    namespace: Namespace = None,
    as_json: AsJson = False,
) -> None:
    """Import what was fetched of a remote graph, as one undoable step."""
    with unlocked(db, as_json, config) as registry:
        choices = {"on_conflict": on_conflict, "dry_run": dry_run, "namespace": namespace}
        report = dispatch(registry, "desktop.import_remote", path=str(repo), remote=name, **choices)
    show(as_json, report, _changes_text(report, dry_run))


COMMANDS: dict[str, Callable[..., None]] = {
    "digest": digest,
    "status": status,
    "sync": sync,
    "remotes": remotes,
    "add-remote": add_remote,
    "remove-remote": remove_remote,
    "fetch": fetch,
    "import-remote": import_remote,
}
