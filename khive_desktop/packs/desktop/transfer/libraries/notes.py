"""Zotero's notes and annotations, as notes on their papers. One whose text the user has changed keeps that text."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from khive_desktop.formats.records import reported
from khive_desktop.formats.zotero.files import highlight_in
from khive_desktop.formats.zotero.items import Item
from khive_desktop.formats.zotero.notes import markdown_of, title_of
from khive_desktop.model.highlights import HIGHLIGHT
from khive_desktop.model.records import Edge, Entity, Note, Provenance, is_live
from khive_desktop.model.three_way import carry_over_map, same
from khive_desktop.model.values import Json, new_id
from khive_desktop.packs.desktop.transfer.libraries.ledger import Ledger, digest_of, key_of
from khive_desktop.packs.kg.delete import set_deleted
from khive_desktop.packs.kg.link import Link, between, new_edge
from khive_desktop.store.tables import EDGES, NOTES
from khive_desktop.store.transaction import Transaction

_PLAIN = "observation"


class _Said(NamedTuple):
    kind: str
    content: str
    properties: Json | None
    name: str | None = None


def is_as_given(note: Note, row: Provenance) -> bool:
    return _has_given_text(note, row) and same(note.properties, row.fields.get("properties"))


def _has_given_text(note: Note, row: Provenance) -> bool:
    return digest_of((note.name, note.content)) == row.fields.get("text")


def _said(item: Item, content_ref: str) -> _Said | None:
    """A mark in an e-book or a web page has no place here, and is a plain note of its words."""
    tags = {"tags": item.tags} if item.tags and item.parent else {}
    if item.annotation is None:
        content = markdown_of(item.note)
        heading = title_of(item.note) if content.startswith("#") else None
        return _Said(_PLAIN, content, tags or None, heading or None) if content else None
    mark = highlight_in(item, item.annotation, content_ref)
    if mark.boxes:
        return _Said(HIGHLIGHT, mark.content(), mark.properties() | tags)
    return _Said(_PLAIN, mark.content(), tags or None) if (mark.quote + mark.comment).strip() else None


class LibraryNotes:
    def __init__(self, tx: Transaction, ledger: Ledger) -> None:
        self._tx = tx
        self._ledger = ledger
        self._notes: list[Note] = []
        self._ties: list[Edge] = []
        #: By "notes" or "highlights", how many were added, and how many of either were "updated".
        self.counts: Counter[str] = Counter()

    def give(self, items: Mapping[str, Item]) -> None:
        noted = [item for item in items.values() if item.note or item.annotation]
        noted.sort(key=lambda item: (item.parent or "", item.annotation.order) if item.annotation else ("", ""))
        for item in reported(noted, len(noted), partial(self._tx.progress, "Reading notes"), every=1000):
            holder = items[item.parent] if item.annotation and item.parent else item
            file = self._ledger.rows.get(key_of("file", holder.address)) if item.annotation else None
            if paper_id := self._ledger.paper_id(holder.parent or holder.address):
                self._give(item, paper_id, str(file.fields.get("content_ref")) if file else "")
        self._tx.add_all(self._notes)
        self._tx.add_all(self._ties)

    def _give(self, item: Item, paper_id: str, content_ref: str) -> None:
        ledger = self._ledger
        key = key_of("note", item.address)
        digest = digest_of((item.note, item.annotation, item.tags, paper_id, content_ref))
        if ledger.is_current(key, digest) or ledger.was_taken_back(key, digest):
            ledger.present.add(key)
            return
        if not (said := _said(item, content_ref)):
            return
        ledger.present.add(key)
        if not (paper := ledger.live_paper(paper_id)):
            return
        row = ledger.rows.get(key)
        if row is None:
            note_id, tie_id = self._add(said, paper)
        else:
            note_id, tie_id = row.entity_id, str(row.fields.get("tie"))
            self._follow(row, said, paper, has_moved=row.fields.get("paper") != paper_id)
        given = {"digest": digest, "text": digest_of((said.name, said.content)), "properties": said.properties}
        ledger.put(key, note_id, given | {"paper": paper_id, "tie": tie_id}, digest)

    def _add(self, said: _Said, paper: Entity) -> tuple[str, str]:
        tx = self._tx
        note = Note(tx.next_seq(NOTES), new_id(), tx.author.namespace, said.kind, said.content, tx.now, tx.now)
        self._notes.append(note._replace(name=said.name, properties=said.properties))
        self._ties.append(new_edge(tx, Link(note, paper, "annotates")))
        self.counts["highlights" if said.kind == HIGHLIGHT else "notes"] += 1
        return note.id, self._ties[-1].id

    def _follow(self, row: Provenance, said: _Said, paper: Entity, *, has_moved: bool) -> None:
        """One that the user has deleted stays deleted."""
        tx = self._tx
        note = tx.with_id(NOTES, row.entity_id)
        if note and note.deleted_at == row.fields.get("gone", 0):
            set_deleted(tx, note, deleted=False)
            note = tx.with_id(NOTES, row.entity_id)
        if not (note and is_live(note)):
            return
        before = row.fields.get("properties")
        properties, _ = carry_over_map(note.properties, before if isinstance(before, dict) else None, said.properties)
        text = said if _has_given_text(note, row) else note
        tx.save(note, note._replace(name=text.name, content=text.content, properties=properties))
        tie = tx.with_id(EDGES, str(row.fields.get("tie"))) if has_moved else None
        if tie and not tx.edge_at(tie.namespace, note.seq, paper.seq, tie.relation):
            tx.save(tie, between(tie, note, paper))
        self.counts["updated"] += 1
