"""The table that a benchmark prints: each figure, its target, and whether that is met."""

import math
from collections.abc import Iterable
from typing import NamedTuple


class Figure(NamedTuple):
    """With neither bound, it is there only to explain another."""

    measure: str
    value: float
    unit: str = ""
    at_least: float = -math.inf
    at_most: float = math.inf

    @property
    def target(self) -> str:
        if self.at_least > -math.inf:
            return f"at least {self.at_least:g}"
        return f"at most {self.at_most:g}" if self.at_most < math.inf else ""

    @property
    def verdict(self) -> str:
        if not self.target:
            return ""
        return "met" if self.at_least <= self.value <= self.at_most else "MISSED"


def print_table(title: str, figures: Iterable[Figure], *, with_targets: bool = True) -> None:
    print(f"\n{title}")
    for figure in figures:
        value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
        judged = f"{figure.target:15}{figure.verdict}" if with_targets else ""
        print(f"  {figure.measure:58}{value:>8} {figure.unit:6}{judged}".rstrip(), flush=True)
