"""Settles between pairs that cannot both be right."""

from collections import defaultdict

import numpy as np

from khive_desktop.analysis.matching.evidence import Evidence, Examiner
from khive_desktop.analysis.matching.inputs import Flags, Floats
from khive_desktop.analysis.matching.learning import Judgement
from khive_desktop.analysis.matching.names import Relation

_CLEAR_LEAD = 1.0
_BEYOND_DOUBT = 8.0


def settle(examiner: Examiner, evidence: Evidence, judgement: Judgement) -> tuple[Floats, Flags]:
    """The odds and vetoes to make groups from."""
    odds, vetoed = judgement.odds.copy(), judgement.vetoed.copy()
    odds[_ambiguous(evidence, judgement)] = -1.0
    left, right, bits = evidence.left, evidence.right, examiner.sources.bits
    has_counterpart = np.zeros(len(bits), bool)
    matched = (odds > 0) & examiner.sources.are_across(left, right)
    has_counterpart[left[matched]] = has_counterpart[right[matched]] = True
    # Two records of a clean source are rivals for a counterpart, and not twins.
    rivals = (bits[left] & bits[right] & judgement.clean > 0) & (has_counterpart[left] | has_counterpart[right])
    return odds, vetoed | rivals


def _ambiguous(evidence: Evidence, judgement: Judgement) -> list[int]:
    """J. Smith fits both John and Jane Smith, and joins neither unless one is clearly likelier."""
    left, right, odds = evidence.left, evidence.right, judgement.odds
    suitors: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for at in np.flatnonzero((odds > 0) & (odds < _BEYOND_DOUBT) & (evidence.relation != Relation.SAME)).tolist():
        suitors[int(left[at])].append((int(right[at]), at))
        suitors[int(right[at])].append((int(left[at]), at))
    involved = judgement.vetoed & np.isin(left, list(suitors)) & np.isin(right, list(suitors))
    opposed: dict[int, set[int]] = defaultdict(set)
    for one, other in zip(left[involved].tolist(), right[involved].tolist(), strict=True):
        opposed[one].add(other)
        opposed[other].add(one)
    return [
        at
        for listed in suitors.values()
        for one, at in listed
        if one in opposed and any(other in opposed[one] and odds[at] < odds[its] + _CLEAR_LEAD for other, its in listed)
    ]
