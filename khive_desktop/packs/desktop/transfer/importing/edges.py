"""Turns edge rows into edges. What our vocabulary has no place for is kept in the edge's metadata."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from khive_desktop.formats.records import EdgeRow, FileRows, Problem, reported
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.own_words import Meant, word_key
from khive_desktop.model.records import Edge, EdgeKey, Entity, edge_label, is_live, labels_of, natural_key
from khive_desktop.model.relations import PLAIN_LINK, check_metadata, relation_in_words
from khive_desktop.model.three_way import carry_over_map, carry_over_set
from khive_desktop.model.values import RESERVED_PROPERTY, Json
from khive_desktop.packs.desktop.adoption import meant_by, term_of
from khive_desktop.packs.desktop.fates import Fate
from khive_desktop.packs.desktop.transfer.importing.claims import SOURCE_PREFIX, Claim
from khive_desktop.packs.desktop.transfer.importing.earlier_edges import Earlier, EarlierEdges
from khive_desktop.packs.desktop.transfer.importing.ends.finding import Ends
from khive_desktop.packs.desktop.transfer.importing.nodes import Nodes
from khive_desktop.packs.desktop.transfer.importing.report import Report
from khive_desktop.packs.desktop.transfer.importing.vocabulary import Vocabulary
from khive_desktop.packs.kg.link import Link, between, new_edge, stored_order
from khive_desktop.store import transfer
from khive_desktop.store.tables import EDGES
from khive_desktop.store.transaction import Transaction

# The keys that an edge's metadata gives a meaning.
_TELLING_KEYS = frozenset(("label", "labels", "originals", "optional", "dependency_kind", RESERVED_PROPERTY))


def _fits_as_metadata(relation: str, properties: Json) -> bool:
    try:
        check_metadata(relation, properties)
    except InvalidInput:
        return False
    labels = properties.get("labels", [])
    has_our_labels = isinstance(labels, list) and all(isinstance(label, str) for label in labels)
    return has_our_labels and isinstance(properties.get("originals", []), list)


def fold(relation: str, rows: Sequence[EdgeRow], own: str | None = None) -> tuple[float, Json | None]:
    """The weight and metadata of the one edge that stands for these parallel rows."""
    first = rows[0]
    is_plain = len(rows) == 1 and (own or first.word in ("", relation)) and _TELLING_KEYS.isdisjoint(first.properties)
    if is_plain and (first.weight is None or 0 <= first.weight <= 1):
        return 1.0 if first.weight is None else first.weight, dict(first.properties) or None
    weights = [row.weight for row in rows if row.weight is not None]
    fitting = [weight for weight in weights if 0 <= weight <= 1]
    metadata: Json = {}
    if len(rows) == 1 and len(fitting) == len(weights) and _fits_as_metadata(relation, first.properties):
        metadata |= first.properties
        # A label that says what the canvas will say anyway is no property.
        if "label" in metadata and metadata["label"] == edge_label(relation, metadata.get("labels"), own):
            del metadata["label"]
    else:
        originals = (
            {"relation": row.relation, "weight": row.weight, "properties": row.properties or None} for row in rows
        )
        metadata["originals"] = [{name: v for name, v in original.items() if v is not None} for original in originals]
    if not own and (labels := [row.word for row in rows if row.word and relation_in_words(row.word) != relation]):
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


def _claim_of(edge_seq: int, wanted: Link, row: EdgeRow) -> list[object]:
    given: list[object] = [edge_seq, wanted.weight, wanted.metadata]
    own = wanted.own_relation
    return [*given, word_key(row.word)] if own and row.word != own and word_key(row.word) != word_key(own) else given


class Edges:
    def __init__(self, tx: Transaction, vocabulary: Vocabulary, nodes: Nodes, report: Report) -> None:
        self._tx = tx
        self._vocabulary = vocabulary
        self._nodes = nodes
        self._report = report
        self._groups: dict[tuple[Claim, Claim, str], tuple[str, Meant, list[EdgeRow]]] = {}
        #: The groups whose words stay the labels that an earlier import made of them.
        self._left_as_labels: set[tuple[Claim, Claim, str]] = set()
        self._earlier = EarlierEdges()
        self._claims_learnt = 0
        self._stored: dict[EdgeKey, Edge] = {}
        self._new: dict[EdgeKey, Edge] = {}
        self._papers: set[Claim] = set()

    def add_file(self, file: FileRows, ends: Ends) -> None:
        name = str(file.path)
        find = ends.find
        groups = self._groups
        self._earlier.learn(self._nodes.claims[self._claims_learnt :])
        self._claims_learnt = len(self._nodes.claims)
        self._tx.progress("Matching edges", 0.0)
        for row in reported(file.edges, 2 * len(file.edges), partial(self._tx.progress, "Matching edges")):
            source = find(row.source, file.path)
            target = find(row.target, file.path)
            if isinstance(source, str) or isinstance(target, str):
                self._skip(name, [row], source if isinstance(source, str) else str(target))
                continue
            meant = self._vocabulary.relation(row, source.entity, target.entity)
            if source is target and not meant.own:
                self._skip(name, [row], f"{row.source!r} is linked to itself, which only an own relation can be")
                continue
            labelled = self._labelled_before(source, target, row) if meant.own and source.stored else None
            meant = labelled or meant
            term = term_of(meant)
            if self._is_turned(source, target, meant, row):
                source, target = target, source
            rows = groups.setdefault((source, target, term), (name, meant, []))[2]
            if labelled:
                self._left_as_labels.add((source, target, term))
            if rows and file.catalogue:
                # An author has one position, even if two libraries have the same entry.
                self._report.edges["folded"] += 1
            else:
                rows.append(row)
            if file.catalogue and term == "introduced_by":
                self._papers.add(source)

    def _labelled_before(self, source: Claim, target: Claim, row: EdgeRow) -> Meant | None:
        """The relation of the edge that has this row's word as a label. Only a remapping takes the word off it."""
        for earlier in self._earlier.between(source, target, either_way=not row.directed):
            if not (meant := meant_by(earlier.term)).own and earlier.has_label(row.word):
                edge = self._tx.record(earlier.given[0]) if self._vocabulary.remaps else None
                labels = labels_of(edge) if isinstance(edge, Edge) and is_live(edge) and not edge.own_relation else []
                return None if word_key(row.word) in map(word_key, labels) else meant
        return None

    def _is_turned(self, source: Claim, target: Claim, meant: Meant, row: EdgeRow) -> bool:
        if meant.is_inverse:
            return True
        if meant.symmetric and not meant.own:
            return source.current.seq > target.current.seq
        if meant.symmetric:
            return self._runs_from(target, source, meant) and not self._runs_from(source, target, meant)
        return not row.directed and self._runs_from(target, source, meant)

    def _runs_from(self, source: Claim, target: Claim, meant: Meant) -> bool:
        """An undirected edge keeps the direction in which it was first met."""
        term = term_of(meant)
        return (source, target, term) in self._groups or f"{term} {target.current.seq}" in source.current.edges

    def place_of(self, edge: Edge) -> str | None:
        ends = {edge.source_seq, edge.target_seq}
        for (source, target, _), (file, meant, rows) in self._groups.items():
            if meant[:2] == (edge.relation, edge.own_relation) and {source.entity.seq, target.entity.seq} == ends:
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
        for (source, target, term), (file, meant, rows) in groups:
            weight, metadata = fold(meant.base, rows, meant.own)
            wanted = Link(source.entity, target.entity, meant.base, weight, metadata, own_relation=meant.own)
            earlier = source.stored and self._given_otherwise(source, target, meant, rows[0], [weight, metadata])
            try:
                if earlier:
                    fates[self._remap(source, target, earlier, meant, wanted, rows[0])] += 1
                else:
                    fates[self._give(source, target, meant, wanted, rows[0])] += 1
                if len(rows) > 1:
                    fates["folded"] += len(rows) - 1
            except InvalidInput as refusal:
                self._skip(file, rows, refusal.reason)
            if (source, target, term) in self._left_as_labels:
                left = self._stored.get(self._key(source.entity, target.entity, meant))
                self._report.mapped_otherwise["edges"] += bool(left and is_live(left) and labels_of(left))
        tx.add_all(list(self._new.values()))
        self._retract_authors()

    def _key(self, source: Entity, target: Entity, meant: Meant) -> EdgeKey:
        """The edge of a symmetric own word may be there from either end."""
        start, end = stored_order(meant.base, source, target)
        namespace = self._tx.author.namespace
        if meant.own and meant.symmetric:
            turned = (namespace, end.seq, start.seq, meant.base, meant.own)
            if turned in self._stored or turned in self._new:
                return turned
        return namespace, start.seq, end.seq, meant.base, meant.own

    def _given_otherwise(
        self, source: Claim, target: Claim, meant: Meant, row: EdgeRow, values: list[object]
    ) -> Earlier | None:
        """The edge that the same rows gave under another mapping, or between other kinds."""
        if f"{term_of(meant)} {target.current.seq}" in source.current.edges:
            return None
        for earlier in self._earlier.between(source, target, either_way=meant.symmetric or meant.is_inverse):
            if (earlier.holder, earlier.far, earlier.term) not in self._groups and earlier.is_of(row, meant, values):
                return earlier
        return None

    def _remap(self, source: Claim, target: Claim, earlier: Earlier, meant: Meant, wanted: Link, row: EdgeRow) -> Fate:
        """The edge keeps its id and its notes. One that the user has deleted, moved or retyped stays as it is."""
        tx = self._tx
        words = self._vocabulary.words
        edge_seq, old_weight, old_metadata, *_ = earlier.given
        was = meant_by(earlier.term)
        start, end = stored_order(wanted.relation, source.entity, target.entity)
        edge = tx.record(edge_seq)
        key = self._key(source.entity, target.entity, meant)
        twin = self._new.get(key) or self._stored.get(key)
        if not (
            isinstance(edge, Edge)
            and is_live(edge)
            and edge.relation in (was.base, PLAIN_LINK)
            and edge.own_relation == words.present_name("relation", was.own)
            and {edge.source_seq, edge.target_seq} == {start.seq, end.seq}
            and (twin is None or twin.seq == edge.seq)
        ):
            return "unchanged"
        is_only_renamed = bool(meant.own) and twin is not None
        if not (self._vocabulary.remaps or is_only_renamed):
            self._report.mapped_otherwise["edges"] += (edge.relation, edge.own_relation) != meant[:2]
            return "unchanged"
        metadata = carry_over_map(edge.metadata, old_metadata, wanted.metadata)[0]
        check_metadata(wanted.relation, metadata)
        changed = edge._replace(weight=wanted.weight if edge.weight == old_weight else edge.weight, metadata=metadata)
        if not is_only_renamed:
            words.keep("relation", meant.own)
            changed = between(changed._replace(relation=meant.base, own_relation=meant.own), start, end)
        self._stored.pop(natural_key(edge), None)
        saved = self._stored[key] = tx.save(edge, changed)
        del earlier.holder.current.edges[earlier.name]
        source.current.edges[f"{term_of(meant)} {target.current.seq}"] = _claim_of(edge.seq, wanted, row)
        return "unchanged" if saved is edge else "updated"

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

    def _give(self, source: Claim, target: Claim, meant: Meant, wanted: Link, row: EdgeRow) -> Fate:
        """What became of the edge. The source's claim remembers its seq and its values."""
        claimed = f"{term_of(meant)} {target.current.seq}"
        weight = wanted.weight
        metadata = wanted.metadata
        key = self._key(source.entity, target.entity, meant)
        if (before := source.current.edges.get(claimed)) and not target.is_remade:
            edge_seq, *given = before[:3]
            source.current.edges[claimed] = _claim_of(edge_seq, wanted, row)
            # The user may have moved, changed or deleted the edge since; it is not given a second time.
            if given == [weight, metadata]:
                return "unchanged"
            edge = self._tx.record(edge_seq) or self._stored.get(key)
            return self._reread(edge, given[0], given[1], weight, metadata) if isinstance(edge, Edge) else "unchanged"
        if not (is_live(source.entity) and is_live(target.entity)):
            raise InvalidInput("one of its ends has been deleted from the store")
        if source.entity.seq == target.entity.seq and source is not target:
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
            self._vocabulary.words.keep("relation", meant.own)
            edge = self._new[key] = new_edge(self._tx, wanted)
            fate = "added"
        source.current.edges[claimed] = _claim_of(edge.seq, wanted, row)
        return fate

    def _reread(self, edge: Edge, old_weight: float, old: Json | None, weight: float, new: Json | None) -> Fate:
        metadata = carry_over_map(edge.metadata, old, new)[0]
        check_metadata(edge.relation, metadata)
        reread = edge._replace(weight=weight if edge.weight == old_weight else edge.weight, metadata=metadata)
        saved = self._tx.save(edge, reread)
        self._stored[natural_key(edge)] = saved
        return "unchanged" if saved is edge else "updated"
