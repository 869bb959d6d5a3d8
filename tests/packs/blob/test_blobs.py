import base64
import random
import shutil
from dataclasses import replace

import pytest
from blake3 import blake3

from khive_desktop import StorageError
from khive_desktop.model.attachments import MAX_BLOB_BYTES
from khive_desktop.store.blobs import CHUNK_BYTES
from tests.packs.blob.files import (
    ABSENT_REF,
    EMPTY_REF,
    as_text,
    attach,
    collect,
    exists,
    let_pass,
    put,
    rows,
    run_sql,
)
from tests.packs.client import Client
from tests.serve.agent import call, over_socket, served


@pytest.mark.parametrize("size", [0, 1, 2, CHUNK_BYTES, 5 * CHUNK_BYTES + 1])
def test_a_blob_is_put_once_under_its_digest_and_comes_back_whole(kg, size):
    content = random.Random(size).randbytes(size)
    stored = {"content_ref": blake3(content).hexdigest() if size else EMPTY_REF, "size": size}
    assert kg("blob.stat", content_ref=stored["content_ref"]) == {"content_ref": stored["content_ref"], "exists": False}
    assert kg("blob.put", bytes=as_text(content)) == kg("blob.put", bytes=as_text(content)) == stored
    assert (rows(kg, "blobs"), rows(kg, "blob_chunks")) == (1, -(-size // CHUNK_BYTES))
    kg.restart()
    assert kg("blob.stat", content_ref=stored["content_ref"]) == stored | {"exists": True}
    assert kg("blob.get", content_ref=stored["content_ref"]) == stored | {"bytes": as_text(content)}
    assert kg.history()["steps"] == []


def test_a_range_is_a_slice_and_size_stays_the_whole():
    with Client() as kg:
        content_ref = put(kg, b"0123456789")
        for wanted, part in (
            ({}, b"0123456789"),
            ({"offset": 7}, b"789"),
            ({"length": 2}, b"01"),
            ({"offset": 8, "length": 50}, b"89"),
            ({"offset": 3, "length": 0}, b""),
            ({"offset": 10}, b""),
        ):
            reply = kg("blob.get", content_ref=content_ref, range=wanted)
            assert (base64.b64decode(reply["bytes"]), reply["size"]) == (part, 10)
            assert reply["range"] == {"offset": wanted.get("offset", 0), "length": len(part)}
        for wanted in ({"offset": 11}, {"offset": -1}, {"length": -1}, {"end": 3}, [0, 1]):
            assert kg.refused("blob.get", content_ref=content_ref, range=wanted).code == "invalid_input"


def test_a_malformed_content_ref_is_invalid_and_an_absent_one_not_found(kg):
    put(kg, b"")
    for verb in ("blob.get", "blob.stat"):
        for malformed in (EMPTY_REF.upper(), EMPTY_REF[1:], EMPTY_REF + "\n", "g" * 64, "", 5):
            assert kg.refused(verb, content_ref=malformed).code == "invalid_input"
    assert kg.refused("blob.get", content_ref=ABSENT_REF).code == "not_found"


def test_what_is_not_base64_is_refused(kg):
    padded_inside = "A" * (3 * 2**18 - 2) + "==AAAA"
    for text in ("abc", "ab!d", "ab\nd", "éééé", "QQ==QQ==", "====", "QQ=A", padded_inside):
        assert "not base64" in kg.refused("blob.put", bytes=text).reason
    assert rows(kg, "blobs") == 0


def test_a_blob_has_at_most_64_mib():
    with Client() as kg:
        assert "64 MiB" in kg.refused("blob.put", bytes=as_text(bytes(MAX_BLOB_BYTES + 1))).reason
        content_ref = put(kg, bytes(MAX_BLOB_BYTES))
        assert kg("blob.get", content_ref=content_ref, range={"length": 1})["size"] == 64 * 2**20


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE blob_chunks SET bytes = x'00' WHERE start > 0",
        "UPDATE blob_chunks SET bytes = x'0102' WHERE start > 0",
        "DELETE FROM blob_chunks WHERE start > 0",
    ],
)
def test_any_read_verifies_the_whole_blob_and_stat_reads_none_of_it(kg, damage, tmp_path):
    content_ref = attach(kg, kg.entity("Holder"), "content", bytes(CHUNK_BYTES) + b"\1")
    run_sql(kg, damage)
    assert "do not match its digest" in kg.refused("blob.get", content_ref=content_ref, range={"length": 1}).reason
    assert "do not match its digest" in kg.refused("desktop.export", path=str(tmp_path / "all.zip")).reason
    assert list(tmp_path.iterdir()) == []
    assert exists(kg, content_ref)
    assert kg.registry.runtime.hydrator.budget.reserved == 0


