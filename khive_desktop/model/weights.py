"""khive's weight runs from 0 to 1. An edge with any other has the weight 1, and the real one in its `originals`."""

from typing import Any

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.readings import as_number, is_mark_in_doubt
from khive_desktop.model.records import Edge
from khive_desktop.model.values import Json

#: In an edge's metadata, the imported rows that it stands for.
ORIGINALS = "originals"


def _rows(metadata: Json | None) -> list[Any]:
    rows = metadata.get(ORIGINALS) if metadata else None
    return rows if isinstance(rows, list) else []


def _has_weight(row: Any) -> bool:
    return isinstance(row, dict) and type(row.get("weight")) in (int, float)


def given_weight(weight: float, metadata: Json | None) -> float:
    """Of parallel rows the heaviest counts. `store/weights.py` says the same in SQL."""
    if weight != 1 or not (rows := _rows(metadata)):
        return weight
    weights = [row["weight"] for row in rows if _has_weight(row)]
    return weight if all(0 <= each <= 1 for each in weights) else float(max(weights))


def weight_of(edge: Edge) -> float:
    return given_weight(edge.weight, edge.metadata)


def weight_text(weight: float) -> str:
    return f"{weight:.6g}" if 0 <= weight <= 1 else f"{weight:.15g}"


def typed_weight(text: str) -> float:
    weight = as_number(text)
    if weight is None or "%" in text or is_mark_in_doubt(text):
        raise InvalidInput("a weight is a number, such as 0.5 or 1250", field="weight")
    return float(weight)


def beside_weight(metadata: Json | None) -> Json | None:
    """The metadata, without `originals` that are there only to hold the weight."""
    match _rows(metadata):
        case [row] if metadata and _has_weight(row) and row.keys() <= {"weight", "relation"}:
            return {name: value for name, value in metadata.items() if name != ORIGINALS} or None
    return metadata


def as_stored(weight: float, metadata: Json | None) -> tuple[float, Json | None]:
    """khive's weight and the metadata of an edge that is to have this weight."""
    if 0 <= weight <= 1:
        metadata = beside_weight(metadata)
        if given_weight(weight, metadata) == weight:
            return weight, metadata
    rows = _rows(metadata)
    weights = [row["weight"] for row in rows if _has_weight(row)]
    if weights:
        # The heaviest row takes the new weight, and none stays heavier.
        least_changed = min(weight, max(weights))
        rows = [r | {"weight": weight} if _has_weight(r) and r["weight"] >= least_changed else r for r in rows]
    else:
        rows = [*rows, {"weight": weight}]
    return 1.0, (metadata or {}) | {ORIGINALS: rows}


def with_weight(edge: Edge, weight: float) -> Edge:
    if weight == weight_of(edge):
        return edge
    weight, metadata = as_stored(weight, edge.metadata)
    return edge._replace(weight=weight, metadata=metadata)
