"""Finds the links and tags of a Markdown text, with their places. Code, maths, HTML and comments hold none."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

import pyromark

from khive_desktop.formats import notion

#: `wiki` is [[name]], `path` is [text](file.md), `cite` is [@key], and `doi` a DOI. `paper` is a page's own `citekey`.
Style = Literal["wiki", "path", "cite", "doi", "paper"]
Span = tuple[int, int]

_O = pyromark.Options
OPTIONS = _O.ENABLE_TABLES | _O.ENABLE_FOOTNOTES | _O.ENABLE_STRIKETHROUGH | _O.ENABLE_TASKLISTS | _O.ENABLE_MATH

# It starts with a literal, which the regular expression engine can skip ahead to.
_WIKILINK = re.compile(r"\[\[(?<!\\\[\[)((?:[^\[\]\n]|\[[^\[\]\n]{0,100}\]){1,1000})\]\]")
# The # of "C#", "C# basics" and "Issue #12" is part of a name.
_HEADING_MARK = re.compile(r"^\s*#|(?<=\S)#(?=[^\s/#])|(?<=\s)#(?!\d)")
# How Logseq gives a link words of its own: [words]([[Page]]).
_WORDS_BEFORE = re.compile(r"\[([^\[\]\n]*)\]\($")
SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
FIELD_KEY = r"[^\W\d][\w /-]{0,60}?"
_OPAQUE = frozenset(("Code", "Html", "InlineHtml", "InlineMath", "DisplayMath"))
_COMMENT_START = re.compile(r"%%|<!--")
_TAG = re.compile(
    r"#(?<!\S#)([\w/\-\u00ad\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\u0900-\u109f\u1780-\u17d3\u200c\u200d"
    r"\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]+)"
)
_CITATIONS = re.compile(r"\[(?<![\\\[]\[)[^\[\]\n@]{0,200}@[^\[\]\n]{1,1000}\]")
_CITED_KEY = re.compile(r"(?<![^\s\[;-])@(\w(?:[\w:.#$%&+?<>~/-]*\w)?)")
_DOI = re.compile(r"(?:\bdoi: ?|https?://(?:dx\.)?doi\.org/)(10\.\d{4,9}/[^\s\0<>\"\]]+)", re.IGNORECASE)
_LINE_FIELD = re.compile(rf"[\s>]*(?:(?:[-*+]|\d+\.)\s+)?[*_]*({FIELD_KEY})[*_]*::(?:\s|$)")
_BRACKETED_FIELD = re.compile(rf"[\[(]({FIELD_KEY})::(?:[^\[\]()]|\[\[[^\[\]]*\]\])*$")
_SENTENCE_END = re.compile(r"[.!?](?=\s)|[。！？]|\s\|\s")
_NEARBY = 400


class Link(NamedTuple):
    """`target` is empty for a link within its own page. `anchor` is a heading, or a block as `^id`.

    `written` is all that stands between a wikilink's brackets.
    """

    target: str
    style: Style = "wiki"
    label: str = ""
    anchor: str = ""
    shown: str = ""
    is_embed: bool = False
    span: Span = (0, 0)
    written: str = ""


class Marked(NamedTuple):
    """The spans count in `text`, which is without comments. `prose` is as long, with all that is not prose blanked."""

    text: str
    prose: str
    links: list[Link]
    tags: list[tuple[str, Span]]


def wikilinks(prose: str, text: str | None = None) -> list[Link]:
    """Those found in `prose`, with the words that `text` has there."""
    links = []
    for found in _WIKILINK.finditer(prose):
        start, inside = found.start(), (text or prose)[found.start(1) : found.end(1)]
        marker = prose[start - 1] if start and prose[start - 1] in "!#" else ""
        if not inside.strip():
            continue
        link = wikilink(inside, is_embed=marker == "!", span=(start - len(marker), found.end()))
        is_address = prose.endswith("](", 0, start) and prose.startswith(")", found.end())
        if is_address and (words := _WORDS_BEFORE.search(text or prose, max(0, start - _NEARBY), start)):
            link = link._replace(shown=words[1] or link.shown, span=(words.start(), found.end() + 1))
        links.append(link)
    return links


def wikilink(inside: str, *, is_embed: bool = False, span: Span = (0, 0)) -> Link:
    # In a table the bar is written with a backslash.
    address, _, shown = inside.replace("\\|", "|").partition("|")
    target, *headings = _HEADING_MARK.split(address) if "#" in address else [address]
    anchor = "#".join(headings)
    shown = shown.strip() or " > ".join(filter(None, map(str.strip, [target, *headings])))
    if not anchor and "^" in target:
        target, anchor = target[: target.index("^")], target[target.index("^") :]
    return Link(
        target.strip(), anchor=anchor.strip(), shown=shown, is_embed=is_embed, span=span, written=inside.strip()
    )


def path_link(address: str, *, is_embed: bool = False, span: Span = (0, 0)) -> Link | None:
    """`None` for an address on the web, or any other with a scheme."""
    if SCHEME.match(address):
        return None
    target, _, anchor = address.partition("#")
    return Link(unquote(target).strip(), "path", "", unquote(anchor), "", is_embed, span)


def bare_doi(text: str) -> str:
    found = re.search(r"10\.\d{4,9}/\S{1,300}", unquote(text))
    doi = found[0].rstrip(".,;:") if found else ""
    while doi.endswith(")") and doi.count(")") > doi.count("("):
        doi = doi[:-1].rstrip(".,;:")
    return doi.lower()


def _tokens(text: str) -> tuple[list[Span], list[tuple[Span, str, bool, bool]]]:
    """The spans that are not prose, and each Markdown link: its span, address, if it embeds, and if it is inline."""
    opaque: list[Span] = []
    links: list[tuple[Span, str, bool, bool]] = []
    events: Iterable[tuple[Any, Any]] = pyromark.events_with_range(text, options=OPTIONS)
    for event, place in events:
        if "Text" in event or "End" in event or type(event) is not dict:
            continue
        if type(tag := event.get("Start")) is dict:
            if "CodeBlock" in tag:
                opaque.append((place["start"], place["end"]))
            elif (link := tag.get("Link") or tag.get("Image")) and link["link_type"] != "Email":
                span = place["start"], place["end"]
                links.append((span, link["dest_url"], "Image" in tag, link["link_type"] == "Inline"))
        elif not _OPAQUE.isdisjoint(event) and not _is_comment(event):
            opaque.append((place["start"], place["end"]))
    if text.isascii():
        return opaque, links
    # The parser counts bytes.
    data, places = text.encode(), sorted({0, *(at for span in (*opaque, *(link[0] for link in links)) for at in span)})
    lengths = (len(data[start:end].decode()) for start, end in pairwise(places))
    index = dict(zip(places, accumulate(lengths, initial=0), strict=True))
    return [(index[a], index[b]) for a, b in opaque], [((index[a], index[b]), *rest) for (a, b), *rest in links]  # type: ignore[misc]


def _is_comment(event: dict[str, Any]) -> bool:
    html = event.get("Html") or event.get("InlineHtml") or ""
    return "<!--" in html or "-->" in html or "%%" in html


def replaced(text: str, edits: Iterable[tuple[Span, str]]) -> str:
    """The spans are in order; one that overlaps an earlier one is passed over."""
    parts, done = list[str](), 0
    for (start, end), new in edits:
        if start >= done:
            parts += text[done:start], new
            done = end
    return "".join([*parts, text[done:]])


def _blanked(text: str, spans: Iterable[Span]) -> str:
    return replaced(text, (((start, end), "\0" * (end - start)) for start, end in spans))


def _comments(prose: str) -> Iterator[Span]:
    """One that is never closed runs to the end of the page if it starts a line, and is otherwise plain text."""
    done, unclosed = 0, set()
    while found := _COMMENT_START.search(prose, done):
        closer = "%%" if found[0] == "%%" else "-->"
        end = -1 if closer in unclosed else prose.find(closer, found.end())
        if end >= 0:
            yield found.start(), (done := end + len(closer))
        elif found.start() == 0 or prose[found.start() - 1] == "\n":
            yield found.start(), len(prose)
            return
        else:
            unclosed.add(closer)
            done = found.end()


def _label_at(prose: str, start: int) -> str:
    """The key of the `key:: value` field that holds this place."""
    before = prose[max(0, start - _NEARBY) : start].rpartition("\n")[2]
    found = "::" in before and (_BRACKETED_FIELD.search(before) or _LINE_FIELD.match(before))
    return found[1].strip() if found else ""


def mark(body: str) -> Marked:
    opaque, written = _tokens(body)
    prose = _blanked(body, opaque)
    if ("%%" in prose or "<!--" in prose) and (comments := list(_comments(prose))):
        body = replaced(body, ((span, "") for span in comments))
        opaque, written = _tokens(body)
        prose = _blanked(body, opaque)
    inline_starts = {span[0] for span, address, _, is_inline in written if is_inline and not address.startswith("[[")}
    links = [link for link in wikilinks(prose, body) if link.span[0] not in inline_starts]
    rest = _blanked(prose, (link.span for link in links))
    # Foam defines [name] for each [[name]], which is still one link.
    paths = (
        path_link(address, is_embed=embeds, span=span) for span, address, embeds, _ in written if rest[span[0]] != "\0"
    )
    links += filter(None, paths)
    if "10." in rest and "doi" in rest.lower():
        links += (Link(bare_doi(found[1]), "doi", span=found.span()) for found in _DOI.finditer(rest))
    rest = _blanked(rest, (span for span, *_ in written))
    for group in _CITATIONS.finditer(rest) if "@" in rest else ():
        keys = _CITED_KEY.finditer(rest, *group.span())
        links += (Link(key[0], "cite", shown=key[0], span=key.span()) for key in keys)
    if "::" in prose:
        links = [link._replace(label=_label_at(prose, link.span[0])) for link in links]
    if ".md)" in rest:
        for label, related in notion.relations(rest):
            if link := path_link(related.address, span=related.span):
                links.append(link._replace(label=label, shown=related.title))
    tags = [(found[1].rstrip("/"), found.span()) for found in _TAG.finditer(rest) if re.search(r"[^\d/-]", found[1])]
    return Marked(body, prose, sorted(links, key=lambda link: link.span), tags)


def sentence_around(marked: Marked, link: Link) -> str:
    """The sentence that holds a link, as it reads."""
    text, (start, end) = marked.text, link.span
    first = max(text.rfind("\n", 0, start) + 1, start - _NEARBY)
    last = min(end + _NEARBY, (text + "\n").index("\n", end))
    near = [each for each in marked.links if first <= each.span[0] and each.span[1] <= last]
    bare = _blanked(marked.prose[first:last], ((each.span[0] - first, each.span[1] - first) for each in near))
    stops = [first + found.end() for found in _SENTENCE_END.finditer(bare)]
    first = max((stop for stop in stops if stop <= start), default=first)
    last = min((stop for stop in stops if stop >= end), default=last)
    return _as_read(text, first, last, near)


def _as_read(text: str, first: int, last: int, links: Sequence[Link]) -> str:
    shown = (((a - first, b - first), link.shown) for link in links if link.shown for a, b in [link.span] if b <= last)
    events: Iterable[Any] = pyromark.events(replaced(text[first:last], shown).strip(), options=OPTIONS)
    words = "".join(each.get("Text") or each.get("Code") or "" for each in events if isinstance(each, dict))
    return " ".join(re.sub(r"^\[![\w-]+\][+-]?|(?<!>)\s\^[\w-]+$|==", "", words).strip("| ").split())
