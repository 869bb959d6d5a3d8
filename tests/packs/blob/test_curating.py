"""Attachments under undo, merging, erasing and the complete export."""

import json
import random
import tracemalloc
import zipfile

import pytest

from khive_desktop import KhiveError
from khive_desktop.gui.api.history import Entry, read_effects
from khive_desktop.gui.features.history.wording import account_of
from khive_desktop.store import journal
from tests.packs.blob.files import attach, attached, collect, exists, let_pass, rows
from tests.packs.client import NO_SUCH_ID, Client


def test_each_change_is_a_step_of_the_records_history_and_is_undone_and_redone(kg):
    other, holder = kg.entities("Other", "Holder")
    states = [kg.contents()]
    for change in (
        lambda: attach(kg, holder, "a", b"one"),
        lambda: attach(kg, holder, "a", b"second", media_type="text/plain"),
        lambda: kg("desktop.rename_attachment", id=holder, role="a", name="b"),
        lambda: kg("desktop.detach", id=holder, role="b"),
    ):
        change()
        states.append(kg.contents())
    seq = next(seq for seq, row in states[0].items() if row.get("id") == holder)
    steps = kg.read(lambda reader: journal.history(reader, 4, of_seq=seq))[::-1]
    assert [step.name for step in steps] == [
        "Attach “a” to “Holder”",
        "Replace “a” of “Holder”",
        "Rename “a” of “Holder” to “b”",
        "Remove “b” from “Holder”",
    ]
    accounts = kg.read(lambda reader: [account_of(read_effects(reader, Entry(step), seq)) for step in steps])
    assert [each.lines[0][0] for each in accounts] == ["Added", "Replaced", "Changed", "Removed"]
    assert (accounts[0].summary, accounts[0].lines[0][1]) == ("1 attachment added", "b, attached to Holder")
    assert accounts[1].lines[1][:3] == ("size", "6 bytes", "3 bytes")
    assert len(kg.history(id=other)["steps"]) == 1
    let_pass(kg, 61), collect(kg), kg.restart()
    for state in states[-2::-1]:
        kg.undo()
        assert kg.contents() == state
    kg.redo(), kg.redo()
    assert (kg.contents(), attached(kg, holder)) == (states[2], {"a": b"second"})


def test_reversing_an_older_step_never_strands_or_overwrites_an_attachment(kg):
    def clash(step):
        error = kg.refused("desktop.undo", step=step)
        return error.details["step"], error.reason

    holder, made = kg.entity("Holder"), kg.last_step()
    attach(kg, holder, "a", b"one")
    step, reason = clash(made)
    assert step == kg.last_step()
    assert "has attached a file" in reason
    attach(kg, holder, "a", b"two")
    replaced = kg.last_step()
    attach(kg, holder, "a", b"six")
    assert "has replaced the same attachment" in clash(replaced)[1]
    kg("desktop.detach", id=holder, role="a")
    detached = kg.last_step()
    attach(kg, holder, "a", b"new")
    assert "has given the role “a”" in clash(detached)[1]
    kg.undo(), kg.undo(step=made)
    assert "has removed or merged the record" in clash(detached)[1]


@pytest.mark.parametrize("make", [Client.entity, Client.note])
def test_a_merge_loses_no_content_and_its_undo_gives_each_its_own_back(kg, make):
    members = [make(kg, "Twin") for _ in range(3)]
    own = [
        {"content": b"first", "same": b"same"},
        {"content": b"second", "content (2)": b"numbered", "same": b"same", "scan.png": b"a"},
        {"content": b"third", "scan.png": b"b"},
    ]
    for member, files in zip(members, own, strict=True):
        for role, content in files.items():
            attach(kg, member, role, content)
    before = kg.contents()
    kg("desktop.merge", into_id=members[0], from_ids=members[1:])
    gained = {"content (2)": b"numbered", "content (3)": b"second", "content (4)": b"third"}
    assert attached(kg, members[0]) == own[0] | gained | {"scan.png": b"a", "scan (2).png": b"b"}
    kg.undo()
    assert kg.contents() == before
    kg.redo()
    merged = kg.last_step() - 2
    attach(kg, members[0], "later", b"later")
    kg.undo(step=merged)
    assert [attached(kg, member) for member in members] == [own[0] | {"later": b"later"}, *own[1:]]


