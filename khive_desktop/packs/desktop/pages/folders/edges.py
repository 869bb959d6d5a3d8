"""Keeps the edges that pages claim in step with their links."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from khive_desktop.model.ontology import Ontology
from khive_desktop.model.own_words import Meant, word_key
from khive_desktop.model.pages import FROM_PAGE, is_from_page, taken_over
from khive_desktop.model.records import Edge, EdgeKey, Entity, Provenance, is_live, labels_of, natural_key
from khive_desktop.model.relations import RELATIONS, relation_in_words
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.adoption import Adoption
from khive_desktop.packs.desktop.pages.folders.keys import Keys, target_of, written_in
from khive_desktop.packs.desktop.pages.folders.rows import Draft
from khive_desktop.packs.kg.link import Link, new_edge, stored_order
from khive_desktop.store.tables import EDGES
from khive_desktop.store.transaction import Transaction


class _Dropped(NamedTuple):
    """What a page has stopped saying of an edge. `is_unwritten` if the link has left its text."""

    edge: Edge
    labels: list[str]
    is_unwritten: bool


def _labelled(edge: Edge, labels: list[str]) -> Edge:
    if labels == labels_of(edge):
        return edge
    rest = {key: value for key, value in (edge.metadata or {}).items() if key != "labels"}
    return edge._replace(metadata=rest | {"labels": labels} if labels else rest or None)


class PageEdges:
    """`fates` accounts for every link that `give` was told of."""

    def __init__(
        self, tx: Transaction, ontology: Ontology, words: Adoption, draft: Draft, rows: Sequence[Provenance]
    ) -> None:
        self._tx = tx
        self._words = words
        self._keys = Keys(ontology, words)
        self._draft = draft
        self._by_id: dict[str, Edge] = {}
        self._by_ends: dict[EdgeKey, Edge] = {}
        self._loaded: set[int] = set()
        self._dropped: list[_Dropped] = []
        self.fates: Counter[str] = Counter()
        self._load(rows)

    def _load(self, rows: Sequence[Provenance]) -> None:
        sources = {entity.seq for row in rows if (entity := self._draft.survivor(row.entity_id))} - self._loaded
        self._loaded |= sources
        self._remember(self._tx.edges_from(sources))
        claimed = {edge_id for row in rows for edge_id, _ in row.edges.values()}
        self._remember(self._tx.with_ids(EDGES, claimed - self._by_id.keys()))

    def _remember(self, edges: Iterable[Edge]) -> None:
        for edge in edges:
            self._by_id[edge.id] = self._by_ends[natural_key(edge)] = edge

    def _between(self, source: Entity, target: Entity, meant: Meant) -> Edge | None:
        start, end = stored_order(meant.base, *((target, source) if meant.is_inverse else (source, target)))
        edge = self._by_ends.get((source.namespace, start.seq, end.seq, meant.base, meant.own))
        if edge is None and meant.symmetric:
            edge = self._by_ends.get((source.namespace, end.seq, start.seq, meant.base, meant.own))
        if edge is None and (meant.symmetric or meant.is_inverse):
            edge = self._tx.edge_at(source.namespace, start.seq, end.seq, meant.base, meant.own)
        return edge and self._draft.now(edge)

    def _claimed(self, row: Provenance, claim: str) -> Edge | None:
        """The edge that was given, or else the twin into which a merge has folded it."""
        if edge := self._by_id.get(row.edges[claim][0]):
            return self._draft.now(edge)
        source = self._draft.survivor(row.entity_id)
        target = self._draft.survivor(target_of(claim))
        return self._between(source, target, self._keys.meant(claim)) if source and target else None

    def give(self, row: Provenance, links: Sequence[tuple[str, str]], unwritten: set[str]) -> Json:
        """The row's new claims. `links` are target ids with labels; `unwritten` are ids that it no longer names."""
        draft = self._draft
        wanted = dict[str, list[str]]()
        source = draft.survivor(row.entity_id)
        earlier = self._keys.earlier(row)
        for target_id, label in links:
            target = draft.survivor(target_id)
            assert source is not None
            assert target is not None
            given = earlier.get((target_id, word_key(label))) if earlier else None
            claim = self._keys.claim(label, given, source, target, target_id)
            self.fates["folded"] += claim in wanted
            labels = wanted.setdefault(claim, [])
            if label and relation_in_words(label) != written_in(claim).name:
                labels.append(label)
        wanted = {claim: list(dict.fromkeys(labels)) for claim, labels in wanted.items()}
        claims = {claim: held for claim, labels in wanted.items() if (held := self._claim(row, claim, labels))}
        for claim, (edge_id, labels) in row.edges.items():
            if claims.get(claim) != [edge_id, labels] and (edge := self._claimed(row, claim)):
                self._dropped.append(_Dropped(edge, labels, target_of(claim) in unwritten))
        return claims

    def _claim(self, row: Provenance, claim: str, labels: list[str]) -> list[object] | None:
        meant = self._keys.meant(claim)
        target_id = target_of(claim)
        source = self._draft.survivor(row.entity_id)
        target = self._draft.survivor(target_id)
        assert source is not None
        assert target is not None
        before = row.edges.get(claim)
        edge = self._claimed(row, claim) if before else None
        if source.seq == target.seq and not (meant.own and row.entity_id == target_id):
            self.fates["skipped"] += 1
            return None if before is None or edge else [before[0], labels]
        if before and edge is None:
            # The user has removed it for good.
            self.fates["unchanged"] += 1
            return [before[0], labels]
        # An edge that was given to a merged entity stays behind when the merge is undone.
        if edge is None or {edge.source_seq, edge.target_seq} != {source.seq, target.seq}:
            before = None
            edge = self._between(source, target, meant)
        shown = [] if meant.own else labels
        metadata: Json = {FROM_PAGE: True, "labels": shown} if shown else {FROM_PAGE: True}
        if edge is None:
            self._words.keep("relation", meant.own)
            start, end = (target, source) if meant.is_inverse else (source, target)
            made = new_edge(self._tx, Link(start, end, meant.base, metadata=metadata, own_relation=meant.own))
            fate = "added"
            changed = made._replace(namespace=source.namespace)
        elif not is_live(edge) and (edge.metadata or {}).get(FROM_PAGE) is False:
            fate = "added"
            changed = edge._replace(deleted_at=None, metadata=metadata)
        else:
            known = {*labels_of(edge), *(before[1] if before else ())}
            changed = _labelled(edge, [*labels_of(edge), *(label for label in shown if label not in known)])
            fate = "folded" if not before else "unchanged" if changed is edge else "updated"
        self.fates[fate] += 1
        if changed is not edge:
            self._remember([self._draft.put(changed)])
        return [changed.id, labels]

    def withdraw(self) -> None:
        """Takes back what the pages have dropped, once all their rows are up to date, unless another page says it."""
        if not self._dropped:
            return
        edges = {dropped.edge.seq: dropped.edge for dropped in self._dropped}
        holders = {edge.source_id for edge in edges.values()}
        holders |= {
            edge.target_id for edge in edges.values() if edge.own_relation or RELATIONS[edge.relation].symmetric
        }
        held = self._held(self._draft.rows_of(holders))
        annotated = {tie.target_seq for tie in self._tx.edges_touching(edges) if is_live(tie)}
        for stale, labels, is_unwritten in self._dropped:
            edge = self._draft.now(stale)
            gone = set(labels).difference(held.get(edge.seq, ()))
            edge = _labelled(edge, [label for label in labels_of(edge) if label not in gone])
            if edge.seq not in held and is_from_page(edge):
                if edge.seq in annotated:
                    edge = taken_over(edge)
                # One that the user deleted stays so while a file is away, and until the link is written anew.
                elif is_live(edge) or is_unwritten:
                    edge = edge._replace(deleted_at=edge.deleted_at or self._tx.now, metadata={FROM_PAGE: False})
            self._draft.put(edge)

    def _held(self, rows: Sequence[Provenance]) -> Mapping[int, set[str]]:
        """The labels that these pages give to each edge that they claim."""
        self._load(rows)
        held: dict[int, set[str]] = {}
        for row in rows:
            for claim, (_, labels) in row.edges.items():
                if edge := self._claimed(row, claim):
                    held.setdefault(edge.seq, set()).update(labels)
        return held
