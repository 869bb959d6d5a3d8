"""What can be imported, as far as a name tells."""

import os
from pathlib import Path

TABLES = (".csv", ".tsv", ".tab", ".txt")
WORKBOOKS = (".xlsx", ".xlsm")
GRAPHS = (".graphml", ".gexf", ".xml")
BIBTEX = (".bib", ".bibtex")
LINES = (".ndjson", ".jsonl")
RECORDS = (".json", *LINES, ".cyjs")
COMPLETE = ".zip"
ALL = (*TABLES, *WORKBOOKS, *GRAPHS, *BIBTEX, *RECORDS, COMPLETE)
PACKED = (".gz", COMPLETE, *WORKBOOKS)

NDJSON_FILES = ("entities.ndjson", "edges.ndjson")


def format_suffix(path: Path) -> str:
    """The extension in lower case, behind any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def edges_path(path: Path) -> Path:
    """Where a table of edges goes, beside that of the nodes."""
    return path.with_name(f"{path.stem}-edges{path.suffix}")


def kg_folder(root: Path) -> Path:
    """Where NDJSON goes in a repository. `root` may also be its `.khive` folder, or that folder itself."""
    if root.name == "kg" and root.parent.name == ".khive":
        return root
    return root / "kg" if root.name == ".khive" else root / ".khive" / "kg"


def ndjson_files(root: Path) -> list[Path]:
    """The files of the NDJSON archive that a folder holds, if it holds one."""
    found = ([*filter(os.path.isfile, (each / name for name in NDJSON_FILES))] for each in (kg_folder(root), root))
    return next(filter(None, found), [])
