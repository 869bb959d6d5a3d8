"""Turns the HTML of a note into Markdown. Its pictures are left out, and a citation stays as it reads."""

import re
from html.parser import HTMLParser

from khive_desktop.model.records import shortened

_AROUND = {"strong": "**", "b": "**", "em": "*", "i": "*", "s": "~~", "strike": "~~", "del": "~~", "code": "`"}
_HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
_BLOCKS = frozenset({"p", "div", "blockquote", "ul", "ol", "li", "pre", "hr", "table", "tr", *_HEADINGS})
_UNSEEN = ("style", "script")
_SPACES = re.compile(r"[ \t\r\n\xa0]+")
_SPECIAL = re.compile(r"[\\*`]|<(?=[A-Za-z/!])|(?<!\w)_|_(?!\w)")
_MARKS = re.compile(r"^[#>\- ]+|\\(.)|[*`]|~~")
_TITLE_CHARACTERS = 120
_DEEPEST = 20


def markdown_of(html: str) -> str:
    writer = _Writer()
    # The parser fails on a malformed marked section, which no editor writes.
    writer.feed(html.replace("<![", "&lt;!["))
    writer.close()
    return writer.text()


def title_of(html: str) -> str:
    """Its first line, as in Zotero."""
    first = markdown_of(html).partition("\n")[0] if html else ""
    return shortened(_MARKS.sub(lambda mark: mark[1] or "", first).strip(), _TITLE_CHARACTERS)


class _Writer(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._lines: list[str] = []
        self._words: list[str] = []
        #: What starts each line inside the open quotes and list items, outermost first.
        self._margins: list[str] = []
        #: The last number of each open list, or None for one with bullets.
        self._lists: list[int | None] = []
        #: The inline elements that are open: the tag, where its words begin, and what goes before and after them.
        self._spans: list[tuple[str, int, str, str]] = []
        self._bullet = ""
        self._heading = ""
        #: The element whose text is code or maths, and taken as it is.
        self._verbatim = ""
        self._rows = 0
        self._cells = 0
        self._wants_gap = False

    def text(self) -> str:
        self._end_block()
        return "\n".join(self._lines)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if tag == "br":
            self._words.append(" " if self._cells else "\n" if self._verbatim else "  \n")
        elif tag in ("td", "th"):
            self._words.append(" | " if self._cells else "| ")
            self._cells += 1
        elif tag in _BLOCKS and self._cells and tag != "tr":
            self._words.append(" ")
        elif tag in _BLOCKS:
            self._end_block()
            self._open_block(tag)
        elif tag in _AROUND and not self._verbatim:
            self._spans.append((tag, len(self._words), _AROUND[tag], _AROUND[tag]))
        elif tag == "a" and (address := attributes.get("href")):
            self._spans.append((tag, len(self._words), "[", f"]({address.replace(' ', '%20').replace(')', '%29')})"))
        if not self._verbatim and (tag in ("pre", "code", *_UNSEEN) or attributes.get("class") == "math"):
            self._verbatim = tag
            if tag == "pre" and attributes.get("class") != "math":
                self._spans.append((tag, 0, "```\n", "\n```"))

    def _open_block(self, tag: str) -> None:
        if tag in ("ul", "ol"):
            self._lists.append(0 if tag == "ol" else None)
        elif tag == "li":
            number = self._lists[-1] if self._lists else None
            if number is not None:
                self._lists[-1] = number + 1
            self._bullet = "- " if number is None else f"{number + 1}. "
            self._margins.append(" " * len(self._bullet))
            self._wants_gap &= len(self._margins) == 1 and not number and not self._follows_item()
        elif tag == "blockquote":
            self._margins.append("> ")
        elif tag == "hr":
            self._words.append("---")
            self._end_block()
        elif tag == "table":
            self._rows = 0
        self._heading = _HEADINGS.get(tag, "")

    def _follows_item(self) -> bool:
        return bool(self._lines) and self._lines[-1].startswith(("- ", "  "))

    def handle_endtag(self, tag: str) -> None:
        if self._spans and self._spans[-1][0] == tag:
            _, start, before, after = self._spans.pop()
            inside = "".join(self._words[start:])
            if core := inside.strip("\n" if tag == "pre" else None):
                self._words[start:] = [inside.replace(core, before + core + after, 1)]
        if tag == self._verbatim:
            self._verbatim = ""
        if tag in _BLOCKS and (tag == "tr" or not self._cells):
            self._end_block()
            if tag in ("li", "blockquote") and self._margins:
                self._margins.pop()
                self._bullet = ""
            elif tag in ("ul", "ol") and self._lists:
                self._lists.pop()

    def handle_data(self, data: str) -> None:
        if not self._verbatim:
            words = _SPECIAL.sub(r"\\\g<0>", _SPACES.sub(" ", data))
            self._words.append(words.replace("|", r"\|") if self._cells else words)
        elif self._verbatim not in _UNSEEN:
            self._words.append(data)

    def _end_block(self) -> None:
        text = "".join(self._words).strip()
        self._words.clear()
        self._spans.clear()
        if self._cells:
            text = _SPACES.sub(" ", f"{text} |") + ("" if self._rows else "\n|" + " --- |" * self._cells)
            self._wants_gap &= not self._rows
            self._rows += 1
            self._cells = 0
        if not text:
            return
        margin = "".join(self._margins[:_DEEPEST])
        if self._wants_gap:
            is_same_quote = self._lines[-1].startswith(margin)
            self._lines.append(margin.rstrip() if is_same_quote else "")
        first, *rest = (self._heading + text).split("\n")
        self._lines.append(margin[: len(margin) - len(self._bullet)] + self._bullet + first)
        self._lines += (margin + line for line in rest)
        self._bullet = self._heading = ""
        self._wants_gap = True
