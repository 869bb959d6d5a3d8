"""An entity's text as the model reads it: its page, or else its description, and the sentences in that."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from khive_desktop.analysis.suggesting.inputs import ELSEWHERE
from khive_desktop.formats.markdown import Page, parse_page
from khive_desktop.formats.markdown_links import Link, Marked, Span, replaced, sentence_around

# The address of a link or an image, a bare address, a link's definition, the type of a callout, and a tag.
_NOT_PROSE = re.compile(
    r"\]\([^()\n]*\)|https?://[^\s)>]+|^\[[^\[\]\n^]+\]: .*|\[![\w-]+\]|#(?<!\S#)[^\s#]+", re.MULTILINE
)
_WEB_LINK = re.compile(r"\[([^\[\]\n]+)\]\((?=[a-z]+:)")
_TITLE = re.compile(r"\s*# +(.+)")
_MARKUP = re.compile(r"[][*_`=~<>|$\\]")
_MOST_VALUE_CHARACTERS = 300
_LEAD_IN = 40


class Prose(NamedTuple):
    """Up to `values_from`, a place in `text` is the same in `marked`. `values` are the lines after it, as shown."""

    text: str
    anchors: list[tuple[int, int, int]]
    marked: Marked
    values: list[str]
    title: str = ""

    @property
    def values_from(self) -> int:
        return len(self.marked.text) + 1

    def sentence_at(self, span: Span) -> str:
        if span[0] >= self.values_from:
            return self.values[self.text.count("\n", self.values_from, span[0])]
        return sentence_around(self.marked, Link("", span=span)).lstrip("# ")

    def lead_in(self, span: Span) -> str | None:
        """What stands before these words in the page. None if no link can take their place."""
        start, end = span
        line = self.marked.text[self.marked.text.rfind("\n", 0, start) + 1 : start]
        if start >= self.values_from or line.startswith("#") or _MARKUP.search(self.marked.text, start, end):
            return None
        return line[-_LEAD_IN:]


def plain_prose(text: str) -> Prose:
    return Prose(text, [], Marked(text, text, [], []), [])


def _words_of(link: Link, text: str) -> Span:
    """Where the words stand that a link shows."""
    start, end = link.span
    if link.style == "path":
        return start + 1, max(start + 1, text.find("]", start, end))
    bar = text.rfind("|", start, end)
    return (bar + 1 if bar >= 0 else max(text.rfind("/", start, end) + 1, start)), end


def _values(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _values(item)
    elif isinstance(value, str) and "://" not in value and value.strip():
        yield " ".join(value[:_MOST_VALUE_CHARACTERS].split())


def _body(page: Page, target_of: Callable[[Link], int | None]) -> tuple[str, list[tuple[int, int, int]]]:
    text = page.marked.prose
    anchors = [(*found.span(1), ELSEWHERE) for found in _WEB_LINK.finditer(text)] if "](" in text else []
    edits = []
    for link in page.marked.links:
        start, end = link.span
        first, last = _words_of(link, text)
        target = target_of(link)
        # The name of an image is no prose.
        words = "" if link.is_embed and target is None else text[first:last].replace("]", " ").replace("[", " ")
        edits.append((link.span, (" " * (first - start) + words).ljust(end - start)))
        anchors.append((first, last, target or ELSEWHERE))
    text = _NOT_PROSE.sub(lambda found: " " * len(found[0]), replaced(text, edits))
    return text, sorted(anchors)


def page_prose(markdown: str, target_of: Callable[[Link], int | None]) -> Prose:
    page = parse_page(markdown)
    text, anchors = _body(page, target_of)
    linked = {(link.label, link.shown): link for link in page.links if link.span == (0, 0)}
    lines, shown, start = [text], [], len(text) + 1
    for key, held in (page.properties | {"description": page.description}).items():
        for value in _values(held):
            if link := linked.get((key, value)):
                anchors.append((start, start + len(value), target_of(link) or ELSEWHERE))
            lines.append(value)
            shown.append(f"{key}: {value}")
            start += len(value) + 1
    heading = _TITLE.match(text)
    title = page.properties.get("title") or (heading[1] if heading else "")
    return Prose("\n".join(lines), anchors, page.marked, shown, title if isinstance(title, str) else "")
