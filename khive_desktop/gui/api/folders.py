"""Watched folders of Markdown: looking at one, adding and changing it, and following it on the disk."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from khive_desktop.folders import words
from khive_desktop.folders.watcher import Watcher
from khive_desktop.folders.watchers import Watchers
from khive_desktop.gui.api.core import Core, Job
from khive_desktop.packs.desktop.pages.folders import preview
from khive_desktop.packs.desktop.pages.folders.folder import DEFAULT_KIND, Folder, KindRule
from khive_desktop.packs.desktop.pages.folders.preview import Preview, pattern_for

__all__ = ["DEFAULT_KIND", "Folder", "KindRule", "Preview", "Watcher", "Watchers", "pattern_for"]


class Rules(NamedTuple):
    """Which files are ignored, as .gitignore says it, and which kinds the others get."""

    ignore: list[str]
    kinds: Sequence[KindRule]


class Report(NamedTuple):
    """Of a folder's last reading, a line a file."""

    problems: list[str]
    passed_over: list[str]


def watch_folders(core: Core, on_news: Callable[[], None]) -> Watchers:
    """They must be stopped before the store closes."""
    watchers = Watchers(core.registry)
    watchers.changed.connect(on_news)
    return watchers


def summary(watcher: Watcher) -> str:
    """Empty until the folder has been read."""
    return words.summary(watcher.report) if watcher.report else ""


def count_problems(watcher: Watcher) -> int:
    return len(watcher.report["problems"]) if watcher.report else 0


def report_of(watcher: Watcher | None) -> Report:
    if not (watcher and watcher.report):
        return Report([], [])
    return Report(words.problem_lines(watcher.report), words.remarks(watcher.report))


async def look_at(path: Path) -> Preview:
    return await asyncio.to_thread(preview.look_at, str(path))


def _as_params(rules: Rules) -> dict[str, object]:
    return {"ignore": rules.ignore, "kinds": [rule.model_dump() for rule in rules.kinds]}


def add(core: Core, path: Path, rules: Rules, job: Job) -> Awaitable[object]:
    return core.do("desktop.add_folder", job, path=str(path), **_as_params(rules))


def set_rules(core: Core, folder: Folder, rules: Rules, job: Job) -> Awaitable[object]:
    return core.do("desktop.change_folder", job, id=folder.id, **_as_params(rules))


def watch_again(core: Core, folder: Folder) -> Awaitable[object]:
    verb = "desktop.add_folder" if folder.holds == "pages" else "desktop.watch_library"
    return core.do(verb, path=folder.path, namespace=folder.namespace)


def relocate(core: Core, folder: Folder, path: Path) -> Awaitable[object]:
    verb = "desktop.change_folder" if folder.holds == "pages" else "desktop.move_library"
    return core.do(verb, id=folder.id, path=str(path))


def remove(core: Core, folder: Folder, *, keep_pages: bool) -> Awaitable[object]:
    verb = "desktop.remove_folder" if folder.holds == "pages" else "desktop.remove_library"
    return core.do(verb, id=folder.id, keep=keep_pages)
