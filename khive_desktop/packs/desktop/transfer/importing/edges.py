"""Turns edge rows into edges."""

from collections.abc import Sequence
from functools import partial
from operator import itemgetter
from pathlib import Path

from khive_desktop.formats.records import EdgeRow, FileRows, Problem, reported
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.own_words import Meant, word_key
from khive_desktop.model.records import Edge, EdgeKey, is_live, labels_of
from khive_desktop.model.relations import PLAIN_LINK, check_metadata
from khive_desktop.packs.desktop.adoption import meant_by, term_of
from khive_desktop.packs.desktop.fates import Fate
from khive_desktop.packs.desktop.transfer.importing.claims import SOURCE_PREFIX, Claim
from khive_desktop.packs.desktop.transfer.importing.earlier_edges import Earlier, EarlierEdges
from khive_desktop.packs.desktop.transfer.importing.edge_groups import EdgeGroups
from khive_desktop.packs.desktop.transfer.importing.ends.finding import Ends
from khive_desktop.packs.desktop.transfer.importing.folding import fold, joined
from khive_desktop.packs.desktop.transfer.importing.nodes import Nodes
from khive_desktop.packs.desktop.transfer.importing.report import Report
from khive_desktop.packs.desktop.transfer.importing.rereading import EdgeValues, reread_edge
from khive_desktop.packs.desktop.transfer.importing.vocabulary import Vocabulary
from khive_desktop.packs.kg.link import Joinable, between, edge_joining, stored_order
from khive_desktop.store import transfer
from khive_desktop.store.tables import EDGES
from khive_desktop.store.transaction import BATCH_ROWS, Transaction


def _claim_of(edge_seq: int, values: EdgeValues, own: str | None, row: EdgeRow) -> list[object]:
    given: list[object] = [edge_seq, *values]
    return [*given, word_key(row.word)] if own and row.word != own and word_key(row.word) != word_key(own) else given


