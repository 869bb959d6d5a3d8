"""Learns by expectation-maximisation, without labels, and gives each pair its log odds of being one thing.

They are the pair's prior odds, plus a shift learnt for pairs like it, plus the weights of its comparisons. The shifts
are the cut that is learnt from the data.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from khive_desktop.analysis.matching import weights
from khive_desktop.analysis.matching.evidence import Evidence, Examiner
from khive_desktop.analysis.matching.grouping import components
from khive_desktop.analysis.matching.inputs import Flags, Floats, Rows
from khive_desktop.analysis.matching.names import Relation
from khive_desktop.analysis.matching.priors import Priors, numbered
from khive_desktop.analysis.matching.works import Disagreement

#: The weight from which a comparison bears a pair out.
CORROBORATION = 1.0
_ROUNDS = 6
# In learning the weights, one verdict of the user's counts as this many unlabelled pairs.
_VERDICT_WEIGHT = 3
_SHIFTS, _SHIFT_SPREAD = np.arange(-8, 4.01, 0.25), 1.2
# Without verdicts, the data may move the cut only so far.
_ACROSS, _WITHIN, _OF_ONE_NAME, _ONLY_DOWN = (-3.0, 4.0), (-8.0, 1.5), (-1.0, 1.5), (-8.0, 0.0)
_SAMPLED, _FEW_PAIRS = 2000, 10
_SAME_IDENTIFIER = 4.0
_OVERWHELMING = 7.0
_OF_A_COPY = 8.0
_NEVER = -30.0


class Judgement(NamedTuple):
    """`weights` has a row for each pair and a column for each comparison."""

    odds: Floats
    weights: Floats
    #: Look-alikes, which no group may hold both of.
    vetoed: Flags
    #: The bits of the sources that hold next to no duplicates of their own.
    clean: int


def judge(examiner: Examiner, evidence: Evidence, rejected: Flags) -> Judgement:
    return _Learner(examiner, evidence, rejected).run()


def heeding_pages(judgement: Judgement, evidence: Evidence, rejected: Flags) -> Judgement:
    """The texts of two pages overrule what was learnt from their names and fields."""
    odds = np.where(evidence.are_copies, np.maximum(judgement.odds, _OF_A_COPY), judgement.odds)
    vetoed = (judgement.vetoed & ~evidence.are_copies) | evidence.other_page
    return judgement._replace(odds=np.where(vetoed | rejected, _NEVER, odds), vetoed=vetoed)


class _Learner:
    def __init__(self, examiner: Examiner, evidence: Evidence, rejected: Flags) -> None:
        self._examiner, self._evidence, self._rejected = examiner, evidence, rejected
        self._priors = Priors(examiner, evidence)
        self._judged = self._priors.accepted | rejected
        self._weights = np.zeros(evidence.levels.shape, np.float32, order="F")
        self._cells = self._like_pairs()
        self._clean = 0

    def run(self) -> Judgement:
        evidence, priors = self._evidence, self._priors
        no_examples = np.zeros(len(evidence.left))
        support = self._weigh(no_examples, no_examples)
        priors.discount_namesakes(self._weights)
        chance = self._chance(priors.start + support)
        for round_ in range(_ROUNDS):
            if round_ == 1:
                self._clean = self._examiner.sources.clean_ones(evidence.left, evidence.right, chance)
            # Duplicates are described only once the shifts have had their chance to find that there are none.
            support = self._weigh(self._alike(chance) if round_ else chance * priors.accepted, self._unlike(chance))
            prior = priors.odds(chance, self._clean)
            odds = prior + self._shifts(prior, support) + support
            odds -= priors.restraint(odds, self._chance(odds))
            chance = self._chance(odds)
        vetoed = self._vetoed(odds)
        return Judgement(np.where(vetoed | self._rejected, _NEVER, odds), self._weights, vetoed, self._clean)

    def _chance(self, odds: Floats) -> Floats:
        return np.where(self._priors.accepted, 1.0, np.where(self._rejected | self._priors.siblings, 0.0, expit(odds)))

    def _alike(self, chance: Floats) -> Floats:
        """How far each pair is an example of duplicates.

        Only pairs picked out by their names count, or a family of products would pass for one product. A large group
        counts by its members and not by its pairs, or one recurring title would teach that years do not matter.
        """
        left, right, count = self._evidence.left, self._evidence.right, len(self._examiner.records)
        chance = chance * (self._priors.close | self._priors.assigned | self._priors.accepted)
        partners = np.bincount(left, chance, count) + np.bincount(right, chance, count)
        shares: Floats = chance / np.maximum(1, np.maximum(partners[left], partners[right]))
        return shares

    def _unlike(self, chance: Floats) -> Floats:
        """How far each pair is an example of different things. One that likely pairs connect may be a missed one."""
        left, right, likely = self._evidence.left, self._evidence.right, chance > 0.8
        component = components(left[likely], right[likely], len(self._examiner.records))
        shares: Floats = (1 - chance) * (self._rejected | self._priors.across | (component[left] != component[right]))
        return shares

    def _weigh(self, alike: Floats, unlike: Floats) -> Floats:
        """Sets the weights from these examples, and returns what they come to for each pair."""
        evidence, emphasis = self._evidence, np.where(self._judged, _VERDICT_WEIGHT, 1)
        examples = self._priors.population, alike * emphasis, unlike * emphasis
        for column, comparison in enumerate(self._examiner.comparisons):
            self._weights[:, column] = weights.weigh(comparison, evidence.levels[:, column], evidence.left, *examples)
        company = evidence.may_be_colleagues, self._examiner.company
        self._weights[company] = np.minimum(self._weights[company], 0)
        return weights.total(self._weights) + _SAME_IDENTIFIER * evidence.same_identifier

    def _like_pairs(self) -> list[Rows]:
        """Cells of pairs from one setting whose names are related in one way."""
        evidence, priors = self._evidence, self._priors
        looseness = np.where(priors.close, 1, 2 + (evidence.name_likeness < 0.6))
        band = np.where(evidence.relation <= Relation.ACRONYM, evidence.relation, Relation.ACRONYM + looseness)
        cell = numbered(priors.setting, band, priors.assigned, priors.one_name)
        usable = np.flatnonzero(~priors.siblings)
        usable = usable[np.argsort(cell[usable], kind="stable")]
        return np.split(usable, np.flatnonzero(np.diff(cell[usable])) + 1) if len(usable) else []

    def _shifts(self, prior: Floats, support: Floats) -> Floats:
        """For each cell, the shift under which the comparisons of its pairs, and the user's verdicts, are likeliest.

        Where pairs have nothing in common but their names it is below zero; where nothing else is known, zero.
        """
        priors, shifts = self._priors, np.zeros(len(prior))
        suspect = priors.among_namesakes | priors.in_a_clean_source(self._clean)
        for members in self._cells:
            step = 1 + len(members) // _SAMPLED
            sample, judged = members[~self._judged[members]][::step], members[self._judged[members]]
            shifted = prior[sample] + _SHIFTS[:, None]
            fit = step * (np.logaddexp(0, shifted + support[sample]) - np.logaddexp(0, shifted)).sum(axis=1)
            fit *= len(sample) / (len(sample) + _FEW_PAIRS)
            said = np.where(priors.accepted[judged], 1, -1)
            fit += log_expit(said * (prior[judged] + _SHIFTS[:, None])).sum(axis=1)
            fit -= (_SHIFTS / _SHIFT_SPREAD) ** 2 / 2
            lowest, highest = self._bounds(members[0], is_suspect=suspect[members[0]])
            lowest, highest = lowest - (said < 0).sum(), highest + (said > 0).sum() / 2
            shifts[members] = np.clip(_SHIFTS[np.argmax(fit)], lowest, highest)
        return shifts

    def _bounds(self, pair: int, *, is_suspect: bool) -> tuple[float, float]:
        if self._priors.across[pair]:
            return _ACROSS
        if is_suspect:
            return _ONLY_DOWN
        return _OF_ONE_NAME if self._priors.one_name[pair] else _WITHIN

    def _vetoed(self, odds: Floats) -> Flags:
        evidence, priors = self._evidence, self._priors
        agreeing = np.maximum(self._weights[:, : len(self._examiner.fields)], 0).sum(axis=1)
        # A person's initial or birthday may be mistyped, and the rest of the record can prove it.
        unproven = (agreeing < _OVERWHELMING) & ~evidence.same_identifier
        other_person = priors.are_people & (evidence.relation >= Relation.SWAPPED) & (odds < 0)
        siblings = priors.siblings & (unproven | ~priors.are_people)
        # A preprint and its article have two DOIs and one title, so the same name is left to the odds.
        other_work = evidence.other_identifier & (evidence.relation > Relation.TYPO)
        other_work |= evidence.as_works == Disagreement.DECISIVE
        vetoed: Flags = siblings | other_work | (unproven & (evidence.other_birth | other_person))
        return vetoed
