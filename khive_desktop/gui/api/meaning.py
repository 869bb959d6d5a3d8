"""Search by meaning: its model, its indexing, and the records that are alike."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from khive_desktop.gui.api.core import Core
from khive_desktop.model.records import Node, shortened
from khive_desktop.search import models
from khive_desktop.search.meaning import Status
from khive_desktop.search.similar import similar_to
from khive_desktop.store.vector_queue import body_of

MODEL_SOURCE = models.REPOSITORY
MODEL_MEGABYTES = models.MEGABYTES


class Alike(NamedTuple):
    node: Node
    title: str
    similarity: float


def start_indexing(core: Core, on_progress: Callable[[], object]) -> None:
    runtime = core.registry.runtime
    runtime.meaning.status_changed.connect(on_progress)
    runtime.warm_ann_index()


def stop_indexing(core: Core) -> None:
    core.registry.runtime.engines.close()


async def learn_names(core: Core) -> None:
    """So that the first search for a misspelt name does not wait for it."""
    await core.read(core.registry.runtime.search.names.learn_words)


def status(core: Core) -> Status:
    return core.registry.runtime.meaning.status


def is_paused(core: Core) -> bool:
    return core.registry.runtime.meaning.is_paused


def pause(core: Core) -> None:
    core.registry.runtime.meaning.pause()


def resume(core: Core) -> None:
    core.registry.runtime.meaning.resume()


def is_turned_on(core: Core) -> bool:
    return bool(core.registry.runtime.meaning.model)


def has_model(core: Core) -> bool:
    return core.registry.runtime.meaning.embedder() is not None


def needs_default_model(core: Core) -> bool:
    """Whether the store uses that model, and it is missing or does not work."""
    meaning = core.registry.runtime.meaning
    return meaning.model == models.DEFAULT and (not has_model(core) or meaning.status.failure is not None)


async def download_model(core: Core, report: Callable[[float], object]) -> None:
    """`report` is called on another thread, and stops the download by raising."""
    await asyncio.to_thread(models.download, models.default_folder(), report)
    core.registry.runtime.meaning.model_replaced()


async def copy_model(core: Core, source: Path) -> None:
    await asyncio.to_thread(models.copy, source, models.default_folder())
    core.registry.runtime.meaning.model_replaced()


async def alike(core: Core, node: Node, limit: int) -> list[Alike] | None:
    """Nearest first, or None while `node` waits to be indexed."""
    found = await core.read(partial(similar_to, meaning=core.registry.runtime.meaning, node=node, limit=limit))
    if found is None:
        return None
    return [Alike(each.node, each.node.name or shortened(body_of(each.node), 120), each.similarity) for each in found]
