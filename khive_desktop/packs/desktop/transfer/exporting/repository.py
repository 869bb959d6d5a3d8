"""Where a repository keeps its graph."""

import os
from pathlib import Path

from khive_desktop.formats.suffixes import NDJSON_FILES, kg_folder
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.remotes import read_only_remote
from khive_desktop.model.values import DEFAULT_NAMESPACE

# Below this, starting a process takes longer than the work.
_CHILD_FROM_BYTES = 300_000


def graph_folder(path: str) -> Path:
    """Its `.khive/kg`, which need not exist yet."""
    # Unlike that of Path, this test does not raise for a name that is too long or holds a NUL.
    if not os.path.isdir(path):  # noqa: PTH112
        raise InvalidInput(f"there is no folder {path}", field="path")
    refuse_remote_cache(Path(path))
    return kg_folder(Path(os.path.abspath(path)))  # noqa: PTH100


def refuse_remote_cache(path: Path) -> None:
    """Only a fetch writes there."""
    parts = Path(os.path.realpath(path)).parts
    for place in range(len(parts) - 3):
        if parts[place : place + 3] == (".khive", "kg", "remotes"):
            raise read_only_remote(parts[place + 3], DEFAULT_NAMESPACE)


def is_large(folder: Path) -> bool:
    files = filter(os.path.isfile, (folder / name for name in NDJSON_FILES))
    return sum(path.stat().st_size for path in files) >= _CHILD_FROM_BYTES
