"""An open store as the window sees it: the graph, kept current, and the way to change it. It knows no Qt."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from khive_desktop.gui.api.core import Job
from khive_desktop.gui.state.background import Background
from khive_desktop.gui.state.events import Event
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.errors import Cancelled, KhiveError
from khive_desktop.model.graph import Graph
from khive_desktop.model.records import View
from khive_desktop.model.steps import Author, Changed, Origin, Step
from khive_desktop.model.substrate import Substrate
from khive_desktop.runtime.identity import mint_token
from khive_desktop.runtime.pack import reporting_progress
from khive_desktop.runtime.registry import Registry
from khive_desktop.store import arrays, browsing, journal
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import VIEWS
from khive_desktop.store.transaction import Transaction

T = TypeVar("T")

# An agent may write hundreds of steps a second, and the window shows them together.
_GATHERING_SECONDS = 0.25
_SETTLING_SECONDS = 0.02


class Standing(NamedTuple):
    """The small facts that any step may change. `undo` and `redo` are the steps that those commands would act on."""

    undo: Step | None = None
    redo: Step | None = None
    undecided_proposals: int = 0
    views: tuple[View, ...] = ()

    @classmethod
    def read(cls, reader: Reader) -> "Standing":
        undoing = journal.next_redo(reader)
        return cls(
            journal.next_undo(reader),
            journal.step(reader, undoing.target) if undoing and undoing.target else None,
            browsing.count_undecided(reader),
            tuple(reader.select(VIEWS, "ORDER BY seq")),
        )


class Session:
    """`changed` fires when the graph and `standing` have caught up with the `steps` that anyone has written."""

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.store = registry.runtime.store
        self.ontology = registry.runtime.ontology
        self.view = GraphView()
        self.standing = Standing()
        self.steps: list[Step] = []
        self.message, self.message_is_refusal = "", False
        self.changed, self.progressed, self.spoke = Event(), Event(), Event()
        self.background = Background(self.refuse)
        self._jobs: dict[asyncio.Task[Any], Job] = {}
        self._unseen: list[Changed] = []
        self._catching_up = asyncio.Lock()

    @property
    def graph(self) -> Graph:
        return self.view.graph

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
        self.store.subscribers.append(self._heard)
        self.registry.follow_other_processes()
        async with self._catching_up:
            graph, self.standing = await self.read(lambda reader: (arrays.read_graph(reader), Standing.read(reader)))
            self.view.set_graph(graph)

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

    def say(self, message: str) -> None:
        self.message, self.message_is_refusal = message, False
        self.spoke.emit()

    def refuse(self, error: KhiveError) -> None:
        self.message, self.message_is_refusal = error.reason, not isinstance(error, Cancelled)
        self.spoke.emit()

    async def settle(self) -> None:
        """Until no write is under way, and their callers have heard. Long ones are rolled back."""
        while self._jobs:
            if job := self.long_job:
                job.cancel()
            await asyncio.wait(self._jobs, timeout=_SETTLING_SECONDS)
        await asyncio.sleep(_SETTLING_SECONDS)

    async def close(self, *last_writes: Awaitable[object]) -> None:
        """Short writes finish first; long ones are rolled back."""
        self.store.subscribers[:] = [each for each in self.store.subscribers if each != self._heard]
        self._unseen = []
        self.background.cancel_all()
        for job in self._jobs.values():
            job.cancelled |= bool(job.stage)
        await asyncio.gather(*self._jobs, *last_writes, return_exceptions=True)
        await asyncio.to_thread(self.registry.close)

    async def _dispatch(self, verb: str, params: dict[str, Any], job: Job) -> Any:
        loop = asyncio.get_running_loop()

        def report(stage: str, fraction: float) -> None:
            if job.cancelled:
                raise Cancelled("stopped; nothing was changed")
            job.stage, job.fraction = stage, fraction
            loop.call_soon_threadsafe(self.progressed.emit)

        with reporting_progress(report):
            result = await self.registry.dispatch(verb, params)
        await self._catch_up()
        return result

    def _job_ended(self, task: asyncio.Task[Any]) -> None:
        if not task.cancelled():
            # Its caller may have gone, and asyncio logs an exception that nobody has looked at.
            task.exception()
        if self._jobs.pop(task).stage:
            self.progressed.emit()

    def _heard(self, changed: Changed) -> None:
        self._unseen.append(changed)
        if changed.step.origin == Origin.AGENT:
            self.background.again("gathering", self._gather)
        else:
            self.background.again("catching up", self._catch_up)

    async def _gather(self) -> None:
        await asyncio.sleep(_GATHERING_SECONDS)
        await self._catch_up()

    async def _catch_up(self) -> None:
        async with self._catching_up:
            changes, self._unseen, graph = self._unseen, [], self.graph
            if not changes:
                return

            def read(reader: Reader) -> tuple[Graph, Standing]:
                seqs = [seq for each in changes for seq in each.of(Substrate.ENTITY, Substrate.NOTE, Substrate.EDGE)]
                return arrays.patch_graph(reader, graph, seqs) if seqs else graph, Standing.read(reader)

            patched, self.standing = await self.read(read)
            self.steps = [each.step for each in changes]
            if patched is not graph:
                self.view.set_graph(patched)
            self.changed.emit()
