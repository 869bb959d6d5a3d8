"""Gives the edges that have a label an own relation in its place. An edge that says more is split in two."""

from collections import Counter, defaultdict

from khive_desktop.formats.records import EdgeRow, reported
from khive_desktop.model.errors import InvalidInput, NotFound
from khive_desktop.model.ontology import End, Ontology
from khive_desktop.model.own_words import Meant, word_key
from khive_desktop.model.pages import FROM_PAGE, is_from_page
from khive_desktop.model.records import Edge, Endpoint, Provenance, counted, labels_of, natural_key, quoted, shortened
from khive_desktop.model.relations import PLAIN_LINK, parse_relation
from khive_desktop.model.values import Json
from khive_desktop.model.weights import ORIGINALS
from khive_desktop.packs.desktop.pages.folders.keys import claim_for, target_of
from khive_desktop.packs.desktop.pages.folders.linking import Linking
from khive_desktop.packs.desktop.promotion.offers import fits
from khive_desktop.packs.desktop.promotion.tags import MOST_LISTED
from khive_desktop.packs.desktop.transfer.importing.folding import fold
from khive_desktop.packs.kg.delete import remove_edges
from khive_desktop.packs.kg.link import Link, between, new_edge
from khive_desktop.packs.kg.rewiring import yield_to_twin
from khive_desktop.store import folders, promotion
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import define_relation, read_vocabulary


def promote_label(tx: Transaction, ontology: Ontology, label: str, name: str, base: str | None) -> Json:
    key = word_key(label)
    edges = promotion.labelled(tx, {use[0] for use in promotion.label_counts(tx) if word_key(use[0]) == key})
    if not edges:
        raise NotFound(f"no edge between entities has the label “{shortened(label)}”")
    meant = known = read_vocabulary(tx).meant(name)
    if meant is None or meant.own is None:
        word = define_relation(tx, ontology, name, base or Counter(e.relation for e in edges).most_common(1)[0][0])
        meant = Meant(word.base, word.name, symmetric=word.symmetric)
    elif base and parse_relation(base) != meant.base:
        raise InvalidInput(f"“{meant.own}” is a sort of {meant.base} already", field="base")
    ends = tx.ends_of(edges)
    taken = [e for e in edges if fits(ontology, meant, End.of(ends[e.source_seq]), End.of(ends[e.target_seq]))]
    promoting = _Promoting(tx, key, meant, taken)
    for edge in reported(taken, len(taken), lambda part: tx.progress("Giving the relation", part), every=1000):
        promoting.promote(edge, ends[edge.source_seq], ends[edge.target_seq])
    promoting.relink(ontology)
    tx.name = f"Make “{meant.own}” the relation of {counted(len(taken), 'edge')}"
    listed = [f"{quoted(ends[e.source_seq])} → {quoted(ends[e.target_seq])}" for e in taken[:MOST_LISTED]]
    result = {"name": meant.own, "base": meant.base, "is_new": not known, "changed": len(taken), "listed": listed}
    return result | {"left": len(edges) - len(taken), "split": promoting.split, "is_inverse": meant.is_inverse}


def _imported_rows(edge: Edge) -> list[EdgeRow]:
    """Those that an import folded into it, unless someone has put something else in their place."""
    match (edge.metadata or {}).get(ORIGINALS):
        case list(originals) if all(map(_is_a_row, originals)):
            return [EdgeRow(0, "", "", o.get("relation"), o.get("weight"), o.get("properties", {})) for o in originals]
    return []


def _is_a_row(original: object) -> bool:
    types: dict[str, type | tuple[type, ...]] = {"relation": str, "weight": (int, float), "properties": dict}
    return isinstance(original, dict) and all(
        isinstance(value, types.get(name, ())) for name, value in original.items()
    )


def _with_labels(metadata: Json | None, labels: list[str]) -> Json | None:
    rest = {name: value for name, value in (metadata or {}).items() if name != "labels"}
    return rest | {"labels": labels} if labels else rest or None


