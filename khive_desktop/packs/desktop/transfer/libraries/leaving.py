"""What has left a library goes to the trash, unless the user has added anything to it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from khive_desktop.formats.records import reported
from khive_desktop.model.records import Edge, Entity, Note, Provenance, is_live
from khive_desktop.model.three_way import same
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.transfer.importing.claims import OTHER_CLAIMS, SOURCE_PREFIX
from khive_desktop.packs.desktop.transfer.libraries.ledger import Ledger
from khive_desktop.packs.desktop.transfer.libraries.notes import is_as_given
from khive_desktop.packs.kg.delete import set_deleted
from khive_desktop.store import attachments, folders, transfer
from khive_desktop.store.tables import EDGES, ENTITIES, NOTES
from khive_desktop.store.transaction import Transaction


def _has_own_fields(entity: Entity, given: Json) -> bool:
    aliases = {entry["alias"] for entry in entity.aliases if entry["origin"] != "rename"}
    properties = given.get("properties", {})
    return bool(
        any(getattr(entity, name) != given.get(name) for name in ("name", "kind", "entity_type", "own_kind"))
        or (entity.description and entity.description != given.get("description"))
        or entity.keys
        or set(entity.tags).difference(given.get("tags", ()))
        or aliases.difference(entry["alias"] for entry in given.get("aliases", ()))
        or any(not same(value, properties.get(name)) for name, value in (entity.properties or {}).items())
    )


def _by_entity(rows: Iterable[Provenance]) -> dict[str, list[Provenance]]:
    found = defaultdict(list)
    for row in rows:
        found[row.entity_id].append(row)
    return found


class Leaving:
    """`removed` and `kept` are the ids of the papers that have left the library in this step."""

    def __init__(self, tx: Transaction, ledger: Ledger) -> None:
        self._tx = tx
        self._ledger = ledger
        self.removed: set[str] = set()
        self.kept: set[str] = set()
        self.notes_removed = 0

    def run(self) -> None:
        ledger = self._ledger
        staying = {row.entity_id for row in ledger.of_sort("paper") if row.key in ledger.present}
        leaving = []
        for row in ledger.absent("paper"):
            if row.entity_id in staying:
                # Only its key has changed.
                ledger.drop(row)
            else:
                leaving.append(row)
                ledger.mark_gone(row)
        notes: dict[str, list[Provenance]] = defaultdict(list)
        for row in ledger.absent("note"):
            notes[str(row.fields.get("paper"))].append(row)
        if leaving:
            self._take_papers(leaving, notes)
        # A paper that is kept keeps its notes too.
        for paper_id in notes.keys() & (staying | self.removed):
            for row in notes[paper_id]:
                ledger.mark_gone(row)
                if (note := self._live_note(row)) and not self._is_added_to(note, row):
                    set_deleted(self._tx, note, deleted=True)
                    self.notes_removed += 1

    def _live_note(self, row: Provenance) -> Note | None:
        note = self._tx.with_id(NOTES, row.entity_id)
        return note if note and is_live(note) else None

    def _is_added_to(self, note: Note, row: Provenance) -> bool:
        if not is_as_given(note, row) or attachments.of_records(self._tx, [note.seq]):
            return True
        return self._has_own_edges(note, {str(row.fields.get("tie"))})

    def _has_own_edges(self, node: Entity | Note, ours: set[str]) -> bool:
        """Or a note on one of ours."""
        tx = self._tx
        edges = [edge for edge in tx.edges_touching([node.seq]) if is_live(edge)]
        own = [edge for edge in edges if edge.id not in ours]
        own += filter(is_live, tx.edges_touching(edge.seq for edge in edges))
        ends = tx.ends_of(own) if own else {}
        return any(e.target_backend or (is_live(ends[e.source_seq]) and is_live(ends[e.target_seq])) for e in own)

    def _take_papers(self, leaving: Sequence[Provenance], notes: dict[str, list[Provenance]]) -> None:
        tx = self._tx
        ledger = self._ledger
        sources = {str(row.fields.get("source")) for row in leaving}
        our_edges = self._our_edges(sources)
        files = _by_entity(row for row in ledger.of_sort("file") if "found" not in row.fields)
        givers = _by_entity(transfer.given_to(tx, (row.entity_id for row in leaving)))
        merged_into = transfer.merged_into(tx)

        def is_added_to(paper: Entity, row: Provenance) -> bool:
            given = [each for each in givers[paper.id] if each.source != ledger.source]
            if "found" in row.fields or paper.id in merged_into or any(each.source not in sources for each in given):
                return True
            if all(_has_own_fields(paper, each.fields) for each in given) or self._has_own_edges(paper, our_edges):
                return True
            our_files = [each.fields.get("content_ref") for each in files[paper.id]]
            if any(each.content_ref not in our_files for each in attachments.of_records(tx, [paper.seq])):
                return True
            return any((note := self._live_note(each)) and self._is_added_to(note, each) for each in notes[paper.id])

        for row in reported(leaving, len(leaving), partial(tx.progress, "Removing papers"), every=200):
            if paper := ledger.live_paper(row.entity_id):
                if paper.id != row.entity_id or is_added_to(paper, row):
                    self.kept.add(row.entity_id)
                else:
                    set_deleted(tx, paper, deleted=True)
                    self.removed.add(paper.id)
        self._take_authors(merged_into)

    def _our_edges(self, sources: set[str]) -> set[str]:
        """The ids of the edges that the library has given."""
        tx = self._tx
        rows = (row for source in sources for row in folders.rows_of_source(tx, source))
        claims = (each for row in rows if row.source.startswith(SOURCE_PREFIX) for each in row.edges.items())
        seqs = [given[0] for claimed, given in claims if not claimed.startswith(OTHER_CLAIMS)]
        ids = {edge.id for edge in tx.records(EDGES, seqs)}
        ids.update(str(edge_id) for row in self._ledger.of_sort("paper") for edge_id in row.edges.values())
        return ids | {str(row.fields.get("tie")) for row in self._ledger.of_sort("note")}

    def _take_authors(self, merged_into: set[str]) -> None:
        """Those who are left with no paper. They skip the trash, where the importer would take them as unwanted."""
        tx = self._tx
        taken = self._ledger.taken_away(row.entity_id for row in self._ledger.of_sort("paper"))
        bylines = tx.edges_from(paper.seq for paper in taken if paper.id in self.removed)
        people = tx.records(ENTITIES, {edge.target_seq for edge in bylines if edge.relation == "introduced_by"})
        givers = _by_entity(transfer.given_to(tx, (person.id for person in people)))
        taken_seqs = {paper.seq for paper in taken}
        source = f"{SOURCE_PREFIX}{tx.author.namespace} authors"
        going: list[Entity] = []
        edges: list[Edge] = []
        for person in reported(people, len(people), partial(tx.progress, "Removing authors"), every=500):
            rows = givers[person.id]
            if len(rows) != 1 or rows[0].source != source or not is_live(person) or person.id in merged_into:
                continue
            if _has_own_fields(person, rows[0].fields) or attachments.of_records(tx, [person.seq]):
                continue
            theirs = tx.edges_touching([person.seq])
            is_alone = all(edge.source_seq in taken_seqs for edge in theirs)
            if is_alone and not tx.edges_touching(edge.seq for edge in theirs):
                going.append(person)
                edges += theirs
        tx.remove_all(edges)
        tx.remove_all([givers[person.id][0] for person in going])
        tx.remove_all(going)
