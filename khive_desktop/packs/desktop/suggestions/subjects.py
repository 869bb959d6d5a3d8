"""Reads entities as the model takes them."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial

from khive_desktop.analysis.suggesting.inputs import Subject
from khive_desktop.formats.markdown_links import Link
from khive_desktop.model.pages import is_placeholder
from khive_desktop.model.records import Entity, Provenance
from khive_desktop.packs.desktop.pages.folders.rows import is_present_page
from khive_desktop.packs.desktop.pages.reading import key_among
from khive_desktop.packs.desktop.suggestions.prose import Prose, page_prose, plain_prose
from khive_desktop.store import folders, suggestions
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import NOTES


def _first_pages(reader: Reader, entities: Collection[Entity]) -> dict[int, Provenance]:
    """Of an entity that merges have given several, its own."""
    own_ids = {entity.id for entity in entities}
    rows = list(filter(is_present_page, folders.rows_of_entities(reader, folders.members(reader, own_ids))))
    seq_of = suggestions.surviving_seqs(reader, {row.entity_id for row in rows})
    rows.sort(key=lambda row: row.entity_id in own_ids)
    return {seq_of[row.entity_id]: row for row in rows if row.entity_id in seq_of}


def _target(row: Provenance, seq_of: dict[str, int], link: Link) -> int | None:
    targets = row.fields.get("targets", {})
    return seq_of.get(targets.get(key_among(targets, link)))


def read_subjects(reader: Reader, entities: Collection[Entity]) -> Iterator[tuple[Subject, Prose]]:
    pages = _first_pages(reader, entities)
    texts = {note.id: note.content for note in reader.with_ids(NOTES, (row.fields["note"] for row in pages.values()))}
    led_to = {target for row in pages.values() for target in row.fields.get("targets", {}).values()}
    seq_of = suggestions.surviving_seqs(reader, led_to)
    links, backlinks, ties = (defaultdict[int, set[int]](set) for _ in range(3))
    for source, target, is_link in suggestions.edges_at(reader, [entity.seq for entity in entities]):
        (links if is_link else ties)[source].add(target)
        (backlinks if is_link else ties)[target].add(source)
    for entity in entities:
        seq, row = entity.seq, pages.get(entity.seq)
        if row:
            prose = page_prose(texts.get(row.fields["note"], ""), partial(_target, row, seq_of))
            # What the page says counts, also if its edge was turned round, or deleted.
            links[seq].update(target for *_, target in prose.anchors if target > 0)
        else:
            # A title may mention something, but a person's name does not.
            title = "" if entity.kind == "person" else entity.name
            prose = plain_prose(f"{title}\n{entity.description or ''}")
        subject = Subject(
            seq,
            [entity.name, *(entry["alias"] for entry in entity.aliases), *filter(None, [prose.title])],
            prose.text,
            prose.anchors,
            prose.values_from,
            frozenset(links[seq] - {seq}),
            frozenset(backlinks[seq] - {seq}),
            frozenset(ties[seq] - links[seq] - {seq}),
            f"{row.source}/{posixpath.dirname(row.key)}" if row else "",
            entity.kind,
            is_page=row is not None,
            is_placeholder=is_placeholder(entity),
        )
        yield subject, prose
