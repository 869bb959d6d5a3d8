"""A pair's log odds before its fields are weighed: what its names say, and the circumstances that it is found in."""

from itertools import permutations

import numpy as np
from scipy.special import logit

from khive_desktop.analysis.matching.comparison import Levels
from khive_desktop.analysis.matching.evidence import Evidence, Examiner
from khive_desktop.analysis.matching.inputs import Flags, Floats, Rows
from khive_desktop.analysis.matching.names import Relation, is_number

NEARLY_THE_SAME = 0.95
# The lowest odds that names can give: when they have nothing in common, and when they have a little.
_UNLIKE_NAMES = (-9.0, -7.0)
_OTHER_KIND, _LINKED, _RECURRING, _NAMESAKE, _IN_A_CLEAN_SOURCE = -3.0, -3.0, -3.0, -6.0, -6.0
# What a pair gains or loses by its lead in likeness over the best rival.
_LEADS, _STANDINGS = (-0.2, -0.05, 0, 0.05, 0.15, 0.3), (-2.5, -1, 0, 0.7, 1.5, 2)
# Weights that show that something else is known of a pair, and that it bears the pair out.
_CHECKED, _BORNE_OUT = 0.35, 1.4
# Added under each share, so that a handful of pairs proves nothing.
_HANDFUL = 30
_LOOSE_FOR_EACH_CLOSE = 2
_ASSIGNMENT_ROUNDS = 3


def numbered(*columns: Rows | Levels | Flags) -> Rows:
    """The same number for pairs that agree in every column."""
    combined = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        combined = combined * (int(column.max()) + 1) + column
    return np.unique(combined, return_inverse=True)[1]


def name_odds(evidence: Evidence, are_people: Flags) -> Floats:
    relation, likeness = evidence.relation, evidence.name_likeness
    loosely = 11 * likeness - 12
    by_relation: dict[Relation, Floats | float] = {
        Relation.SAME: 2.0,
        Relation.TYPO: 0.5,
        Relation.INITIALS: np.where(are_people, 1.5, -1.5),
        Relation.ACRONYM: 0.7,
        Relation.CONTAINED: loosely + 1.5,
        Relation.SEQUEL: -4.0,
        Relation.SWAPPED: loosely - 2,
    }
    odds = np.select([relation == each for each in by_relation], list(by_relation.values()), loosely)
    distinction = np.clip(evidence.distinction, -4, 6)
    odds += np.where(distinction < 0, distinction, distinction / 2)
    floored: Floats = np.maximum(np.interp(likeness, (0, 0.3), _UNLIKE_NAMES), odds)
    return floored


