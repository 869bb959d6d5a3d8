from collections.abc import Sequence
from functools import partial
from typing import Any

from khive_desktop.model.ontology import EntityType, EntityTypes
from khive_desktop.model.values import Json
from khive_desktop.packs.kg import (
    about,
    attach,
    context,
    create,
    delete,
    link,
    merge,
    proposals,
    query,
    read,
    resolve,
    searching,
    streams,
    update,
    vocabulary,
    walk,
)
from khive_desktop.packs.kg.coordinator import coordinate
from khive_desktop.runtime.identity import NamespaceToken
from khive_desktop.runtime.pack import Call, Pack
from khive_desktop.runtime.registry import Registry
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store.tables import NOTES


class KgPack(Pack):
    name = "kg"
    entity_kinds = vocabulary.ENTITY_KINDS
    note_kinds = vocabulary.NOTE_KINDS
    entity_types = vocabulary.ENTITY_TYPES
    endpoint_rules = vocabulary.ENDPOINT_RULES
    handlers = (
        create.create,
        read.get,
        read.list_records,
        searching.search,
        update.update,
        delete.delete,
        delete.restore,
        attach.attach,
        link.link,
        walk.neighbors,
        walk.traverse,
        context.context,
        resolve.resolve,
        query.query,
        merge.merge,
        proposals.propose,
        proposals.review,
        proposals.withdraw,
        streams.append,
        streams.read,
        streams.stat,
        streams.batch,
        read.stats,
        about.verbs,
        about.whoami,
    )

    async def dispatch(self, verb: str, params: Json, registry: Registry, token: NamespaceToken) -> Any:
        if len(registry.backends) > 1:
            handler = next(handler for handler in self.handlers if handler.name == verb)
            result = await coordinate(handler, Call(verb, registry, token, registry.runtime_of(self.name)), params)
        else:
            result = await super().dispatch(verb, params, registry, token)
        registry.runtime.touched.note(token, verb, result)
        return result

    def register_note_search_ann_provider(self, runtime: Runtime) -> None:
        runtime.note_search_provider = partial(runtime.meaning.nearest_in_index, NOTES)

    def register_embedders(self, runtime: Runtime) -> None:
        self._embedders = runtime.embedders

    def registered_embedding_model_names(self) -> Sequence[str]:
        return list(self._embedders)

    def register_entity_type_validator_with_types(self, runtime: Runtime, types: Sequence[EntityType]) -> None:
        runtime.entity_type_validator = EntityTypes(types).resolve
