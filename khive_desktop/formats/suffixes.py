"""What the names of files say, and where the files of an export go."""

import os
from pathlib import Path

LINES = (".ndjson", ".jsonl")
COMPLETE = ".zip"
PDF = ".pdf"
MARKDOWN = (".md", ".markdown")
NDJSON_FILES = ("entities.ndjson", "edges.ndjson")


def format_suffix(path: Path) -> str:
    """The extension in lower case, behind any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def edges_path(path: Path) -> Path:
    """Where a table of edges goes, beside that of the nodes."""
    return path.with_name(f"{path.stem}-edges{path.suffix}")


def table_targets(path: Path) -> list[Path]:
    return [path, edges_path(path)] if path.name else [path]


def is_one_ndjson_file(path: Path) -> bool:
    return path.suffix.lower() in LINES


def ndjson_targets(path: Path) -> list[Path]:
    return [path] if is_one_ndjson_file(path) else [kg_folder(path) / name for name in NDJSON_FILES]


def kg_folder(root: Path) -> Path:
    """Where NDJSON goes in a repository. `root` may also be its `.khive` folder, or that folder itself."""
    if root.name == "kg" and root.parent.name == ".khive":
        return root
    return root / "kg" if root.name == ".khive" else root / ".khive" / "kg"


def ndjson_files(root: Path) -> list[Path]:
    """The files of the NDJSON archive that a folder holds, if it holds one."""
    found = ([*filter(os.path.isfile, (each / name for name in NDJSON_FILES))] for each in (kg_folder(root), root))
    return next(filter(None, found), [])
