"""The embedding engines of one open store. Each embeds every record, and search goes by the default one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from khive_desktop.model.errors import UnknownModel
from khive_desktop.model.steps import Author
from khive_desktop.search.embedders import Embedder
from khive_desktop.search.meaning import Meaning, chosen_model
from khive_desktop.store import vector_queue
from khive_desktop.store.store import Store


class Engine(NamedTuple):
    """`model` is a built-in model's name, a pack's embedder or a folder. Vectors of other `dims` are refused."""

    name: str
    model: str
    dims: int | None = None
    #: No setting names the model, so one that the user has chosen for the store takes its place.
    can_be_chosen: bool = False


class Engines:
    """The first that is `configured` is the default. With none, vectors are off."""

    def __init__(self, store: Store, configured: Sequence[Engine]) -> None:
        self._store = store
        self.embedders: dict[str, Embedder] = {}
        first = configured[0] if configured else None
        if first and first.can_be_chosen and (chosen := store.read_and_wait(chosen_model)):
            first = first._replace(name=chosen, model=chosen)
        self.default = Meaning(
            store, first.model if first else None, self.embedders, dims=first.dims if first else None
        )
        self.default.can_be_chosen = bool(first and first.can_be_chosen)
        self._by_name = {first.name: self.default} if first else {}
        for engine in configured[1:]:
            self._add(engine)

    def _add(self, engine: Engine) -> None:
        self._by_name[engine.name] = Meaning(self._store, engine.model, self.embedders, engine.name, engine.dims)

    def __iter__(self) -> Iterator[Meaning]:
        return iter(self._by_name.values() or [self.default])

    def settle(self) -> None:
        """Once the packs have registered their embedders, each of which is an engine too."""
        for name in self.embedders if self._by_name else ():
            if self.find(name) is None:
                self._add(Engine(name, name))
        for meaning in self:
            meaning.check_model()

    def find(self, name: str) -> Meaning | None:
        return self._by_name.get(name) or next((meaning for meaning in self if meaning.model == name), None)

    def named(self, name: str | None) -> Meaning:
        if found := self.default if name is None else self.find(name):
            return found
        raise UnknownModel(f"{name!r}; known: {', '.join(self._by_name) or 'none, as vectors are turned off'}")

    async def catch_up(self, *, afresh: bool = False) -> int:
        """Returns the most records that any engine embedded. `afresh` also drops the engines that are not here."""
        embedded = max([(await meaning.catch_up(afresh=afresh)).embedded for meaning in self])
        if afresh:
            kept = [meaning.engine for meaning in self]
            await self._store.write(Author("reindex"), lambda tx: vector_queue.keep_only(tx.db, kept))
        return embedded

    def wake(self) -> None:
        for meaning in self:
            meaning.wake()

    def close(self) -> None:
        for meaning in self:
            meaning.close()
