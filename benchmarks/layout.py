"""Layout against Graphviz sfdp, and its growth: `python -m benchmarks.layout [GRAPH ...]`."""

import subprocess
import time

import numpy as np

from benchmarks.graphs import load
from khive_desktop.analysis.arrays import Floats, Matrix, components, rows_of, undirected
from khive_desktop.model.graph import Indices


def main_component(name: str) -> Matrix:
    graph = load(name)
    links = undirected(len(graph.names), graph.source, graph.target)
    members = np.flatnonzero(components(links) == 0)
    return links[members][:, members]


def edges_of(links: Matrix) -> tuple[Indices, Indices]:
    rows = rows_of(links)
    once = rows < links.indices
    return rows[once], links.indices[once].astype(np.int32)


def sfdp(links: Matrix) -> tuple[Floats, float]:
    """Positions and seconds. Nodes are points and no edge is routed, so the time is the layout's."""
    edges = "".join(f"{a}--{b}\n" for a, b in zip(*edges_of(links), strict=True))
    command = ["sfdp", "-Goverlap=true", "-Gsplines=false", "-Nshape=point", "-Tplain"]
    began = time.perf_counter()
    output = subprocess.run(command, input=f"graph {{\n{edges}}}", capture_output=True, text=True, check=True).stdout
    seconds = time.perf_counter() - began
    xy = np.empty((links.shape[0], 2))
    for line in output.splitlines():
        if line.startswith("node "):
            _, node, x, y, _ = line.split(maxsplit=4)
            xy[int(node)] = float(x), float(y)
    return xy, seconds
