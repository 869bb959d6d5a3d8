"""What an import would refuse in NDJSON files that pass the structural rules."""

from collections.abc import Hashable, Iterator

from khive_desktop.formats.archive import read_entity
from khive_desktop.formats.ndjson import read_edge
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import shortened
from khive_desktop.model.relations import RELATIONS, check_metadata
from khive_desktop.model.validation import Snapshot, Subject, Violation
from khive_desktop.packs.desktop.health.files import missing_fields


def _claims(record: Subject) -> Iterator[tuple[str, Hashable]]:
    """Reads the line as an import does, and yields what no other line may have."""
    assert isinstance(record.raw, dict)
    if record.substrate == "entity":
        entity = read_entity(record.raw)
        yield from ((f"kind and key “{shortened(key)}”", (entity.kind.strip().lower(), key)) for key in entity.keys)
        return
    ends = [record.source, record.target]
    respelt = {"edge_id": record.id, "source": record.source, "target": record.target}
    check_metadata(record.kind, read_edge(record.raw | respelt).properties)
    is_symmetric = record.kind in RELATIONS and RELATIONS[record.kind].symmetric
    yield "id", record.id
    yield "ends and relation", (record.kind, *(sorted(ends) if is_symmetric else ends))


def refused_lines(graph: Snapshot) -> Iterator[Violation]:
    holders: dict[Hashable, Subject] = {}
    for record in (*graph.entities, *graph.edges):
        try:
            for what, claim in () if any(missing_fields(record)) else _claims(record):
                if (holder := holders.setdefault(claim, record)) is not record:
                    raise InvalidInput(f"it has the same {what} as line {holder.line}")
        except InvalidInput as error:
            yield Violation(f"an import would refuse it: {error.reason}", record)