def test_new_content_must_leave_the_floor_of_free_space(kg, store_path, tmp_path):
    holder, runtime = kg.entity("Holder"), kg.registry.runtime
    known = put(kg, b"known")
    with Client() as other:
        attach(other, other.entity("Other"), "content", b"new")
        other("desktop.export", path=str(tmp_path / "all.zip"))
    assert runtime.settings.blob_floor_bytes == 2**30
    runtime.settings = replace(runtime.settings, blob_floor_bytes=shutil.disk_usage(store_path).total)
    for error in (
        kg.refused("blob.put", bytes=as_text(b"new")),
        kg.refused("attach", id=holder, role="content", bytes=as_text(b"new")),
        kg.refused("desktop.import", paths=[str(tmp_path / "all.zip")]),
    ):
        assert "make room" in error.reason
        assert error.to_wire()["domain_disposition"] == "not_committed"
    assert attach(kg, holder, "content", b"known") == known
    assert rows(kg, "blobs") == 1


def test_collection_takes_only_old_blobs_that_no_row_and_no_step_refers_to(kg):
    holder, trashed, removed = kg.entities("Holder", "Trashed", "Removed")
    live = [attach(kg, holder, "content", b"replaced"), attach(kg, holder, "content", b"current")]
    live += [attach(kg, trashed, "a", b"trashed"), attach(kg, removed, "a", b"removed")]
    kg.delete(id=trashed), kg.delete(id=removed, hard=True)
    live.append(attach(kg, holder, "undone", b"undone"))
    kg.undo()
    old, put_again = put(kg, b"old"), put(kg, b"put again")
    run_sql(kg, "INSERT INTO blobs (content_ref, size, put_at) VALUES ('not a digest', 0, 0)")
    let_pass(kg, 59)
    assert collect(kg) == (0, 0, 2)
    let_pass(kg, 2)
    put(kg, b"put again")
    assert collect(kg, dry_run=True) == (1, 3, 1)
    assert exists(kg, old)
    assert collect(kg) == (1, 3, 1)
    assert not exists(kg, old)
    assert all(exists(kg, each) for each in (*live, put_again))
    assert (rows(kg, "blobs"), rows(kg, "blob_chunks")) == (7, 6)
    assert not any("collect" in row["verb"] for row in kg.verbs()["verbs"])


def test_collection_sees_what_another_opener_attached_and_refuses_an_old_format(kg, store_path, store_key):
    content_ref = put(kg, b"late")
    with Client(store_path, store_key) as other:
        attach(other, other.entity("Holder"), "content", b"late")
    let_pass(kg, 61)
    assert collect(kg).blobs == 0
    assert exists(kg, content_ref)
    run_sql(kg, "PRAGMA user_version = 1")
    with pytest.raises(StorageError, match="older format"):
        collect(kg)


async def test_an_agent_reads_in_ranges_what_is_too_big_for_a_reply_and_writes_nothing(store_path, store_key):
    async with served(store_path, store_key) as (registry, _), over_socket(store_path) as wire:
        holder = (await registry.dispatch("create", {"kind": "concept", "name": "Holder"}))["id"]
        big = await registry.dispatch("attach", {"id": holder, "role": "big", "bytes": as_text(bytes(7 * 2**20))})
        whole = {"content_ref": big["content_ref"]}
        for ops in (call("blob.get", **whole), call("get", id=holder, hydrate=["big"])):
            assert "one range at a time" in (await wire.error(ops))["message"]
        assert registry.runtime.hydrator.budget.peak == 0
        nearly = call("blob.get", **whole, range={"length": 6 * 2**20})
        assert (await wire.error(nearly, presentation="verbose"))["code"] == "result_too_large"
        assert (await wire.result(call("blob.get", **whole, range={"length": 3})))["bytes"] == "AAAA"
        for ops in (call("blob.put", bytes="AAAA"), call("attach", id=holder, role="a", bytes="AAAA")):
            assert (await wire.error(ops))["code"] == "permission_denied"
