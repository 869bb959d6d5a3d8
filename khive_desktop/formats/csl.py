"""Reads CSL-JSON, as Zotero, Pandoc and Crossref write it."""

import html
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from khive_desktop.formats.objects import Item, cell_text, check_storable, put
from khive_desktop.formats.papers import Library, spelling
from khive_desktop.formats.records import FileRows, ReadOptions
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import Json

_OWN_FIELDS = frozenset({"container-title", "citation-key", "publisher-place", "title-short", "collection-title"})
_OWN_TYPES = frozenset({"article-journal", "article-magazine", "article-newspaper", "paper-conference", "post-weblog"})
_OUR_NAMES = {"DOI": "doi", "URL": "url", "type": "entry_type", "keyword": "keywords", "citation-key": "citation_key"}
_NAME_PARTS = ("given", "dropping-particle", "non-dropping-particle", "family", "suffix")
_FORMATTING = re.compile(r"</?(?:i|b|em|sub|sup|sc|scp|span)(?: [^<>]{0,200})?>")
_KEY_IN_NOTE = re.compile(r"^citation key: *(\S+)", re.IGNORECASE | re.MULTILINE)
_YEAR = re.compile(r"-?[0-9]{3,4}")


def is_csl(records: Sequence[Json]) -> bool:
    """CSL-JSON has no mark of its own, so it is told by fields that nothing else spells so."""

    def is_item(record: Json) -> bool:
        is_dated = isinstance(issued := record.get("issued"), dict) and issued.keys() & {"date-parts", "raw", "literal"}
        is_typed = isinstance(kind := record.get("type"), str) and kind in _OWN_TYPES
        return bool(record.keys() & _OWN_FIELDS or is_dated or is_typed or _are_names(record.get("author")))

    return 2 * sum(map(is_item, records)) >= len(records) > 0


def read_csl(path: Path, items: Sequence[Item], options: ReadOptions) -> list[FileRows]:
    library = Library(path, options)
    for line, record, _ in items:
        try:
            check_storable(record)
            key = cell_text(record.pop("id", "")) or None
            authors = _names(record.pop("author")) if _are_names(record.get("author"), plain=True) else []
            fields = _fields(record, key)
            library.add(line, key or fields.get("citation_key"), fields, authors)
        except InvalidInput as error:
            library.papers.leave_out(line, error.reason, "entities")
    return library.sheets()


def _fields(record: Json, key: str | None) -> Json:
    fields: Json = {}
    for name, value in record.items():
        put(fields, _OUR_NAMES.get(name, name), _plain(value))
    # Zotero's own export has an address for an id, and the key, if any, in the note.
    noted = _KEY_IN_NOTE.search(cell_text(fields.get("note", "")))
    if citation_key := fields.get("citation_key") or (noted and noted[1]) or (key and "://" not in key and key):
        fields["citation_key"] = cell_text(citation_key)
    if isinstance(title := fields.get("title"), str):
        fields["title"] = html.unescape(_FORMATTING.sub("", title))
    if year := _YEAR.search(cell_text(fields.get("issued", ""))):
        fields.setdefault("year", year[0])
    if "container-title" in fields:
        fields.setdefault("venue", fields["container-title"])
    if "url" in fields:
        fields.setdefault("source", f"url:{fields['url']}")
    return fields


def _plain(value: Any) -> Any:
    """Dates and lists of names as text. Crossref also puts each title in a list of one."""
    if _are_names(value):
        return "; ".join(_names(value))
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        return value[0]
    if isinstance(value, dict) and value.keys() in ({"raw"}, {"literal"}):
        return next(iter(value.values()))
    dates = value["date-parts"] if isinstance(value, dict) and value.keys() == {"date-parts"} else None
    if isinstance(dates, list) and all(isinstance(date, list) for date in dates):
        return "/".join("-".join(_date_part(part) for part in date if part is not None) for date in dates)
    return value


def _date_part(part: Any) -> str:
    return str(part).removesuffix(".0").zfill(2)


def _are_names(value: Any, *, plain: bool = False) -> bool:
    """With `plain`, names may be mere text."""
    if not (isinstance(value, list) and value):
        return False
    return all(
        (plain and isinstance(each, str))
        or (isinstance(each, dict) and each.keys() & {"family", "given", "literal", *(["name"] if plain else [])})
        for each in value
    )


def _names(people: list[Any]) -> list[str]:
    def name(person: Any) -> str:
        if isinstance(person, str):
            return spelling(person)
        whole = person.get("literal") or person.get("name")
        return spelling(*(cell_text(part) for part in ([whole] if whole else map(person.get, _NAME_PARTS)) if part))

    return list(filter(None, map(name, people)))
