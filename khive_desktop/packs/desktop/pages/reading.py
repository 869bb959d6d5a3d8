"""Reads pages for showing: their text, where their links lead, and who links to them."""

from collections.abc import Container, Mapping
from pathlib import Path
from typing import NamedTuple

from khive_desktop.formats.markdown import SUFFIXES, parse_page
from khive_desktop.formats.markdown_links import Link, sentence_around
from khive_desktop.model.records import Entity, Provenance, is_live
from khive_desktop.model.values import name_key
from khive_desktop.packs.desktop.pages.files.permission import editable
from khive_desktop.packs.desktop.pages.folders.disk import digest_of
from khive_desktop.packs.desktop.pages.folders.folder import all_folders
from khive_desktop.packs.desktop.pages.folders.rows import Draft, is_present_page
from khive_desktop.packs.desktop.pages.folders.targets import Wanted
from khive_desktop.store import folders
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import NOTES

_MENTIONS_A_PAGE = 5


class StoredPage(NamedTuple):
    """`path` is within the folder. It and `file` are `None` for a page written in the program.

    `owner` is the seq of its entity, and `digest` that of its file's bytes, or else of its text.
    """

    note_id: str
    text: str
    path: str | None
    file: Path | None
    targets: Mapping[str, Entity]
    owner: int = 0
    folder_id: str = ""
    root: str = ""
    digest: str = ""
    is_editable: bool = True

    def target_of(self, link: Link) -> Entity | None:
        return self.targets.get(key_among(self.targets, link))

    def takes_whole(self, link: Link) -> bool:
        """Whether what looks like a heading or a bar in the link is part of the name of its page."""
        return bool(link.written) and link.written != link.target and _whole_key(link) in self.targets


def _whole_key(link: Link) -> str:
    return Wanted.of(link._replace(target=link.written or link.target)).key


def key_among(keys: Container[str], link: Link) -> str:
    """The key of the reading by which the link was resolved."""
    wanted = Wanted.of(link)
    return next((key for key in (_whole_key(link), wanted.key) if key in keys), wanted.before_any_mark().key)


class Backlink(NamedTuple):
    """Each mention is a sentence, and the words of the link in it."""

    entity: Entity
    mentions: list[tuple[str, str]]


def text_of(reader: Reader, row: Provenance) -> str:
    note = reader.with_id(NOTES, row.fields["note"])
    return note.content if note else ""


def digest_of_text(text: str) -> str:
    """That of a page which was written here, and so has no file."""
    return digest_of(text.encode())


def pages_of(reader: Reader, entity: Entity) -> list[StoredPage]:
    rows = list(filter(is_present_page, folders.pages_of(reader, entity)))
    homes = {folder.source: folder for folder in all_folders(reader)} if rows else {}
    draft = Draft(reader)
    pages = []
    for row in sorted(rows, key=lambda row: row.entity_id != entity.id):
        led_to = row.fields.get("targets", {})
        draft.load_entities(led_to.values())
        targets = {key: found for key, each in led_to.items() if (found := draft.survivor(each)) and is_live(found)}
        page = StoredPage(row.fields["note"], text_of(reader, row), None, None, targets, entity.seq)
        if folder := homes.get(row.source):
            page = page._replace(
                path=row.key,
                file=Path(folder.path, row.key),
                folder_id=folder.id,
                root=folder.path,
                digest=row.fields.get("digest", ""),
                is_editable=row.key.lower().endswith(SUFFIXES) and folder in editable(reader),
            )
        else:
            page = page._replace(digest=digest_of_text(page.text))
        pages.append(page)
    return pages


def backlinks(reader: Reader, entity: Entity, limit: int) -> tuple[int, list[Backlink]]:
    """How many pages link to an entity, and the first few by name."""
    draft = Draft(reader)
    members = set(folders.members(reader, [entity.id]))
    near = folders.rows_of_entities(reader, folders.members(reader, folders.sources_of_edges_at(reader, entity.seq)))
    rows = [row for row in near if not members.isdisjoint(row.fields.get("targets", {}).values())]
    draft.load_entities(row.entity_id for row in rows)
    linking = [(source, row) for row in rows if (source := draft.survivor(row.entity_id)) and is_live(source)]
    linking.sort(key=lambda each: name_key(each[0].name))
    return len(linking), [Backlink(source, mentions(reader, row, members)) for source, row in linking[:limit]]


def mentions(reader: Reader, row: Provenance, members: set[str]) -> list[tuple[str, str]]:
    page = parse_page(text_of(reader, row))
    found = dict[str, str]()
    targets = row.fields["targets"]
    for link in page.links:
        if len(found) < _MENTIONS_A_PAGE and targets.get(key_among(targets, link)) in members:
            words = link.shown or link.target
            is_property = link.span == (0, 0)
            found.setdefault(f"{link.label}: {words}" if is_property else sentence_around(page.marked, link), words)
    return list(found.items())
