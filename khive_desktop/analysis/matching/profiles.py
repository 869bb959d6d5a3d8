"""Each record made ready for comparing: parsed names, its fields, and vectors of its words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from khive_desktop.analysis.matching import terms
from khive_desktop.analysis.matching.inputs import Floats, Record, Rows
from khive_desktop.analysis.matching.names import Name, parse, words_of
from khive_desktop.analysis.matching.terms import Matrix
from khive_desktop.model.other_values import OTHER_VALUES

DESCRIPTION, TAGS = " description", " tags"
_MOST_FIELDS = 40
_MOST_ALIASES = 8
VALUE_CHARACTERS = 400
_BLANKS = frozenset(("", "-", "?", "n/a", "null", "none", "nan", "unknown"))
# What comes before a DOI, and what a spreadsheet adds to a year.
_TRIMMINGS = re.compile(r"^(?:https?://(?:dx\.)?doi\.org/|doi:\s*)|(?<=^[12]\d{3})\.0$", re.IGNORECASE)
_JOINED = re.compile(r"[a-z0-9]+(?:[-/.][a-z0-9]+)*")
_NO_CODE = re.compile(r"[a-z]+|\d{4}|\d+(?:st|nd|rd|th)")
_DIGIT = re.compile(r"\d")
_JOINTS = str.maketrans("", "", "-/.")
_PROSE_FROM_WORDS = 20
_PART_OF_NAME = 0.98
_ROWS_AT_ONCE = 10_000
_FIELD_WEIGHT = 0.7
# The most that a field, or prose, may weigh in a record's vector, counted in words that no other record has.
_FIELD_CAP, _PROSE_CAP = 1.5, 0.8


@dataclass(frozen=True)
class Field:
    """A property, the description or the tags. `words` has a row for every record, and `texts` only for some."""

    key: str
    texts: dict[int, str]
    words: Matrix
    is_prose: bool


class Profiles:
    """Only the rows in `census` count towards how rare a word or a value is."""

    def __init__(self, records: Sequence[Record], census: Rows) -> None:
        self.records, self.census = records, census
        self.is_person = np.array([record.kind == "person" for record in records])
        parsed = cache(lambda text, kind: parse(text, is_person=kind == "person"))
        self.names: list[Name] = [parsed(record.name, record.kind) for record in records]
        self.aliases: dict[int, list[Name]] = {
            row: [parsed(alias, record.kind) for alias in aliases[:_MOST_ALIASES]]
            for row, record in enumerate(records)
            # Two libraries may give one citation key to different papers.
            if (aliases := [alias for alias in record.aliases if not alias.startswith("@")])
        }
        self.codes = [codes_in(record.name) for record in records]

        self.vocabulary = vocabulary = terms.Vocabulary()
        of_names = [vocabulary.encode((*n.words, *codes)) for n, codes in zip(self.names, self.codes, strict=True)]
        texts = _texts_by_key(records)
        encoded = _encoded(texts, vocabulary, len(records))
        self.name_words = vocabulary.matrix(of_names)
        self.fields = []
        for key, words in encoded.items():
            words.resize(self.name_words.shape)
            is_prose = key == DESCRIPTION or words.nnz > _PROSE_FROM_WORDS * len(texts[key])
            # The columns that a name was joined from would count it twice.
            if words.multiply(self.name_words).sum() <= _PART_OF_NAME * words.nnz:
                self.fields.append(Field(key, texts[key], words, is_prose))

        self.all_words = terms.ones(sum((field.words for field in self.fields), self.name_words))
        self.holders = terms.holders(self.all_words[census])
        self.rarity = terms.rarity(self.all_words[census])
        self._spelling = terms.spelling(vocabulary.numbers)
        self.name_vectors = self.vectors(self.name_words)

    def vectors(self, words: Matrix) -> Matrix:
        """Unit vectors that forgive typos."""
        return terms.unit(terms.weighted(words, self.rarity) @ self._spelling)

    def whole_vectors(self) -> Matrix:
        """All of a record in one unit vector, so that it does not matter which column a word is in."""
        # A slice at a time, since the steps on the way take several times the memory of the result.
        starts = range(0, len(self.records), _ROWS_AT_ONCE)
        return sparse.vstack([self._whole_vectors(slice(at, at + _ROWS_AT_ONCE)) for at in starts], format="csr")

    def _whole_vectors(self, rows: slice) -> Matrix:
        spelt = terms.weighted(self.name_words[rows], self.rarity)
        prose = spelt * 0
        for field in self.fields:
            words = terms.weighted(field.words[rows], self.rarity * _FIELD_WEIGHT)
            cap = (_PROSE_CAP if field.is_prose else _FIELD_CAP) * float(self.rarity.max())
            shrink: Floats = np.minimum(1, cap / terms.lengths(words))
            if field.is_prose:
                prose = prose + terms.scaled(words, shrink)
            else:
                spelt = spelt + terms.scaled(words, shrink)
        prose.resize((prose.shape[0], self._spelling.shape[1]))
        return terms.unit(spelt @ self._spelling + prose)

    def shares(self, words: Matrix) -> Matrix:
        """Each word's share of the weight of its row."""
        return terms.unit(terms.weighted(words, self.rarity)).power(2)

    def all_names(self, row: int) -> list[Name]:
        return [self.names[row], *self.aliases.get(row, ())]


def codes_in(text: str) -> tuple[str, ...]:
    """Model numbers and the like, without their punctuation: `KX-TG9343` gives `kxtg9343`."""
    if not _DIGIT.search(text):
        return ()
    joined = (chunk.translate(_JOINTS) for chunk in _JOINED.findall(text.lower()))
    return tuple(code for code in joined if len(code) > 3 and not _NO_CODE.fullmatch(code))


def _encoded(texts: dict[str, dict[int, str]], vocabulary: terms.Vocabulary, count: int) -> dict[str, Matrix]:
    """Each distinct run of characters between spaces is parsed once, however many texts hold it."""
    encode = cache(lambda run: vocabulary.encode((*words_of(run), *codes_in(run))))
    return {
        key: vocabulary.matrix([sorted({*chain(*map(encode, held.get(row, "").split()))}) for row in range(count)])
        for key, held in texts.items()
    }


def _texts_by_key(records: Sequence[Record]) -> dict[str, dict[int, str]]:
    texts: dict[str, dict[int, str]] = defaultdict(dict)
    for row, record in enumerate(records):
        for key, value in (*record.properties.items(), (DESCRIPTION, record.description), (TAGS, record.tags)):
            text = value if isinstance(value, str) else ", ".join(_leaves(value))
            if (text := text.strip(" '\"")[:VALUE_CHARACTERS]).lower() not in _BLANKS:
                texts[key.casefold()][row] = _TRIMMINGS.sub("", text)
    texts.pop(OTHER_VALUES, None)
    commonest = Counter({key: len(held) for key, held in texts.items()}).most_common(_MOST_FIELDS)
    return {key: texts[key] for key, _ in commonest}


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None:
        yield str(int(value) if isinstance(value, float) and value.is_integer() else value)
