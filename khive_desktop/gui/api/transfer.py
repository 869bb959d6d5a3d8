"""Importing and exporting files."""

import asyncio
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, NotRequired, TypedDict

from khive_desktop.formats.csv_writer import write_table
from khive_desktop.formats.flat import Flat
from khive_desktop.formats.graphs.positions import position_in
from khive_desktop.gui.api.core import Core, Job
from khive_desktop.model.graph import ViewState
from khive_desktop.packs.desktop.fates import FATES
from khive_desktop.packs.desktop.transfer import verbs
from khive_desktop.packs.desktop.transfer.exporting.summary import export_summary
from khive_desktop.packs.desktop.transfer.importing import report as wording
from khive_desktop.packs.desktop.transfer.importing.params import NO_IMPORT
from khive_desktop.packs.desktop.transfer.importing.problems import problem_lines
from khive_desktop.store import arrays, browsing
from khive_desktop.store.file import check_export_target
from khive_desktop.store.reader import Reader

__all__ = ["FATES", "NO_IMPORT"]

_PROBLEMS_OF_A_KIND = 200


@dataclass
class FileChoices:
    """`sheets` has the chosen role of each column, by the sheet's title."""

    encoding: str | None = None
    sheets: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass
class ImportChoices:
    """What the user has said about an import. The fields are arguments of `desktop.import`."""

    paths: list[str]
    files: dict[str, FileChoices] = field(default_factory=dict)
    kind: str = "concept"
    kinds: dict[str, str] = field(default_factory=dict)
    relations: dict[str, str] = field(default_factory=dict)
    remap: bool = False
    ends_from: list[str] = field(default_factory=list)
    missing_ends: str | None = None
    ends: dict[str, str] = field(default_factory=dict)
    on_conflict: str = "error"
    force: bool = False
    keep_unknown_kinds: bool = False


class Column(TypedDict):
    name: str
    role: str
    #: Whether the format settles its role.
    fixed: bool


class Sheet(TypedDict):
    file: str
    title: str
    encoding: str | None
    has_fixed_roles: bool
    columns: list[Column]
    samples: list[list[str]]


_Mapped = TypedDict("_Mapped", {"word": str, "rows": int, "as": str, "is_kept": bool})
Rename = TypedDict("Rename", {"file": str, "line": int, "from": str, "to": str})


class Word(_Mapped, total=False):
    """A file's word for a kind or a relation, with khive's for it and the `own` one that refines that."""

    own: str
    is_new: bool
    is_inverse: bool
    #: The rows whose ends the relation cannot join.
    unfit: int


class EarlierImport(TypedDict):
    """One that has ids which the edges name."""

    id: str
    title: str
    is_used: bool


class MissingEnd(TypedDict):
    end: str
    rows: int
    choice: str
    nearest: str | None


class MissingEnds(TypedDict):
    count: int
    listed: list[MissingEnd]


class Problem(TypedDict):
    file: str
    line: int
    reason: str


class ImportReport(TypedDict):
    """`entities` and `edges` count the rows that were read, and those of each of the `FATES`."""

    entities: dict[str, int]
    edges: dict[str, int]
    problems: list[Problem]
    also_added: NotRequired[dict[str, int]]
    mapped_otherwise: NotRequired[dict[str, int]]
    renames: NotRequired[list[Rename]]
    earlier_imports: NotRequired[list[EarlierImport]]


class Refusal(TypedDict):
    reason: str
    field: str | None
    imports: NotRequired[list[EarlierImport]]


class ImportPreview(TypedDict):
    """It has either a `report` or a `refusal`."""

    sheets: list[Sheet]
    archives: list[str]
    has_positions: bool
    kinds: list[Word]
    relations: list[Word]
    missing_ends: NotRequired[MissingEnds]
    report: NotRequired[ImportReport]
    refusal: NotRequired[Refusal]


class Exported(NamedTuple):
    summary: str
    files: list[str]
    content_hash: str | None


async def is_markdown_folder(paths: list[Path]) -> bool:
    return await asyncio.to_thread(verbs.is_markdown_folder, paths)


async def preview_import(core: Core, choices: ImportChoices, job: Job) -> ImportPreview:
    preview: ImportPreview = await core.do("desktop.preview_import", job, **asdict(choices))
    return preview


async def import_files(core: Core, choices: ImportChoices, job: Job) -> ImportReport:
    report: ImportReport = await core.do("desktop.import", job, **asdict(choices))
    return report


async def imported_overview(core: Core) -> ViewState | None:
    """The places of the nodes, as a complete export has brought them."""
    return await core.read(lambda reader: arrays.read_view_state(reader, arrays.OVERVIEW))


async def own_positions(core: Core) -> dict[int, tuple[float, float]]:
    """By seq, where their files drew the entities."""

    def read(reader: Reader) -> dict[int, tuple[float, float]]:
        found = ((seq, position_in(properties)) for seq, properties in browsing.properties_naming(reader, "x"))
        return {seq: xy for seq, xy in found if xy}

    return await core.read(read)


async def save_table(path: Path, table: Flat) -> None:
    await asyncio.to_thread(check_export_target, path)
    await asyncio.to_thread(write_table, path, table)


async def export(core: Core, path: Path, format_name: str, job: Job, **chosen: Any) -> Exported:
    """`chosen` are the other arguments of `desktop.export`."""
    result = await core.do("desktop.export", job, path=str(path), format=format_name, **chosen)
    return Exported(export_summary(result), result["files"], result.get("content_hash"))


def place_words(file: str, line: int) -> str:
    return wording.place_words(file, line)


def report_lines(report: ImportReport) -> list[str]:
    """Its remarks, and then its problems."""
    problems = [dict(each) for each in report["problems"]]
    remarks = wording.remarks(dict(report), names_options=False)
    return remarks + problem_lines(problems, place_words, of_a_kind=_PROBLEMS_OF_A_KIND)


def mapped_otherwise_words(report: ImportReport) -> str:
    """Empty if no earlier import mapped these rows otherwise."""
    kept = report.get("mapped_otherwise")
    return wording.mapped_otherwise_words(kept) if kept else ""
