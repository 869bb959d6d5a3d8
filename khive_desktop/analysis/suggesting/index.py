"""What is known of all the subjects as targets: their words, and how they are linked. A target is a column."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

from khive_desktop.analysis.suggesting.inputs import Subject
from khive_desktop.analysis.suggesting.reading import PLAIN, Phrases, Reading, Terms, phrase_of, read, terms_of
from khive_desktop.analysis.suggesting.sparse import Floats, cells, counted_rows, largest, scaled, unit_rows

#: Columns that are kept free, for the entities that are made before all is learnt again.
SPARE_COLUMNS = 200
# A term or a neighbour that more subjects share tells little, and would make the work grow as their square.
_MOST_SHARERS = 300
_TERMS_KEPT = 100
_NAME_REPEATS = 3
_MOST_NAMESAKES = 8
OWN_NAME, OTHER_NAME = 2.0, 1.0


class Lexicon:
    """The part that does not depend on which links there are."""

    def __init__(self, subjects: Sequence[Subject]) -> None:
        self.width = len(subjects) + SPARE_COLUMNS
        self.seqs: list[int] = []
        self.column_of: dict[int, int] = {}
        self.names: dict[int, Sequence[str]] = {}
        self.phrases = Phrases()
        self.terms = Terms()
        #: By phrase, then by column: `OWN_NAME` or `OTHER_NAME`.
        self.named: dict[int, dict[int, float]] = {}
        self.folders = np.full(self.width, -1)
        self.is_placeholder = np.zeros(self.width, bool)
        #: Of those that are no pages.
        self.kinds = np.full(self.width, "", object)
        self.is_gone = np.zeros(self.width, bool)
        self._folder_numbers: dict[str, int] = {}
        self._phrases_naming: dict[int, list[int]] = {}
        for subject in subjects:
            self.name(subject)
        for subject in subjects:
            for start, end, target in subject.anchors:
                if target in self.column_of:
                    self.phrases.add(subject.text[start:end])

    def name(self, subject: Subject) -> None:
        """Gives it a column if it has none, and makes its present names the ones that stand for it."""
        column = self.column_of.setdefault(subject.seq, len(self.seqs))
        if column == len(self.seqs):
            self.seqs.append(subject.seq)
        self.folders[column] = self._folder_numbers.setdefault(subject.folder, len(self._folder_numbers))
        self.is_placeholder[column] = subject.is_placeholder
        self.kinds[column] = "" if subject.is_page else subject.kind
        self.is_gone[column] = False
        self.names[subject.seq] = subject.names
        for phrase in self._phrases_naming.pop(column, ()):
            self.named[phrase].pop(column, None)
        for place, name in enumerate(subject.names):
            if (number := self.phrases.add(name)) is not None:
                self.named.setdefault(number, {}).setdefault(column, OTHER_NAME if place else OWN_NAME)
                self._phrases_naming.setdefault(column, []).append(number)

    def retire(self, seq: int) -> None:
        if seq in self.column_of:
            self.is_gone[self.column_of[seq]] = True

    def has_room_for(self, seqs: Iterable[int]) -> bool:
        return len(self.seqs) + sum(seq not in self.column_of for seq in seqs) <= self.width

    def folder_number(self, folder: str) -> int:
        return self._folder_numbers.get(folder, -2) if folder else -2

    def read(self, subject: Subject) -> Reading:
        return read(subject, self.phrases, self.terms)

    def columns(self, rows: Iterable[Iterable[int]]) -> csr_array:
        column_of = self.column_of
        return counted_rows([[column_of[seq] for seq in row if seq in column_of] for row in rows], self.width)

    def by_column(self, matrix: csr_array) -> csr_array:
        """A matrix with a row for each subject, given empty rows for the spare columns."""
        starts = np.pad(matrix.indptr, (0, self.width - matrix.shape[0]), mode="edge")
        return csr_array((matrix.data, matrix.indices, starts), shape=(self.width, matrix.shape[1]))


class Wording:
    """TF-IDF over the subjects' texts and names."""

    def __init__(self, lexicon: Lexicon, readings: Sequence[Reading]) -> None:
        lexicon.terms.is_closed = True
        self.spellings = ["", *lexicon.terms]
        counts = self._counts(readings)
        holders = np.bincount(counts.indices, minlength=len(self.spellings))
        self.rarity: Floats = np.log((len(readings) + 2) / (holders + 0.5)).astype(np.float32)
        self.rarity[0] = 0
        self._is_telling = (holders <= _MOST_SHARERS).astype(np.float32)
        self.vectors = lexicon.by_column(self._weighed(counts))
        self.by_term = csr_array(self.vectors.T)
        titles = [{lexicon.terms[term] for term in terms_of([*phrase_of(r.subject.names[0])])} for r in readings]
        names = scaled(counted_rows(list(map(list, titles)), len(self.spellings)), columns=self.rarity)
        names = scaled(names, rows=1 / np.maximum(names.sum(axis=1), 1e-6), columns=self._is_telling)
        #: The share that each term has in each target's name.
        self.names_by_term = csr_array(lexicon.by_column(names).T)

    def _counts(self, readings: Sequence[Reading]) -> csr_array:
        rows = [np.concatenate([each.terms, *[each.name_terms] * _NAME_REPEATS]) for each in readings]
        return counted_rows(rows, len(self.spellings))

    def _weighed(self, counts: csr_array) -> csr_array:
        counts.data = 1 + np.log(counts.data)
        return scaled(unit_rows(largest(scaled(counts, columns=self.rarity), _TERMS_KEPT)), columns=self._is_telling)

    def vectors_of(self, readings: Sequence[Reading]) -> csr_array:
        return self._weighed(self._counts(readings))

    def terms_in(self, readings: Sequence[Reading]) -> csr_array:
        """Those outside the links that stand."""
        rows = [each.terms[~np.isin(each.term_links, list(each.subject.links))] for each in readings]
        return counted_rows(rows, len(self.spellings)).sign()


