"""From a store to the network of one namespace, and from its measures to a table."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from khive_desktop.analysis.arrays import Floats
from khive_desktop.analysis.network import Network
from khive_desktop.formats.csv_writer import write_table
from khive_desktop.formats.flat import Flat
from khive_desktop.store import arrays
from khive_desktop.store.reader import Reader
from khive_desktop.store.weights import given_weights

Table = dict[str, list[Any]]


def read_entities(reader: Reader, namespace: str, *, directed: bool, weighted: bool) -> tuple[Table, Network]:
    """Their ids and names, in the order of the network's nodes."""
    graph = arrays.read_graph(reader)
    seqs, ids, names = arrays.named_entities(reader, namespace)
    weights = given_weights(reader, graph.edges) if weighted else None
    nodes, edges = np.isin(graph.nodes.seq, seqs), np.ones(len(graph.edges), bool)
    return {"id": ids, "name": names}, Network.of(graph, nodes, edges, weights, is_directed=directed)


def columns_of(found: Mapping[str, Floats], names: Sequence[str], *, weighted: bool) -> Table:
    def is_whole(name: str) -> bool:
        return name in ("component", "community") or (name.endswith("degree") and not weighted)

    return {name: found[name].astype(int if is_whole(name) else float).tolist() for name in names}


def write_columns(path: Path, columns: Table) -> None:
    rows = (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))
    # A script reads this file, and would take a byte-order mark for part of `id`.
    write_table(path, Flat(dict.fromkeys(columns, "string"), rows), marked=False)
