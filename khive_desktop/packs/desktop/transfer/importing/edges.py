"""Turns edge rows into edges. What our vocabulary has no place for is kept in the edge's metadata."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from khive_desktop.formats.records import EdgeRow, FileRows, Problem, reported
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Edge, EdgeKey, edge_label, is_live, natural_key
from khive_desktop.model.relations import PLAIN_LINK, RELATIONS, check_metadata, relation_in_words
from khive_desktop.model.three_way import carry_over_map, carry_over_set
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.fates import Fate
from khive_desktop.packs.desktop.transfer.importing.claims import SOURCE_PREFIX, Claim
from khive_desktop.packs.desktop.transfer.importing.ends.finding import Ends
from khive_desktop.packs.desktop.transfer.importing.nodes import Nodes
from khive_desktop.packs.desktop.transfer.importing.report import Report
from khive_desktop.packs.desktop.transfer.importing.vocabulary import Vocabulary
from khive_desktop.packs.kg.link import Link, new_edge, stored_order
from khive_desktop.store import transfer
from khive_desktop.store.tables import EDGES
from khive_desktop.store.transaction import Transaction


def _fits_as_metadata(relation: str, properties: Json) -> bool:
    try:
        check_metadata(relation, properties)
    except InvalidInput:
        return False
    labels = properties.get("labels", [])
    has_our_labels = isinstance(labels, list) and all(isinstance(label, str) for label in labels)
    return has_our_labels and isinstance(properties.get("originals", []), list)


def fold(relation: str, rows: Sequence[EdgeRow]) -> tuple[float, Json | None]:
    """The weight and metadata of the one edge that stands for these parallel rows."""
    first = rows[0]
    if len(rows) == 1 and first.weight is None and not first.properties and first.relation in (None, relation):
        return 1.0, None
    weights = [row.weight for row in rows if row.weight is not None]
    fitting = [weight for weight in weights if 0 <= weight <= 1]
    metadata: Json = {}
    if len(rows) == 1 and len(fitting) == len(weights) and _fits_as_metadata(relation, first.properties):
        metadata |= first.properties
        # A label that says what the canvas will say anyway is no property.
        if metadata.get("label") == edge_label(relation, metadata.get("labels")):
            del metadata["label"]
    else:
        originals = (
            {"relation": row.relation, "weight": row.weight, "properties": row.properties or None} for row in rows
        )
        metadata["originals"] = [{name: v for name, v in original.items() if v is not None} for original in originals]
    if labels := [row.relation for row in rows if row.relation and relation_in_words(row.relation) != relation]:
        metadata["labels"] = list(dict.fromkeys([*metadata.get("labels", ()), *labels]))
    return max(fitting, default=1.0) if len(fitting) == len(weights) else 1.0, metadata or None


def _joined(ours: Json | None, theirs: Json | None) -> Json | None:
    """Our metadata, with what only they have."""
    joined = (theirs or {}) | (ours or {})
    for name in ("labels", "originals"):
        have = (ours or {}).get(name)
        offered = (theirs or {}).get(name)
        if isinstance(have, list) and isinstance(offered, list):
            joined[name] = carry_over_set(have, (), offered)
    return joined or ours


def _as_claimed(source: Claim, target: Claim, earlier: str, now: str) -> tuple[Claim, Claim]:
    """A symmetric edge is claimed by its earlier end, so with such a relation the claim may be at the other."""
    may_be_turned = RELATIONS[earlier].symmetric or RELATIONS[now].symmetric
    is_turned = may_be_turned and f"{earlier} {target.current.seq}" not in source.current.edges
    return (target, source) if is_turned else (source, target)


class Edges:
    def __init__(self, tx: Transaction, vocabulary: Vocabulary, nodes: Nodes, report: Report) -> None:
        self._tx = tx
        self._vocabulary = vocabulary
        self._nodes = nodes
        self._report = report
        self._groups: dict[tuple[Claim, Claim, str], tuple[str, list[EdgeRow]]] = {}
        self._stored: dict[EdgeKey, Edge] = {}
        self._new: dict[EdgeKey, Edge] = {}
        self._papers: set[Claim] = set()

    def add_file(self, file: FileRows, ends: Ends) -> None:
        name = str(file.path)
        find = ends.find
        groups = self._groups
        self._tx.progress("Matching edges", 0.0)
        for row in reported(file.edges, 2 * len(file.edges), partial(self._tx.progress, "Matching edges")):
            source = find(row.source, file.path)
            target = find(row.target, file.path)
            if isinstance(source, str) or isinstance(target, str):
                self._skip(name, [row], source if isinstance(source, str) else str(target))
                continue
            if source is target:
                self._skip(name, [row], f"{row.source!r} is linked to itself, and the graph holds no self-loops")
                continue
            relation = self._vocabulary.relation(row.relation, source.entity, target.entity)
            if RELATIONS[relation].symmetric:
                if source.current.seq > target.current.seq:
                    source, target = target, source
            elif not row.directed and self._runs_from(target, source, relation):
                source, target = target, source
            rows = groups.setdefault((source, target, relation), (name, []))[1]
            if rows and file.catalogue:
                # An author has one position, even if two libraries have the same entry.
                self._report.edges["folded"] += 1
            else:
                rows.append(row)
            if file.catalogue and relation == "introduced_by":
                self._papers.add(source)

    def _runs_from(self, source: Claim, target: Claim, relation: str) -> bool:
        """An undirected edge keeps the direction in which it was first met."""
        return (source, target, relation) in self._groups or f"{relation} {target.current.seq}" in source.current.edges

    def place_of(self, edge: Edge) -> str | None:
        ends = {edge.source_seq, edge.target_seq}
        for (source, target, relation), (file, rows) in self._groups.items():
            if relation == edge.relation and {source.entity.seq, target.entity.seq} == ends:
                return f"{Path(file).name}: line {rows[0].line}"
        return None

    def _skip(self, file: str, rows: Sequence[EdgeRow], reason: str) -> None:
        for row in rows:
            self._report.skip(Problem(file, row.line, reason, "edges"))

    def write(self) -> None:
        tx = self._tx
        for edge in tx.edges_from({claim.entity.seq for claim in self._nodes.claims}):
            self._stored[natural_key(edge)] = edge
        fates = self._report.edges
        groups = reported(
            self._groups.items(), len(self._groups), lambda part: tx.progress("Matching edges", (1 + part) / 2)
        )
        for (source, target, relation), (file, rows) in groups:
            weight, metadata = fold(relation, rows)
            earlier = source.stored and self._earlier_relation(source, target, relation, rows[0], [weight, metadata])
            try:
                if earlier:
                    wanted = Link(source.entity, target.entity, relation, weight, metadata)
                    fates[self._remap(source, target, earlier, wanted)] += 1
                else:
                    fates[self._give(source, target, relation, weight, metadata)] += 1
                if len(rows) > 1:
                    fates["folded"] += len(rows) - 1
            except InvalidInput as refusal:
                self._skip(file, rows, refusal.reason)
        tx.add_all(list(self._new.values()))
        self._retract_authors()

    def _earlier_relation(
        self, source: Claim, target: Claim, relation: str, row: EdgeRow, now: list[object]
    ) -> str | None:
        """That of the edge which the same rows gave under another mapping, or between other kinds."""
        if f"{relation} {target.current.seq}" in source.current.edges or target.is_remade:
            return None
        meant = relation_in_words(row.relation or "")
        for other in RELATIONS if meant is None else {meant, PLAIN_LINK} - {relation}:
            start, end = _as_claimed(source, target, other, relation)
            before = start.current.edges.get(f"{other} {end.current.seq}")
            if before and (start, end, other) not in self._groups:
                labels = (before[2] or {}).get("labels", [])
                if before[1:] == now or other == meant or row.relation in labels:
                    return other
        return None

    def _remap(self, source: Claim, target: Claim, earlier: str, wanted: Link) -> Fate:
        """The edge keeps its id and its notes. One that the user has deleted, moved or retyped stays as it is."""
        tx = self._tx
        (holder, far) = _as_claimed(source, target, earlier, wanted.relation)
        claimed = f"{earlier} {far.current.seq}"
        edge_seq, old_weight, old_metadata = holder.current.edges[claimed]
        start, end = stored_order(wanted.relation, source.entity, target.entity)
        edge = tx.record(edge_seq)
        key = (tx.author.namespace, start.seq, end.seq, wanted.relation, None)
        twin = self._new.get(key) or self._stored.get(key)
        if not (
            isinstance(edge, Edge)
            and is_live(edge)
            and edge.relation in (earlier, PLAIN_LINK)
            and {edge.source_seq, edge.target_seq} == {start.seq, end.seq}
            and (twin is None or twin.seq == edge.seq)
        ):
            return "unchanged"
        if not self._vocabulary.remaps:
            self._report.mapped_otherwise["edges"] += edge.relation != wanted.relation
            return "unchanged"
        metadata = carry_over_map(edge.metadata, old_metadata, wanted.metadata)[0]
        check_metadata(wanted.relation, metadata)
        ends: Json = {"source_seq": start.seq, "source_id": start.id, "target_seq": end.seq, "target_id": end.id}
        weight = wanted.weight if edge.weight == old_weight else edge.weight
        self._stored.pop(natural_key(edge), None)
        self._stored[key] = tx.save(
            edge, edge._replace(relation=wanted.relation, weight=weight, metadata=metadata, **ends)
        )
        del holder.current.edges[claimed]
        source.current.edges[f"{wanted.relation} {target.current.seq}"] = [edge.seq, wanted.weight, wanted.metadata]
        return "updated"

    def _retract_authors(self) -> None:
        """An entry lists all its authors, so one that it no longer lists goes, unless someone else claims the edge."""
        tx = self._tx
        papers = [claim for claim in self._papers if claim.stored]
        listed = {(source, f"{relation} {target.current.seq}") for source, target, relation in self._groups if papers}
        dropped = {}
        for paper in papers:
            for claimed in [each for each in paper.current.edges if each.startswith("introduced_by ")]:
                if (paper, claimed) not in listed:
                    edge_seq, *values = paper.current.edges.pop(claimed)
                    dropped[edge_seq] = values
        if not dropped:
            return
        rows = {row.seq: row for row in transfer.given_to(tx, (paper.entity.id for paper in papers))}
        rows |= {claim.current.seq: claim.current for claim in self._nodes.claims}
        imported = (row.edges.values() for row in rows.values() if row.source.startswith(SOURCE_PREFIX))
        kept = {given[0] for each in imported for given in each} | {e.target_seq for e in tx.edges_touching(dropped)}
        edges = tx.records(EDGES, dropped.keys() - kept)
        tx.remove_all([edge for edge in edges if [edge.weight, edge.metadata] == dropped[edge.seq]])

    def _give(self, source: Claim, target: Claim, relation: str, weight: float, metadata: Json | None) -> Fate:
        """What became of the edge. The source's claim remembers its seq and its values."""
        claimed = f"{relation} {target.current.seq}"
        start, end = stored_order(relation, source.entity, target.entity)
        key = (self._tx.author.namespace, start.seq, end.seq, relation, None)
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
        reread = edge._replace(weight=weight if edge.weight == old_weight else edge.weight, metadata=metadata)
        saved = self._tx.save(edge, reread)
        self._stored[natural_key(edge)] = saved
        return "unchanged" if saved is edge else "updated"