class Habits:
    """How the subjects are linked, and which words are made links. `readings` are in the order of the columns."""

    def __init__(self, lexicon: Lexicon, readings: Sequence[Reading]) -> None:
        self.links = lexicon.by_column(lexicon.columns(each.subject.links for each in readings))
        self.backlinks = csr_array(self.links.T)
        ties = lexicon.by_column(lexicon.columns(each.subject.ties for each in readings))
        self.neighbours = csr_array((self.links + self.backlinks + ties).sign())
        self.in_degree: Floats = self.backlinks.sum(axis=1).astype(np.float32)
        self.out_degree: Floats = self.links.sum(axis=1)
        self.degree: Floats = self.neighbours.sum(axis=1).astype(np.float32)
        self.phrase_count = len(lexicon.phrases.numbers)
        said = counted_rows([each.mentions["phrase"] for each in readings], self.phrase_count).sign()
        #: For each phrase, the number of subjects that have it, as a link or not.
        self.sayers: Floats = said.sum(axis=0)
        #: By phrase and target: how many subjects make the one a link to the other.
        self.anchored = self._anchored(lexicon, readings)
        #: Likewise, how many have the phrase and link to the target by any words.
        self.said_and_linked = csr_array(lexicon.by_column(said).T @ self.links)
        self.said_and_linked.sort_indices()

    def _anchored(self, lexicon: Lexicon, readings: Sequence[Reading]) -> csr_array:
        targets: list[list[int]] = [[] for _ in range(self.phrase_count)]
        for each in readings:
            whole = each.mentions[(each.mentions["link"] != PLAIN) & ~each.mentions["is_part"]]
            for phrase, target in set(zip(whole["phrase"].tolist(), whole["link"].tolist(), strict=True)):
                if target in each.subject.links:
                    targets[phrase].append(target)
        return lexicon.columns(targets)

    def meanings(self, lexicon: Lexicon, phrase: int) -> list[tuple[int, float, float]]:
        """The targets that a phrase may stand for, each with the sort of name that it is and its uses as a link."""
        named = lexicon.named.get(phrase, {})
        named = named if len(named) <= _MOST_NAMESAKES else {}
        row = slice(*self.anchored.indptr[phrase : phrase + 2]) if phrase < self.phrase_count else slice(0)
        uses = dict(zip(self.anchored.indices[row].tolist(), self.anchored.data[row].tolist(), strict=True))
        usual = sorted(uses, key=uses.__getitem__, reverse=True)[:_MOST_NAMESAKES]
        return [(column, named.get(column, 0.0), uses.get(column, 0.0)) for column in sorted({*named, *usual})]

    def of_phrases(self, phrases: np.ndarray, targets: np.ndarray) -> tuple[Floats, Floats]:
        """`sayers` and `said_and_linked`, which are 0 for a phrase that is newer than they."""
        is_known = phrases < self.phrase_count
        sayers, linkers = np.zeros((2, len(phrases)), np.float32)
        sayers[is_known] = self.sayers[phrases[is_known]]
        linkers[is_known] = cells(self.said_and_linked, phrases[is_known], targets[is_known])
        return sayers, linkers


def rare(degree: Floats) -> Floats:
    """The weight of a shared neighbour, after Adamic and Adar."""
    return np.where(degree <= _MOST_SHARERS, 1 / np.log(2 + degree), 0).astype(np.float32)
