"""The `validate` command."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from khive_desktop.cli.session import AsJson, ConfigFile, Db, Namespace, ReadOnly, dispatch, refusals, show, unlocked
from khive_desktop.model.records import counted
from khive_desktop.model.values import Json

_GRAPH_FOLDER = Path(".khive", "kg")
_CHANGES_SHOWN = 20


@contextmanager
def _bad_rules_exit_with_2(as_json: bool) -> Iterator[None]:
    from khive_desktop.packs.desktop.health.rules_file import BadRules

    try:
        yield
    except BadRules as error:
        try:
            with refusals(as_json):
                raise error
        except typer.Exit:
            raise typer.Exit(2) from None


def _fix_lines(fix: Json, *, verbose: bool) -> list[str]:
    if "sorted" in fix:
        return [*(f"Sorted {name}." for name in fix["sorted"]), *fix["refused"]]
    changes = [f"  {each['summary']}" for each in fix["changes"]]
    if not (verbose or fix["dry_run"]) and len(changes) > _CHANGES_SHOWN:
        changes[_CHANGES_SHOWN:] = [f"  … and {len(changes) - _CHANGES_SHOWN:,} more"]
    skipped = [f"  Not possible: {each['summary']}: {each['reason']}" for each in fix["skipped"]]
    count = counted(fix["fixed"], "change")
    done = f"Would make {count}:" if fix["dry_run"] else f"Made {count}, which 'khive-desktop undo' takes back:"
    return [done if changes else "Nothing has a fix that can be made.", *changes, *skipped]


def validate(
    path: Annotated[
        Path | None, typer.Argument(help="A repository with .khive/kg, or a folder of NDJSON files; else the store.")
    ] = None,
    db: Db = None,
    rules: Annotated[Path | None, typer.Option(help="A rules.toml, in place of the store's or the folder's.")] = None,
    no_rules: Annotated[bool, typer.Option("--no-rules", help="Run only the structural rules.")] = False,
    only: Annotated[list[str] | None, typer.Option(help="Run only the rule with this id. Repeatable.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    form: Annotated[Literal["text", "json", "github"], typer.Option("--format", help="Of the report.")] = "text",
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="List every violation, not two a rule.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print only the verdict.")] = False,
    fix: Annotated[bool, typer.Option("--fix", help="Then sort the files, or fix the store in one step.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="With --fix on the store: only list the changes.")] = False,
    namespace: Namespace = None,
    config: ConfigFile = None,
    read_only: ReadOnly = False,
    as_json: AsJson = False,
) -> None:
    """Check the graph against its rules. The status is 0 if it passed, 1 if not, 2 if the rules cannot be loaded."""
    from khive_desktop.host.boot import MEMORY
    from khive_desktop.packs.desktop.health.rules_file import read_rules

    if path is None and db is None and os.path.isdir(_GRAPH_FOLDER):  # noqa: PTH112
        path = _GRAPH_FOLDER
    if dry_run and (path or not fix):
        raise typer.BadParameter("it previews --fix on a store", param_hint="--dry-run")
    if path and namespace:
        raise typer.BadParameter("files have no namespaces", param_hint="--namespace")
    as_json = as_json or form == "json"
    # The process ends with its one run, and looking for cycles among a million lines would be half of it.
    gc.disable()
    # Files need the packs' vocabulary, and no store.
    with (
        unlocked(Path(MEMORY) if path else db, as_json, config, read_only=read_only) as registry,
        _bad_rules_exit_with_2(as_json),
    ):
        chosen = {"rules": read_rules(rules) if rules and not no_rules else None, "no_rules": no_rules, "only": only}
        shown = {"strict": strict, "format": "json" if as_json else form, "verbose": verbose, "quiet": quiet}
        if path:
            result = dispatch(registry, "desktop.validate_files", path=str(path), fix=fix, **chosen, **shown)
        else:
            result = dispatch(registry, "desktop.validate", namespace=namespace, **chosen, **shown)
            if fix:
                result["fix"] = dispatch(registry, "desktop.fix", namespace=namespace, dry_run=dry_run, **chosen)
    fixed = _fix_lines(result["fix"], verbose=verbose) if fix else []
    show(as_json, result, "\n".join([result.get("text", ""), *fixed]))
    raise typer.Exit(0 if result["summary"]["passed"] and not (fix and result["fix"].get("refused")) else 1)
