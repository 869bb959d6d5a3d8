import asyncio
import os
import shutil
import stat
import tempfile
from pathlib import Path

import pytest

from khive_desktop import Conflict, InvalidInput, KhiveError, StorageError
from khive_desktop.host.boot import boot
from khive_desktop.serve import channel
from khive_desktop.serve.service import fingerprint
from khive_desktop.serve.socket_client import SocketClient
from khive_desktop.serve.socket_server import SocketServer
from tests.serve.agent import call, lock_of, outcomes, over_socket, proposal_of, served, writer_held
from tests.waiting import until

CREATE = call("create", kind="concept", name="Tides")


@pytest.fixture(autouse=True)
def runtime_folder(monkeypatch):
    """Short, which pytest's own folders are not."""
    with tempfile.TemporaryDirectory(dir="/tmp" if os.name == "posix" else None) as folder:
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        yield Path(folder)


@pytest.fixture
def serving(store_path, store_key):
    return lambda: served(store_path, store_key)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.unix
async def test_only_the_user_can_reach_the_socket_and_it_leaves_nothing(serving, store_path, runtime_folder):
    async with serving():
        address = channel.find(store_path)
        pid_file = address.with_suffix(".pid")
        assert address.parent == runtime_folder / "khive-desktop"
        assert list(map(mode, (address, pid_file, lock_of(store_path), address.parent))) == [0o600] * 3 + [0o700]
        assert int(pid_file.read_text()) == os.getpid()
    assert list(address.parent.iterdir()) == []
    assert not lock_of(store_path).exists()


async def test_one_program_serves_a_store_and_each_store_has_its_own_socket(serving, store_path, store_key, tmp_path):
    copy = Path(shutil.copy(store_path, tmp_path))
    async with serving() as (registry, _), over_socket(store_path) as wire:
        second = SocketServer(registry)
        with pytest.raises(Conflict, match="already serves"):
            await second.start()
        await second.close(0)
        if os.name == "posix":
            shutil.copy(lock_of(store_path), tmp_path)
        assert await SocketClient(copy).send(None) is None
        async with served(copy, store_key), over_socket(copy) as other:
            await wire.result(proposal_of("Tides"))
            assert (await other.result('list(kind="proposal")'))["items"] == []


@pytest.mark.unix
async def test_the_socket_fits_however_long_the_paths_are(store_path, store_key, tmp_path, monkeypatch):
    (deep := tmp_path / ("é" * 100) / ("x" * 200)).mkdir(parents=True, mode=0o700)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(deep))
    monkeypatch.setattr(tempfile, "tempdir", str(deep))
    store = Path(shutil.copy(store_path, deep))
    async with served(store, store_key), over_socket(store) as wire:
        assert (await wire.result("whoami()"))["actor_id"] == "scout"


@pytest.mark.unix
async def test_a_folder_that_others_can_enter_is_used_by_neither_end(serving, store_path, runtime_folder, monkeypatch):
    (shared := runtime_folder / "khive-desktop").mkdir()
    shared.chmod(0o755)
    monkeypatch.setattr(tempfile, "tempdir", str(runtime_folder))
    async with serving():
        folder = channel.find(store_path).parent
        assert folder != shared
        folder.chmod(0o750)
        assert channel.find(store_path) is None


@pytest.mark.unix
async def test_a_lock_that_cannot_be_made_says_why(serving, store_path):
    lock_of(store_path).mkdir()
    with pytest.raises(StorageError, match="cannot be made: Is a directory"):
        await serving().__aenter__()


async def test_a_store_without_the_gate_or_without_a_file_is_not_served(registry):
    with pytest.raises(KhiveError, match="without the agents' gate"):
        SocketServer(registry)
    with pytest.raises(InvalidInput, match="in memory"):
        await served(None, None).__aenter__()


async def test_the_identity_comes_from_the_frame_and_the_origin_never(serving, store_path):
    async with serving() as (registry, _), over_socket(store_path) as wire:
        identity = {"namespace": "work", "actor_id": "a:b", "visible_namespaces": ["shared"], "process_ref": "p"}
        reply = await wire.send("[whoami(), stats()]", request_id="r1", **identity)
        seen = reply["envelope"]["results"][0]["result"]
        assert (reply["request_id"], seen["actor_id"], seen["namespace"]) == ("r1", "a:b", "work")
        assert "shared" in seen["visible_namespaces"]
        audit = (await registry.dispatch("list", {"kind": "event", "namespace": "work"}))["items"]
        assert [event["payload"]["resource"]["request_id"] for event in audit] == ["r1", "r1"]
        assert "unknown argument 'origin'" in (await wire.send(CREATE, origin="owner"))["error"]["message"]
        assert outcomes(await wire.ask(f"[{CREATE}, crate()]", actor_id=None)) == ["permission_denied", "unknown_verb"]


