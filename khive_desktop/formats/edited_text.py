"""A file's text as an editor holds it, and the way back, on which all that was not edited keeps its bytes."""

import codecs
import os
import re
from collections import Counter

from rapidfuzz.distance import Levenshtein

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


def _kept_breaks(old: str, new: str) -> dict[int, int]:
    """For each line break of `new` that `old` had too, its number there."""
    start = len(os.path.commonprefix([old, new]))  # noqa: RUF071
    end = len(os.path.commonprefix([old[start:][::-1], new[start:][::-1]]))  # noqa: RUF071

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
