"""The force layout against Graphviz sfdp, its first use, and its growth: `python -m benchmarks.layout`."""

import argparse
import asyncio
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from unittest.mock import patch

import numpy as np

from benchmarks.graphs import load
from benchmarks.layout_quality import neighbourhood_preservation, stress
from benchmarks.layout_trial import Trial, trial
from benchmarks.verdicts import Figure, print_table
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
    strain, their_strain = stress(links, ours.xy), stress(links, xy)
    kept, their_kept = neighbourhood_preservation(links, ours.xy), neighbourhood_preservation(links, xy)
    figures = [
        Figure("layout", ours.seconds, "s"),
        Figure("layout by sfdp", seconds, "s"),
        Figure("speed against sfdp", seconds / ours.seconds, "times", at_least=15),
        Figure("stress", strain),
        Figure("stress of sfdp", their_strain),
        Figure("stress against sfdp", strain / their_strain, "times", at_most=1.1),
        Figure("neighbourhood preservation", kept),
        Figure("neighbourhood preservation of sfdp", their_kept),
        Figure("neighbourhood preservation against sfdp", kept / their_kept, "times", at_least=1),
    ]
    title = f"Layout of {name}, main component: {links.shape[0]:,} nodes, {links.nnz // 2:,} edges"
    print_table(title, figures, with_targets=name == "wordnet")


def first_use(name: str) -> None:
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
        cold = _whole(name, warm=False)
    figures = [
        Figure("first picture", cold.first_picture_seconds, "s"),
        Figure("finished", cold.seconds, "s"),
        Figure("longest stall of the caller", 1000 * cold.longest_stall_seconds, "ms", at_most=100),
        Figure("peak memory of the worker", cold.peak_megabytes, "MB"),
    ]
    print_table(f"Layout of {name} with nothing compiled or started", figures)


def growth(nodes: int) -> None:
    small, large = _whole(f"generated-{nodes}"), _whole(f"generated-{10 * nodes}")
    figures = [
        Figure(f"layout of {nodes:,}", small.seconds, "s"),
        Figure(f"layout of {10 * nodes:,}", large.seconds, "s"),
        Figure("growth of the time", large.seconds / small.seconds, "times", at_most=15),
        Figure(f"peak memory of the worker for {nodes:,}", small.peak_megabytes, "MB"),
        Figure(f"peak memory of the worker for {10 * nodes:,}", large.peak_megabytes, "MB"),
        Figure("growth of the memory", large.peak_megabytes / small.peak_megabytes, "times", at_most=10),
    ]
    print_table("Layout of generated graphs, by their nodes", figures)


def _whole(name: str, *, warm: bool = True) -> Trial:
    graph = load(name)
    return asyncio.run(trial(len(graph.names), graph.source, graph.target, warm=warm))


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=["wordnet"], help="the targets are WordNet's")
    parser.add_argument("--growth", type=int, default=100_000, metavar="NODES", help="the smaller graph; 0 skips")
    parser.add_argument("--no-sfdp", action="store_true", help="skip the comparison, which takes minutes")
    options = parser.parse_args(arguments)
    for name in options.graphs:
        if not options.no_sfdp:
            against_sfdp(name)
        first_use(name)
    first_use("generated-300")
    if options.growth:
        growth(options.growth)


if __name__ == "__main__":
    main(sys.argv[1:])
