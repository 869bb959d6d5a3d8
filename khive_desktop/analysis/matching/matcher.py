"""The matcher from end to end: candidates, evidence, odds, groups."""

from collections.abc import Callable

import numpy as np

from khive_desktop.analysis.matching import grouping
from khive_desktop.analysis.matching.describing import describe
from khive_desktop.analysis.matching.evidence import Evidence, Examiner
from khive_desktop.analysis.matching.inputs import Collection, Found, Match, Rows
from khive_desktop.analysis.matching.learning import Judgement, heeding_pages, judge
from khive_desktop.analysis.matching.rivals import settle
from khive_desktop.analysis.matching.splitting import split
from khive_desktop.analysis.matching.versions import find_versions

Progress = Callable[[str, float], object]

_LARGE_GROUP = 8
_DISTORTING_SHARE = 0.15


def find_duplicates(collection: Collection) -> list[Match]:
    return find_alike(collection).groups


def find_alike(collection: Collection, progress: Progress = lambda stage, fraction: None) -> Found:
    """The certain groups come first, then the others by score."""
    if len(collection.records) < 2:
        return Found([], [])
    everyone = np.arange(len(collection.records))
    found = _match(collection, everyone, progress)
    # A paper cited a hundred times makes the words of its title look common, until its group counts as one record.
    repeats = [row for match in found.groups if len(match.rows) >= _LARGE_GROUP for row in match.rows[1:]]
    if len(repeats) <= _DISTORTING_SHARE * len(everyone):
        return found
    census = np.setdiff1d(everyone, repeats)
    return _match(collection, census, lambda stage, done: progress("Looking again", 0.95 + 0.05 * done))


def _match(collection: Collection, census: Rows, progress: Progress) -> Found:
    progress("Preparing", 0.0)
    examiner, verdicts = Examiner(collection, census), grouping.Verdicts(collection.rejected)
    progress("Finding candidates", 0.2)
    candidates = examiner.candidates()
    if not len(candidates):
        return Found([], [])
    evidence = examiner.examine(candidates, lambda done: progress("Comparing", 0.35 + 0.35 * done))
    progress("Learning", 0.7)
    judgement = judge(examiner, evidence, verdicts.of_pairs(evidence.left, evidence.right))

    # Two records that both resemble a third must be compared too, before the three may form a group.
    component = _components(examiner, evidence, judgement)
    missing = np.setdiff1d(grouping.pairs_within(component), candidates)
    if len(missing):
        evidence = evidence.joined(examiner.examine(missing, lambda done: progress("Comparing", 0.8 + 0.05 * done)))
        progress("Learning", 0.85)
        judgement = judge(examiner, evidence, verdicts.of_pairs(evidence.left, evidence.right))

    progress("Grouping", 0.95)
    judgement = heeding_pages(judgement, evidence, verdicts.of_pairs(evidence.left, evidence.right))
    odds, vetoed = settle(examiner, evidence, judgement)
    left, right = evidence.left, evidence.right
    near = (component[left] == component[right]) & (left < examiner.live)
    groups = grouping.gather(left[near], right[near], odds[near], vetoed[near], verdicts)
    publications = split(examiner.works, groups, len(examiner.records))
    matches = describe(examiner, evidence, judgement, publications)
    matches.sort(key=lambda match: (not match.certain, -match.score, match.rows))
    return Found(matches, find_versions(examiner, evidence, publications, matches, verdicts))


def _components(examiner: Examiner, evidence: Evidence, judgement: Judgement) -> Rows:
    """Generous, since the odds are learnt again once the missing pairs are in."""
    possible = (judgement.odds > -1) | evidence.are_copies
    return grouping.components(evidence.left[possible], evidence.right[possible], len(examiner.records))
