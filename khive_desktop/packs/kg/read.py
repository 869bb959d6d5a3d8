"""The verbs that read records: `get`, `list` and `stats`."""

from collections.abc import Sequence
from typing import Any

from khive_desktop.model.errors import InvalidInput, NotFound
from khive_desktop.model.records import ACCEPTED_WITH_EDITS, Edge, Entity, Node, Proposal, Record, is_live, to_json
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.unshared import is_unshared
from khive_desktop.model.values import Json, full_id, id_prefix
from khive_desktop.packs.kg.attach import described, hydrate
from khive_desktop.packs.kg.kinds import ADDRESSABLE, Kind, kind_asked, refuse_foreign
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Count, Fraction, FullId, Params
from khive_desktop.store import attachments, listing, screening
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import ENDPOINT_TABLES, Reader
from khive_desktop.store.tables import EDGES, ENTITIES, EVENTS, NOTES, Table, table_of
from khive_desktop.store.vocabulary import read_vocabulary

_PAGE_CAPS = {
    Substrate.ENTITY: 500,
    Substrate.NOTE: 200,
    Substrate.EDGE: 1000,
    Substrate.EVENT: 1000,
    Substrate.PROPOSAL: 500,
}
_LIST_FILTERS = {
    Substrate.ENTITY: ("after", "entity_kind", "entity_type", "tags"),
    Substrate.NOTE: ("after", "note_kind", "tags"),
    Substrate.EDGE: ("after", "source_id", "target_id", "relations", "min_weight", "max_weight"),
    Substrate.EVENT: (
        *("verb", "verbs", "outcome", "actor", "substrate", "event_kind", "event_kinds"),
        *("since", "until", "session_id", "observed"),
    ),
    Substrate.PROPOSAL: ("status", "proposer", "actor"),
}
_STATUSES = ("open", "changes_requested", "approved", "applying", "applied", "rejected", "withdrawn")


class GetParams(Params):
    id: str
    """A UUID, 8 or more of its first digits, or an entity's exact name."""
    include_deleted: bool = False
    """Also finds a deleted or merged record, by its full UUID. It does nothing for an untrusted agent."""
    hydrate: list[str] | None = None
    """Roles of attachments whose bytes to include."""


def _get(reader: Reader, params: GetParams) -> Json:
    if params.include_deleted and not full_id(params.id):
        raise InvalidInput("include_deleted needs a full UUID", field="id")
    with_deleted = params.include_deleted and not screening.is_kept_from_trash(reader)
    record: Record | None = reader.find(params.id, ADDRESSABLE, by_name=True)
    extra: Json = {}
    if isinstance(record, Entity) and record.merged_into and not with_deleted:
        record, extra["redirected_from"] = reader.survivor(record)
    if record is None or not (is_live(record) or with_deleted):
        raise NotFound(f"{params.id} has been deleted")
    if attached := attachments.by_role(reader, record.seq):
        extra["attachments"] = {role: described(row) for role, row in attached.items()}
    if isinstance(record, Edge):
        ties = {tie.source_seq: tie for tie in reader.edges_touching([record.seq]) if is_live(tie)}
        notes = [note for note in reader.records(NOTES, ties) if is_live(note) and not is_unshared(note.namespace)]
        extra["annotations"] = [to_json(note) | {"annotation_edge_id": ties[note.seq].id} for note in notes]
    return to_json(screening.screened(reader, record)) | extra | _accepted_as(reader, record)


def _accepted_as(reader: Reader, record: Record) -> Json:
    """For a proposal that the owner edited, the one that was applied in its place."""
    if not (isinstance(record, Proposal) and record.last_decision == ACCEPTED_WITH_EDITS):
        return {}
    review = reader.first(EVENTS, "WHERE aggregate_id = ? AND kind = 'proposal_reviewed' ORDER BY seq DESC", record.id)
    return {"accepted_as_id": review.payload.get("accepted_as_id")} if review else {}