class Edges:
    def __init__(self, tx: Transaction, vocabulary: Vocabulary, nodes: Nodes, report: Report) -> None:
        self._tx = tx
        self._vocabulary = vocabulary
        self._nodes = nodes
        self._report = report
        self._groups = EdgeGroups()
        #: The groups whose words stay the labels that an earlier import made of them.
        self._left_as_labels: set[tuple[Claim, Claim, str]] = set()
        self._earlier = EarlierEdges()
        self._claims_learnt = 0
        # The new edges: those that another group may come upon, and the rest.
        self._new: dict[EdgeKey, Edge] = {}
        self._unwritten: list[Edge] = []
        self._papers: set[Claim] = set()

    def add_file(self, file: FileRows, ends: Ends) -> None:
        name = str(file.path)
        find = ends.find
        groups = self._groups
        groups.begin(file)
        self._earlier.learn(self._nodes.claims[self._claims_learnt :])
        self._claims_learnt = len(self._nodes.claims)
        self._tx.progress("Matching edges", 0.0)
        for row in reported(file.edges, len(file.edges), partial(self._tx.progress, "Matching edges")):
            source = find(row.source, file.path)
            target = find(row.target, file.path)
            if isinstance(source, str) or isinstance(target, str):
                self._skip(name, [row], source if isinstance(source, str) else str(target))
                groups.pass_over()
                continue
            meant = self._vocabulary.relation(row, source.entity, target.entity)
            if source is target and not meant.own:
                self._skip(name, [row], f"{row.source!r} is linked to itself, which only an own relation can be")
                groups.pass_over()
                continue
            labelled = self._labelled_before(source, target, row) if meant.own and source.stored else None
            meant = labelled or meant
            if self._is_turned(source, target, meant, row):
                source, target = target, source
            if labelled:
                self._left_as_labels.add((source, target, term_of(meant)))
            if file.catalogue and groups.has(source, target, term_of(meant)):
                # An author has one position, even if two libraries have the same entry.
                self._report.edges["folded"] += 1
                groups.pass_over()
            else:
                groups.add(source, target, meant, row)
            if file.catalogue and term_of(meant) == "introduced_by":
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
            return source.seq > target.seq
        if meant.symmetric:
            return self._runs_from(target, source, meant) and not self._runs_from(source, target, meant)
        return not row.directed and self._runs_from(target, source, meant)

    def _runs_from(self, source: Claim, target: Claim, meant: Meant) -> bool:
        """An undirected edge keeps the direction in which it was first met."""
        term = term_of(meant)
        return self._groups.has(source, target, term) or bool(source.given_as(f"{term} {target.seq}"))

    def place_of(self, edge: Edge) -> str | None:
        ends = {edge.source_seq, edge.target_seq}
        for file, source, target, meant, rows in self._groups:
            if meant[:2] == (edge.relation, edge.own_relation) and {source.entity.seq, target.entity.seq} == ends:
                return f"{Path(file).name}: line {rows[0].line}"
        return None

    def _skip(self, file: str, rows: Sequence[EdgeRow], reason: str) -> None:
        for row in rows:
            self._report.skip(Problem(file, row.line, reason, "edges"))

    def write(self) -> None:
        tx = self._tx
        are_apart = self._are_groups_apart()
        if are_apart:
            self._groups.save_memory()
        fates = self._report.edges
        groups = reported(self._groups, self._groups.count, partial(tx.progress, "Writing edges"))
        for file, source, target, meant, rows in groups:
            wanted = fold(meant.base, rows, meant.own)
            earlier = source.stored and self._given_otherwise(source, target, meant, rows[0], list(wanted))
            try:
                if earlier:
                    fates[self._remap(file, source, target, earlier, meant, wanted, rows[0])] += 1
                elif are_apart and source.entity.is_new and target.entity.is_new:
                    self._unwritten.append(self._made(source, target, meant, wanted, rows[0]))
                    fates["added"] += 1
                else:
                    fates[self._give(file, source, target, meant, wanted, rows[0])] += 1
                if len(rows) > 1:
                    fates["folded"] += len(rows) - 1
            except InvalidInput as refusal:
                self._skip(file, rows, refusal.reason)
            if self._left_as_labels and (source, target, term_of(meant)) in self._left_as_labels:
                left = self._stored(source, target, meant)
                self._report.mapped_otherwise["edges"] += bool(left and is_live(left) and labels_of(left))
            if are_apart and len(self._unwritten) + len(self._new) == BATCH_ROWS:
                self._write_new()
        self._write_new()
        self._retract_authors()

    def _are_groups_apart(self) -> bool:
        """Whether no group can come upon another's edge. So it is in a first import, unless rows share an entity."""
        claims = self._nodes.claims
        return not any(claim.stored for claim in claims) and len({claim.entity.seq for claim in claims}) == len(claims)

    def _write_new(self) -> None:
        new = sorted([*self._unwritten, *self._new.values()], key=itemgetter(0))
        for start in range(0, len(new), BATCH_ROWS):
            if start:
                self._tx.progress("Writing edges", 1.0)
            self._tx.add_and_forget(new[start : start + BATCH_ROWS])
        self._unwritten, self._new = [], {}

    def _key(self, source: Joinable, target: Joinable, meant: Meant) -> EdgeKey:
        """The edge of a symmetric own word may be there from either end."""
        start, end = stored_order(meant.base, source, target)
        namespace = self._tx.author.namespace
        if meant.own and meant.symmetric:
            turned = (namespace, end.seq, start.seq, meant.base, meant.own)
            if turned in self._new:
                return turned
        return namespace, start.seq, end.seq, meant.base, meant.own

    def _stored(self, source: Claim, target: Claim, meant: Meant) -> Edge | None:
        if source.entity.is_new or target.entity.is_new:
            return None
        start, end = stored_order(meant.base, source.entity, target.entity)
        return self._tx.edge_at(self._tx.author.namespace, start.seq, end.seq, meant.base, meant.own)

    def _given_otherwise(
        self, source: Claim, target: Claim, meant: Meant, row: EdgeRow, values: list[object]
    ) -> Earlier | None:
        """The edge that the same rows gave under another mapping, or between other kinds."""
        if f"{term_of(meant)} {target.seq}" in source.edges:
            return None
        for earlier in self._earlier.between(source, target, either_way=meant.symmetric or meant.is_inverse):
            if not self._groups.has(earlier.holder, earlier.far, earlier.term) and earlier.is_of(row, meant, values):
                return earlier
        return None

    def _remap(
        self, file: str, source: Claim, target: Claim, earlier: Earlier, meant: Meant, wanted: EdgeValues, row: EdgeRow
    ) -> Fate:
        """The edge keeps its id and its notes. One that the user has deleted, moved or retyped stays as it is."""
        tx = self._tx
        words = self._vocabulary.words
        edge_seq, old_weight, old_metadata, *_ = earlier.given
        was = meant_by(earlier.term)
        start, end = stored_order(meant.base, source.entity, target.entity)
        edge = tx.record(edge_seq)
        twin = self._new.get(self._key(source.entity, target.entity, meant)) or self._stored(source, target, meant)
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
        changed = self._reread(file, row, edge, (old_weight, old_metadata), wanted)
        check_metadata(meant.base, changed.metadata)
        if not is_only_renamed:
            words.keep("relation", meant.own)
            changed = between(changed._replace(relation=meant.base, own_relation=meant.own), start, end)
        saved = tx.save(edge, changed)
        del earlier.holder.edges[earlier.name]
        source.edges[f"{term_of(meant)} {target.seq}"] = _claim_of(edge.seq, wanted, meant.own, row)
        return "unchanged" if saved is edge else "updated"

    def _retract_authors(self) -> None:
        """An entry lists all its authors, so one that it no longer lists goes, unless someone else claims the edge."""
        tx = self._tx
        papers = [claim for claim in self._papers if claim.stored]
        if not papers:
            return
        listed = {(source, f"{term_of(meant)} {target.seq}") for _, source, target, meant, _ in self._groups}
        dropped = {}
        for paper in papers:
            for claimed in [each for each in paper.edges if each.startswith("introduced_by ")]:
                if (paper, claimed) not in listed:
                    edge_seq, *values = paper.edges.pop(claimed)
                    dropped[edge_seq] = values
        if not dropped:
            return
        rows = {row.seq: row for row in transfer.given_to(tx, (paper.entity.id for paper in papers))}
        rows |= {claim.seq: claim.current for claim in self._nodes.claims}
        imported = (row.edges.values() for row in rows.values() if row.source.startswith(SOURCE_PREFIX))
        kept = {given[0] for each in imported for given in each} | {e.target_seq for e in tx.edges_touching(dropped)}
        edges = tx.records(EDGES, dropped.keys() - kept)
        tx.remove_all([edge for edge in edges if [edge.weight, edge.metadata] == dropped[edge.seq]])

    def _give(self, file: str, source: Claim, target: Claim, meant: Meant, wanted: EdgeValues, row: EdgeRow) -> Fate:
        """What became of the edge. The source's claim remembers its seq and its values."""
        claimed = f"{term_of(meant)} {target.seq}"
        weight, metadata = wanted
        if (before := source.given_as(claimed)) and not target.is_remade:
            edge_seq, *given = before[:3]
            if (now := _claim_of(edge_seq, wanted, meant.own, row)) != before:
                source.edges[claimed] = now
            # The user may have moved, changed or deleted the edge since; it is not given a second time.
            if given == [weight, metadata]:
                return "unchanged"
            edge = self._tx.record(edge_seq) or self._stored(source, target, meant)
            if not isinstance(edge, Edge):
                return "unchanged"
            reread = self._reread(file, row, edge, (given[0], given[1]), wanted)
            check_metadata(edge.relation, reread.metadata)
            return "unchanged" if self._tx.save(edge, reread) is edge else "updated"
        if not (source.entity.is_live and target.entity.is_live):
            raise InvalidInput("one of its ends has been deleted from the store")
        if source.entity.seq == target.entity.seq and source is not target:
            raise InvalidInput("its two ends have been merged into one entity")
        fate: Fate
        key = self._key(source.entity, target.entity, meant)
        if twin := self._new.get(key):
            edge = self._new[key] = twin._replace(metadata=joined(twin.metadata, metadata))
            fate = "folded"
        elif twin := self._stored(source, target, meant):
            if not is_live(twin):
                raise InvalidInput("this edge has been deleted from the store; it stays deleted")
            edge = self._tx.save(twin, twin._replace(metadata=joined(twin.metadata, metadata)))
            fate = "unchanged" if edge is twin else "updated"
        else:
            self._new[key] = self._made(source, target, meant, wanted, row)
            return "added"
        source.edges[claimed] = _claim_of(edge.seq, wanted, meant.own, row)
        return fate

    def _made(self, source: Claim, target: Claim, meant: Meant, wanted: EdgeValues, row: EdgeRow) -> Edge:
        self._vocabulary.words.keep("relation", meant.own)
        edge = edge_joining(self._tx, source.entity, target.entity, meant.base, meant.own, *wanted)
        source.add_edge(f"{term_of(meant)} {target.seq}", _claim_of(edge.seq, wanted, meant.own, row))
        return edge

    def _reread(self, file: str, row: EdgeRow, edge: Edge, before: EdgeValues, now: EdgeValues) -> Edge:
        reread, untaken = reread_edge(edge, before, now)
        if untaken and is_live(edge):
            self._report.note_untaken(Path(file), row.line, "the edge", untaken)
        return reread
