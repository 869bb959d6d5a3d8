"""The journal's verbs: `desktop.undo`, `desktop.redo` and `desktop.history`."""

import sys
from functools import partial

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.steps import Part, Step
from khive_desktop.model.time import micros_to_iso
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.history.watched import check_not_watched
from khive_desktop.packs.desktop.long_work import CHILD_FROM_ROWS
from khive_desktop.packs.desktop.pages.files.undoing import follow_replay
from khive_desktop.packs.kg.kinds import ADDRESSABLE
from khive_desktop.packs.kg.proposals import log_replayed_decisions
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Count, Params
from khive_desktop.store import journal, parts, reversal
from khive_desktop.store.reader import Reader
from khive_desktop.store.screening import screened_entry
from khive_desktop.store.transaction import Transaction


class UndoParams(Params):
    step: int | None = None
    """An older step to take back. Edits made since are kept; one that clashes refuses the undo."""
    part: int | None = None
    """With `step`, the number of the one part of it to take back."""


class HistoryParams(Params):
    limit: Count = 50
    """How many steps."""
    offset: Count = 0
    """How many of the newest to pass over."""
    id: str | None = None
    """Only the steps that touched this record, each with the `parts` that did."""
    query: str | None = None
    """Only the steps that have these words, or that have `parts` with them in their own or their entities' names."""
    step: int | None = None
    """Only this step, with its `parts`. `limit` and `offset` then count those."""


def _to_json(step: Step) -> Json:
    return step._asdict() | {"at": micros_to_iso(step.at)}


def _with_parts(step: Step, found: list[Part]) -> Json:
    own = [part for part in found if part.step == step.id]
    return _to_json(step) | {"parts": [{"part": p.number, "name": p.name, "undone": p.undone} for p in own]}


def _replay(tx: Transaction, ontology: Ontology, *, forwards: bool, params: UndoParams) -> Json:
    from khive_desktop.packs.desktop.transfer.importing.unmerging.following import rows_following

    if forwards:
        step = reversal.redo(tx, ontology)
    elif params.step is None:
        latest = journal.next_undo(tx)
        with rows_following(tx, ontology, latest.id if latest else 0, None):
            step = reversal.undo(tx, ontology)
    else:
        check_not_watched(tx, journal.step(tx, params.step))
        with rows_following(tx, ontology, params.step, params.part):
            step = reversal.reverse(tx, ontology, params.step, params.part)
    log_replayed_decisions(tx)
    follow_replay(tx, step)
    if params.part is not None:
        return _with_parts(step, [parts.numbered(tx, step, params.part)])
    return _to_json(journal.step(tx, step.id))


async def _write_replay(call: Call, params: UndoParams, *, forwards: bool) -> Json:
    def work(reader: Reader) -> float:
        step = journal.next_redo(reader) if forwards else journal.next_undo(reader)
        return journal.work_to_replay(reader, params.step or (step.id if step else 0), params.part)

    job = partial(_replay, ontology=call.runtime.ontology, forwards=forwards, params=params)
    return await call.write(job, in_child=await call.read(work) >= CHILD_FROM_ROWS)


@verb("desktop.undo", "Declaration")
async def undo(call: Call, params: UndoParams) -> Json:
    """Takes back the owner's latest step, or the one named, or one part of that, and returns the step."""
    if params.part is not None and params.step is None:
        raise InvalidInput("a part is numbered within its step: give step too", field="step")
    return await _write_replay(call, params, forwards=False)


@verb("desktop.redo", "Declaration")
async def redo(call: Call, params: Params) -> Json:
    """Brings back the step that was undone last, and returns it."""
    return await _write_replay(call, UndoParams(), forwards=True)


def _found(reader: Reader, query: str, limit: int, offset: int) -> tuple[list[Step], list[Part]]:
    """A step that has the words counts once, and so does each part that has them."""
    most = min(limit + offset, sys.maxsize)
    # Even under a withheld name, a hit would tell that the words are there.
    named = [step for step in journal.steps_holding(reader, query, most) if screened_entry(reader, step) is step]
    hits: list[tuple[int, Part | None]] = [(step.id, None) for step in named]
    hits += [(part.step, part) for part in parts.holding(reader, query, most) if screened_entry(reader, part) is part]
    page = sorted(hits, key=lambda hit: -hit[0])[offset:most]
    steps = [journal.step(reader, step_id) for step_id in dict.fromkeys(step_id for step_id, _ in page)]
    return steps, [part for _, part in page if part]


def _listed(reader: Reader, params: HistoryParams) -> Json:
    limit = params.limit
    offset = params.offset
    if params.step is not None:
        steps = [journal.step(reader, params.step)]
        found = parts.of_step(reader, params.step, limit, offset)
    elif params.id is not None:
        seq = reader.find(params.id, ADDRESSABLE, by_name=True).seq
        steps = journal.history(reader, limit, offset, seq)
        found = parts.of_record(reader, seq)
    elif params.query is not None:
        steps, found = _found(reader, params.query, limit, offset)
    else:
        return {"steps": [_to_json(screened_entry(reader, step)) for step in journal.history(reader, limit, offset)]}
    found = [screened_entry(reader, part) for part in found]
    return {"steps": [_with_parts(screened_entry(reader, step), found) for step in steps]}


@verb("desktop.history", "Assertive")
async def history(call: Call, params: HistoryParams) -> Json:
    """Lists the journal's steps, newest first. A bulk step has a `part_count`, and each part can be undone alone."""
    if sum(given is not None for given in (params.id, params.query, params.step)) > 1:
        raise InvalidInput("give only one of id, query and step")
    return await call.read(partial(_listed, params=params))
