"""Reads one Markdown page, as Obsidian, Foam and Logseq write them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from khive_desktop.formats import notion
from khive_desktop.formats.markdown_links import FIELD_KEY, Link, Marked, bare_doi, mark, path_link, replaced, wikilinks
from khive_desktop.formats.markdown_properties import (
    BadFrontMatter,
    plain_value,
    read_front_matter,
    split_front_matter,
)
from khive_desktop.formats.markdown_tags import ORIGINAL_TAGS, restored_tags
from khive_desktop.formats.text import with_plain_line_ends
from khive_desktop.model.pages import without_notion_ids
from khive_desktop.model.values import RESERVED_PROPERTY, Json, normalized

SUFFIXES = (".md", ".markdown")

_PAGE_FIELD = re.compile(rf"(?:[-\xa0 ][\xa0 ])?({FIELD_KEY})::(?:[^\S\n]+(.*))?(?:\n|\Z)")
_LISTED = re.compile(r"(?:\[\[[^\[\]]*\]\]|[^,，])+")
_WHOLE_PATH_LINK = re.compile(r"\[[^\[\]]*\]\(<?([^()<>]+)>?\)")
_TAG_KEYS, _ALIAS_KEYS, _CITATION_KEYS = ("tags", "tag"), ("aliases", "alias"), ("citekey", "citation_key")


@dataclass
class Page:
    """`title` is Logseq's `title::`. `problems` are line numbers with reasons."""

    marked: Marked
    title: str | None = None
    description: str | None = None
    citation_key: str | None = None
    aliases: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    properties: Json = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    problems: list[tuple[int, str]] = field(default_factory=list)


def without_suffix(path: str) -> str:
    return path.rpartition(".")[0] if path.lower().endswith(SUFFIXES) else path


def page_path(path: str) -> str:
    """Without its suffix, which for a database of Notion's is that of a table."""
    return notion.main_file(path).removesuffix(".csv") if notion.is_database(path) else without_suffix(path)


def _stem(path: str) -> str:
    return page_path(path.rpartition("/")[2])


def is_from_notion(path: str) -> bool:
    stem = _stem(path)
    return without_notion_ids(stem) != stem


def name_of_page(path: str, text: str) -> str:
    """The title that Logseq or Notion has put at its top, or else the name of its file."""
    if is_from_notion(path):
        return normalized(notion.title_of(name_of_file(path), text))
    title = _title(split_page(text)[1]) if "::" in text else None
    return title or name_of_file(path)


def _title(fields: dict[str, str]) -> str | None:
    return next((normalized(_as_read(value)) for key, value in fields.items() if key.lower() == "title"), None)


def name_of_file(path: str) -> str:
    """Logseq writes a slash in a name as three underscores, and other awkward characters in percent encoding."""
    name = stem = without_notion_ids(_stem(path))
    if "___" in stem or "%" in stem:
        name = unquote(re.sub(r"(?<=[^_])___(?=[^_])", "/", stem))
        if "\ufffd" in name or any(unicodedata.category(each) == "Cc" for each in name):
            name = stem
    return normalized(name.strip()) or "Untitled"


def split_page(text: str) -> tuple[str, dict[str, str], str]:
    """The front matter, the `key:: value` lines with which a Logseq page starts, and the rest."""
    front, body = split_front_matter(with_plain_line_ends(text.removeprefix("\ufeff")).replace("\0", "\ufffd"))
    fields: dict[str, list[str]] = {}
    done = len(body) - len(body.lstrip("\n"))
    while (found := _PAGE_FIELD.match(body, done)) and not re.search("%%|<!--|`", found[0]):
        fields.setdefault(found[1].strip(), []).append((found[2] or "").strip())
        done = found.end()
    return front, {key: ", ".join(values) for key, values in fields.items()}, body[done:] if fields else body


def parse_page(text: str) -> Page:
    front, fields, body = split_page(text)
    page = Page(mark(body))
    try:
        properties = read_front_matter(front)
    except BadFrontMatter as error:
        properties = {}
        page.problems.append((error.line, f"the front matter was left out, because {error}"))
    page.title = _title(fields) or None
    originals = properties.pop(ORIGINAL_TAGS) if isinstance(properties.get(ORIGINAL_TAGS), list) else []
    for key, value in properties.items():
        _take_property(page, key, value)
    page.tags = restored_tags(page.tags, list(_texts(originals)))
    for key, written in fields.items():
        if key.lower() in _TAG_KEYS and not written.startswith("#"):
            # Logseq parts tags at commas alone.
            _take_property(page, key, f"{written},")
        elif key.lower() != "title":
            _take_property(page, key, plain_value(written))
    page.links += page.marked.links
    page.tags = _distinct([*page.tags, *(tag for tag, _ in page.marked.tags)])
    page.aliases = _distinct(page.aliases)
    return page


def _distinct(names: list[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in filter(None, names):
        first.setdefault(name.casefold(), normalized(name))
    return list(first.values())


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    elif value is not None:
        yield str(value)


def _names(value: Any) -> list[str]:
    """A list's members, or the parts of a text between its commas."""
    return [_as_read(name).strip() for name in (_LISTED.findall(value) if isinstance(value, str) else _texts(value))]


def _as_read(value: Any) -> Any:
    """With each wikilink as the words that it shows."""
    if isinstance(value, str):
        return replaced(value, ((link.span, link.shown) for link in wikilinks(value)))
    if isinstance(value, dict):
        return {key: _as_read(item) for key, item in value.items()}
    return list(map(_as_read, value)) if isinstance(value, list) else value


def _links_in(text: str) -> list[Link]:
    if found := _WHOLE_PATH_LINK.fullmatch(text):
        return list(filter(None, [path_link(found[1])]))
    return [link._replace(span=(0, 0)) for link in wikilinks(text)]


def _take_property(page: Page, key: str, value: Any) -> None:
    role = key.lower()
    if role in _ALIAS_KEYS:
        page.aliases += _names(value)
        return
    page.links += (link._replace(label=key) for text in _texts(value) for link in _links_in(text))
    if role in _TAG_KEYS:
        is_spaced = isinstance(value, str) and "," not in value and "[[" not in value
        page.tags += (tag.lstrip("#") for tag in (value.split() if is_spaced else _names(value)))
    elif role == "description" and isinstance(value, str):
        page.description = _as_read(value).strip() or None
    elif value not in (None, "", [], {}) and key != RESERVED_PROPERTY:
        page.properties[key] = _as_read(value)
        if role in _CITATION_KEYS and isinstance(value, str | int):
            page.citation_key = str(value).removeprefix("@")
            page.links.append(Link(f"@{page.citation_key}", "paper", key))
        elif role == "doi" and (doi := bare_doi(str(value))):
            page.links.append(Link(doi, "doi", key))
