"""Moves a duplicate's edges to the survivor of a merge, keeping a preimage of each that is dropped."""

from collections.abc import Sequence

from khive_desktop.model.errors import Conflict
from khive_desktop.model.ontology import End, Ontology
from khive_desktop.model.pages import is_from_page, taken_over
from khive_desktop.model.records import (
    Edge,
    Endpoint,
    Entity,
    Node,
    labels_of,
    natural_key,
    shown_fields,
    with_labels_added,
)
from khive_desktop.model.values import Json
from khive_desktop.packs.kg.delete import remove_edges
from khive_desktop.packs.kg.link import between
from khive_desktop.store.tables import EDGES, dumps
from khive_desktop.store.transaction import Transaction

MAX_ROWS = 50_000
MAX_BYTES = 32 * 1024 * 1024


def _preimages(edges: list[Edge]) -> list[Json]:
    return [shown_fields(edge) for edge in edges]


def yield_to_twin(tx: Transaction, twin: Edge, edge: Edge, *, fold: bool) -> None:
    """Readies `twin` to stand for `edge`, which is about to be dropped."""
    if edge.deleted_at is None and twin.deleted_at is not None:
        # Otherwise a live edge would vanish behind a deleted one.
        twin = tx.save(twin, twin._replace(deleted_at=None, weight=edge.weight, metadata=edge.metadata))
    if edge.deleted_at is None and not is_from_page(edge):
        # The user's own edge must not go when a page stops linking.
        twin = tx.save(twin, taken_over(twin))
    if fold and edge.deleted_at is None:
        _hand_over(tx, twin, edge)


def _hand_over(tx: Transaction, twin: Edge, edge: Edge) -> None:
    tx.save(twin, with_labels_added(twin, labels_of(edge)))
    for annotation in tx.edges_touching([edge.seq]):
        tie = tx.edge_at(
            annotation.namespace, annotation.source_seq, twin.seq, annotation.relation, annotation.own_relation
        )
        if tie is None:
            tx.save(annotation, annotation._replace(target_seq=twin.seq, target_id=twin.id))
        elif annotation.deleted_at is None:
            tx.save(tie, tie._replace(deleted_at=None))


class Rewiring:
    """With `fold`, an edge that meets its twin first hands over its labels and the notes on it."""

    def __init__(self, tx: Transaction, ontology: Ontology, into: Node, duplicate: Node, *, fold: bool) -> None:
        self._tx = tx
        self._ontology = ontology
        self._fold = fold
        self.budget = {"rows_charged": 0, "bytes_charged": 0, "max_rows": MAX_ROWS, "max_bytes": MAX_BYTES}
        self.report: Json = {
            "edges_rewired": 0,
            "edges_self_loop_dropped": 0,
            "edges_contract_skipped": 0,
            "self_loop_edge_preimages": [],
            "contract_drop_edge_preimages": [],
            "self_loop_incident_edge_preimages": [],
            "contract_drop_incident_edge_preimages": [],
            "edge_conflict_preimages": [],
        }
        edges = tx.edges_touching([duplicate.seq], limit=MAX_ROWS)
        self._charge([into, duplicate, *edges])
        ends = tx.ends_of(edges)
        ends[duplicate.seq] = into
        for listed in edges:
            # Dropping or folding an earlier edge may have removed or moved this one, if it annotates that.
            edge = tx.with_id(EDGES, listed.id) if listed.relation == "annotates" else listed
            if edge:
                if edge.target_seq != listed.target_seq:
                    ends |= tx.endpoints([edge.target_seq])
                self._rewire(edge, ends.get(edge.source_seq), ends.get(edge.target_seq))

    def _charge(self, records: Sequence[Endpoint]) -> None:
        self.budget["rows_charged"] += len(records)
        self.budget["bytes_charged"] += sum(len(dumps(list(record)).encode()) for record in records)
        if self.budget["rows_charged"] > MAX_ROWS or self.budget["bytes_charged"] > MAX_BYTES:
            message = f"this merge would load more than {MAX_ROWS:,} rows or {MAX_BYTES >> 20} MiB; merge the other way"
            raise Conflict(message, reason="merge_too_large")

    def _drop(self, edge: Edge) -> list[Json]:
        annotations = remove_edges(self._tx, [edge])
        self._charge(annotations)
        return _preimages(annotations)

    def _drop_as(self, edge: Edge, cause: str, counter: str) -> None:
        self.report[counter] += 1
        self.report[f"{cause}_edge_preimages"] += _preimages([edge])
        self.report[f"{cause}_incident_edge_preimages"] += self._drop(edge)

    def _rewire(self, edge: Edge, source: Endpoint | None, target: Endpoint | None) -> None:
        if source and target and source.seq == target.seq and not (edge.own_relation and isinstance(source, Entity)):
            self._drop_as(edge, "self_loop", "edges_self_loop_dropped")
        elif source and target and self._ontology.allows(edge.relation, End.of(source), End.of(target)):
            self._move(edge, between(edge, source, target))
        # An annotation stays even if its other end is missing, and so does an edge to another backend.
        elif source and (edge.relation == "annotates" or edge.target_backend):
            self._move(edge, edge._replace(source_seq=source.seq, source_id=source.id))
        elif target and edge.relation == "annotates":
            self._move(edge, edge._replace(target_seq=target.seq, target_id=target.id))
        else:
            self._drop_as(edge, "contract_drop", "edges_contract_skipped")

    def _move(self, edge: Edge, moved: Edge) -> None:
        self.report["edges_rewired"] += 1
        if twin := self._tx.edge_at(*natural_key(moved)):
            self._yield_to(twin, edge)
        else:
            self._tx.save(edge, moved)

    def _yield_to(self, twin: Edge, edge: Edge) -> None:
        yield_to_twin(self._tx, twin, edge, fold=self._fold)
        conflict: Json = {"surviving_edge_id": twin.id, "dropped_edge": _preimages([edge])[0]}
        if annotations := self._drop(edge):
            conflict["incident_edge_preimages"] = annotations
        self.report["edge_conflict_preimages"].append(conflict)
