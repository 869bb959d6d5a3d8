"""The `git.digest` verb."""

from functools import partial
from pathlib import Path
from typing import Literal, get_args

from pydantic import Field

from khive_desktop.formats.git.history import History, repository_folder
from khive_desktop.model.records import Entity, counted, quoted
from khive_desktop.model.values import Json
from khive_desktop.packs.git import backlog
from khive_desktop.packs.git.commits import note_id, record_commits
from khive_desktop.packs.git.projects import named_project, project_of
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store import repositories
from khive_desktop.store.transaction import Transaction

Source = Literal["commits", "issues", "pull_requests"]

MAX_ITEMS = 2000
_SOURCES: tuple[Source, ...] = get_args(Source)


class DigestParams(Params):
    source: str
    """A local folder that contains `.git`."""
    project: str | None = None
    """The id of the project. By default the one with the repository's `repo_slug` or `repo_url`, or a new one."""
    max_items: int = 500
    """How many commits one call records, from 1 to 2000."""
    include: list[Source] = Field(default_factory=lambda: list(_SOURCES))
    """Of commits, issues and pull_requests. The last two are not in a local repository, and are skipped."""
    until_done: bool = False
    """Records all that is left, whatever `max_items` says, as one undoable step."""


class _Digest:
    def __init__(self, tx: Transaction, folder: Path, params: DigestParams) -> None:
        self._tx, self._params = tx, params
        self._warnings: list[str] = []
        self._stage = ("Reading the history", 0.0)
        tx.progress(*self._stage)
        self._history = History(folder, lambda: tx.progress(*self._stage))

    def run(self) -> Json:
        tx, params = self._tx, self._params
        if params.project is None:
            project, is_new = project_of(tx, self._history, self._warnings)
        else:
            project, is_new = named_project(tx, params.project), False
        sources, recorded, done = dict.fromkeys(_SOURCES, "skipped"), 0, True
        if "commits" in params.include:
            waiting, done = self._next_commits(project)
            recorded = self._record(project, waiting)
            sources["commits"] = "completed" if done else "stopped_early"
            if self._history.is_shallow:
                self._warnings.append("this is a shallow clone, so its older commits are not there to be read")
        if elsewhere := [source.replace("_", " ") for source in _SOURCES[1:] if source in params.include]:
            self._warnings.append(f"{' and '.join(elsewhere)} were skipped: they are not kept in the repository")
        tx.name = f"Import {counted(recorded, 'commit')} of {quoted(project)}"
        return {
            "project_id": project.id,
            "project_created": is_new,
            "commits_ingested": recorded,
            "done": done,
            "history_exhausted": sources["commits"] == "completed" and not self._history.is_shallow,
            "sources": sources,
            "warnings": self._warnings,
        }

    def _next_commits(self, project: Entity) -> tuple[list[backlog.Waiting], bool]:
        """Oldest first, and whether they are the last."""
        tx, params, head = self._tx, self._params, self._history.head or ""
        limit = max(1, min(params.max_items, MAX_ITEMS))
        if not params.until_done and (waiting := backlog.take(tx, project.id, head, limit)):
            return waiting, False
        recorded = repositories.commits_of(tx, project)
        waiting = [
            (sha, children)
            for sha, children in self._history.children().items()
            if recorded.pop(note_id(tx.author.namespace, sha), None) is None
        ]
        if others := sum(recorded.values()):
            cause = "rewritten, or on another branch"
            self._warnings.append(f"kept {counted(others, 'commit')} that this history does not have: {cause}")
        taken = len(waiting) if params.until_done else limit
        backlog.replace(tx, project.id, head, waiting[taken:])
        return waiting[:taken], len(waiting) <= taken

    def _record(self, project: Entity, waiting: list[backlog.Waiting]) -> int:
        recorded = 0
        for start in range(0, len(waiting), MAX_ITEMS):
            self._stage = (f"Reading {counted(len(waiting), 'commit')}", start / len(waiting))
            self._tx.progress(*self._stage)
            children = dict(waiting[start : start + MAX_ITEMS])
            recorded += record_commits(self._tx, project, self._history.commits(list(children)), children)
        return recorded


def _digest(tx: Transaction, folder: Path, params: DigestParams) -> Json:
    return _Digest(tx, folder, params).run()


@verb("git.digest", "Commissive")
async def digest(call: Call, params: DigestParams) -> Json:
    """Records the commits of a local repository as notes on a project. Call it again until it is `done`."""
    job = partial(_digest, folder=repository_folder(params.source), params=params)
    return await call.write(job, in_child=params.until_done)
