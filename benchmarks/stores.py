"""Real stores and files for the benchmarks."""

import csv
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from benchmarks.graphs import BenchGraph
from khive_desktop.store.backups.policy import Policy


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Also stands in for the user's settings and state, and keeps their keyring out of it."""
    with tempfile.TemporaryDirectory() as folder:
        private = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME"), folder)
        private["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
        with patch.dict(os.environ, private):
            Policy(automatic=False).with_folder(Path(folder, "backups")).save()
            yield Path(folder)


def write_tables(graph: BenchGraph, folder: Path) -> list[str]:
    nodes = zip(range(len(graph.names)), graph.names, graph.kinds, graph.tags, strict=True)
    edges = zip(graph.source.tolist(), graph.target.tolist(), graph.relations, strict=True)
    tables = {
        "nodes.csv": (("id", "name", "kind", "tags"), nodes),
        "edges.csv": (("source", "target", "relation"), edges),
    }
    for name, (header, rows) in tables.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
    return [str(folder / name) for name in tables]
