"""The weights that edges were given, as `model/weights.py` reads them, for whole columns."""

import numpy as np
from numpy.typing import NDArray

from khive_desktop.model.graph import Edges
from khive_desktop.store.reader import Reader

_MAY_DIFFER = """weight = 1 AND instr(metadata, '"originals"') AND json_type(metadata, '$.originals') = 'array'"""
_HEAVIEST = """(
    SELECT max(value ->> 'weight') FROM json_each(metadata, '$.originals')
    WHERE CASE type WHEN 'object' THEN json_type(value, '$.weight') IN ('integer', 'real') END
    HAVING max(value ->> 'weight') > 1 OR min(value ->> 'weight') < 0
)"""
#: Of a row of `edges`, as `weight_text` writes it.
WEIGHT_TEXT = f"""coalesce(
    iif({_MAY_DIFFER}, (SELECT format('%.15g', given) FROM (SELECT {_HEAVIEST} AS given) WHERE given NOTNULL), NULL),
    format('%.6g', weight)
)"""


def given_weights(reader: Reader, edges: Edges) -> NDArray[np.float64]:
    """For each edge, the largest weight that its file gave, unless the user has since lowered it."""
    weights = edges.weight.astype(np.float64)
    sql = f"SELECT seq, coalesce({_HEAVIEST}, 1) FROM edges WHERE {_MAY_DIFFER}"
    given = np.array(reader.db.execute(sql).fetchall(), np.float64).reshape(-1, 2)
    rows = edges.locate(given[:, 0].astype(np.int64))
    weights[rows[rows >= 0]] = given[rows >= 0, 1]
    return weights