async def test_a_bad_frame_runs_nothing_and_the_connection_goes_on(serving, store_path):
    async with serving() as (registry, _), over_socket(store_path) as wire:
        for fields, code in (
            ({"protocol_version": 2, "novel": 1}, "mismatch"),
            ({"config_id": "other"}, "mismatch"),
            ({"actor_id": "two words"}, "invalid_input"),
            ({"namespace": ""}, "invalid_input"),
            ({"presentation": "terse"}, "invalid_input"),
        ):
            assert (await wire.send(proposal_of("Tides"), **fields))["error"]["code"] == code
        assert (await wire.send(proposal_of("Tides") + " |"))["error"]["code"] == "parse_error"
        for body in (b"", b"[]", b"\xff{", b'{"protocol_version": 1}', b'{"ops": "\\ud800"}'):
            wire.put(body)
            assert (await wire.take())["error"]["code"] == "invalid_input"
        assert (await wire.result('list(kind="proposal")', config_id=fingerprint(registry)))["items"] == []


async def test_a_frame_over_8_mib_ends_only_its_own_connection(serving, store_path):
    async with serving(), over_socket(store_path) as wire, over_socket(store_path) as other:
        wire.writer.write((8 * 2**20 + 1).to_bytes(4, "big"))
        assert "8 MiB" in (await wire.take())["error"]["message"]
        assert await wire.reader.read() == b""
        assert (await other.result("stats()"))["entities"] == 0


async def test_results_that_overfill_a_frame_give_way_and_the_rest_arrive(serving, store_path):
    async with serving() as (registry, _), over_socket(store_path) as wire:
        await registry.dispatch("create", {"kind": "concept", "name": "Big", "properties": {"text": "x" * 3 * 2**20}})
        envelope = await wire.ask('[get(id="Big"), get(id="Big"), get(id="Big"), stats()]', presentation="verbose")
        assert outcomes(envelope) == ["result_too_large", True, True, True]
        assert envelope["summary"] == {"total": 4, "succeeded": 3, "failed": 1, "aborted": 0}


async def test_trust_set_by_another_program_counts_from_the_next_request(serving, store_path, store_key):
    async with serving(), over_socket(store_path) as wire:
        with boot(store_path, store_key) as owner:
            for trusted, outcome in ((True, True), (False, "permission_denied")):
                await owner.dispatch("desktop.trust_agent", {"name": "scout", "trusted": trusted})
                assert outcomes(await wire.ask(CREATE)) == [outcome]
                assert outcomes(await wire.ask(CREATE, actor_id="other")) == ["permission_denied"]
            (step,) = (await owner.dispatch("desktop.history"))["steps"]
            assert (step["origin"], step["actor"]) == ("agent", "actor:scout")
            for nameless in ("", "local", "two words"):
                with pytest.raises(InvalidInput, match="name"):
                    await owner.dispatch("desktop.trust_agent", {"name": nameless})


async def test_a_new_agents_read_does_not_wait_for_a_write(serving, store_path):
    async with serving() as (registry, _), over_socket(store_path) as wire:
        await registry.dispatch("create", {"kind": "concept", "name": "Tides"})
        async with writer_held(registry):
            assert (await wire.result('get(id="Tides")'))["name"] == "Tides"
        await registry.runtime.store.flush_events()
        assert [agent["name"] for agent in (await registry.dispatch("desktop.agents"))["agents"]] == ["scout"]


async def test_closing_answers_the_request_under_way_and_runs_no_later_one(serving, store_path, caplog):
    caplog.set_level("INFO", "khive_desktop")
    async with serving() as (registry, server), over_socket(store_path) as wire, over_socket(store_path) as late:
        async with writer_held(registry):
            proposing = asyncio.ensure_future(wire.result(proposal_of("Tides")))
            await until(lambda: "verb=propose" in caplog.text)
            closing = asyncio.ensure_future(server.close(60))
            assert (await late.send(proposal_of("Late")))["error"]["code"] == "closing"
        assert (await proposing)["status"] == "open"
        await closing


async def test_closing_gives_up_on_a_request_after_its_time(serving, store_path, caplog):
    caplog.set_level("INFO", "khive_desktop")
    async with serving() as (registry, server), over_socket(store_path) as wire, writer_held(registry):
        proposing = asyncio.ensure_future(wire.result(proposal_of("Tides")))
        await until(lambda: "verb=propose" in caplog.text)
        await server.close(0)
        with pytest.raises(EOFError):
            await proposing
        assert channel.find(store_path) is None
