"""Everything that is measured of a list of pairs."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from khive_desktop.analysis.matching import blocking, terms, variants
from khive_desktop.analysis.matching.comparison import SILENT, Comparison, Levels
from khive_desktop.analysis.matching.context import (
    CoauthorComparison,
    MeaningComparison,
    NeighbourComparison,
    Surroundings,
)
from khive_desktop.analysis.matching.distinction import distinction
from khive_desktop.analysis.matching.fields import Agreement, FieldComparison
from khive_desktop.analysis.matching.inputs import Collection, Flags, Floats, Record, Rows
from khive_desktop.analysis.matching.names import Relation, is_mark, relate
from khive_desktop.analysis.matching.pages import Pages
from khive_desktop.analysis.matching.profiles import TAGS, Profiles
from khive_desktop.analysis.matching.sources import Sources
from khive_desktop.analysis.matching.works import Likeness, Works

_MOST_EXAMPLES = 5000
_CONTRARY = (Relation.SWAPPED, Relation.SIBLING)
_WORTH_ALIGNING = 0.4
_ALIKE_NAMES = 0.8
_SHORT_NAME_WORDS = 3
_PAIRS_A_REPORT = 50_000


class Evidence(NamedTuple):
    """Each array has one item a pair. `levels` has a column for each comparison."""

    left: Rows
    right: Rows
    relation: Levels
    #: How alike the names are, or how much of each is somewhere in the other record.
    name_likeness: Floats
    #: By how much, in nats, the words that the names share exceed what it takes to single out two records.
    distinction: Floats
    likeness: Floats
    levels: Levels
    same_identifier: Flags
    other_identifier: Flags
    same_code: Flags
    other_birth: Flags
    other_year: Flags
    #: Both names are long. A short one may recur year after year, as a column's or an annual report's does.
    are_titles: Flags
    #: Joined by an edge: somebody took them for two.
    are_linked: Flags
    #: Authors of different names, whose shared papers and co-authors say nothing.
    may_be_colleagues: Flags
    #: How firmly they are two works, as a `Disagreement`.
    as_works: Levels
    #: Pages, of which one is a copy of the other.
    are_copies: Flags
    #: Pages with different texts or names, and nothing firm to say that they are about one thing.
    other_page: Flags

    def joined(self, more: "Evidence") -> "Evidence":
        columns: zip[tuple[Any, Any]] = zip(self, more, strict=True)
        return Evidence._make(map(np.concatenate, columns))


class Examiner:
    """The accepted pairs follow the collection's records as rows of their own, two by two."""

    def __init__(self, collection: Collection, census: Rows) -> None:
        self.live = len(collection.records)
        examples = [record for pair in collection.accepted[-_MOST_EXAMPLES:] for record in pair]
        self.records = [*collection.records, *examples]
        self.profiles = profiles = Profiles(self.records, census)
        self.sources = Sources(self.records)
        self.kinds = np.unique([record.kind for record in self.records], return_inverse=True)[1]
        self.surroundings = Surroundings(profiles, self.sources, collection.links)
        self.fields = [FieldComparison(field, profiles) for field in profiles.fields]
        self.comparisons: list[Comparison] = [
            *self.fields,
            variants.CodeComparison(profiles),
            variants.NumberComparison(profiles),
            variants.ColourComparison(profiles),
        ]
        self._codes, self._numbers, self._colours = range(len(self.fields), len(self.comparisons))
        if len(collection.links):
            self.comparisons += [NeighbourComparison(self.surroundings), CoauthorComparison(self.surroundings)]
        #: The comparisons of neighbours and of co-authors.
        self.company = slice(self._colours + 1, len(self.comparisons))
        if collection.vectors is not None:
            self.comparisons.append(MeaningComparison(collection.vectors, len(self.records)))
        #: For each comparison, whether it says something that the names do not.
        self.independent = np.array([not each.echoes_names for each in self.comparisons])
        self._wholes = profiles.whole_vectors()
        self._name_sizes = np.array([len(name.words) for name in profiles.names])
        plain_words = (sum(not is_mark(word) for word in name.words) for name in profiles.names)
        self._is_title = np.fromiter(plain_words, int) > _SHORT_NAME_WORDS
        self._relate = cache(relate)
        self.works = Works(self.records)
        # What was merged away is no copy of anything that is left.
        self._pages = Pages([*collection.records, *[Record("")] * len(examples)])

    def candidates(self) -> Rows:
        named = [(row, name) for row in range(self.live) for name in self.profiles.all_names(row)]
        keyed = [(key, row) for row, name in named for key in blocking.name_keys(name)]
        keyed += [(key, row) for field in self.fields for key, row in field.identifiers() if row < self.live]
        examples = np.arange(self.live, len(self.records), 2)
        found = [
            blocking.nearest(self._wholes, self.sources.first[: self.live]),
            blocking.sharing_a_key(keyed),
            blocking.by_acronym(named),
            blocking.at_random(self.live),
            self._pages.alike,
            self._pages.conflicts,
            blocking.packed(examples, examples + 1),
        ]
        return np.unique(np.concatenate(found))

    def examine(self, pairs: Rows, progress: Callable[[float], object]) -> Evidence:
        left, right = blocking.unpacked(pairs)
        levels = np.empty((len(pairs), len(self.comparisons)), np.int8, order="F")
        for column, comparison in enumerate(self.comparisons):
            progress(0.5 * column / len(self.comparisons))
            levels[:, column] = comparison.levels(left, right)
        same_identifier, other_identifier, other_birth, other_year = np.zeros((4, len(pairs)), bool)
        for field, level in zip(self.fields, levels.T, strict=False):
            same_identifier |= field.is_identifier & (level == Agreement.EQUAL)
            other_identifier |= field.is_identifier & (level == Agreement.DIFFERENT)
            other_year |= field.is_year & (level >= Agreement.FAINTLY)
            other_birth |= field.is_birth & (level != SILENT) & (level > Agreement.ELSEWHERE)
        vectors, covered = self.profiles.name_vectors, self._coverage(left, right)
        likeness = terms.dots(self._wholes, self._wholes, left, right)
        fewest_words = np.minimum(self._name_sizes[left], self._name_sizes[right])
        # Where a name is missing, the rest of the record stands in for it.
        name_likeness = np.where(
            fewest_words, np.maximum(covered, terms.dots(vectors, vectors, left, right)), np.minimum(1, 1.25 * likeness)
        )
        relation = self._relations(left, right, name_likeness, lambda done: progress(0.5 + 0.5 * done))
        # A title with its year or authors run on is the same title, if the other record has them in their columns.
        is_title = self._is_title[left] & self._is_title[right]
        relation[is_title & (covered > 0.999) & np.isin(relation, (Relation.CONTAINED, Relation.SEQUEL))] = (
            Relation.SAME
        )
        self._silence_echoes(levels, left, right, relation, is_title)
        other_identifier &= ~same_identifier
        names_differ = (relation > Relation.CONTAINED) & (name_likeness < _ALIKE_NAMES)
        may_be_one = same_identifier | (name_likeness > _WORTH_ALIGNING) | (likeness > _WORTH_ALIGNING)
        may_be_one &= ~self.profiles.is_person[left]
        known = Likeness(same_identifier, other_identifier, is_title, names_differ)
        are_linked = self.surroundings.are_linked(left, right)
        # Two pages from one template have nearly one text, too, so the names must be related.
        are_copies = np.isin(pairs, self._pages.alike) & (relation <= Relation.SEQUEL) & ~other_identifier
        are_copies |= np.isin(pairs, self._pages.conflicts) & are_linked
        return Evidence(
            left,
            right,
            relation,
            name_likeness,
            distinction(self.profiles, left, right, relation),
            likeness,
            levels,
            same_identifier,
            other_identifier,
            levels[:, self._codes] == variants.SAME_CODE,
            other_birth,
            other_year,
            is_title,
            are_linked,
            self._may_be_colleagues(left, right, relation),
            self.works.disagreements(left, right, known, may_be_one),
            are_copies,
            self._other_page(left, right, relation, levels) & ~same_identifier & ~are_copies,
        )

    def _other_page(self, left: Rows, right: Rows, relation: Levels, levels: Levels) -> Flags:
        """One name outweighs different texts only if it is a person's, or goes with a value that only they have."""
        has_page = self._pages.has_page
        # Even where a page is empty, somebody gave it a name of its own.
        differ: Flags = has_page[left] & has_page[right] & (relation >= Relation.CONTAINED)
        differ |= self._pages.differ(left, right)
        named = np.flatnonzero(differ & (relation == Relation.SAME))
        if not len(named):
            return differ
        is_borne_out = self.profiles.is_person[left[named]] & self.profiles.is_person[right[named]]
        for column, field in enumerate(self.profiles.fields):
            holders = Counter(field.texts.values())
            is_rare = np.array([holders[field.texts.get(row, "")] == 2 for row in left[named].tolist()])
            is_borne_out |= is_rare & (levels[named, column] == Agreement.EQUAL) & (field.key != TAGS)
        differ[named[is_borne_out]] = False
        return differ

    def _silence_echoes(self, levels: Levels, left: Rows, right: Rows, relation: Levels, is_title: Flags) -> None:
        """What the names or the model numbers have said is not counted again."""
        by_name = relation <= Relation.ACRONYM
        levels[by_name | (levels[:, self._codes] != SILENT), self._numbers] = SILENT
        levels[by_name, self._colours] = SILENT
        levels[(relation == Relation.SAME) & ~is_title, self._codes] = SILENT
        if isinstance(self.comparisons[-1], MeaningComparison):
            # Without a description, a vector is only the name again.
            described = np.array([bool(record.description) for record in self.records])
            levels[by_name & ~(described[left] & described[right]), -1] = SILENT

    def _may_be_colleagues(self, left: Rows, right: Rows, relation: Levels) -> Flags:
        papers = self.surroundings.papers
        is_author = np.diff(papers.indptr) > 0
        found: Flags = is_author[left] & is_author[right] & (relation >= Relation.SEQUEL)
        # A name may be given with and without its "Jr.", but not on one paper.
        juniors = found & (relation == Relation.SEQUEL)
        found[juniors] = terms.dots(papers, papers, left[juniors], right[juniors]) > 0
        return found

    def _relations(self, left: Rows, right: Rows, likeness: Floats, progress: Callable[[float], object]) -> Levels:
        profiles, names = self.profiles, self.profiles.names
        has_alias = np.zeros(len(names), bool)
        has_alias[list(profiles.aliases)] = True
        fewer, more = np.sort([self._name_sizes[left], self._name_sizes[right]], axis=0)
        # Short names can be related with few letters in common: by initials, an acronym or a typo in a lone word.
        may_abbreviate = (fewer == 1) | ((fewer == 2) & (more > 2))
        floor = np.select([may_abbreviate, fewer <= _SHORT_NAME_WORDS], [0, _WORTH_ALIGNING / 2], _WORTH_ALIGNING)
        wanted = np.flatnonzero(likeness >= floor)
        relation = np.full(len(left), Relation.UNRELATED, np.int8)
        for start in range(0, len(wanted), _PAIRS_A_REPORT):
            progress(start / len(wanted))
            batch = wanted[start : start + _PAIRS_A_REPORT]
            pairs = zip(left[batch].tolist(), right[batch].tolist(), strict=True)
            relation[batch] = [relate(names[a], names[b]) for a, b in pairs]
        for at in np.flatnonzero(has_alias[left] | has_alias[right]):
            ours, theirs = profiles.all_names(left[at]), profiles.all_names(right[at])
            closest = min(self._relate(one, other) for one in ours for other in theirs)
            # Unless it is the very name, an alias must not hide that the names say Mary and Mark, or 3 and 4.
            if closest == Relation.SAME or (
                closest in (Relation.INITIALS, Relation.ACRONYM) and relation[at] not in _CONTRARY
            ):
                relation[at] = closest
        return relation

    def _coverage(self, left: Rows, right: Rows) -> Floats:
        """How much of each name, at least, is somewhere in the other record."""
        profiles = self.profiles
        shares = profiles.shares(profiles.name_words)
        words = terms.ones(sum((field.words for field in profiles.fields if not field.is_prose), profiles.name_words))
        return np.minimum(terms.dots(shares, words, left, right), terms.dots(words, shares, left, right))
