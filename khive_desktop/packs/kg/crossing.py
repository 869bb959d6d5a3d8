"""Edges between two backends. One is kept with its source, and names the other in `target_backend`."""

from dataclasses import replace
from functools import partial

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.own_words import Vocabulary
from khive_desktop.model.records import Edge, Endpoint, Entity, is_live
from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.substrate import foreign_seq
from khive_desktop.model.values import Json
from khive_desktop.packs.kg.delete import remove_edges
from khive_desktop.packs.kg.link import Foreign, LinkParams, write_links
from khive_desktop.packs.kg.locating import Place, locate
from khive_desktop.packs.kg.walk import NeighborsParams, Walker, neighbor_row
from khive_desktop.runtime.pack import Call
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store.reader import ENDPOINT_TABLES, Reader
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import read_vocabulary

_ENDS = ("source_id", "target_id")


def _home(spec: Json, found: dict[str, Place], words: Vocabulary) -> Runtime:
    ends = [found[spec[end]] for end in _ENDS]
    meant = words.meant(str(spec.get("relation")))
    if meant and RELATIONS[meant.base].symmetric:
        return min(ends, key=lambda end: end.record.id).runtime
    return ends[bool(meant and meant.is_inverse)].runtime


async def link_across(call: Call, params: LinkParams) -> Json:
    """What is malformed or missing is left for the verb itself to refuse."""
    given = [params.given()] if params.links is None else params.links
    specs = [spec for spec in given if isinstance(spec, dict) and all(isinstance(spec.get(end), str) for end in _ENDS)]
    found = await locate(call, (spec[end] for spec in specs for end in _ENDS))
    words = await call.read(read_vocabulary)
    homes = list(dict.fromkeys(_home(spec, found, words) for spec in specs if all(spec[end] in found for end in _ENDS)))
    if len(homes) > 1:
        names = " and ".join(home.backend_name for home in homes)
        raise InvalidInput(f"these links belong to the backends {names}; make one call for each", field="links")
    home = homes[0] if homes else call.runtime
    foreign = {
        reference: Foreign(runtime.backend_name, record)
        for reference, (runtime, record) in found.items()
        if runtime is not home and isinstance(record, Endpoint)
    }
    return await write_links(replace(call, placed_on=home), params, foreign)


async def neighbors_across(call: Call, params: NeighborsParams) -> list[Json]:
    found = await locate(call, [params.node_id])
    home = found[params.node_id].runtime if found else call.runtime

    def walker(reader: Reader) -> Walker:
        return Walker(reader, call, params.direction, params.relations, params.min_weight)

    def at_home(reader: Reader) -> tuple[Endpoint, list[tuple[Edge, Endpoint]], list[Edge]]:
        origin = (walk := walker(reader)).start(params.node_id)
        return origin, walk.around(origin.seq), [edge for edge in walk.edges_at(origin.seq) if edge.target_backend]

    origin, steps, leaving = await replace(call, placed_on=home).read(at_home)

    def elsewhere(reader: Reader, backend: str) -> list[tuple[Edge, Endpoint]]:
        outward = ((edge, _live(reader, edge.target_id)) for edge in leaving if edge.target_backend == backend)
        walk = walker(reader)
        return [
            *((edge, far) for edge, far in outward if far and walk.reaches(far)),
            *walk.around(foreign_seq(origin.id)),
        ]

    for runtime in call.registry.backends:
        if runtime is not home:
            steps += await runtime.store.read(partial(elsewhere, backend=runtime.backend_name))
    steps.sort(key=lambda step: -step[0].weight)
    return [neighbor_row(origin, edge, far, params) for edge, far in steps[: params.limit]]


def _live(reader: Reader, record_id: str) -> Endpoint | None:
    record = next(filter(None, (reader.with_id(table, record_id) for table in ENDPOINT_TABLES)), None)
    if isinstance(record, Entity):
        record, _ = reader.survivor(record)
    return record if record and is_live(record) else None


async def drop_edges_to(call: Call, record_id: str) -> None:
    """After a hard delete, on each backend that can be written."""
    seqs = [foreign_seq(record_id)]

    def drop(tx: Transaction) -> None:
        remove_edges(tx, tx.edges_touching(seqs))
        tx.name = "Remove the edges to a record that another backend has deleted"

    for runtime in call.registry.backends:
        if not runtime.store.read_only and await runtime.store.read(lambda reader: bool(reader.edges_touching(seqs))):
            await replace(call, placed_on=runtime).write(drop)
