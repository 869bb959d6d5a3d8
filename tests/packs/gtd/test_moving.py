"""A task's moves between statuses, and their audit."""

from itertools import permutations

from tests.packs.client import NO_SUCH_ID, Client, pick

LEGAL = {
    "inbox": "next active waiting someday done cancelled",
    "next": "active waiting someday done cancelled",
    "active": "next waiting someday done cancelled",
    "waiting": "next active someday done cancelled",
    "someday": "next active done cancelled",
    "done": "",
    "cancelled": "",
}


def audit(kg):
    sql = "SELECT note_id, from_state, to_state, note, namespace, at > 0 FROM gtd_lifecycle_audit"
    return kg.read(lambda reader: reader.db.execute(sql).fetchall())


def test_only_the_legal_moves_are_made(kg, task):
    for start, end in permutations(LEGAL, 2):
        made = task()
        kg("gtd.transition", id=made, status=start)
        if end in LEGAL[start].split():
            moved = kg("gtd.transition", id=made, status=end)
            assert pick(moved, "from", "to", "is_terminal") == (start, end, not LEGAL[end])
        else:
            error = kg.refused("gtd.transition", id=made, status=end)
            assert error.code == "invalid_input"
            assert (", ".join(LEGAL[start].split()) or "never reopened") in error.reason


def test_a_move_is_answered_audited_logged_and_undone(kg, task):
    made = task("Write", assignee="ada", namespace="work")
    before, ids = kg.contents(), {"id": made[:8], "full_id": made}
    stayed = {"transitioned": False, "from": "inbox", "to": "inbox", "note": "already in target status"}
    assert kg("gtd.transition", id=made, status="todo") == ids | stayed
    moved = {"transitioned": True, "from": "inbox", "to": "waiting", "is_terminal": False, "audit_persisted": True}
    told = {"title": "Write", "priority": "p2", "assignee": "ada", "due": None}
    assert kg("gtd.transition", id=made[:8], status="blocked", note="No ink") == ids | moved | told
    assert audit(kg) == [(made, "inbox", "waiting", "No ink", "work", 1)]
    assert [pick(event["payload"], "id", "to") for event in kg.events("task_transitioned")] == [(made, "waiting")]
    kg.undo()
    assert kg.contents() == before


def test_complete_ends_any_open_task_once(kg, task):
    for start in ("inbox", "next", "active", "waiting", "someday"):
        reply = kg("gtd.complete", id=(made := task(status=start)), result="Sent")
        assert pick(reply, "completed", "full_id", "from", "to", "audit_persisted") == (True, made, start, "done", True)
        assert pick(kg.get(id=made)["properties"], "completed_at", "result") == (reply["completed_at"], "Sent")
    assert kg("gtd.complete", id=task(), status="cancelled")["to"] == "cancelled"
    for wrong in ({"id": made}, {"id": task(), "status": "next"}, {"id": kg.note("No task")}):
        assert kg.refused("gtd.complete", **wrong).code == "invalid_input"
    assert kg.refused("gtd.complete", id=NO_SUCH_ID).code == "not_found"


def test_a_move_stands_when_its_audit_fails(kg, task):
    made = task()
    kg.write_unchecked(lambda tx: tx.db.execute("DROP TABLE gtd_lifecycle_audit"))
    assert kg("gtd.complete", id=made)["audit_persisted"] is False
    assert kg.get(id=made)["status"] == "done"


def test_erasing_a_task_leaves_no_text_even_without_the_pack(kg, task, store_path, store_key):
    doomed, kept = task("Xyzzy", description="Xyzzy too"), task()
    kg("gtd.transition", id=doomed, status="next", note="xyzzy"), kg("gtd.complete", id=doomed, result="xyzzy")
    kg("gtd.complete", id=kept), kg.delete(id=doomed)
    with Client(store_path, store_key, packs=["kg", "desktop"]) as bare:
        bare("desktop.erase", ids=[doomed])

    def everything(reader):
        tables = reader.db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        return str([reader.db.execute(f"SELECT * FROM {name}").fetchall() for (name,) in tables])

    assert "xyzzy" not in kg.read(everything).lower()
    assert [row[0] for row in audit(kg)] == [kept]
