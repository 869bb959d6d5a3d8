"""What an export of some records holds."""

from typing import NamedTuple

from khive_desktop.model.errors import NotFound
from khive_desktop.model.pages import PAGE_PROPERTY, is_page_text, taken_over
from khive_desktop.model.records import Edge, Entity, GraphRecord, Note, is_live
from khive_desktop.store.reader import GRAPH_TABLES, Reader
from khive_desktop.store.tables import ENTITIES, NOTES


class Chosen(NamedTuple):
    ids: list[str]
    #: Whether the other edges between the entities stay out.
    only_listed_edges: bool = False


class Selection(NamedTuple):
    """The entities are in the caller's order. `edges` may lead outside."""

    entities: list[Entity]
    notes: list[Note]
    edges: list[Edge]

    def standing_alone(self) -> "Selection":
        """For another store: no edge leads outside, and a page, which has no folder there, is a plain note."""
        inside = {node.seq for node in self.entities} | {note.seq for note in self.notes}
        inside |= {edge.seq for edge in self.edges if edge.target_seq in inside}
        edges = [taken_over(edge) for edge in self.edges if edge.target_seq in inside]
        return Selection(self.entities, list(map(_as_plain_note, self.notes)), edges)


def _as_plain_note(note: Note) -> Note:
    if not is_page_text(note):
        return note
    return note._replace(properties={k: v for k, v in (note.properties or {}).items() if k != PAGE_PROPERTY} or None)


def _listed(reader: Reader, ids: list[str]) -> list[GraphRecord]:
    found = {record.id: record for table in GRAPH_TABLES for record in reader.with_ids(table, ids)}
    records = (found.get(each) or reader.find(each, GRAPH_TABLES) for each in ids)
    return list({record.seq: record for record in records if is_live(record)}.values())


def selection_of(reader: Reader, chosen: Chosen, *, with_authors: bool) -> Selection:
    """An edge brings its ends, and an entity the notes about it. For a bibliography, a paper brings its authors."""
    listed = _listed(reader, chosen.ids)
    if not listed:
        raise NotFound("all of these records have been deleted")
    listed_edges = {edge.seq: edge for edge in listed if isinstance(edge, Edge)}
    inside = {record.seq: record for record in (*listed, *reader.ends_of(listed_edges.values()).values())}
    entities = {seq: each for seq, each in inside.items() if isinstance(each, Entity) and is_live(each)}
    notes = {seq: each for seq, each in inside.items() if isinstance(each, Note) and is_live(each)}
    touching = list(filter(is_live, reader.edges_touching(entities)))
    about = reader.records(NOTES, {edge.source_seq for edge in touching if edge.relation == "annotates"})
    notes |= {note.seq: note for note in about if is_live(note)}
    starting = [edge for edge in touching if edge.source_seq in entities]
    if with_authors:
        edges = [edge for edge in starting if edge.relation == "introduced_by"]
        authors = reader.records(ENTITIES, {edge.target_seq for edge in edges})
        entities |= {each.seq: each for each in authors if each.kind in ("person", "org") and is_live(each)}
    else:
        edges = [edge for edge in starting if edge.seq in listed_edges or not chosen.only_listed_edges]
        edges += filter(is_live, reader.edges_from(notes))
    return Selection(list(entities.values()), list(notes.values()), edges)
