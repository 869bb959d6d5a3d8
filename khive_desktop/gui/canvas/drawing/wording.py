"""What deserves a label at this zoom, and what the label says."""

from __future__ import annotations

import cmath
import math
from collections.abc import Generator, Iterator

import numpy as np

from khive_desktop.gui.canvas.drawing.inks import mixed
from khive_desktop.gui.canvas.drawing.labels import Label, Labeller, Wish
from khive_desktop.gui.canvas.drawing.picture import region_colour, region_strength
from khive_desktop.gui.canvas.drawing.plates import Caption, Slanted, badge, caption, card, wrapped
from khive_desktop.gui.canvas.projection import (
    ARROWS_FROM,
    CARDS_FROM,
    EDGE_LABELS_FROM,
    FULL_CARDS_FROM,
    Projection,
    direction,
)
from khive_desktop.gui.canvas.regions import Region
from khive_desktop.gui.canvas.scene import Index
from khive_desktop.gui.theme import Theme

_AROUND = (1j, -1j, 1, -1, 0.85 + 1j, -0.85 + 1j, 0.85 - 1j, -0.85 - 1j)
_AROUND_DRAWBACKS = (0, 0.1, 0.2, 0.3, 0.9, 0.9, 0.9, 0.9)
# A card always covers its note's own point, so that the dashed line ends under it.
_OVER = (0j, 0.8, -0.8, 0.45j, -0.45j, 0.8 + 0.45j, -0.8 + 0.45j, 0.8 - 0.45j, -0.8 - 0.45j)
_NEAR = (0j, 0.7j, -0.7j, 0.4, -0.4)
_MOST_NAMES = 260
_MOST_EDGE_LABELS = 120
_MOST_OBSTACLES = 300
_STEEPEST_LABEL = 55
_ARROW_ROOM = 22
_SAYS_NOTHING = ("links to", "annotates")


def choose_labels(
    labeller: Labeller, seen: Projection, theme: Theme, regions: list[Region], *, moving: bool
) -> Generator[None, None, list[Label]]:
    wishes = []
    for wish in _wishes(seen, theme, regions):
        wishes.append(wish)
        yield
    leading = seen.nodes[:_MOST_OBSTACLES]
    return (yield from labeller.place(wishes, seen, leading[seen.radii(leading) > 2.5], moving=moving))


def _wishes(seen: Projection, theme: Theme, regions: list[Region]) -> Iterator[Wish]:
    scene, scale = seen.scene, seen.camera.scale
    named = [region for region in regions if region_strength(seen, region) > 0.45 and _span(seen, region) > 30]
    for region in named:
        yield from _region_wishes(seen, theme, region)
    said = {leader for region in named if _span(seen, region) < 260 for leader in region.community.leaders}
    wanted = round(np.interp(scale, (1, 6), (60, _MOST_NAMES))) if named else _MOST_NAMES
    leading = seen.nodes[: 4 * wanted]
    entities = np.array(
        [node for node in leading[~scene.is_note[leading]][:wanted] if scene.name(node) not in said], int
    )
    # In a crowd, a few well-spaced names read better than all that would fit.
    crowd = float(np.interp(len(seen.nodes), (250, 1500), (0, 1)))
    room = 9 * crowd + 6 * seen.map_strength * bool(named) + float(np.interp(scale, (30, 60), (3, 0)))
    yield from name_wishes(seen, theme, entities, insisting=round(4 + 24 * crowd), room=room)
    if scale >= CARDS_FROM:
        yield from card_wishes(seen, theme, seen.nodes[scene.is_note[seen.nodes]][:80], full=scale >= FULL_CARDS_FROM)
        yield from _badge_wishes(seen, theme, entities)
    if scale >= EDGE_LABELS_FROM:
        yield from edge_wishes(seen, theme, scene.edges_at(seen.nodes), theme.muted)


def name_wishes(seen: Projection, theme: Theme, nodes: Index, *, insisting: int = 0, room: float = 0) -> Iterator[Wish]:
    scene, scale = seen.scene, seen.camera.scale
    pixels = 12 if scale >= EDGE_LABELS_FROM else 11
    quiet = mixed(theme.text, theme.canvas, 0.16).name()
    last_leader = math.sqrt(len(scene)) * (seen.map_strength < 0.5)
    rows = zip(
        nodes.tolist(),
        seen.radii(nodes).tolist(),
        scene.weight[nodes].tolist(),
        _edges_by_side(seen, nodes),
        strict=True,
    )
    for rank, (node, radius, weight, drawbacks) in enumerate(rows):
        leads = node < last_leader and weight > 0.4
        plate = caption(scene.name(node), pixels, theme.text if leads else quiet, theme, bold=leads, width=pixels * 11)
        label = Label(("name", int(scene.seq[node])), plate, complex(*scene.xy[node]), scale, radius * 1.12 + 1)
        yield Wish(label, _AROUND, 1 + 20 * weight, node, rank < insisting, room, drawbacks)


