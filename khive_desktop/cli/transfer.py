"""The `import` and `export` commands."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from khive_desktop.cli.session import (
    DRY_RUN,
    AsJson,
    ConfigFile,
    Db,
    DryRun,
    Namespace,
    ReadOnly,
    dispatch,
    first_of,
    say,
    show,
    unlocked,
)
from khive_desktop.cli.watch import import_zotero
from khive_desktop.formats.registry import FormatName, read_suffixes, written_suffixes
from khive_desktop.model.errors import Conflict, InvalidInput, KhiveError
from khive_desktop.model.measures import SAMPLING
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.transfer.exporting.summary import export_summary

if TYPE_CHECKING:
    from khive_desktop.runtime.registry import Registry

#: By a refusal's `remedy`, or else its `field`.
_OPTIONS = {
    "encoding": "--encoding, such as cp1252 or utf-16",
    "roles": "--name-column, --ignore-column, or --column NAME=source with --column NAME=target",
    "on_conflict": "--on-conflict",
    "force": "--force skips such edges",
    "ends_from": "--ends-from",
}
_OF_A_KIND = 5
_READ = f"Folders, also Zotero's, or files, which may be gzipped: {' '.join(sorted(read_suffixes()))}"
_WRITTEN = f"The folder to write, or the file: {' '.join(written_suffixes())}. It is not encrypted."


def _place(file: str, line: int) -> str:
    return f"{file}:{line}" if line else file


def _import_text(report: Json, dry_run: bool) -> str:
    from khive_desktop.packs.desktop.transfer.importing.problems import problem_lines
    from khive_desktop.packs.desktop.transfer.importing.report import remarks

    lines = [
        f"{name.capitalize()}: " + ", ".join(f"{count:,} {fate}" for fate, count in report[name].items())
        for name in ("entities", "edges")
    ]
    lines += first_of(problem_lines(report["problems"], _place, of_a_kind=_OF_A_KIND))
    lines += _offers(report)
    lines += (
        f"{each['file']}:{each['line']}: renames “{each['from']}” to “{each['to']}”"
        for each in report.get("renames", ())
    )
    lines += remarks(report, names_options=True)
    return "\n".join([*lines, DRY_RUN] if dry_run else lines)


def _offers(report: Json) -> list[str]:
    """What can be done about the ends that were left out."""
    left_out = [each for each in report.get("missing_ends", {}).get("listed", ()) if each["choice"] == "skip"]
    near = [f"“{each['end']}” may be “{each['nearest']}”" for each in left_out if each["nearest"]]
    if not left_out:
        return []
    matching = ", and --missing-ends nearest matches them to these names" if near else ""
    return [*near[:_OF_A_KIND], f"--missing-ends create makes the ends that are missing{matching}."]


def _with_options(refusal: KhiveError) -> KhiveError:
    """The core says what to choose, and this says by which options."""
    from khive_desktop.packs.desktop.transfer.importing.params import NO_IMPORT

    details = refusal.details
    options = _OPTIONS.get(details.get("remedy") or details.get("field", ""))
    lines = [f"{refusal.reason} ({options})" if options else refusal.reason]
    if "imports" in details:
        lines += [f"  {each['id']}  {each['title']}" for each in details["imports"]]
        lines.append(f"  {NO_IMPORT:8}  The ends are names")
    return type(refusal)("\n".join(lines), **details)


def _answered(registry: "Registry", verb: str, params: Json, *, may_ask: bool) -> Json:
    """Runs the import. On a terminal, asks which earlier import the edges mean, where that is unclear."""
    from khive_desktop.packs.desktop.transfer.importing.params import NO_IMPORT

    while True:
        try:
            report: Json = dispatch(registry, verb, **params)
            return report
        except (InvalidInput, Conflict) as refusal:
            question = _with_options(refusal)
            offered = [each["id"] for each in question.details.get("imports", ())]
            if not (may_ask and offered):
                raise question from None
            say(question.reason, error=True)
            while (answer := typer.prompt("Ends from", err=True).strip()) not in (*offered, NO_IMPORT):
                say(f"Type one of {', '.join(offered)} or {NO_IMPORT}.", error=True)
            params["ends_from"] = [*question.details["settled"], answer]


def _pairs(given: list[str] | None, option: str) -> dict[str, str] | None:
    """Split at the last `=`, since a column's name may hold one."""
    if not all("=" in pair for pair in given or ()):
        raise typer.BadParameter("each value is two words joined by =", param_hint=option)
    return {word: ours for word, _, ours in (pair.rpartition("=") for pair in given)} if given else None


