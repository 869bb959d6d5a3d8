"""Gives each group its score, its reasons and its order, and decides whether it is certain."""

from collections import Counter
from itertools import chain

import numpy as np
from scipy.special import expit

from khive_desktop.analysis.matching.calibration import chances
from khive_desktop.analysis.matching.evidence import Evidence, Examiner
from khive_desktop.analysis.matching.inputs import Flags, Floats, Match, Rows
from khive_desktop.analysis.matching.learning import CORROBORATION, Judgement
from khive_desktop.analysis.matching.names import Relation, abridged
from khive_desktop.analysis.matching.priors import NEARLY_THE_SAME
from khive_desktop.analysis.matching.spelling import blemishes, is_in_capitals
from khive_desktop.analysis.matching.splitting import Split
from khive_desktop.analysis.matching.works import Disagreement

_CERTAIN_ODDS = 5.0
_CERTAIN_LEAD = 4.0
_CONTRADICTION = -3.0
_MANY_AGREEMENTS = 5
_ENOUGH_TO_LEARN_FROM = 200
_WORTH_SAYING = 0.25
_MOST_FOR, _MOST_AGAINST = 4, 2
_SURELY_BELONGS = 0.98
_NAME_REASONS = {
    Relation.TYPO: "names differ by a typo",
    Relation.ACRONYM: "one name is an acronym of the other",
    Relation.CONTAINED: "one name contains the other",
    Relation.SEQUEL: "only one name has a number",
}


def describe(examiner: Examiner, evidence: Evidence, judgement: Judgement, split: Split) -> list[Match]:
    groups = [rows for parts in split.parts for rows in parts if len(rows) > 1]
    group_of, work_of = np.full((2, len(examiner.records)), -1)
    for number, parts in enumerate(split.parts):
        work_of[list(chain(*parts))] = number
    for number, rows in enumerate(groups):
        group_of[rows] = number
    ours, theirs, odds = group_of[evidence.left], group_of[evidence.right], judgement.odds
    inside = np.flatnonzero((ours == theirs) & (ours >= 0))
    inside = inside[np.argsort(ours[inside], kind="stable")]
    # The best odds that a member has with a record of another work. The last item takes those in no group.
    rival = np.full(len(groups) + 1, -np.inf)
    outside = work_of[evidence.left] != work_of[evidence.right]
    for side in (ours, theirs):
        np.maximum.at(rival, side[outside], odds[outside])
    belonging = split.belonging[evidence.left] * split.belonging[evidence.right]
    sound = _is_sound(examiner, evidence, judgement) & (belonging > _SURELY_BELONGS)
    chance = chances(examiner, evidence, judgement) * belonging
    matches = []
    for pairs in np.split(inside, np.flatnonzero(np.diff(ours[inside])) + 1) if len(inside) else ():
        number = ours[pairs[0]]
        members = _survivor_first(examiner, groups[number])
        if evidence.are_copies[pairs].all():
            # A copy is named by adding to the name of its original.
            members = tuple(sorted(members, key=lambda row: len(examiner.records[row].name)))
        contested = odds[pairs].max() < rival[number] + _CERTAIN_LEAD
        certain = bool(sound[pairs].all() and not contested and 2 * len(pairs) == len(members) * (len(members) - 1))
        reasons = _reasons(examiner, evidence, judgement.weights, _typical(pairs, odds))
        score = float(chance[pairs].mean())
        if contested and rival[number] > 0:
            reasons.append("another record fits almost as well")
            score *= float(expit(max(0.0, odds[pairs].max() - rival[number])))
        matches.append(Match(round(max(score, 0.5), 4), certain, tuple(reasons), members))
    return matches


