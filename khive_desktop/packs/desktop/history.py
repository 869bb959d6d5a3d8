"""The journal's verbs: `desktop.undo`, `desktop.redo` and `desktop.history`."""

from functools import partial

from khive_desktop.model.ontology import Ontology
from khive_desktop.model.steps import Step
from khive_desktop.model.time import micros_to_iso
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.apart import APART_FROM_ROWS
from khive_desktop.packs.kg.kinds import ADDRESSABLE
from khive_desktop.packs.kg.proposals import log_replayed_decisions
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Count, Params
from khive_desktop.store import journal, reversal
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction


class UndoParams(Params):
    step: int | None = None
    """An older step to take back. Edits made since are kept; one that clashes refuses the undo."""


class HistoryParams(Params):
    limit: Count = 50
    """How many steps."""
    offset: Count = 0
    """How many of the newest to pass over."""
    id: str | None = None
    """Only the steps that touched this record."""


def _to_json(step: Step) -> Json:
    return step._asdict() | {"at": micros_to_iso(step.at)}


def _replay(tx: Transaction, ontology: Ontology, *, forwards: bool, step_id: int | None) -> Json:
    if forwards:
        step = reversal.redo(tx, ontology)
    else:
        step = reversal.undo(tx, ontology) if step_id is None else reversal.reverse(tx, ontology, step_id)
    log_replayed_decisions(tx)
    return _to_json(journal.step(tx, step.id))


async def _write_replay(call: Call, *, forwards: bool, step_id: int | None = None) -> Json:
    def size(reader: Reader) -> int:
        step = journal.next_redo(reader) if forwards else journal.next_undo(reader)
        return journal.rows_changed(reader, step_id or (step.id if step else 0))

    job = partial(_replay, ontology=call.runtime.ontology, forwards=forwards, step_id=step_id)
    return await call.write(job, apart=await call.read(size) >= APART_FROM_ROWS)


@verb("desktop.undo", "Declaration")
async def undo(call: Call, params: UndoParams) -> Json:
    """Takes back the owner's latest step, or the one named, and returns that step."""
    return await _write_replay(call, forwards=False, step_id=params.step)


@verb("desktop.redo", "Declaration")
async def redo(call: Call, params: Params) -> Json:
    """Brings back the step that was undone last, and returns it."""
    return await _write_replay(call, forwards=True)


@verb("desktop.history", "Assertive")
async def history(call: Call, params: HistoryParams) -> Json:
    """Lists the journal's steps, newest first."""

    def read(reader: Reader) -> Json:
        seq = None if params.id is None else reader.find(params.id, ADDRESSABLE, by_name=True).seq
        return {"steps": [_to_json(step) for step in journal.history(reader, params.limit, params.offset, seq)]}

    return await call.read(read)
