"""Lock, with other programs holding the store, and agents whose client passes on none of the XDG variables."""

import json
import os
import subprocess
from contextlib import contextmanager

from khive_desktop.serve import channel
from khive_desktop.store import lock_mark
from tests.gui.user import until
from tests.serve.agent import PROGRAM, over_mcp, over_socket


@contextmanager
def daemon(store, key):
    environment = os.environ | {"KHIVE_PASSPHRASE": key.recovery_key}
    command = [*PROGRAM, "daemon", "--json", "--db", store]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        try:
            assert json.loads(process.stdout.readline())["pid"] == process.pid
            yield
        finally:
            process.terminate()


async def test_a_daemon_serves_only_those_with_a_key_until_the_next_unlock(opened, store_path, store_key, tmp_path):
    (other_path := tmp_path / "link.khive").symlink_to(store_path)
    elsewhere = {"XDG_STATE_HOME": "", "HOME": str(tmp_path)}
    async with (
        over_mcp(other_path, **elsewhere) as keyless,
        over_mcp(store_path, "--log", "info", KHIVE_PASSPHRASE=store_key.recovery_key) as keyed,
    ):
        with daemon(store_path, store_key):
            async with opened() as user:
                await keyless.result("stats()")
                await user.press("Ctrl+L")
                assert (await keyless.error("stats()"))["code"] == "locked"
                await keyed.result("stats()")
        with daemon(store_path, store_key):
            assert (await keyless.error("stats()"))["code"] == "locked"
            await keyed.result("stats()")
            # It never opened the store itself.
            assert "gate.check" not in keyed.stderr()
            owner = [*PROGRAM, "request", "stats()", "--db", store_path]
            environment = os.environ | {"KHIVE_PASSPHRASE": store_key.recovery_key}
            subprocess.run(owner, env=environment, check=True, capture_output=True)  # noqa: ASYNC221
            async with opened():
                await keyless.result("stats()")


async def test_a_second_window_does_not_let_agents_back_in(opened, store_path):
    async with opened() as first, opened() as second:
        await first.opener.holder.lock()
        await until(lambda: channel.find(store_path))
        async with over_socket(store_path) as agent:
            assert (await agent.send("stats()"))["error"]["code"] == "locked"
        assert second.bench is not None
        assert lock_mark.is_locked(store_path)