def import_files(
    paths: Annotated[list[Path], typer.Argument(help=_READ)],
    db: Db = None,
    kind: Annotated[str | None, typer.Option(help="The kind of rows that name none, and new kinds' base.")] = None,
    id_column: Annotated[str | None, typer.Option(help="The column of ids.")] = None,
    name_column: Annotated[list[str] | None, typer.Option(help="The column of names. Several are joined.")] = None,
    ignore_column: Annotated[list[str] | None, typer.Option(help="A column to leave out. Repeatable.")] = None,
    column: Annotated[list[str] | None, typer.Option(metavar="NAME=ROLE", help="Such as cites=target.")] = None,
    map_kind: Annotated[list[str] | None, typer.Option(metavar="WORD=KIND", help="Such as hero=person/hero.")] = None,
    map_relation: Annotated[
        list[str] | None, typer.Option(metavar="WORD=RELATION", help="Such as works_at=part_of.")
    ] = None,
    ends_from: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="The earlier import whose ids the edges use, or none.")
    ] = None,
    missing_ends: Annotated[
        Literal["skip", "create", "nearest"] | None, typer.Option(help="For an edge's end that names nothing.")
    ] = None,
    end: Annotated[list[str] | None, typer.Option(metavar="NAME=CHOICE", help="The same, for one end.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Of the text files. By default it is guessed.")] = None,
    on_conflict: Annotated[
        Literal["error", "skip", "update"], typer.Option(help="For an archive's records that are already stored.")
    ] = "error",
    force: Annotated[bool, typer.Option("--force", help="Skip an archive's broken edges.")] = False,
    keep_unknown_kinds: Annotated[bool, typer.Option("--keep-unknown-kinds", help="In an archive.")] = False,
    dry_run: DryRun = False,
    namespace: Namespace = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
    remap: Annotated[
        bool, typer.Option("--remap", help="Also change the kinds and relations imported before.")
    ] = False,
) -> None:
    """Import tables, graphs, bibliographies, JSON records, an export or a folder, as one undoable step."""
    from khive_desktop.packs.desktop.transfer.libraries.places import is_zotero
    from khive_desktop.packs.desktop.transfer.verbs import is_markdown_folder

    choices: Json = {
        "kind": kind,
        "id_column": id_column,
        "name_columns": name_column,
        "ignore_columns": ignore_column,
        "columns": _pairs(column, "--column"),
        "kinds": _pairs(map_kind, "--map-kind"),
        "relations": _pairs(map_relation, "--map-relation"),
        "remap": remap,
        "ends_from": ends_from,
        "missing_ends": missing_ends,
        "ends": _pairs(end, "--end"),
        "encoding": encoding,
    }
    if is_zotero(paths):
        if any(choices.values()):
            raise typer.BadParameter("a Zotero data folder takes no options for columns, kinds, ends or encodings")
        import_zotero(paths[0], db, config, namespace, dry_run=dry_run, as_json=as_json)
        return
    params: Json
    if is_markdown_folder(paths):
        if any(choices.values()):
            raise typer.BadParameter("a Markdown folder takes no options for columns, kinds, ends or encodings")
        verb, params = "desktop.import_folder", {"path": str(paths[0])}
    else:
        rules = {"on_conflict": on_conflict, "force": force, "keep_unknown_kinds": keep_unknown_kinds}
        verb, params = "desktop.import", choices | rules | {"paths": [str(path) for path in paths]}
    with unlocked(db, as_json, config) as registry:
        params |= {"dry_run": dry_run, "namespace": namespace}
        report = _answered(registry, verb, params, may_ask=sys.stdin.isatty() and not as_json)
    show(as_json, report, _import_text(report, dry_run))


def export(
    path: Annotated[Path, typer.Argument(help=_WRITTEN)],
    db: Db = None,
    file_format: Annotated[FormatName | None, typer.Option("--format", help="If not by extension.")] = None,
    measures: Annotated[bool, typer.Option("--measures", help="Add those of the measures command.")] = False,
    namespace: Namespace = None,
    config: ConfigFile = None,
    read_only: ReadOnly = False,
    as_json: AsJson = False,
) -> None:
    """Write the graph, its papers or the whole store in a format that other programs read."""
    with unlocked(db, as_json, config, read_only=read_only) as registry:
        measured = dispatch(registry, "desktop.measures", namespace=namespace) if measures else {"columns": {}}
        columns = {name: cells for name, cells in measured["columns"].items() if name != "name"} or None
        target = {"path": str(path), "format": file_format}
        result = dispatch(registry, "desktop.export", columns=columns, namespace=namespace, **target)
    lines = [export_summary(result), measured.get("sampled") and SAMPLING, *result["files"], result.get("content_hash")]
    show(as_json, result, "\n".join(filter(None, lines)))
