"""Gives the edges that rows have given or changed since a merge to the entities of those rows."""

from collections import defaultdict
from typing import Any, NamedTuple

from khive_desktop.model.ontology import End, Ontology
from khive_desktop.model.records import Edge, Entity, Provenance, is_live, natural_key
from khive_desktop.packs.desktop.transfer.importing.claims import NOTE_PREFIX, OTHER_CLAIMS
from khive_desktop.packs.desktop.transfer.importing.folding import joined
from khive_desktop.packs.desktop.transfer.importing.rereading import EdgeValues, reread_edge
from khive_desktop.packs.desktop.transfer.importing.unmerging.since import Since
from khive_desktop.packs.kg.link import between, edge_joining
from khive_desktop.store.tables import EDGES, ENTITIES
from khive_desktop.store.transaction import Transaction


class _Claim(NamedTuple):
    """`before` is what it was at the merge, if it was made by then."""

    row: Provenance
    far: Provenance
    name: str
    before: list[Any] | None

    @property
    def edge_seq(self) -> int:
        return int(self.row.edges[self.name][0])

    @property
    def values(self) -> EdgeValues:
        return self.row.edges[self.name][1], self.row.edges[self.name][2]


class ChangedEdges:
    def __init__(self, tx: Transaction, ontology: Ontology, since: Since) -> None:
        self._tx = tx
        self._ontology = ontology
        self._since = since
        self._claims: list[_Claim] = []
        #: By the id of each new observation, the row that gave it.
        self._notes: dict[str, Provenance] = {}
        #: The edges that are on their rows' entities, and so are not to be moved.
        self._settled: set[int] = set()
        self._new_seqs: dict[int, dict[str, int]] = defaultdict(dict)
        by_seq = {row.seq: row for row in since.rows}
        for row in since.rows:
            had = since.at_merge(row).edges
            # One that has changed and changed back may have left its mark on an edge that it shares.
            versions = [had, *((entry.change.before or {}).get("edges", had) for entry in since.edits(row.seq))]
            is_member = row.entity_id in since.survivor_of
            for name, given in row.edges.items():
                if all(given == each.get(name) for each in versions):
                    continue
                if name.startswith(NOTE_PREFIX) and is_member:
                    self._notes[given] = row
                far = None if name.startswith(OTHER_CLAIMS) else by_seq.get(int(name.rpartition(" ")[2]))
                if far and (is_member or far.entity_id in since.survivor_of):
                    self._claims.append(_Claim(row, far, name, had.get(name)))

    def take_back(self) -> None:
        steps = self._since.steps_changing((claim.row for claim in self._claims), "edges")
        for edge in self._since.edges:
            self._tx.save(edge, self._since.without(edge, steps))

    def give_again(self) -> None:
        tx = self._tx
        misplaced = []
        for claim in self._claims:
            source, target = self._entity_of(claim.row), self._entity_of(claim.far)
            edge = tx.record(claim.edge_seq)
            if not (source and target and isinstance(edge, Edge)):
                continue
            if claim.before:
                self._save(edge, reread_edge(edge, (claim.before[1], claim.before[2]), claim.values)[0])
            elif {edge.source_id, edge.target_id} == {source.id, target.id}:
                self._save(edge, self._claimed(edge, claim))
            else:
                misplaced.append((claim, edge, source, target))
        for each in misplaced:
            self._place(*each)
        for row in self._since.rows:
            if seqs := self._new_seqs.get(row.seq):
                claims = {name: [seq, *row.edges[name][1:]] for name, seq in seqs.items()}
                tx.save(row, row._replace(edges=row.edges | claims))
        self._move_notes()

    def _entity_of(self, row: Provenance) -> Entity | None:
        entity = self._tx.with_id(ENTITIES, row.entity_id)
        return self._tx.survivor(entity)[0] if entity else None

    def _merged_as(self, entity_id: str) -> str:
        return self._since.survivor_of.get(entity_id, entity_id)

    def _is_free(self, edge: Edge) -> bool:
        """Whether an import has made it since, and no row has been found to be its own yet."""
        return edge.created_at in self._since.imports.values() and edge.seq not in self._settled

    def _claimed(self, edge: Edge, claim: _Claim) -> Edge:
        weight, metadata = claim.values
        if self._is_free(edge):
            self._settled.add(edge.seq)
            return edge._replace(weight=weight, metadata=metadata)
        return edge._replace(metadata=joined(edge.metadata, metadata))

    def _save(self, edge: Edge, changed: Edge) -> None:
        self._tx.save(edge, self._since.with_users_edits(changed))

    def _place(self, claim: _Claim, edge: Edge, source: Entity, target: Entity) -> None:
        """`edge` is as it was before any was placed. One that the user has moved elsewhere stays there."""
        tx = self._tx
        ends = [self._merged_as(edge.source_id), self._merged_as(edge.target_id)]
        if ends != [self._merged_as(source.id), self._merged_as(target.id)]:
            source, target = target, source
        is_legal = self._ontology.allows(edge.relation, End.of(source), End.of(target))
        if not is_legal or ends != [self._merged_as(source.id), self._merged_as(target.id)]:
            return
        placed = between(edge, source, target)
        if own := tx.edge_at(*natural_key(placed)):
            self._save(own, self._claimed(own, claim))
        elif self._is_free(edge):
            self._save(edge, self._claimed(placed, claim))
            return
        elif is_live(edge):
            own = edge_joining(tx, source, target, edge.relation, edge.own_relation, *claim.values)
            tx.add(own := own._replace(namespace=edge.namespace))
        else:
            return
        self._new_seqs[claim.row.seq][claim.name] = own.seq

    def _move_notes(self) -> None:
        tx = self._tx
        for tie in tx.records(EDGES, (edge.seq for edge in self._since.edges if edge.source_id in self._notes)):
            entity = self._entity_of(self._notes[tie.source_id])
            if entity and self._merged_as(entity.id) == tie.target_id:
                moved = tie._replace(target_seq=entity.seq, target_id=entity.id)
                if not tx.edge_at(*natural_key(moved)):
                    tx.save(tie, moved)
