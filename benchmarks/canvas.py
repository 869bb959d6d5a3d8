"""The real graph pane, against `pyqtgraph.GraphItem` in the same run: `python -m benchmarks.canvas`.

It needs a display of at least 1600 x 1100, such as `xvfb-run -s "-screen 0 1920x1200x24"` gives.
"""

import argparse
import sys
from collections.abc import Sequence

import numpy as np

from benchmarks.canvas_trial import Trial, trial
from benchmarks.measuring import in_a_process
from benchmarks.verdicts import Figure, print_table


def figures_of(run: Trial) -> list[Figure]:
    return [
        Figure("laying out, in the pane", run.layout / 1000, "s"),
        Figure("longest stall during load and layout", max(run.stalls), "ms", at_most=100),
        Figure("slowest answer to a click during layout", max(run.clicks), "ms", at_most=200),
        Figure("saved view to sharp frame", run.saved_view, "ms"),
        Figure("frame, median", np.median(run.frames), "ms"),
        Figure("frame, p95", _p95(run.frames), "ms"),
        Figure("sharp frame after stopping, median", np.median(run.sharp_frames), "ms", at_most=150),
        Figure("sharp frame after stopping, longest", max(run.sharp_frames), "ms", at_most=150),
        Figure("expand a node, median", np.median(run.expansions), "ms", at_most=50),
        Figure("expand a node, p95", _p95(run.expansions), "ms", at_most=50),
        Figure("expand a node, until its new labels show, median", np.median(run.labelled_expansions), "ms"),
        Figure("peak memory of the pane's process", run.window_megabytes, "MB"),
        Figure("peak memory with the layout's process", run.window_megabytes + run.worker_megabytes, "MB", at_most=700),
    ]


def against_graph_item(name: str) -> None:
    run = in_a_process(trial, name, baseline=True)
    theirs = _p95(run.graph_item_frames)
    compared = [
        Figure("frame of GraphItem, p95", theirs, "ms"),
        Figure("frame against GraphItem, p95", _p95(run.frames) / theirs, "times", at_most=0.2),
    ]
    print_table(f"Canvas on {name}", figures_of(run) + compared, with_targets=name == "wordnet")


def growth(nodes: int) -> None:
    small, large = (
        figures_of(in_a_process(trial, f"generated-{size}", baseline=False)) for size in (nodes, 10 * nodes)
    )
    print_table(f"Canvas on {10 * nodes:,} generated nodes", large, with_targets=False)
    ratios = [
        Figure(one.measure, other.value / one.value, "times", at_most=10 if one.unit == "MB" else 15)
        for one, other in zip(small, large, strict=True)
    ]
    print_table(f"The same, against {nodes:,} nodes", ratios)


def _p95(times: list[float]) -> float:
    return float(np.percentile(times, 95))


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=["wordnet", "facebook-pages"], help="the targets are WordNet's")
    parser.add_argument("--growth", type=int, default=100_000, metavar="NODES", help="the smaller graph; 0 skips")
    options = parser.parse_args(arguments)
    for name in options.graphs:
        against_graph_item(name)
    if options.growth:
        growth(options.growth)


if __name__ == "__main__":
    main(sys.argv[1:])
