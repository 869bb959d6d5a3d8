"""Search by meaning with one engine: its model, and the background work that it needs."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from psygnal import Signal

from khive_desktop.model.errors import Cancelled, InvalidInput, KhiveError, Unconfigured, UnknownModel
from khive_desktop.model.records import Node
from khive_desktop.model.steps import Author
from khive_desktop.search import models
from khive_desktop.search.embedders import Embedder
from khive_desktop.search.hits import Near
from khive_desktop.store import vector_queue
from khive_desktop.store.listing import Filter
from khive_desktop.store.preferences import read_preference, write_preference
from khive_desktop.store.reader import Reader
from khive_desktop.store.store import Store
from khive_desktop.store.tables import NOTES, Table

if TYPE_CHECKING:
    from khive_desktop.search.indexer import Indexer, Tally
    from khive_desktop.store.vectors import Vectors

log = logging.getLogger(__name__)

Provider = Callable[[Reader, "Vectors", Filter, int], list[Near]]

# A page that is being typed saves itself often, and each save would be embedded whole.
_SETTLE_SECONDS = 0.3
_CHOICE = "embedding model"


class Status(NamedTuple):
    """Of the work under way, or else of the last."""

    embedded: int = 0
    waiting: int = 0
    is_working: bool = False
    failure: KhiveError | None = None
    #: Of those that wait, how many have their first passage.
    begun: int = 0

    @property
    def fraction(self) -> float:
        return (self.embedded + self.begun / 2) / (self.embedded + self.waiting) if self.waiting else 1.0


def chosen_model(reader: Reader) -> str | None:
    """The built-in model that the user has chosen for this store, if any."""
    name = read_preference(reader, _CHOICE)
    return str(name) if name in models.BUILT_IN else None


class Meaning:
    """`model` names the embedder whose vectors the store keeps under `engine`; with None, vectors are off."""

    #: On the event loop.
    status_changed = Signal()

    def __init__(
        self,
        store: Store,
        model: str | None,
        embedders: dict[str, Embedder],
        engine: str = vector_queue.DEFAULT_ENGINE,
        dims: int | None = None,
    ) -> None:
        self._store, self.model, self.embedders, self.engine, self._dims = store, model, embedders, engine, dims
        #: Records of these kinds stay in the queue, and get no vectors.
        self.skipped_kinds: Sequence[str] = ()
        #: Whether the store says which model it is, since no setting does.
        self.can_be_chosen = False
        self.note_provider: Provider | None = None
        self.status, self.is_paused = Status(), False
        self.indexer: Indexer | None = None
        self._follower: asyncio.Task[None] | None = None
        self._is_closed = False
        self._woken, self._one_at_a_time = asyncio.Event(), asyncio.Lock()

    def embedder(self) -> Embedder | None:
        """None while the model's files are not on this machine. They may come at any time, from any program."""
        if self.model and self.model not in self.embedders and (found := models.find(self.model)):
            self.embedders[self.model] = found
            self.wake()
        return self.embedders.get(self.model) if self.model else None

    def check_model(self) -> None:
        if self.embedder() is None and self.model not in (None, *models.BUILT_IN):
            known = ", ".join(dict.fromkeys([*models.BUILT_IN, *self.embedders]))
            raise UnknownModel(f"{self.model!r} is no folder with tokenizer.json and model.onnx, nor one of: {known}")

    def model_replaced(self) -> None:
        """For after its files have been written anew."""
        if self.model in models.BUILT_IN:
            self.embedders.pop(self.model, None)
        self.resume()

    async def choose(self, model: models.Model) -> None:
        """For every program that opens the store. If it is another, all is embedded again."""
        if self.can_be_chosen:
            await self._store.write(Author("preference"), lambda tx: write_preference(tx, _CHOICE, model.name))
            await self._follow_choice()
        elif model.name != self.model:
            raise InvalidInput("KHIVE_EMBEDDING_MODEL or the config file names the model; change it there")

    async def _follow_choice(self) -> None:
        if self.can_be_chosen:
            self.model = await self._store.read(chosen_model) or models.DEFAULT

    def nearest(self, reader: Reader, table: Table[Node], vector: Vectors, where: Filter, limit: int) -> list[Near]:
        from khive_desktop.search.vector_index import scanned

        if table is not NOTES or self.engine != vector_queue.DEFAULT_ENGINE:
            return self.nearest_in_index(table, reader, vector, where, limit)
        if self.note_provider:
            return self.note_provider(reader, vector, where, limit)
        return scanned(reader, table, vector, where, limit)

    def nearest_in_index(
        self, table: Table[Node], reader: Reader, vector: Vectors, where: Filter, limit: int
    ) -> list[Near]:
        """Until the indexes have been warmed, it scans."""
        from khive_desktop.search.vector_index import scanned

        if (indexer := self.indexer) and self.has_vectors_of(reader, indexer.fingerprint):
            return indexer.indexes[table.name].nearest(reader, vector, where, limit)
        return scanned(reader, table, vector, where, limit, self.engine)

    def has_vectors_of(self, reader: Reader, fingerprint: str) -> bool:
        """Whether a query that this model has embedded can be compared with what is stored."""
        return vector_queue.model_of(reader.db, self.engine) == fingerprint

    async def catch_up(self, *, afresh: bool = False) -> Tally:
        """Embeds all that is waiting, or with `afresh` everything, and brings the indexes up to date."""
        async with self._one_at_a_time:
            await self._follow_choice()
            if (embedder := self.embedder()) is None:
                cure = "fetch it with 'khive-desktop reindex'" if self.model else "vectors are turned off"
                raise Unconfigured(f"there is no embedding model; {cure}")
            failure = None
            self._tell(self.status._replace(embedded=0, begun=0, is_working=True))
            try:
                return await self._catch_up(embedder, afresh)
            except KhiveError as error:
                failure = None if isinstance(error, Cancelled) else error
                raise
            finally:
                self._tell(self.status._replace(is_working=False, failure=failure))

    async def _catch_up(self, embedder: Embedder, afresh: bool) -> Tally:
        from khive_desktop.search.indexer import Indexer

        if afresh or self.indexer is None or self.indexer.embedder is not embedder:
            self.indexer = None
            self.indexer = await Indexer.started(self._store, embedder, self.engine, self._dims, afresh=afresh)
        self.indexer.skipped_kinds = self.skipped_kinds
        model = self.model
        return await self.indexer.catch_up(
            lambda tally: self._tell(Status(tally.embedded, tally.waiting, is_working=True, begun=tally.begun)),
            lambda: self.is_paused or self._is_closed or self.model != model,
        )

    def _tell(self, status: Status) -> None:
        self.status = status
        if not self._is_closed:
            self.status_changed.emit()

    def start(self) -> None:
        """From now on, catches up in the background after each `wake`."""
        if self._follower is None or self._follower.done():
            self._woken = asyncio.Event()
            self._follower = asyncio.ensure_future(self._follow())

    async def _follow(self) -> None:
        while not self._is_closed:
            self._woken.clear()
            try:
                await self._follow_choice()
                if self.embedder():
                    await self.catch_up()
            except KhiveError as error:
                log.info("embedding stopped: %s", error)
            await self._woken.wait()
            await asyncio.sleep(_SETTLE_SECONDS)

    def wake(self) -> None:
        self._woken.set()

    def pause(self) -> None:
        self.is_paused = True

    def resume(self) -> None:
        """After a failure it starts from the beginning, and so takes the store back from another model."""
        if self.status.failure:
            self.indexer, self.status = None, Status()
        self.is_paused = False
        self.wake()

    def close(self) -> None:
        """May be called from any thread."""
        self._is_closed = True
        if self._follower:
            # Its loop may have closed already.
            with suppress(RuntimeError):
                self._follower.get_loop().call_soon_threadsafe(self._follower.cancel)
