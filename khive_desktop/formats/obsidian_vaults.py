"""The vaults that Obsidian lists as its own. Nothing inside one is read."""

import json
import os
from pathlib import Path

from khive_desktop.formats.other_programs import obsidian_settings

_MOST_BYTES = 2**20


def find_vaults() -> list[Path]:
    """Those that are still there, the last one opened first. A list that is missing or damaged has none."""
    found: dict[str, Path] = {}
    for settings, _, vault in sorted(_listed(), key=lambda each: -each[1]):
        # Obsidian makes its help vault among its settings.
        if vault.is_absolute() and not vault.is_relative_to(settings) and os.path.isdir(vault):  # noqa: PTH112 - it never raises
            found.setdefault(os.path.normcase(os.path.realpath(vault)), vault)
    return list(found.values())


def _listed() -> list[tuple[Path, int, Path]]:
    """Each with the folder of its list, and the time when it was last opened."""
    return [
        (settings, entry["ts"] if isinstance(entry.get("ts"), int) else 0, Path(entry["path"]))
        for settings in obsidian_settings()
        for entry in _entries(settings / "obsidian.json")
        if isinstance(entry, dict) and isinstance(entry.get("path"), str)
    ]


def _entries(file: Path) -> list[object]:
    try:
        listing = json.loads(file.read_bytes()) if file.is_file() and file.stat().st_size <= _MOST_BYTES else None
    except (OSError, ValueError, RecursionError):
        return []
    vaults = listing.get("vaults") if isinstance(listing, dict) else None
    return list(vaults.values()) if isinstance(vaults, dict) else []
