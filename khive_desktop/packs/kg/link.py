"""The `link` verb: one edge, or many."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any, NamedTuple, Protocol, TypeVar

from pydantic import Field

from khive_desktop.model.errors import REFUSALS, Conflict, InvalidInput, KhiveError, NotFound
from khive_desktop.model.ontology import refuse_self_loop
from khive_desktop.model.own_words import Vocabulary
from khive_desktop.model.records import Edge, Endpoint, Entity, counted, is_live, quoted, to_json
from khive_desktop.model.relations import IMPLIED_DEPENDENCY_KINDS, RELATIONS, check_metadata
from khive_desktop.model.substrate import foreign_seq
from khive_desktop.model.values import Json
from khive_desktop.packs.kg.kinds import refuse_foreign
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Fraction, Params
from khive_desktop.runtime.rules import check_rules, edge_written
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store.reader import ENDPOINT_TABLES
from khive_desktop.store.tables import EDGES
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import read_vocabulary

MAX_BULK = 1000


class LinkSpec(Params):
    source_id: str | None = None
    """The record at which the edge starts."""
    target_id: str | None = None
    """The record at which it ends."""
    relation: str | None = None
    """One of the 20 relations, an own one or its inverse, legal for these two ends."""
    weight: Fraction = 1.0
    """Confidence, from 0 to 1."""
    metadata: Json | None = None
    """Any object. `labels`, a list of strings, is what the canvas shows."""
    dependency_kind: str | None = None
    """For `depends_on`: build, runtime, data, artifact, tooling or normative."""
    resurrect: bool = False
    """Brings back a deleted edge between the same ends."""


class LinkParams(LinkSpec):
    links: list[Any] | None = Field(None, max_length=MAX_BULK)
    """Up to 1000 links, each with the arguments above, in place of a single one."""
    atomic: bool = True
    """With `links`: all or nothing."""
    verbose: bool = False
    """With `links`: also return the edges."""


class Link(NamedTuple):
    """A link that has passed the endpoint contract. Its ends are in the caller's order, unless they gave an inverse."""

    source: Endpoint
    target: Endpoint
    relation: str
    weight: float = 1.0
    metadata: Json | None = None
    resurrect: bool = False
    hint: str | None = None
    target_backend: str | None = None
    own_relation: str | None = None


class Foreign(NamedTuple):
    """An end that another backend holds."""

    backend: str
    record: Endpoint


class Joinable(Protocol):
    """All that an edge holds of an end."""

    @property
    def seq(self) -> int: ...

    @property
    def id(self) -> str: ...


J = TypeVar("J", bound=Joinable)


def stored_order(relation: str, source: J, target: J) -> tuple[J, J]:
    return (target, source) if RELATIONS[relation].symmetric and target.id < source.id else (source, target)


def between(edge: Edge, source: Joinable, target: Joinable) -> Edge:
    source, target = stored_order(edge.relation, source, target)
    return edge._replace(source_seq=source.seq, target_seq=target.seq, source_id=source.id, target_id=target.id)


def new_edge(tx: Transaction, link: Link) -> Edge:
    """The edge for a link, not yet stored."""
    edge = edge_joining(tx, link.source, link.target, link.relation, link.own_relation, link.weight, link.metadata)
    return edge._replace(target_backend=link.target_backend) if link.target_backend else edge


def edge_joining(
    tx: Transaction,
    source: Joinable,
    target: Joinable,
    relation: str,
    own_relation: str | None = None,
    weight: float = 1.0,
    metadata: Json | None = None,
) -> Edge:
    source, target = stored_order(relation, source, target)
    return Edge(
        tx.next_seq(EDGES),
        next(tx.new_ids),
        tx.author.namespace,
        source.seq,
        target.seq,
        source.id,
        target.id,
        relation,
        tx.now,
        tx.now,
        weight,
        metadata,
        own_relation=own_relation,
    )


def _end(tx: Transaction, reference: str, foreign: Foreign | None) -> Endpoint:
    if foreign is None:
        return tx.find_live(reference, ENDPOINT_TABLES)
    if not is_live(foreign.record):
        raise NotFound(f"{reference} has been deleted")
    return foreign.record._replace(seq=foreign_seq(foreign.record.id))


def checked_link(
    tx: Transaction,
    runtime: Runtime,
    spec: LinkSpec,
    foreign: Mapping[str, Foreign] = {},
    words: Vocabulary | None = None,
) -> Link:
    if spec.source_id is None or spec.target_id is None or spec.relation is None:
        missing = next(name for name in ("source_id", "target_id", "relation") if getattr(spec, name) is None)
        raise InvalidInput(f"{missing} is required", field=missing)
    relation, own, is_inverse, _ = (words or read_vocabulary(tx)).parse_relation(spec.relation)
    if own is None:
        refuse_self_loop(spec.source_id, spec.target_id)
    source, target = (_end(tx, end, foreign.get(end)) for end in (spec.source_id, spec.target_id))
    if is_inverse:
        source, target = target, source
    runtime.ontology.check_ends(relation, source, target, own)
    metadata, hint = spec.metadata, None
    if "dependency_kind" not in (metadata or {}):
        dependency_kind = spec.dependency_kind
        if (
            dependency_kind is None
            and relation == "depends_on"
            and isinstance(source, Entity)
            and isinstance(target, Entity)
        ):
            dependency_kind = IMPLIED_DEPENDENCY_KINDS.get((source.kind, target.kind))
            hint = dependency_kind and f"dependency_kind was filled in as {dependency_kind!r}"
        if dependency_kind is not None:
            metadata = (metadata or {}) | {"dependency_kind": dependency_kind}
    check_metadata(relation, metadata)
    far = foreign.get(spec.target_id) or foreign.get(spec.source_id)
    return Link(
        source, target, relation, spec.weight, metadata, spec.resurrect, hint, far.backend if far else None, own
    )


