"""The verbs with which a person merges: `desktop.merge` for one group, and `desktop.merge_groups` for many."""

from functools import partial

from pydantic import Field

from khive_desktop.analysis.matching.names import Relation, parse, relate
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.merging import cited_as_all, failed_guard, keeping_what_lost, tidy_aliases
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.other_values import other_values, with_other_values, without_other_values
from khive_desktop.model.records import (
    Edge,
    Entity,
    Node,
    Note,
    counted,
    is_live,
    kind_word,
    label_of,
    quoted,
    shortened,
    to_json,
)
from khive_desktop.model.values import Json, check_not_blank, check_properties
from khive_desktop.packs.kg.changing_kind import change_kind
from khive_desktop.packs.kg.merge import MergeParams, merge_pair
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.runtime.rules import rules_of
from khive_desktop.store import attachments
from khive_desktop.store.reader import NODE_TABLES
from khive_desktop.store.tables import EDGES, ENTITIES
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.verdicts import keep_apart

MOST_MEMBERS = 1000
_EDGES_LISTED = 50
_CHILD_FROM_GROUPS = 200


class MergeManyParams(Params):
    into_id: str
    """The survivor."""
    from_ids: list[str] = Field(min_length=1, max_length=MOST_MEMBERS)
    """The entities or notes to fold into it."""
    name: str | None = None
    """The name to end with. An entity keeps the others as aliases."""
    text: str | None = None
    """The description or content to end with; by default, all of theirs that differ."""
    properties: Json | None = None
    """The values to end with, for keys on which the members differ; by default, the survivor's. Lists are joined."""
    drop_other_values: bool = False
    """Drops the values that lose, which otherwise stay in the property `_other_values`."""
    convert: bool = False
    """First gives the survivor's kind to members of another, as `desktop.reclassify` would."""
    apart_from: list[str] = Field(default_factory=list, max_length=MOST_MEMBERS)
    """Entities to remember as not being the same as the result."""
    dry_run: bool = False
    """Says what would happen, with the `edges` and their fates and the `attachments`, and writes nothing."""


def doubt_about(into: Entity, other: Entity) -> str | None:
    """The guard that the two fail. Initials and acronyms share few letters with a name, and are no cause for doubt."""
    names = (parse(each.name, is_person=into.kind == "person") for each in (into, other))
    guard = failed_guard(into, other._replace(name=into.name) if relate(*names) <= Relation.ACRONYM else other)
    return guard.message if guard else None


def _with_choices(tx: Transaction, stored: Node, params: MergeManyParams) -> Node:
    merged = stored
    if params.properties:
        check_properties(params.properties)
        merged = merged._replace(properties=(merged.properties or {}) | params.properties)
    if isinstance(merged, Note) and isinstance(stored, Note):
        content = merged.content if params.text is None else check_not_blank(params.text, "text")
        chosen = keeping_what_lost(merged._replace(name=params.name or merged.name, content=content), [stored])
        rules = rules_of(tx)
        return rules.hook(chosen.kind).settle_note(tx, rules.settings, chosen, stored)
    assert isinstance(merged, Entity)
    assert isinstance(stored, Entity)
    name = merged.name if params.name is None else check_not_blank(params.name, "name")
    merged = merged._replace(
        name=name,
        aliases=tidy_aliases(name, [*merged.aliases, {"alias": merged.name, "origin": "merge"}]),
        description=merged.description if params.text is None else params.text or None,
    )
    return keeping_what_lost(cited_as_all(merged, [stored]), [stored])


def _with_only_earlier_values(merged: Node, members: list[Node]) -> Node:
    """Drops the other values that this merge has made."""
    properties = without_other_values(merged.properties or {}, other_values(merged.properties)) or None
    for member in members:
        properties = with_other_values(properties, other_values(member.properties))
    return merged._replace(properties=properties)


def _fates(tx: Transaction, edges: list[Edge], members: set[int], dropped: set[str]) -> tuple[Json, list[Json]]:
    """How many of the members' visible edges met each fate, and the first few of each."""
    now = {edge.seq: edge for edge in tx.records(EDGES, (edge.seq for edge in edges))}
    ends = tx.ends_of(edges)
    by_fate: dict[str, list[Json]] = {"dropped": [], "folded": [], "moved": [], "kept": []}
    for edge in edges:
        outgoing = edge.source_seq in members
        after = now.get(edge.seq)
        other = ends.get(edge.target_seq if outgoing else edge.source_seq)
        if other is None or not (other.seq in members or is_live(other)):
            continue
        is_kept = after is not None and {after.source_seq, after.target_seq} == {edge.source_seq, edge.target_seq}
        is_dropped = edge.id in dropped or other.seq in members
        fate = "kept" if is_kept else "moved" if after else "dropped" if is_dropped else "folded"
        name = quoted(other) if not isinstance(other, Node) else other.name or getattr(other, "content", "")
        far_end = {"id": other.id, "name": shortened(name, 80), "kind": str(getattr(other, "kind", "edge"))}
        if own_kind := getattr(other, "own_kind", None):
            far_end["own_kind"] = own_kind
        by_fate[fate].append({"fate": fate, "label": label_of(after or edge), "outgoing": outgoing, "other": far_end})
    counts = {f"edges_{fate}": len(listed) for fate, listed in by_fate.items()}
    return counts, [each for listed in by_fate.values() for each in listed[:_EDGES_LISTED]]


