"""The verbs of pages: `desktop.save_page` writes one into the store, and `desktop.page` reads any."""

from functools import partial

from pydantic import Field

from khive_desktop.formats.markdown import parse_page
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.merging import tidy_aliases
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.pages import PLACEHOLDER_TAG, is_placeholder, link_key
from khive_desktop.model.records import Entity, quoted, to_json
from khive_desktop.model.values import Json, check_not_blank
from khive_desktop.packs.desktop.pages.files.replacing import changed_elsewhere
from khive_desktop.packs.desktop.pages.folders.disk import MAX_PAGE_BYTES
from khive_desktop.packs.desktop.pages.folders.entities import given_by
from khive_desktop.packs.desktop.pages.folders.folder import DEFAULT_KIND
from khive_desktop.packs.desktop.pages.folders.linking import Linking, entity_named, with_links
from khive_desktop.packs.desktop.pages.folders.rows import (
    Draft,
    app_source,
    is_present_page,
    is_written_here,
    with_fields,
)
from khive_desktop.packs.desktop.pages.reading import backlinks, digest_of_text, pages_of, text_of
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Count, Params
from khive_desktop.store import folders, spells
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction


class SavePageParams(Params):
    text: str
    """The whole page, in Markdown."""
    id: str | None = None
    """The entity whose page this is. Without it, a new document is made."""
    name: str | None = None
    """The title of a new page, or a new title."""
    note_id: str | None = None
    """Which of its pages, if merges have given the entity several."""
    digest: str | None = None
    """As `desktop.page` gave it. The save is then refused if the text has changed since."""
    spell: str | None = Field(default=None, max_length=64)
    """For an editor: saves with the same random mark are one step, until another step or a minute comes between."""


class PageParams(Params):
    id: str
    """An entity, by its UUID, 8 or more of its first digits, or its exact name."""
    limit: Count = 50
    """How many pages' backlinks."""


def _owner(tx: Transaction, params: SavePageParams) -> Entity | None:
    if params.id is not None:
        return tx.find_live(params.id, [ENTITIES], by_name=True)
    namesake = entity_named(Draft(tx), tx.author.namespace, check_not_blank(params.name, "name"))
    return namesake if namesake and is_placeholder(namesake) else None


def _is_linked_by_a_file(tx: Transaction, entity: Entity) -> bool:
    """Under its present name."""
    seeking = folders.rows_seeking(tx, [link_key(entity.name)])
    return any(entity.id in row.fields["sought"] for row in seeking if not is_written_here(row))


def _renamed(tx: Transaction, entity: Entity, name: str) -> Entity:
    """A file finds the page by its name alone, so the old one stays as an alias if any uses it."""
    is_needed = link_key(name) != link_key(entity.name) and _is_linked_by_a_file(tx, entity)
    kept = [{"alias": entity.name, "origin": "rename"}] if is_needed else []
    return entity._replace(name=name, aliases=tidy_aliases(name, [*entity.aliases, *kept]))


def save_in_store(tx: Transaction, ontology: Ontology, params: SavePageParams) -> Json:
    linking = Linking(tx, ontology)
    page = parse_page(params.text)
    owner = _owner(tx, params)
    draft = linking.draft
    entities = linking.entities
    rows = [row for row in draft.rows_of([owner.id]) if is_written_here(row) and is_present_page(row)] if owner else []
    rows = [row for row in rows if params.note_id in (None, row.fields["note"])]
    if params.note_id and not rows:
        raise InvalidInput(f"{params.note_id} is not the text of a page that was written here", field="note_id")
    if owner and rows and params.digest is not None and params.digest != digest_of_text(text_of(tx, rows[0])):
        raise changed_elsewhere(f"the page {quoted(owner)}")
    source = app_source(owner.namespace if owner else tx.author.namespace)
    row = rows[0] if rows else entities.new_row(source, "", owner.id if owner else "")
    if owner:
        changed = draft.now(owner)
        if is_placeholder(owner):
            changed = entities.as_kind(owner, DEFAULT_KIND)._replace(
                tags=[t for t in owner.tags if t != PLACEHOLDER_TAG]
            )
        if params.name is not None:
            changed = _renamed(tx, changed, check_not_blank(params.name, "name"))
        draft.put(changed)
    # The name and the kind are the user's own, and no later save takes them back.
    row = entities.give(row, given_by(page) if owner else given_by(page, name=params.name, kind=DEFAULT_KIND))
    row = entities.keep_text(with_fields(row, given=given_by(page))._replace(key=row.key or row.entity_id), params.text)
    linking.touch(with_links(row, page))
    linking.finish()
    entity = tx.find(owner.id if owner else row.entity_id, [ENTITIES])
    tx.spell = params.spell and spells.mark(params.spell, tx.author.actor, row.fields["note"])
    begun = spells.under_way(tx, tx.spell, tx.now) if tx.spell else None
    is_new = begun[1].startswith("Write") if begun else not rows
    tx.name = f"{'Write' if is_new else 'Edit'} the page {quoted(entity)}"
    problems = [{"line": line, "reason": reason} for line, reason in page.problems]
    return {"entity": to_json(entity), "note_id": row.fields["note"], "problems": problems}


@verb("desktop.save_page", "Declaration")
async def save_page(call: Call, params: SavePageParams) -> Json:
    """Writes a Markdown page into the store. Its links become edges, and its front matter the entity's fields."""
    if len(params.text.encode()) > MAX_PAGE_BYTES:
        raise InvalidInput(f"a page holds at most {MAX_PAGE_BYTES >> 20} MiB of text", field="text")
    return await call.write(partial(save_in_store, ontology=call.runtime.ontology, params=params))


@verb("desktop.page", "Assertive")
async def read_page(call: Call, params: PageParams) -> Json:
    """Returns the text of an entity's pages, and the sentences in which other pages link to it."""

    def read(reader: Reader) -> Json:
        entity = reader.find_live(params.id, [ENTITIES], by_name=True)
        count, linking = backlinks(reader, entity, params.limit)
        return {
            "entity": to_json(entity),
            "pages": [
                {"note_id": p.note_id, "file": p.file and str(p.file), "text": p.text, "digest": p.digest}
                for p in pages_of(reader, entity)
            ],
            "backlink_count": count,
            "backlinks": [
                {"id": each.entity.id, "name": each.entity.name, "sentences": [text for text, _ in each.mentions]}
                for each in linking
            ],
        }

    return await call.read(read)


HANDLERS = (save_page, read_page)
