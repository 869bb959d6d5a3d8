"""Where Zotero keeps its data and its linked files, as its profiles say."""

import configparser
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from khive_desktop.formats.other_programs import zotero_settings

DATABASE = "zotero.sqlite"
#: Better BibTeX kept its citation keys here, until Zotero 8 gave them a field.
CITATION_KEYS = "better-bibtex.sqlite"

_SETTING = re.compile(r'^user_pref\("extensions\.zotero\.(useDataDir|dataDir|baseAttachmentPath)", *(.*)\);', re.M)


def is_data_folder(path: Path) -> bool:
    return os.path.isfile(path / DATABASE)  # noqa: PTH113 - it never raises


def find_data_folder() -> Path | None:
    """That of the default profile, or else of any."""
    candidates = [*(folder for folder, _ in _profiles()), *(usual for _, usual in zotero_settings())]
    return next(filter(is_data_folder, candidates), None)


def base_folder(data_folder: Path) -> Path | None:
    """What linked files may be relative to. A data folder that no profile uses may be a copy of one that does."""
    profiles = list(_profiles())
    own = [base for folder, base in profiles if os.path.realpath(folder) == os.path.realpath(data_folder)]
    return next(filter(None, own or (base for _, base in profiles)), None)


def _profiles() -> Iterator[tuple[Path, Path | None]]:
    """The data folder and the base folder of each."""
    for place, usual in zotero_settings():
        for profile in _profile_folders(place):
            settings = _settings(profile / "prefs.js")
            chosen = _path(settings.get("dataDir")) if settings.get("useDataDir") else None
            yield chosen or usual, _path(settings.get("baseAttachmentPath"))


def _path(setting: object) -> Path | None:
    return Path(setting) if isinstance(setting, str) and setting and "\0" not in setting else None


def _profile_folders(place: Path) -> list[Path]:
    listing = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error, UnicodeError):
        listing.read(place / "profiles.ini", "utf-8-sig")
    sections = [section for section in listing.values() if "Path" in section]
    return [place / section["Path"] for section in sorted(sections, key=lambda each: each.get("Default") != "1")]


def _settings(path: Path) -> dict[str, object]:
    settings = {}
    with suppress(OSError, ValueError):
        for name, value in _SETTING.findall(path.read_text("utf-8", "replace")):
            with suppress(ValueError):
                settings[name] = json.loads(value)
    return settings