def test_merge_says_what_moved_and_a_dry_run_moves_nothing(kg):
    into, duplicate = kg.entities("Twin", "Twin")
    content_ref = attach(kg, duplicate, "content", b"text")
    assert kg.merge(into_id=into, from_id=duplicate, dry_run=True)["attachments_moved"] == ["content"]
    assert attached(kg, into) == {}
    kg.merge(into_id=into, from_id=duplicate)
    assert kg.get(id=duplicate)["content_ref"] == content_ref


@pytest.mark.parametrize("hard", [False, True])
@pytest.mark.parametrize("make", [Client.entity, Client.note])
def test_erasing_takes_all_the_bytes_that_a_record_ever_had_unless_another_holds_them(kg, make, hard):
    doomed, duplicate, other = (make(kg, name) for name in ("Doomed", "Doomed", "Other"))
    secret = [attach(kg, doomed, "secret", content, media_type="secret/x") for content in (b"replaced", b"current")]
    secret += [attach(kg, doomed, "secret 2", b"detached"), attach(kg, duplicate, "secret 3", b"merged")]
    attach(kg, duplicate, "secret", b"current")
    kg("desktop.detach", id=doomed, role="secret 2")
    for holder in (doomed, other):
        attach(kg, holder, "shared", b"shared"), attach(kg, holder, "undoable", b"undoable")
    kg("desktop.merge", into_id=doomed, from_ids=[duplicate])
    kg("desktop.detach", id=other, role="undoable")
    detached = kg.last_step()
    kg.delete(id=doomed, hard=hard)
    kg("desktop.erase", ids=[doomed])
    assert not any(exists(kg, each) for each in secret)
    assert (rows(kg, "attachments"), rows(kg, "blob_chunks")) == (1, 2)
    left = kg.read(lambda r: [r.db.execute(f"SELECT * FROM {t}").fetchall() for t in ("changes", "steps", "events")])
    assert not any(word in str(left) for word in ("secret", *secret))
    kg.undo(step=detached)
    assert attached(kg, other) == {"shared": b"shared", "undoable": b"undoable"}


@pytest.mark.parametrize("seed", range(6))
def test_whatever_is_done_each_row_has_its_record_and_its_bytes(seed):
    chance = random.Random(seed)
    with Client() as kg:
        ids = kg.entities("Twin", "Twin")
        moves = (
            lambda a, b, role: ids.append(kg.entity("Twin")),
            *[lambda a, b, role: attach(kg, a, role, bytes([chance.randrange(9)]))] * 4,
            lambda a, b, role: kg("desktop.detach", id=a, role=role),
            lambda a, b, role: kg("desktop.rename_attachment", id=a, role=role, name=chance.choice("ab")),
            lambda a, b, role: kg.merge(into_id=a, from_id=b),
            lambda a, b, role: kg.delete(id=a, hard=role == "a"),
            lambda a, b, role: kg("desktop.erase", ids=[a]),
            *[lambda a, b, role: kg.undo(step=max(1, kg.last_step() - chance.randrange(8)))] * 2,
            lambda a, b, role: kg.undo(),
            lambda a, b, role: kg.redo(),
        )
        for _ in range(150):
            try:
                chance.choice(moves)(*chance.choices(ids[-4:], k=2), chance.choice("ab"))
            except KhiveError as error:
                if error.code in ("storage", "internal"):
                    raise
            let_pass(kg, 61), collect(kg)
            contents = kg.contents()
            for row in (row for row in contents.values() if "role" in row):
                assert contents[row["record_seq"]]["merged_into"] is None
                assert exists(kg, row["content_ref"])