class _Promoting:
    """`key` is the label's. `split` counts the edges that were added."""

    def __init__(self, tx: Transaction, key: str, meant: Meant, edges: list[Edge]) -> None:
        self._tx = tx
        self._key = key
        self._meant = meant
        self.split = 0
        ends = folders.members(tx, {end for edge in edges for end in (edge.source_id, edge.target_id)})
        #: By an edge's id, the pages that gave it the label, each with its claim.
        self._claims: dict[str, list[tuple[Provenance, str]]] = defaultdict(list)
        for row in folders.rows_of_entities(tx, ends):
            for claim, (edge_id, labels) in row.edges.items():
                if key in map(word_key, labels):
                    self._claims[edge_id].append((row, claim))
        self._pages: dict[int, tuple[Provenance, Json]] = {}

    def promote(self, listed: Edge, source: Endpoint, target: Endpoint) -> None:
        tx = self._tx
        meant = self._meant
        # It may have stood in for an earlier one.
        edge = tx.record(listed.seq)
        assert isinstance(edge, Edge)
        start, end = (target, source) if meant.is_inverse else (source, target)
        others = [label for label in labels_of(edge) if word_key(label) != self._key]
        rows = _imported_rows(edge)
        has_other_rows = any(word_key(row.word) != self._key for row in rows)
        if edge.own_relation == meant.own and not meant.is_inverse:
            promoted = tx.save(edge, edge._replace(metadata=_with_labels(edge.metadata, others)))
        elif others or has_other_rows or edge.own_relation or edge.relation not in (meant.base, PLAIN_LINK):
            promoted = self._split_off(edge, Link(start, end, meant.base, own_relation=meant.own), others, rows)
        else:
            changed = edge._replace(relation=meant.base, own_relation=meant.own)
            promoted = self._stored(
                edge, between(changed, start, end)._replace(metadata=_with_labels(edge.metadata, []))
            )
        self._move_claims(edge, promoted)

    def _split_off(self, edge: Edge, link: Link, others: list[str], rows: list[EdgeRow]) -> Edge:
        """Each of the two gets the weight and the properties of its own imported rows."""
        ours = [row for row in rows if word_key(row.word) == self._key]
        rest = [row for row in rows if word_key(row.word) != self._key]
        weight, metadata = fold(link.relation, ours, link.own_relation) if ours else (edge.weight, None)
        if is_from_page(edge) and edge.id in self._claims:
            metadata = (metadata or {}) | {FROM_PAGE: True}
        left = edge
        if ours and rest:
            left_weight, given = fold(edge.relation, rest)
            own = {name: value for name, value in (edge.metadata or {}).items() if name != ORIGINALS}
            is_as_imported = edge.weight == fold(edge.relation, rows)[0]
            left = edge._replace(weight=left_weight if is_as_imported else edge.weight, metadata=(given or {}) | own)
        self._tx.save(edge, left._replace(metadata=_with_labels(left.metadata, others)))
        made = new_edge(self._tx, link._replace(weight=weight, metadata=metadata))
        return self._stored(None, made._replace(namespace=edge.namespace))

    def _stored(self, was: Edge | None, edge: Edge) -> Edge:
        """Where the pair has that relation already, its edge stands for this one."""
        tx = self._tx
        twin = tx.edge_at(*natural_key(edge))
        if twin is None:
            self.split += was is None
            return tx.save(was, edge) if was else tx.add(edge)
        said = {name: value for name, value in (edge.metadata or {}).items() if name != FROM_PAGE}
        twin = tx.save(twin, twin._replace(metadata=said | (twin.metadata or {}) or None))
        yield_to_twin(tx, twin, edge, fold=was is not None)
        remove_edges(tx, [was] if was else [])
        return twin

    def _move_claims(self, edge: Edge, promoted: Edge) -> None:
        for row, claim in self._claims.get(edge.id, ()):
            claims = self._pages.setdefault(row.seq, (row, dict(row.edges)))[1]
            labels = claims.pop(claim)[1]
            if promoted.id != edge.id:
                claims[claim] = [edge.id, [label for label in labels if word_key(label) != self._key]]
            ours = [label for label in labels if word_key(label) == self._key]
            claims[claim_for(self._meant, target_of(claim))] = [promoted.id, ours]

    def relink(self, ontology: Ontology) -> None:
        """A page may also link to the same one with no key, which is an edge of its own now."""
        if self._pages:
            linking = Linking(self._tx, ontology)
            for row, claims in self._pages.values():
                linking.touch(linking.draft.now(row)._replace(edges=claims))
            linking.finish()
