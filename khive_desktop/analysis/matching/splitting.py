"""Splits a group that holds several publications of one work, such as a conference paper and its journal version."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from khive_desktop.analysis.matching import imprints
from khive_desktop.analysis.matching.imprints import Finding, Findings, Imprint
from khive_desktop.analysis.matching.inputs import Floats, Rows
from khive_desktop.analysis.matching.works import Works

#: The weight of imprints at which two records are two publications.
APART = -2.7
_SELDOM_SHARED_BY_SLIP = np.array([[name in ("pages", "doi")] for name in Findings._fields])
# How much a part's size draws a record that fits two parts about as well.
_PULL = 0.25
_HIDDEN_FOR_EACH_FOUND = 0.5
_MOST_IMPRINTS = 500


class Split(NamedTuple):
    """For each group, its parts, some of them of one record."""

    parts: list[list[list[int]]]
    #: For each record, the chance that it is in the right part of its group.
    belonging: Floats
    #: Of each `Finding`.
    weights: Floats


class _Table:
    """The distinct imprints of one group, each compared with each."""

    def __init__(self, holders: dict[Imprint, list[int]]) -> None:
        self.rows = list(holders.values())
        self.sizes = np.array(list(map(len, self.rows)), float)
        self.findings = np.zeros((len(Findings._fields), len(holders), len(holders)), np.int8)
        for (a, one), (b, other) in combinations_with_replacement(enumerate(holders), 2):
            self.findings[:, a, b] = self.findings[:, b, a] = imprints.compare(one, other)

    def weighed(self, weights: Floats) -> tuple[Floats, Floats]:
        """For each respect and each two imprints: the summed weights of their records' pairs, and how many speak."""
        pairs = np.outer(self.sizes, self.sizes) * (self.findings != Finding.SILENT)
        return pairs * weights[self.findings], pairs

    def observed(self) -> Iterator[tuple[Findings, float]]:
        """A large group counts by its members, and not by its pairs."""
        shares = (np.outer(self.sizes, self.sizes) - np.diag(self.sizes)) / (2 * self.sizes.sum() - 2)
        distinct, which = np.unique(self.findings.reshape(len(self.findings), -1), axis=1, return_inverse=True)
        totals = np.bincount(which.ravel(), shares.ravel())
        return zip((Findings(*map(Finding, each)) for each in distinct.T), totals, strict=True)


def split(works: Works, groups: list[list[int]], count: int) -> Split:
    tables = {place: table for place, rows in enumerate(groups) if (table := _table(works, rows))}
    weights = imprints.weights(each for table in tables.values() for each in table.observed())
    part_of = {place: _agglomerate(*table.weighed(weights), table.sizes.copy()) for place, table in tables.items()}
    # The more records were split off, the likelier it is that others gave too little away.
    sizes = [np.bincount(part_of[place], table.sizes) for place, table in tables.items()]
    hidden = _HIDDEN_FOR_EACH_FOUND * sum(each.sum() - each.max() for each in sizes) / max(1, sum(map(len, groups)))
    parts, belonging = [[rows] for rows in groups], np.ones(count)
    for place, table in tables.items():
        found: dict[int, list[int]] = defaultdict(list)
        chances = _belonging(*table.weighed(weights), table.sizes, part_of[place], hidden)
        for rows, part, chance in zip(table.rows, part_of[place], chances, strict=True):
            found[part] += rows
            belonging[rows] = chance
        parts[place] = list(map(sorted, found.values()))
    return Split(parts, belonging, weights)


def _table(works: Works, rows: list[int]) -> _Table | None:
    holders: dict[Imprint, list[int]] = defaultdict(list)
    for row in rows if works.is_document[rows].any() else ():
        holders[works.of(row).imprint].append(row)
    return _Table(holders) if 1 < len(holders) <= _MOST_IMPRINTS else None


def _agglomerate(sums: Floats, pairs: Floats, sizes: Floats) -> Rows:
    """Joins the parts that agree best, until all that are left are apart. A silent record joins the largest."""
    part_of = np.arange(len(sizes))
    speakers = np.sqrt(np.diagonal(pairs, axis1=1, axis2=2))

    def merits(part: int) -> Floats:
        # A respect counts by its mean over the pairs that speak of it, so that gaps dilute nothing.
        means = sums[:, part] / np.maximum(pairs[:, part], 1)
        witnesses = np.minimum(speakers, speakers[:, [part]])
        # Each record that disagrees adds to the case, and far more if those beside it give the very same pages.
        own = np.diagonal(sums, axis1=1, axis2=2) / np.maximum(speakers**2, 1)
        unison = np.minimum(own, own[:, [part]]).clip(0) * _SELDOM_SHARED_BY_SLIP
        weight = np.where(means < 0, means * witnesses - unison * (witnesses - 1), means).sum(axis=0)
        # Among many copies a few will share a slip, so a part must outweigh the number of ways to pick it.
        ours, theirs = (np.maximum(each * (means < 0), 1).max(axis=0) for each in (speakers[:, [part]], speakers))
        ways = gammaln(ours + theirs + 1) - gammaln(ours + 1) - gammaln(theirs + 1) - np.log(2)
        may_join = (weight + ways > APART) & (sizes > 0) & (np.arange(len(sizes)) != part)
        return np.where(may_join, means.sum(axis=0) + _PULL * np.log(np.maximum(sizes, sizes[part]).clip(1)), -np.inf)

    merit = np.array([merits(part) for part in range(len(sizes))])
    while merit.max() > -np.inf:
        kept, gone = divmod(int(merit.argmax()), len(sizes))
        for each in (sums, pairs):
            each[:, kept] = each[:, :, kept] = each[:, kept] + each[:, gone]
        speakers[:, kept] += speakers[:, gone]
        sizes[kept], sizes[gone] = sizes[kept] + sizes[gone], 0
        part_of[part_of == gone] = kept
        merit[kept] = merit[:, kept] = merits(kept)
        merit[gone] = merit[:, gone] = -np.inf
    return part_of


def _belonging(sums: Floats, pairs: Floats, sizes: Floats, part_of: Rows, hidden: float) -> Floats:
    """Beside the parts that were found, a record may be of a version that was not."""
    member = (part_of[:, None] == np.unique(part_of)).astype(float)
    others = 1 - np.eye(len(sizes))
    agreement = ((sums * others @ member) / np.maximum(pairs * others @ member, 1)).sum(axis=0)
    odds = np.exp(agreement) * (sizes @ member)
    chances: Floats = (odds * member).sum(axis=1) / (odds.sum(axis=1) + hidden * sizes.sum())
    return chances
