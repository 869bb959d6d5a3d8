"""The links that could mean several entities."""

from functools import partial
from pathlib import Path

from khive_desktop.gui.api.core import Core
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Entity
from khive_desktop.packs.desktop.pages.folders.folder import listed
from khive_desktop.packs.desktop.pages.open_links import OpenLink, open_links
from khive_desktop.packs.desktop.pages.reading import mentions, pages_of
from khive_desktop.store import folders
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES

__all__ = ["OpenLink"]

_LONGEST_ORIGIN = 200


async def in_doubt(core: Core) -> list[OpenLink]:
    return await core.read(open_links)


async def is_asked_about(core: Core, placeholder: Entity) -> bool:
    return bool(await core.read(partial(open_links, placeholder_id=placeholder.id)))


def _origin(reader: Reader, entity: Entity) -> str:
    """What tells it from its namesakes."""
    files = [f"{Path(page.root).name}/{page.path}" for page in pages_of(reader, entity) if page.path]
    properties = entity.properties or {}
    facts = [", ".join(map(str, listed(properties[key]))) for key in ("year", "authors") if properties.get(key)]
    said = " · ".join(files[:1] or facts) or " ".join((entity.description or "")[:_LONGEST_ORIGIN].split())
    return said[:_LONGEST_ORIGIN] or "Made in the store"


async def context(core: Core, link: OpenLink) -> tuple[str, dict[str, str]]:
    """A sentence of its first page in which the link stands, and a line about each candidate, by its id."""

    def read(reader: Reader) -> tuple[str, dict[str, str]]:
        rows = folders.pages_of(reader, link.pages[0])
        sentences = (
            text for row in rows if "targets" in row.fields for text, _ in mentions(reader, row, {link.placeholder.id})
        )
        return next(sentences, ""), {entity.id: _origin(reader, entity) for entity in link.candidates}

    return await core.read(read)


async def choose(core: Core, link: OpenLink, entity_id: str | None) -> None:
    """Without an id, it means none of its candidates."""
    namespace = link.placeholder.namespace
    await core.do("desktop.choose_link", name=link.name, folder_id=link.folder_id, id=entity_id, namespace=namespace)


async def choose_found(core: Core, link: OpenLink, seq: int) -> None:
    found = await core.read(lambda reader: reader.records(ENTITIES, [seq]))
    if not found:
        raise InvalidInput("a link leads to an entity, and that is a note")
    await choose(core, link, found[0].id)


async def resolve_all(core: Core) -> None:
    await core.do("desktop.resolve_links")
