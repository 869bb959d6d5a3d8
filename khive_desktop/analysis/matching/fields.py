"""Compares one property, or the descriptions, or the tags."""

import re
from collections.abc import Hashable, Iterator
from enum import IntEnum
from functools import cache

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from khive_desktop.analysis.matching import terms
from khive_desktop.analysis.matching.comparison import SILENT, Comparison, Levels
from khive_desktop.analysis.matching.inputs import Flags, Floats, Rows
from khive_desktop.analysis.matching.profiles import TAGS, Field, Profiles
from khive_desktop.model.text import folded

_IDENTIFIERS = {"doi": "DOI", "orcid": "ORCID", "pmid": "PMID", "pmcid": "PMCID", "arxiv": "arXiv id"}
_IDENTIFIERS |= {"wikidata": "Wikidata id", "ean": "EAN", "upc": "UPC", "gtin": "GTIN", "asin": "ASIN"}
_BIRTH = re.compile(r"born|dob|(?:(?:date|year) of )?birth(?: ?(?:date|year|day))?")
_AMOUNT = re.compile(r"[$€£¥]? ?(\d[\d,]*(?:\.\d+)?)(?: ?[a-zA-Z€]{1,3})?")
_YEAR = re.compile(r"\D{0,12}((?:1\d|20)\d\d)(?:-\d\d-\d\d)?\D{0,3}")
_DATING = ("year", "date", "published", "publication year", "release year")
_PUNCTUATION = re.compile(r"[\W_]+")
_SHORT_CHARACTERS = 40
_MOST = 0.8


class Agreement(IntEnum):
    EQUAL = 1
    NEAR = 2
    #: One record's value is somewhere in the other, though not in this field.
    ELSEWHERE = 3
    PARTLY = 4
    FAINTLY = 5
    DIFFERENT = 6


# Expected shares of each level: among duplicates, and among other candidates.
_ORDINARY = (0.55, 0.12, 0.05, 0.1, 0.05, 0.13), (0.06, 0.025, 0.025, 0.08, 0.11, 0.7)
_LOOSE = (0.15, 0.08, 0.04, 0.13, 0.2, 0.4), (0.04, 0.03, 0.03, 0.08, 0.18, 0.64)
_TAGS = (0.35, 0.04, 0.02, 0.06, 0.03, 0.5), (0.25, 0.03, 0.02, 0.06, 0.04, 0.6)
_YEARS = (0.85, 0.02, 0.03, 0.001, 0.06, 0.04), (0.15, 0.01, 0.02, 0.001, 0.14, 0.68)
_IDENTIFYING = (0.98, 0.001, 0.01, 0.001, 0.001, 0.005), (1e-5, 0.001, 0.001, 0.001, 0.001, 0.99)


def _squashed(text: str) -> str:
    return _PUNCTUATION.sub("", folded(text)) or text


