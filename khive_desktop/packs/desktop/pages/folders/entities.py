"""Gives a page its entity and its note, and takes them away. What the user has changed is left as it is."""

from collections.abc import Sequence

from khive_desktop.formats.markdown import Page
from khive_desktop.model.merging import tidy_aliases
from khive_desktop.model.ontology import End, Ontology
from khive_desktop.model.pages import FROM_PAGE, PAGE_PROPERTY, PLACEHOLDER_TAG, is_from_page
from khive_desktop.model.records import Entity, Note, Provenance, is_live
from khive_desktop.model.three_way import carry_over_map, carry_over_set, same
from khive_desktop.model.values import Json, new_id
from khive_desktop.model.workspaces import fitted_to
from khive_desktop.packs.desktop.adoption import Adoption
from khive_desktop.packs.desktop.pages.folders.rows import Draft, is_gone, is_written_here, with_fields
from khive_desktop.packs.kg.link import Link, new_edge
from khive_desktop.store import attachments, folders
from khive_desktop.store.tables import ENTITIES, NOTES, PROVENANCE
from khive_desktop.store.transaction import Transaction

_IDENTITY = ("name", "kind", "entity_type", "own_kind")


def given_by(page: Page, **identity: str | None) -> Json:
    """`identity` is the name and kind, which the text alone does not decide."""
    said = {"description": page.description, "tags": page.tags, "aliases": page.aliases, "properties": page.properties}
    return {name: value for name, value in (identity | said).items() if value}


def placeholder_named(name: str) -> Json:
    return {"name": name, "kind": "concept", "tags": [PLACEHOLDER_TAG]}


def _alias_entries(names: Sequence[str]) -> list[dict[str, str]]:
    return [{"alias": name, "origin": "caller"} for name in names]


def _still_given(before: Json, now: Json, others: Sequence[Json]) -> Json:
    """`now`, with whatever it has dropped that another of the entity's pages gives too."""
    kept = dict(now)
    for other in others:
        for name in ("tags", "aliases"):
            kept[name] = [*kept.get(name, ()), *(item for item in other.get(name, ()) if item in before.get(name, ()))]
        shared = {
            key: value for key, value in other.get("properties", {}).items() if key in before.get("properties", ())
        }
        kept["properties"] = shared | kept.get("properties", {})
        if "description" in before and "description" in other:
            kept.setdefault("description", other["description"])
    return kept


def _reread(entity: Entity, before: Json, now: Json) -> Entity:
    name = now.get("name", entity.name) if entity.name == before.get("name") else entity.name
    aliases = carry_over_set(entity.aliases, *(_alias_entries(each.get("aliases", ())) for each in (before, now)))
    properties, _ = carry_over_map(entity.properties, before.get("properties"), now.get("properties") or None)
    return entity._replace(
        name=name,
        description=now.get("description") if entity.description == before.get("description") else entity.description,
        tags=list(dict.fromkeys(carry_over_set(entity.tags, before.get("tags", []), now.get("tags", [])))),
        aliases=tidy_aliases(name, aliases),
        properties=fitted_to(entity.kind, properties),
    )


def _has_own_fields(entity: Entity, givens: Sequence[Json]) -> bool:
    """Whether it holds anything that none of its pages gave."""

    def given(field: str) -> list[object]:
        return [each.get(field) for each in givens]

    def listed(field: str) -> list[object]:
        return [item for each in givens for item in each.get(field, ())]

    description = entity.description or ""
    for each in givens:
        description = description.replace(each.get("description", ""), "")
    # A merge leaves each member's name as an alias, which stays when that member's file is renamed.
    aliases = {entry["alias"] for entry in entity.aliases if entry["origin"] != "merge"}
    return bool(
        any(getattr(entity, field) not in given(field) for field in _IDENTITY)
        or entity.keys
        or description.strip("\n-")
        or set(entity.tags).difference(listed("tags"))
        or aliases.difference(listed("aliases"))
        or any(
            not any(key in each.get("properties", ()) and same(each["properties"][key], value) for each in givens)
            for key, value in (entity.properties or {}).items()
        )
    )


