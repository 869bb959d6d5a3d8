"""Where Obsidian and Zotero keep their settings, on each system. The places of the other systems are just not there."""

import os
from pathlib import Path

_MAC = "Library/Application Support"


def obsidian_settings() -> list[Path]:
    """The folders that may hold its `obsidian.json`."""
    home = Path.home()
    sandboxes = (home / ".var/app/md.obsidian.Obsidian/config", home / "snap/obsidian/current/.config")
    places = (_named("XDG_CONFIG_HOME", ".config"), home / ".config", *sandboxes, _roaming(), home / _MAC)
    return [place / "obsidian" for place in dict.fromkeys(places)]


def zotero_settings() -> list[tuple[Path, Path]]:
    """The folders that may hold its `profiles.ini`, each with the data folder of a profile that names none."""
    home = Path.home()
    # A Flatpak and a snap each see a home folder of their own.
    homes = (home, home / ".var/app/org.zotero.Zotero", home / "snap/zotero-snap/common")
    on_linux = [(each / ".zotero/zotero", each / "Zotero") for each in homes]
    return [*on_linux, (_roaming() / "Zotero/Zotero", home / "Zotero"), (home / _MAC / "Zotero", home / "Zotero")]


def _roaming() -> Path:
    return _named("APPDATA", "AppData/Roaming")


def _named(variable: str, usual: str) -> Path:
    named = Path(os.environ.get(variable, ""))
    return named if named.is_absolute() else Path.home() / usual