class FieldComparison(Comparison):
    def __init__(self, field: Field, profiles: Profiles) -> None:
        self._field, self._profiles = field, profiles
        self._label = " ".join(field.key.replace("_", " ").split())
        self.is_identifier = self._label.removesuffix(" id") in _IDENTIFIERS
        self.is_learnt = not self.is_identifier
        self.is_birth = bool(_BIRTH.fullmatch(self._label))
        count, rows = len(profiles.records), list(field.texts)
        self._years = self._numbers(_YEAR, count)
        is_measured = "price" in self._label or sum("." in text for text in field.texts.values()) > 0.2 * len(rows)
        self._amounts = self._numbers(_AMOUNT, count) if is_measured and self._years is None else None
        as_written = field.is_prose or self._amounts is not None
        self._letters = np.full(count, "", object)
        self._letters[rows] = list(field.texts.values() if as_written else map(cache(_squashed), field.texts.values()))
        self._sizes = np.fromiter(map(len, self._letters), np.int64, count)
        numbers = {"": 0}
        self._value = np.array([numbers.setdefault(letters, len(numbers)) for letters in self._letters])
        self._holders = np.bincount(self._value[profiles.census], minlength=len(numbers))
        # A slug or a file name is alike whenever the names are, so only its being the very same says more.
        names = profiles.name_words[rows]
        self._repeats_names = not field.is_prose and names.multiply(field.words[rows]).sum() > _MOST * names.nnz
        self.is_year = self._years is not None and self._label in _DATING
        self.among_duplicates, self.among_others = self._expectation()

    def _numbers(self, pattern: re.Pattern[str], count: int) -> Floats | None:
        """The values as numbers, if most of them fit the pattern."""
        numbers = np.full(count, np.nan)
        misfits = (1 - _MOST) * len(self._field.texts)
        for row, text in self._field.texts.items():
            if found := pattern.fullmatch(text):
                numbers[row] = float(found[1].replace(",", ""))
            elif (misfits := misfits - 1) < 0:
                return None
        return numbers

    def _expectation(self) -> tuple[tuple[float, ...], tuple[float, ...]]:
        if self.is_identifier:
            return _IDENTIFYING
        if self._field.key == TAGS:
            return _TAGS
        if self._years is not None:
            return _YEARS
        return _LOOSE if self._field.is_prose or self._amounts is not None else _ORDINARY

    def identifiers(self) -> Iterator[tuple[Hashable, int]]:
        """An identifier makes its holders candidates, however unlike they are otherwise."""
        if self.is_identifier:
            yield from (((self._label, self._letters[row]), row) for row in self._field.texts)

    def levels(self, left: Rows, right: Rows) -> Levels:
        levels = np.full(len(left), SILENT, np.int8)
        ours, theirs = self._value[left], self._value[right]
        levels[(ours == theirs) & (ours > 0)] = Agreement.EQUAL
        differ = (ours != theirs) & (ours > 0) & (theirs > 0)
        levels[differ] = Agreement.DIFFERENT if self.is_identifier else self._grade(left[differ], right[differ])
        if self._repeats_names:
            levels[differ] = SILENT
        elif not self._field.is_prose and self._amounts is None:
            unmatched = np.flatnonzero((ours != theirs) & ((levels == SILENT) | (levels > Agreement.ELSEWHERE)))
            a, b = left[unmatched], right[unmatched]
            levels[unmatched[self._is_elsewhere(a, b) | self._is_elsewhere(b, a)]] = Agreement.ELSEWHERE
        return levels

    def _is_elsewhere(self, holder: Rows, other: Rows) -> Flags:
        words = self._field.words
        shares, outside = self._profiles.shares(words), self._profiles.all_words - words
        return (terms.dots(shares, outside, holder, other) > _MOST) & (self._sizes[holder] > 3)

    def _grade(self, left: Rows, right: Rows) -> Levels:
        field, profiles = self._field, self._profiles
        by_word = terms.unit(terms.weighted(field.words, profiles.rarity))
        vectors = by_word if field.is_prose else profiles.vectors(field.words)
        cosine = terms.dots(vectors, vectors, left, right)
        bands = [cosine > 0.75, cosine > 0.4, cosine > 0.15]
        grades = np.select(bands, [Agreement.NEAR, Agreement.PARTLY, Agreement.FAINTLY], Agreement.DIFFERENT)

        longer = np.maximum(self._sizes[left], self._sizes[right])
        short = np.flatnonzero((longer > 3) & (longer <= _SHORT_CHARACTERS))
        slips = cpdist(self._letters[left[short]], self._letters[right[short]], scorer=OSA.distance, score_cutoff=2)
        grades[short[slips <= np.where(longer[short] > 10, 2, 1)]] = Agreement.NEAR

        if self._years is not None:
            gap = np.abs(self._years[left] - self._years[right])
            by_gap = [Agreement.NEAR, Agreement.FAINTLY, Agreement.DIFFERENT]
            grades = np.select([gap == 0, gap == 1, gap > 1], by_gap, grades)
        elif self._amounts is not None:
            low, high = np.sort([self._amounts[left], self._amounts[right]], axis=0)
            bands = [low >= 0.95 * high, low >= 0.8 * high, low >= 0.6 * high, low < 0.6 * high]
            by_ratio = [Agreement.NEAR, Agreement.PARTLY, Agreement.FAINTLY, Agreement.DIFFERENT]
            grades = np.select([low == 0, *bands], [SILENT, *by_ratio], grades)
        return grades.astype(np.int8)

    def commonness(self, left: Rows, levels: Levels) -> Floats:
        return np.where(levels == Agreement.EQUAL, np.log(np.maximum(self._holders[self._value[left]], 2)), np.nan)

    def reason(self, level: int, one: int, other: int) -> str:
        label = _IDENTIFIERS.get(self._label.removesuffix(" id"), self._label)
        if self.is_birth:
            label = "birth year" if self._years is not None else "birth date"
        if level == Agreement.EQUAL:
            return f"same {label}"
        if level == Agreement.ELSEWHERE:
            return f"{label} found in another field"
        if level <= Agreement.PARTLY:
            return f"similar {label}"
        return "years differ" if label == "year" else f"different {label}"
