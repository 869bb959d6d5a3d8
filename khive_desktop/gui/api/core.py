"""The open store as the functions of `api` are given it: its reads, its verbs, and a snapshot that follows it."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

from psygnal import Signal

from khive_desktop.model.errors import Cancelled
from khive_desktop.model.graph import Graph
from khive_desktop.model.property_types import PropertyType
from khive_desktop.model.records import View
from khive_desktop.model.steps import Author, Changed, Step, seqs_to_patch
from khive_desktop.model.substrate import Substrate
from khive_desktop.runtime.identity import mint_token
from khive_desktop.runtime.pack import reporting_progress
from khive_desktop.runtime.registry import Registry
from khive_desktop.store import arrays, browsing, journal, properties
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import VIEWS
from khive_desktop.store.transaction import Transaction

__all__ = ["Core", "Job", "Registry", "Standing"]

T = TypeVar("T")

_SETTLING_SECONDS = 0.02


@dataclass(eq=False)
class Job:
    """A write under way. It has a `stage` only once it has reported progress, which short ones never do."""

    stage: str = ""
    fraction: float = 0.0
    cancelled: bool = False

    def cancel(self) -> None:
        self.cancelled = True


class Standing(NamedTuple):
    """The small facts that any step may change. `undo` and `redo` are the steps that those commands would act on."""

    undo: Step | None = None
    redo: Step | None = None
    undecided_proposals: int = 0
    views: tuple[View, ...] = ()
    #: The types that the user has set, by the property's name.
    property_types: Mapping[str, PropertyType] = MappingProxyType({})


class Core:
    """Only `api` uses `registry`, `store`, and the methods that read and write. The window passes it the session."""

    #: Someone has written this step, and it is time to `catch_up`.
    fell_behind = Signal(Step)
    #: The new `graph`. It comes before `changed`, and only if a node, an edge or an own word was touched.
    graph_replaced = Signal(Graph)
    #: `graph` and `standing` have caught up with `steps`.
    changed = Signal()
    #: `long_job` has begun, gone further or ended.
    progressed = Signal()

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.store = registry.runtime.store
        self.ontology = registry.runtime.ontology
        self.graph = Graph.empty()
        self.standing = Standing()
        self.steps: list[Step] = []
        self._jobs: dict[asyncio.Task[Any], Job] = {}
        self._unseen: list[Changed] = []
        self._catching_up = asyncio.Lock()

    @property
    def path(self) -> Path | None:
        """The store's file. The sample has none."""
        return self.store.path

    @property
    def is_read_only(self) -> bool:
        return self.store.read_only

    @property
    def long_job(self) -> Job | None:
        return next((job for job in self._jobs.values() if job.stage), None)

    def has_pack(self, name: str) -> bool:
        return any(pack.name == name for pack in self.registry.packs)

    async def load(self) -> None:
        """Reads the graph, and from now on hears of every step, whichever program writes it."""
        self.store.changed.connect(self._heard)
        self.registry.follow_other_processes()
        async with self._catching_up:
            graph, standing = await self.read(_whole_snapshot)
            await self.prepare_for(graph, standing, [])
            self.graph, self.standing = graph, standing
            self.graph_replaced.emit(self.graph)

    async def catch_up(self) -> None:
        async with self._catching_up:
            changes = self._unseen
            if not changes:
                return
            self._unseen = []
            graph, standing = await self.read(partial(_patched_snapshot, graph=self.graph, changes=changes))
            await self.prepare_for(graph, standing, changes)
            self.standing = standing
            self.steps = [each.step for each in changes]
            if graph is not self.graph:
                self.graph = graph
                self.graph_replaced.emit(graph)
            self.changed.emit()

    async def keep_blocks(self) -> None:
        """Makes the next reading of a large graph quick. Each write is short, so that the user's own do not wait."""
        for write in await self.read(arrays.unkept_blocks):
            await self.remember(write)

    async def prepare_for(self, graph: Graph, standing: Standing, changes: list[Changed]) -> None:
        """For what must change together with the snapshot, which becomes this as soon as it returns."""

    async def read(self, query: Callable[[Reader], T]) -> T:
        return await self.store.read(query)

    def do(self, verb: str, job: Job | None = None, /, **params: Any) -> asyncio.Future[Any]:
        """Starts a verb at once. Its result comes when the graph shows the change. Only `job` can stop the write."""
        job = job or Job()
        task = asyncio.ensure_future(self._dispatch(verb, params, job))
        self._jobs[task] = job
        task.add_done_callback(self._job_ended)
        return asyncio.shield(task)

    async def preview(self, verb: str, /, **params: Any) -> Any:
        """What the verb's own handler gives for a `dry_run`. Like the window's reads, it leaves no audit row."""
        pack = next(pack for pack in self.registry.packs if any(each.name == verb for each in pack.handlers))
        token = mint_token(self.registry.identity, params.pop("namespace", None))
        return await pack.dispatch(verb, params | {"dry_run": True}, self.registry, token)

    async def rehearse(self, trial: Callable[[Transaction], T]) -> T:
        """For a dry run, which takes back all that it writes. Like the window's reads, it leaves no audit row."""
        return await self.store.write(Author("rehearsal"), trial)

    async def remember(self, write: Callable[[Transaction], object]) -> None:
        """For what the window keeps for itself, outside History. A store that is open read-only goes without."""
        if not self.is_read_only:
            await self.store.write(Author("preference"), write)

    async def settle(self) -> None:
        """Until no write is under way, and their callers have heard. Long ones are rolled back."""
        while self._jobs:
            if job := self.long_job:
                job.cancel()
            await asyncio.wait(self._jobs, timeout=_SETTLING_SECONDS)
        await asyncio.sleep(_SETTLING_SECONDS)

    async def close(self, *last_writes: Awaitable[object]) -> None:
        """Short writes finish first; long ones are rolled back."""
        self.store.changed.disconnect(self._heard)
        self._unseen = []
        for job in self._jobs.values():
            if job.stage:
                job.cancel()
        await asyncio.gather(*self._jobs, *last_writes, return_exceptions=True)
        await asyncio.to_thread(self.registry.close)

    async def _dispatch(self, verb: str, params: dict[str, Any], job: Job) -> Any:
        loop = asyncio.get_running_loop()

        def report(stage: str, fraction: float) -> None:
            if job.cancelled:
                raise Cancelled("stopped; nothing was changed")
            job.stage = stage
            job.fraction = fraction
            loop.call_soon_threadsafe(self.progressed.emit)

        with reporting_progress(report):
            result = await self.registry.dispatch(verb, params)
        await self.catch_up()
        return result

    def _job_ended(self, task: asyncio.Task[Any]) -> None:
        if not task.cancelled():
            # Its caller may have gone, and asyncio logs an exception that nobody has looked at.
            task.exception()
        if self._jobs.pop(task).stage:
            self.progressed.emit()

    def _heard(self, changed: Changed) -> None:
        self._unseen.append(changed)
        self.fell_behind.emit(changed.step)


def _standing(reader: Reader) -> Standing:
    undoing = journal.next_redo(reader)
    return Standing(
        undo=journal.next_undo(reader),
        redo=journal.step(reader, undoing.target) if undoing and undoing.target else None,
        undecided_proposals=browsing.count_undecided(reader),
        views=tuple(reader.select(VIEWS, "ORDER BY seq")),
        property_types=properties.set_types(reader),
    )


def _whole_snapshot(reader: Reader) -> tuple[Graph, Standing]:
    return arrays.read_graph(reader), _standing(reader)


def _patched_snapshot(reader: Reader, graph: Graph, changes: list[Changed]) -> tuple[Graph, Standing]:
    seqs = seqs_to_patch(changes, Substrate.ENTITY, Substrate.NOTE, Substrate.EDGE, Substrate.WORD)
    if seqs is None:
        return _whole_snapshot(reader)
    patched = arrays.patch_graph(reader, graph, seqs) if seqs else graph
    return patched, _standing(reader)
