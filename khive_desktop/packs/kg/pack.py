from collections.abc import Sequence

from khive_desktop.model.ontology import EntityType, EntityTypes
from khive_desktop.packs.kg import about, create, delete, link, merge, proposals, read, update, vocabulary, walk
from khive_desktop.runtime.pack import Pack
from khive_desktop.runtime.runtime import Runtime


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
        read.search,
        update.update,
        delete.delete,
        delete.restore,
        link.link,
        walk.neighbors,
        walk.traverse,
        merge.merge,
        proposals.propose,
        proposals.review,
        proposals.withdraw,
        read.stats,
        about.verbs,
        about.whoami,
    )

    def register_embedders(self, runtime: Runtime) -> None:
        self._embedders = runtime.embedders

    def registered_embedding_model_names(self) -> Sequence[str]:
        return list(self._embedders)

    def register_entity_type_validator_with_types(self, runtime: Runtime, types: Sequence[EntityType]) -> None:
        runtime.entity_type_validator = EntityTypes(types).resolve
