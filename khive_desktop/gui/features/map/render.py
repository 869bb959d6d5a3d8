"""Draws a store to a file, for the `render` command. It needs no display."""

import asyncio
import csv
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from khive_desktop.analysis.paths import within_hops
from khive_desktop.gui.api import pictures, records
from khive_desktop.gui.api.core import Core
from khive_desktop.gui.features.map.figure.files import format_of, render_to_file
from khive_desktop.gui.features.map.layouts import lay_out_now
from khive_desktop.gui.kit import theme
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.errors import InvalidInput, StorageError
from khive_desktop.model.values import Json


def _view(core: Core, around: str | None, hops: int) -> GraphView:
    graph, centre = asyncio.run(pictures.graph_and_centre(core, around))
    view = GraphView(graph)
    if centre is not None:
        near = within_hops(len(graph.nodes), graph.source, graph.target, graph.nodes.locate([centre]), hops)
        view.show_only(graph.nodes.seq[near])
    return view


def _write_positions(core: Core, view: GraphView, path: Path) -> None:
    nodes = view.graph.nodes
    rows = np.flatnonzero(view.shown & ~nodes.is_note)
    seqs = nodes.seq[rows].tolist()
    ids = asyncio.run(records.ids_by_seq(core, seqs))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("id", "x", "y"))
        for seq, (x, y) in zip(seqs, view.places.xy[rows].tolist(), strict=True):
            if seq in ids:
                writer.writerow((ids[seq], f"{x:.4f}", f"{y:.4f}"))


def render_store(
    core: Core, app: QApplication, out: Path, *, around: str | None, hops: int, positions: Path | None, dark: bool
) -> Json:
    format_of(out)
    if positions and positions.suffix.lower() != ".csv":
        raise InvalidInput(f"the name for the positions must end in .csv, and {positions.name!r} does not")
    theme.apply(app, theme.DARK if dark else theme.LIGHT)
    view = _view(core, around, hops)
    lay_out_now(view)
    try:
        render_to_file(view, out)
        if positions:
            _write_positions(core, view, positions)
    except OSError as error:
        raise StorageError(f"cannot write {error.filename}: {error.strerror}") from error
    graph = view.graph
    edges = int((view.shown[graph.source] & view.shown[graph.target]).sum())
    return {"path": str(out), "nodes": int(view.shown.sum()), "edges": edges, "encrypted": False}