def _edges_by_side(seen: Projection, nodes: Index) -> list[list[float]]:
    """For each node, how much of its own edges a name would cover on each side."""
    scene, crossed = seen.scene, np.zeros((len(nodes), len(_AROUND)))
    if len(nodes) and seen.camera.scale >= ARROWS_FROM:
        edges, slot = scene.edges_at(nodes)[:3000], np.full(len(scene), -1)
        slot[nodes] = np.arange(len(nodes))
        near, far = (
            np.append(scene.source[edges], scene.target[edges]),
            np.append(scene.target[edges], scene.source[edges]),
        )
        near, far = near[slot[near] >= 0], far[slot[near] >= 0]
        facing = np.outer(direction(seen.at(far) - seen.at(near)), direction(np.conj(_AROUND))).real
        np.add.at(crossed, slot[near], np.maximum(facing, 0) ** 3)
    drawbacks: list[list[float]] = (0.8 * np.minimum(crossed, 2) + _AROUND_DRAWBACKS).tolist()
    return drawbacks


def card_wishes(seen: Projection, theme: Theme, notes: Index, *, full: bool) -> Iterator[Wish]:
    """A note with no room for its full card tries its short one."""
    scene, priority = seen.scene, 0.8 if full else 3.0
    for node in notes.tolist():
        for is_full in (True, False)[not full :]:
            plate = card(scene.name(node), theme, full=is_full)
            label = Label(("card", int(scene.seq[node])), plate, complex(*scene.xy[node]), seen.camera.scale)
            yield Wish(label, _OVER, priority + 0.1 * is_full, node, room=1)


def edge_wishes(
    seen: Projection, theme: Theme, edges: Index, colour: str, *, even_plain: bool = False
) -> Iterator[Wish]:
    """A label lies along its edge and may slide on it. On a steep edge it stays level, to be easy to read."""
    scene, words = seen.scene, seen.scene.graph.edges.label
    telling = np.array([even_plain or text not in _SAYS_NOTHING for text in words.values], bool)
    edges = edges[telling[words.codes[scene.edge_rows[edges]]]]
    curves = seen.curves(edges)
    middle, along = curves.middle, curves.end - curves.start
    on_screen = (middle.real > 0) & (middle.real < seen.size[0]) & (middle.imag > 0) & (middle.imag < seen.size[1])
    chosen = np.flatnonzero(on_screen)
    for index in chosen[np.argsort(np.abs(along[chosen]))][:_MOST_EDGE_LABELS].tolist():
        edge, length, heading = edges[index], float(abs(along[index])), complex(direction(along[index]))
        level = caption(words.at(scene.edge_rows[edge]), 10, colour, theme, width=120)
        degrees = round((math.degrees(cmath.phase(heading)) + 90) % 180 - 90)
        is_steep = abs(degrees) > _STEEPEST_LABEL
        spare = length - level.size[is_steep] - 2 * _ARROW_ROOM
        if spare > 0 or even_plain:
            plate = level if is_steep or abs(degrees) < 2 else Slanted(level, degrees)
            slide = 0 if scene.bend[edge] else min(max(spare, 0) / 2, length / 4)
            world = seen.unproject(complex(middle[index]))
            label = Label(("edge", scene.edge_seq(edge)), plate, world, seen.camera.scale, slide, leans=False)
            yield Wish(label, (0, -heading / 2, heading / 2, -heading, heading), 0.2, room=-1)


def _badge_wishes(seen: Projection, theme: Theme, nodes: Index) -> Iterator[Wish]:
    scene = seen.scene
    nodes = nodes[scene.hidden_neighbours[nodes] > 0]
    for node, radius in zip(nodes.tolist(), seen.radii(nodes).tolist(), strict=True):
        plate = badge(int(scene.hidden_neighbours[node]), theme)
        label = Label(("badge", int(scene.seq[node])), plate, complex(*scene.xy[node]), seen.camera.scale, radius * 0.6)
        yield Wish(label, (1 - 0.7j, -1 - 0.7j, 1 + 0.7j, -1 + 0.7j), 0.35, node, room=-2)


def _span(seen: Projection, region: Region) -> float:
    return math.sqrt(region.area) * seen.camera.scale


def _region_wishes(seen: Projection, theme: Theme, region: Region) -> Iterator[Wish]:
    """The larger a region is on screen, the more it says. With no room for that, it gives its first name alone."""
    span, community, tint = _span(seen, region), region.community, region_colour(seen, region, theme)
    size = (span > 76) + (span > 150)
    pixels = (11, 12, 14)[size]
    lines = title = wrapped(
        community.leaders[0], pixels, mixed(tint, theme.text, 0.45).name(), pixels * 11, 2, bold=True
    )
    for leader in community.leaders[1 : 1 + size]:
        lines += wrapped(leader, 10 + (size > 1), mixed(theme.text, tint, 0.15).name(), pixels * 11, 1)
    if community.tags and span > 52:
        lines += wrapped(", ".join(community.tags), 10, mixed(theme.muted, theme.text, 0.3).name(), pixels * 11, 1)
    for brevity, said in enumerate(dict.fromkeys((lines, title))):
        plate = Caption(said, mixed(theme.canvas, tint, 0.1).name(), haze=6)
        label = Label(("region", community.number), plate, complex(*region.heart), seen.camera.scale)
        yield Wish(
            label, _NEAR, 100 + community.size - brevity / 2, insists=True, room=-2, drawbacks=(0, 99, 99, 99, 99)
        )
