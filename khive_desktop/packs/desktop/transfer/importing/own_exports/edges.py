"""The rows of an export that are stored edges."""

from collections import defaultdict
from functools import partial

from khive_desktop.formats.records import EdgeRow, FileRows, reported
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.own_words import Meant, Word
from khive_desktop.model.pages import taken_over
from khive_desktop.model.records import Edge, Entity, edge_label, is_live, label_of, natural_key
from khive_desktop.model.relations import check_metadata, relation_in_words
from khive_desktop.model.values import full_id
from khive_desktop.model.weights import beside_weight, given_weight, weight_of, with_weight
from khive_desktop.packs.desktop.fates import Fate
from khive_desktop.packs.desktop.transfer.importing.own_exports.cells import (
    PROPERTY,
    Cells,
    Edits,
    of_properties,
    take_column,
    with_properties,
)
from khive_desktop.packs.desktop.transfer.importing.own_exports.merging import Merging
from khive_desktop.packs.desktop.transfer.importing.own_exports.taking import Taking
from khive_desktop.packs.desktop.transfer.importing.report import Report
from khive_desktop.packs.desktop.transfer.importing.vocabulary import Vocabulary
from khive_desktop.packs.kg.link import between
from khive_desktop.store.tables import EDGES, ENTITIES
from khive_desktop.store.transaction import Transaction

_SHAPE = {"source", "target", "relation", "own_relation"}


def take_edges(tx: Transaction, vocabulary: Vocabulary, file: FileRows, report: Report) -> None:
    """Leaves the other rows in `file.edges`."""
    if "id" not in map(str.lower, file.columns):
        if "updated_at" not in file.columns:
            return
        file.edges = list(file.edges)
        _find_ids(tx, file.edges)
    ids = filter(None, map(_id_of, file.edges))
    stored = {each.id: each for each in tx.with_ids(EDGES, ids) if each.namespace == tx.author.namespace}
    if stored:
        _Edges(tx, vocabulary, file, report, stored).run()


def _find_ids(tx: Transaction, rows: list[EdgeRow]) -> None:
    """Where the column of ids has been deleted, an edge is known by its ends and its relation."""
    sources = tx.with_ids(ENTITIES, {row.source for row in rows if len(row.source) == 36})
    stored = tx.edges_from(entity.seq for entity in sources)
    ids = {(edge.source_id, edge.target_id, edge.relation, edge.own_relation): edge.id for edge in stored}
    for row in rows if ids else ():
        if edge_id := ids.get((row.source, row.target, row.relation or "", row.own_relation)):
            row.properties["id (column)"] = edge_id


def _id_of(row: EdgeRow) -> str | None:
    for header in ("id (column)", "ID", "Id", "id"):
        if isinstance(said := row.properties.get(header), str) and len(said) == 36:
            return full_id(said)
    return None


def _cells(edge: Edge) -> Cells:
    shape: Cells = {"source": edge.source_id, "target": edge.target_id, "relation": edge.relation}
    shape["own_relation"] = edge.own_relation
    return shape | {"label": label_of(edge), "weight": weight_of(edge)} | of_properties(beside_weight(edge.metadata))


class _Edges(Taking[Edge, EdgeRow]):
    listed = "edges"

    def _rows(self) -> dict[str, tuple[EdgeRow, Edits]]:
        """Of a row and its copies, the least edited is the edge, and the others are new rows."""
        file = self._file
        others = []
        found: dict[str, list[tuple[EdgeRow, Edits]]] = defaultdict(list)
        for row in reported(file.edges, len(file.edges), partial(self._tx.progress, "Looking for edits")):
            self._sheet.restore_headers(row.properties)
            if edge := self._stored.get(_id_of(row) or ""):
                found[edge.id].append((row, self._edits(edge, row)))
            else:
                for name in ("id", "created_at", "updated_at"):
                    take_column(row.properties, name, None)
                others.append(row)
        for copies in found.values():
            copies.sort(key=lambda each: (len(each[1].edited.keys() & _SHAPE), len(each[1].edited)))
            others += (row for row, _ in copies[1:])
        file.edges = sorted(others, key=lambda row: row.line)
        return {edge_id: copies[0] for edge_id, copies in found.items()}

    def _edits(self, edge: Edge, row: EdgeRow) -> Edits:
        said: Cells = {"source": row.source, "target": row.target}
        if row.relation and "relation" in map(str.lower, self._file.columns):
            said["relation"] = relation_in_words(row.relation) or row.relation
        if "own_relation" in self._sheet.roles:
            said["own_relation"] = row.own_relation
        if row.weight is not None:
            # Earlier releases wrote 1 for a weight that they kept in `properties`.
            said["weight"] = given_weight(row.weight, row.properties)
        if label := take_column(row.properties, "label", edge.metadata):
            said["label"] = str(label)
        for name in ("id", "created_at"):
            take_column(row.properties, name, edge.metadata)
        stamp = take_column(row.properties, "updated_at", edge.metadata)
        return self._sheet.edits(edge, said | of_properties(beside_weight(row.properties)), stamp, _cells)

    def _take(self, edge: Edge, row: EdgeRow, merging: Merging) -> Fate:
        if not is_live(edge):
            raise InvalidInput("this edge has been deleted since the export; it stays deleted")
        if not merging.may_change(edge.id):
            return "unchanged"
        changed = merging.changes(edge.id, _cells(edge), row.line, "the edge")
        edited = self._edited(edge, changed)
        saved = edge if edited == edge else self._tx.save(edge, taken_over(edited))
        merging.remember(edge.id, edge.source_id)
        return "unchanged" if saved is edge else "updated"

    def _meant(self, edge: Edge, changed: Cells) -> Meant:
        """A new own relation refines the row's relation."""
        known = self._words.known
        meant = known.parse_relation(changed["relation"]) if "relation" in changed else None
        if said := changed.get("own_relation"):
            if found := known.meant(said):
                return found
            word = self._words.propose(Word(0, "relation", said, meant.base if meant else edge.relation))
            return Meant(word.base, word.name)
        return meant or Meant(edge.relation, changed.get("own_relation", edge.own_relation))

    def _edited(self, edge: Edge, changed: Cells) -> Edge:
        relation, own, is_inverse, _ = self._meant(edge, changed)
        if label := changed.get("label"):
            changed = changed | {f"{PROPERTY}labels": None if label == edge_label(relation, (), own) else [label]}
        metadata = with_properties(edge.metadata, changed)
        edge = edge._replace(relation=relation, own_relation=own, metadata=metadata)
        edge = with_weight(edge, changed["weight"]) if "weight" in changed else edge
        check_metadata(relation, edge.metadata)
        if not changed.keys() & _SHAPE:
            return edge
        source = self._end(changed.get("source", edge.source_id))
        target = self._end(changed.get("target", edge.target_id))
        if is_inverse:
            source, target = target, source
        self._ontology.check_ends(relation, source, target, own)
        edge = between(edge, source, target)
        if (twin := self._tx.edge_at(*natural_key(edge))) and twin.seq != edge.seq:
            raise InvalidInput(f"these two already have an edge with the relation {own or relation}")
        self._words.keep("relation", own)
        return edge

    def _end(self, said: str) -> Entity:
        return self._tx.find_live(said, [ENTITIES], by_name=True)
