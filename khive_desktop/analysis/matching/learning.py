"""Learns, without labels, what each kind of agreement is worth, and gives each pair its odds of being one thing.

A pair's log odds are what its names suggest, plus a shift learnt for pairs like it, plus the Fellegi-Sunter weights of
its other comparisons. The shifts are the cut that is learnt from the data.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, logit

from khive_desktop.analysis.matching.comparison import SILENT, Comparison, Levels
from khive_desktop.analysis.matching.evidence import Evidence, Examiner
from khive_desktop.analysis.matching.grouping import components
from khive_desktop.analysis.matching.inputs import Flags, Floats, Rows
from khive_desktop.analysis.matching.names import Relation

_ROUNDS = 6
_UNLIKE_NAMES = (-9.0, -7.0)
_LOOSE_FOR_EACH_CLOSE = 2
# How many pairs' worth of belief the expected shares have, among duplicates and among the others.
_BELIEF_IN_DUPLICATES, _BELIEF_IN_OTHERS = 20, 100
_VERDICT_WEIGHT = 3
_SHIFTS = np.arange(-8, 4.01, 0.25)
_SHIFT_SPREAD = 1.2
# Without labels, the data may move the cut only so far.
_SHIFTS_ACROSS, _SHIFTS_WITHIN = (-3.0, 4.0), (-8.0, 1.5)
_SHIFTS_OF_ONE_NAME, _SHIFTS_AMONG_NAMESAKES = (-1.0, 1.5), (-8.0, 0.0)
_SAMPLED = 2000
_SATURATION = 10.0
_CLEAN_SOURCE_PENALTY = 4.0
_OTHER_KIND_PENALTY = 3.0
_RELATED_PENALTY = 3.0
_NAMESAKE_PENALTY, _FEW_NAMESAKES = 5.0, 30
_CHECKED, _BORNE_OUT = 0.35, 1.4
_OVERWHELMING = 7.0


class Judgement(NamedTuple):
    """`weights` has a row for each pair and a column for each comparison."""

    odds: Floats
    weights: Floats
    #: Look-alikes, which no group may hold both of.
    vetoed: Flags
    #: The bits of the sources that hold next to no duplicates of their own.
    clean: int


def name_odds(evidence: Evidence, are_people: Flags) -> Floats:
    """What the names alone suggest, before anything is learnt."""
    relation, likeness = evidence.relation, evidence.name_likeness
    loosely = 11 * likeness - 12
    by_relation = {
        Relation.SAME: 2.0,
        Relation.TYPO: 0.5,
        Relation.INITIALS: np.where(are_people, 1.5, -1.5),
        Relation.ACRONYM: 0.7,
        Relation.CONTAINED: loosely + 1.5,
        Relation.SEQUEL: -4.0,
        Relation.SWAPPED: loosely - 2,
    }
    odds: Floats = np.select([relation == each for each in by_relation], list(by_relation.values()), loosely)
    distinction = np.clip(evidence.distinction, -4, 6)
    return np.maximum(
        np.interp(likeness, (0, 0.3), _UNLIKE_NAMES), odds + np.where(distinction < 0, distinction, distinction / 2)
    )


def judge(examiner: Examiner, evidence: Evidence, rejected: Flags) -> Judgement:
    return _Learner(examiner, evidence, rejected).run()


class _Learner:
    def __init__(self, examiner: Examiner, evidence: Evidence, rejected: Flags) -> None:
        self._examiner, self._evidence, self._rejected = examiner, evidence, rejected
        left, right = evidence.left, evidence.right
        sources, kinds = examiner.sources, examiner.kinds
        self._accepted = left >= examiner.live
        self._across = sources.are_across(left, right)
        self._are_people = examiner.profiles.is_person[left] & examiner.profiles.is_person[right]
        # People and papers agree in different ways, so each pair of kinds has weights of its own.
        self._population = _numbered(np.minimum(kinds[left], kinds[right]), np.maximum(kinds[left], kinds[right]))
        first = sources.first
        self._origin = _numbered(np.minimum(first[left], first[right]), np.maximum(first[left], first[right]))
        self._start = name_odds(evidence, self._are_people)
        self._start -= _OTHER_KIND_PENALTY * (kinds[left] != kinds[right]) + _RELATED_PENALTY * evidence.are_related
        self._siblings = (evidence.relation == Relation.SIBLING) & ~evidence.same_identifier
        self._close = (evidence.relation <= Relation.ACRONYM) | (evidence.name_likeness > 0.95)
        self._close |= evidence.same_code | evidence.same_identifier | self._accepted
        self._leads = self._leads_across(self._across)
        self._closest = self._assigned()
        self._weights = np.zeros(evidence.levels.shape, np.float32, order="F")
        self._clean = 0

    def run(self) -> Judgement:
        evidence, sources = self._evidence, self._examiner.sources
        self._weigh(None, None)
        self._namesakes = self._namesake_penalty()
        self._start -= self._namesakes
        chance = self._chance(self._start + self._support())
        for round_ in range(_ROUNDS):
            if round_ == 1:
                self._clean = sources.clean_ones(evidence.left, evidence.right, chance)
            # Duplicates are described only once the shifts have had a chance to find that there are none.
            self._weigh(self._alike(chance) if round_ else None, self._unlike(chance))
            prior, support = self._prior(chance), self._support()
            odds = prior + self._shifts(prior, support) + support
            odds -= self._restraint(odds)
            chance = self._chance(odds)
        vetoed = self._vetoed(odds)
        return Judgement(np.where(vetoed | self._rejected, -30.0, odds), self._weights, vetoed, self._clean)

    def _chance(self, odds: Floats) -> Floats:
        return np.where(self._accepted, 1.0, np.where(self._rejected | self._siblings, 0.0, expit(odds)))

    def _alike(self, chance: Floats) -> Floats:
        """How far each pair is an example of duplicates.

        Only pairs picked out by their names count, or a family of products would pass for one product. A large group
        counts by its members and not by its pairs, or one recurring title would teach that years do not matter.
        """
        left, right, count = self._evidence.left, self._evidence.right, len(self._examiner.records)
        chance = chance * (self._close | self._closest)
        partners = np.bincount(left, chance, count) + np.bincount(right, chance, count)
        return chance / np.maximum(1, np.maximum(partners[left], partners[right]))

    def _unlike(self, chance: Floats) -> Floats:
        """How far each pair is an example of different things. One that likely pairs connect may be a missed one."""
        left, right, likely = self._evidence.left, self._evidence.right, chance > 0.8
        component = components(left[likely], right[likely], len(self._examiner.records))
        return (1 - chance) * (self._rejected | self._across | (component[left] != component[right]))

    def _namesake_penalty(self) -> Floats:
        """A dictionary has many things of one name. It shows: what else is known of such pairs mostly disagrees."""
        evidence = self._evidence
        written = np.unique([hash(record.name) for record in self._examiner.records], return_inverse=True)[1]
        namesakes = written[evidence.left] == written[evidence.right]
        borne_out = (self._weights.max(axis=1) > _BORNE_OUT) | self._accepted
        checked = namesakes & ((np.abs(self._weights).max(axis=1) > _CHECKED) | self._accepted)
        cell = _numbered(self._population, self._origin)
        share = np.bincount(cell, checked & ~borne_out) / (np.bincount(cell, checked) + _FEW_NAMESAKES)
        related = ~self._across & (evidence.relation <= Relation.CONTAINED)
        penalty: Floats = np.interp(share, (0.5, 0.75), (0, _NAMESAKE_PENALTY))[cell] * related
        return penalty

    def _restraint(self, odds: Floats) -> Floats:
        """Duplicates in one source often have closely related names. If few do, its loose likenesses are families."""
        cell = _numbered(self._population, self._origin)
        allowed = _LOOSE_FOR_EACH_CLOSE * (1 + np.bincount(cell, self._chance(odds) * self._close))
        loose = np.flatnonzero(~self._close & ~self._across & ~self._siblings & (odds > -2))
        lowered = np.zeros(len(allowed))
        while (excess := np.bincount(cell[loose], odds[loose] > lowered[cell[loose]], len(allowed)) > allowed).any():
            lowered += 0.5 * excess
        return np.where(self._close | self._across, 0, lowered[cell])

    def _assigned(self) -> Flags:
        """The pairs across sources that are each other's likest, and then the likest among the records left over."""
        evidence, sources = self._evidence, self._examiner.sources
        assigned = np.zeros(len(self._across), bool)
        ends = [a * sources.count + sources.first[b] for a, b in permutations((evidence.left, evidence.right))]
        for _ in range(3):
            taken = np.concatenate([each[assigned] for each in ends])
            free = self._across & ~self._siblings & ~np.isin(ends[0], taken) & ~np.isin(ends[1], taken)
            assigned |= free & (self._leads_across(free).min(axis=0) > 0)
        return assigned

    def _vetoed(self, odds: Floats) -> Flags:
        evidence = self._evidence
        agreeing = np.maximum(self._weights[:, : len(self._examiner.fields)], 0).sum(axis=1)
        unproven = (agreeing < _OVERWHELMING) & ~evidence.same_identifier
        other_person = self._are_people & (evidence.relation >= Relation.SWAPPED) & (odds < 0)
        siblings = self._siblings & (unproven | ~self._are_people)
        # A preprint and its article have two DOIs and one title, so the same name is left to the odds.
        other_work = evidence.other_identifier & (evidence.relation > Relation.TYPO)
        return siblings | other_work | (unproven & (evidence.other_birth | other_person))

    def _weigh(self, duplicates: Floats | None, others: Floats | None) -> None:
        """Each of the two says how far each pair counts as an example of its class."""
        evidence = self._evidence
        emphasis = np.where(self._accepted | self._rejected, _VERDICT_WEIGHT, 1)
        for column, comparison in enumerate(self._examiner.comparisons):
            spoken = np.flatnonzero(evidence.levels[:, column] != SILENT)
            levels, population = evidence.levels[spoken, column], self._population[spoken]
            same, different = (
                np.zeros(len(spoken)) if each is None else each[spoken] * emphasis[spoken]
                for each in (duplicates if comparison.is_learnt else None, others)
            )
            weights = _level_weights(comparison, levels, population, same, different)
            if (commonness := comparison.commonness(evidence.left[spoken], levels)) is not None:
                weights = _adjusted_for_frequency(weights, commonness, population)
            self._weights[spoken, column] = weights

    def _support(self) -> Floats:
        """Fields are not independent: the more of them point one way, the less each adds."""
        total: Floats = np.zeros(len(self._start))
        for sign in (1, -1):
            total += sign * _SATURATION * np.log1p(np.maximum(sign * self._weights, 0).sum(axis=1) / _SATURATION)
        return total + 4 * self._evidence.same_identifier

    def _leads_across(self, across: Flags) -> Floats:
        evidence = self._evidence
        left, right, likeness = evidence.left[across], evidence.right[across], evidence.likeness[across]
        leads = np.zeros((2, len(across)), np.float32)
        both_ways = np.concatenate([left, right]), np.concatenate([right, left]), np.tile(likeness, 2)
        leads[:, across] = self._examiner.sources.lead(*both_ways).reshape(2, -1)
        return leads

    def _prior(self, chance: Floats) -> Floats:
        """A record has at most one counterpart in a clean source, so there it matters how a pair stands among rivals."""
        evidence, bits = self._evidence, self._examiner.sources.bits
        ours, theirs = bits[evidence.left] & self._clean, bits[evidence.right] & self._clean
        contested = self._across & np.array([theirs > 0, ours > 0])
        standing = np.interp(self._leads, (-0.2, -0.05, 0, 0.05, 0.15, 0.3), (-2.5, -1, 0, 0.7, 1.5, 2)) * contested
        overlap = np.clip(2 * logit(self._overlap(chance)) + 2, 0, 5) * (self._closest & contested.all(axis=0))
        prior: Floats = self._start + standing.sum(axis=0) + overlap - _CLEAN_SOURCE_PENALTY * (ours & theirs > 0)
        return prior

    def _overlap(self, chance: Floats) -> Floats:
        """For each pair, the share of its smaller source that has a counterpart in the other."""
        first = self._examiner.sources.first
        sizes = np.bincount(first)[first]
        matched = np.bincount(self._origin, chance * self._closest)[self._origin]
        return np.clip(matched / np.minimum(sizes[self._evidence.left], sizes[self._evidence.right]), 0.01, 0.99)

    def _shifts(self, prior: Floats, support: Floats) -> Floats:
        """For each cell of like pairs, the shift under which their other comparisons are likeliest.

        Where namesakes have nothing else in common it is far below zero; where there is nothing else to go by, zero.
        """
        evidence = self._evidence
        loose = np.where(self._close, 4, 5 + (evidence.name_likeness < 0.6))
        band = np.where(evidence.relation <= Relation.ACRONYM, evidence.relation, loose)
        cell = _numbered(self._population, self._origin, band, self._closest, self._across)
        usable = np.flatnonzero(~self._siblings)
        usable = usable[np.argsort(cell[usable], kind="stable")]
        shifts = np.zeros(len(prior))
        for members in np.split(usable, np.flatnonzero(np.diff(cell[usable])) + 1) if len(usable) else ():
            judged = self._accepted[members] | self._rejected[members]
            step = 1 + len(members) // _SAMPLED
            sample, verdicts = members[~judged][::step], members[judged]
            shifted = prior[sample] + _SHIFTS[:, None]
            fit = step * (np.logaddexp(0, shifted + support[sample]) - np.logaddexp(0, shifted)).sum(axis=1)
            said = np.where(self._accepted[verdicts], 1, -1)
            fit += _VERDICT_WEIGHT * log_expit(said * (prior[verdicts] + _SHIFTS[:, None])).sum(axis=1)
            fit -= (_SHIFTS / _SHIFT_SPREAD) ** 2 / 2
            lowest, highest = self._bounds(members[0])
            # Each of the user's verdicts loosens the bound on its side.
            lowest, highest = lowest - (said < 0).sum(), highest + (said > 0).sum() / 2
            shifts[members] = np.clip(_SHIFTS[np.argmax(fit)], lowest, highest)
        return shifts

    def _bounds(self, pair: int) -> tuple[float, float]:
        if self._across[pair]:
            return _SHIFTS_ACROSS
        bits = self._examiner.sources.bits
        if (
            self._namesakes[pair] > 1
            or bits[self._evidence.left[pair]] & bits[self._evidence.right[pair]] & self._clean
        ):
            return _SHIFTS_AMONG_NAMESAKES
        return _SHIFTS_OF_ONE_NAME if self._evidence.relation[pair] == Relation.SAME else _SHIFTS_WITHIN


