"""Finds the entries of a BibTeX file, fills in their macros, and mends those that BibTeX itself would refuse."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from bibtexparser.entrypoint import parse_string
from bibtexparser.model import Block, Entry, ExplicitComment, ImplicitComment, ParsingFailedBlock, Preamble, String

from khive_desktop.formats.references.latex import balanced, check_depth
from khive_desktop.formats.references.library import Library
from khive_desktop.formats.table import MAX_CHARACTERS
from khive_desktop.formats.text import check_filled_size
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.readings import MONTHS, month_number
from khive_desktop.model.records import counted

# Its warnings would quote the user's text; each is reported as a problem instead.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)

# An entry or a field that is commented out. Any other line that starts with % may be part of an abstract.
_COMMENT_LINE = re.compile(r"^[ \t]*+%[ \t%]*+(?:@\w+[ \t]*[{(]|[\w-]+[ \t]*=).*", re.MULTILINE)
_STRAY_FIELD = re.compile(r'^[ \t,]*+\w++[ \t]*=[ \t]*[{"]', re.MULTILINE)
_WORD = re.compile(r'[^\s#{}"]+')
_MARK = re.compile(r'\\.|[{}"]', re.DOTALL)
_JOINT = re.compile(r"\s*(?:#\s*|\Z)")
_HEAD = re.compile(r"@(\w*)\s*[{(]")
_NAME = r"[ \t]*+([A-Za-z][\w .:/+-]{0,60}+)=[ \t]*+"
_FIELD_START = re.compile(rf'(?:\A|[,\n]|(?<=[}}"])){_NAME}(?=\n?[ \t]*+[{{"])|(?:\n|(?<=[}}"0-9]),){_NAME}(?=\w)')
_LAST_LINE = re.compile(r"\n[ \t]*+[})][ \t,]*+(?:\n|\Z)")
_BARE_VALUE = re.compile(r"[^\n%}]*")
_TOO_LONG = f"a field is longer than {MAX_CHARACTERS:,} characters"


class BibEntry(NamedTuple):
    """Its values are still LaTeX."""

    line: int
    entry_type: str
    key: str
    fields: dict[str, str]


class _Malformed(Exception):
    pass


def entries_in(text: str, library: Library) -> list[BibEntry]:
    """What cannot be read becomes one of the library's problems."""
    text = _COMMENT_LINE.sub("", text)
    scanner = _Scanner(library)
    entries = []
    settings = 0
    size = 0
    for block, written in _blocks(text):
        line = (block.start_line or 0) + 1
        scanner.block_size = 0
        try:
            if isinstance(block, ExplicitComment | Preamble):
                settings += 1
            elif isinstance(block, String):
                scanner.define(line, block)
            else:
                entries.append(scanner.entry(line, block, written))
            size += scanner.block_size
        except _Malformed as error:
            library.papers.leave_out(line, f"the entry is malformed: {error}", "entities")
        except InvalidInput as error:
            library.papers.leave_out(line, error.reason, "entities")
        check_filled_size(size, "its macros")
    if settings:
        passed_over = counted(settings, "@comment or @preamble block")
        library.papers.warnings.append(f"{library.papers.path.name}: {passed_over} passed over")
    return entries


def _blocks(text: str) -> Iterator[tuple[Block, str]]:
    """Each with all the text up to the next, which is the rest of it if a stray brace has ended it early."""
    blocks = [each for each in parse_string(text, parse_stack=[]).blocks if not isinstance(each, ImplicitComment)]
    starts = []
    at = 0
    for block in blocks:
        raw = block.raw or ""
        starts.append(max(at, text.find(raw, at)))
        at = starts[-1] + len(raw)
    for block, (start, end) in zip(blocks, pairwise([*starts, len(text)]), strict=True):
        # A repeated key or field is no fault of syntax, and the library hands over the block all the same.
        sound = block.ignore_error_block if isinstance(block, ParsingFailedBlock) else None
        yield sound or block, text[start:end]


