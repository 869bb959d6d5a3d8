"""A pack's handle on the store, the vocabulary and the hook slots."""

import logging
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, TypeVar

from khive_desktop.model.errors import InvalidInput, UnknownModel
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import Entity, quoted, to_json
from khive_desktop.model.steps import Changed
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.values import Json, check_json, check_not_blank, check_properties, new_id
from khive_desktop.runtime.attachments import Attachments, checked_attachments
from khive_desktop.runtime.hooks import KindHook
from khive_desktop.runtime.hydrator import Hydrator
from khive_desktop.runtime.identity import NamespaceToken
from khive_desktop.runtime.rules import KindRules
from khive_desktop.runtime.settings import MAIN, RuntimeSettings
from khive_desktop.runtime.touched import Touched
from khive_desktop.search.embedders import Embedder
from khive_desktop.search.engines import Engine, Engines
from khive_desktop.search.hybrid import Search
from khive_desktop.search.meaning import Meaning, Provider
from khive_desktop.store.attachments import attach
from khive_desktop.store.store import Store
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import read_vocabulary

T = TypeVar("T")

#: Writes what follows from a step's changes, as part of that step. It may run in a child process.
Follower = Callable[[Transaction, Ontology], None]

log = logging.getLogger(__name__)


def _followed(job: Callable[[Transaction], T], followers: Sequence[Follower], ontology: Ontology, tx: Transaction) -> T:
    result = job(tx)
    tx.sight = None
    for follow in followers:
        follow(tx, ontology)
    return result


class Runtime:
    """Packs fill the slots at boot, through their `register_*` hooks. An empty slot is skipped.

    It wraps a store that is open already, and neither migrates nor checks it.
    """

    def __init__(
        self,
        store: Store,
        ontology: Ontology,
        kind_hooks: Mapping[str, KindHook],
        *,
        engines: Sequence[Engine] = (),
        settings: RuntimeSettings | None = None,
        backend_name: str = MAIN,
        core: "Runtime | None" = None,
    ) -> None:
        self.store = store
        self.ontology = ontology
        self.kind_hooks = kind_hooks
        self.settings = settings or RuntimeSettings()
        self.rules = store.rules = KindRules(kind_hooks, self.settings)
        self.backend_name, self._core = backend_name, core
        self.engines = Engines(store, engines)
        self.meaning = self.engines.default
        self.embedders = self.meaning.embedders
        self.search = Search(store, self.meaning)
        self.touched = Touched()
        self.entity_type_validator: Callable[[str, str], str] | None = None
        self.note_mutation_hooks: list[Callable[[str], None]] = []
        self.followers: list[Follower] = []
        store.changed.connect(self._fire_note_hooks)
        store.changed.connect(self._embed_written)

    @property
    def note_search_provider(self) -> Provider | None:
        return self.meaning.note_provider

    @note_search_provider.setter
    def note_search_provider(self, provider: Provider | None) -> None:
        self.meaning.note_provider = provider

    def core(self) -> "Runtime":
        """The runtime of the main backend, which alone has attachments, the audit log and undo."""
        return self._core or self

    @cached_property
    def hydrator(self) -> Hydrator:
        """Reads whole blobs. All the runtimes of a store share the one of its main backend."""
        core = self.core()
        return Hydrator(self.store, self.settings.blob_hydration_bytes) if core is self else core.hydrator

    def attachments(self) -> Attachments:
        if self.core() is not self:
            raise InvalidInput(f"attachments are kept on the main backend only, and this is {self.backend_name!r}")
        return Attachments(self.store, self.settings.blob_floor_bytes)

    def followed(self, job: Callable[[Transaction], T]) -> Callable[[Transaction], T]:
        return partial(_followed, job, self.followers, self.ontology)

    def kind_hook(self, kind: str) -> KindHook:
        return self.rules.hook(kind)

    def engine(self, name: str | None = None) -> Meaning:
        return self.engines.named(name)

    def embedder(self, name: str) -> Embedder:
        engine = self.engines.find(name)
        if (embedder := engine.embedder() if engine else self.embedders.get(name)) is None:
            raise UnknownModel(name)
        return embedder

    def warm_ann_index(self) -> None:
        """Loads the vector indexes in the background, and from then on embeds whatever is written."""
        # Both may write. Without an index, a search scans the stored vectors.
        for engine in () if self.store.read_only else self.engines:
            engine.start()

    async def reindex(self) -> int:
        """Embeds all that is waiting, and returns how many records that was. It never fetches a model."""
        return await self.engines.catch_up()

    def _embed_written(self, changed: Changed) -> None:
        if changed.touches(Substrate.ENTITY, Substrate.NOTE):
            self.engines.wake()

    def _fire_note_hooks(self, changed: Changed) -> None:
        for hook in self.note_mutation_hooks:
            for note_id in changed.note_ids:
                try:
                    hook(note_id)
                except Exception:
                    log.exception("a note-mutation hook failed")

    def checked_entity_type(self, kind: str, entity_type: str | None) -> str | None:
        if entity_type is None or self.entity_type_validator is None:
            return entity_type
        return self.entity_type_validator(kind, entity_type)

    def add_entity(
        self,
        tx: Transaction,
        kind: str,
        name: str | None,
        *,
        description: str | None = None,
        entity_type: str | None = None,
        properties: Json | None = None,
        tags: Sequence[str] | None = None,
    ) -> Entity:
        kind, implied_type, own_kind = self.ontology.entity_kind_in(read_vocabulary(tx), kind)
        entity_type = self.checked_entity_type(kind, entity_type)
        if entity_type and implied_type and entity_type != implied_type:
            raise InvalidInput(f"the kind given means a {implied_type}, not a {entity_type}", field="entity_type")
        check_properties(properties)
        entity = Entity(
            tx.next_seq(ENTITIES),
            new_id(),
            tx.author.namespace,
            kind,
            check_not_blank(name, "name"),
            tx.now,
            tx.now,
            entity_type or implied_type,
            description,
            properties,
            list(tags or ()),
            own_kind=own_kind,
        )
        tx.add(entity)
        tx.log("entity_created", {"id": entity.id, "namespace": entity.namespace, "kind": kind}, target_id=entity.id)
        tx.name = f"Add {quoted(entity)}"
        return entity

    async def create_entity(self, token: NamespaceToken, kind: str, name: str, **fields: Any) -> Json:
        """For a pack's own verbs: `prepare_create` is not run. `fields`: description, entity_type, properties, tags."""
        return (await self.create_many(token, [{"kind": kind, "name": name, **fields}]))[0]

    async def create_entity_with_attachments(
        self, token: NamespaceToken, kind: str, name: str, attachments: Sequence[Json], **fields: Any
    ) -> Json:
        """As `create_entity`, on main. Each attachment is `{role, content_ref, media_type?}`, of a blob that exists."""
        self.attachments()  # Refuses any other backend.
        check_json([name, attachments, fields], "the entity")

        def run(tx: Transaction) -> Json:
            wanted = checked_attachments(tx, attachments)
            entity = self.add_entity(tx, kind, name, **fields)
            for each in wanted:
                attach(tx, entity, each.role, each.content_ref, each.media_type)
            return to_json(tx.find(entity.id, [ENTITIES]))

        return await self.store.write(token.author("create"), self.followed(run))

    async def create_many(self, token: NamespaceToken, entities: Sequence[Json]) -> list[Json]:
        """As `create_entity`, for several, in one step."""
        check_json(entities, "entities")
        job = self.followed(lambda tx: [to_json(self.add_entity(tx, **fields)) for fields in entities])
        return await self.store.write(token.author("create"), job)