def _numbered(*columns: Rows | Levels | Flags) -> Rows:
    """The same number for pairs that agree in every column."""
    combined = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        combined = combined * (int(column.max()) + 1) + column
    return np.unique(combined, return_inverse=True)[1]


def _level_weights(comparison: Comparison, levels: Levels, population: Rows, same: Floats, different: Floats) -> Floats:
    width = len(comparison.among_others)
    cell, shape = population * width + levels - 1, (int(population.max(initial=0)) + 1, width)

    def shares(examples: Floats, expected: Floats, belief: int) -> Floats:
        counts = np.bincount(cell, examples, shape[0] * width).reshape(shape) + belief * expected
        return np.log(counts / counts.sum(axis=1, keepdims=True))

    m = shares(same, np.array(comparison.among_duplicates), _BELIEF_IN_DUPLICATES)
    u = shares(different, np.array(comparison.among_others), _BELIEF_IN_OTHERS)
    table = m - u
    # Agreeing never counts against a pair, nor differing for it.
    table[:, 0], table[:, -1] = np.maximum(table[:, 0], 0), np.minimum(table[:, -1], 0)
    return np.minimum(table, table[:, :1]).ravel()[cell]


def _adjusted_for_frequency(weights: Floats, commonness: Floats, population: Rows) -> Floats:
    """Sharing a value that few records hold is worth more than the field's usual weight, and a common one less."""
    equal = np.flatnonzero(~np.isnan(commonness))
    group = population[equal]
    usual = np.bincount(group, commonness[equal])[group] / np.bincount(group)[group]
    weights[equal] = np.maximum(0, weights[equal] + np.clip((usual - commonness[equal]) / 2, -2, 1.5))
    return weights
