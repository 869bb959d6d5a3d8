import asyncio
import os
import subprocess
import sys

import pytest

from khive_desktop.serve import session_bus
from khive_desktop.store import keychain, lock_mark, rekeying
from tests.serve.agent import outcomes, over_mcp, over_socket, proposal_of, served, writer_held

# The SDK's client with its own defaults, which pass on no address of a bus.
_CLIENT = """
import asyncio, os, sys
from mcp import Client, StdioServerParameters, stdio_client

async def main():
    private = {name: os.environ[name] for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")}
    arguments = ["-m", "khive_desktop", "mcp", "--db", sys.argv[1]]
    async with Client(stdio_client(StdioServerParameters(command=sys.executable, args=arguments, env=private))) as mcp:
        print((await mcp.call_tool("request", {"ops": "stats()"})).content[0].text)

asyncio.run(main())
"""


async def test_a_request_under_way_writes_and_returns_nothing_more(store_path, store_key, caplog):
    caplog.set_level("INFO", "khive_desktop")
    async with served(store_path, store_key) as (owner, _), over_socket(store_path) as agent:
        async with writer_held(owner):
            asking = asyncio.ensure_future(agent.ask(f"[stats(), {proposal_of('Tides')}, stats()]"))
            while "verb=propose" not in caplog.text:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            lock_mark.lock(store_path)
        assert outcomes(await asking) == ["locked"] * 3
        assert (await owner.dispatch("list", {"kind": "proposal", "actor": "*"}))["items"] == []


async def test_only_the_stores_own_key_is_proof(store_path, store_key, tmp_path):
    lock_mark.lock(store_path)
    async with served(store_path, store_key), over_socket(store_path) as agent:
        assert (await agent.send("stats()", key_proof="0" * 64))["error"]["code"] == "locked"
        await agent.result("stats()", key_proof=store_key.proof)
        async with over_mcp(store_path, KHIVE_PASSPHRASE="another") as guessing:
            assert "does not open it" in (await guessing.error("stats()"))["message"]


async def test_an_agent_with_the_passphrase_opens_a_locked_store_itself(store_path, store_key):
    lock_mark.lock(store_path)
    async with over_mcp(store_path, KHIVE_PASSPHRASE=store_key.recovery_key) as agent:
        await agent.result(proposal_of("Tides"))


def test_the_mark_outlasts_a_new_passphrase(store_path, store_key, quick_keys):
    lock_mark.lock(store_path)
    rekeying.change_passphrase(store_path, store_key, "a new one")
    assert lock_mark.is_locked(store_path)
    lock_mark.unlock(store_path)
    assert not lock_mark.is_locked(store_path)


@pytest.mark.unix
def test_the_mark_follows_a_rename(store_path):
    try:
        os.setxattr(store_path, "user.probe", b"")
    except OSError:
        pytest.skip("this file system has no attributes")
    lock_mark.lock(store_path)
    renamed = store_path.rename(store_path.with_name("other.khive"))
    assert lock_mark.is_locked(renamed)
    lock_mark.unlock(renamed)
    assert not lock_mark.is_locked(renamed)


def test_a_store_that_is_only_read_is_marked_elsewhere(store_path, monkeypatch):
    lock_mark.lock(store_path, read_only=True)
    monkeypatch.setenv("XDG_STATE_HOME", "/nowhere")
    assert lock_mark.is_locked(store_path)
    assert list(store_path.parent.iterdir()) == [store_path]
    lock_mark.unlock(store_path)
    assert not lock_mark.is_locked(store_path)


def test_a_remembered_key_is_found_though_the_client_strips_the_bus(secret_service, store_path, store_key):
    def ask():
        return subprocess.run([sys.executable, "-c", _CLIENT, store_path], capture_output=True, text=True, check=True)

    keychain.remember(store_key)
    assert '"succeeded":1' in ask().stdout
    lock_mark.lock(store_path)
    assert '"code":"locked"' in ask().stdout


@pytest.mark.unix
def test_without_an_inherited_bus_the_standard_one_is_taken(monkeypatch, tmp_path):
    (socket := tmp_path / str(os.getuid()) / "bus").parent.mkdir()
    socket.touch()
    monkeypatch.setattr(session_bus, "_ancestors", list)
    monkeypatch.setattr(session_bus, "_RUNTIME_FOLDERS", tmp_path)
    monkeypatch.delenv("XDG_RUNTIME_DIR", raising=False)
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS")
    session_bus.find_session_bus()
    assert os.environ["DBUS_SESSION_BUS_ADDRESS"] == f"unix:path={socket}"
