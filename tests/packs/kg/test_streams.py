import subprocess
import sys
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from khive_desktop import Conflict, InvalidInput, KindHook
from khive_desktop.runtime.presentation import present
from khive_desktop.store import streams
from tests.packs.client import AGENT, Client, pick


def append(kg, record, stream="log", **options):
    return kg("stream.append", stream=stream, record=record, **options)


def records(kg, stream="log", **options):
    return [entry["record"] for entry in kg("stream.read", stream=stream, **options)["entries"]]


def member(record, **fields):
    return {"op": "append", "stream": "log", "record": record} | fields


def test_any_json_value_comes_back_untouched_and_numbered(kg):
    values = [None, "", 0, 1.0, False, [], {"id": "3f2504e0-4f89-41d3-9a0c-0305e82c3301", "score": 0.123456, "a": None}]
    replies = [append(kg, value) for value in values]
    page = kg("stream.read", stream="log")
    assert page["entries"] == [reply | {"record": value} for reply, value in zip(replies, values, strict=True)]
    assert [reply["seq"] for reply in replies] == [1, 2, 3, 4, 5, 6, 7]
    assert repr([entry["record"] for entry in present("stream.read", page, "agent", 0)["entries"]]) == repr(values)
    assert kg("stream.stat", stream="log") == {"head_seq": 7, "count": 7}
    note = kg.get(id=append(kg, 1, note_kind="insight", tags=["a"])["id"])
    assert (kg.get(id=replies[0]["id"])["kind"], note["kind"], note["properties"]) == (
        "observation",
        "insight",
        {"tags": ["a"]},
    )


def test_reading_in_pages_and_an_unknown_stream(kg):
    assert kg("stream.read", stream="log") == {"entries": [], "head_seq": 0, "next_after": None}
    kg("stream.batch", ops=[member(n) for n in range(1, 13)])
    pages = [kg("stream.read", stream="log", after=after, limit=5) for after in (0, 5, 10, 99)]
    assert [pick(page, "head_seq", "next_after") for page in pages] == [(12, 5), (12, 10), (12, None), (12, None)]
    assert [entry["record"] for page in pages for entry in page["entries"]] == list(range(1, 13))


def test_a_stream_is_a_name_within_a_namespace(kg):
    names = ["log", "Log", "log 1", 'log" 0', "log*", "é" * 256]
    assert [append(kg, name, name)["seq"] for name in names] == [1] * len(names)
    assert append(kg, "there", namespace="other")["seq"] == 1
    assert [records(kg, name) for name in names] == [[name] for name in names]
    assert sorted(place.stream for _, place in kg.read(streams.all_heads)) == sorted([*names, "log"])
    for name in ("é" * 256 + "e", "a\0b"):
        assert kg.refused("stream.append", stream=name, record=1).details["field"] == "stream"
    assert kg.refused("stream.append", stream="log").details["field"] == "record"


def test_expected_seq_must_be_the_next_number(kg):
    append(kg, "a", expected_seq=1)
    error = kg.refused("stream.append", stream="log", record="b", expected_seq=1)
    details = {"reason": "seq_conflict", "stream": "log", "expected_seq": "1", "next_seq": "2"}
    assert (error.code, error.details) == ("conflict", details)


def test_a_batch_reports_refused_members_or_undoes_everything(kg):
    ops = [member("a"), member("b", expected_seq=1), {"op": "trim"}, member("c", expected_seq=2)]
    for atomic_ops, reason in ((ops, "seq_conflict"), ([ops[0], ops[2]], "unknown_op")):
        assert pick(kg.refused("stream.batch", ops=atomic_ops, atomic=True).details, "member", "reason") == (
            "1",
            reason,
        )
    for malformed in (3, {}, {"op": "append", "stream": "log"}, member(1, stream=2), member(1, colour="red")):
        assert kg.refused("stream.batch", ops=[member("a"), malformed]).code == "invalid_input"
    reply = kg("stream.batch", ops=ops)
    outcomes = [each.get("seq") or each["details"]["reason"] for each in reply["results"]]
    assert (outcomes, reply["committed"], records(kg)) == ([1, "seq_conflict", "unknown_op", 2], True, ["a", "c"])


def test_kind_hooks_apply(kg):
    calls = {"stream.append": member(1, note_kind="memory"), "stream.batch": {"ops": [member(1, note_kind="memory")]}}
    del calls["stream.append"]["op"]
    for verb, params in calls.items():
        error = kg.refused(verb, **params)
        assert pick(error.details, "reason", "kind", "route") == ("kind_admission_refused", "memory", verb)
    created = []

    class Stamping(KindHook):
        async def prepare_create(self, runtime, args):
            args["tags"] = ["stamped"]

        async def after_create(self, runtime, record_id, args):
            created.append(record_id)

    kg.registry.runtime.kind_hooks["observation"] = Stamping()
    append(kg, 1), kg("stream.batch", ops=[member(2), member(3, expected_seq=9)])
    assert created == kg.ids("note", tags=["stamped"])[::-1] == kg.ids("note")[::-1]