class Priors:
    """Each array has one item a pair. A setting is a pair of kinds from a pair of sources."""

    def __init__(self, examiner: Examiner, evidence: Evidence) -> None:
        self._examiner, self._evidence = examiner, evidence
        left, right, kinds, first = evidence.left, evidence.right, examiner.kinds, examiner.sources.first
        self.accepted = left >= examiner.live
        self.across = examiner.sources.are_across(left, right)
        self.are_people = examiner.profiles.is_person[left] & examiner.profiles.is_person[right]
        self.siblings = (evidence.relation == Relation.SIBLING) & ~evidence.same_identifier
        # People and papers agree in different ways, so each pair of kinds has weights of its own.
        self.population = numbered(np.minimum(kinds[left], kinds[right]), np.maximum(kinds[left], kinds[right]))
        sources = np.minimum(first[left], first[right]), np.maximum(first[left], first[right])
        self.setting = numbered(self.population, *sources, self.across)
        #: Picked out by a name or an identifier, whatever their other fields say.
        self.close = (evidence.relation <= Relation.ACRONYM) | (evidence.name_likeness > NEARLY_THE_SAME)
        self.close |= evidence.same_code | evidence.same_identifier
        #: One name in words. In a short name with numbers, punctuation may be what tells issue 2/3 from issue 23.
        has_number = np.array([any(map(is_number, name.words)) for name in examiner.profiles.names])
        self.one_name = (evidence.relation == Relation.SAME) & (evidence.are_titles | ~has_number[left])
        self.assigned = self._assigned()
        self.among_namesakes = np.zeros(len(left), bool)
        self._leads = self._leads_among(self.across)
        self._sizes = self._records_in(np.ones(len(left), bool))
        self.start = name_odds(evidence, self.are_people)
        self.start += _OTHER_KIND * (kinds[left] != kinds[right]) + _LINKED * evidence.are_linked
        self.start += _RECURRING * (~evidence.are_titles & (evidence.other_year | self._in_a_series()))

    def _in_a_series(self) -> Flags:
        """Pairs in one source whose names mostly come back in other years. A series may appear twice in a year, too."""
        evidence, count = self._evidence, len(self._examiner.records)
        namesakes = (evidence.relation == Relation.SAME) & ~self.across
        ends = np.concatenate([evidence.left[namesakes], evidence.right[namesakes]])
        in_other_years = np.bincount(ends, np.tile(evidence.other_year[namesakes], 2), count)
        recurs = 2 * in_other_years > np.bincount(ends, minlength=count)
        in_series: Flags = namesakes & recurs[evidence.left] & recurs[evidence.right]
        return in_series

    def discount_namesakes(self, weights: Floats) -> None:
        """A dictionary has many things of one name. It shows: what else is known of such pairs mostly disagrees."""
        evidence, numbers = self._evidence, dict[str, int]()
        weights = weights[:, self._examiner.independent]
        written = np.array([numbers.setdefault(record.name, len(numbers)) for record in self._examiner.records])
        checked = (written[evidence.left] == written[evidence.right]) & (np.abs(weights).max(axis=1) > _CHECKED)
        belied = checked & (weights.max(axis=1) <= _BORNE_OUT) & ~self.accepted
        share = np.bincount(self.setting, belied) / (np.bincount(self.setting, checked | self.accepted) + _HANDFUL)
        by_name = ~self.across & (evidence.relation <= Relation.CONTAINED)
        degree = np.interp(share, (0.45, 0.65), (0, 1))[self.setting] * by_name
        self.start += _NAMESAKE * degree
        self.among_namesakes = degree > 0.2

    def in_a_clean_source(self, clean: int) -> Flags:
        bits = self._examiner.sources.bits
        return (bits[self._evidence.left] & bits[self._evidence.right] & clean).astype(bool)

    def odds(self, chance: Floats, clean: int) -> Floats:
        """Given the chances found so far, and the bits of the sources that hold no duplicates of their own."""
        evidence, bits = self._evidence, self._examiner.sources.bits
        # A record has at most one counterpart in a clean source, so there it matters how a pair stands among rivals.
        contested = self.across & (np.array([bits[evidence.right], bits[evidence.left]]) & clean > 0)
        standing = (np.interp(self._leads, _LEADS, _STANDINGS) * contested).sum(axis=0)
        # The more two clean sources overlap, the likelier it is that a record's best candidate is its counterpart.
        overlap = np.clip(2 * logit(self._overlap(chance)) + 2, 0, 5) * (self.assigned & contested.all(axis=0))
        # The more records have a closely named duplicate, the likelier it is that loose likenesses are duplicates too.
        prevalence = self._records_in(self.close & (chance > 0.5)) / (self._sizes + _HANDFUL)
        crowding = np.interp(prevalence, (0.1, 0.6), (0, 3))[self.setting] * (~self.across & ~self.close)
        at_home = np.where(self.in_a_clean_source(clean), _IN_A_CLEAN_SOURCE, crowding)
        odds: Floats = self.start + standing + overlap + at_home
        return odds

    def restraint(self, odds: Floats, chance: Floats) -> Floats:
        """Duplicates in one source often have closely related names. If few do, its loose likenesses are families."""
        anchored, loose = self.close & (chance > 0.5) | self.accepted, ~self.close & ~self.across & ~self.siblings
        allowed = (1 + _LOOSE_FOR_EACH_CLOSE) * (2 + self._records_in(anchored))
        lowered = np.zeros(len(allowed))
        while (excess := self._records_in(anchored | (loose & (odds > lowered[self.setting]))) > allowed).any():
            lowered += 0.5 * excess
        return np.where(loose, lowered[self.setting], 0)

    def _records_in(self, pairs: Flags) -> Rows:
        """For each setting, how many records these pairs touch."""
        setting = self.setting[pairs] << 32
        touched = np.concatenate([setting | self._evidence.left[pairs], setting | self._evidence.right[pairs]])
        return np.bincount(np.unique(touched) >> 32, minlength=self.setting.max() + 1)

    def _overlap(self, chance: Floats) -> Floats:
        """The share of a pair's smaller source that has a counterpart in the other."""
        first = self._examiner.sources.first
        sizes = np.bincount(first)[first]
        matched = np.bincount(self.setting, chance * self.assigned)[self.setting]
        share: Floats = matched / np.minimum(sizes[self._evidence.left], sizes[self._evidence.right])
        return np.clip(share, 0.01, 0.99)

    def _assigned(self) -> Flags:
        """The pairs across sources that are each other's likest, and then the likest among the records left over."""
        evidence, sources = self._evidence, self._examiner.sources
        assigned = np.zeros(len(self.across), bool)
        ends = [a * sources.count + sources.first[b] for a, b in permutations((evidence.left, evidence.right))]
        for _ in range(_ASSIGNMENT_ROUNDS):
            taken = np.concatenate([each[assigned] for each in ends])
            free = self.across & ~self.siblings & ~np.isin(ends[0], taken) & ~np.isin(ends[1], taken)
            assigned |= free & (self._leads_among(free).min(axis=0) > 0)
        return assigned

    def _leads_among(self, pairs: Flags) -> Floats:
        """Two rows: as the left record sees it, and as the right one does."""
        left, right, likeness = self._evidence.left[pairs], self._evidence.right[pairs], self._evidence.likeness[pairs]
        leads = np.zeros((2, len(pairs)), np.float32)
        both_ways = np.concatenate([left, right]), np.concatenate([right, left]), np.tile(likeness, 2)
        leads[:, pairs] = self._examiner.sources.lead(*both_ways).reshape(2, -1)
        return leads
