"""Pages: reading one, saving one, and the tree of them all."""

from functools import partial
from typing import NamedTuple

from khive_desktop.formats.markdown import is_from_notion, name_of_file
from khive_desktop.gui.api.core import Core
from khive_desktop.gui.api.page_rendering import Rendered, rendered_backlinks, rendered_page
from khive_desktop.model.pages import without_notion_ids
from khive_desktop.model.records import Entity
from khive_desktop.packs.desktop.pages.folders.folder import all_folders
from khive_desktop.packs.desktop.pages.reading import StoredPage as StoredPage
from khive_desktop.packs.desktop.pages.reading import pages_of
from khive_desktop.store import folders
from khive_desktop.store.preferences import read_preference, write_preference
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES

BLANK = StoredPage(note_id="", text="", path=None, file=None, targets={})
_LAST_READ = "open_page"
_SHOWN_MATHS = "shown_maths"
_WRITTEN_HERE = "Written here"


class Problem(NamedTuple):
    """Something in a page's text that was saved but not understood."""

    line: int
    reason: str


class Saved(NamedTuple):
    entity: Entity | None
    page: StoredPage
    problems: list[Problem]


class Leaf(NamedTuple):
    seq: int
    note_id: str


class Part(NamedTuple):
    """One step of the way to a page. `key` tells namesakes apart."""

    name: str
    key: str = ""


Branch = dict[Part, "Branch | Leaf"]
Way = tuple[Part, ...]


def _page(reader: Reader, stored: object, note_id: str) -> tuple[Entity | None, StoredPage]:
    entity = reader.live_survivor(stored) if isinstance(stored, Entity) else None
    if entity is None:
        return None, BLANK
    pages = pages_of(reader, entity)
    first = pages[0] if pages else BLANK
    return entity, next((each for each in pages if each.note_id == note_id), first)


async def page(core: Core, seq: int, note_id: str) -> tuple[Entity | None, StoredPage]:
    """The entity, or what it was merged into, with that page of its or else its first."""
    return await core.read(lambda reader: _page(reader, reader.record(seq), note_id))


async def save(
    core: Core, entity: Entity | None, note_id: str | None, digest: str, *, name: str | None, text: str, spell: str
) -> Saved:
    """With no `entity`, it makes one. Saves of the same `spell` are one step of the history."""
    whose = {"id": entity.id, "namespace": entity.namespace, "note_id": note_id, "digest": digest} if entity else {}
    saved = await core.do("desktop.save_page", name=name, text=text, spell=spell, **whose)

    def read(reader: Reader) -> Saved:
        owner, stored = _page(reader, reader.with_id(ENTITIES, saved["entity"]["id"]), saved["note_id"])
        return Saved(owner, stored, [Problem(each["line"], each["reason"]) for each in saved["problems"]])

    return await core.read(read)


async def count_named(core: Core, name: str) -> int:
    return len(await core.read(lambda reader: reader.entities_named(name)))


async def rendered(core: Core, shown: StoredPage, characters: int) -> Rendered:
    return await core.read(partial(rendered_page, page=shown, characters=characters, with_properties=True))


async def beginnings(core: Core, entity: Entity, characters: int) -> list[tuple[StoredPage, Rendered]]:
    """Each of the entity's pages, with its start."""

    def read(reader: Reader) -> list[tuple[StoredPage, Rendered]]:
        return [(each, rendered_page(reader, each, characters)) for each in pages_of(reader, entity)]

    return await core.read(read)


async def backlinks(core: Core, entity: Entity, limit: int) -> tuple[int, Rendered]:
    """How many pages link to the entity, and the first of them with their sentences."""
    return await core.read(partial(rendered_backlinks, entity=entity, limit=limit))


def _tree(reader: Reader) -> tuple[Branch, dict[str, Way]]:
    roots = {folder.source: Part(folder.name, folder.id) for folder in all_folders(reader)}
    whole: Branch = {}
    ways = {}
    for source, path, note_id, seq, title in folders.present_pages(reader):
        if source in roots:
            above = [roots[source], *(Part(without_notion_ids(part), part) for part in path.split("/")[:-1])]
            name = title if is_from_notion(path) else name_of_file(path)
        else:
            above = [Part(_WRITTEN_HERE)]
            name = title
        branch = whole
        for part in above:
            inner = branch.setdefault(part, {})
            assert isinstance(inner, dict)
            branch = inner
        branch[Part(name, note_id)] = Leaf(seq, note_id)
        ways[note_id] = (*above, Part(name, note_id))
    return whole, ways


async def tree(core: Core) -> tuple[Branch, dict[str, Way]]:
    """Every page in its folders, and the way to each by its note's id."""
    return await core.read(_tree)


async def last_read(core: Core) -> int:
    """The seq of the entity whose page was open when the store was closed, or 0."""
    return await core.read(lambda reader: read_preference(reader, _LAST_READ)) or 0


async def keep_last_read(core: Core, seq: int) -> None:
    await core.remember(lambda tx: write_preference(tx, _LAST_READ, seq))


async def has_shown_maths(core: Core) -> bool:
    return bool(await core.read(lambda reader: read_preference(reader, _SHOWN_MATHS)))


async def note_shown_maths(core: Core) -> None:
    if not await has_shown_maths(core):
        await core.remember(lambda tx: write_preference(tx, _SHOWN_MATHS, True))
