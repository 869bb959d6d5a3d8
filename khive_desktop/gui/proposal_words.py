"""Says what a proposal would change, against the graph as it is now. It knows no Qt."""

from typing import NamedTuple

from khive_desktop.gui.words import Line, flat_fields
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Endpoint, Entity, Node, Proposal, is_live, node_name, quoted, relation_words
from khive_desktop.model.values import Json
from khive_desktop.packs.kg import changesets
from khive_desktop.store.reader import ENDPOINT_TABLES, Reader


class Account(NamedTuple):
    headline: str
    lines: list[Line]


def status_of(proposal: Proposal) -> tuple[str, str]:
    """The word for its state, and the name of the theme's colour for it."""
    return {
        "open": ("Waiting", "muted"),
        "changes_requested": ("Changes requested", "caution"),
        "approved": ("Failed", "danger"),
        "applied": ("Applied", "success"),
    }.get(proposal.status, (proposal.status.capitalize(), "muted"))


def _stored(reader: Reader, record_id: str) -> Endpoint | None:
    return next(filter(None, (reader.with_id(table, record_id) for table in ENDPOINT_TABLES)), None)


def _end(reader: Reader, field: str, record_id: str) -> Line:
    record = _stored(reader, record_id)
    if record is None:
        return Line(field, f"{record_id} (not in the store)")
    name = f"{node_name(record)} ({record.kind})" if isinstance(record, Node) else quoted(record)
    if is_live(record):
        return Line(field, name, seq=record.seq)
    return Line(field, f"{name}, now {'merged' if isinstance(record, Entity) and record.merged_into else 'deleted'}")


def _new(fields: Json) -> list[Line]:
    return [Line(path[-1], text) for path, text in flat_fields(fields).items() if text]


def _edits(reader: Reader, change: changesets.UpdateEntity, *, applied: bool) -> list[Line]:
    entity, wanted = _stored(reader, change.id), flat_fields(change.patch.given())
    now = flat_fields(entity._asdict()) if entity and not applied else {}
    lines = [Line(path[-1], text or "(nothing)", now.get(path) or None) for path, text in wanted.items()]
    return [_end(reader, "Entity", change.id), *lines]


def account_of(reader: Reader, proposal: Proposal) -> Account:
    try:
        change = changesets.parse_changeset(proposal.changeset)
    except InvalidInput as error:
        return Account("A change that cannot be read", [Line("Cause", error.reason)])
    match change:
        case changesets.AddEntity():
            return Account("Adds an entity", _new({"name": None, "kind": None} | change.entity.model_dump()))
        case changesets.AddNote():
            return Account("Adds a note", _new(change.note.model_dump()))
        case changesets.UpdateEntity():
            return Account("Edits an entity", _edits(reader, change, applied=proposal.status == "applied"))
        case changesets.AddEdge():
            weight = [] if change.weight is None else [Line("Weight", f"{change.weight:g}")]
            relation = Line("Relation", relation_words(change.relation))
            ends = [_end(reader, "From", change.source), relation, _end(reader, "To", change.target)]
            return Account("Adds an edge", [*ends, *weight])
        case changesets.MergeEntities():
            return Account(
                "Merges two entities", [_end(reader, "Keep", change.into), _end(reader, "Fold in", change.duplicate)]
            )
        case changesets.SupersedeEntity():
            return Account(
                "Marks an entity as replaced", [_end(reader, "Old", change.old), _end(reader, "New", change.new)]
            )
    return Account("Changes nothing", [])