def _is_sound(examiner: Examiner, evidence: Evidence, judgement: Judgement) -> Flags:
    """Fit to merge unseen: long odds, more to go on than a name, and nothing firmly against."""
    weights, odds = judgement.weights, judgement.odds
    agreements = (weights[:, examiner.independent] > CORROBORATION).sum(axis=1)
    named = (evidence.relation == Relation.SAME) | evidence.same_code
    nearly = (evidence.relation <= Relation.INITIALS) | (evidence.name_likeness > NEARLY_THE_SAME)
    borne_out = agreements >= np.select([named, nearly], [1, 2], np.inf)
    borne_out &= weights.min(axis=1) > _CONTRADICTION
    # Chapters of one book agree in many fields too, so fields alone will do only once their weights have been learnt.
    if borne_out.sum() >= _ENOUGH_TO_LEARN_FROM:
        borne_out |= agreements >= _MANY_AGREEMENTS
    contradicted = evidence.other_birth | evidence.other_identifier | (evidence.other_year & ~evidence.same_identifier)
    contradicted |= np.isin(evidence.relation, (Relation.SEQUEL, Relation.SIBLING))
    # What sets a copy apart from its original is for a person to read.
    contradicted |= evidence.are_copies
    contradicted |= evidence.as_works != Disagreement.NONE
    # A shared identifier may be mistyped or misapplied, so it overrules nothing.
    contradicted |= evidence.same_identifier & (weights.min(axis=1) <= _CONTRADICTION)
    sound: Flags = (borne_out | evidence.same_identifier) & (odds > _CERTAIN_ODDS) & ~contradicted
    return sound


def _typical(pairs: Rows, odds: Floats) -> int:
    """The pair that speaks for the group."""
    return int(pairs[np.argsort(odds[pairs])[len(pairs) // 2]])


def _survivor_first(examiner: Examiner, rows: list[int]) -> tuple[int, ...]:
    """A person's fullest name; the wording with the most edges and copies; its tidiest spelling; most properties.

    Tidiness alone would favour a neat misspelling.
    """
    names, records = examiner.profiles.names, examiner.records
    spellings = Counter(names[row].letters for row in rows)
    degree = examiner.surroundings.degree
    most_edges = {names[row].letters: degree[row] for row in sorted(rows, key=degree.__getitem__)}
    cut_short = abridged(names[row] for row in rows)

    def merit(row: int) -> tuple[int, ...]:
        name, record = names[row], records[row]
        spelt_out = bool(name.words) and not (name.is_person and len(name.words[0]) == 1)
        filled = len(record.properties) + bool(record.description)
        tidiness = -blemishes(record.name, is_person=name.is_person)
        form = name not in cut_short, spelt_out, tidiness if name.is_person else not is_in_capitals(record.name)
        accents = sum(letter.isalpha() and not letter.isascii() for letter in record.name)
        return *form, most_edges[name.letters], spellings[name.letters], tidiness, accents, degree[row], filled, -row

    return tuple(sorted(rows, key=merit, reverse=True))


def _reasons(examiner: Examiner, evidence: Evidence, weights: Floats, pair: int) -> list[str]:
    if evidence.are_copies[pair]:
        return ["one page is a copy of the other"]
    one, other = int(evidence.left[pair]), int(evidence.right[pair])
    worded = [
        (weight, words)
        for weight, level, each in zip(weights[pair].tolist(), evidence.levels[pair], examiner.comparisons, strict=True)
        if abs(weight) >= _WORTH_SAYING and (words := each.reason(int(level), one, other))
    ]
    in_favour = [words for weight, words in sorted(worded, reverse=True) if weight > 0][:_MOST_FOR]
    against = [words for weight, words in sorted(worded) if weight < 0][:_MOST_AGAINST]
    if evidence.are_linked[pair]:
        against.append("linked to each other")
    if examiner.kinds[one] != examiner.kinds[other]:
        against.append("kinds differ")
    by_name = _name_reason(examiner, evidence, pair)
    return [by_name, *in_favour, *against] if by_name else [*in_favour, "names differ", *against]


def _name_reason(examiner: Examiner, evidence: Evidence, pair: int) -> str:
    one, other = examiner.profiles.names[evidence.left[pair]], examiner.profiles.names[evidence.right[pair]]
    relation = Relation(evidence.relation[pair])
    if relation == Relation.SAME:
        if one.letters == other.letters or one.words == other.words:
            return "same name"
        if sorted(one.words) == sorted(other.words):
            return "same words in another order"
        has_alias = {evidence.left[pair], evidence.right[pair]} & examiner.profiles.aliases.keys()
        return "a name matches an alias" if has_alias else "same name, written differently"
    if relation == Relation.INITIALS:
        has_initial = any(len(word) == 1 for word in set(one.words) ^ set(other.words))
        return "initials match" if has_initial else "one name is short for the other"
    return _NAME_REASONS.get(relation, "similar names" if evidence.name_likeness[pair] > 0.3 else "")
