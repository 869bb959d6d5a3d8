"""A page as HTML for reading. Every tag is written here and all text is escaped, so it can load nothing."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from html import escape, unescape
from typing import Any, NamedTuple

import pyromark

from khive_desktop.formats.markdown import split_page
from khive_desktop.formats.markdown_blocks import callout_icon, coloured
from khive_desktop.formats.markdown_links import OPTIONS, Link, mark, path_link, replaced, wikilink
from khive_desktop.formats.markdown_parts import Icon, Image, Parts
from khive_desktop.formats.maths.typesetter import Formula
from khive_desktop.model.pdfs import place_at
from khive_desktop.model.values import name_key

WEB_ADDRESS = re.compile(r"(https?://|mailto:)", re.IGNORECASE)

# Wikilinks and tags pass through the Markdown parser as a number between two private characters.
_HELD = re.compile("\ue000\\d+\ue001")
_BARE_ADDRESS = re.compile(r"https?://[^\s<>\ue000]*[^\s<>\ue000.,;:!?)\"']")
BLOCK_ID = re.compile(r"(?:^| )\^([A-Za-z0-9-]+)[ \t]*$", re.MULTILINE)
CALLOUT = re.compile(r"^[ \t>]*> ?(\[!([\w-]++)[^\]\n]*+\]([+-]?)[ \t]*)(.*)", re.MULTILINE)
_CALLOUT_START = re.compile("<p>(\ue000\\d+\ue001)")
# One that the parser has missed, because it has a blank line, or a line that starts like a list.
_LOOSE_FORMULA = re.compile(r"^[ \t>]*+(\$\$[^$\0]{1,10000}+\$\$)[ \t]*$", re.MULTILINE)
_NOT_OF_A_FORMULA = re.compile(r"(?<!\\)%.*")
_AROUND_A_FORMULA = re.compile(r"(?:<br>)?(</p>)?<formula>(.*?)</formula>(<p>)?(?:<br>)?", re.DOTALL)
_SIZE = re.compile(r"(?:^|\|) *(\d{1,4})(?:x\d+)? *$")
_HTML_IMAGE = re.compile(r"<img\s[^<>]*>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\s(src|width)=["']?((?<=")[^"]*|(?<=')[^']*|[^\s>]*)""", re.IGNORECASE)
_HIGHLIGHT = re.compile(r"==(?=\S)([^=\n]+)(?<=\S)==")
_BLOCK_SETTING = re.compile(r"^[ \t]+(?:id|collapsed|heading):: .*\n?", re.MULTILINE)
_HEADING = re.compile(r"^(#{1,6})[ \t]+(.*)", re.MULTILINE)
_KEPT_HTML = re.compile(r"<(/?(?:b|i|u|s|em|strong|sub|sup|code)|br) ?/?>", re.IGNORECASE)
# A quotation is drawn as a table, and Qt takes several times as long over each further level of those.
_DEEPEST, _DEEPEST_QUOTE = 40, 3
_BOX = '<table class="box" width="100%" cellspacing="0" cellpadding="6"><tr><td class="{}">'
_BOX_END = "</td></tr></table>"
_PLAIN_TAGS = {
    "Paragraph": ("<p>", "</p>"),
    "Emphasis": ("<i>", "</i>"),
    "Strong": ("<b>", "</b>"),
    "Strikethrough": ("<s>", "</s>"),
    "Item": ("<li>", "</li>"),
    "BlockQuote": (_BOX.format("quote"), _BOX_END),
    "CodeBlock": (_BOX.format("code") + "<pre>", "</pre>" + _BOX_END),
    "HtmlBlock": ("<p>", "</p>"),
    "Table": ('<table class="grid" cellspacing="0" cellpadding="4">', "</table>"),
    "TableHead": ('<tr class="head">', "</tr>"),
    "TableRow": ("<tr>", "</tr>"),
    "TableCell": ('<td class="cell">', "</td>"),
}


class Shown(NamedTuple):
    """How to show a link. With no `address` it is only named. `embedded` is HTML to show below it.

    `is_whole` if all that was written is the name of a page, bars and all. An `image` takes the place of its name.
    """

    address: str | None
    is_resolved: bool = True
    embedded: str = ""
    is_whole: bool = False
    image: Image | None = None


