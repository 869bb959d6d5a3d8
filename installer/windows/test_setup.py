"""The installer under Wine. The tests are one story, told in order."""

import asyncio
import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters, stdio_client
from pypdfium2 import PdfDocument

from installer.clean_system import output
from installer.test_package import DIST, PEOPLE, VERSION, running, until_the_graph_is_drawn
from khive_desktop.store import file
from tests.packs.client import Client as OnLinux
from tests.serve.agent import Agent, call, proposal_of
from tests.waiting import until

SETUP = DIST / f"khive-desktop-{VERSION}-setup.exe"
WINE = Path(__file__).with_name("wine")
PASSPHRASE = "correct horse battery staple"
STORE = r"C:\Zoë's work\notes.khive"
LISTING = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\khive-desktop"
LOGO_COLOUR = "#3560D8"
# Longer than the strings of NSIS.
OTHERS_PATH = ";".join(rf"%USERPROFILE%\tools\number {number}" for number in range(36))


class Windows:
    def __init__(self, display):
        listed = output("bash", "-c", 'source "$0" && env -0', WINE / "environment").stdout
        variables = dict(entry.split("=", 1) for entry in listed.split("\0") if entry)
        self.variables = {name: value for name, value in variables.items() if not name.startswith("PYTHON")}
        self.variables["DISPLAY"] = display
        self.drive = Path(variables["WINEPREFIX"], "drive_c")
        (roaming,) = self.drive.glob("users/*/AppData/Roaming")
        self.installed = roaming.with_name("Local") / "Programs/khive-desktop"
        self.shortcut = roaming / "Microsoft/Windows/Start Menu/Programs/khive desktop.lnk"
        self.work = self.drive / "Zoë's work"
        self.command = self.installed / "bin/khive-desktop.exe"

    def run(self, *words, status=0, **variables):
        done = subprocess.run(
            ["wine", *map(str, words)],
            env=self.variables | variables,
            cwd=self.work,
            input="",
            capture_output=True,
            text=True,
            errors="replace",
            timeout=300,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def khive(self, *words):
        return json.loads(self.run(self.command, *words, "--json", "--db", STORE, KHIVE_PASSPHRASE=PASSPHRASE))

    def value(self, key, *which):
        return self.run("reg", "query", key, *which).strip().split("    ")[-1]

    def path(self):
        return self.value(r"HKCU\Environment", "/v", "Path")

    def double_click(self, path):
        """The command line that Explorer would run. Wine's own shell does not look among the user's file types."""
        file_type = self.value(r"HKCU\Software\Classes\.khive", "/ve")
        command = self.value(rf"HKCU\Software\Classes\{file_type}\shell\open\command", "/ve")
        words = [word.strip('"').replace("%1", path) for word in shlex.split(command, posix=False)]
        return self.started(*words)

    def started(self, *words):
        return ["env", *map("=".join, self.variables.items()), "wine", *words]

    def install(self):
        self.run(SETUP, "/S")
        shutil.copy(WINE / "sitecustomize.py", self.installed / "runtime/Lib/site-packages")

    def wait_until_idle(self):
        subprocess.run(["wineserver", "--wait"], env=self.variables, check=True)


@pytest.fixture(scope="module")
def windows():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1480x920x24", "-nolisten", "tcp", "-noreset"]
    with running(command) as server, pytest.MonkeyPatch.context() as patch:
        windows = Windows(f":{next(line for line in server.stdout if line.strip().isdigit()).strip()}")
        patch.setenv("DISPLAY", windows.variables["DISPLAY"])
        output("rm", "-rf", windows.work, windows.installed, windows.installed.parents[1] / "khive-desktop")
        windows.work.mkdir()
        windows.run("reg", "add", r"HKCU\Environment", "/v", "Path", "/t", "REG_EXPAND_SZ", "/d", OTHERS_PATH, "/f")
        yield windows
        subprocess.run(["wineserver", "--kill"], env=windows.variables, check=False)


def test_it_installs_for_the_user(windows):
    assert SETUP.stat().st_size < 250e6
    windows.install()
    assert windows.shortcut.is_file()
    assert VERSION in windows.run("reg", "query", LISTING, "/v", "DisplayVersion")
    others, _, ours = windows.path().rpartition(";")
    assert others == OTHERS_PATH
    # Wine itself cuts so long a PATH.
    assert windows.run("cmd", "/c", "khive-desktop --version", WINEPATH=ours) == f"khive-desktop {VERSION}\n"


def test_it_has_its_licences_and_nothing_for_wine(windows):
    notices = (windows.installed / "third-party-licences.txt").read_text()
    for name in ("Python 3", "PySide6_Essentials", "hnswlib", "pywin32", "openssl", "vc14_runtime", "all-MiniLM"):
        assert f"=\n{name}" in notices.replace("The model ", "")
    names = {path.name.lower() for path in windows.installed.rglob("*.dll")}
    assert not names & {"ucrtbase.dll", "bcryptprimitives.dll", "icuuc.dll", "mscms.dll", "qt6qml.dll"}


def test_a_store_made_on_either_system_opens_on_the_other(windows):
    windows.khive("init")
    topics = "".join(f"t{n},Topic {n},concept,\n" for n in range(200))
    (windows.work / "nodes.csv").write_text(PEOPLE + topics, newline="\r\n")
    (windows.work / "edges.csv").write_text("source,target\n" + "".join(f"t{n},t{n // 4}\n" for n in range(1, 200)))
    assert windows.khive("import", "nodes.csv", "edges.csv")["entities"]["added"] == 204
    store = windows.work / "notes.khive"
    with OnLinux(store, file.find_key(store, PASSPHRASE)) as kg:
        assert kg.stats()["entities"] == 204
    key = file.create(other := windows.work / "linux.khive", "pässphrase")
    with OnLinux(other, key) as kg:
        kg.entity("Gödel", "person")
    listed = windows.run(
        windows.command, "request", 'list(kind="entity")', "--db", other.name, KHIVE_PASSPHRASE="pässphrase"
    )
    assert "Gödel" in str(json.loads(listed))


def test_search_by_meaning_needs_no_download(windows):
    indexed = windows.khive("reindex")
    assert (indexed["downloaded"], indexed["embedded"] > 0) == (False, True)
    assert "Marie Curie" in str(windows.khive("request", call("search", kind="entity", query="radioactivity", limit=1)))


def test_a_picture_has_letters_and_not_boxes(windows):
    windows.khive("render", "graph.pdf", "--around", "Marie Curie")
    windows.khive("render", "graph.png")
    output("cp", windows.work / "graph.png", DIST / "windows-render.png")

    with PdfDocument(windows.work / "graph.pdf") as document:
        assert "Marie Curie" in document[0].get_textpage().get_text_range()


async def proposed_over_mcp(windows):
    words = [str(windows.command), "mcp", "--db", STORE.swapcase()]
    server = StdioServerParameters(command="wine", args=words, env=windows.variables)
    # Python does not start under Wine if one of its standard streams is a file of Linux's.
    async with Client(stdio_client(server, subprocess.PIPE)) as client:
        return await Agent(client, None).result(proposal_of("Tides"))


def import_by_the_systems_dialog(windows):
    def entities():
        return windows.khive("request", "stats()")["results"][0]["result"]["entities"]

    (windows.drive / "more.csv").write_text("name,kind\nTycho Brahe,person\n")
    output("xdotool", "key", "ctrl+i")
    chooser = focus("Import")
    output("xdotool", "type", r"C:\more.csv")
    output("xdotool", "key", "Return")
    focus("Import", other_than=chooser)
    # Its button works once the preview is there.
    asyncio.run(until(lambda: output("xdotool", "key", "ctrl+Return") and entities() == 205))
    asyncio.run(until(lambda: output("xdotool", "key", "Escape") and not visible("Import")))
    focus("khive desktop")


def visible(title):
    """The search fails if it finds none, and also if a window closes meanwhile."""
    search = ["xdotool", "search", "--onlyvisible", "--name", title]
    return subprocess.run(search, capture_output=True, text=True, check=False).stdout.split()


def focus(title, other_than=None):
    window = asyncio.run(until(lambda: next((each for each in visible(title) if each != other_than), None), 120))
    output("xdotool", "windowfocus", "--sync", window)
    return window


def test_the_start_menus_program_shows_the_first_page_with_its_logo(windows):
    def has_logo():
        output("import", "-window", "root", "-depth", "8", picture := DIST / "windows-start.png")
        return LOGO_COLOUR in output("convert", picture, "-format", "%c", "histogram:info:").stdout

    with running(windows.started(windows.installed / "bin/khive-desktop-window.exe")) as window:
        focus("khive desktop")
        asyncio.run(until(has_logo))
        output("xdotool", "key", "ctrl+q")
        assert window.wait(120) == 0


def test_a_double_click_opens_the_window_which_serves_an_agent_and_holds_off_an_upgrade(windows):
    with running(windows.double_click(STORE)) as window:
        focus("khive desktop")
        output("xdotool", "type", PASSPHRASE)
        output("xdotool", "key", "Return")
        asyncio.run(until_the_graph_is_drawn(DIST / "windows-window.png"))
        assert asyncio.run(proposed_over_mcp(windows))["status"] == "open"
        windows.run(SETUP, "/S", status=2)
        import_by_the_systems_dialog(windows)
        output("xdotool", "key", "ctrl+q")
        assert window.wait(120) == 0


def test_an_upgrade_replaces_the_program_and_keeps_the_store(windows):
    (outdated := windows.installed / "runtime/Lib/site-packages/khive_desktop/outdated.py").touch()
    path = windows.path()
    windows.wait_until_idle()
    windows.install()
    assert (outdated.exists(), windows.path()) == (False, path)
    assert windows.khive("request", "stats()")["results"][0]["result"]["entities"] == 205


def test_the_uninstaller_leaves_only_the_users_files(windows):
    (saved_here := windows.installed / "mine.khive").write_bytes(b"a store")
    own = windows.installed.parents[1] / "khive-desktop"
    before = sorted([*windows.work.rglob("*"), *own.rglob("*")])
    # It goes on in a copy of itself.
    windows.run(windows.installed / "uninstall-khive-desktop.exe", "/S")
    windows.wait_until_idle()
    assert list(windows.installed.iterdir()) == [saved_here]
    assert sorted([*windows.work.rglob("*"), *own.rglob("*")]) == before
    assert (windows.shortcut.exists(), windows.path()) == (False, OTHERS_PATH)
    for key in (LISTING, r"HKCU\Software\Classes\.khive"):
        windows.run("reg", "query", key, status=1)