def test_an_entry_cannot_be_changed_or_deleted(kg):
    entry, other = append(kg, {"a": 1})["id"], kg.note("Another")
    attempts = [
        ("update", {"id": entry} | patch) for patch in ({"content": "2"}, {"properties": {"a": 1}}, {"tags": ["t"]})
    ]
    attempts += [("delete", {"id": entry}), ("delete", {"id": entry, "hard": True})]
    attempts += [("desktop.delete", {"ids": [other, entry]}), ("desktop.tag", {"ids": [entry], "add": ["t"]})]
    for into, duplicate in ((entry, other), (other, entry)):
        attempts += [("merge", {"kind": "note", "into_id": into, "from_id": duplicate})]
        attempts += [("desktop.merge", {"into_id": into, "from_ids": [duplicate]})]
    for verb, params in attempts:
        error = kg.refused(verb, **params)
        assert (error.code, error.details["reason"]) == ("conflict", "stream_member"), verb
    assert kg.refused("desktop.erase", ids=[entry]).code == "conflict"
    assert kg.update(id=entry, name="First", salience=0.9)["name"] == "First"


def test_undo_takes_entries_only_from_the_end(kg):
    append(kg, "a")
    first = kg.last_step()
    append(kg, "b")
    assert pick(kg.refused("desktop.undo", step=first).details, "reason", "step") == ("later_step", kg.last_step())
    kg.undo()
    assert records(kg) == ["a"]
    kg.redo()
    assert records(kg) == ["a", "b"]
    kg.undo()
    append(kg, "the agent's", by=AGENT)
    assert [kg.refused(verb).details["step"] for verb in ("desktop.redo", "desktop.undo")] == [kg.last_step()] * 2


@settings(max_examples=25)
@given(
    st.lists(st.one_of(st.sampled_from(["own", "agent", "undo", "redo"]), st.integers(1, 12)), min_size=8, max_size=20)
)
def test_no_history_leaves_a_gap(moves):
    with Client() as kg:
        for move in moves:
            with suppress(Conflict, InvalidInput):
                if move in ("own", "agent"):
                    kg("stream.batch", ops=[member(1), member(2)], by=AGENT if move == "agent" else None)
                elif move in ("undo", "redo"):
                    kg(f"desktop.{move}")
                elif kg.history()["steps"]:
                    kg.undo(step=min(move, kg.last_step()))
            numbers = sorted(int(note["key"].split()[-1]) for note in kg.items("note"))
            assert numbers == list(range(1, kg("stream.stat", stream="log")["head_seq"] + 1))


def test_a_complete_export_brings_streams_back_and_never_mixes_two(kg, tmp_path):
    kg("stream.batch", ops=[member(n) for n in range(3)])
    kg("desktop.export", path=str(path := tmp_path / "all.zip"))
    with Client() as fresh, Client() as busy:
        fresh.take(path), fresh.take(path)
        assert fresh("stream.read", stream="log") == kg("stream.read", stream="log")
        assert append(fresh, "more")["seq"] == 4
        append(busy, "its own")
        assert "entry 1 of the stream “log”" in busy.refused("desktop.import", paths=[str(path)]).reason


APPENDING = """
import asyncio, sys
from khive_desktop import open_store
with open_store(*sys.argv[1:]) as registry:
    print(flush=True)
    for n in range(40):
        asyncio.run(registry.dispatch("stream.append", {"stream": "log", "record": -n - 1}))
"""


def test_two_processes_append_at_once(kg, store_path, store_key):
    with subprocess.Popen([sys.executable, "-c", APPENDING, store_path, store_key.recovery_key], stdout=-1) as other:
        other.stdout.readline()
        numbers = [append(kg, n)["seq"] for n in range(40)]
    stored = records(kg)
    assert (other.returncode, sorted(stored)) == (0, list(range(-40, 40)))
    assert [stored[number - 1] for number in numbers] == list(range(40))


def test_streams_are_read_by_their_index(kg):
    append(kg, 1)

    def plans(reader):
        reader.db.set_trace_callback((statements := []).append)
        streams.entries(reader, "local", "log", 0, 5), streams.all_heads(reader)
        reader.db.set_trace_callback(None)
        return [row[-1] for sql in statements for row in reader.db.execute(f"EXPLAIN QUERY PLAN {sql}")]

    assert {plan.startswith("SEARCH") and "stream_entries" in plan for plan in kg.read(plans)} == {True}
