"""The graph as files in a git repository, that repository's remotes, and its commits. `path` is its folder."""

from collections.abc import Awaitable
from typing import NamedTuple

from khive_desktop.formats.archive import Archive
from khive_desktop.formats.ndjson import content_hash
from khive_desktop.gui.api.core import Core, Job
from khive_desktop.model.records import Entity
from khive_desktop.model.values import DEFAULT_NAMESPACE
from khive_desktop.packs.desktop.repositories import wording
from khive_desktop.store.preferences import read_preference, write_preference
from khive_desktop.store.tables import ENTITIES

_PREFERENCE = "repository"
_NO_GRAPH = content_hash(Archive(DEFAULT_NAMESPACE, [], []))


class Difference(NamedTuple):
    """Of one record, in words."""

    name: str
    detail: str
    state: str


class Comparison(NamedTuple):
    """Of the store with the files. Writing the files `would_lose` what only they hold."""

    has_graph: bool
    is_clean: bool
    would_lose: bool
    summary: str
    differences: list[Difference]


class SyncPreview(NamedTuple):
    """What would change, a line each, while the files have this hash."""

    changes: list[str]
    content_hash: str


class Remote(NamedTuple):
    name: str
    url: str
    ref: str
    is_fetched: bool
    is_pinned: bool
    standing: str


class Fetched(NamedTuple):
    summary: str
    content_hash: str


class ImportedCommits(NamedTuple):
    project: Entity
    commits: int
    warnings: list[str]


async def last_used(core: Core) -> str:
    return str(await core.read(lambda reader: read_preference(reader, _PREFERENCE)) or "")


async def remember(core: Core, path: str) -> None:
    await core.remember(lambda tx: write_preference(tx, _PREFERENCE, path))


async def compare(core: Core, path: str, job: Job) -> Comparison:
    status = await core.do("desktop.status", job, path=path, details=True)
    return Comparison(
        has_graph=status["ndjson_hash"] != _NO_GRAPH,
        is_clean=status["clean"],
        would_lose=bool(status["counts"]["only_in_files"] or status["counts"]["changed"]),
        summary=wording.status_summary(status),
        differences=[
            Difference(each["name"], wording.difference_detail(each), wording.STATES[each["state"]])
            for each in status["differences"]
        ],
    )


def write_files(core: Core, path: str, job: Job) -> Awaitable[object]:
    return core.do("desktop.export", job, path=path, format="ndjson")


async def preview_sync(core: Core, path: str, job: Job) -> SyncPreview:
    report = await core.do("desktop.sync", job, path=path, dry_run=True)
    return SyncPreview(wording.change_lines(report), report["content_hash"])


def sync(core: Core, path: str, job: Job, *, previewed: SyncPreview) -> Awaitable[object]:
    """It is refused if the files have changed since."""
    return core.do("desktop.sync", job, path=path, content_hash=previewed.content_hash)


async def remotes(core: Core, path: str, job: Job) -> list[Remote]:
    answer = await core.do("desktop.remotes", job, path=path)
    return [
        Remote(
            name=each["name"],
            url=each["url"],
            ref=each["ref"],
            is_fetched=bool(each["fetched"]),
            is_pinned=bool(each["pin"]),
            standing=wording.remote_standing(each),
        )
        for each in answer["remotes"]
    ]


def add_remote(core: Core, path: str, *, name: str, url: str, ref: str) -> Awaitable[object]:
    return core.do("desktop.add_remote", path=path, remote=name, url=url, ref=ref)


def remove_remote(core: Core, path: str, job: Job, *, name: str) -> Awaitable[object]:
    return core.do("desktop.remove_remote", job, path=path, remote=name)


async def fetch(core: Core, path: str, job: Job, *, name: str, ignore_pin: bool) -> Fetched:
    fetched = await core.do("desktop.fetch", job, path=path, remote=name, repin=ignore_pin)
    return Fetched(wording.fetch_summary(fetched), fetched["content_hash"])


def pin(core: Core, path: str, job: Job, *, name: str, fetched: Fetched) -> Awaitable[object]:
    return core.do("desktop.pin_remote", job, path=path, remote=name, pin=fetched.content_hash)


async def preview_remote(core: Core, path: str, job: Job, *, name: str) -> list[str]:
    """What importing it would change, a line each."""
    return wording.change_lines(await core.do("desktop.import_remote", job, path=path, remote=name, dry_run=True))


def import_remote(core: Core, path: str, job: Job, *, name: str) -> Awaitable[object]:
    return core.do("desktop.import_remote", job, path=path, remote=name)


async def import_commits(core: Core, path: str, job: Job) -> ImportedCommits:
    result = await core.do("git.digest", job, source=path, include=["commits"], until_done=True)
    project = await core.read(lambda reader: reader.find(result["project_id"], [ENTITIES]))
    return ImportedCommits(project, result["commits_ingested"], result["warnings"])
