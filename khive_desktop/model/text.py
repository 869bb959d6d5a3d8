"""The form in which text is indexed and searched. The index itself only splits at ASCII's gaps, and stems."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate

from khive_desktop.model.values import normalized

#: Chinese, Japanese, Korean and Yi, where a character is a syllable, and the two halves of a flag.
_SYLLABLES = (
    "\u3005-\u3007\u3040-\u312f\u31a0-\u31bf\u31f0-\u31ff\u3400-\u4dbf\u4e00-\u9fff\ua000-\ua48f\uac00-\ud7af"
    "\uf900-\ufaff\U0001f1e6-\U0001f1ff\U00020000-\U0003ffff"
)
#: Thai, Lao, Myanmar, Khmer, the Tai scripts, Balinese and Javanese, where it is a letter.
_LETTERS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\u1b00-\u1b7f\ua980-\ua9ff\uaa60-\uaadf"
UNSPACED = re.compile(f"([{_SYLLABLES}{_LETTERS}])")
SYLLABLE = re.compile(f"([{_SYLLABLES}])")
#: A word where it stands in a text that has not been folded. Of a script without spaces, it is one character.
WRITTEN_WORD = re.compile(
    rf"([{_SYLLABLES}{_LETTERS}]|(?:[^\W_{_SYLLABLES}{_LETTERS}]+|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963"
    r"\u0966-\u0dff])+(?:\+\+|#(?!\w))?)"
)
_UNSPACED_RUN = re.compile(f"([{_SYLLABLES}]+|[{_LETTERS}]+)")
_EMOJI = re.compile("[\u231a-\u23ff\u2600-\u27bf\u2b00-\u2b55\U0001f000-\U0001faff]")
# Accents, the vowel points of Hebrew, Arabic and Syriac, and skin tones. The marks of other scripts spell the word.
_ACCENT = re.compile("[\u0300-\u08ff\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f]")
_DECORATION = re.compile("[\u0640\U0001f3fb-\U0001f3ff]")
_SELECTOR_OR_FILLER = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# Letters that Unicode does not take apart, and those for which keyboards differ.
_PLAIN = dict(zip("øłđħı\u06cc\u0649\u06a9\u2019\u02bc\u2010", "oldhi\u064a\u064a\u0643''-", strict=True))

# Normalising would make these part of the word before them: a trade mark, say, or the number of a footnote.
_RAISED = re.compile(r"[™℠№℃℉¹²³⁰⁴-⁹](?:(?<=[™℠№℃℉])|(?<=[^\W\d¹²³⁰⁴-⁹]{3}.))")
_UNSEEN_GAP = re.compile("[\u200b\u200c]")
_SIGN_AFTER_NAME = re.compile(r"(?<=[a-z])(\+\+|#)(?![a-z])")
_SIGN_WORDS = {"++": "plusplus", "#": "sharp"}
_WORD = re.compile("[a-z0-9\x80-\U0010ffff]+")
_PIECE = re.compile(r".{1,100}\S{0,100}", re.DOTALL)


class _Translation(dict[int, str]):
    """A table for `str.translate` that is filled as characters are met."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        self[code] = self._rule(chr(code))
        return self[code]


def _is_invisible(character: str) -> bool:
    """Soft hyphens, joiners, marks of direction and the like."""
    return unicodedata.category(character) == "Cf" or bool(_SELECTOR_OR_FILLER.match(character))


def is_in_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LNM"


def _plain(part: str) -> str:
    is_accent = unicodedata.category(part)[0] == "M" and _ACCENT.match(part)
    if is_accent or _is_invisible(part) or _DECORATION.match(part):
        return ""
    return str(unicodedata.decimal(part)) if part.isdecimal() else _PLAIN.get(part, part)


def _fold(character: str) -> str:
    parts = normalized(normalized(character, "NFKD").casefold(), "NFKD")
    return normalized("".join(map(_plain, parts)))


def _set_off(character: str) -> str:
    if character.isascii() or is_in_word(character):
        return character
    # A character newer than Python's tables has no category.
    if unicodedata.category(character) in ("So", "Cn"):
        if UNSPACED.match(character):
            return character
        if _EMOJI.match(character):
            return f" {character} "
    return " "


_VISIBLE = _Translation(lambda character: "" if _is_invisible(character) else character)
_FOLDED = _Translation(_fold)
_IN_WORDS = _Translation(lambda character: "".join(map(_set_off, _fold(character))))
_INDEXED = _Translation(lambda character: UNSPACED.sub(r" \1 ", _IN_WORDS[ord(character)]))


def visible(text: str) -> str:
    return text.translate(_VISIBLE)


def folded(text: str) -> str:
    """Without case, accents, or anything that cannot be seen."""
    return text.lower() if text.isascii() else normalized(text, "NFKC").translate(_FOLDED)


def _with_signs_as_words(text: str) -> str:
    return _SIGN_AFTER_NAME.sub(lambda sign: _SIGN_WORDS[sign[1]], text) if "+" in text or "#" in text else text


def spelled_out(text: str) -> str:
    """Folded, and with `C++` and `C#` made into words that differ from `C`."""
    return _with_signs_as_words(folded(text))


def _in_words(text: str, table: _Translation) -> str:
    """Spelled out, with nothing but ASCII between words."""
    if text.isascii():
        text = text.lower()
    else:
        if _UNSEEN_GAP.search(text):
            # It may stand within a word or between two, so both readings count.
            joined = [piece for piece in text.split() if _UNSEEN_GAP.search(piece) and not UNSPACED.search(piece)]
            text = " ".join([_UNSEEN_GAP.sub(" ", " ".join(joined)), text])
        text = normalized(_RAISED.sub(r" \g<0>", text), "NFKC").translate(table)
    return _with_signs_as_words(text)


def indexed(text: str) -> str:
    """Each character of a script without spaces is indexed as a word, so a word of any length is a phrase."""
    return _in_words(text, _INDEXED)


def words_of(text: str) -> list[str]:
    """Folded. An emoji is a word, and so is a whole run of a script without spaces."""
    return _WORD.findall(_UNSPACED_RUN.sub(r" \1 ", _in_words(text, _IN_WORDS)))


class FoldedText:
    """A text's folded form, which may be longer or shorter, and the way back from places in it."""

    def __init__(self, original: str) -> None:
        self._is_plain = original.isascii()
        self._pieces = [original] if self._is_plain else _PIECE.findall(original)
        folded_pieces = list(map(folded, self._pieces))
        self.text = "".join(folded_pieces)
        self._starts = list(accumulate(map(len, self._pieces), initial=0))
        self._folded_starts = list(accumulate(map(len, folded_pieces), initial=0))

    def place(self, at: int) -> int:
        """Where the character is that gave `self.text[at]`."""
        if self._is_plain:
            return at
        number = bisect_right(self._folded_starts, at) - 1
        if number == len(self._pieces):
            return self._starts[-1]
        piece = self._pieces[number]
        within = at - self._folded_starts[number]
        before = bisect_right(range(1, len(piece) + 1), within, key=lambda length: len(folded(piece[:length])))
        return self._starts[number] + before

    def span(self, start: int, end: int) -> tuple[int, int]:
        """With the marks on its last letter."""
        return self.place(start), max(self.place(end), self.place(end - 1) + 1)

    def find_all(self, sought: str) -> Iterator[tuple[int, int]]:
        if sought := folded(sought):
            yield from (self.span(*found.span()) for found in re.finditer(re.escape(sought), self.text))
