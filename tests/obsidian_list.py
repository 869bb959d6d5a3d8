import json
from pathlib import Path


def list_vaults(*vaults, settings=".config/obsidian"):
    """As Obsidian does, in the tests' own home folder. The last was opened last."""
    folder = Path.home() / settings
    folder.mkdir(parents=True, exist_ok=True)
    entries = {f"{at:016x}": {"path": str(vault), "ts": 1_700_000_000_000 + at} for at, vault in enumerate(vaults)}
    (folder / "obsidian.json").write_text(json.dumps({"vaults": entries, "frame": "hidden"}))
    return folder / "obsidian.json"


def vault_at(name, **pages):
    vault = Path.home() / name
    (vault / ".obsidian").mkdir(parents=True)
    for title, text in pages.items():
        (vault / f"{title}.md").write_text(text)
    return vault
