"""Takes the open view out to a JSON Canvas, and brings one in as a new view."""

from pathlib import Path

import numpy as np

from khive_desktop.gui.api import canvases
from khive_desktop.gui.api.canvases import MOST_ARROWS, MOST_CARDS, SUFFIX, Imported, Line, Spot
from khive_desktop.gui.features.map.drawing.inks import Inks
from khive_desktop.gui.features.map.drawing.wording import SAYS_NOTHING
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.file_dialogs import ask_to_open, ask_to_save
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Shell
from khive_desktop.gui.state.contents import Contents
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.graph import Graph
from khive_desktop.model.records import counted

_FILTER = f"JSON Canvas (*{SUFFIX})"


class CanvasFiles:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._session = shell.session
        shell.requests.import_canvas.connect(self._take)

    def commands(self) -> list[Command]:
        def ask_for_one() -> None:
            ask_to_open(self._shell.parent, "Import a canvas", [_FILTER], lambda paths: self._take(paths[0]))

        def has_nodes() -> bool:
            return bool(self._session.view.shown.any())

        menu = "Graph/Obsidian canvas"
        return [
            Command("canvas_file.import", "Import as a view…", ask_for_one, menu, "figure"),
            Command("canvas_file.export", "Export this view…", self._ask_where, menu, "figure", enabled=has_nodes),
        ]

    def _take(self, path: Path) -> None:
        self._session.background.spawn(self._import(path))

    async def _import(self, path: Path) -> None:
        imported = await canvases.import_canvas(self._session, path)
        with self._session.view.trail.one_step():
            self._session.view.enter(_contents_of(imported, self._session.graph))
            self._shell.commands.run("tab.map")
        await self._shell.views.save_now()
        added, left_out = imported.added, imported.left_out
        said = f"Imported {path.name}, with {counted(added['entities'], 'new entity')}"
        said += f" and {counted(added['edges'], 'new edge')}."
        lost = [counted(count, name.removesuffix("s")) for name, count in left_out.items() if count]
        self._session.say(said + f" Left out {' and '.join(lost)}." * bool(lost))

    async def _ask_where(self) -> None:
        view, named = self._session.view, self._shell.views.named
        if len(view.scene) + len(view.arrangement.markings) > MOST_CARDS or len(view.scene.source) > MOST_ARROWS:
            limits = f"{MOST_CARDS:,} cards and {MOST_ARROWS:,} arrows"
            raise InvalidInput(f"a canvas holds at most {limits}; filter or focus the view first")
        name = named.name.replace("/", " ") if named else "view"
        title = "Export a canvas (it will not be encrypted)"
        spawn = self._session.background.spawn
        ask_to_save(self._shell.parent, title, name + SUFFIX, _FILTER, lambda path: spawn(self._export(path)))

    async def _export(self, path: Path) -> None:
        view = self._session.view
        scene = view.scene
        inks = Inks.of(scene, theme.LIGHT)
        colours = [inks.colours[ink].name() for ink in inks.of_node.tolist()]
        spots = list(map(Spot, scene.seq.tolist(), map(tuple, scene.xy.tolist()), colours))
        edges = scene.graph.edges
        labels = [text * (text not in SAYS_NOTHING) for text in map(edges.label.at, scene.edge_rows.tolist())]
        ends = (scene.seq[end].tolist() for end in (scene.source, scene.target))
        is_mutual = (scene.is_mutual | scene.is_annotation).tolist()
        lines = list(map(Line, edges.seq[scene.edge_rows].tolist(), *ends, labels, is_mutual))
        await canvases.export_canvas(self._session, path, spots, lines, view.arrangement.markings)
        self._session.say(f"Saved {path.name}. The canvas is not encrypted.")


def _contents_of(imported: Imported, graph: Graph) -> Contents:
    contents = Contents(imported.view, None)
    contents.overview.align(graph)
    rows = graph.nodes.locate(list(imported.places))
    members = np.zeros(len(graph.nodes), bool)
    members[rows[rows >= 0]] = True
    home = contents.home = contents.arrangement = contents.overview.narrowed(members)
    home.places.xy[rows[rows >= 0]] = np.array(list(imported.places.values())).reshape(-1, 2)[rows >= 0]
    home.markings = imported.markings
    # Regions would be drawn round places that no force has chosen.
    home.by_force = False
    return contents
