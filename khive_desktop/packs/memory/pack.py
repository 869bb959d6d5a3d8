import asyncio
from collections.abc import Sequence
from functools import partial

from khive_desktop.model.choices import RECALL
from khive_desktop.model.memories import MEMORY
from khive_desktop.packs.memory import feedback, recall, remember, sharing, upkeep
from khive_desktop.packs.memory.state import StatefulPack
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store.memories import counts_by_namespace
from khive_desktop.store.tables import NOTES


class MemoryPack(StatefulPack):
    name = "memory"
    requires = ("kg",)
    note_kinds = (MEMORY,)
    kind_hooks = {MEMORY: remember.MemoryHook()}  # noqa: RUF012
    consumer_kinds = (RECALL,)
    handlers = (
        remember.remember,
        recall.recall,
        feedback.feedback,
        sharing.unshared,
        sharing.share,
        upkeep.prune,
        upkeep.vacuum,
    )

    def register_embedders(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def registered_embedding_model_names(self) -> Sequence[str]:
        return list(self._runtime.embedders)

    # Note search is current and indexed without this pack: each runtime wakes its engines, and `kg` gives a provider
    # for its own backend. A backend has one index of note vectors, so only our provider matters, where `kg` is absent.

    def register_note_mutation_hook(self, runtime: Runtime) -> None:
        runtime.note_mutation_hooks.append(lambda note_id: runtime.engines.wake())

    def register_note_search_ann_provider(self, runtime: Runtime) -> None:
        # Two stores that were opened separately can both be called `main`.
        own = self._runtime
        if runtime.backend_name == own.backend_name and runtime.store is own.store:
            runtime.note_search_provider = partial(own.meaning.nearest_in_index, NOTES)

    async def warm(self) -> None:
        """Loads the memories' vectors, so that the first recall is as quick as the rest."""
        meaning, store = self._runtime.meaning, self._runtime.store
        counts = await store.read(counts_by_namespace)
        if counts and (embedder := meaning.embedder()):
            fingerprint = await asyncio.to_thread(lambda: embedder.fingerprint)
            await store.read(self.index(meaning.engine, fingerprint).refresh)
