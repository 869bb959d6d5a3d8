"""The package, installed by apt on a system with no Python. It needs root. The tests are one story, told in order."""

import asyncio
import csv
import os
import shutil
import subprocess
import tomllib
from contextlib import contextmanager
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from installer.clean_system import PASSPHRASE, CleanSystem, output
from khive_desktop.gui.kit.theme import kind_style
from tests.serve.agent import Agent, call, proposal_of
from tests.waiting import until

PROJECT = Path(__file__).parents[1]
DIST = PROJECT / "dist"
VERSION = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["version"]
PEOPLE = """\
id,name,kind,description
ada,Ada Lovelace,person,Wrote the first published algorithm
ada2,"Lovelace, Ada",person,Wrote the first published algorithm
curie,Marie Curie,person,Discovered radium and polonium
darwin,Charles Darwin,person,Explained how species evolve
"""
TOPICS = 600


@pytest.fixture(scope="module")
def package():
    (found,) = DIST.glob(f"khive-desktop_{VERSION}_*.deb")
    return found


@pytest.fixture(scope="module")
def system(package, tmp_path_factory):
    system = CleanSystem(tmp_path_factory.mktemp("root"), os.environ.get("SUITE", "bookworm"))
    shutil.copy(package, system.root / "tmp")
    system.install(f"/tmp/{package.name}")
    yield system
    shutil.rmtree(system.root)


