"""Which of a figure's nodes, edges and regions are named. A label is whole, or else it is left out."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from functools import partial

import numpy as np

from khive_desktop.gui.features.map.drawing.inks import mixed
from khive_desktop.gui.features.map.drawing.labels import Boxes, Label, Labeller, boxes_of
from khive_desktop.gui.features.map.drawing.overlay import ring_radii
from khive_desktop.gui.features.map.drawing.plates import Box, Caption, Line, Plate, whole_lines
from khive_desktop.gui.features.map.drawing.wording import edge_wishes, region_wishes, titled_regions, worth_naming
from khive_desktop.gui.features.map.figure.placing import Placed, Placer, drawbacks_by_side
from khive_desktop.gui.features.map.figure.sheet import LABEL_UNITS, Sheet
from khive_desktop.gui.features.map.projection import (
    ARROWS_FROM,
    EDGE_LABELS_FROM,
    Lengths,
    Projection,
    direction,
)
from khive_desktop.gui.features.map.regions import Region
from khive_desktop.gui.state.scene import Index

MOST_LABELS = 500
#: Left to itself, it goes out of its way for so many of the leading nodes.
_LEADERS = 10
# Up to so many nodes, all are worth a line; and from so many, only the leaders are worth a name.
_ALL_UP_TO = 40
_CROWD = 1500
# A shape's corners reach beyond its radius.
_CORNERS = 1.3
_NODES_PER_SLICE = 5000
_WIDTHS = (170, 110, 260)


class Naming:
    """`named` has the label of each node that got one. `unnamed` counts those that were asked for and found no room."""

    def __init__(self, seen: Projection, sheet: Sheet, core: Index, core_edges: Index) -> None:
        self.named: dict[int, Placed] = {}
        self.others: list[Placed] = []
        self.unnamed = 0
        self._seen = seen
        self._sheet = sheet
        self._core = core
        self._core_edges = core_edges
        self._placer = Placer(seen.size, np.array(seen.covered, float).reshape(-1, 4))

    def work(self, regions: list[Region]) -> Iterator[None]:
        seen = self._seen
        nodes, owed = self._candidates()
        batches = np.array_split(seen.nodes, 1 + len(seen.nodes) // _NODES_PER_SLICE)
        yield from self._placer.keep_clear_of((seen.at(batch), self._reach(batch)) for batch in batches)
        if len(self._core_edges):
            self._placer.keep_off(*seen.curves(self._core_edges).segments()[:2])
        said = (yield from self._title(regions)) if self._sheet.has_region_titles else set()
        for rank, node in enumerate(nodes.tolist()):
            if node in self._core or seen.scene.caption(node) not in said:
                placed = self._place(node, is_owed=rank < owed)
                self.named |= {node: placed} if placed else {}
                self.unnamed += rank < owed and not placed
                yield
        yield from self._name_edges()

    def _candidates(self) -> tuple[Index, int]:
        """The highlighted come first, then the most important. So many of the first are owed a name."""
        seen, most = self._seen, self._sheet.most_labels
        core = self._core[seen.on_screen(seen.at(self._core))]
        rest = seen.nodes[: 20 * MOST_LABELS]
        rest = rest[seen.on_screen(seen.at(rest)) & ~np.isin(rest, core)]
        if most is not None:
            return np.append(core, rest[:most]), len(core) + most
        if len(seen.nodes) >= _CROWD:
            rest = rest[:_LEADERS]
        owed = len(rest) if len(rest) <= _ALL_UP_TO else _LEADERS
        return np.append(core, worth_naming(seen, rest, MOST_LABELS, rest[:0])), len(core) + owed

    def _reach(self, nodes: Index) -> Lengths:
        seen = self._seen
        radii = seen.radii(nodes)
        reach = np.where(radii > 2, radii * _CORNERS, radii)
        return np.where(np.isin(nodes, self._core), ring_radii(seen, nodes) + 1, reach)

    def _place(self, node: int, *, is_owed: bool) -> Placed | None:
        seen, nodes = self._seen, np.array([node])
        spot, radius = complex(seen.at(nodes)[0]), float(self._reach(nodes)[0])
        plates = list({plate.size: plate for plate in (self._plate(node, width) for width in _WIDTHS)}.values())
        drawbacks = self._edges_by_side(node)
        # In a crowd, only a line says which node is meant.
        for plate in plates if len(seen.nodes) < _CROWD or seen.camera.scale >= ARROWS_FROM else ():
            if placed := self._placer.beside(plate, spot, radius, drawbacks):
                return placed
        return self._placer.called_out(plates, spot, radius) if is_owed else None

    def _edges_by_side(self, node: int) -> Lengths:
        seen, scene = self._seen, self._seen.scene
        if seen.camera.scale < ARROWS_FROM or len(scene) >= _CROWD:
            return drawbacks_by_side(np.empty(0, complex))
        far = np.append(scene.target[scene.source == node], scene.source[scene.target == node])
        return drawbacks_by_side(direction(seen.at(far) - seen.at(np.array([node]))))

    def _plate(self, node: int, width: int) -> Plate:
        scene, colours = self._seen.scene, self._sheet.colours
        text = scene.caption(node)
        if scene.is_note[node]:
            lines = whole_lines(text.strip().partition("\n")[0], LABEL_UNITS - 1, colours.text, width)
            return Box(lines, colours.note, colours.note_border, (7, 4), 5)
        ink = mixed(colours.muted, colours.canvas, 0.2).name() if scene.is_placeholder[node] else colours.text
        wrap = partial(whole_lines, " ".join(text.split()), LABEL_UNITS, ink, bold=node in self._core)
        return Caption(_evened(wrap, width), colours.canvas)

    def _title(self, regions: list[Region]) -> Generator[None, None, set[str]]:
        """Returns the titles, which no node need repeat."""
        seen, wishes, titles = self._seen, [], {}
        for region in titled_regions(seen, regions):
            wish = next(region_wishes(seen, self._sheet.colours, region))
            if isinstance(plate := wish.label.plate, Caption):
                title = titles[wish.label.key] = region.community.leaders[0]
                style = plate.lines[0]
                lines = whole_lines(title, style.pixels, style.colour, _WIDTHS[0], bold=True)
                wishes.append(wish._replace(label=wish.label._replace(plate=Caption(lines, plate.halo, hazy=True))))
        labels = yield from Labeller().place(wishes, seen, seen.nodes[:_LEADERS], moving=False)
        for label in labels:
            self._keep(label)
        return {titles[label.key] for label in labels}

    def _name_edges(self) -> Iterator[None]:
        seen, colours = self._seen, self._sheet.colours
        core = self._core_edges
        wishes = list(edge_wishes(seen, colours, core, colours.text, whole=True)) if len(core) else []
        highlighted = len(wishes)
        if seen.camera.scale >= EDGE_LABELS_FROM:
            edges = np.setdiff1d(seen.scene.edges_at(seen.nodes), core)
            wishes += edge_wishes(seen, colours, edges, colours.muted, whole=True)
        for rank, wish in enumerate(wishes):
            for label in (wish.label._replace(side=side) for side in wish.sides):
                if self._placer.is_free(self._box_of(label), on_a_line=rank < highlighted):
                    self._keep(label)
                    break
            yield

    def _box_of(self, label: Label) -> Boxes:
        return np.asarray(boxes_of([label], self._seen.camera, self._seen.size)[0].round())

    def _keep(self, label: Label) -> None:
        box = self._box_of(label)
        self._placer.taken = np.vstack([self._placer.taken, box])
        self.others.append(Placed(label.plate, tuple(box.tolist())))


def _evened(wrap: Callable[[int], tuple[Line, ...]], width: int) -> tuple[Line, ...]:
    """As narrow as it can be with no more lines and no broken word, so that the last is no stub."""
    lines = wrap(width)
    while len(lines) > 1:
        narrower = wrap(int(max(line.width for line in lines)) - 1)
        if len(narrower) > len(lines) or narrower == lines or _words(narrower) != _words(lines):
            break
        lines = narrower
    return lines


def _words(lines: tuple[Line, ...]) -> list[str]:
    return [word for line in lines for word in line.text.split()]
