"""The force layout against Graphviz sfdp, its first use, and its growth: `python -m benchmarks.layout`."""

import argparse
import asyncio
import os
import subprocess
import tempfile
import time
from unittest.mock import patch

import numpy as np

from benchmarks.graphs import load
from benchmarks.layout_quality import neighbourhood_preservation, stress
from benchmarks.layout_trial import Trial, trial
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


def against_sfdp(name: str) -> None:
    links = main_component(name)
    ours = asyncio.run(trial(links.shape[0], *edges_of(links)))
    xy, seconds = sfdp(links)
    print(f"\n{name}, main component: {links.shape[0]:,} nodes, {links.nnz // 2:,} edges")
    _compare("seconds, sfdp / ours", seconds, ours.seconds, at_least=15)
    _compare("stress, ours / sfdp", stress(links, ours.xy), stress(links, xy), at_most=1.1)
    kept = neighbourhood_preservation(links, ours.xy), neighbourhood_preservation(links, xy)
    _compare("neighbourhood preservation, ours / sfdp", *kept, at_least=1)


def first_use(name: str) -> None:
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
        cold = _whole(name, warm=False)
    print(
        f"\n{name}, nothing compiled or started: first picture {cold.first_picture_seconds:.2f} s, "
        f"done {cold.seconds:.2f} s, longest stall of the caller {cold.longest_stall_seconds * 1000:.0f} ms, "
        f"worker's peak {cold.peak_megabytes:.0f} MB"
    )


def growth(nodes: int) -> None:
    small, large = _whole(f"generated-{nodes}"), _whole(f"generated-{10 * nodes}")
    print(f"\ngenerated, {10 * nodes:,} nodes / {nodes:,}")
    _compare("seconds", large.seconds, small.seconds, at_most=15)
    _compare("worker's peak MB", large.peak_megabytes, small.peak_megabytes, at_most=10)


def _whole(name: str, *, warm: bool = True) -> Trial:
    graph = load(name)
    return asyncio.run(trial(len(graph.names), graph.source, graph.target, warm=warm))


def _compare(measure: str, a: float, b: float, *, at_least: float = 0, at_most: float = np.inf) -> None:
    target = f"at least {at_least}" if at_least else f"at most {at_most}"
    verdict = "met" if at_least <= a / b <= at_most else "MISSED"
    print(f"  {measure:42}{a:9.3f} /{b:9.3f} = {a / b:6.2f}   {target}: {verdict}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "graphs", nargs="*", default=["wordnet"], help="graphs to compare on; the targets are WordNet's"
    )
    parser.add_argument("--growth", type=int, default=100_000, metavar="NODES", help="the smaller graph; 0 skips")
    arguments = parser.parse_args()
    for name in arguments.graphs:
        against_sfdp(name)
        first_use(name)
    first_use("generated-300")
    if arguments.growth:
        growth(arguments.growth)


if __name__ == "__main__":
    main()
