"""Fellegi-Sunter weights: for each level of a comparison, the log of how much likelier duplicates are to show it."""

import numpy as np

from khive_desktop.analysis.matching.comparison import SILENT, Comparison, Levels
from khive_desktop.analysis.matching.inputs import Floats, Rows

# How many pairs' worth of belief the expected shares have, among duplicates and among the others.
_BELIEF_IN_DUPLICATES, _BELIEF_IN_OTHERS = 20, 100
_SATURATION = 10.0


def weigh(
    comparison: Comparison, levels: Levels, left: Rows, population: Rows, alike: Floats, unlike: Floats
) -> Floats:
    """The weight of each pair's level. `alike` and `unlike` say how far each pair is an example of either class."""
    spoken = np.flatnonzero(levels != SILENT)
    weights = np.zeros(len(levels), np.float32)
    levels, population = levels[spoken], population[spoken]
    width = len(comparison.among_others)
    cell, shape = population * width + levels - 1, (int(population.max(initial=0)) + 1, width)

    def shares(examples: Floats, expected: Floats, belief: int) -> Floats:
        counts = np.bincount(cell, examples[spoken], shape[0] * width).reshape(shape) + belief * expected
        logarithms: Floats = np.log(counts / counts.sum(axis=1, keepdims=True))
        return logarithms

    m = shares(alike * comparison.is_learnt, np.array(comparison.among_duplicates), _BELIEF_IN_DUPLICATES)
    table = m - shares(unlike, np.array(comparison.among_others), _BELIEF_IN_OTHERS)
    # Agreeing never counts against a pair, nor differing for it.
    table[:, 0], table[:, -1] = np.maximum(table[:, 0], 0), np.minimum(table[:, -1], 0)
    if comparison.neutral:
        table[:, comparison.neutral - 1] = 0
    by_level = np.minimum(table, table[:, :1]).ravel()[cell]
    commonness = comparison.commonness(left[spoken], levels)
    weights[spoken] = by_level if commonness is None else _adjusted_for_frequency(by_level, commonness, population)
    return weights


def _adjusted_for_frequency(weights: Floats, commonness: Floats, population: Rows) -> Floats:
    """Sharing a value that few records hold is worth more than the field's usual weight, and a common one less."""
    equal = np.flatnonzero(~np.isnan(commonness))
    group = population[equal]
    usual = np.bincount(group, commonness[equal])[group] / np.bincount(group)[group]
    weights[equal] = np.maximum(0, weights[equal] + np.clip((usual - commonness[equal]) / 2, -2, 1.5))
    return weights


def total(weights: Floats) -> Floats:
    """Of each row. Fields are not independent: the more of them point one way, the less each adds."""
    in_favour, against = np.maximum(weights, 0).sum(axis=1), -np.minimum(weights, 0).sum(axis=1)
    support: Floats = _SATURATION * (np.log1p(in_favour / _SATURATION) - np.log1p(against / _SATURATION))
    return support
