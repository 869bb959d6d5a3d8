"""Turns edge rows into edges. What our vocabulary has no place for is kept in the edge's metadata."""

import re
from collections.abc import Sequence
from functools import lru_cache

from khive_desktop.formats.records import EdgeRow, FileRows, Problem
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.ontology import End, Ontology
from khive_desktop.model.records import Edge, is_live
from khive_desktop.model.relations import RELATIONS, check_metadata, known_relation
from khive_desktop.model.three_way import carry_over_map
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.importing.nodes import Claim, Nodes
from khive_desktop.packs.desktop.importing.report import Fate, Report
from khive_desktop.packs.kg.link import Link, new_edge, stored_order
from khive_desktop.store.transaction import Transaction

_ANY_LINK = "links_to"
_PROGRESS_ROWS = 20_000

_Key = tuple[int, int, str, str]


@lru_cache(maxsize=1024)
def _our_relation(words: str) -> str | None:
    return known_relation(re.sub(r"\s+", "_", words))


def _fits_as_metadata(relation: str, properties: Json) -> bool:
    try:
        check_metadata(relation, properties)
    except InvalidInput:
        return False
    return "labels" not in properties and "originals" not in properties


def fold(relation: str, rows: Sequence[EdgeRow]) -> tuple[float, Json | None]:
    """The weight and metadata of the one edge that stands for these parallel rows."""
    first = rows[0]
    if len(rows) == 1 and first.relation is None and first.weight is None and not first.properties:
        return 1.0, None
    weights = [row.weight for row in rows if row.weight is not None]
    fitting = [weight for weight in weights if 0 <= weight <= 1]
    metadata: Json = {}
    if len(rows) == 1 and len(fitting) == len(weights) and _fits_as_metadata(relation, first.properties):
        metadata |= first.properties
    else:
        originals = (
            {"relation": row.relation, "weight": row.weight, "properties": row.properties or None} for row in rows
        )
        metadata["originals"] = [{name: v for name, v in original.items() if v is not None} for original in originals]
    if labels := [row.relation for row in rows if row.relation and _our_relation(row.relation) != relation]:
        metadata["labels"] = list(dict.fromkeys(labels))
    return max(fitting, default=1.0) if len(fitting) == len(weights) else 1.0, metadata or None


def _joined(ours: Json | None, theirs: Json | None) -> Json | None:
    """Our metadata, with what only they have."""
    joined = (theirs or {}) | (ours or {})
    for name in ("labels", "originals"):
        have, offered = (ours or {}).get(name), (theirs or {}).get(name)
        if isinstance(have, list) and isinstance(offered, list):
            joined[name] = have + [item for item in offered if item not in have]
    return joined or ours


class Edges:
    def __init__(self, tx: Transaction, ontology: Ontology, nodes: Nodes, report: Report) -> None:
        self._tx = tx
        self._ontology = ontology
        self._nodes = nodes
        self._report = report
        self._groups: dict[tuple[Claim, Claim, str], tuple[str, list[EdgeRow]]] = {}
        self._stored: dict[_Key, Edge] = {}
        self._new: dict[_Key, Edge] = {}

    def add_file(self, file: FileRows) -> None:
        name = str(file.path)
        for row in file.edges:
            source, target = self._nodes.find(row.source), self._nodes.find(row.target)
            if isinstance(source, str) or isinstance(target, str):
                self._skip(name, [row], source if isinstance(source, str) else str(target))
            elif source is target:
                self._skip(name, [row], f"{row.source!r} is linked to itself, and the graph holds no self-loops")
            else:
                relation = self._relation(row, source, target)
                if RELATIONS[relation].symmetric and source.current.seq > target.current.seq:
                    source, target = target, source
                self._groups.setdefault((source, target, relation), (name, []))[1].append(row)

    def _relation(self, row: EdgeRow, source: Claim, target: Claim) -> str:
        relation = _our_relation(row.relation) if row.relation else None
        if relation and self._ontology.allows(relation, End.of(source.entity), End.of(target.entity)):
            return relation
        return _ANY_LINK

    def _skip(self, file: str, rows: Sequence[EdgeRow], reason: str) -> None:
        for row in rows:
            self._report.skip(Problem(file, row.line, reason, "edges"))

    def write(self) -> None:
        tx = self._tx
        for edge in tx.edges_from({claim.entity.seq for claim in self._nodes.claims}):
            self._stored[edge.source_seq, edge.target_seq, edge.relation, edge.namespace] = edge
        for done, ((source, target, relation), (file, rows)) in enumerate(self._groups.items()):
            if done % _PROGRESS_ROWS == 0:
                tx.progress("Matching edges", done / len(self._groups))
            try:
                self._report.edges[self._give(source, target, relation, *fold(relation, rows))] += 1
                self._report.edges["folded"] += len(rows) - 1
            except InvalidInput as refusal:
                self._skip(file, rows, refusal.reason)
        tx.add_all(list(self._new.values()))

    def _give(self, source: Claim, target: Claim, relation: str, weight: float, metadata: Json | None) -> Fate:
        """What became of the edge. The source's claim remembers its seq and its values."""
        claimed = f"{relation} {target.current.seq}"
        start, end = stored_order(relation, source.entity, target.entity)
        key = (start.seq, end.seq, relation, self._tx.author.namespace)
        if (before := source.current.edges.get(claimed)) and not target.is_remade:
            edge_seq, *given = before
            source.current.edges[claimed] = [edge_seq, weight, metadata]
            # The user may have moved, changed or deleted the edge since; it is not given a second time.
            if given == [weight, metadata]:
                return "unchanged"
            edge = self._tx.record(edge_seq) or self._stored.get(key)
            return self._reread(edge, given[0], given[1], weight, metadata) if isinstance(edge, Edge) else "unchanged"
        if not (is_live(start) and is_live(end)):
            raise InvalidInput("one of its ends has been deleted from the store")
        if start.seq == end.seq:
            raise InvalidInput("its two ends have been merged into one entity")
        fate: Fate
        if twin := self._new.get(key):
            edge = self._new[key] = twin._replace(metadata=_joined(twin.metadata, metadata))
            fate = "folded"
        elif twin := self._stored.get(key):
            if not is_live(twin):
                raise InvalidInput("this edge has been deleted from the store; it stays deleted")
            edge = self._stored[key] = self._tx.save(twin, twin._replace(metadata=_joined(twin.metadata, metadata)))
            fate = "unchanged" if edge is twin else "updated"
        else:
            edge = self._new[key] = new_edge(self._tx, Link(start, end, relation, weight, metadata))
            fate = "added"
        source.current.edges[claimed] = [edge.seq, weight, metadata]
        return fate

    def _reread(self, edge: Edge, old_weight: float, old: Json | None, weight: float, new: Json | None) -> Fate:
        metadata = carry_over_map(edge.metadata, old, new)[0]
        check_metadata(edge.relation, metadata)
        reread = edge._replace(
            weight=weight if edge.weight == old_weight else edge.weight,
            metadata=metadata,
        )
        saved = self._tx.save(edge, reread)
        self._stored[edge.source_seq, edge.target_seq, edge.relation, edge.namespace] = saved
        return "unchanged" if saved is edge else "updated"
