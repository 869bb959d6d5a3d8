"""An item of Zotero as a reference, with its fields under the names that its BibLaTeX export would give them."""

import re
from collections import defaultdict

from khive_desktop.formats.cells import distinct
from khive_desktop.formats.references.identifiers import bare_doi
from khive_desktop.formats.references.library import key_in_note
from khive_desktop.formats.references.name_lists import names_text
from khive_desktop.formats.references.names import Name, organisation, person
from khive_desktop.formats.references.reference import Reference, container_field
from khive_desktop.formats.references.work_types import entry_type_of_database
from khive_desktop.formats.zotero import COLLECTION_TAG
from khive_desktop.formats.zotero.files import file_name
from khive_desktop.formats.zotero.items import Creator, Item
from khive_desktop.formats.zotero.notes import title_of
from khive_desktop.model.values import Json

_FIELDS = {
    "DOI": "doi",
    "ISBN": "isbn",
    "ISSN": "issn",
    "PMID": "pmid",
    "accessDate": "urldate",
    "archiveLocation": "archive_location",
    "callNumber": "library",
    "citationKey": "citation_key",
    "conferenceName": "eventtitle",
    "extra": "note",
    "journalAbbreviation": "shortjournal",
    "meetingName": "eventtitle",
    "numPages": "pagetotal",
    "numberOfVolumes": "volumes",
    "place": "location",
    "seriesNumber": "collection-number",
    "shortTitle": "shorttitle",
    "versionNumber": "version",
}
_ROLES = {"seriesEditor": "collection-editor", "reviewedAuthor": "reviewed-author", "scriptwriter": "script-writer"}
# What it could read of a date comes first, with zeros for the rest, and then what was typed.
_DATE = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})(?: (.*))?", re.DOTALL)
_DOI_IN_EXTRA = re.compile(r"^DOI: *(\S+)", re.IGNORECASE | re.MULTILINE)
_ARXIV_NUMBER = re.compile(r"arXiv:(\S+)", re.IGNORECASE)


def reference_of(item: Item) -> Reference:
    """A note or a file that belongs to no item is a document of its own."""
    said = dict(item.fields)
    title = said.pop("title", "").strip() or title_of(item.note) or (file_name(item.file) if item.file else "")
    abstract = said.pop("abstractNote", "")
    entry_type = entry_type_of_database(item.type) or "misc"
    fields: Json = {"entry_type": entry_type}
    for name, value in said.items():
        ours = container_field(entry_type) if name == "publicationTitle" else _FIELDS.get(name, name.lower())
        if value := _date(value) if name.lower().endswith("date") else value.strip():
            fields[ours] = value
    _add_identifiers(fields)
    others: dict[str, list[Name]] = defaultdict(list)
    authors: list[Name] = []
    for creator in item.creators:
        if (who := _name(creator)).family:
            is_author = creator.is_main or creator.role == "author"
            (authors if is_author else others[_ROLES.get(creator.role, creator.role.lower())]).append(who)
    fields |= {role: names_text(names) for role, names in others.items()}
    tags = distinct([*item.tags, *_collection_tags(item)])
    return Reference(item.address, title or f"Untitled item {item.key}", authors, abstract, tags, fields=fields)


def _collection_tags(item: Item) -> list[str]:
    """With those of the collections above, so that filtering by one takes in all that is inside it."""
    return [COLLECTION_TAG + "/".join(path[:depth]) for path in item.collections for depth in range(1, len(path) + 1)]


def _date(stored: str) -> str:
    if not (date := _DATE.fullmatch(stored)):
        return stored.strip()
    *parts, typed = date.groups()
    if not int(parts[0]):
        return (typed or "").strip()
    return "-".join(parts).partition("-00")[0]


def _add_identifiers(fields: Json) -> None:
    """What a type of item has no field for, Zotero keeps in Extra."""
    extra = fields.get("note", "")
    if key := key_in_note(extra):
        fields.setdefault("citation_key", key)
    if (written := _DOI_IN_EXTRA.search(extra)) and (doi := bare_doi(written[1])):
        fields.setdefault("doi", doi)
    if arxiv := _ARXIV_NUMBER.match(fields.get("number", "")) or _ARXIV_NUMBER.match(extra.replace(": ", ":")):
        fields |= {"eprint": arxiv[1], "eprinttype": "arxiv"}


def _name(creator: Creator) -> Name:
    return organisation(creator.family) if creator.is_one_field else person(creator.family, creator.given)
