"""Reads what an export holds from one snapshot, and hands it to the format's writer."""

from pathlib import Path

from khive_desktop.formats import ndjson, registry
from khive_desktop.formats.archive import Archive
from khive_desktop.formats.registry import Writer
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.pages import is_page_text
from khive_desktop.model.records import Entity
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.transfer.exporting.additions import Additions
from khive_desktop.packs.desktop.transfer.exporting.archived import archive_of, edges_within
from khive_desktop.packs.desktop.transfer.exporting.numbers import types_in_a_workbook, with_numbers
from khive_desktop.packs.desktop.transfer.exporting.selection import Chosen, Selection, selection_of
from khive_desktop.packs.desktop.transfer.exporting.targets import check_not_watched
from khive_desktop.store import folders, listing, transfer
from khive_desktop.store.connection import check_pages_read
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ATTACHMENTS, EDGES, ENTITIES, NOTES, PROPOSALS, VIEWS
from khive_desktop.store.transaction import Transaction


def export(tx: Transaction, path: Path, name: str, chosen: Chosen | None, additions: Additions) -> Json:
    """Changes no row. The counts of notes include the texts of `pages`.

    All is read before the file takes its name, so that a damaged store never replaces an earlier export.
    """
    writer = registry.writer_named(name)
    tx.progress("Reading the store", 0.0)
    if chosen:
        return _export_some(tx, path, writer, chosen, additions) | {"is_selection": True}
    pages = _count_pages(tx, None)
    written = pages if writer.takes == "store" else 0
    if writer.takes == "pages":
        written = _count_pages(tx, tx.author.namespace)
    result = _export_all(tx, path, writer, additions)
    if written:
        result["pages"] = written
    if pages > written:
        result["left_out"]["pages"] = pages - written
    return result


def _count_pages(reader: Reader, namespace: str | None) -> int:
    texts = Filter().live().page_of(Filter().live().equal("namespace", namespace))
    return sum(listing.counts_by(reader, NOTES, "kind", texts).values())


def _export_all(tx: Transaction, path: Path, writer: Writer, additions: Additions) -> Json:
    if writer.takes == "store":
        # Only this one needs numpy, for the views.
        from khive_desktop.packs.desktop.transfer.exporting.complete import export_complete

        return export_complete(tx, path)
    here = Filter().live().equal("namespace", tx.author.namespace)
    live = Filter().live()
    entities = listing.in_order(tx, ENTITIES, here)
    notes = listing.in_order(tx, NOTES, here) if writer.takes == "pages" else []
    left_out = {
        "notes": sum(listing.counts_by(tx, NOTES, "kind", live).values()) - len(notes),
        "entities": sum(listing.counts_by(tx, ENTITIES, "kind", live).values()) - len(entities),
    }
    left_out |= {table.name: rows for table in (VIEWS, PROPOSALS, ATTACHMENTS) if (rows := transfer.count(tx, table))}
    result = _write(tx, path, writer, Selection(entities, notes, listing.in_order(tx, EDGES, live)), additions)
    return result | {"left_out": result["left_out"] | left_out}


def _export_some(tx: Transaction, path: Path, writer: Writer, chosen: Chosen, additions: Additions) -> Json:
    selection = selection_of(tx, chosen, with_authors=writer.takes == "records")
    if writer.takes == "store":
        from khive_desktop.packs.desktop.transfer.exporting.complete import export_part

        return export_part(tx, path, selection.standing_alone())
    if not (selection.entities or writer.takes == "pages"):
        raise InvalidInput("this format holds no notes; choose Markdown or a complete export", field="format")
    if writer.takes == "pages":
        return _write(tx, path, writer, selection, additions) | {"pages": sum(map(is_page_text, selection.notes))}
    return _write(tx, path, writer, selection._replace(notes=[]), additions)


def _write(tx: Transaction, path: Path, writer: Writer, selection: Selection, additions: Additions) -> Json:
    assert writer.function
    write = registry.load(writer.function)
    entities, notes, _ = selection
    inside = {entity.seq for entity in entities} | {note.seq for note in notes}
    starting = [edge for edge in selection.edges if edge.source_seq in inside]
    edges = edges_within(starting, inside)
    check_pages_read(tx.db)
    tx.progress("Writing", 0.0)
    result: Json = {"entities": len(entities)}

    def written(done: int) -> None:
        tx.progress("Writing", min(1, done / (len(entities) + len(edges))))

    if writer.takes == "pages":
        check_not_watched(tx, path)
        whole = {edge.seq for edge in edges}
        edges += [edge for edge in starting if edge.target_seq in whole]
        write(
            path,
            entities,
            notes,
            edges,
            _as_pages_gave(tx, entities),
            lambda fraction: tx.progress("Writing", fraction),
        )
        result["notes"] = len(notes)
    elif writer.takes == "records":
        result["entities"], result["edges"] = write(path, entities, edges, written)
    else:
        archive = additions.added_to(archive_of(tx, tx.author.namespace, entities, edges))
        archive = with_numbers(tx, archive) if writer.takes_numbers else archive
        result["edges"] = len(archive.edges)
        if writer.has_content_hash:
            result["content_hash"] = ndjson.content_hash(archive)
        if writer.takes == "typed archive":
            write(path, archive, written, types_in_a_workbook(tx, archive))
        else:
            write(path, archive, written)
    left_out = {"edges": len(starting) - len(edges)}
    return result | {"edges": result.get("edges", len(edges)), "left_out": left_out}


def stored_archive(reader: Reader, namespace: str) -> Archive:
    """What an export of the namespace would hold."""
    entities = listing.in_order(reader, ENTITIES, Filter().live().equal("namespace", namespace))
    edges = listing.in_order(reader, EDGES, Filter().live())
    return archive_of(reader, namespace, entities, edges_within(edges, {entity.seq for entity in entities}))


def _as_pages_gave(reader: Reader, entities: list[Entity]) -> set[str]:
    """The ids of the entities that say nothing beyond their pages."""
    given = {
        row.entity_id: row.fields.get("given", {}) for row in folders.rows_of_entities(reader, (e.id for e in entities))
    }
    return {
        entity.id
        for entity in entities
        if (page := given.get(entity.id)) is not None
        and entity.own_kind == page.get("own_kind")
        and entity.description in (None, page.get("description"))
        and {*entity.tags} <= {*page.get("tags", ())}
        and (entity.properties or {}).items() <= page.get("properties", {}).items()
    }
