import json
import shlex
import tomllib
from pathlib import Path

import pytest
from PySide6.QtGui import QGuiApplication

from khive_desktop.gui.features.agents.activity import configuration
from tests.serve.agent import call, launched_by, lock_of, outcomes, over_socket
from tests.waiting import until

CREATE = call("create", kind="concept", name="Tides")


async def test_the_copied_configuration_connects_an_agent_whose_trust_the_owner_sets(opened, store_key):
    async with opened() as user:
        await user.menu("File", "Connect an agent")
        assert user.sees("None yet")
        await user.fill(user.front.name, "scout")
        await user.push("Copy")
        copied = QGuiApplication.clipboard().text()
        assert store_key.recovery_key not in copied
        (server,) = json.loads(copied)["mcpServers"].values()
        async with launched_by([server["command"], *server["args"]]) as agent:
            assert outcomes(await agent.ask(CREATE)) == ["permission_denied"]
            await until(lambda: user.sees("seen today"))
            await user.push("Trust scout")
            asked = await agent.ask(f'[{CREATE}, desktop.undo(), review(id="0123abcd", decision="approve")]')
            assert outcomes(asked) == [True, "permission_denied", "permission_denied"]
            await until(lambda: user.names() == ["Tides"])
            await user.push("Done")
            await user.push("Lock")
            await user.unlock(store_key.recovery_key)
            await user.menu("File", "Connect an agent")
            assert user.button("Trust scout").isChecked()
            await user.push("Trust scout")
            assert outcomes(await agent.ask(CREATE)) == ["permission_denied"]


async def test_a_bad_name_is_refused_beside_its_field_and_a_nameless_agent_cannot_be_trusted(opened, store_path):
    async with opened() as user, over_socket(store_path) as wire:
        await wire.result("stats()", actor_id=None)
        await user.menu("File", "Connect an agent")
        for name, refusal in (("my agent", "An agent's name is"), ("local", "Choose a name")):
            await user.fill(user.front.name, name)
            assert user.sees(refusal)
            assert not user.button("Copy").isEnabled()
        await until(lambda: user.sees("Unnamed agent"))
        assert not user.button("Trust Unnamed agent").isEnabled()


async def test_the_window_works_without_a_socket_and_says_why(opened, store_path):
    lock_of(store_path).mkdir()
    async with opened() as user:
        await user.do("create", kind="concept", name="Tides")
        await user.menu("File", "Connect an agent")
        assert user.sees("cannot be made: Is a directory")


async def test_the_sample_says_that_agents_cannot_reach_it(sample):
    async with sample as user:
        await user.menu("File", "Connect an agent")
        assert user.sees("Agents cannot reach the sample")


@pytest.mark.parametrize("store", ["/a/graph.khive", '/it\'s "é"\\ $HOME 😀/g.khive'])
def test_each_form_reads_back_as_the_same_command(store):
    words = configuration.command(Path(store), "-odd")
    as_json, as_toml, line = (write(words) for write in configuration.FORMS.values())
    server = {"khive": {"command": words[0], "args": words[1:]}}
    assert (json.loads(as_json)["mcpServers"], tomllib.loads(as_toml)["mcp_servers"]) == (server, server)
    assert shlex.split(line) == words