class _Callout(NamedTuple):
    """`sign` is + or - if it can be folded. `title_end` is the stand-in that follows its title."""

    icon: Icon
    sign: str
    title_end: str


def anchor_name(anchor: str) -> str:
    """The same for a heading, Obsidian's link to it, and the slug that Foam and GitHub use."""
    return "at-" + re.sub(r"[\W_]+", "", name_key(anchor.rpartition("#")[2]))


def headings_of(text: str) -> list[str]:
    marked = mark(split_page(text)[2])
    return [marked.text[found.start(2) : found.end(2)].strip("# ") for found in _HEADING.finditer(marked.prose)]


def part_of_page(text: str, anchor: str) -> str:
    """What an embed shows: the section under a heading, the block with an id, or else the whole body."""
    marked, wanted = mark(split_page(text)[2]), anchor_name(anchor)
    if anchor.startswith("^"):
        for found in BLOCK_ID.finditer(marked.prose):
            if anchor_name(found[1]) == wanted:
                block = marked.text[: found.start()].rstrip().rpartition("\n\n")[2]
                last_line = block.rpartition("\n")[2].lstrip()
                return last_line if re.match(r"([-*+]|\d+\.) ", last_line) else block
    headings = list(_HEADING.finditer(marked.prose)) if anchor else []
    for place, heading in enumerate(headings):
        if anchor_name(marked.text[heading.start(2) : heading.end(2)]) == wanted:
            ends = (later.start() for later in headings[place + 1 :] if len(later[1]) <= len(heading[1]))
            return marked.text[heading.start() : next(ends, None)]
    return "" if anchor else marked.text


def render_page(text: str, show: Callable[[Link], Shown], parts: Parts | None = None) -> str:
    """`parts` is told of the pictures and folds that the HTML marks."""
    return _Renderer(show, parts or Parts()).render(split_page(re.sub("[\ue000\ue001]", "\ufffd", text))[2])


