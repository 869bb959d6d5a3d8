"""Compares what tells the variants of one thing apart: the model numbers, other numbers and colours in names."""

import numpy as np

from khive_desktop.analysis.matching import terms
from khive_desktop.analysis.matching.comparison import SILENT, Comparison, Levels
from khive_desktop.analysis.matching.inputs import Rows
from khive_desktop.analysis.matching.names import is_number
from khive_desktop.analysis.matching.profiles import Profiles

# A code that more records than this hold, such as 16GB or 1080p, describes a thing and does not name it.
_FEW_HOLDERS = 8
SAME_CODE, _EXTENDED, _OTHER = 1, 2, 3
_COLOURS = "black white silver gray red blue green yellow orange pink purple brown gold beige cyan magenta"


class CodeComparison(Comparison):
    """A name's model number may be anywhere in the other record, and punctuated in any way."""

    among_duplicates = (0.82, 0.13, 0.05)
    among_others = (0.02, 0.06, 0.92)
    # Were this learnt, a catalogue would teach that the products of one family are duplicates.
    is_learnt = False

    def __init__(self, profiles: Profiles) -> None:
        self._profiles = profiles
        number = profiles.vocabulary.numbers
        self._codes = [[c for c in codes if profiles.holders[number[c]] <= _FEW_HOLDERS] for codes in profiles.codes]
        self._matrix = profiles.vocabulary.matrix([profiles.vocabulary.encode(codes) for codes in self._codes])

    def levels(self, left: Rows, right: Rows) -> Levels:
        counts, words = np.diff(self._matrix.indptr), self._profiles.all_words
        ours, theirs = terms.dots(self._matrix, words, left, right), terms.dots(words, self._matrix, left, right)
        levels = np.where((counts[left] > 0) & (counts[right] > 0), _OTHER, SILENT).astype(np.int8)
        unsettled = np.flatnonzero((counts[left] + counts[right] > 0) & (ours + theirs == 0))
        pairs = zip(left[unsettled].tolist(), right[unsettled].tolist(), strict=True)
        levels[unsettled[[self._is_inside(a, b) or self._is_inside(b, a) for a, b in pairs]]] = _EXTENDED
        levels[ours + theirs > 0] = SAME_CODE
        # Sharing one code counts for less when each also has one of its own.
        levels[(ours + theirs > 0) & (ours < counts[left]) & (theirs < counts[right])] = _EXTENDED
        return levels

    def _is_inside(self, holder: int, other: int) -> bool:
        letters = self._profiles.names[other].letters
        return any(code in letters for code in self._codes[holder])

    def reason(self, level: int, one: int, other: int) -> str:
        return {SAME_CODE: "same model number", _EXTENDED: "similar model number"}.get(level, "model numbers differ")


class NumberComparison(Comparison):
    """Levels: the names' numbers agree, one has more, or each has one that the other record lacks."""

    among_duplicates = (0.6, 0.36, 0.04)
    among_others = (0.25, 0.35, 0.4)
    echoes_names = True

    def __init__(self, profiles: Profiles) -> None:
        self._words, vocabulary = profiles.all_words, profiles.vocabulary
        self._numbers = vocabulary.matrix([vocabulary.encode(filter(is_number, n.words)) for n in profiles.names])

    def levels(self, left: Rows, right: Rows) -> Levels:
        counts = np.diff(self._numbers.indptr)
        we_have_more = terms.dots(self._numbers, self._words, left, right) < counts[left]
        they_have_more = terms.dots(self._words, self._numbers, left, right) < counts[right]
        both = (counts[left] > 0) & (counts[right] > 0)
        return np.where(both, 1 + we_have_more.astype(int) + they_have_more, SILENT).astype(np.int8)

    def reason(self, level: int, one: int, other: int) -> str:
        return "numbers differ" if level == len(self.among_others) else ""


class ColourComparison(Comparison):
    among_duplicates = (0.97, 0.03)
    among_others = (0.5, 0.5)
    echoes_names = True
    is_learnt = False

    def __init__(self, profiles: Profiles) -> None:
        bit = {colour: 1 << place for place, colour in enumerate(_COLOURS.split())}
        bit["grey"] = bit["gray"]
        named = (set(name.words) if len(name.words) > 3 and not name.is_person else () for name in profiles.names)
        self._colours = np.array([sum(bit.get(word, 0) for word in words) for words in named])

    def levels(self, left: Rows, right: Rows) -> Levels:
        ours, theirs = self._colours[left], self._colours[right]
        return np.select([ours & theirs > 0, (ours > 0) & (theirs > 0)], [1, 2], SILENT).astype(np.int8)

    def reason(self, level: int, one: int, other: int) -> str:
        return "colours differ" if level == len(self.among_others) else ""
