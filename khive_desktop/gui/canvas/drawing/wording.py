"""What deserves a label at this zoom, and what the label says."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator

import numpy as np

from khive_desktop.gui.canvas.drawing.inks import mixed
from khive_desktop.gui.canvas.drawing.labels import Label, Labeller, Wish
from khive_desktop.gui.canvas.drawing.picture import region_colour
from khive_desktop.gui.canvas.drawing.plates import Caption, badge, caption, card, wrapped
from khive_desktop.gui.canvas.projection import CARDS_FROM, EDGE_LABELS_FROM, FULL_CARDS_FROM, Projection
from khive_desktop.gui.canvas.regions import Region
from khive_desktop.gui.canvas.scene import Index
from khive_desktop.gui.theme import Theme

_AROUND = (1j, -1j, 1, -1, 0.85 + 1j, -0.85 + 1j, 0.85 - 1j, -0.85 - 1j)
# A card always covers its note's own point, so that the dashed line ends under it.
_OVER = (0j, 0.8, -0.8, 0.45j, -0.45j, 0.8 + 0.45j, -0.8 + 0.45j, 0.8 - 0.45j, -0.8 - 0.45j)
_NEAR = (0j, 0.9j, -0.9j, 0.6, -0.6)
_MOST_NAMES = 260
_MOST_EDGE_LABELS = 120
_MOST_OBSTACLES = 300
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
    if seen.map_strength > 0.35:
        yield from _region_wishes(seen, theme, regions)
    scene, scale = seen.scene, seen.camera.scale
    # In a crowd, a few well-spaced names read better than all that would fit.
    crowd = float(np.interp(len(seen.nodes), (250, 1500), (0, 1)))
    wanted = _MOST_NAMES if not regions else round(np.interp(scale, (3, 14), (40, _MOST_NAMES)))
    entities = seen.nodes[~scene.is_note[seen.nodes]][:wanted]
    room = 9 * crowd + 9 * seen.map_strength * bool(regions)
    for rank, wish in enumerate(name_wishes(seen, theme, entities)):
        yield Wish(
            wish.label, wish.sides[: 4 if crowd else None], wish.priority, wish.node, rank < 8 + 16 * crowd, room
        )
    if scale >= CARDS_FROM:
        yield from card_wishes(seen, theme, seen.nodes[scene.is_note[seen.nodes]][:80], full=scale >= FULL_CARDS_FROM)
        yield from _badge_wishes(seen, theme, entities)
    if scale >= EDGE_LABELS_FROM:
        edges = seen.edges_crossing()
        edges = edges[seen.in_sight[scene.source[edges]] | seen.in_sight[scene.target[edges]]]
        yield from edge_wishes(seen, theme, edges, theme.muted)


def name_wishes(seen: Projection, theme: Theme, nodes: Index) -> Iterator[Wish]:
    scene, scale = seen.scene, seen.camera.scale
    plain = 12 if scale >= EDGE_LABELS_FROM else 11
    quiet = mixed(theme.text, theme.canvas, 0.16).name()
    for node, radius, weight in zip(
        nodes.tolist(), seen.radii(nodes).tolist(), scene.weight[nodes].tolist(), strict=True
    ):
        leads = weight > 0.55 and seen.map_strength < 0.35
        plate = caption(
            scene.name(node), plain + leads, theme.text if leads else quiet, theme, bold=leads, width=plain * 11
        )
        label = Label(("name", int(scene.seq[node])), plate, complex(*scene.xy[node]), scale, radius * 1.12 + 1)
        yield Wish(label, _AROUND, 1 + 20 * weight, node)


def card_wishes(seen: Projection, theme: Theme, notes: Index, *, full: bool) -> Iterator[Wish]:
    """A note with no room for its full card tries its short one."""
    scene = seen.scene
    for node in notes.tolist():
        for is_full in (True, False)[not full :]:
            plate = card(scene.name(node), theme, full=is_full)
            label = Label(("card", int(scene.seq[node])), plate, complex(*scene.xy[node]), seen.camera.scale)
            yield Wish(label, _OVER, (0.9 if is_full else 0.8), node, room=1)


def edge_wishes(
    seen: Projection, theme: Theme, edges: Index, colour: str, *, even_plain: bool = False
) -> Iterator[Wish]:
    scene, words = seen.scene, seen.scene.graph.edges.label
    telling = np.array([even_plain or text not in _SAYS_NOTHING for text in words.values], bool)
    edges = edges[telling[words.codes[scene.edge_rows[edges]]]]
    curves = seen.curves(edges)
    middle, along = curves.middle, curves.end - curves.start
    on_screen = (middle.real > 0) & (middle.real < seen.size[0]) & (middle.imag > 0) & (middle.imag < seen.size[1])
    chosen = np.flatnonzero(on_screen)
    for index in chosen[np.argsort(np.abs(along[chosen]))][:_MOST_EDGE_LABELS].tolist():
        plate = caption(words.at(scene.edge_rows[edges[index]]), 10, colour, theme, width=120)
        if even_plain or abs(along[index].real) > plate.size[0] + 44 or abs(along[index].imag) > plate.size[1] + 44:
            key = scene.edge_seq(edges[index])
            yield Wish(
                Label(("edge", key), plate, seen.unproject(complex(middle[index])), seen.camera.scale), _NEAR[:3], 0.2
            )


def _badge_wishes(seen: Projection, theme: Theme, nodes: Index) -> Iterator[Wish]:
    scene = seen.scene
    nodes = nodes[scene.hidden_neighbours[nodes] > 0]
    for node, radius in zip(nodes.tolist(), seen.radii(nodes).tolist(), strict=True):
        plate = badge(int(scene.hidden_neighbours[node]), theme)
        label = Label(("badge", int(scene.seq[node])), plate, complex(*scene.xy[node]), seen.camera.scale, radius * 0.6)
        yield Wish(label, (1 - 0.7j, -1 - 0.7j, 1 + 0.7j, -1 + 0.7j), 0.35, node, room=-2)


def _region_wishes(seen: Projection, theme: Theme, regions: list[Region]) -> Iterator[Wish]:
    scale = seen.camera.scale
    for region in regions:
        span, community = math.sqrt(region.area) * scale, region.community
        if span < 34:
            continue
        colour = mixed(region_colour(seen, region, theme), theme.text, 0.42).name()
        pixels = 12 if span < 90 else 13 if span < 150 else 15
        lines = wrapped(community.leaders[0], pixels, colour, pixels * 12, 2, bold=True)
        for leader in community.leaders[1 : 2 if span < 150 else 3]:
            lines += wrapped(leader, 11, colour, pixels * 12, 1)
        if community.tags:
            lines += wrapped(f"{', '.join(community.tags)} · {community.size:,}", 10, theme.muted, pixels * 12, 1)
        label = Label(("region", community.number), Caption(lines, theme.canvas), complex(*region.heart), scale)
        yield Wish(label, _NEAR, 100 + community.size, insists=True, room=3)
