"""Turns a pair's odds into the chance that it is right.

The odds rank pairs well, but add up fields as if they were independent, and know nothing of how many different things
have nearly one name. `benchmarks/duplicates.py` prints how often each band of scores is right.
"""

import numpy as np
from scipy.special import expit

from khive_desktop.analysis.matching.evidence import Evidence, Examiner
from khive_desktop.analysis.matching.fields import Agreement
from khive_desktop.analysis.matching.inputs import Flags, Floats
from khive_desktop.analysis.matching.learning import CORROBORATION, Judgement
from khive_desktop.analysis.matching.names import Relation

# Past these odds, each further nat counts only in part.
_TEMPERED_FROM, _TEMPER = 2.0, 0.7
# Things whose names nearly agree are often variants: two sizes of one product.
_VARIANT_LIKENESS, _VARIANT = 0.8, -1.0
# The most that a pair may score when nothing bears out a typo, and when its names leave a doubt that fields cannot.
_BARE_TYPO, _BARE_TYPO_OF_A_PERSON, _OPEN_QUESTION = 0.7, 0.55, 0.6
_UNLIKE_TITLES, _MANY_AGREEMENTS = 0.2, 3


def chances(examiner: Examiner, evidence: Evidence, judgement: Judgement) -> Floats:
    relation, is_person = evidence.relation, examiner.profiles.is_person[evidence.left]
    is_document = examiner.works.is_document[evidence.left]
    is_unproven = ~evidence.same_identifier & ~evidence.are_copies
    is_loose = is_unproven & (relation > Relation.ACRONYM)
    is_variant = (
        is_loose & ~is_person & ~is_document & ((evidence.name_likeness > _VARIANT_LIKENESS) | evidence.same_code)
    )
    odds = judgement.odds + _VARIANT * is_variant
    odds = np.minimum(odds, _TEMPERED_FROM + _TEMPER * (odds - _TEMPERED_FROM))

    agreements = (judgement.weights[:, examiner.independent] > CORROBORATION).sum(axis=1)
    is_bare_typo = is_unproven & (relation == Relation.TYPO) & (agreements == 0) & ~evidence.are_titles
    # A father and his son share an address, as two pieces in one book share all but a title.
    is_junior = is_unproven & is_person & (relation == Relation.SEQUEL) & (agreements < _MANY_AGREEMENTS)
    is_unlike = (evidence.name_likeness < _UNLIKE_TITLES) | _have_other_addresses(examiner, evidence)
    is_retitled = is_loose & is_document & is_unlike
    cases = [is_bare_typo & is_person, is_bare_typo, is_junior | is_retitled]
    ceiling = np.select(cases, [_BARE_TYPO_OF_A_PERSON, _BARE_TYPO, _OPEN_QUESTION], 1.0)
    chance: Floats = np.minimum(expit(odds), ceiling)
    return chance


def _have_other_addresses(examiner: Examiner, evidence: Evidence) -> Flags:
    """Two pages of one site have addresses that are alike, and that says only that they are two."""
    columns = [column for column, field in enumerate(examiner.profiles.fields) if field.key == "url"]
    differ: Flags = np.logical_or.reduce(evidence.levels[:, columns] > Agreement.EQUAL, axis=1)
    return differ
