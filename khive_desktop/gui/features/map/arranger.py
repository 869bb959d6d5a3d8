"""Runs a view's layouts and measures in a worker process, and moves the nodes as results arrive."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Coroutine
from typing import Any

import numpy as np
from psygnal import Signal

from khive_desktop.analysis.arrays import as_positions, sunflower
from khive_desktop.analysis.worker import run_in_worker
from khive_desktop.gui.features.map.layouts import (
    Layout,
    LayoutJob,
    Positions,
    Subgraph,
    lacks_communities,
    may_divide_afresh,
    ranks,
)
from khive_desktop.gui.state.arrangement import PINNED
from khive_desktop.gui.state.camera import Points
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.errors import InternalError
from khive_desktop.model.graph import Graph, Seqs

_GLIDE_SECONDS = 0.3
_MOST_GLIDING = 2500


class Arranger:
    """Whenever the view lacks places, communities or ranks, it gets them. One job runs at a time.

    `laying_out` is the number of nodes being laid out, or 0. `failure` says why the last job failed, if it did.
    """

    changed = Signal()

    def __init__(self, view: GraphView) -> None:
        self.laying_out = 0
        self.failure = ""
        self._view = view
        self._task: asyncio.Task[None] | None = None
        self._ranked: Graph | None = None
        # So that a job that fails is not started again and again.
        self._has_failed_on: Graph | None = None
        view.switched.connect(self._abandon)
        view.scene_changed.connect(self._supply)
        self._supply()

    @property
    def busy(self) -> bool:
        return self._task is not None

    def lay_out(self, layout: Layout) -> None:
        view = self._view
        if view.shown.any():
            self._abandon()
            view.remember_places(view.places.placed)
            view.arrangement.by_force = layout == "force"
            view.arrangement.axis = None
            self._start(self._lay_out(LayoutJob.of(view, layout), afresh=True), int(view.shown.sum()))
            view.look(None)

    def put(self, seqs: Seqs, xy: Points) -> None:
        """In place of the layout under way."""
        view = self._view
        self._abandon()
        view.remember_places(view.places.placed)
        view.arrangement.axis = None
        self._start(self._find_communities(afresh=False))
        view.move(seqs, xy)
        view.look(None)

    def cancel(self) -> None:
        """Leaves the nodes where they are. Those that the layout had not reached go in a disc beside the rest."""
        self._abandon()
        self._place_the_rest()

    def _place_the_rest(self) -> None:
        view = self._view
        waiting = view.shown & ~view.places.placed
        placed = view.places.placed
        if waiting.any():
            disc = as_positions(1.5 * sunflower(np.arange(waiting.sum())))
            if placed.any():
                disc[:, 0] += view.places.xy[placed, 0].max() - disc[:, 0].min() + 3
            view.move(view.places.seq[waiting], disc)

    def shutdown(self) -> None:
        self._view.switched.disconnect(self._abandon)
        self._view.scene_changed.disconnect(self._supply)
        self._abandon()

    def _supply(self) -> None:
        view = self._view
        if self._task or (self._has_failed_on is view.graph and not view.awaits_layout):
            return
        if view.awaits_layout:
            self._start(self._lay_out_the_rest(), int(view.shown.sum()))
            if 2 * (view.shown & view.places.placed).sum() < view.shown.sum():
                view.look(None)
        elif lacks_communities(view):
            self._start(self._find_communities(afresh=False))
        elif view.sizing == "pagerank" and (self._ranked is not view.graph or not view.places.rank.all()):
            self._start(self._rank())

    def _start(self, job: Coroutine[Any, Any, None], laying_out: int = 0) -> None:
        self._task = asyncio.ensure_future(job)
        self.laying_out = laying_out
        self.failure = ""
        self._has_failed_on = None
        self._task.add_done_callback(self._finished)
        self.changed.emit()

    def _abandon(self) -> None:
        if self._task:
            self._task.cancel()
            self._task = None
            self.laying_out = 0
            self.changed.emit()

    def _finished(self, task: asyncio.Task[None]) -> None:
        if task is not self._task or task.cancelled():
            return
        self._task = None
        self.laying_out = 0
        try:
            task.result()
        except (InternalError, MemoryError) as error:
            self.failure = f"The layout failed: {error}"
            self._has_failed_on = self._view.graph
            self._place_the_rest()
        else:
            self._supply()
        self.changed.emit()

    async def _lay_out_the_rest(self) -> None:
        # The turn of the loop that took in a large import has been long enough.
        await asyncio.sleep(0.001)
        if self._view.awaits_layout:
            await self._lay_out(LayoutJob.of(self._view, "force", keep_placed=True), afresh=False)

    async def _lay_out(self, job: LayoutJob, *, afresh: bool) -> None:
        view = self._view
        seqs = job.part.seq
        if len(seqs) > _MOST_GLIDING:
            # Colours first: they make the unfolding picture readable.
            await self._find_communities(afresh=afresh)
            view.move(seqs, await run_in_worker(job.run, on_frame=lambda xy: view.move(seqs, xy)))
        else:
            xy = await run_in_worker(job.run)
            await self._find_communities(afresh=afresh)
            await self._glide(seqs, job.start, xy)
        if afresh:
            view.unplace(~view.shown & ~view.places.has(PINNED))
        if axis := job.axis or view.arrangement.axis:
            view.set_axis(axis)

    async def _glide(self, seqs: Seqs, start: Positions, end: Positions) -> None:
        start = np.where(np.isnan(start), 0.6 * end + 0.4 * end.mean(axis=0), start)
        began = time.monotonic()
        while (elapsed := (time.monotonic() - began) / _GLIDE_SECONDS) < 1:
            self._view.move(seqs, start + (end - start) * (1 - (1 - elapsed) ** 3))
            await asyncio.sleep(1 / 60)
        self._view.move(seqs, end)

    async def _find_communities(self, *, afresh: bool) -> None:
        view = self._view
        part = Subgraph.of(view)
        found = await run_in_worker(part.communities)
        await view.adopt_communities(part.seq, found, afresh=afresh and may_divide_afresh(view))

    async def _rank(self) -> None:
        graph = self._view.graph
        self._view.set_ranks(graph.nodes.seq, await run_in_worker(ranks, len(graph.nodes), graph.source, graph.target))
        self._ranked = graph
