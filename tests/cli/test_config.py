import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from khive_desktop.cli.main import app
from tests.host.files import beside, state_of, write
from tests.packs.client import Client
from tests.serve.agent import PROGRAM, over_mcp


def results(done):
    return [entry["result"] for entry in json.loads(done.stdout)["results"]]


@pytest.fixture(scope="module")
def kitchen(tmp_path_factory):
    """The folder into which the manual's pack is installed."""
    source = shutil.copytree(Path(__file__).parents[2] / "docs" / "example-pack", tmp_path_factory.mktemp("p") / "pack")
    offline = ["--no-index", "--no-build-isolation", "--no-deps", "--disable-pip-version-check"]
    target = source.with_name("installed")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "--target", target, source], check=True)
    return target


def test_every_command_takes_a_config_file():
    for name, command in typer.main.get_command(app).commands.items():
        assert any("--config" in option.opts for option in command.params), name


def test_commands_follow_the_config_and_the_owner_passes_its_gate(khive, store_path, tmp_path):
    text = "[gate]\n[actor]\nid = 'me'\n[runtime]\npacks = ['kg']\n"
    config = write(tmp_path / "c.toml", f"{text}[[backends]]\nname = 'main'\npath = '{store_path}'")
    khive("--config", str(config), "request", 'create(kind="person", name="Ada")', KHIVE_DB=None)
    (step,) = json.loads(khive("history", "--json", KHIVE_DB=None, KHIVE_CONFIG=config).stdout)["steps"]
    assert step["actor"] == "actor:me"
    refusal = khive("undo", "--json", "--config", "c.toml", "--db", "other.khive", status=1)
    assert json.loads(refusal.stdout)["error"]["code"] == "database_override_conflict"
    beside(store_path, "[display]\ntimezone = 'Nowhere'")
    assert "display.timezone" in khive("export", "out.json", status=1).stderr


def test_a_store_on_a_protected_file_and_folder_can_be_read(environment, store_path, store_key, tmp_path):
    with Client(store_path, store_key) as client:
        client.entity("Ada")
    store_path.with_name("graph.khive-lock").unlink()
    # Permissions bind root only once it has given up its right to pass them.
    bound = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.getuid() == 0 else []
    store_path.chmod(0o400), store_path.parent.chmod(0o500)
    before = state_of(store_path.parent)
    command = [*bound, *PROGRAM, "request", '[stats(), create(kind="person", name="Bo")]']
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    after = state_of(store_path.parent)
    store_path.parent.chmod(0o700)
    read, written = json.loads(done.stdout)["results"]
    assert (read["result"]["entities"], len(read["advisories"]), done.stderr) == (1, 1, "")
    assert "read-only" in written["error"]["message"]
    assert after == before


async def test_the_manuals_pack_installs_and_serves_commands_and_agents(khive, kitchen, store_path, store_key):
    beside(store_path, "[runtime]\npacks = ['kg', 'kitchen']")
    ops = 'kitchen.add_soup(name="Broth") | create(kind="dish", name="Pho", serves=4) | kitchen.menu()'
    assert results(khive("request", ops, PYTHONPATH=kitchen))[-1] == ["Broth", "Pho"]
    async with over_mcp(store_path, PYTHONPATH=str(kitchen), KHIVE_PASSPHRASE=store_key.recovery_key) as agent:
        assert "kitchen.menu" in repr(await agent.result("verbs()"))
        assert await agent.result("kitchen.menu()") == ["Broth", "Pho"]
        assert (await agent.error('kitchen.add_soup(name="Stone")'))["code"] == "permission_denied"
