"""Keeps from an agent what steps, events, proposals, edges and blobs still say of records that are out of its sight.

Each function goes by `reader.sight`, and changes nothing for the owner.
"""

import re
from collections.abc import Collection
from typing import TypeVar

from khive_desktop.model.choices import Binding, Feedback, StoredFolder, Verdict
from khive_desktop.model.records import Attachment, Edge, Entity, Event, Proposal, Provenance, Record, is_live
from khive_desktop.model.steps import Origin, Part, Step
from khive_desktop.model.substrate import SEQ_STRIDE, Substrate, among
from khive_desktop.store import journal
from khive_desktop.store.reader import ENDPOINT_TABLES, Reader
from khive_desktop.store.tables import ATTACHMENTS, EVENTS, PROPOSALS, dumps

Entry = TypeVar("Entry", Step, Part)

WITHHELD = "(withheld)"
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
# The fields of a payload that hold none of the user's words.
_WORDLESS = frozenset(("id", "namespace", "kind", "hard", "relation", "mutation", "decision", "status", "signal"))
# A step that changed more rows than this is not looked through.
_MOST_ROWS = 100


def is_kept_from_trash(reader: Reader) -> bool:
    return reader.sight is not None and not reader.sight.is_trusted


def _is_hidden(reader: Reader, record: Record | None) -> bool:
    """None is a record that only the journal still holds."""
    if isinstance(record, Binding | StoredFolder):
        # Their namespace is a setting, and not where they lie.
        return False
    if record is None or not (reader.sight and reader.sight.covers(getattr(record, "namespace", ""))):
        return True
    if isinstance(record, Feedback):
        return _any_hidden(reader, [record.target_id])
    if isinstance(record, Provenance | Verdict):
        return bool(record.entity_id) and _any_hidden(reader, [record.entity_id])
    if not is_kept_from_trash(reader):
        return False
    if isinstance(record, Entity):
        return reader.live_survivor(record) is None
    if isinstance(record, Attachment):
        return _is_hidden(reader, reader.record(record.record_seq))
    if isinstance(record, Edge) and is_live(record):
        return not all(map(is_live, reader.ends_of([record]).values()))
    if isinstance(record, Proposal):
        return _tells_of_trash(reader, record)
    return not is_live(record)


def _any_hidden(reader: Reader, ids: Collection[str]) -> bool:
    found = [record for table in ENDPOINT_TABLES for record in reader.with_ids(table, ids)]
    return len(found) < len(ids) or any(_is_hidden(reader, record) for record in found)


def first_step(reader: Reader, proposal: Proposal) -> Step | None:
    """The one that proposed it, or that imported it."""
    return next(reversed(journal.history(reader, limit=-1, of_seq=proposal.seq)), None)


def _tells_of_trash(reader: Reader, proposal: Proposal) -> bool:
    """Whether it names or made a record that is gone. An agent may always read what it wrote itself."""
    if reader.sight and proposal.proposer == reader.sight.agent:
        step = first_step(reader, proposal)
        if step and step.origin == Origin.AGENT:
            return False
    ids = {found.lower() for found in _UUID.findall(dumps(proposal.changeset))}
    if proposal.status == "applied":
        applied = "WHERE aggregate_id = ? AND kind = 'proposal_applied' ORDER BY seq DESC"
        if event := reader.first(EVENTS, applied, proposal.id):
            ids.update(_UUID.findall(dumps(event.payload.get("result"))))
    return _any_hidden(reader, ids)


def _screened_event(reader: Reader, event: Event) -> Event:
    if event.kind == "audit" or event.target_id is None:
        return event
    if event.aggregate_kind == "proposal":
        is_hidden = _is_hidden(reader, reader.with_id(PROPOSALS, event.target_id))
    else:
        is_hidden = _any_hidden(reader, [event.target_id])
    if is_hidden:
        kept = {name: value for name, value in event.payload.items() if name in _WORDLESS or name.endswith("_id")}
        return event._replace(payload=kept | {"withheld": True})
    # A merge's event holds the edges that it dropped.
    return event._replace(payload={name: value for name, value in event.payload.items() if "preimage" not in name})


def screened(reader: Reader, record: Record) -> Record:
    if not is_kept_from_trash(reader):
        return record
    if isinstance(record, Event):
        return _screened_event(reader, record)
    if isinstance(record, Proposal) and _tells_of_trash(reader, record):
        return record._replace(title=WITHHELD, description=WITHHELD, changeset={}, apply_error=None)
    # An edge outlives its deleted end, and its labels and an imported row's cells tell of that.
    if isinstance(record, Edge) and record.metadata and _is_hidden(reader, record):
        return record._replace(metadata={"withheld": True})
    return record


def _quotes_hidden(reader: Reader, step_id: int, part: int | None = None) -> bool:
    """The name of a step or a part quotes the records that it changed."""
    if reader.sight is None:
        return False
    sql = "SELECT seq, last_seq FROM changes WHERE step = ?1 AND (?2 ISNULL OR part = ?2) LIMIT ?3"
    runs = reader.db.execute(sql, (step_id, part, _MOST_ROWS + 1)).fetchall()
    seqs = [seq for first, last in runs for seq in range(first, last + 1, SEQ_STRIDE)[: _MOST_ROWS + 1]]
    if reader.sight.is_trusted:
        seqs = among(seqs, (Substrate.NOTE, Substrate.PROVENANCE, Substrate.FEEDBACK))
    return len(seqs) > _MOST_ROWS or any(_is_hidden(reader, reader.record(seq)) for seq in set(seqs))


def screened_entry(reader: Reader, entry: Entry) -> Entry:
    """Of a name that is withheld, the first word stays: it says what was done."""
    place = (entry.step, entry.number) if isinstance(entry, Part) else (entry.id,)
    if _quotes_hidden(reader, *place):
        return entry._replace(name=f"{entry.name.partition(' ')[0]} {WITHHELD}")
    return entry


def hides_blob(reader: Reader, content_ref: str) -> bool:
    """Whether it was attached, and no record in sight has it any more."""
    if not is_kept_from_trash(reader):
        return False
    holders = reader.select(ATTACHMENTS, "WHERE content_ref = ?", content_ref)
    if holders:
        return all(_is_hidden(reader, each) for each in holders)
    detached = f"SELECT 1 {journal.ATTACHMENT_IMAGES} AND before ->> 'content_ref' = ?"
    return reader.db.execute(detached, [content_ref]).fetchone() is not None
