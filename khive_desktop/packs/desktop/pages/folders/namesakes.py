"""Which entity a link means when its own folder does not answer it."""

from typing import NamedTuple

from khive_desktop.model.pages import is_placeholder, link_key
from khive_desktop.model.records import Entity, Provenance, is_live
from khive_desktop.model.text import folded
from khive_desktop.model.values import full_id
from khive_desktop.packs.desktop.pages.folders.rows import Draft, is_written_here
from khive_desktop.packs.desktop.pages.folders.targets import Wanted, last_part
from khive_desktop.store import folders


def names_of_entity(entity: Entity) -> set[str]:
    return {link_key(entity.name), *(link_key(entry["alias"]) for entry in entity.aliases)}


def is_real(entity: Entity | None) -> bool:
    return entity is not None and is_live(entity) and not is_placeholder(entity)


def names_tried(row: Provenance, link: Wanted) -> list[str]:
    if not (name := link.entity_name):
        return []
    return [name, last_part(name)] if is_written_here(row) else [name]


class Search(NamedTuple):
    """`meant` is `None` while it is in doubt, or nothing fits. It stands until a name or id in `sought` changes."""

    meant: Entity | None
    candidates: list[Entity]
    sought: set[str]
    is_by_verdict: bool = False


class Namesakes:
    """A verdict says whether a name means an entity, and holds for all the pages of a folder."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._named: dict[str, list[Entity]] = {}
        self._verdicts: dict[str, dict[str, dict[str, bool]]] = {}

    def named(self, namespace: str, name: str) -> list[Entity]:
        """The entities that have it as a name, an alias or an id, oldest first."""
        if name not in self._named:
            entity_id = full_id(name)
            found = [self._draft.survivor(entity_id)] if entity_id else []
            close = folders.entities_folded_to(self._draft.reader, folded(name))
            found += (entity for entity in close if name in names_of_entity(entity))
            self._named[name] = [entity for entity in found if entity and is_real(entity)]
        return [entity for entity in self._named[name] if entity.namespace == namespace]

    def search(self, row: Provenance, namespace: str, link: Wanted) -> Search:
        if not (names := names_tried(row, link)):
            return Search(None, [], set())
        name = names[0]
        candidates = next(filter(None, (self.named(namespace, each) for each in names)), [])
        judged = [(self._draft.survivor(each), is_meant) for each, is_meant in self.verdicts(row.source, name).items()]
        sought = {*names, *(entity.id for entity, _ in judged if entity)}
        if chosen := next((entity for entity, is_meant in judged if entity and is_meant), None):
            # While it is in the trash, no other takes its place unasked.
            return Search(chosen if is_real(chosen) else None, candidates, sought, is_by_verdict=True)
        refused = {entity.id for entity, _ in judged if entity}
        candidates = [entity for entity in candidates if entity.id not in refused]
        if len(candidates) != 1:
            return Search(None, candidates, sought)
        return Search(candidates[0], candidates, sought | {candidates[0].id})

    def verdicts(self, source: str, name: str) -> dict[str, bool]:
        if source not in self._verdicts:
            rows = map(self._draft.now, folders.rows_with_verdicts(self._draft.reader, source))
            self._verdicts[source] = {
                judged: verdicts for row in rows for judged, verdicts in row.fields.get("verdicts", {}).items()
            }
        return self._verdicts[source].get(name, {})
