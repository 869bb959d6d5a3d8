"""An edge's weight runs from 0 to 1, so an import keeps a file's larger weights in the edge's `originals`."""

import numpy as np
from numpy.typing import NDArray

from khive_desktop.model.graph import Edges
from khive_desktop.store.reader import Reader

_LARGER = """
SELECT edges.seq, max(original.value ->> 'weight') AS largest
FROM edges, json_each(edges.metadata, '$.originals') AS original
WHERE edges.weight = 1 AND instr(edges.metadata, '"originals"')
    AND CASE original.type WHEN 'object' THEN json_type(original.value, '$.weight') IN ('integer', 'real') END
GROUP BY edges.seq HAVING largest > 1
"""


def given_weights(reader: Reader, edges: Edges) -> NDArray[np.float64]:
    """For each edge, the largest weight that its file gave, unless the user has since lowered it."""
    weights = edges.weight.astype(np.float64)
    larger = np.array(reader.db.execute(_LARGER).fetchall(), np.float64).reshape(-1, 2)
    rows = edges.locate(larger[:, 0].astype(np.int64))
    weights[rows[rows >= 0]] = larger[rows >= 0, 1]
    return weights
