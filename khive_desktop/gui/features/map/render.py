"""Draws a store to a file, for the `render` command. It needs no display."""

import asyncio
import csv
import os
from pathlib import Path

import numpy as np

from khive_desktop.analysis.paths import within_hops
from khive_desktop.gui.app import application
from khive_desktop.gui.features.map.export import render_to_file
from khive_desktop.gui.features.map.layouts import lay_out_now
from khive_desktop.gui.kit import theme
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.errors import InvalidInput, StorageError
from khive_desktop.model.values import Json
from khive_desktop.runtime.registry import Registry
from khive_desktop.store import arrays
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES


def _view(reader: Reader, around: str | None, hops: int) -> GraphView:
    view = GraphView(graph := arrays.read_graph(reader))
    if around is not None:
        centre = graph.nodes.locate([reader.find_live(around, [ENTITIES], by_name=True).seq])
        view.show_only(graph.nodes.seq[within_hops(len(graph.nodes), graph.source, graph.target, centre, hops)])
    return view


def _write_positions(reader: Reader, view: GraphView, path: Path) -> None:
    nodes = view.graph.nodes
    rows = np.flatnonzero(view.shown & ~nodes.is_note)
    ids = {entity.seq: entity.id for entity in reader.records(ENTITIES, nodes.seq[rows].tolist())}
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("id", "x", "y"))
        for seq, (x, y) in zip(nodes.seq[rows].tolist(), view.places.xy[rows].tolist(), strict=True):
            if seq in ids:
                writer.writerow((ids[seq], f"{x:.4f}", f"{y:.4f}"))


def render_store(
    registry: Registry, out: Path, *, around: str | None, hops: int, positions: Path | None, dark: bool
) -> Json:
    if out.suffix.lower() not in (".png", ".svg"):
        raise InvalidInput(f"a picture's name must end in .png or .svg, and {out.name!r} does not")
    if positions and positions.suffix.lower() != ".csv":
        raise InvalidInput(f"the name for the positions must end in .csv, and {positions.name!r} does not")
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    theme.apply(application(), theme.DARK if dark else theme.LIGHT)
    store = registry.runtime.store
    view = asyncio.run(store.read(lambda reader: _view(reader, around, hops)))
    lay_out_now(view)
    try:
        render_to_file(view, out)
        if positions:
            asyncio.run(store.read(lambda reader: _write_positions(reader, view, positions)))
    except OSError as error:
        raise StorageError(f"cannot write {error.filename}: {error.strerror}") from error
    graph = view.graph
    edges = int((view.shown[graph.source] & view.shown[graph.target]).sum())
    return {"path": str(out), "nodes": int(view.shown.sum()), "edges": edges, "encrypted": False}