class PageEntities:
    def __init__(self, tx: Transaction, ontology: Ontology, words: Adoption, draft: Draft) -> None:
        self._words = words
        self._tx = tx
        self._ontology = ontology
        self._draft = draft

    def new_row(self, source: str, key: str, entity_id: str = "") -> Provenance:
        return Provenance(self._tx.next_seq(PROVENANCE), source, key, entity_id, {}, {})

    def give(self, row: Provenance, given: Json) -> Provenance:
        """Makes the row's entity, or changes what the row gave it. A row that had gone returns."""
        tx = self._tx
        draft = self._draft
        entity = draft.survivor(row.entity_id) if row.entity_id else None
        if entity is None:
            made = Entity(tx.next_seq(ENTITIES), new_id(), tx.author.namespace, "", "", tx.now, tx.now)
            aliases = tidy_aliases(given["name"], _alias_entries(given.get("aliases", ())))
            self._words.keep("kind", given.get("own_kind"))
            made = made._replace(**given)._replace(aliases=aliases)
            return draft.put(row._replace(entity_id=draft.put(made).id, fields={"given": given}, edges={}))
        if entity.deleted_at is not None and self.was_taken_away(entity):
            entity = draft.put(entity._replace(deleted_at=None))
        self._change(entity, row, given)
        return draft.put(with_fields(row, given=given, gone=None))

    def was_taken_away(self, entity: Entity) -> bool:
        """Whether it was deleted with its last page, and not by the user."""
        return any(row.fields.get("gone", 0) == entity.deleted_at for row in self._draft.rows_of([entity.id]))

    def _change(self, entity: Entity, row: Provenance, now: Json) -> None:
        before = row.fields.get("given", {})
        if same(before, now):
            return
        others = [other for other in self._draft.rows_of([entity.id]) if other.seq != row.seq and not is_gone(other)]
        changed = _reread(entity, before, _still_given(before, now, [o.fields.get("given", {}) for o in others]))
        was, wanted = ([each.get(name) for name in _IDENTITY[1:]] for each in (self._in_todays_words(before), now))
        if wanted[0] and was != wanted and [entity.kind, entity.entity_type, entity.own_kind] == was:
            changed = self.as_kind(changed, now["kind"], now.get("entity_type"), now.get("own_kind"))
            self._words.keep("kind", changed.own_kind)
        self._draft.put(changed)

    def _in_todays_words(self, given: Json) -> Json:
        return given | {"own_kind": self._words.present_name("kind", given.get("own_kind"))}

    def as_kind(self, entity: Entity, kind: str, entity_type: str | None = None, own_kind: str | None = None) -> Entity:
        """Unchanged if one of the user's edges would become illegal."""
        changed = entity._replace(kind=kind, entity_type=entity_type, own_kind=own_kind)
        edges = [edge for edge in self._tx.edges_touching([entity.seq]) if is_live(edge) and not is_from_page(edge)]
        ends = self._tx.ends_of(edges)
        ends[entity.seq] = changed
        verdicts = (
            self._ontology.allows(e.relation, End.of(ends[e.source_seq]), End.of(ends[e.target_seq]))
            for e in edges
            if not e.target_backend
        )
        return changed if all(verdicts) else entity

    def keep_text(self, row: Provenance, text: str) -> Provenance:
        tx = self._tx
        draft = self._draft
        entity = draft.survivor(row.entity_id)
        assert entity is not None
        stored = tx.with_id(NOTES, row.fields["note"]) if "note" in row.fields else None
        note = (
            draft.now(stored)
            if stored
            else Note(tx.next_seq(NOTES), new_id(), entity.namespace, "reference", "", tx.now, tx.now)
        )
        note = note._replace(
            name=None if is_written_here(row) else row.fields["given"]["name"],
            content=text,
            properties=(note.properties or {}) | {PAGE_PROPERTY: "" if is_written_here(row) else row.key},
            deleted_at=entity.deleted_at,
            status="active" if is_live(entity) else "deleted",
        )
        draft.put(note)
        if stored is None:
            tie = new_edge(tx, Link(note, entity, "annotates", metadata={FROM_PAGE: True}))
            draft.put(tie._replace(namespace=entity.namespace))
        return draft.put(with_fields(row, note=note.id))

    def take_away(self, rows: Sequence[Provenance]) -> None:
        """An entity goes with its last row, unless the user has a claim on it. Otherwise it loses what the row gave."""
        tx = self._tx
        draft = self._draft
        rows = [draft.put(with_fields(row, gone=tx.now)) for row in rows]
        for note in map(draft.now, tx.with_ids(NOTES, (row.fields["note"] for row in rows if "note" in row.fields))):
            draft.put(note._replace(deleted_at=note.deleted_at or tx.now, status="deleted"))
        draft.load_entities(row.entity_id for row in rows)
        staying = []
        for row in rows:
            if (entity := draft.survivor(row.entity_id)) and is_live(entity):
                if self._is_claimed(entity):
                    staying.append(row)
                else:
                    draft.put(entity._replace(deleted_at=tx.now))
        for row in staying:
            identity = {k: v for k, v in row.fields["given"].items() if k in _IDENTITY}
            if entity := draft.survivor(row.entity_id):
                self._change(entity, row, identity)
            draft.put(with_fields(row, given=identity))

    def _is_claimed(self, entity: Entity) -> bool:
        rows = self._draft.rows_of([entity.id])
        return not all(map(is_gone, rows)) or self.has_additions(entity, rows)

    def has_additions(self, entity: Entity, rows: Sequence[Provenance]) -> bool:
        """Whether it has anything that did not come from its `rows`, or from the links of pages."""
        if set(folders.members(self._tx, [entity.id])) - {row.entity_id for row in rows}:
            return True
        if _has_own_fields(entity, [self._in_todays_words(row.fields.get("given", {})) for row in rows]):
            return True
        if attachments.of_records(self._tx, [entity.seq]):
            return True
        edges = [edge for edge in self._tx.edges_touching([entity.seq]) if is_live(edge)]
        own = [edge for edge in edges if not is_from_page(edge)]
        own += filter(is_live, self._tx.edges_touching(edge.seq for edge in edges))
        others = self._tx.ends_of(own)
        return any(
            edge.target_backend or (is_live(others[edge.source_seq]) and is_live(others[edge.target_seq]))
            for edge in own
        )