def merge_members(tx: Transaction, ontology: Ontology, params: MergeManyParams) -> Json:
    into = tx.find_live(params.into_id, NODE_TABLES)
    others = [tx.find_live(other, NODE_TABLES) for other in params.from_ids]
    if any(type(other) is not type(into) for other in others):
        raise InvalidInput("an entity and a note cannot be merged", field="from_ids")
    kind = "entity" if isinstance(into, Entity) else "note"
    members = {into.seq, *(other.seq for other in others)}
    doubts = (doubt_about(into, o) for o in others if isinstance(into, Entity) and isinstance(o, Entity))
    cautions = list(filter(None, doubts))
    edges = list(filter(is_live, tx.edges_touching(members)))
    with tx.savepoint(keep=not params.dry_run):
        for other in others:
            if params.convert and isinstance(other, Entity) and other.kind != into.kind:
                _, converted = change_kind(tx, ontology, other, kind_word(into))
                outcome = f", and {counted(converted, 'edge')} of it become plain links" if converted else ""
                cautions.insert(0, f"{quoted(other)} changes from {kind_word(other)} to {kind_word(into)}{outcome}")
        pairs = (MergeParams(into_id=into.id, from_id=other.id, kind=kind, force=True) for other in others)
        merges = [merge_pair(tx, ontology, pair, fold=True) for pair in pairs]
        folded = tx.find(into.id, NODE_TABLES)
        merged = _with_choices(tx, folded, params)
        if params.drop_other_values:
            merged = _with_only_earlier_values(merged, [into, *others])
        merged = tx.save(folded, merged)
        if isinstance(merged, Note) and isinstance(folded, Note):
            rules_of(tx).hook(merged.kind).note_written(tx, merged, folded)
        if params.apart_from:
            keep_apart(tx, [[into.id], [tx.find_live(other, [ENTITIES]).id for other in params.apart_from]])
        causes = ("self_loop_edge_preimages", "contract_drop_edge_preimages")
        dropped = {edge["id"] for merge in merges for cause in causes for edge in merge[cause]}
        counts, listed = _fates(tx, edges, members, dropped)
        preview = {"edges": listed, "attachments": list(attachments.by_role(tx, into.seq))}
    tx.name = f"Merge {counted(len(members), 'person' if into.kind == 'person' else kind)} into {quoted(merged)}"
    reply = {"record": to_json(merged), "removed_ids": [other.id for other in others], "cautions": cautions}
    return reply | counts | {"dry_run": params.dry_run} | (preview if params.dry_run else {})


@verb("desktop.merge", "Declaration")
async def merge_many(call: Call, params: MergeManyParams) -> Json:
    """Merges any number of records, with a choice for each field. A guard that fails is a caution, not a refusal."""
    return await call.write(partial(merge_members, ontology=call.runtime.ontology, params=params))


class MergeGroupsParams(Params):
    groups: list[list[str]] = Field(min_length=1)
    """The ids of each group, its survivor first."""


def _merge_groups(tx: Transaction, ontology: Ontology, groups: list[list[str]]) -> Json:
    for done, (into_id, *from_ids) in enumerate(groups):
        if done % _CHILD_FROM_GROUPS == _CHILD_FROM_GROUPS - 1:
            tx.progress("Merging", done / len(groups))
        with tx.acting_as(namespace=tx.find_live(into_id, NODE_TABLES).namespace), tx.part():
            merge_members(tx, ontology, MergeManyParams(into_id=into_id, from_ids=from_ids, convert=True))
    if len(groups) > 1:
        tx.name = f"Merge {counted(len(groups), 'group')} of duplicates"
    return {"groups": len(groups), "removed": sum(map(len, groups)) - len(groups)}


@verb("desktop.merge_groups", "Declaration")
async def merge_groups(call: Call, params: MergeGroupsParams) -> Json:
    """Merges many groups in one step, all or none. The survivor's values win, and the others are kept beside them."""
    if not all(2 <= len(group) <= MOST_MEMBERS for group in params.groups):
        raise InvalidInput(f"a group has 2 to {MOST_MEMBERS} members", field="groups")
    job = partial(_merge_groups, ontology=call.runtime.ontology, groups=params.groups)
    return await call.write(job, in_child=len(params.groups) >= _CHILD_FROM_GROUPS)
