"""The `import` and `export` commands."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from khive_desktop.cli.session import AsJson, Db, Namespace, dispatch, show, unlocked
from khive_desktop.model.values import Json

_PROBLEMS_SHOWN = 20


def _import_text(report: Json, dry_run: bool) -> str:
    lines = [
        f"{name.capitalize()}: " + ", ".join(f"{count:,} {fate}" for fate, count in report[name].items())
        for name in ("entities", "edges")
    ]
    problems = report["problems"]
    lines += (f"{each['file']}:{each['line']}: {each['reason']}" for each in problems[:_PROBLEMS_SHOWN])
    if len(problems) > _PROBLEMS_SHOWN:
        lines.append(f"… and {len(problems) - _PROBLEMS_SHOWN:,} more; --json lists them all")
    lines += (warning for archive in report.get("archives", ()) for warning in archive.get("warnings", ()))
    return "\n".join([*lines, *(["This was a dry run: nothing was written."] if dry_run else [])])


def import_files(
    paths: Annotated[list[Path], typer.Argument(help="khive-kg archives (.json), and node and edge tables.")],
    db: Db = None,
    kind: Annotated[str | None, typer.Option(help="The kind of rows that name none, or an unknown one.")] = None,
    id_column: Annotated[str | None, typer.Option(help="The column of ids.")] = None,
    name_column: Annotated[list[str] | None, typer.Option(help="The column of names. Several are joined.")] = None,
    ignore_column: Annotated[list[str] | None, typer.Option(help="A column to leave out. Repeatable.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Of the tables, if not UTF-8.")] = None,
    on_conflict: Annotated[
        Literal["error", "skip", "update"], typer.Option(help="For an archive's records that are already stored.")
    ] = "error",
    force: Annotated[bool, typer.Option("--force", help="Skip an archive's broken edges.")] = False,
    keep_unknown_kinds: Annotated[bool, typer.Option("--keep-unknown-kinds", help="In an archive.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and write nothing.")] = False,
    namespace: Namespace = None,
    as_json: AsJson = False,
) -> None:
    """Import files as one undoable step. Tables named together may refer to each other."""
    with unlocked(db, as_json) as registry:
        report = dispatch(
            registry,
            "desktop.import",
            paths=[str(path) for path in paths],
            kind=kind,
            id_column=id_column,
            name_columns=name_column,
            ignore_columns=ignore_column,
            encoding=encoding,
            on_conflict=on_conflict,
            force=force,
            keep_unknown_kinds=keep_unknown_kinds,
            dry_run=dry_run,
            namespace=namespace,
        )
    show(as_json, report, _import_text(report, dry_run))


def export(
    path: Annotated[Path, typer.Argument(help="The file to write. It is not encrypted.")],
    db: Db = None,
    file_format: Annotated[Literal["khive-kg"] | None, typer.Option("--format", help="If not by extension.")] = None,
    namespace: Namespace = None,
    as_json: AsJson = False,
) -> None:
    """Write the entities and edges to a khive-kg archive (.json)."""
    from khive_desktop.packs.desktop.transfer import export_summary

    with unlocked(db, as_json) as registry:
        result = dispatch(registry, "desktop.export", path=str(path), format=file_format, namespace=namespace)
    show(as_json, result, export_summary(result))
