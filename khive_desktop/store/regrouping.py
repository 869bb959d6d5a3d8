"""Places the edges of a merge of many groups, when only some of its groups are taken back or brought back.

Groups share edges: two copies of a paper lead to two copies of its author. One group's changes to such an edge rest on
the other's, and cannot be replayed alone. So each edge is put where the groups that are merged now would have put it.
"""

from collections.abc import Iterator

from khive_desktop.model.ontology import End, Ontology
from khive_desktop.model.records import Edge, Entity, is_live, natural_key, turned
from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.steps import Step
from khive_desktop.model.values import Json
from khive_desktop.store import changes, journal
from khive_desktop.store.changes import Change, Entry
from khive_desktop.store.last_known import last_known
from khive_desktop.store.reader import IN_LIST
from khive_desktop.store.tables import EDGES, ENTITIES, dumps
from khive_desktop.store.transaction import Transaction

_ENDS = ("source_seq", "target_seq")
# Of some edges, those that another step has moved, turned into another relation or removed since.
_RESHAPED = f"""
    SELECT seq FROM changes INDEXED BY changes_by_row CROSS JOIN steps ON steps.id = step
    WHERE before IS NOT NULL AND seq {IN_LIST} AND step > ? AND kind = 'change' AND NOT undone
    AND coalesce(before ->> 'source_seq', before ->> 'target_seq', before ->> 'relation',
        before -> 'own_relation') NOTNULL
"""


def in_stored_order(edge: Edge) -> Edge:
    return turned(edge) if RELATIONS[edge.relation].symmetric and edge.target_id < edge.source_id else edge


def split_merge(tx: Transaction, replayed: Step, made: list[Change]) -> Step | None:
    """The merge of groups that these changes stem from, if any of its parts is or was taken back alone."""
    if not any(change.after and "merged_into" in change.after for change in made):
        return None
    origin = journal.origin(tx, replayed)
    sql = "SELECT 1 FROM steps WHERE id > ?1 AND target = ?1 AND target_part NOTNULL"
    return origin if tx.target_part or tx.db.execute(sql, [origin.id]).fetchone() else None


def _survivor_id(change: Change) -> str | None:
    return (change.after or {}).get("merged_into")


def _first_ends(entries: list[Entry]) -> dict[int, Json]:
    """The ends that each edge had before, of those whose shape the step changed only by merging."""
    merging_parts = {entry.part for entry in entries if _survivor_id(entry.change)}
    found: dict[int, Json] = {}
    others: set[int] = set()
    for entry in entries:
        table_name, seq, _, before, after = entry.change
        if table_name != EDGES.name:
            continue
        is_converted = before and after and after.get("relation") != before.get("relation")
        if before is None or is_converted or entry.part not in merging_parts:
            others.update(entry.change.seqs)
        elif ends := {end: before[end] for end in _ENDS if end in before}:
            found[seq] = found.get(seq, {}) | ends
    return {seq: ends for seq, ends in found.items() if seq not in others}


class Regrouping:
    """It takes on the edges between entities that lead to a group in `made`. Make it before any row is changed."""

    def __init__(self, tx: Transaction, merge: Step, made: list[Change]) -> None:
        self._tx = tx
        entries = list(changes.entries(tx, "step = ? AND table_name IN ('entities', 'edges')", merge.id))
        #: The id of the entity that each duplicate was merged into, by its seq.
        self._merged_into = {entry.change.seq: into for entry in entries if (into := _survivor_id(entry.change))}
        self._first_ends = _first_ends(entries)
        reshaped = {seq for (seq,) in tx.db.execute(_RESHAPED, (dumps(list(self._first_ends)), merge.id))}
        stored = {edge.seq: edge for edge in tx.records(EDGES, self._first_ends)}
        known = (stored.get(seq) or last_known(tx, seq) for seq in self._first_ends.keys() - reshaped)
        edges = [edge for edge in known if isinstance(edge, Edge)]
        self._seqs = {seq for edge in edges for seq in self._ends_of(edge)} | self._merged_into.keys()
        self._read_entities()
        members = {change.seq for change in made if change.table_name == ENTITIES.name}
        self._edges = {edge.seq: edge for edge in edges if self._leads_to(edge, members)}
        self._stored = stored.keys() & self._edges.keys()

    def _read_entities(self) -> None:
        self._by_seq = {entity.seq: entity for entity in self._tx.records(ENTITIES, self._seqs)}
        self._by_id = {entity.id: entity for entity in self._tx.with_ids(ENTITIES, set(self._merged_into.values()))}

    def _ends_of(self, edge: Edge) -> list[int]:
        """As they were before the merge."""
        return [self._first_ends[edge.seq].get(end, getattr(edge, end)) for end in _ENDS]

    def _heirs(self, seq: int) -> Iterator[Entity]:
        """The entity, the one that the step merged it into, and so on."""
        entity = self._by_seq.get(seq)
        while entity:
            yield entity
            entity = self._by_id.get(self._merged_into.get(entity.seq, ""))

    def _leads_to(self, edge: Edge, members: set[int]) -> bool:
        ends = self._ends_of(edge)
        is_between_entities = all(end in self._by_seq for end in ends)
        return is_between_entities and any(heir.seq in members for end in ends for heir in self._heirs(end))

    def _holder(self, seq: int) -> Entity:
        """The first of its heirs that the step no longer keeps merged."""
        for heir in self._heirs(seq):
            if heir.merged_into is None or heir.merged_into != self._merged_into.get(heir.seq):
                break
        return heir

    def _is_still_editable(self, change: Change) -> bool:
        return change.seq in self._stored and change.after is not None and change.after.keys().isdisjoint(_ENDS)

    def left_of(self, made: list[Change]) -> list[Change]:
        """What is still to replay once the edges are placed. An edge that is folded into its twin is left as it is."""
        rest: list[Change] = []
        for change in made:
            if change.before is None:
                others = (seq for seq in change.seqs if seq not in self._edges)
                rest += (change._replace(seq=seq, last_seq=seq) for seq in others)
            elif change.seq not in self._edges or self._is_still_editable(change):
                rest.append(change)
        return rest

    def place_edges(self, ontology: Ontology) -> list[Edge]:
        """Call it once the entities are as they will be. Returns the edges that it has moved or put back."""
        tx = self._tx
        self._read_entities()
        placed = []
        # Of twins, the one that is there stays, or else a live one.
        for edge in sorted(self._edges.values(), key=lambda e: (e.seq not in self._stored, not is_live(e), e.seq)):
            source, target = map(self._holder, self._ends_of(edge))
            wanted = in_stored_order(
                edge._replace(source_seq=source.seq, source_id=source.id, target_seq=target.seq, target_id=target.id)
            )
            is_stored = edge.seq in self._stored
            if is_stored and wanted == edge:
                continue
            twin = tx.edge_at(*natural_key(wanted))
            may_join = source.seq != target.seq or edge.own_relation is not None
            is_legal = may_join and ontology.allows(edge.relation, End.of(source), End.of(target))
            if is_legal and twin is None:
                placed.append(tx.save(edge, wanted) if is_stored else tx.add(wanted))
                self._stored.add(edge.seq)
            elif is_stored:
                if twin and is_live(edge):
                    tx.save(twin, twin._replace(deleted_at=None))
                tx.remove_all([edge])
                self._stored.remove(edge.seq)
        return placed
