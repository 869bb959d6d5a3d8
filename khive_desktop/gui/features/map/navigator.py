"""What the browsing commands do to the selection, and what they tell the user."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
from psygnal import Signal
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from khive_desktop.gui.features.map import browsing
from khive_desktop.gui.features.map.arranger import Arranger
from khive_desktop.gui.features.map.browsing import Way
from khive_desktop.gui.features.map.canvas import Canvas
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.widgets import popup_menu, without_mnemonics
from khive_desktop.gui.state.arrangement import GUEST, PINNED
from khive_desktop.gui.state.camera import Camera, Points
from khive_desktop.model.graph import Mask
from khive_desktop.model.records import counted, relation_words
from khive_desktop.model.substrate import Substrate, substrate_of

FLOOD = 150
FIRST_HELPING = 40


class Navigator:
    """`open_requested` is for the one selected node. `path_end_wanted` asks for a seq to give to `show_path`."""

    message = Signal(str)
    open_requested = Signal()
    path_end_wanted = Signal()

    def __init__(self, canvas: Canvas, arranger: Arranger) -> None:
        self._canvas = canvas
        self._view = canvas.view
        self._arranger = arranger
        self._pivot: int | None = None
        self._awaited: int | None = None
        arranger.changed.connect(self._centre_awaited)

    @property
    def _selected(self) -> Mask:
        return self._view.nodes_named(self._view.selected)

    def jump_to(self, seq: int) -> None:
        view = self._view
        view.trail.mark()
        view.visit([seq])
        view.select([seq])
        if self.can_keep():
            self.message.emit("This is not in the view, and is shown for now. K keeps it here.")
        self._awaited = seq
        self._centre_awaited()

    def _centre_awaited(self) -> None:
        """A node that is still being laid out is centred when it has come to rest."""
        if self._awaited is not None and not self._arranger.laying_out:
            world = self._canvas.world_of(self._awaited)
            if world is not None and self._awaited in self._view.selection:
                scene = self._view.scene
                edges = scene.edges_at(scene.nodes_of([self._awaited]))
                self._canvas.centre_on(world, scene.xy[np.append(scene.source[edges], scene.target[edges])])
            self._awaited = None

    def expand_or_open(self) -> None:
        view = self._view
        if opened := view.arrangement.folded.intersection(view.places.community[self._selected].tolist()):
            view.trail.mark()
            view.fold(view.arrangement.folded - opened)
        elif view.shows_everything and view.graph.has_page(view.selection[0]):
            self.open_requested.emit()
        else:
            self.expand()

    def expand(self, way: Way | None = None) -> None:
        view = self._view
        selected = self._selected
        hidden = browsing.neighbours(view, selected, way) & ~view.shown
        count = int(hidden.sum())
        if count > FLOOD:
            menu = self._menu(f"{count:,} neighbours would flood the view")
            best = browsing.best_connected(view, hidden, FIRST_HELPING)
            menu.setActiveAction(menu.addAction(f"Show the {FIRST_HELPING} best connected", self._showing(best)))
            menu.addAction(f"Show all {count:,}", self._showing(hidden))
            if way is None and len(ways := browsing.ways(view, selected, hidden)) > 1:
                menu.addSeparator()
                self._add_ways(menu, ways, self.expand)
            self._pop_up(menu)
        elif count:
            self._showing(hidden)()
        else:
            self.message.emit("Every neighbour is already shown. Press F to focus on them.")

    def _showing(self, nodes: Mask) -> Callable[[], None]:
        view = self._view
        seqs = self._view.graph.nodes.seq[nodes]

        def show() -> None:
            view.trail.mark()
            self._canvas.hold_still()
            wanted = np.concatenate([view.selected, seqs])
            # A small view that was all in sight stays so.
            keeps_all = len(view.scene) <= FLOOD and self._canvas.seen.holds_everything
            view.reveal(wanted)
            self._bring_into_sight(view.scene.xy if keeps_all else view.scene.xy[view.scene.nodes_of(wanted)])
            self.message.emit(f"Added {counted(len(seqs), 'neighbour')} to the view")

        return show

    def collapse(self, way: Way | None = None) -> None:
        leaving = browsing.collapsible(self._view, self._selected, way)
        if leaving.any():
            self._hide(leaving)
        else:
            self.message.emit("Nothing to collapse: each neighbour is pinned or linked to something else in the view.")

    def choose_expansion(self) -> None:
        self._choose("Expand by relation", ~self._view.shown, self.expand, "Every neighbour is already shown.")

    def choose_collapse(self) -> None:
        movable = self._view.shown & ~self._view.places.has(PINNED)
        self._choose("Collapse by relation", movable, self.collapse, "There is no neighbour to collapse.")

    def _choose(self, title: str, among: Mask, follow: Callable[[Way], None], nothing: str) -> None:
        if ways := browsing.ways(self._view, self._selected, among):
            menu = self._menu(title)
            self._add_ways(menu, ways, follow)
            menu.setActiveAction(menu.actions()[1])
            self._pop_up(menu)
        else:
            self.message.emit(nothing)

    def focus(self, hops: int) -> None:
        view = self._view
        roots = self._selected
        members = browsing.surroundings(view, roots, hops)
        view.show_only(members)
        view.keep_focus(roots, hops)
        self._arranger.lay_out("force")
        self.message.emit(f"{counted(len(members), 'node')} within {counted(hops, 'hop')}. Alt+Left goes back.")

    def show_path(self, *ends: int) -> None:
        """Between `ends`, or else the selected nodes."""
        view = self._view
        ends = ends or view.selection
        if len(ends) == 1:
            self.path_end_wanted.emit()
            return
        path = browsing.path_between(view, *ends) if (view.graph.nodes.locate(ends) >= 0).all() else None
        if path is None:
            how = " through the present filters" if view.filters else ""
            self.message.emit(f"No path joins these two{how}.")
            return
        view.trail.mark()
        view.visit(path)
        view.select(path)
        self._canvas.hover(None)
        self._canvas.setFocus()
        self.frame_selection()
        self.message.emit(f"The shortest path has {counted(len(path) // 2, 'edge')}")

    def hide_selection(self) -> None:
        view = self._view
        self._hide(view.nodes_named(view.selected[view.graph.nodes.locate(view.selected) >= 0]) & view.shown)

    def _hide(self, nodes: Mask) -> None:
        self._view.trail.mark()
        self._view.hide(nodes)
        self.message.emit(f"Hid {counted(int(nodes.sum()), 'node')}. Alt+Left goes back.")

    def can_keep(self) -> bool:
        """Whether the selection holds a guest, and the view may gain members."""
        if self._view.contents.is_locked:
            return False
        return self._view.has_guests and bool(self._view.places.has(GUEST)[self._selected].any())

    def keep_selection(self) -> None:
        self._view.reveal(self._view.selected)
        self.message.emit("Added to the view")

    def is_pinned(self) -> bool:
        return bool(self._view.selection and self._view.places.has(PINNED)[self._selected].all())

    def toggle_pin(self) -> None:
        self._view.pin(self._selected, not self.is_pinned())

    def select_on_screen(self) -> None:
        canvas = self._canvas
        self._view.select(self._view.drawn.seq[canvas.seen.nodes_within(0, complex(*canvas.extent))])

    def select_neighbours(self) -> None:
        view = self._view
        around = browsing.neighbours(view, self._selected) & view.shown
        view.select(np.concatenate([view.selected, view.graph.nodes.seq[around]]))

    def step_through_edges(self, step: int) -> None:
        """Selects the next edge, clockwise, of the node that was selected last."""
        view = self._view
        scene = self._view.scene
        last = self._view.selection[-1]
        edge = scene.edges_of([last])
        ends = scene.seq[np.append(scene.source[edge], scene.target[edge])].tolist()
        if self._pivot not in ends:
            self._pivot = ends[0] if ends else last
        for pivot in scene.nodes_of([self._pivot or 0]).tolist():
            if edges := browsing.edges_clockwise(scene, pivot).tolist():
                at = edges.index(edge[0]) + step if ends else min(step, 0)
                view.select([scene.edge_seq(edges[at % len(edges)])])

    def follow_edge(self) -> None:
        view = self._view
        graph = self._view.graph
        row = graph.edges.locate(view.selection[-1:])[0]
        source = int(graph.edges.source_seq[row])
        target = int(graph.edges.target_seq[row])
        far = source if self._pivot == target else target
        view.visit([far])
        view.select([far])
        if (world := self._canvas.world_of(far)) is not None:
            self._canvas.keep_in_sight(world)

    def has_edge_selected(self) -> bool:
        return bool(self._view.selection) and substrate_of(self._view.selection[-1]) == Substrate.EDGE

    def frame_selection(self) -> None:
        places = self._view.places
        if len(xy := places.xy[self._selected & self._view.shown & places.placed]):
            width, height = self._canvas.extent
            # Or a node in the corner would lie under the minimap.
            clear = max((2 * widget.height() for widget in self._canvas.floating), default=0)
            self._canvas.look(Camera.fitting(xy, (width, max(height - clear, height / 2))))

    def take_in(self, xy: Points) -> None:
        """Draws back until these are in sight too."""
        goal, extent = self._canvas.goal, self._canvas.extent
        on_screen = goal.to_screen(xy, extent)
        if ((on_screen < 0) | (on_screen > np.array(extent))).any():
            self._view.trail.mark()
            self._bring_into_sight(
                np.vstack([xy, self._view.drawn.xy[self._canvas.seen.nodes_within(0, complex(*extent))]])
            )

    def _bring_into_sight(self, xy: Points) -> None:
        """Leaves the camera alone if it can, and never zooms in."""
        canvas = self._canvas
        goal = canvas.goal
        extent = canvas.extent
        on_screen = goal.to_screen(xy, extent)
        if ((on_screen < 20) | (on_screen > np.array(extent) - 20)).any():
            fit = Camera.fitting(xy, extent)
            canvas.look(Camera(fit.x, fit.y, min(fit.scale, goal.scale)))

    def _menu(self, title: str) -> QMenu:
        menu = popup_menu(self._canvas)
        menu.addAction(title).setEnabled(False)
        return menu

    def _add_ways(self, menu: QMenu, ways: dict[Way, int], follow: Callable[[Way], None]) -> None:
        for way, count in ways.items():
            icon = theme.icon("arrow-right" if way.outgoing else "arrow-left")
            word = self._view.graph.vocabulary.relation(way.relation)
            said = (
                f"{word.name if word else relation_words(way.relation)}, {'outgoing' if way.outgoing else 'incoming'}"
            )
            if word and word.inverse:
                said = word.name if way.outgoing else word.inverse
            text = f"{without_mnemonics(said)}\t{count:,}"
            menu.addAction(icon, text, partial(follow, way))

    def _pop_up(self, menu: QMenu) -> None:
        canvas = self._canvas
        spot = canvas.spot_of(self._view.selection[-1])
        at = canvas.rect().center() if spot is None else QPoint(round(spot.real) + 16, round(spot.imag) + 8)
        menu.popup(canvas.mapToGlobal(at if canvas.rect().contains(at) else canvas.rect().center()))