@verb("get", "Assertive")
async def get(call: Call, params: GetParams) -> Json:
    """Returns an entity, note, edge, event or proposal. The id of a merged entity leads to its survivor."""
    if call.runtime.store.has_queued(params.id):
        await call.runtime.store.flush_events()
    record = await call.read(lambda reader: _get(reader, params))
    if params.hydrate:
        await hydrate(call, record.get("attachments", {}), params.hydrate)
    return record


class NodeFilters(Params):
    kind: str
    """A substrate, such as `entity` or `note`, or one specific kind, built in or own."""
    entity_kind: str | None = None
    """Entities of this kind."""
    entity_type: str | None = None
    """Entities of this subtype."""
    note_kind: str | None = None
    """Notes of this kind."""
    tags: list[str] | None = None
    """Entities or notes with any of these tags, ignoring case."""


def visible(call: Call) -> Filter:
    return Filter().among("namespace", call.token.visible_namespaces)


def node_filter(call: Call, kind: Kind, params: NodeFilters) -> tuple[Table[Node], Filter]:
    table: Table[Node] = ENTITIES if kind.substrate == Substrate.ENTITY else NOTES
    entity_type = params.entity_type
    if params.entity_type:
        ontology = call.runtime.ontology
        kinds = [kind.specific] if kind.specific else ontology.entity_kinds
        entity_type = next(filter(None, (ontology.types.find(k, params.entity_type) for k in kinds)), entity_type)
    where = visible(call).live().equal("kind", kind.specific)
    where.of_own_kind(kind.own, None if entity_type else kind.implied_type)
    return table, where.of_type(entity_type).tagged(table, params.tags)


class ListParams(NodeFilters):
    limit: Count | None = None
    """Rows a page: 20, or 50 for proposals."""
    offset: Count | None = None
    """Rows to pass over."""
    after: str | None = None
    """Walks entities, notes or edges oldest first: "" to start, then each page's `next_after`."""
    source_id: str | None = None
    """Edges from this record."""
    target_id: str | None = None
    """Edges to this record."""
    relations: list[str] | None = None
    """Edges with any of these relations."""
    min_weight: Fraction | None = None
    """Edges at least this heavy."""
    max_weight: Fraction | None = None
    """Edges at most this heavy."""
    verb: str | None = None
    """Events of this verb."""
    verbs: list[str] | None = None
    """Events of any of these verbs."""
    outcome: str | None = None
    """Events that ended in success, denied or error."""
    actor: str | None = None
    """Events or proposals of this actor; `*` lists everyone's proposals."""
    substrate: str | None = None
    """Events on entities, notes or events."""
    event_kind: str | None = None
    """Events of this kind."""
    event_kinds: list[str] | None = None
    """Events of any of these kinds."""
    since: int | None = None
    """Events after this time, in microseconds since the epoch."""
    until: int | None = None
    """Events before this time."""
    session_id: FullId | None = None
    """Events of this session."""
    observed: list[FullId] | None = None
    """Events about any of these records."""
    status: str | None = None
    """Proposals with this status."""
    proposer: str | None = None
    """Proposals of this actor. With neither this nor `actor`, the caller's own are listed."""


def _one_of(value: str | None, valid: Sequence[str], field: str) -> str | None:
    if value is not None and value not in valid:
        raise InvalidInput(f"unknown {field} {value!r}; valid: {', '.join(valid)}", field=field)
    return value


