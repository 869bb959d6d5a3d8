"""The links that could mean several entities, and the verbs by which the owner settles them."""

from functools import partial
from typing import NamedTuple

from khive_desktop.model.errors import InvalidInput, NotFound
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.pages import is_placeholder, link_key
from khive_desktop.model.records import Entity, Provenance, is_live, quoted, shortened, to_json
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.pages.folders.folder import all_folders
from khive_desktop.packs.desktop.pages.folders.following import resolve_placeholders
from khive_desktop.packs.desktop.pages.folders.linking import Linking
from khive_desktop.packs.desktop.pages.folders.namesakes import Namesakes
from khive_desktop.packs.desktop.pages.folders.rows import Draft, app_source, is_written_here, with_fields
from khive_desktop.packs.desktop.pages.folders.targets import Wanted
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store import folders
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction


class OpenLink(NamedTuple):
    """A name in the pages of one folder, or in those of the store, where `folder_id` is `None`.

    It `is_clear` if it needs no answer, and only waits for `desktop.resolve_links`.
    """

    name: str
    folder_id: str | None
    folder: str | None
    placeholder: Entity
    pages: list[Entity]
    candidates: list[Entity]
    is_clear: bool

    def to_json(self) -> Json:
        return {
            "name": self.name,
            "folder_id": self.folder_id,
            "placeholder_id": self.placeholder.id,
            "pages": [{"id": page.id, "name": page.name} for page in self.pages],
            "candidates": list(map(to_json, self.candidates)),
        }


def _links_of(row: Provenance) -> list[Wanted]:
    """Each as it was read when it was resolved."""
    readings = (each for link in row.fields.get("links", ()) for each in Wanted(*link).readings(row.key))
    return [link for link in readings if link.key in row.fields.get("targets", {})]


def open_links(reader: Reader, placeholder_id: str | None = None) -> list[OpenLink]:
    draft = Draft(reader)
    namesakes = Namesakes(draft)
    homes = {folder.source: folder for folder in all_folders(reader)}
    doubtful = folders.placeholder_ids(reader, with_namesakes=True)
    if placeholder_id:
        doubtful &= {placeholder_id}
    found: dict[tuple[str, str], OpenLink] = {}
    for row in folders.rows_leading_to(reader, doubtful):
        page = draft.survivor(row.entity_id)
        if not (page and is_live(page)):
            continue
        for link in _links_of(row):
            target = row.fields["targets"][link.key]
            placeholder = draft.survivor(target) if target in doubtful else None
            if placeholder and (search := namesakes.search(row, page.namespace, link)).candidates:
                home = homes.get(row.source)
                asked = OpenLink(
                    name=link.placeholder_name,
                    folder_id=home.id if home else None,
                    folder=home.name if home else None,
                    placeholder=placeholder,
                    pages=[],
                    candidates=search.candidates,
                    is_clear=bool(search.meant),
                )
                found.setdefault((link.entity_name, row.source), asked).pages.append(page)
    return [each._replace(pages=list({p.id: p for p in each.pages}.values())) for _, each in sorted(found.items())]


class ChooseParams(Params):
    name: str
    """The link's target, as `desktop.open_links` gives it."""
    folder_id: str | None = None
    """The folder in whose pages it stands. Without it, the pages that were written in the store."""
    id: str | None = None
    """The entity that it means, whatever that is called. Without it, none of those that now have the name."""


def _is_pinned(row: Provenance, link: Wanted, placeholders: set[str]) -> bool:
    """A page in the store keeps to what its link has found by itself."""
    is_judged = link.entity_name in row.fields.get("verdicts", ())
    return is_written_here(row) and not is_judged and row.fields["targets"][link.key] not in placeholders


def _choose(tx: Transaction, ontology: Ontology, params: ChooseParams) -> Json:
    homes = {folder.id: folder for folder in all_folders(tx)}
    if params.folder_id and params.folder_id not in homes:
        raise NotFound(f"no folder has the id {params.folder_id!r}")
    chosen = tx.find_live(params.id, [ENTITIES]) if params.id else None
    home = homes[params.folder_id] if params.folder_id else None
    namespace = home.namespace if home else tx.author.namespace
    if chosen and (is_placeholder(chosen) or chosen.namespace != namespace):
        raise InvalidInput(f"{quoted(chosen)} is a placeholder, or is not in the namespace {namespace}", field="id")
    source = home.source if home else app_source(namespace)
    name = link_key(params.name)
    namesakes = Namesakes(Draft(tx))
    # Those of an earlier version do not say what they have sought.
    placeholders = folders.placeholder_ids(tx)
    near = (*folders.rows_seeking(tx, [name]), *folders.rows_leading_to(tx, placeholders))
    asking = {
        row.seq: (row, link)
        for row in near
        for link in _links_of(row)
        if row.source == source and link.entity_name == name and not _is_pinned(row, link, placeholders)
    }
    if not asking:
        raise NotFound(f"no page there has a link {params.name!r} that its own folder leaves unanswered")
    verdicts = {each: False for each, is_meant in namesakes.verdicts(source, name).items() if not is_meant}
    if chosen:
        verdicts[chosen.id] = True
    else:
        row, link = next(iter(asking.values()))
        verdicts |= {each.id: False for each in namesakes.search(row, namespace, link).candidates}
    holding = {row.seq: row for row in folders.rows_with_verdicts(tx, source) if name in row.fields["verdicts"]}
    holding |= {seq: row for seq, (row, _) in asking.items()}
    # Verdicts are read from the store, so they are written before the links are resolved.
    judged = [
        tx.save(row, with_fields(row, verdicts=row.fields.get("verdicts", {}) | {name: verdicts}))
        for row in holding.values()
    ]
    Linking(tx, ontology).go_over(judged)
    shown = f"[[{shortened(params.name)}]]"
    tx.name = f"Link {shown} to {quoted(chosen)}" if chosen else f"Leave {shown} unresolved"
    return {"pages": len(asking)}


@verb("desktop.open_links", "Assertive")
async def list_open_links(call: Call, params: Params) -> Json:
    """Lists the unresolved links whose name some entities have, each with its `pages` and those `candidates`."""
    return {"links": [each.to_json() for each in await call.read(open_links)]}


@verb("desktop.choose_link", "Declaration")
async def choose_link(call: Call, params: ChooseParams) -> Json:
    """Says which entity a name means in a folder's links, now and later. No file is changed."""
    return await call.write(partial(_choose, ontology=call.runtime.ontology, params=params))


@verb("desktop.resolve_links", "Declaration")
async def resolve_links(call: Call, params: Params) -> Json:
    """Leads each link that an earlier version left unresolved to the one entity of its name, as one step."""
    return {"resolved": await call.write(partial(resolve_placeholders, ontology=call.runtime.ontology))}


HANDLERS = (list_open_links, choose_link, resolve_links)
