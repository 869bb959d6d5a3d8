"""The canvas's commands."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.features.map.layouts import Layout
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.state.scene import Colouring
from khive_desktop.gui.state.view_model import Sizing
from khive_desktop.model.substrate import SEQ_STRIDE, Substrate

if TYPE_CHECKING:
    from khive_desktop.gui.features.map.pane import GraphPane

_ZOOM_STEP = 1.6


def _declare(
    menu: str,
    section: str,
    name: str,
    title: str,
    run: Callable[[], None],
    keys: str = "",
    icon: str | None = None,
    when: Callable[[], object] = lambda: True,
    checked: Callable[[], bool] | None = None,
    *,
    in_context: bool = False,
) -> Command:
    enabled = lambda: bool(when())  # noqa: E731
    return Command(
        f"canvas.{name}", title, run, menu, section, tuple(keys.split()), icon, enabled, checked, True, in_context
    )


def commands_of(pane: GraphPane) -> list[Command]:
    return [*_looking(pane), *_styling(pane), *_browsing(pane), *_selecting(pane), *_arranging(pane)]


def _looking(pane: GraphPane) -> list[Command]:
    view, canvas = pane.view, pane.canvas
    zoom, parts = (partial(_declare, "View", section) for section in ("zoom", "canvas parts"))

    def toggle(name: str, widget: QWidget, keys: str) -> Command:
        return parts(
            name, name.capitalize(), partial(pane.toggle, widget), keys, checked=lambda: widget not in pane.put_away
        )

    return [
        zoom("zoom_in", "Zoom in", partial(canvas.zoom, _ZOOM_STEP), "+ =", "magnify-plus-outline"),
        zoom("zoom_out", "Zoom out", partial(canvas.zoom, 1 / _ZOOM_STEP), "-", "magnify-minus-outline"),
        zoom("fit", "Fit everything", partial(view.look, None), "0 Home", "fit-to-screen-outline"),
        zoom("fit_selection", "Fit the selection", pane.navigator.frame_selection, "Z", when=lambda: view.selection),
        toggle("minimap", pane.minimap, "V"),
        toggle("legend", pane.legend, "Shift+V"),
        parts("export", "Export picture…", pane.ask_to_export, "Shift+X", "image-outline", lambda: len(view.scene)),
    ]


def _styling(pane: GraphPane) -> list[Command]:
    view = pane.view

    def colour(by: Colouring, keys: str, when: Callable[[], object] = lambda: True) -> Command:
        run, checked = partial(view.colour_by, by), lambda: view.scene.colouring == by
        return _declare("View/Colour by", "style", f"colour_by_{by}", by.capitalize(), run, keys, None, when, checked)

    def size(by: Sizing, title: str, keys: str) -> Command:
        run, checked = partial(view.size_by, by), lambda: view.sizing == by
        return _declare("View/Size by", "style", f"size_by_{by}", title, run, keys, checked=checked)

    return [
        *(colour("kind", "4"), colour("community", "5"), colour("tag", "6")),
        colour("folder", "D", lambda: len(view.graph.texts)),
        *(size("degree", "Degree", "7"), size("pagerank", "PageRank", "8"), size("equal", "Equal size", "9")),
    ]


def _browsing(pane: GraphPane) -> list[Command]:
    view, go = pane.view, pane.navigator
    grow = partial(_declare, "Graph", "browse", when=lambda: view.selection, in_context=True)
    focus = partial(_declare, "Graph/Focus", "browse", when=lambda: view.selection)
    members = partial(_declare, "Graph", "members", when=lambda: view.selection, in_context=True)

    def path_has_ends() -> bool:
        return len(view.selection) in (1, 2) and bool((view.graph.nodes.locate(view.selection) >= 0).all())

    def some_node() -> bool:
        return bool((view.selected % SEQ_STRIDE != Substrate.EDGE).any())

    return [
        grow("expand", "Expand", go.expand, "E", "arrow-expand-all"),
        grow("expand_by", "Expand by relation…", go.choose_expansion, "Shift+E"),
        grow("collapse", "Collapse", go.collapse, "C", "arrow-collapse-all"),
        grow("collapse_by", "Collapse by relation…", go.choose_collapse, "Shift+C", in_context=False),
        focus("focus_1", "Focus on 1 hop", partial(go.focus, 1), "F 1", "image-filter-center-focus", in_context=True),
        focus("focus_2", "Focus on 2 hops", partial(go.focus, 2), "2", in_context=True),
        focus("focus_3", "Focus on 3 hops", partial(go.focus, 3), "3"),
        focus("show_only", "Show only the selection", lambda: view.show_only(view.selected), "O"),
        grow("path", "Find a path", go.show_path, "T", "map-marker-path", when=path_has_ends),
        members("pin", "Pin", go.toggle_pin, "P", "pin-outline", when=some_node, checked=go.is_pinned),
        members(
            "keep", "Keep in this view", go.keep_selection, "K", "bookmark-plus-outline", when=go.has_guest_selected
        ),
        members("hide", "Hide", go.hide_selection, "H", "eye-off-outline", when=some_node),
        members(
            "show_everything",
            "Show everything",
            view.show_everything,
            "Shift+H",
            "eye-outline",
            when=lambda: not view.shows_everything,
        ),
    ]


def _selecting(pane: GraphPane) -> list[Command]:
    view, go = pane.view, pane.navigator
    select = partial(_declare, "Graph/Select", "members")
    onward = partial(select, when=lambda: view.selection)
    return [
        select("select_all", "Select all nodes", lambda: view.select(view.scene.seq), "Ctrl+A"),
        select("select_on_screen", "Select the nodes on screen", go.select_on_screen, "B"),
        onward("select_neighbours", "Add neighbours to the selection", go.select_neighbours, "Shift+B"),
        onward("select_none", "Select nothing", partial(view.select, ()), "Esc"),
        onward("next_edge", "Select the next edge", partial(go.step_through_edges, 1), "."),
        onward("previous_edge", "Select the previous edge", partial(go.step_through_edges, -1), ","),
        select("follow_edge", "Follow the edge", go.follow_edge, "Return Enter", when=go.has_edge_selected),
    ]


def _arranging(pane: GraphPane) -> list[Command]:
    view, arranger = pane.view, pane.arranger
    arrange = partial(_declare, "Graph/Layout", "layout")

    def layout(name: Layout, keys: str, icon: str) -> Command:
        return arrange(
            f"layout_{name}",
            f"{name.capitalize()} layout",
            partial(arranger.lay_out, name),
            keys,
            icon,
            lambda: np.any(view.shown),
        )

    return [
        layout("force", "G", "graph-outline"),
        layout("layered", "Shift+G", "sitemap-outline"),
        layout("radial", "R", "bullseye"),
        arrange("stop_layout", "Stop the layout", arranger.cancel, "X", "stop", lambda: arranger.laying_out),
        arrange("undo_move", "Undo move", pane.undo_move, "U", "undo-variant", lambda: view.last_move),
    ]
