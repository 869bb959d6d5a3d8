"""A Zotero data folder or a `.bib` file: finding one, its preview, and bringing it in."""

import asyncio
from collections.abc import Awaitable
from pathlib import Path
from typing import NamedTuple

from khive_desktop.folders import words
from khive_desktop.formats.zotero import COLLECTION_TAG
from khive_desktop.formats.zotero.places import find_data_folder
from khive_desktop.gui.api.core import Core, Job
from khive_desktop.model.choices import Holds
from khive_desktop.packs.desktop.transfer.libraries import places
from khive_desktop.packs.desktop.transfer.libraries.words import to_copy

__all__ = ["COLLECTION_TAG"]

BIBLIOGRAPHIES = f"BibTeX ({' '.join(f'*{suffix}' for suffix in places.BIBLIOGRAPHY_SUFFIXES)})"


class Preview(NamedTuple):
    """`counts` are of what is new to the store, by its noun."""

    counts: dict[str, int]
    others: dict[str, int]
    to_copy: str
    remarks: list[str]


async def find_zotero() -> Path | None:
    return await asyncio.to_thread(find_data_folder)


async def library_at(path: Path) -> tuple[Path, Holds] | None:
    return await asyncio.to_thread(places.library_at, path)


async def is_zotero(paths: list[Path]) -> bool:
    return await asyncio.to_thread(places.is_zotero, paths)


async def preview(core: Core, path: Path, job: Job) -> Preview:
    report = await core.do("desktop.watch_library", job, path=str(path), dry_run=True)
    items, added = report["items"], report["also_added"]
    counts = {"Items": items["added"], "Authors": added["authors"]}
    if report["folder"]["holds"] == "zotero":
        counts |= {"Notes": added["notes"], "Highlights": added["highlights"], "PDFs": report["copied"]["pdfs"]}
    others = {"in the store already": items["updated"] + items["unchanged"], "to be removed": report["removed"]}
    return Preview(counts, others, to_copy(report), [*words.remarks(report), *words.problem_lines(report)])


def add(core: Core, path: Path, job: Job, *, follow: bool) -> Awaitable[object]:
    return core.do("desktop.watch_library" if follow else "desktop.import_library", job, path=str(path))