@pytest.fixture
def screen(system, monkeypatch):
    """Its server is outside, so that the system has no library that the package did not ask for."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1480x920x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        number = server.stdout.readline().strip()
        socket = system.root / f"tmp/.X11-unix/X{number}"
        socket.parent.mkdir(exist_ok=True)
        socket.hardlink_to(f"/tmp/.X11-unix/X{number}")
        monkeypatch.setenv("DISPLAY", f":{number}")
        yield f":{number}"
        socket.unlink()
        server.terminate()


def focus_the_window():
    window = output("timeout", "300", "xdotool", "search", "--sync", "--onlyvisible", "--name", "khive desktop").stdout
    output("xdotool", "windowfocus", "--sync", window.strip())


async def until_the_graph_is_drawn(picture):
    """Until the middle of the screen has the colour of a concept. The screen is saved for a person to look at."""

    def is_drawn():
        output("import", "-window", "root", "-depth", "8", picture)
        middle = output(
            "convert", picture, "-gravity", "center", "-crop", "40%x40%+0+0", "-format", "%c", "histogram:info:"
        )
        return kind_style("concept").on_light.upper() in middle.stdout

    await until(is_drawn, 300)


async def proposed_over_mcp(command):
    program, *words = map(str, command)
    async with Client(StdioServerParameters(command=program, args=words)) as client:
        return await Agent(client, None).result(proposal_of("Tides"))


@contextmanager
def running(command):
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_lintian_has_no_complaint(package):
    output("lintian", "--fail-on", "error,warning", package)


def test_the_system_has_no_python_and_the_user_no_network(system):
    assert list((system.root / "usr/bin").glob("python*")) == []
    devices = output(*system.as_user("cat", "/proc/net/dev")).stdout.splitlines()[2:]
    assert [line.split()[0] for line in devices] == ["lo:"]
    assert output(*system.as_user("khive-desktop", "--version")).stdout == f"khive-desktop {VERSION}\n"


def test_init_and_import(system):
    assert system.khive("init")["recovery_key"]
    topics = "".join(f"t{n},Topic {n},concept,\n" for n in range(TOPICS))
    (system.home / "nodes.csv").write_text(PEOPLE + topics)
    links = "".join(f"t{n},t{(n - 1) // 4}\n" for n in range(1, TOPICS))
    (system.home / "edges.csv").write_text(f"source,target\nada,t0\nada2,t1\ncurie,t2\ndarwin,t3\n{links}")
    report = system.khive("import", "nodes.csv", "edges.csv")
    assert (report["entities"]["added"], report["edges"]["added"], report["problems"]) == (TOPICS + 4, TOPICS + 3, [])


def test_a_verbs_help_explains_its_parameters(system):
    assert all(param["description"] for param in system.result("merge(help=true)")["params"])


def test_layout_is_compiled_once_whatever_the_working_folder(system):
    def compiled():
        return {path: path.stat().st_mtime_ns for path in (system.home / ".cache").rglob("*.nbc")}

    assert system.khive("render", "graph.png", "--positions", "positions.csv")["nodes"] == TOPICS + 4
    places = {(row["x"], row["y"]) for row in csv.DictReader((system.home / "positions.csv").read_text().splitlines())}
    assert len(places) == TOPICS + 4
    assert (system.home / "graph.png").read_bytes().startswith(b"\x89PNG")
    assert (first := compiled())
    system.khive("render", "graph.svg", folder="/tmp")
    assert compiled() == first


def test_search_by_meaning(system):
    indexed = system.khive("reindex")
    assert (indexed["downloaded"], indexed["embedded"] > 0) == (False, True)
    assert "Marie Curie" in str(system.result(call("search", kind="entity", query="radioactivity", limit=1)))


def test_merge_and_undo(system):
    (twins,) = (g["members"] for g in system.khive("duplicates")["groups"] if g["members"][0]["kind"] == "person")
    kept, absorbed = (twin["id"] for twin in twins)
    system.result(call("merge", into_id=kept, from_id=absorbed, force=True))
    assert system.result(call("get", id=absorbed))["id"] == kept
    system.khive("undo")
    assert system.result(call("get", id=absorbed))["id"] == absorbed


@pytest.mark.parametrize("name", ["out.json", "out.graphml", "out.gexf"])
def test_an_export_is_read_back(system, name):
    system.khive("export", name)
    system.khive("init", store=f"{name}.khive")
    assert system.khive("import", name, store=f"{name}.khive")["entities"]["added"] == TOPICS + 4


def test_a_bibliography_and_a_folder_of_notes_are_read(system):
    (system.home / "papers.bib").write_text('@article{g, author = {Kurt G{\\"o}del}, title = {Undecidable}}')
    (system.home / "vault").mkdir()
    (system.home / "vault/Tides.md").write_text("---\ntags: [sea]\n---\nSee [[Moon]].")
    (system.home / "vault/Moon.md").write_text("It pulls.")
    system.khive("init", store="reading.khive")
    for source in ("papers.bib", "vault"):
        report = system.khive("import", source, store="reading.khive")
        assert (report["entities"]["added"], report["edges"]["added"]) == (2, 1)


def test_the_window_unlocks_the_store_and_serves_an_agent_that_has_no_secret(system, screen):
    with running(system.as_user("khive-desktop", "notes.khive", DISPLAY=screen)) as window:
        focus_the_window()
        output("xdotool", "type", PASSPHRASE)
        output("xdotool", "key", "Return")
        asyncio.run(until_the_graph_is_drawn(DIST / "window.png"))
        # The program that the window names in an agent's configuration.
        agent = system.as_user("/usr/lib/khive-desktop/khive-desktop", "mcp", "--db", "notes.khive")
        assert asyncio.run(proposed_over_mcp(agent))["status"] == "open"
        output("xdotool", "key", "ctrl+q")
        assert (window.communicate(timeout=120)[0], window.returncode) == ("", 0)


def test_a_double_click_opens_a_store(system, screen):
    system.install("libglib2.0-bin", "desktop-file-utils")
    # As a file manager does. The pipe stays open for as long as the window.
    with running(system.as_user("gio", "open", "notes.khive", DISPLAY=screen)) as opener:
        focus_the_window()
        pid = output("xdotool", "getwindowfocus", "getwindowpid").stdout.strip()
        words = Path("/proc", pid, "cmdline").read_text().split("\0")
        output("kill", pid)
        opener.communicate(timeout=120)
    assert words[1:3] == ["open", "/home/ada/notes.khive"]


def test_git_gets_the_users_environment(system):
    system.install("git")
    script = """
        git init -q work && git -C work -c user.name=Ada -c user.email=ada@example.org commit -q --allow-empty -m Begin
        mkdir bin && printf '#!/bin/sh\\nenv >~/environment\\nexec /usr/bin/git "$@"\\n' >bin/git && chmod +x bin/git
    """
    output(*system.as_user("sh", "-ec", script))
    system.khive("digest", "work", PATH="/home/ada/bin:/usr/bin")
    assert "Begin" in str(system.result(call("search", kind="note", query="Begin", limit=1)))
    assert "/usr/lib/khive-desktop" not in (system.home / "environment").read_text()


def test_removal_leaves_nothing_but_the_users_files(system):
    # Root could leave caches beside the program.
    system.as_root("sh", "-c", f"KHIVE_PASSPHRASE='{PASSPHRASE}' khive-desktop render /tmp/a.png --db ~ada/notes.khive")
    shutil.rmtree(system.root / "root")
    before = sorted(system.home.rglob("*"))
    system.as_root("apt-get", "purge", "--yes", "khive-desktop")
    assert system.files("*khive*") == []
    assert sorted(system.home.rglob("*")) == before
