"""Finding the user's vaults and Zotero's data folder."""

import json
import os
from pathlib import Path

import pytest

from khive_desktop.formats.obsidian_vaults import find_vaults
from khive_desktop.formats.zotero.places import find_data_folder
from tests.obsidian_list import list_vaults, vault_at
from tests.zotero_folder import Zotero


def test_no_test_sees_the_real_home_folder(tmp_path_factory):
    assert Path.home().is_relative_to(tmp_path_factory.getbasetemp())
    assert (find_vaults(), find_data_folder()) == ([], None)


@pytest.mark.parametrize(
    "settings",
    [
        "~/.config/obsidian",
        "$XDG_CONFIG_HOME/obsidian",
        "~/.var/app/md.obsidian.Obsidian/config/obsidian",
        "~/snap/obsidian/current/.config/obsidian",
        "$APPDATA/obsidian",
        "~/Library/Application Support/obsidian",
    ],
)
def test_vaults_are_found_wherever_obsidian_lists_them_and_the_latest_comes_first(settings):
    old, new = vault_at("Old"), vault_at("Dokumente/Größe 日記")
    list_vaults(old, new, settings=Path(os.path.expandvars(settings)).expanduser())
    assert find_vaults() == [new, old]


def test_a_vault_is_found_once_and_not_if_it_is_gone_or_obsidians_own():
    notes, sandbox = vault_at("Notes"), vault_at(".config/obsidian/Obsidian Sandbox")
    (file := Path.home() / "file.md").touch()
    list_vaults(notes, Path.home() / "Gone", sandbox, file, ".", "", "/nul\0", "/\ud800")
    list_vaults(notes, settings="snap/obsidian/current/.config/obsidian")
    assert find_vaults() == [notes]


@pytest.mark.parametrize(
    "content",
    [b"", b'{"vaults": {"a": {"pa', b"\xff\x00\xfe", b"[]", b'{"vaults": [1]}', b"[" * 100_000, b" " * 2**21],
    ids=["empty", "cut", "binary", "list", "vaults in a list", "deep", "huge"],
)
def test_a_damaged_list_has_no_vaults_and_hides_no_other(content):
    list_vaults().write_bytes(content)
    assert find_vaults() == []
    list_vaults(notes := vault_at("Notes"), settings="snap/obsidian/current/.config/obsidian")
    assert find_vaults() == [notes]


def test_a_damaged_entry_hides_no_other():
    notes = vault_at("Notes")
    entries = {"a": None, "b": {"path": 7}, "c": {}, "d": {"path": str(notes), "ts": "yesterday"}}
    list_vaults().write_text(json.dumps({"vaults": entries}))
    assert find_vaults() == [notes]


@pytest.mark.parametrize("settings", ["$APPDATA/Zotero/Zotero", "~/Library/Application Support/Zotero"])
def test_zotero_is_found_by_the_profiles_of_other_systems(settings, tmp_path):
    folder, place = Zotero(tmp_path / "Library").folder, Path(os.path.expandvars(settings)).expanduser()
    (profile := place / "Profiles" / "abcd1234.default").mkdir(parents=True)
    (place / "profiles.ini").write_bytes(b"[Profile0]\r\nIsRelative=1\r\nPath=Profiles/abcd1234.default\r\n")
    chosen = {"dataDir": str(folder), "useDataDir": True}
    lines = (f'user_pref("extensions.zotero.{name}", {json.dumps(value)});\r\n' for name, value in chosen.items())
    (profile / "prefs.js").write_bytes("".join(lines).encode())
    assert find_data_folder() == folder
    (profile / "prefs.js").write_bytes(b'\xff\x00user_pref("extensions.zotero.dataDir", "/cu')
    assert find_data_folder() is None
