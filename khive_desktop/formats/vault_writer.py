"""Writes a graph with its notes as a folder of Markdown files, linked as Obsidian and Logseq link them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from pathlib import Path, PurePosixPath

import yaml

from khive_desktop.formats.file_names import file_name
from khive_desktop.formats.markdown_tags import ORIGINAL_TAGS, valid_tag
from khive_desktop.formats.saving import draft_of
from khive_desktop.model.pages import PAGE_PROPERTY, is_from_page, is_page_text, is_placeholder
from khive_desktop.model.records import (
    Edge,
    Entity,
    Node,
    Note,
    edge_label,
    kind_word,
    label_of,
    labels_of,
    relation_words,
    shortened,
)
from khive_desktop.model.time import micros_to_iso
from khive_desktop.model.values import Json, name_key

_NOTES_FOLDER, _PAGES_FOLDER = "notes", "pages"
_PROGRESS_FILES = 1000
_FIELD_NAME = re.compile(r"\w[\w -]*")
_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


def write_vault(
    folder: Path,
    entities: Sequence[Entity],
    notes: Sequence[Note],
    edges: Sequence[Edge],
    as_pages_gave: Container[str],
    progress: Callable[[float], None],
) -> None:
    """Every end of `edges` is among the three. `folder` must be new or empty.

    `as_pages_gave` holds the ids of the entities whose fields are all in their pages' text.
    """
    vault = _Vault(entities, notes, edges, as_pages_gave)
    with draft_of(folder) as draft:
        draft.mkdir()
        for written, (path, text) in enumerate(vault.files(), 1):
            if written % _PROGRESS_FILES == 0:
                progress(min(1, written / (len(entities) + len(notes))))
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).write_bytes(text.encode())


class _Vault:
    def __init__(
        self, entities: Sequence[Entity], notes: Sequence[Note], edges: Sequence[Edge], as_pages_gave: Container[str]
    ) -> None:
        self._nodes: dict[int, Node] = {entity.seq: entity for entity in entities}
        self._nodes |= {note.seq: note for note in notes}
        self._edges = {edge.seq: edge for edge in edges}
        self._edges_from: dict[int, list[Edge]] = defaultdict(list)
        for edge in edges:
            self._edges_from[edge.source_seq].append(edge)
        self._targets = {edge.target_seq for edge in edges}
        self._taken: set[str] = set()
        self._stems: Counter[str] = Counter()
        self._numbers: Counter[str] = Counter()
        #: The file that a link to a node leads to, and the file of what is known of it. A page has both.
        self._linked: dict[int, PurePosixPath] = {}
        self._described: dict[int, PurePosixPath] = {}
        self._inline: dict[int, list[Note]] = defaultdict(list)
        self._pages = [(self._place_page(note), note.content) for note in notes if is_page_text(note)]
        for note in notes:
            if is_page_text(note):
                continue
            if owner := self._sole_subject(note):
                self._inline[owner.seq].append(note)
            else:
                self._place(note, _NOTES_FOLDER, note.name or shortened(note.content, 60))
        for entity in entities:
            is_bare = entity.id in as_pages_gave and not (entity.seq in self._inline or self._own_edges(entity))
            if not (is_bare and (entity.seq in self._linked or is_placeholder(entity))):
                self._place(
                    entity, kind_word(entity), f"About {entity.name}" if entity.seq in self._linked else entity.name
                )

    def files(self) -> Iterator[tuple[PurePosixPath, str]]:
        yield from self._pages
        for seq, path in self._described.items():
            node = self._nodes[seq]
            parts = self._entity_parts(node, path) if isinstance(node, Entity) else self._note_parts(node, path)
            yield path, "\n\n".join(filter(None, parts)) + "\n"

    def _place_page(self, note: Note) -> PurePosixPath:
        """Where it was in its folder, so that the links in other pages still lead to it."""
        own = PurePosixPath(str((note.properties or {})[PAGE_PROPERTY]))
        folders = [_kept_name(part) for part in own.parent.parts] if own.name else [_PAGES_FOLDER]
        subjects = [edge.target_seq for edge in self._edges_from[note.seq] if edge.relation == "annotates"]
        owner = next((self._nodes[seq] for seq in subjects if seq in self._nodes), note)
        stem = _kept_name(own.stem) if own.name else file_name(owner.name or "")
        path = self._free(folders, stem, lambda path: name_key(str(path)) in self._taken)
        for seq in (note.seq, owner.seq):
            self._linked.setdefault(seq, path)
        return path

    def _place(self, node: Node, folder: str, name: str) -> None:
        path = self._free([file_name(folder)], file_name(name), lambda path: name_key(path.stem) in self._stems)
        self._described[node.seq] = path
        self._linked.setdefault(node.seq, path)

    def _free(self, folders: list[str], stem: str, is_taken: Callable[[PurePosixPath], bool]) -> PurePosixPath:
        path = PurePosixPath(*folders, f"{stem}.md")
        while is_taken(path):
            self._numbers[name_key(stem)] += 1
            path = path.with_name(f"{stem} {self._numbers[name_key(stem)] + 1}.md")
        self._taken.add(name_key(str(path)))
        self._stems[name_key(path.stem)] += 1
        return path

    def _sole_subject(self, note: Note) -> Entity | None:
        """A plain note on one entity is written in that entity's file."""
        edges = self._edges_from[note.seq]
        if len(edges) != 1 or edges[0].relation != "annotates" or note.properties or note.seq in self._targets:
            return None
        return subject if isinstance(subject := self._nodes.get(edges[0].target_seq), Entity) else None

    def _own_edges(self, node: Node) -> list[Edge]:
        """Those that a page's text does not say already."""
        return [edge for edge in self._edges_from[node.seq] if not is_from_page(edge)]

    def _entity_parts(self, entity: Entity, path: PurePosixPath) -> Iterator[str | None]:
        aliases = [entry["alias"] for entry in entity.aliases]
        fields: Json = {"id": entity.id, "kind": entity.kind, "own_kind": entity.own_kind}
        fields |= {"entity_type": entity.entity_type, "tags": list(entity.tags)}
        if self._linked[entity.seq] != path:
            fields["about"] = self._link(entity.seq)
        else:
            fields["aliases"] = aliases if path.stem == entity.name else [entity.name, *aliases]
        yield _front_matter(fields | {"keys": list(entity.keys)}, entity.properties)
        yield entity.description
        yield self._links(entity)
        for note in self._inline.get(entity.seq, ()):
            heading = f"{note.kind.capitalize()}, {micros_to_iso(note.created_at)[:10]}"
            yield f"## {' '.join(note.name.split())} ({heading})" if note.name else f"## {heading}"
            yield note.content

    def _note_parts(self, note: Note, path: PurePosixPath) -> Iterator[str | None]:
        fields: Json = {"id": note.id, "note_kind": note.kind, "created": micros_to_iso(note.created_at)}
        yield _front_matter(fields | {"aliases": [note.name] * (note.name not in (None, path.stem))}, note.properties)
        yield note.content
        yield self._links(note)

    def _links(self, node: Node) -> str | None:
        lines = []
        for edge in self._own_edges(node):
            label, link = " ".join(label_of(edge).split()), self._link(edge.target_seq)
            if edge.own_relation and _FIELD_NAME.fullmatch(edge.own_relation):
                others = " ".join(edge_label("", labels_of(edge)).split())
                lines.append(f"- {edge.own_relation}:: {link}" + (f" ({others})" if others else ""))
            elif label == relation_words(edge.relation):
                lines.append(f"- {edge.relation}:: {link}")
            elif edge.relation == "links_to" and _FIELD_NAME.fullmatch(label):
                lines.append(f"- {label}:: {link}")
            else:
                lines.append(f"- {edge.relation}:: {link} ({label})")
        return "\n".join(["## Links\n", *lines]) if lines else None

    def _link(self, seq: int) -> str:
        if edge := self._edges.get(seq):
            ends = (self._link(end) if end in self._nodes else "an edge" for end in (edge.source_seq, edge.target_seq))
            return "the edge " + f" {' '.join(label_of(edge).split())} ".join(ends)
        if (path := self._linked.get(seq)) is None:
            node = self._nodes[seq]
            return f"[[{file_name(node.name or '')}]]"
        return f"[[{path.stem if self._stems[name_key(path.stem)] == 1 else path.with_suffix('')}]]"


def _kept_name(part: str) -> str:
    """A name that a file has had is good as it is, unless it would lead out of the folder."""
    return file_name(part) if part.startswith((".", "/")) or "\0" in part or len(part.encode()) > 240 else part


def _front_matter(fields: Json, properties: Json | None) -> str:
    clashing = {name: value for name, value in (properties or {}).items() if name in (*fields, "properties")}
    others = {name: value for name, value in (properties or {}).items() if name not in clashing}
    said = {name: value for name, value in (fields | {"properties": clashing}).items() if value} | others
    if tags := said.get("tags"):
        tags = [str(tag) for tag in (tags if isinstance(tags, list) else [tags])]
        said["tags"] = list(dict.fromkeys(map(valid_tag, tags)))
        if said["tags"] != tags:
            said[ORIGINAL_TAGS] = tags
    return f"---\n{yaml.dump(said, Dumper=_DUMPER, allow_unicode=True, sort_keys=False, width=2**30)}---"
