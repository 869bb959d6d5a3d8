"""Search by meaning: its model, its indexing, and the records that are alike."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from khive_desktop.gui.api.core import Core
from khive_desktop.model.records import Node, shortened
from khive_desktop.search import languages, models
from khive_desktop.search.meaning import Status, chosen_model
from khive_desktop.search.similar import similar_to
from khive_desktop.store.vector_queue import body_of

ENGLISH, MULTILINGUAL = models.ENGLISH, models.MULTILINGUAL
Model = models.Model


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
    """So that the first search for a misspelt name does not wait for it. Between pieces the window has its turn."""
    while await core.read(core.registry.runtime.search.names.learn_some_words):
        pass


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


def model_in_use(core: Core) -> Model | None:
    """If it is a built-in one."""
    return models.BUILT_IN.get(core.registry.runtime.meaning.model or "")


def models_on_offer(core: Core) -> list[Model]:
    """Where a setting names the model, that one can only be fetched."""
    if core.registry.runtime.meaning.can_be_chosen and not core.is_read_only:
        return list(models.BUILT_IN.values())
    return list(filter(None, [model_in_use(core)]))


def needs_model(core: Core) -> bool:
    """Whether the store uses a built-in model, and it is missing or does not work."""
    return bool(model_in_use(core)) and (not has_model(core) or status(core).failure is not None)


async def is_on_this_computer(model: Model) -> bool:
    return await asyncio.to_thread(lambda: models.is_whole(models.folder_in_use(model), model))


async def suggests_multilingual(core: Core) -> bool:
    """Only until the user has chosen a model."""
    is_open = model_in_use(core) == ENGLISH and MULTILINGUAL in models_on_offer(core)
    return is_open and await core.read(
        lambda reader: not chosen_model(reader) and languages.store_is_multilingual(reader)
    )


async def download_model(model: Model, report: Callable[[float], object]) -> None:
    """`report` is called on another thread, and stops the download by raising."""
    await asyncio.to_thread(models.download, models.default_folder(model), report, model)


async def copy_model(model: Model, source: Path) -> None:
    await asyncio.to_thread(models.copy, source, models.default_folder(model), model)


async def use_model(core: Core, model: Model) -> None:
    meaning = core.registry.runtime.meaning
    if not core.is_read_only:
        await meaning.choose(model)
    meaning.model_replaced()


async def alike(core: Core, node: Node, limit: int) -> list[Alike] | None:
    """Nearest first, or None while `node` waits to be indexed."""
    found = await core.read(partial(similar_to, meaning=core.registry.runtime.meaning, node=node, limit=limit))
    if found is None:
        return None
    return [Alike(each.node, each.node.name or shortened(body_of(each.node), 120), each.similarity) for each in found]
