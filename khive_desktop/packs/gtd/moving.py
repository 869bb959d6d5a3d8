"""`gtd.transition` and `gtd.complete`: the only verbs that change a task's status."""

import logging

from khive_desktop.model.errors import InvalidInput, StorageError
from khive_desktop.model.records import quoted
from khive_desktop.model.time import micros_to_iso
from khive_desktop.model.values import Json
from khive_desktop.packs.gtd.task import FINAL, MOVES, TASK, Task, parse_status
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store.connection import storage_errors
from khive_desktop.store.tables import NOTES
from khive_desktop.store.transaction import Transaction

log = logging.getLogger(__name__)

AUDIT_TABLE = (
    """CREATE TABLE IF NOT EXISTS gtd_lifecycle_audit (
        note_id TEXT NOT NULL, from_state TEXT NOT NULL, to_state TEXT NOT NULL, note TEXT, at INTEGER NOT NULL,
        namespace TEXT NOT NULL
    ) STRICT""",
    "CREATE INDEX IF NOT EXISTS erased_with_task ON gtd_lifecycle_audit (note_id)",
)
# The journal copies a task's properties at each move. The audit table has all the moves.
_MOVES_KEPT = 50
_STEP_NAMES = {"done": "Complete {}", "cancelled": "Cancel {}"}


class TaskParams(Params):
    id: str
    """The task's UUID, or 8 or more of its first digits."""


class TransitionParams(TaskParams):
    status: str
    """inbox, next, active, waiting, someday, done or cancelled."""
    note: str | None = None
    """Why, kept with the move."""


class CompleteParams(TaskParams):
    status: str = "done"
    """`done` or `cancelled`."""
    result: str | None = None
    """What came of it."""


def _find(tx: Transaction, reference: str) -> Task:
    note = tx.find_live(reference, [NOTES])
    if note.kind != TASK:
        raise InvalidInput(f"{quoted(note)} is of the kind {note.kind}, not a task", field="id")
    return Task(note)


def _audit(tx: Transaction, task: Task, status: str, remark: str | None) -> bool:
    row = (task.note.id, task.status, status, remark, tx.now, task.note.namespace)
    sql = (
        "INSERT INTO gtd_lifecycle_audit (note_id, from_state, to_state, note, at, namespace) VALUES (?, ?, ?, ?, ?, ?)"
    )
    try:
        with storage_errors():
            tx.db.execute(sql, row)
    except StorageError as error:
        # A full disk has ended the whole transaction, and so the change does not stand.
        if not tx.db.in_transaction:
            raise
        log.warning("a task's move was not audited: %s", error)
        return False
    return True


def _move(tx: Transaction, task: Task, status: str, remark: str | None, also: Json) -> Json:
    if status not in (legal := MOVES[task.status]):
        advice = f"it may move to: {', '.join(legal)}" if legal else "that is final, and a task is never reopened"
        raise InvalidInput(f"{task.quoted} is {task.status} and cannot move to {status}; {advice}", field="status")
    move, now = {"from": task.status, "to": status}, micros_to_iso(tx.now)
    earlier = task.properties.get("transition_history")
    history = [
        *(earlier if isinstance(earlier, list) else ()),
        move | {"at": now} | ({"note": remark} if remark else {}),
    ]
    changes = also | {"status": status, "transition_history": history[-_MOVES_KEPT:]}
    if status in FINAL:
        changes["completed_at"] = now
    note = tx.save(task.note, task.note._replace(properties=task.properties | changes))
    tx.log(
        "task_transitioned", {"id": note.id, "namespace": note.namespace} | move, substrate="note", target_id=note.id
    )
    tx.name = _STEP_NAMES.get(status, f"Move {{}} to {status}").format(task.quoted)
    return {"id": note.id[:8], "full_id": note.id} | move | {"audit_persisted": _audit(tx, task, status, remark)}


@verb("gtd.transition", "Declaration")
async def transition(call: Call, params: TransitionParams) -> Json:
    """Moves a task to another status. A task that is done or cancelled stays so."""
    status = parse_status(params.status)

    def run(tx: Transaction) -> Json:
        task = _find(tx, params.id)
        if task.status == status:
            stayed = {"id": task.note.id[:8], "full_id": task.note.id, "from": status, "to": status}
            return {"transitioned": False} | stayed | {"note": "already in target status"}
        moved = _move(tx, task, status, params.note, {})
        return {"transitioned": True} | moved | {"is_terminal": status in FINAL} | task.brief()

    return await call.write(run)


@verb("gtd.complete", "Declaration")
async def complete(call: Call, params: CompleteParams) -> Json:
    """Finishes or cancels an open task."""
    if (status := parse_status(params.status)) not in FINAL:
        raise InvalidInput(f"a task is completed as {' or '.join(FINAL)}, not as {status}", field="status")

    def run(tx: Transaction) -> Json:
        result = params.model_dump(include={"result"}, exclude_none=True)
        moved = _move(tx, _find(tx, params.id), status, params.result, result)
        return {"completed": True} | moved | {"completed_at": micros_to_iso(tx.now)}

    return await call.write(run)