class _Scanner:
    def __init__(self, library: Library) -> None:
        self._library = library
        #: None stands for one that is too long.
        self._macros: dict[str, str | None] = {}
        self.block_size = 0

    def define(self, line: int, macro: String) -> None:
        try:
            self._macros[macro.key.lower()] = self._value(line, macro.value)
        except _Malformed as error:
            self._library.remark(line, f"in a @string, {error}")
        except InvalidInput as error:
            self._macros[macro.key.lower()] = None
            self._library.remark(line, f"in a @string, {error.reason}")

    def entry(self, line: int, block: Block, written: str) -> BibEntry:
        try:
            if not isinstance(block, Entry):
                error = getattr(block, "error", None)
                raise _Malformed(str(getattr(error, "abort_reason", error)).strip()[:200])
            if _STRAY_FIELD.search(written[len(block.raw or "") :]):
                raise _Malformed("a stray brace ends it early")
            values = [(field.key, self._value(line, field.value)) for field in block.fields]
            return BibEntry(line, block.entry_type.lower(), " ".join(block.key.split()), _fields(values))
        except _Malformed:
            mended = self._mended(line, written)
            if not mended or not (mended.fields.keys() & {"title", "booktitle", "doi"}):
                raise
            self._library.remark(line, "the entry is malformed, and was read field by field; check it")
            return mended

    def _mended(self, line: int, written: str) -> BibEntry | None:
        """Goes by where fields start, since braces, quotes or commas cannot be trusted."""
        head = _HEAD.match(written)
        body = written[head.end() :] if head else ""
        starts = list(_FIELD_START.finditer(body))
        if not head or not starts:
            return None
        last_line = _LAST_LINE.search(body, starts[-1].end())
        ends = [*(start.start() for start in starts[1:]), last_line.start() if last_line else len(body)]
        values = [
            (start[1] or start[2], self._loose_value(line, body[start.end() : end]))
            for start, end in zip(starts, ends, strict=True)
        ]
        key = body[: starts[0].start()].strip(", \t\n").partition("\n")[0].rstrip(", ")
        return BibEntry(line, head[1].lower(), key, _fields(values))

    def _loose_value(self, line: int, written: str) -> str:
        written = written.strip(", \t\n")
        is_bare = not written.startswith(("{", '"'))
        if is_bare and (found := _BARE_VALUE.match(written)):
            written = found[0].rstrip(", ")
        try:
            return self._value(line, written)
        except _Malformed:
            if is_bare:
                return balanced(written)
        # What follows the last closing mark is a comment, unless that mark is the one that is missing.
        closer = "}" if written[0] == "{" else '"'
        inner, _, after = written[1:].rpartition(closer)
        is_closed = inner and (not after.strip(" \n})") or after.lstrip().startswith((",", "%")))
        value = balanced(inner if is_closed else written[1:].rstrip('"'))
        return self._value(line, f"{{{value} }}")

    def _value(self, line: int, written: str) -> str:
        """Joins the parts of `"text" # macro # {text}`."""
        written = written.strip()
        check_depth(written)
        parts: list[str] = []
        undefined: list[str] = []
        at = 0
        length = 0
        while at < len(written):
            if word := _WORD.match(written, at):
                parts.append(self._macro(word[0], undefined))
                at = word.end()
            else:
                end = _closing(written, at)
                parts.append(written[at + 1 : end])
                at = end + 1
            length += len(parts[-1])
            if length > MAX_CHARACTERS:
                raise InvalidInput(_TOO_LONG)
            if not (joint := _JOINT.match(written, at)):
                raise _Malformed(f'a comma is missing before "{written[at:].split()[0][:40]}"')
            at = joint.end()
        for name in undefined:
            self._library.remark(line, f'the macro "{name[:40]}" is not defined, so its name stands for it')
        self.block_size += length
        check_filled_size(self.block_size, "its macros")
        return "".join(parts)

    def _macro(self, word: str, undefined: list[str]) -> str:
        if word.lower() in self._macros:
            if (value := self._macros[word.lower()]) is None:
                raise InvalidInput(_TOO_LONG)
            return value
        if month := month_number(word):
            return MONTHS[month - 1]
        if not word[0].isdecimal():
            undefined.append(word)
        return word


def _closing(written: str, start: int) -> int:
    closer = "}" if written[start] == "{" else '"'
    depth = 0
    for mark in _MARK.finditer(written, start + 1):
        if mark[0] == closer and depth == 0:
            return mark.start()
        depth += (mark[0] == "{") - (mark[0] == "}")
    raise _Malformed("a brace or quote is never closed")


def _fields(values: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Some programs repeat a field for each keyword or author."""
    said: dict[str, list[str]] = {}
    for written_name, written in values:
        # A comment after the field before it comes as a part of the name.
        name = " ".join(written_name.strip().rpartition("\n")[2].lower().split())
        if name and (value := written.strip()) and said.setdefault(name, []) != [value]:
            said[name].append(value)
    return {name: (" and " if name in ("author", "editor") else ", ").join(each) for name, each in said.items()}
