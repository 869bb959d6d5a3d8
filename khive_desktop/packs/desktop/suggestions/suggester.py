"""Answers for one open store. What it learns stays in memory, and long work goes to a child process."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakKeyDictionary

from khive_desktop.analysis.worker import run_in_worker, without_collecting
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Entity
from khive_desktop.packs.desktop.suggestions.citations import Citations, match_pdfs, still_open
from khive_desktop.packs.desktop.suggestions.suggestion import Suggestion
from khive_desktop.store import suggestions
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.read_only import snapshot
from khive_desktop.store.reader import Reader
from khive_desktop.store.store import Store

if TYPE_CHECKING:
    from khive_desktop.packs.desktop.suggestions.learnt import Learnt

T = TypeVar("T")

MOST_ENTITIES = 100_000
# Below these, starting a process takes longer than the work.
_FEW_RECORDS, _FEW_CHARACTERS, _FEW_PDFS = 500, 100_000, 10


class _Kept:
    def __init__(self, namespace: str) -> None:
        self.learnt: Learnt | None = None
        self.learning = asyncio.Lock()
        self.citations = Citations(namespace)


_kept: WeakKeyDictionary[Store, dict[str, _Kept]] = WeakKeyDictionary()


def _on_file(path: Path, key: StoreKey, job: Callable[[Reader], T]) -> T:
    with snapshot(path, key) as db:
        return job(Reader(db))


def _learn(reader: Reader, namespace: str) -> "Learnt":
    # Imported late, here and below, so that neither starting the program nor its window waits for scipy.
    from khive_desktop.packs.desktop.suggestions.learnt import Learnt

    return Learnt(reader, namespace)


def _for_every_record(reader: Reader, namespace: str, limit: int) -> list[Suggestion]:
    from khive_desktop.packs.desktop.suggestions.learnt import survey

    return survey(reader, namespace, limit, 0)[1]


def best_first(found: Iterable[Suggestion], per_record: int | None = None) -> list[Suggestion]:
    """Of two between the same ends, the better."""
    kept: dict[tuple[int, int], Suggestion] = {}
    counts = Counter[int]()
    for each in sorted(found, key=lambda each: (-each.score, each.source, each.target)):
        if (each.source, each.target) not in kept and counts[each.source] != per_record:
            kept[each.source, each.target] = each
            counts[each.source] += 1
    return list(kept.values())


class Suggester:
    def __init__(self, store: Store, namespace: str) -> None:
        self._store = store
        self._namespace = namespace
        self._kept = _kept.setdefault(store, {}).setdefault(namespace, _Kept(namespace))

    @property
    def has_learnt(self) -> bool:
        return self._kept.learnt is not None

    async def of_record(self, entity: Entity, limit: int, least: float = 0) -> list[Suggestion]:
        links = await self._ask(lambda learnt, reader: learnt.of_record(reader, entity.seq, limit, least))
        return best_first([*await self.citations(entity.seq), *links], limit)

    async def of_every_record(self, limit: int) -> list[Suggestion]:
        links = await self._learning(partial(_for_every_record, namespace=self._namespace, limit=limit))
        return best_first([*await self.citations(), *links], limit)

    async def best_links(self) -> list[Suggestion]:
        return await self._ask(lambda learnt, reader: learnt.best(reader))

    async def citations(self, source: int | None = None) -> list[Suggestion]:
        kept = self._kept.citations
        pdfs = [pdf for pdf in await self._store.read(kept.pdfs) if source in (None, pdf[0])]
        found = kept.found
        if unread := {ref for _, ref in pdfs} - found.keys():
            job = partial(match_pdfs, namespace=self._namespace, content_refs=unread)
            found |= await self._run(job, is_long=len(unread) > _FEW_PDFS)
        return await self._store.read(partial(still_open, pdfs=pdfs, found=found)) if pdfs else []

    async def learn_again_if_worn(self) -> None:
        """Meanwhile, what was learnt before still answers."""
        if (learnt := self._kept.learnt) and learnt.is_worn:
            await self._replace(learnt)

    async def _ask(self, question: Callable[["Learnt", Reader], list[Suggestion] | None]) -> list[Suggestion]:
        while True:
            learnt = self._kept.learnt
            if learnt and (answer := await self._store.read(partial(question, learnt))) is not None:
                return answer
            await self._replace(learnt)

    async def _replace(self, outdated: "Learnt | None") -> None:
        async with self._kept.learning:
            if self._kept.learnt is outdated:
                self._kept.learnt = await self._learning(partial(_learn, namespace=self._namespace))

    async def _learning(self, job: Callable[[Reader], T]) -> T:
        def is_long(reader: Reader) -> bool:
            if (count := suggestions.count_entities(reader, self._namespace)) > MOST_ENTITIES:
                raise InvalidInput(f"links are suggested among at most {MOST_ENTITIES:,} entities, not {count:,}")
            return not suggestions.is_small(reader, _FEW_RECORDS, _FEW_CHARACTERS)

        return await self._run(job, is_long=await self._store.read(is_long))

    async def _run(self, job: Callable[[Reader], T], *, is_long: bool) -> T:
        store = self._store
        if is_long and store.path and store.key:
            return await run_in_worker(without_collecting, _on_file, store.path, store.key, job)
        return await store.read(job)