class _Renderer:
    def __init__(self, show: Callable[[Link], Shown], parts: Parts) -> None:
        self._show = show
        self._parts = parts
        self._callouts: dict[str, _Callout] = {}
        # For each heading whose section has not ended: its level, and what ends it.
        self._sections: list[tuple[str, str]] = []
        self._held: dict[str, str] = {}
        self._out: list[str] = []
        # For each open tag: its name and value, what closes it, and where in the output it starts.
        self._open: list[tuple[str, Any, str, int]] = []
        self._inside: Counter[str] = Counter()

    def render(self, body: str) -> str:
        events: Iterable[Any] = pyromark.events(self._with_extensions_held(body), options=OPTIONS)
        for event in events:
            name, value = _named(event)
            if name == "Start":
                self._start(*_named(value))
            elif name == "End":
                self._end()
            else:
                self._out.append(self._leaf(name, value))
        self._end_sections("H1")
        html = _AROUND_A_FORMULA.sub(r'\1<p class="formula">\2</p>\3', "".join(self._out))
        return self._released(html.replace("<p></p>", ""))

    def _hold(self, html: str) -> str:
        self._held[stand_in := f"\ue000{len(self._held)}\ue001"] = html
        return stand_in

    def _released(self, html: str) -> str:
        # The number may be none of ours, because the two characters can also be written as entities.
        return _HELD.sub(lambda held: self._held.get(held[0], ""), html)

    def _with_extensions_held(self, body: str) -> str:
        text, prose, links, tags = mark(body)
        edits = [(link.span, self._hold(self._wikilink(link))) for link in links if link.shown]
        edits += ((span, self._hold(f'<span class="tag">#{escape(tag)}</span>')) for tag, span in tags)
        edits += ((found.span(), self._hold(_anchor(found[1]))) for found in BLOCK_ID.finditer(prose))
        edits += ((found.span(), "") for found in _BLOCK_SETTING.finditer(prose))
        edits += ((found.span(1), _on_one_line(found[0], found[1])) for found in _LOOSE_FORMULA.finditer(prose))
        for found in CALLOUT.finditer(prose):
            icon = callout_icon(found[2])
            title = "" if found[4] else escape(found[2].capitalize())
            start, end = self._hold(f'<span class="callout {icon.colour}">{title}'), self._hold("</span>")
            self._callouts[start] = _Callout(icon, found[3], end)
            edits += (found.span(1), start), ((found.end(), found.end()), end)
        for found in _HIGHLIGHT.finditer(prose):
            edits.append(((found.start(), found.start(1)), self._hold('<span class="mark">')))
            edits.append(((found.end(1), found.end()), self._hold("</span>")))
        return replaced(text, sorted(edits, key=lambda edit: edit[0]))

    def _wikilink(self, link: Link) -> str:
        shown = self._show(link)
        # After the bar of an embedded image comes its size.
        words = link.target if shown.address is None and link.is_embed else link.shown.replace("`", "")
        if shown.is_whole and link.shown == wikilink(link.written).shown:
            words = link.written
        start, end = _link_tags(shown)
        html = start + escape(words) + end
        if shown.image:
            return self._parts.picture(shown.image, html, width_in(link.written))
        return _BOX.format("embed") + html + shown.embedded + _BOX_END if shown.embedded else html

    def _start(self, name: str, value: Any) -> None:
        if len(self._open) >= _DEEPEST or (name == "BlockQuote" and self._inside[name] >= _DEEPEST_QUOTE):
            start, end = "", ""
        elif name in ("Link", "Image"):
            start, end = self._markdown_link(value, is_embed=name == "Image")
        elif name == "Heading":
            # Not <h1>, whose size Qt does not pass on to a link inside it.
            start, end = f'<p class="heading {value["level"]}">', "</p>"
            if not self._open:
                self._end_sections(value["level"])
        elif name == "List":
            start, end = ("<ul>", "</ul>") if value is None else (f'<ol start="{value}">', "</ol>")
            if self._open and self._open[-1][0] == "Item":
                item = self._open[-1][3]
                anchor, fold, fold_end = self._parts.fold("item" + self._name_from(item, item + 3))
                self._out[item] += anchor
                start, end = fold + start, end + fold_end
        elif name == "FootnoteDefinition":
            start, end = f'<table class="footnote"><tr><td>{escape(value)}.</td><td>', _BOX_END
        else:
            start, end = _PLAIN_TAGS.get(name, ("", ""))
        self._inside[name] += 1
        self._open.append((name, value, end, len(self._out)))
        self._out.append(start)

    def _end(self) -> None:
        name, value, end, start = self._open.pop()
        self._inside[name] -= 1
        if name == "Heading":
            words = self._name_from(start)
            self._out[start] += f'<a name="{words}"></a>'
            if not self._open:
                anchor, fold, fold_end = self._parts.fold(words)
                self._out[start] += anchor
                self._sections.append((value["level"], fold_end))
                end += fold
        elif name == "CodeBlock":
            code = unescape("".join(self._out[start + 1 :])).rstrip("\n")
            self._out[start + 1 :] = [coloured(code, _named(value)[1] or "")]
        elif name == "BlockQuote" and end:
            self._make_callout(start)
        elif name == "Image":
            words = "".join(self._out[start + 1 :])
            html = self._out[start] + (words or "image") + end
            self._out[start:], end = [self._image(value["dest_url"], html, width_in(words))], ""
        self._out.append(end)

    def _name_from(self, start: int, end: int | None = None) -> str:
        """The anchor's name for the words that have been put out there."""
        return anchor_name(re.sub(r"<[^>]*>|&\w+;|&#x\w+;", "", self._released("".join(self._out[start:end]))))

    def _end_sections(self, level: str) -> None:
        while self._sections and self._sections[-1][0] >= level:
            self._out.append(self._sections.pop()[1])

    def _make_callout(self, start: int) -> None:
        inside = "".join(self._out[start + 1 :])
        found = _CALLOUT_START.match(inside)
        if not (found and (callout := self._callouts.get(found[1]))):
            return
        title, has_end, rest = inside.removeprefix("<p>").partition(callout.title_end)
        if not has_end:
            return
        body = rest.removeprefix("</p>") if rest.startswith("</p>") else "<p>" + rest.removeprefix("<br>")
        anchor = ""
        if callout.sign:
            name = "callout" + self._name_from(start, start + 3)
            anchor, fold, fold_end = self._parts.fold(name, is_closed=callout.sign == "-")
            body = fold + body + fold_end
        head = f'<p class="title">{anchor}{self._parts.picture(callout.icon, "")}{title}{callout.title_end}</p>'
        self._out[start:] = [_BOX.format(f"on-{callout.icon.colour}"), head, body]

    def _image(self, address: str, instead: str, width: int) -> str:
        link = None if _HELD.search(address) or self._inside["Image"] else path_link(address, is_embed=True)
        image = self._show(link).image if link and "<!--" not in self._released(instead) else None
        return self._parts.picture(image, instead, width) if image else instead

    def _html(self, html: str) -> str:
        if kept := _KEPT_HTML.fullmatch(html):
            return f"<{kept[1].lower()}>"
        images = []
        for tag in _HTML_IMAGE.findall(html):
            said = {name.lower(): unescape(value) for name, value in _ATTRIBUTE.findall(tag)}
            images.append(self._image(said.get("src", ""), "", width_in(said.get("width", "").removesuffix("px"))))
        return "".join(images) + escape(re.sub(r"<[^<>]*>", "", html))

    def _formula(self, source: str, *, is_display: bool) -> str:
        html = f"<code>{escape(source.strip())}</code>"
        if not _HELD.search(source):
            html = self._parts.picture(Formula(_NOT_OF_A_FORMULA.sub("", source).strip(), is_display), html)
        within = self._open[-1][0] if is_display and self._open else ""
        if within == "Paragraph":
            return f"</p><formula>{html}</formula><p>"
        return f"<formula>{html}</formula>" if within == "Item" else html

    def _markdown_link(self, tag: dict[str, str], *, is_embed: bool) -> tuple[str, str]:
        address = f"mailto:{tag['dest_url']}" if tag["link_type"] == "Email" else tag["dest_url"]
        if _HELD.search(address) or self._inside["Link"]:
            return "", ""
        if link := path_link(address, is_embed=is_embed):
            return _link_tags(self._show(link))
        return _link_tags(Shown(address if WEB_ADDRESS.match(address) or place_at(address) else None))

    def _leaf(self, name: str, value: Any) -> str:
        if name == "Text":
            is_plain = not any(self._inside[tag] for tag in ("Link", "Image", "CodeBlock"))
            return _with_addresses(value) if is_plain and "://" in value else escape(value)
        if name == "Code":
            return f"<code>{escape(value)}</code>"
        if name in ("InlineMath", "DisplayMath"):
            return self._formula(value, is_display=name == "DisplayMath")
        if name in ("Html", "InlineHtml"):
            return self._html(value)
        if name == "FootnoteReference":
            return f"<sup>{escape(value)}</sup>"
        if name == "TaskListMarker":
            return "☑ " if value else "☐ "
        # As in Obsidian and Logseq, the end of a line is a line break.
        return "<hr>" if name == "Rule" else "<br>"


def _named(token: Any) -> tuple[str, Any]:
    return (token, None) if isinstance(token, str) else next(iter(token.items()))


def width_in(words: str) -> int:
    """Obsidian's `|300` or `|300x200`."""
    return int(found[1]) if (found := _SIZE.search(words[-20:])) else 0


def _on_one_line(lines: str, formula: str) -> str:
    between = r"\n[ \t>]*" if lines.lstrip().startswith(">") else r"\n"
    return re.sub(between, " ", _NOT_OF_A_FORMULA.sub("", formula[:-2])) + "$$"


def _anchor(words: str) -> str:
    return f'<a name="{anchor_name(words)}"></a>'


def _link_tags(shown: Shown) -> tuple[str, str]:
    if shown.address is None:
        return '<span class="attachment">', "</span>"
    return f'<a class="{"link" if shown.is_resolved else "unresolved"}" href="{escape(shown.address)}">', "</a>"


def _with_addresses(text: str) -> str:
    parts = re.split(f"({_BARE_ADDRESS.pattern})", text)
    return "".join(
        escape(part).join(_link_tags(Shown(part)) if odd % 2 else ("", "")) for odd, part in enumerate(parts)
    )
