"""Changes of letter case that leave acronyms, such as DNA, alone where they can be told."""

import re
from collections.abc import Callable
from typing import Literal

Case = Literal["lower", "upper", "title", "sentence"]

_SMALL_WORDS = "a an and as at but by for from in nor of on or the to vs with"
SMALL_WORDS = frozenset(_SMALL_WORDS.split())
_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f]|['’](?=[^\W_]))*")
_NEW_START = re.compile(r"[.:?!]\s")


def _recased(text: str, is_capital: Callable[[str], bool]) -> str:
    """A word with a capital inside keeps its spelling, unless the whole text is in capitals."""
    text = text.lower() if text.isupper() else text
    pieces, passed = [], 0
    for found in _WORD.finditer(text):
        word, gap = found[0], text[passed : found.start()]
        if word[1:] == word[1:].lower() and not _is_a_label(word, text[found.end() : found.end() + 2]):
            starts = not passed or _NEW_START.search(gap)
            word = word.capitalize() if starts or is_capital(word.lower()) else word.lower()
        pieces += [gap, word]
        passed = found.end()
    return "".join([*pieces, text[passed:]])


def _is_a_label(word: str, following: str) -> bool:
    """As in "Series B" and "Vitamin A", but not "On A Theme"."""
    is_article = word == "A" and following[:1] == " " and following[1:].isalpha()
    return len(word) == 1 and word.isupper() and not is_article


def in_case(text: str, case: Case) -> str:
    match case:
        case "lower":
            return text.lower()
        case "upper":
            return text.upper()
        case "title":
            return _recased(text, lambda word: word not in SMALL_WORDS)
        case "sentence":
            return _recased(text, lambda word: False)