def _list_filter(reader: Reader, call: Call, kind: Kind, params: ListParams) -> Filter:
    if kind.substrate in (Substrate.ENTITY, Substrate.NOTE):
        return node_filter(call, kind, params)[1]
    where = visible(call)
    if kind.substrate == Substrate.EDGE:
        ends = [
            None if end is None else reader.find(end, ENDPOINT_TABLES).seq
            for end in (params.source_id, params.target_id)
        ]
        where.live().related([*map(read_vocabulary(reader).parse_relation, params.relations or ())], *ends)
        return where.above("weight", params.min_weight, inclusive=True).below(
            "weight", params.max_weight, inclusive=True
        )
    if kind.substrate == Substrate.EVENT:
        where.among("verb", [*filter(None, [params.verb]), *(params.verbs or ())])
        where.among("kind", [*filter(None, [params.event_kind]), *(params.event_kinds or ())])
        where.equal("outcome", _one_of(params.outcome, ("success", "denied", "error"), "outcome"))
        where.equal("substrate", _one_of(params.substrate, ("entity", "note", "event"), "substrate"))
        if params.actor not in (None, "*"):
            where.among("actor", [params.actor, f"actor:{params.actor}", f"anonymous:{params.actor}"])
        where.above("created_at", params.since).below("created_at", params.until)
        return where.equal("session_id", params.session_id).observing(params.observed)
    proposer = params.proposer or params.actor or call.token.actor.id
    where.equal("status", _one_of(params.status, _STATUSES, "status"))
    return where.equal("proposer", None if proposer == "*" else proposer)


def _list(reader: Reader, call: Call, kind: Kind, params: ListParams) -> Json:
    table, where = table_of(kind.substrate), _list_filter(reader, call, kind, params)
    default = 50 if kind.substrate == Substrate.PROPOSAL else 20
    requested = default if params.limit is None else params.limit
    limit = min(requested, _PAGE_CAPS[kind.substrate])
    limits = {"requested_limit": requested, "effective_limit": limit, "limit_clamped": limit < requested}
    if params.after is None:
        page = listing.page(reader, table, where, limit, params.offset or 0)
        rows = [to_json(screening.screened(reader, record)) | _accepted_as(reader, record) for record in page]
        if kind.substrate == Substrate.PROPOSAL:
            rows = [
                {k: v for k, v in row.items() if k not in ("description", "changeset", "reviewers")} for row in rows
            ]
        return {"items": rows} | limits
    if params.offset is not None:
        raise InvalidInput("give after or offset, not both", field="after")
    if params.after:
        if not id_prefix(params.after):
            raise InvalidInput('after is "" or the next_after of the page before', field="after")
        where.above("seq", reader.find(params.after, [table]).seq)
    rows = [to_json(record) for record in listing.in_order(reader, table, where, limit + 1)]
    return {table.name: rows[:limit], "next_after": rows[limit - 1]["id"] if len(rows) > limit > 0 else None} | limits


@verb("list", "Assertive")
async def list_records(call: Call, params: ListParams) -> Json:
    """A page of entities, notes, edges, events or proposals, newest first."""
    kind = await kind_asked(call, params.kind, params.entity_kind, params.note_kind)
    valid = ("kind", "limit", "offset", *_LIST_FILTERS[kind.substrate])
    refuse_foreign(params.named(), valid, f"a list of {table_of(kind.substrate).name}")
    if kind.substrate == Substrate.EVENT:
        await call.runtime.store.flush_events()
    return await call.read(lambda reader: _list(reader, call, kind, params))


@verb("stats", "Assertive")
async def stats(call: Call, params: Params) -> Json:
    """Counts the live records in the namespaces that the caller sees."""

    def count(reader: Reader) -> Json:
        where = visible(call).live()
        by_type: dict[Any, int] = {None: 0} | listing.counts_by(reader, ENTITIES, "entity_type", where)
        by_relation = listing.counts_by(reader, EDGES, "relation", where)
        return {
            "entities": sum(by_type.values()),
            "edges": sum(by_relation.values()),
            "notes": sum(listing.counts_by(reader, NOTES, "kind", where).values()),
            "edges_by_relation": by_relation,
            "entities_by_type": [{"entity_type": name, "count": count} for name, count in by_type.items()],
            "count_scope": {"namespaces": "caller_visible", "rows": "live_only"},
        }

    return await call.read(count)
