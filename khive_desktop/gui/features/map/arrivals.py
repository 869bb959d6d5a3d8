"""Shows the user what an import, a folder or an agent has brought."""

import numpy as np

from khive_desktop.gui.features.map.pane import GraphPane
from khive_desktop.gui.features.map.projection import WASHED_FROM_NODES
from khive_desktop.gui.state.scene import telling_colouring
from khive_desktop.gui.state.session import Session
from khive_desktop.model.graph import Graph, Seqs
from khive_desktop.model.records import counted
from khive_desktop.model.steps import Origin

# Fewer come with ordinary editing.
_OF_THE_OWNER = 2
_OF_OTHERS = 10
_KNOWN_SHARE = 0.1


class Arrivals:
    """The camera moves only for the user's own act. The notice stays until they turn to something else."""

    def __init__(self, session: Session, pane: GraphPane) -> None:
        self._session = session
        self._view = session.view
        self._pane = pane
        self._newest = self._entities().max(initial=0)
        self._arrived: Seqs = np.empty(0, np.int64)
        self._earlier = session.graph
        self._is_owners = False
        self._is_due = False
        session.graph_replaced.connect(self._note)
        pane.arranger.changed.connect(self._show)
        for signal in (self._view.selection_changed, self._view.switched, self._view.filters_changed):
            signal.connect(self._dismiss)

    def _entities(self) -> Seqs:
        nodes = self._session.graph.nodes
        return nodes.seq[~nodes.is_note & ~nodes.is_placeholder]

    def _note(self) -> None:
        """Seqs only grow, so what an undo brings back is no arrival. Nor is the first that an empty store gets."""
        earlier, self._earlier = self._earlier, self._session.graph
        entities = self._entities()
        new = entities[np.searchsorted(entities, self._newest, side="right") :].copy()
        self._newest = new[-1] if len(new) else self._newest
        is_owners = all(step.origin == Origin.OWNER for step in self._session.steps)
        if (_OF_THE_OWNER if is_owners else _OF_OTHERS) <= len(new) < len(entities):
            self._arrived, self._is_owners, self._is_due = new, is_owners, True
            self._keep_colours(earlier)
            self._show()
        elif not self._view.nodes_named(self._arrived).any():
            self._pane.arrived.hide()

    def _keep_colours(self, earlier: Graph) -> None:
        """What colours a map by default follows its size, but one that the user knows must not change under them."""
        view = self._view
        shown = int(view.shown.sum())
        known = int((view.shown & view.nodes_named(earlier.nodes.seq)).sum())
        if view.colouring is None and known >= max(WASHED_FROM_NODES, _KNOWN_SHARE * shown):
            was = telling_colouring(earlier, known)
            if was != telling_colouring(view.graph, shown) and (was != "folder" or self._came_in_folders()):
                view.colour_by(was)

    def _came_in_folders(self) -> bool:
        """A library's papers are in none, and would all be grey."""
        folder = self._view.graph.folder
        codes = np.unique(folder.codes[self._view.nodes_named(self._arrived)])
        return any(folder.values[code] for code in codes.tolist())

    def _show(self) -> None:
        view, pane = self._view, self._pane
        if pane.arranger.laying_out:
            pane.arrived.hide()
        if not self._is_due or pane.arranger.laying_out:
            return
        self._is_due = False
        arrived = view.nodes_named(self._arrived)
        count = counted(int(arrived.sum()), "entity")
        if (shown := arrived & view.shown & view.places.placed).any():
            if self._is_owners and view.camera:
                pane.navigator.take_in(view.places.xy[shown])
            pane.arrived.offer(f"{count} arrived.", "Select them", self._select)
        elif arrived.any():
            pane.arrived.offer(f"{count} arrived outside this view.", "Show them", self._visit)

    def _select(self) -> None:
        view = self._view
        view.trail.mark()
        view.select(view.places.seq[view.nodes_named(self._arrived) & view.shown])
        self._pane.navigator.frame_selection()
        self._pane.canvas.setFocus()

    def _visit(self) -> None:
        self._view.show_only(self._arrived)
        self._pane.arranger.lay_out("force")
        self._pane.canvas.setFocus()

    def _dismiss(self) -> None:
        self._pane.arrived.hide()
