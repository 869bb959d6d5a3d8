"""The `merge` verb: folds a duplicate entity or note into a survivor."""

from pydantic import AliasChoices, Field

from khive_desktop.model.errors import Conflict, InvalidInput, NamespaceMismatch
from khive_desktop.model.merging import (
    ContentStrategy,
    Strategy,
    dropping_nothing,
    failed_guard,
    merged_entity,
    merged_note,
    merged_properties,
)
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import Edge, Entity, Node, Note, quoted
from khive_desktop.model.substrate import substrate_of
from khive_desktop.model.values import Json
from khive_desktop.packs.kg.delete import set_deleted
from khive_desktop.packs.kg.kinds import find_editable, parse_kind
from khive_desktop.packs.kg.rewiring import Rewiring
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.runtime.rules import rules_of
from khive_desktop.store import attachments
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import read_vocabulary


class MergeParams(Params):
    into_id: str = Field(validation_alias=AliasChoices("into_id", "winner_id", "target_id"))
    """The survivor."""
    from_id: str = Field(validation_alias=AliasChoices("from_id", "loser_id", "source_id"))
    """The duplicate."""
    kind: str = "entity"
    """`entity`, `note`, or a specific kind that both must have."""
    strategy: Strategy = "prefer_into"
    """Whose values win: `prefer_into`, `prefer_from` or `union`. Unless given, an entity keeps the others too."""
    content_strategy: ContentStrategy = "append"
    """Whose description or content stays: `append`, `prefer_into` or `prefer_from`."""
    dry_run: bool = False
    """Says what would happen, and writes nothing."""
    force: bool = False
    """Merges even if the names are not alike or the projects differ."""
    reason: str | None = None
    """Kept in the merge's event."""


def _guard_failure(guard: str, compared: list[object], message: str) -> Conflict:
    return Conflict(message, reason="merge_guard", guard=guard, compared=compared)


def _checked_pair(tx: Transaction, ontology: Ontology, params: MergeParams) -> tuple[Node, Node]:
    wanted = parse_kind(ontology, params.kind, words=read_vocabulary(tx))
    pair: list[Node] = []
    for reference in (params.into_id, params.from_id):
        record = find_editable(tx, ontology, reference, None, live=True, by_name=False)
        if isinstance(record, Edge):
            raise InvalidInput("edges cannot be merged")
        if not wanted.covers(record):
            substrate = substrate_of(record.seq).label
            raise InvalidInput(f"{reference} is a {record.kind} {substrate}, and kind is {params.kind!r}", field="kind")
        if record.namespace != tx.author.namespace:
            raise NamespaceMismatch(f"{quoted(record)} is in {record.namespace}, not in {tx.author.namespace}")
        quarantined = record.kind == "message" and (record.properties or {}).get("quarantined")
        if isinstance(record, Note) and (record.kind == "scheduled_event" or quarantined):
            raise InvalidInput(f"{quoted(record)} is a {record.kind} that cannot be merged")
        pair.append(record)
    into, duplicate = pair
    if into.seq == duplicate.seq:
        raise InvalidInput("a record cannot be merged into itself", field="from_id")
    if into.kind != duplicate.kind:
        message = f"only records of one kind can be merged, and these are of the kinds {into.kind} and {duplicate.kind}"
        raise _guard_failure(f"{wanted.substrate.label}_kind", [into.kind, duplicate.kind], message)
    failed = failed_guard(into, duplicate) if isinstance(into, Entity) and isinstance(duplicate, Entity) else None
    if failed and not params.force:
        raise _guard_failure(failed.guard, failed.compared, f"{failed.message}; pass force=true to merge them anyway")
    return into, duplicate


def merge_pair(tx: Transaction, ontology: Ontology, params: MergeParams, *, fold: bool = False) -> Json:
    """With `fold`, twin edges and arrays are joined, where khive keeps the survivor's."""
    into, duplicate = _checked_pair(tx, ontology, params)
    rewiring = Rewiring(tx, ontology, into, duplicate, fold=fold)
    payload = {"into_id": into.id, "from_id": duplicate.id, "policy": params.strategy}
    payload |= {"content_strategy": params.content_strategy} | rewiring.report
    payload |= params.model_dump(include={"reason", "force"}, exclude_defaults=True)
    substrate = substrate_of(into.seq).label
    event = tx.log(f"{substrate}_merged", payload, substrate=substrate, target_id=into.id)
    moved = attachments.hand_over(tx, duplicate, into)
    rules = rules_of(tx)
    tags_gained = 0
    has_more_text = False
    if isinstance(into, Entity) and isinstance(duplicate, Entity):
        # The duplicate goes first, which frees its keys.
        tx.save(duplicate, duplicate._replace(deleted_at=tx.now, merged_into=into.id, merge_event_id=event.id))
        merged = merged_entity(into, duplicate, params.strategy, params.content_strategy)
        if "strategy" not in params.model_fields_set:
            merged = dropping_nothing(merged, duplicate, joins_arrays=fold)
        tx.save(into, merged, always=True)
        tags_gained = len(merged.tags) - len(into.tags)
        has_more_text = merged.description != into.description
    elif isinstance(into, Note) and isinstance(duplicate, Note):
        set_deleted(tx, duplicate, deleted=True)
        note = merged_note(into, duplicate, params.strategy, params.content_strategy, tx.now)
        # khive's merge says exactly what a note is left with, and the duplicate can be restored from the trash.
        if fold:
            note = dropping_nothing(note, duplicate, joins_arrays=True)
        has_more_text = note.content != into.content
        tx.save(into, rules.hook(into.kind).merged_note(tx, note, into, duplicate))
    for hook in rules.hooks.values():
        hook.follow_merge(tx, duplicate, into)
    tx.name = f"Merge {quoted(duplicate)} into {quoted(into)}"
    return {
        "kept_id": into.id,
        "removed_id": duplicate.id,
        "dry_run": params.dry_run,
        **rewiring.report,
        "properties_merged": merged_properties(into.properties, duplicate.properties, params.strategy)[1],
        "tags_unioned": tags_gained,
        "content_appended": params.content_strategy == "append" and has_more_text,
        "tx_budget": rewiring.budget,
    } | ({"attachments_moved": [row.role for row in moved]} if moved else {})


@verb("merge", "Declaration")
async def merge(call: Call, params: MergeParams) -> Json:
    """Folds a duplicate into a survivor, which takes over its edges, attachments, tags, properties and names."""

    def run(tx: Transaction) -> Json:
        with tx.savepoint(keep=not params.dry_run):
            return merge_pair(tx, call.runtime.ontology, params)

    return await call.write(run)
