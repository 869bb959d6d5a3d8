"""What the desktop is told about the program agrees with the program."""

import configparser
import shlex
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest

from khive_desktop.cli.main import main
from khive_desktop.gui.app import application
from khive_desktop.store.file import SUFFIX

PACKAGING = Path(__file__).parents[2] / "packaging"
(ENTRY,) = PACKAGING.glob("*.desktop")
PROJECT = tomllib.loads((PACKAGING.parent / "pyproject.toml").read_text())["project"]


@pytest.fixture
def entry():
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(ENTRY)
    return parser


@pytest.mark.parametrize(
    ("section", "files", "opened"),
    [
        ("Desktop Entry", [], (None, False)),
        ("Desktop Entry", ["/my notes.khive"], (Path("/my notes.khive"), False)),
        ("Desktop Action sample", [], (None, True)),
    ],
)
def test_the_menu_entry_opens_the_window(entry, section, files, opened, monkeypatch):
    program, *words = shlex.split(entry[section]["Exec"].replace("%f", shlex.join(files)))
    assert program in PROJECT["scripts"]
    runs = []
    monkeypatch.setattr("khive_desktop.gui.app.run", lambda store, sample, **options: runs.append((store, sample)))
    monkeypatch.setattr("khive_desktop.cli.main.use_utf8", lambda: None)
    monkeypatch.setattr("sys.argv", [program, *words])
    with pytest.raises(SystemExit, match="0"):
        main()
    assert runs == [opened]


def test_the_window_names_its_menu_entry(qapp):
    assert application().desktopFileName() == ENTRY.stem


def test_the_file_type_the_entry_and_the_catalogue_agree(entry):
    (kind,) = ElementTree.parse(*PACKAGING.glob("*.mime.xml")).getroot()
    assert kind.find("{*}glob").get("pattern") == f"*{SUFFIX}"
    assert entry["Desktop Entry"]["MimeType"] == f"{kind.get('type')};"
    (path,) = PACKAGING.glob("*.metainfo.xml")
    catalogue = ElementTree.parse(path)
    assert path.name == f"{catalogue.findtext('id')}.metainfo.xml"
    assert catalogue.findtext("provides/mediatype") == kind.get("type")
    assert catalogue.findtext("launchable") == ENTRY.name
    assert catalogue.findtext("project_license") == PROJECT["license"]
