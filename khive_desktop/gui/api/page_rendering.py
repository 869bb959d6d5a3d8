"""Pages and backlinks as HTML, made on a reader's thread."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple

from khive_desktop.formats.markdown import split_page
from khive_desktop.formats.markdown_html import Shown, part_of_page, render_page
from khive_desktop.formats.markdown_links import Link
from khive_desktop.formats.markdown_parts import Parts
from khive_desktop.formats.markdown_properties import BadFrontMatter, read_front_matter
from khive_desktop.model.pages import is_placeholder
from khive_desktop.model.pdfs import PdfPlace, is_pdf
from khive_desktop.model.records import Entity
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.pages.attached import attachment_named, image_for
from khive_desktop.packs.desktop.pages.folders.folder import listed
from khive_desktop.packs.desktop.pages.folders.targets import Wanted
from khive_desktop.packs.desktop.pages.reading import StoredPage, backlinks, pages_of
from khive_desktop.store.reader import Reader

_MOST_EMBEDS = 20
_EMBEDDED_CHARACTERS = 4000
_MOST_PROPERTIES = 40
_PROPERTY_CHARACTERS = 1000


class Destination(NamedTuple):
    """With no `entity`, a place in the same page, or else in a `pdf`."""

    entity: Entity | None
    anchor: str = ""
    pdf: PdfPlace | None = None


@dataclass
class Rendered:
    """The address "go:3" stands for `destinations[3]`. `is_cut` if there is more than is shown."""

    html: str = ""
    destinations: list[Destination] = field(default_factory=list)
    is_cut: bool = False
    parts: Parts = field(default_factory=Parts)

    def address(self, destination: Destination) -> str:
        self.destinations.append(destination)
        return f"go:{len(self.destinations) - 1}"


def _start_of(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[: max(text.rfind("\n", 0, characters), characters // 2)]


def _as_text(item: object) -> str:
    return item if isinstance(item, str) else json.dumps(item, ensure_ascii=False)


def _properties(text: str) -> list[tuple[str, str]]:
    """Those that have a value, which is Markdown."""
    front, fields, _ = split_page(text)
    properties: Json = {}
    with suppress(BadFrontMatter):
        properties = read_front_matter(front)
    rows = []
    for key, value in (properties | fields).items():
        items = (_as_text(item) for item in listed(value) if item is not None)
        if written := ", ".join(items):
            rows.append((key, written[:_PROPERTY_CHARACTERS]))
    return rows[:_MOST_PROPERTIES]


def rendered_page(reader: Reader, page: StoredPage, characters: int, *, with_properties: bool = False) -> Rendered:
    rendered = Rendered()
    embeds_left = _MOST_EMBEDS

    def show_file(link: Link, inside: StoredPage) -> Shown:
        if image := image_for(reader, inside, link):
            return Shown(None, image=image)
        if (row := attachment_named(reader, inside, link.target)) and is_pdf(row):
            page = re.search(r"page=([0-9]{1,6})", link.anchor)
            place = PdfPlace(row.record_seq, int(page[1]) if page else 0, file=row.content_ref)
            return Shown(rendered.address(Destination(None, pdf=place)))
        return Shown(None)

    def show(link: Link, inside: StoredPage, owner: Entity | None) -> Shown:
        nonlocal embeds_left
        if not link.target:
            return Shown(rendered.address(Destination(owner, link.anchor)))
        target = inside.target_of(link)
        if target is None:
            return Shown("", is_resolved=False) if Wanted.of(link).needs_placeholder else show_file(link, inside)
        is_whole = inside.takes_whole(link)
        anchor = "" if is_whole else link.anchor
        embedded = ""
        # One level deep, so that pages may embed each other.
        if link.is_embed and owner is None and embeds_left and (others := pages_of(reader, target)):
            embeds_left -= 1
            part = _start_of(part_of_page(others[0].text, anchor), _EMBEDDED_CHARACTERS)
            embedded = render_page("\n" + part, lambda inner: show(inner, others[0], target), rendered.parts)
        return Shown(rendered.address(Destination(target, anchor)), not is_placeholder(target), embedded, is_whole)

    def html_of(markdown: str) -> str:
        return render_page("\n" + markdown, lambda link: show(link, page, None), rendered.parts)

    if with_properties and (properties := _properties(page.text)):
        rows = (
            f'<tr><td class="key">{escape(key)}</td><td class="value">{html_of(value)}</td></tr>'
            for key, value in properties
        )
        rendered.html = f'<table class="properties" cellspacing="0" cellpadding="2">{"".join(rows)}</table>'
    body = split_page(page.text)[2]
    rendered.html += html_of(_start_of(body, characters))
    rendered.is_cut = len(body) > characters
    return rendered


def rendered_backlinks(reader: Reader, entity: Entity, limit: int) -> tuple[int, Rendered]:
    count, linking = backlinks(reader, entity, limit)
    rendered = Rendered(is_cut=count > limit)
    for source, mentions in linking:
        address = rendered.address(Destination(source))
        rendered.html += f'<p class="source"><a class="link" href="{address}">{escape(source.name)}</a></p>'
        for sentence, words in mentions:
            before, found, after = map(escape, sentence.partition(words))
            rendered.html += f'<p class="mention">{before}<span class="words">{found}</span>{after}</p>'
    return count, rendered
