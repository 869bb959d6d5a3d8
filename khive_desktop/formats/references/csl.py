"""Reads CSL-JSON, as Zotero, Pandoc and Crossref write it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from khive_desktop.formats.cells import distinct, split_tags
from khive_desktop.formats.html_text import without_markup
from khive_desktop.formats.objects import Item, cell_text, check_storable, put
from khive_desktop.formats.records import FileRows, ReadOptions, reported
from khive_desktop.formats.references.dates import csl_date_text
from khive_desktop.formats.references.library import Library, key_in_note
from khive_desktop.formats.references.name_lists import names_text, parse_names
from khive_desktop.formats.references.names import Name, is_organisation, organisation, person, spelling
from khive_desktop.formats.references.reference import Reference
from khive_desktop.model.values import Json

_OWN_FIELDS = frozenset({"container-title", "citation-key", "publisher-place", "title-short", "collection-title"})
_OWN_TYPES = frozenset({"article-journal", "article-magazine", "article-newspaper", "paper-conference", "post-weblog"})
_OUR_NAMES = {"DOI": "doi", "URL": "url", "type": "entry_type", "keyword": "keywords", "citation-key": "citation_key"}
_DATE_KEYS = frozenset({"date-parts", "raw", "literal", "date-time", "timestamp"})
_CROSSREF_TYPES = {
    "journal-article": "article-journal",
    "proceedings-article": "paper-conference",
    "book-chapter": "chapter",
    "posted-content": "article",
    "monograph": "book",
    "edited-book": "book",
    "dissertation": "thesis",
}


def is_csl(records: Sequence[Json]) -> bool:
    """CSL-JSON has no mark of its own, so it is told by fields that nothing else spells so."""

    def is_item(record: Json) -> bool:
        is_dated = isinstance(issued := record.get("issued"), dict) and issued.keys() & {"date-parts", "raw", "literal"}
        is_typed = isinstance(kind := record.get("type"), str) and kind in _OWN_TYPES
        return bool(record.keys() & _OWN_FIELDS or is_dated or is_typed or _are_names(record.get("author")))

    return 2 * sum(map(is_item, records)) >= len(records) > 0


def read_csl(path: Path, items: Sequence[Item], options: ReadOptions) -> list[FileRows]:
    library = Library(path, options)
    for line, record, _ in reported(items, len(items), options.progress, every=1000):
        library.read(line, partial(_reference, record))
    return library.sheets()


def _reference(record: Json) -> Reference:
    # The library checks the texts. What is nested must be sound before it is looked into.
    check_storable({name: value for name, value in record.items() if not isinstance(value, str)})
    key = cell_text(record.pop("id", ""))
    authors: list[Name] = []
    if _are_names(record.get("author"), plain=True):
        authors = _names(record.pop("author"))
    elif isinstance(record.get("author"), str):
        authors = parse_names(record.pop("author")).names
    fields: Json = {}
    for name, value in _with_custom_fields(record).items():
        if isinstance(value, str):
            put(fields, _OUR_NAMES.get(name, name), value)
        elif value != []:
            put(fields, _OUR_NAMES.get(name, name), _plain(value))
    if (entry_type := cell_text(fields.get("entry_type", ""))) in _CROSSREF_TYPES:
        fields["entry_type"] = _CROSSREF_TYPES[entry_type]
    # Zotero's own export has an address for an id, and the key, if any, in the note.
    citation_key = fields.get("citation_key") or key_in_note(cell_text(fields.get("note", "")))
    if citation_key or (key and "://" not in key):
        fields["citation_key"] = cell_text(citation_key or key)
    if isinstance(container := fields.get("container-title"), str):
        fields["container-title"] = without_markup(container)
    keywords = fields.pop("keywords", "")
    return Reference(
        key=key or fields.get("citation_key"),
        title=cell_text(fields.pop("title", "")),
        authors=authors,
        abstract=cell_text(fields.pop("abstract", "")),
        keywords=distinct(map(cell_text, keywords)) if isinstance(keywords, list) else split_tags(cell_text(keywords)),
        other_keys=distinct(cell_text(fields.pop("ids", "")).split(",")),
        fields=fields,
    )


def _with_custom_fields(record: Json) -> Json:
    """The texts under `custom` are fields that CSL has no name for."""
    custom = record.get("custom")
    if not isinstance(custom, dict):
        return record
    own = {name: value for name, value in custom.items() if isinstance(value, str | bool) and name not in record}
    rest = {name: value for name, value in custom.items() if name not in own}
    return record | own | {"custom": rest or []}


def _plain(value: Any) -> Any:
    """Dates and lists of names as text. Crossref also puts each title in a list of one."""
    if _are_names(value):
        return names_text(_names(value))
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        return value[0]
    if isinstance(value, dict) and value.keys() <= _DATE_KEYS:
        return csl_date_text(value) or value
    return value


def _are_names(value: Any, *, plain: bool = False) -> bool:
    """With `plain`, names may be mere text."""
    if not (isinstance(value, list) and value):
        return False
    return all(
        (plain and isinstance(each, str))
        or (isinstance(each, dict) and each.keys() & {"family", "given", "literal", *(["name"] if plain else [])})
        for each in value
    )


def _names(people: list[Any]) -> list[Name]:
    names: list[Name] = []
    for each in people:
        names += parse_names(each).names if isinstance(each, str) else [_name(each)]
    return [name for name in names if name.family]


def _name(parts: Json) -> Name:
    said = {part: spelling(without_markup(cell_text(value))) for part, value in parts.items() if value}
    family = said.get("family", "")
    if whole := said.get("literal") or said.get("name"):
        return organisation(whole)
    if "given" not in said and is_organisation(family):
        return organisation(family)
    name = person(family, said.get("given", ""), said.get("suffix", ""))
    particles = (said.get("dropping-particle"), said.get("non-dropping-particle"), name.particle)
    return name._replace(particle=" ".join(filter(None, particles)))
