import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from khive_desktop import Pack
from khive_desktop.host.agents import AgentGate
from khive_desktop.host.boot import boot
from khive_desktop.serve.daemon import serve_until_stopped
from tests.serve.agent import PROGRAM, call, lock_of, over_mcp, over_socket, proposal_of, writer_held


@pytest.fixture
def daemon(environment):
    @contextmanager
    def running(*options):
        with subprocess.Popen(
            [*PROGRAM, "daemon", "--json", *options], env=environment, stdout=-1, stderr=-1
        ) as process:
            try:
                ready = json.loads(process.stdout.readline())
                assert ready["pid"] == process.pid
                yield process, Path(ready["socket"])
            finally:
                process.terminate()

    return running


async def test_an_agent_needs_no_secret_and_the_owner_trusts_it_from_the_command_line(daemon, khive, store_path):
    create = call("create", kind="concept", name="Tides")
    with daemon():
        assert "already serves" in khive("daemon", status=1).stderr
        async with over_mcp(store_path, "--actor", "scout") as agent:
            assert (await agent.error(create))["code"] == "permission_denied"
            khive("request", 'desktop.trust_agent(name="scout")')
            assert (await agent.result(create))["name"] == "Tides"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.unix
async def test_a_signal_lets_the_request_finish_and_removes_the_files(daemon, registry, store_path, number):
    with daemon("--log", "info") as (process, address):
        async with over_socket(store_path) as wire:
            async with writer_held(registry):
                proposing = asyncio.ensure_future(wire.result(proposal_of("Tides")))
                await asyncio.to_thread(any, (b"verb=propose" in line for line in process.stderr))
                process.send_signal(number)
            assert (await proposing)["status"] == "open"
            assert await asyncio.to_thread(process.wait) == 0
    assert not any(path.exists() for path in (address, address.with_suffix(".pid"), lock_of(store_path)))


async def test_what_a_killed_daemon_leaves_is_locked_and_then_replaced(daemon, store_path):
    with daemon() as (process, address):
        process.kill()
    assert os.name == "nt" or address.exists()
    async with over_mcp(store_path) as agent:
        assert (await agent.error("stats()"))["code"] == "locked"
        with daemon():
            assert (await agent.result("stats()"))["entities"] == 0


async def test_a_daemon_serves_while_it_is_still_warming(store_path, store_key):
    warming = asyncio.Event()

    class Slow(Pack):
        name, intentionally_verbless = "slow", True

        async def warm(self):
            warming.set()
            await asyncio.Future()

    with boot(store_path, store_key, packs=["kg", Slow], gate=AgentGate()) as registry:
        serving = asyncio.ensure_future(serve_until_stopped(registry, print))
        await warming.wait()
        async with over_socket(store_path) as wire:
            assert (await wire.result("stats()"))["entities"] == 0
        signal.raise_signal(signal.SIGINT)
        await serving


def test_a_daemon_that_cannot_start_says_why(khive):
    assert "in memory" in khive("daemon", "--db", ":memory:", status=1).stderr
    assert "KHIVE_DRAIN_TIMEOUT_SECS" in khive("daemon", status=1, KHIVE_DRAIN_TIMEOUT_SECS="soon").stderr


@pytest.mark.parametrize(
    ("modules", "absent"),
    [("gui.shell.workbench gui.api.core cli.main serve.daemon", "mcp"), ("cli.main serve.mcp_server", "PySide6")],
)
def test_the_window_loads_no_sdk_and_the_server_no_qt(modules, absent):
    imports = "".join(f"import khive_desktop.{name}\n" for name in modules.split())
    subprocess.run([sys.executable, "-c", f"{imports}import sys\nassert {absent!r} not in sys.modules"], check=True)


def test_a_logged_exception_shows_where_it_happened_and_not_its_text():
    script = """
import logging
from khive_desktop.cli.serving import _log_to_stderr
_log_to_stderr("warn")
try:
    int("private"[::-1])
except ValueError:
    logging.getLogger("mcp").exception("crashed")
"""
    logged = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr
    assert "line 6" in logged
    assert "ValueError" in logged
    assert "etavirp" not in logged
