"""Chooses where a run takes place. A large one gets a process: on a thread, its Python would stall the window."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from khive_desktop.analysis.worker import run_in_worker, without_collecting
from khive_desktop.packs.desktop.health.pipeline import Checker
from khive_desktop.packs.desktop.health.report import Report
from khive_desktop.runtime.registry import Registry
from khive_desktop.store import health
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.read_only import snapshot
from khive_desktop.store.reader import Reader

T = TypeVar("T")

# Up to here, a run is over before a process would have started.
_CHILD_FROM_ROWS = 5000


def checker_for(registry: Registry, **options: Any) -> Checker:
    rules = tuple(rule for pack in registry.packs for rule in pack.validation_rules)
    return Checker(registry.runtime.ontology, rules, registry.runtime.rules, **options)


def _is_portable(registry: Registry) -> bool:
    """Whether another process is sure to find the code of the rules and hooks, which is so only of our own packs."""
    return all(type(pack).__module__.startswith("khive_desktop.") for pack in registry.packs)


async def needs_a_process(registry: Registry) -> bool:
    store = registry.runtime.store
    if store.path is None or not _is_portable(registry):
        return False
    return await store.read(lambda reader: health.is_larger_than(reader, _CHILD_FROM_ROWS))


async def check_store(registry: Registry, checker: Checker) -> Report:
    """Cancelling the awaiting task ends the process."""
    store = registry.runtime.store
    if store.path and store.key and await needs_a_process(registry):
        return await run_in_worker(without_collecting, _check_file, store.path, store.key, checker)
    return await store.read(checker.check_store)


async def away_from_the_loop(registry: Registry, work: Callable[[], T]) -> T:
    """For work on files. A store in memory is the command line's, which has no window to keep alive."""
    if registry.runtime.store.path and _is_portable(registry):
        return await run_in_worker(without_collecting, work)
    return await asyncio.to_thread(work)


def _check_file(path: Path, key: StoreKey, checker: Checker) -> Report:
    with snapshot(path, key) as db:
        return checker.check_store(Reader(db))
