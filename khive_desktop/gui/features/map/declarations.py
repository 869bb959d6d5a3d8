"""The canvas's commands."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.features.map.arranger import Arranger
from khive_desktop.gui.features.map.canvas import Canvas
from khive_desktop.gui.features.map.column_dialog import Purpose
from khive_desktop.gui.features.map.layouts import Layout
from khive_desktop.gui.features.map.markings.editor import MarkingEditor
from khive_desktop.gui.features.map.navigator import Navigator
from khive_desktop.gui.features.map.timeline.bar import Timeline
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.state.columns.keys import CITATION
from khive_desktop.gui.state.contents import SIZINGS, Sizing
from khive_desktop.gui.state.scene import COLOURINGS, Colouring
from khive_desktop.gui.state.view_model import GraphView


class MapParts(Protocol):
    """What the commands work on."""

    view: GraphView
    canvas: Canvas
    arranger: Arranger
    navigator: Navigator
    markings: MarkingEditor
    timeline: Timeline
    put_away: set[QWidget]

    @property
    def minimap(self) -> QWidget: ...

    @property
    def legend(self) -> QWidget: ...

    def take_own_positions(self) -> None: ...

    def toggle(self, widget: QWidget) -> None: ...

    def undo_move(self) -> None: ...

    def ask_to_export(self) -> None: ...

    def ask_for_column(self, purpose: Purpose) -> None: ...

    def toggle_timeline(self) -> None: ...

    def ask_for_time_layout(self) -> None: ...


_ZOOM_STEP = 1.6


def _declare(
    name: str,
    title: str,
    run: Callable[[], None],
    *,
    menu: str,
    section: str,
    keys: str,
    icon: str | None = None,
    when: Callable[[], object] = lambda: True,
    checked: Callable[[], bool] | None = None,
    in_context: bool = False,
) -> Command:
    return Command(
        id=f"canvas.{name}",
        title=title,
        run=run,
        menu=menu,
        section=section,
        keys=tuple(keys.split()),
        icon=icon,
        enabled=lambda: bool(when()),
        checked=checked,
        on_canvas=True,
        in_context=in_context,
    )


def commands_of(pane: MapParts) -> list[Command]:
    groups = (_zooming, _parts, _styling, _browsing, _members, _selecting, _arranging, _time, _figure)
    return [command for group in groups for command in group(pane)]


def _zooming(pane: MapParts) -> list[Command]:
    view = pane.view
    zoom = pane.canvas.zoom
    declare = partial(_declare, menu="View/Zoom", section="canvas parts")
    return [
        declare("zoom_in", "Zoom in", partial(zoom, _ZOOM_STEP), keys="+ =", icon="magnify-plus-outline"),
        declare("zoom_out", "Zoom out", partial(zoom, 1 / _ZOOM_STEP), keys="-", icon="magnify-minus-outline"),
        declare("fit", "Fit everything", partial(view.look, None), keys="0 Home", icon="fit-to-screen-outline"),
        declare(
            "fit_selection", "Fit the selection", pane.navigator.frame_selection, keys="Z", when=lambda: view.selection
        ),
    ]


def _parts(pane: MapParts) -> list[Command]:
    declare = partial(_declare, menu="View", section="canvas parts")

    def toggle(name: str, widget: QWidget, keys: str) -> Command:
        def is_wanted() -> bool:
            return widget not in pane.put_away

        run = partial(pane.toggle, widget)
        return declare(name, name.capitalize(), run, menu="View/Panels", keys=keys, checked=is_wanted)

    return [toggle("minimap", pane.minimap, "V"), toggle("legend", pane.legend, "Shift+V")]


def _time(pane: MapParts) -> list[Command]:
    timeline = pane.timeline
    declare = partial(_declare, menu="Graph/Time", section="figure")

    def is_open() -> bool:
        return bool(pane.view.contents.time_key)

    return [
        declare("timeline", "Timeline", pane.toggle_timeline, keys="Y", checked=is_open),
        declare("play", "Play or pause", timeline.play_or_pause, keys="Space", when=lambda: timeline.can_play),
    ]


def _figure(pane: MapParts) -> list[Command]:
    editor = pane.markings
    declare = partial(_declare, menu="Graph/Figure", section="figure")
    add = partial(declare, when=editor.has_room, in_context=True)

    def has_nodes() -> bool:
        return len(pane.view.drawn) > 0

    return [
        add("add_frame", "Add a frame…", editor.add_frame, keys="J", icon="crop-square"),
        add("add_text", "Add text…", editor.add_text, keys="Shift+J", icon="format-text"),
        declare("edit_marking", "Edit a frame or text…", editor.choose, keys="", when=lambda: editor.markings),
        declare("export", "Export picture…", pane.ask_to_export, keys="Shift+X", icon="image-outline", when=has_nodes),
    ]


def _styling(pane: MapParts) -> list[Command]:
    view = pane.view

    def colour(by: Colouring, keys: str, when: Callable[[], object] = lambda: True) -> Command:
        return _declare(
            f"colour_by_{by}",
            by.capitalize(),
            partial(view.colour_by, by),
            menu="View/Colour by",
            section="style",
            keys=keys,
            when=when,
            checked=lambda: view.drawn.colouring == by,
        )

    def size(by: Sizing, title: str, keys: str) -> Command:
        return _declare(
            f"size_by_{by}",
            title,
            partial(view.size_by, by),
            menu="View/Size by",
            section="style",
            keys=keys,
            checked=lambda: view.sizing == by,
        )

    def caption(name: str, title: str, key: str) -> Command:
        return _declare(
            f"caption_by_{name}",
            title,
            partial(view.caption_by, key),
            menu="View/Caption by",
            section="style",
            keys="",
            checked=lambda: view.contents.caption == key,
        )

    def by_column(purpose: Purpose, is_in_use: Callable[[], bool]) -> Command:
        return _declare(
            f"{purpose.lower()}_by_column",
            "Property or measure…",
            partial(pane.ask_for_column, purpose),
            menu=f"View/{purpose} by",
            section="style",
            keys="",
            checked=is_in_use,
        )

    return [
        colour("kind", "4"),
        colour("community", "5"),
        colour("tag", "6"),
        colour("folder", "D", when=lambda: len(view.graph.texts)),
        by_column("Colour", lambda: view.colouring not in (None, *COLOURINGS)),
        size("degree", "Degree", "7"),
        size("pagerank", "PageRank", "8"),
        size("equal", "Equal size", "9"),
        by_column("Size", lambda: view.sizing not in SIZINGS),
        caption("name", "Name", ""),
        caption("citation", "Author and year", CITATION),
        by_column("Caption", lambda: view.contents.caption not in ("", CITATION)),
    ]


def _browsing(pane: MapParts) -> list[Command]:
    view = pane.view
    go = pane.navigator
    grow = partial(_declare, menu="Graph", section="browse", when=lambda: view.selection, in_context=True)
    focus = partial(grow, menu="Graph/Focus")

    def path_has_ends() -> bool:
        return len(view.selection) in (1, 2) and view.has_only_nodes_selected

    return [
        grow("expand", "Expand", go.expand, keys="E", icon="arrow-expand-all"),
        grow("expand_by", "Expand by relation…", go.choose_expansion, keys="Shift+E"),
        grow("collapse", "Collapse", go.collapse, keys="C", icon="arrow-collapse-all"),
        grow("collapse_by", "Collapse by relation…", go.choose_collapse, keys="Shift+C", in_context=False),
        focus("focus_1", "Focus on 1 hop", partial(go.focus, 1), keys="F 1", icon="image-filter-center-focus"),
        focus("focus_2", "Focus on 2 hops", partial(go.focus, 2), keys="2"),
        focus("focus_3", "Focus on 3 hops", partial(go.focus, 3), keys="3", in_context=False),
        focus(
            "show_only", "Show only the selection", lambda: view.show_only(view.selected), keys="O", in_context=False
        ),
        grow("path", "Find a path", go.show_path, keys="T", icon="map-marker-path", when=path_has_ends),
    ]


def _members(pane: MapParts) -> list[Command]:
    view = pane.view
    go = pane.navigator
    declare = partial(_declare, menu="Graph", section="members", in_context=True)

    def has_node() -> bool:
        return len(view.selected_nodes) > 0

    def hides_some() -> bool:
        return not view.shows_everything

    return [
        declare("pin", "Pin", go.toggle_pin, keys="P", icon="pin-outline", when=has_node, checked=go.is_pinned),
        declare(
            "keep", "Keep in this view", go.keep_selection, keys="K", icon="bookmark-plus-outline", when=go.can_keep
        ),
        declare("hide", "Hide", go.hide_selection, keys="H", icon="eye-off-outline", when=has_node),
        declare(
            "show_everything",
            "Show everything",
            view.show_everything,
            keys="Shift+H",
            icon="eye-outline",
            when=hides_some,
        ),
    ]


def _selecting(pane: MapParts) -> list[Command]:
    view = pane.view
    go = pane.navigator
    select = partial(_declare, menu="Graph/Select", section="members")
    onward = partial(select, when=lambda: view.selection)
    return [
        select("select_all", "Select all nodes", lambda: view.select(view.scene.seq), keys="Ctrl+A"),
        select("select_on_screen", "Select the nodes on screen", go.select_on_screen, keys="B"),
        onward("select_neighbours", "Add neighbours to the selection", go.select_neighbours, keys="Shift+B"),
        onward("select_none", "Select nothing", partial(view.select, ()), keys="Esc"),
        onward("next_edge", "Select the next edge", partial(go.step_through_edges, 1), keys="."),
        onward("previous_edge", "Select the previous edge", partial(go.step_through_edges, -1), keys=","),
        select("follow_edge", "Follow the edge", go.follow_edge, keys="Return Enter", when=go.has_edge_selected),
    ]


def _arranging(pane: MapParts) -> list[Command]:
    view = pane.view
    arranger = pane.arranger
    declare = partial(_declare, menu="Graph/Layout", section="layout")

    def layout(name: Layout, keys: str, icon: str) -> Command:
        title = f"{name.capitalize()} layout"
        run = partial(arranger.lay_out, name)
        return declare(f"layout_{name}", title, run, keys=keys, icon=icon, when=lambda: np.any(view.shown))

    return [
        layout("force", "G", "graph-outline"),
        layout("layered", "Shift+G", "sitemap-outline"),
        layout("radial", "R", "bullseye"),
        replace(layout("time", "Shift+Y", "chart-timeline-variant"), run=pane.ask_for_time_layout),
        declare(
            "own_positions",
            "As in the imported file",
            pane.take_own_positions,
            keys="",
            when=lambda: np.any(view.shown),
        ),
        declare(
            "stop_layout", "Stop the layout", arranger.cancel, keys="X", icon="stop", when=lambda: arranger.laying_out
        ),
        declare("undo_move", "Undo move", pane.undo_move, keys="U", icon="undo-variant", when=lambda: view.last_move),
    ]