def test_the_complete_export_carries_each_blob_once_and_its_import_replaces_nothing(kg, tmp_path):
    entity, trashed, note = *kg.entities("Holder", "Trashed"), kg.note("A note")
    content_ref = attach(kg, entity, "content", b"same", media_type="text/plain")
    attach(kg, entity, "copy", b"same"), attach(kg, trashed, "a", b"same"), attach(kg, note, "b", b"")
    attach(kg, note, "gone", b"only in the history"), kg.undo(), kg.delete(id=trashed)
    assert kg("desktop.export", path=str(tmp_path / "graph.json"))["left_out"]["attachments"] == 4
    path = tmp_path / "all.zip"
    assert kg("desktop.export", path=str(path))["attachments"] == 4
    with zipfile.ZipFile(path) as package:
        assert sorted(package.read(name) for name in package.namelist() if name.startswith("blobs/")) == [b"", b"same"]
        assert content_ref.encode() not in package.read("entities.ndjson")
    with Client() as other:
        other.take(path, dry_run=True)
        assert rows(other, "blobs") == 0
        assert other.take(path)["also_added"]["attachments"] == 4
        for record in (entity, trashed, note):
            assert other.get(id=record, include_deleted=True) == kg.get(id=record, include_deleted=True)
        assert "also_added" not in other.take(path)
        other.undo()
        assert other.contents() == {}
        other.redo(), attach(other, note, "b", b"mine"), other.take(path)
        assert attached(other, note) == {"b": b"mine", "b (2)": b""}


def test_an_export_holds_only_a_chunk_of_a_blob_at_a_time(kg, tmp_path):
    holder = kg.entity("Holder")
    kg("desktop.export", path=str(tmp_path / "warm.zip"))
    attach(kg, holder, "large", bytes(12 * 2**20))
    tracemalloc.start()
    try:
        kg("desktop.export", path=str(tmp_path / "all.zip"))
        assert tracemalloc.get_traced_memory()[1] < 4 * 2**20
    finally:
        tracemalloc.stop()


def rewritten(tmp_path, edit):
    """An export of one entity with one attachment, after `edit(name, bytes)` of each member."""
    with Client() as kg:
        attach(kg, kg.entity("Holder"), "scan", b"bytes")
        kg("desktop.export", path=str(tmp_path / "good.zip"))
    with zipfile.ZipFile(tmp_path / "good.zip") as good, zipfile.ZipFile(tmp_path / "edited.zip", "w") as edited:
        for name in good.namelist():
            if (content := edit(name, good.read(name))) is not None:
                edited.writestr(name, content)
    return str(tmp_path / "edited.zip")


def test_an_export_from_before_attachments_is_still_imported(tmp_path):
    def as_it_was(name, content):
        if name == "manifest.json":
            del (manifest := json.loads(content))["parts"]["attachments"]
            return json.dumps(manifest)
        return None if name.startswith(("attachments", "blobs")) else content

    with Client() as kg:
        kg.take(rewritten(tmp_path, as_it_was))
        assert kg.names() == ["Holder"]


@pytest.mark.parametrize(
    ("member", "change", "says"),
    [
        ("blobs/", b"other", "do not match"),
        ("blobs/", None, "is not in the export"),
        ("attachments", {"role": ""}, "role must not be empty"),
        ("attachments", {"content_ref": "manifest.json"}, "64 hexadecimal"),
        ("attachments", {"record_uuid": NO_SUCH_ID}, "its record"),
    ],
)
def test_a_faulty_attachment_refuses_the_whole_import(tmp_path, member, change, says):
    def edit(name, content):
        if not name.startswith(member):
            return content
        return json.dumps(json.loads(content) | change) if isinstance(change, dict) else change

    with Client() as kg:
        reason = kg.refused("desktop.import", paths=[rewritten(tmp_path, edit)]).reason
        assert "attachments.ndjson, line 1" in reason
        assert says in reason
        assert rows(kg, "blobs") == 0
