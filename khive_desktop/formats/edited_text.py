"""A file's text as an editor holds it, and the way back, on which all that was not edited keeps its bytes."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

# Qt's editor starts a new line at each of these, and cannot tell afterwards which it was.
_BREAK = re.compile("\r\n|[\n\r\u2028\u2029\ufdd0\ufdd1]")
# At the start of a text, Qt takes these for byte-order marks.
_MARK = "\ufeff\ufffe"
_ENCODINGS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"": "utf-8",
}


class Difference(NamedTuple):
    """After a stretch that is `kept`, one is `removed` and another `added` in its place. Any may be empty."""

    kept: str
    removed: str
    added: str


def for_editing(text: str) -> str:
    return _BREAK.sub("\n", text.lstrip(_MARK))


def with_edits(original: str, edited: str) -> str:
    """`edited` began as `for_editing(original)`. A line break that stays keeps its kind, and a new one is the usual."""
    marks = original[: len(original) - len(original.lstrip(_MARK))]
    edited = _BREAK.sub("\n", edited)
    breaks = _BREAK.findall(original)
    ends = Counter(each for each in breaks if each in "\r\n")
    usual = ends.most_common(1)[0][0] if ends else "\n"
    if ends[usual] == len(breaks):
        return marks + edited.replace("\n", usual)
    kept = _kept_breaks(for_editing(original), edited)
    *lines, last = edited.split("\n")
    parts = [marks]
    for number, line in enumerate(lines):
        end = breaks[kept[number]] if number in kept else usual
        # These two would be read as one.
        is_fusing = not line and end == "\n" and parts[-1].endswith("\r")
        parts.append(line + ("\r\n" if is_fusing else end))
    return "".join([*parts, last])


def _common_ends(old: str, new: str) -> tuple[int, int]:
    """How many characters the two share at their starts, and then at their ends."""
    start = Prefix.similarity(old, new)
    return start, Postfix.similarity(old[start:], new[start:])


def differences(old: str, new: str) -> Iterator[Difference]:
    """What makes `old` into `new`, from the top down."""
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    old_done = new_done = 0
    # The hint makes the time grow with the lines that differ, and not with the square of all.
    for same in Levenshtein.opcodes(old_lines, new_lines, score_hint=1).as_matching_blocks():
        was, now = "".join(old_lines[old_done : same.a]), "".join(new_lines[new_done : same.b])
        start, end = _common_ends(was, now)
        old_done, new_done = same.a + same.size, same.b + same.size
        yield Difference(was[:start], was[start : len(was) - end], now[start : len(now) - end])
        yield Difference(was[len(was) - end :] + "".join(old_lines[same.a : old_done]), "", "")


def _kept_breaks(old: str, new: str) -> dict[int, int]:
    """For each line break of `new` that `old` had too, its number there."""
    start, end = _common_ends(old, new)

    def pieces(text: str) -> list[str]:
        return [text[:start], *re.findall(".+|\n", text[start : len(text) - end]), text[len(text) - end :]]

    old_pieces, new_pieces = pieces(old), pieces(new)
    kept: dict[int, int] = {}
    old_done = new_done = 0
    for edit in Levenshtein.opcodes(old_pieces, new_pieces):
        old_count = sum(piece.count("\n") for piece in old_pieces[edit.src_start : edit.src_end])
        new_count = sum(piece.count("\n") for piece in new_pieces[edit.dest_start : edit.dest_end])
        kept |= {new_done + step: old_done + step for step in range(min(old_count, new_count))}
        old_done += old_count
        new_done += new_count
    return kept


def encoded_like(data: bytes, text: str) -> bytes:
    """With the encoding and the byte-order mark of `data`."""
    mark = next(each for each in _ENCODINGS if data.startswith(each))
    return mark + text.encode(_ENCODINGS[mark])
