"""The weight and metadata of an edge that stands for rows. What our vocabulary has no place for is kept there."""

from collections.abc import Sequence

from khive_desktop.formats.records import EdgeRow
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import edge_label
from khive_desktop.model.relations import check_metadata, relation_in_words
from khive_desktop.model.three_way import carry_over_set
from khive_desktop.model.values import RESERVED_PROPERTY, Json
from khive_desktop.model.weights import ORIGINALS, as_stored

# The keys that an edge's metadata gives a meaning.
_TELLING_KEYS = frozenset(("label", "labels", ORIGINALS, "optional", "dependency_kind", RESERVED_PROPERTY))


def _fits_as_metadata(relation: str, properties: Json) -> bool:
    try:
        check_metadata(relation, properties)
    except InvalidInput:
        return False
    labels = properties.get("labels", [])
    has_our_labels = isinstance(labels, list) and all(isinstance(label, str) for label in labels)
    return has_our_labels and isinstance(properties.get(ORIGINALS, []), list)


def _original(row: EdgeRow, properties: Json) -> Json:
    original = {"relation": row.relation, "weight": row.weight, "properties": properties or None}
    return {name: value for name, value in original.items() if value is not None}


def fold(relation: str, rows: Sequence[EdgeRow], own: str | None = None) -> tuple[float, Json | None]:
    """The weight and metadata of the one edge that stands for these parallel rows."""
    first = rows[0]
    is_plain = len(rows) == 1 and (own or first.word in ("", relation)) and _TELLING_KEYS.isdisjoint(first.properties)
    if is_plain and (first.weight is None or 0 <= first.weight <= 1):
        return 1.0 if first.weight is None else first.weight, dict(first.properties) or None
    weights = [row.weight for row in rows if row.weight is not None]
    fitting = [weight for weight in weights if 0 <= weight <= 1]
    metadata: Json = {}
    if len(rows) == 1 and (is_plain or _fits_as_metadata(relation, first.properties)):
        metadata |= first.properties
        # A label that says what the canvas will say anyway is no property.
        if "label" in metadata and metadata["label"] == edge_label(relation, metadata.get("labels"), own):
            del metadata["label"]
        if weights != fitting and ORIGINALS in metadata:
            # It is from an export of ours, and brings the rows that it stands for.
            metadata = as_stored(weights[0], metadata)[1] or {}
        elif weights != fitting:
            metadata[ORIGINALS] = [_original(first, {})]
    else:
        metadata[ORIGINALS] = [_original(row, row.properties) for row in rows]
    if not own and (labels := [row.word for row in rows if row.word and relation_in_words(row.word) != relation]):
        metadata["labels"] = list(dict.fromkeys([*metadata.get("labels", ()), *labels]))
    return max(fitting, default=1.0) if len(fitting) == len(weights) else 1.0, metadata or None


def joined(ours: Json | None, theirs: Json | None) -> Json | None:
    """Our metadata, with what only they have."""
    joined = (theirs or {}) | (ours or {})
    for name in ("labels", ORIGINALS):
        have = (ours or {}).get(name)
        offered = (theirs or {}).get(name)
        if isinstance(have, list) and isinstance(offered, list):
            joined[name] = carry_over_set(have, (), offered)
    return joined or ours