def write_link(tx: Transaction, link: Link) -> Json:
    source, target = stored_order(link.relation, link.source, link.target)
    found = tx.edge_at(tx.author.namespace, source.seq, target.seq, link.relation, link.own_relation)
    if found is None:
        edge, mutation = tx.add(new_edge(tx, link)), "created"
    elif found.deleted_at is not None and not link.resurrect:
        message = f"the edge {found.id} between these ends is deleted; pass resurrect=true to bring it back"
        raise Conflict(message, reason="edge_deleted", edge_id=found.id)
    else:
        edge = tx.save(found, found._replace(weight=link.weight, metadata=link.metadata, deleted_at=None))
        mutation = "updated" if found.deleted_at is None else "resurrected"
    edge_written(tx, edge, found)
    reply = to_json(edge) | {"source_id": link.source.id, "target_id": link.target.id, "mutation": mutation}
    logged = {name: reply[name] for name in ("id", "namespace", "source_id", "target_id", "relation", "mutation")}
    logged |= {"own_relation": link.own_relation} if link.own_relation else {}
    tx.log("edge_updated" if mutation == "updated" else "link_created", logged, target_id=edge.id)
    other = "itself" if source.seq == target.seq else quoted(link.target)
    tx.name = f"Link {quoted(link.source)} to {other}"
    return reply | ({"hint": link.hint} if link.hint else {})


def link_one(tx: Transaction, runtime: Runtime, spec: LinkSpec, foreign: Mapping[str, Foreign] = {}) -> Json:
    link = checked_link(tx, runtime, spec, foreign)
    with tx.savepoint():
        return write_link(tx, link)


def at_index(error: KhiveError, listing: str, index: int) -> KhiveError:
    """The same error, saying which member of a bulk call caused it."""
    return type(error)(f"{listing}[{index}]: {error.reason}", **(error.details | {"index": index}))


def _link_many(
    tx: Transaction, runtime: Runtime, params: LinkParams, entries: list[Any], foreign: Mapping[str, Foreign]
) -> Json:
    errors: list[Json] = []
    distinct: dict[tuple[int, int, str, str | None], tuple[int, Link]] = {}
    words = read_vocabulary(tx)
    edges: list[Json] = []

    def fail(index: int, error: KhiveError) -> None:
        if params.atomic:
            raise at_index(error, "links", index) from error
        errors.append({"index": index, "error": str(error)})

    for index, entry in enumerate(entries):
        try:
            link = checked_link(tx, runtime, LinkSpec.parse(entry), foreign, words)
        except REFUSALS as error:
            fail(index, error)
            continue
        first, second = link.source.seq, link.target.seq
        if second < first and words.is_symmetric(link.relation, link.own_relation):
            first, second = second, first
        link = link._replace(resurrect=link.resurrect or params.resurrect)
        distinct.setdefault((first, second, link.relation, link.own_relation), (index, link))
    for index, link in distinct.values():
        try:
            with nullcontext() if params.atomic else tx.savepoint(), tx.part():
                edge = write_link(tx, link)
            edges.append(edge)
        except REFUSALS as error:
            fail(index, error)
    check_rules(tx, as_one=True)
    tx.name = f"Link {counted(len(edges), 'pair')}"
    reply: Json = {"attempted": len(entries)}
    reply |= {name: sum(edge["mutation"] == name for edge in edges) for name in ("created", "updated", "resurrected")}
    reply |= {"skipped": len(entries) - len(edges) - len(errors), "failed": len(errors)}
    if not params.atomic:
        reply["errors"] = sorted(errors, key=lambda error: error["index"])
    return reply | ({"edges": edges} if params.verbose else {})


@verb("link", "Commissive")
async def link(call: Call, params: LinkParams) -> Json:
    """Joins two records by a typed edge. If the edge exists, its weight and metadata are replaced."""
    return await write_links(call, params, {})


async def write_links(call: Call, params: LinkParams, foreign: Mapping[str, Foreign]) -> Json:
    if (entries := params.links) is None:
        return await call.write(lambda tx: link_one(tx, call.runtime, params, foreign))
    refuse_foreign(params.named(), ("links", "atomic", "verbose", "resurrect"), "a bulk link")
    return await call.write(lambda tx: _link_many(tx, call.runtime, params, entries, foreign))
