"""The part of a text that a search matched, and where its words are in it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from khive_desktop.model.text import UNSPACED, FoldedText, folded, is_in_word
from khive_desktop.model.values import normalized

_CHARACTERS, _LEAD = 200, 30
_PLACES_WEIGHED = 50
# The index has the real stems. This need only come close enough to light up "computing" for "computers".
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ings?|ations?|ers?|ed|(?<=[sxz])es|(?<=\w{4})es?|ly|y|(?<!s)s)$")
# In a script with spaces. The vowels of Indic scripts are marks, which `\w` leaves out.
_LETTER = rf"(?:(?!{UNSPACED.pattern})[^\W_]|[\u0900-\u0963\u0966-\u0dff])"
_SIGNED = re.compile(r"(.+)(plusplus|sharp)")
_SIGNS = {"plusplus": r"\+\+", "sharp": "#"}
_FRONT_MATTER = re.compile(r"---[ \t\r]*\n.*?\n---(?:\s+|\Z)", re.DOTALL)
_GAP = re.compile(r"[\s,-]+")
_PAGE_WINDOW = 1200
# Each keeps its group, if it has one. A real parser would cost more than the search, and a near miss does no harm.
_MARKUP = re.compile(
    r"""`+([^`\n]+)`+
    | !?\[\[(?:[^\[\]|\n]*\|)?([^\[\]\n]*)\]\]
    | !?\[([^\[\]\n]*)\]\([^()\n]*\)
    | ^[ \t>]*(?:\#{1,6}[ ] | [-*+][ ](?:\[.\][ ])? | \[![\w-]+\][+-]? | `{3,}.* | [-|:][-|: ]{2,}$) | ^[ \t]*>[ \t>]*
    | \*{2,3} | ~~ | == | (?<!\w)[*_]+(?=[^\s*_]) | (?<=[^\s*_])[*_]+(?!\w)
    | </?[a-z][^<>\n]*> | (?<!\S)\^[\w-]+$ | (?<!\S)\|(?!\S) | \\(?=[^\w\s])""",
    re.MULTILINE | re.VERBOSE,
)


class Marked(NamedTuple):
    """One line of text. Each of the `spans` is the start and end of a match in it."""

    text: str = ""
    spans: tuple[tuple[int, int], ...] = ()

    @property
    def longest_match(self) -> str:
        return max((self.text[start:end] for start, end in self.spans), key=len, default="")


def _pattern_of(word: str, *, is_last: bool) -> str:
    if UNSPACED.match(word) or not is_in_word(word[0]):
        return re.escape(word.replace(" ", ""))
    # A Latin word may stand between Chinese characters with no space, and those are letters too.
    letter = "[a-z0-9]" if word.isascii() else _LETTER
    if signed := _SIGNED.fullmatch(word):
        return f"(?<!{letter}){re.escape(signed[1])}(?:{_SIGNS[signed[2]]}|{signed[2]})"
    # The last word may be still on its way.
    rest = f"{letter}*" if len(word) > 2 else "" if is_last else f"(?!{letter})"
    return f"(?<!{letter}){re.escape(_ENDING.sub('', word))}{rest}"


@lru_cache(maxsize=1)
def _pattern(words: tuple[str, ...]) -> re.Pattern[str]:
    """It looks ahead, because the pairs of a word without spaces overlap."""
    alternatives = "|".join(
        _pattern_of(word, is_last=word == words[-1]) for word in sorted(words, key=len, reverse=True)
    )
    return re.compile(f"(?=({alternatives or '(?!)'}))")


def _matches(plain: str, words: Sequence[str], most: int | None = None) -> list[tuple[int, int]]:
    """In a folded text. If none of the words starts a word, they are looked for inside words."""
    found = [match.span(1) for match in islice(_pattern(tuple(words)).finditer(plain), most)]
    return found or sorted((at, at + len(word)) for word in words if len(word) > 2 and (at := plain.find(word)) >= 0)


def marked(text: str, words: Sequence[str]) -> Marked:
    """`words` are as `text.words` gives them."""
    line = normalized(" ".join(text.split()))
    plain = FoldedText(line)
    spans: list[tuple[int, int]] = []
    for start, end in (plain.span(*match) for match in _matches(plain.text, words)):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return Marked(line, tuple(spans))


def places_of(text: str, words: Sequence[str]) -> list[tuple[int, int]]:
    """Where a search for these words matches, in the text as it is."""
    plain = FoldedText(text)
    return [plain.span(*match) for match in _matches(plain.text, words)]


def phrase_places(text: str, phrase: str) -> Iterator[tuple[int, int]]:
    """Whatever the case and accents, and however the lines of a PDF divide it or its hyphens fall."""
    parts = _GAP.split(folded(phrase).strip(' "“”'))
    if pattern := _GAP.pattern.replace("+", "*").join(map(re.escape, filter(None, parts))):
        plain = FoldedText(text)
        yield from (plain.span(*found.span()) for found in re.finditer(pattern, plain.text))


def _best_place(text: str, words: Sequence[str]) -> int | None:
    plain = FoldedText(text)
    matches = _matches(plain.text, words, _PLACES_WEIGHED)

    def words_after(first: int) -> int:
        return len({plain.text[start:end] for start, end in matches if 0 <= start - first < _CHARACTERS // 2})

    return plain.place(max((start for start, _ in matches), key=words_after)) if matches else None


def page_excerpt(text: str, words: Sequence[str], otherwise_from: int = 0) -> Marked:
    """An excerpt of Markdown as it reads. It is from the front matter only if the words are nowhere else."""
    body = found.end() if (found := _FRONT_MATTER.match(text)) else 0
    if (place := _best_place(text[body:], words)) is not None:
        place += body
    elif (place := _best_place(text[:body], words)) is None:
        place = max(body, otherwise_from)
    start = max(text.rfind("\n", 0, place) + 1, place - _PAGE_WINDOW // 2)
    prose = _MARKUP.sub(lambda found: "".join(filter(None, found.groups())), text[start : start + _PAGE_WINDOW])
    return excerpt(" ".join(prose.split()), words)


def excerpt(text: str, words: Sequence[str], otherwise_from: int = 0) -> Marked:
    """A line's worth of `text`, from just before the place that holds the most of the words."""
    place = _best_place(text, words)
    return _line_from(text, otherwise_from, words) if place is None else excerpt_at(text, place, words, otherwise_from)


def excerpt_at(text: str, place: int, words: Sequence[str], passage_start: int = 0) -> Marked:
    start = place - _LEAD if place > 2 * _LEAD else 0
    if start and (gap := re.search(r"\s", text[start:place])):
        start += gap.end()
    return _line_from(text, passage_start if start < passage_start <= place else start, words)


def _line_from(text: str, start: int, words: Sequence[str]) -> Marked:
    end = start + _CHARACTERS
    return marked(("…" if start else "") + text[start:end].strip() + ("…" if end < len(text) else ""), words)
