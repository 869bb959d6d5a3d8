"""One respect in which two records agree or differ, graded into levels."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from khive_desktop.analysis.matching.inputs import Floats, Rows

Levels = NDArray[np.int8]
#: The level of a pair of which a comparison can say nothing. The others count from 1, the closest first.
SILENT = 0


class Comparison(ABC):
    """For each level from 1, how often duplicates are expected to show it (m), and how often other candidates (u).

    These are where learning starts, and all there is to go by in a small collection.
    """

    among_duplicates: Sequence[float]
    among_others: Sequence[float]
    #: Whether the data may overrule `among_duplicates`.
    is_learnt = True
    #: Whether it draws on the names again, and so cannot bear them out.
    echoes_names = False
    #: A level that has no weight, though its pairs count in how rare the other levels are.
    neutral: int | None = None

    @abstractmethod
    def levels(self, left: Rows, right: Rows) -> Levels: ...

    @abstractmethod
    def reason(self, level: int, one: int, other: int) -> str:
        """In a person's words."""

    def commonness(self, left: Rows, levels: Levels) -> Floats | None:
        """For pairs that have the very same value, the logarithm of how many records hold it; for others, NaN."""
        return None
