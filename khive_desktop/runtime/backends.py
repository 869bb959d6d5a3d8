"""The open databases of one registry, each with its runtime, and which pack is placed on which."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from khive_desktop.model.errors import BootError, KhiveError
from khive_desktop.model.ontology import Ontology
from khive_desktop.runtime.pack import Pack
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.runtime.settings import MAIN, RuntimeSettings
from khive_desktop.search.engines import Engine
from khive_desktop.store.pack_schema import SchemaPlan
from khive_desktop.store.store import Store


class Placement(NamedTuple):
    backend: str = MAIN
    no_embed: bool = False


@dataclass(frozen=True)
class Layout:
    """`stores` are open and current, by their backend's name. With no `engines`, vectors are off."""

    stores: Mapping[str, Store]
    placements: Mapping[str, Placement] = field(default_factory=dict)
    engines: Sequence[Engine] = ()
    settings: RuntimeSettings = field(default_factory=RuntimeSettings)
    #: Differs between two layouts in which a request may do different things.
    description: str = ""


class Backends:
    """Making it makes the packs' tables and runs their hooks. It iterates over the runtimes, the main one first."""

    def __init__(self, layout: Layout, packs: Sequence[Pack]) -> None:
        self.description = layout.description
        self._placements = {pack.name: layout.placements.get(pack.name, Placement()) for pack in packs}
        self._owners = {kind: pack.name for pack in packs for kind in (*pack.entity_kinds, *pack.note_kinds)}
        types = [entity_type for pack in packs for entity_type in pack.entity_types]
        ontology = Ontology(
            {kind: aliases for pack in packs for kind, aliases in pack.entity_kinds.items()},
            [kind for pack in packs for kind in pack.note_kinds],
            types,
            [rule for pack in packs for rule in pack.endpoint_rules],
        )
        kind_hooks = {kind: hook for pack in packs for kind, hook in pack.kind_hooks.items()}
        self._by_name: dict[str, Runtime] = {}
        for name in dict.fromkeys([MAIN, *layout.stores]):
            placed = [placement for placement in self._placements.values() if placement.backend == name]
            self._by_name[name] = Runtime(
                layout.stores[name],
                ontology,
                kind_hooks,
                engines=() if placed and all(placement.no_embed for placement in placed) else layout.engines,
                settings=layout.settings,
                backend_name=name,
                core=self._by_name.get(MAIN),
            )
        self.main = self._by_name[MAIN]
        self._prepare_tables(packs)
        for pack in packs:
            runtime = self.of_pack(pack.name)
            runtime.followers += pack.followers
            pack.register_embedders(runtime)
            pack.register_entity_type_validator_with_types(runtime, types)
            pack.register_note_mutation_hook(runtime)
            pack.register_note_search_ann_provider(runtime)
        self._share_registrations()

    def __iter__(self) -> Iterator[Runtime]:
        return iter(self._by_name.values())

    def __len__(self) -> int:
        return len(self._by_name)

    def of_pack(self, pack: str | None) -> Runtime:
        return self._by_name[self._placements.get(pack or "", Placement()).backend]

    def of_kind(self, kind: str) -> Runtime:
        """Where new records of a canonical kind go: with the pack that declares it."""
        return self.of_pack(self._owners.get(kind))

    def _prepare_tables(self, packs: Sequence[Pack]) -> None:
        done: dict[Runtime, list[SchemaPlan]] = {runtime: [] for runtime in self}
        for pack in packs:
            if pack.schema or pack.columns:
                runtime, plan = self.of_pack(pack.name), SchemaPlan(pack.schema, pack.columns)
                try:
                    runtime.store.prepare_tables(plan, done[runtime])
                except KhiveError as error:
                    message = f"the tables of the pack {pack.name} cannot be used: {error.reason}"
                    raise BootError(message, problem="pack_schema", name=pack.name) from error
                done[runtime].append(plan)

    def _share_registrations(self) -> None:
        """Embedders and subtypes hold for every backend, wherever the pack that brought them is placed."""
        embedders = {name: embedder for runtime in self for name, embedder in runtime.embedders.items()}
        validator = next(filter(None, (runtime.entity_type_validator for runtime in self)), None)
        unembedded = [kind for kind, pack in self._owners.items() if self._placements[pack].no_embed]
        for runtime in self:
            runtime.embedders.update(embedders)
            runtime.entity_type_validator = runtime.entity_type_validator or validator
            runtime.engines.settle()
            for engine in runtime.engines:
                engine.skipped_kinds = unembedded

    def close(self) -> None:
        for runtime in self:
            runtime.engines.close()
        for runtime in self:
            runtime.store.close()
