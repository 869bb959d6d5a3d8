"""What deserves a label at this zoom, and what the label says."""

from __future__ import annotations

import cmath
import math
from collections.abc import Generator, Iterator

import numpy as np

from khive_desktop.gui.features.map.drawing.inks import mixed
from khive_desktop.gui.features.map.drawing.labels import Key, Label, Labeller, Wish
from khive_desktop.gui.features.map.drawing.picture import region_colour, region_span, regions_in_sight
from khive_desktop.gui.features.map.drawing.plates import (
    Caption,
    Plate,
    badge,
    caption,
    card,
    signpost,
    slanted,
    whole_lines,
)
from khive_desktop.gui.features.map.projection import (
    ARROWS_FROM,
    CARDS_FROM,
    EDGE_LABELS_FROM,
    FULL_CARDS_FROM,
    NAMED_RADIUS,
    Projection,
    direction,
)
from khive_desktop.gui.features.map.regions import Region
from khive_desktop.gui.kit.theme import Theme
from khive_desktop.gui.state.scene import Index

_AROUND = (1j, -1j, 1, -1, 0.85 + 1j, -0.85 + 1j, 0.85 - 1j, -0.85 - 1j)
_AROUND_DRAWBACKS = (0, 0.1, 0.2, 0.3, 0.9, 0.9, 0.9, 0.9)
# A card always covers its note's own point, so that the dashed line ends under it.
_OVER = (0j, 0.8, -0.8, 0.45j, -0.45j, 0.8 + 0.45j, -0.8 + 0.45j, 0.8 - 0.45j, -0.8 - 0.45j)
_NEAR = (0j, 0.5j, -0.5j, 0.6, -0.6, 1j, -1j, 0.6 + 0.7j, -0.6 + 0.7j, 0.6 - 0.7j, -0.6 - 0.7j, 1.1, -1.1)
_NEAR_DRAWBACKS = tuple(99 * abs(side) for side in _NEAR)
# The nodes of so few are told apart, and a title would hide most of them. It goes above or below them, if it can.
_FEW_MEMBERS = 30
_CLEAR = (-0.6j, 0.6j, -0.8j, 0.8j, -1j, 1j, -0.3j, 0.3j, 0j)
_CLEAR_DRAWBACKS = tuple(range(len(_CLEAR)))
# By its span on screen, a region has a title, then says ever more, then names its nodes too, and last only those.
_TITLE_FROM = 26
_DETAILS_FROM = (52, 76, 150)
_NODES_FROM = 300
_TITLE_UNTIL = 420
_MOST_NAMES = 240
_NAME_CELL = 90
_MOST_EDGE_LABELS = 120
_MOST_OBSTACLES = 900
_ALL_OBSTACLES_UP_TO = 2000
_SPECKS_BELOW = 4.0
_STEEPEST_LABEL = 55
_STAGGERED_FROM = 40
_ARROW_ROOM = 22
SAYS_NOTHING = ("links to", "annotates")


def choose_labels(
    labeller: Labeller, seen: Projection, theme: Theme, regions: list[Region], *, moving: bool
) -> Generator[None, None, list[Label]]:
    wishes = []
    for wish in _wishes(seen, theme, regions, labeller.holders("name")):
        wishes.append(wish)
        yield
    return (yield from labeller.place(wishes, seen, _obstacles(seen), moving=moving))


def _obstacles(seen: Projection) -> Index:
    """The nodes that labels keep clear of. In a crowd, specks are only the ground."""
    if len(seen.nodes) <= _ALL_OBSTACLES_UP_TO and seen.camera.scale >= _SPECKS_BELOW:
        return seen.nodes
    leading = seen.nodes[:_MOST_OBSTACLES]
    return leading[seen.radii(leading) > 2.5]


def _wishes(seen: Projection, theme: Theme, regions: list[Region], already_named: list[int]) -> Iterator[Wish]:
    scene = seen.scene
    scale = seen.camera.scale
    named = seen.scene.nodes_of(already_named)
    in_sight = regions_in_sight(seen, regions) if seen.map_strength > 0.45 else []
    titled = titled_regions(seen, regions)
    for region in titled:
        yield from region_wishes(seen, theme, region)
    spoken_for = [region.community.number for region in in_sight if region_span(seen, region) < _NODES_FROM]
    wanted = round(np.interp(scale, (1, 10), (40, _MOST_NAMES))) if in_sight else _MOST_NAMES
    entities = seen.nodes[: 12 * wanted]
    entities = entities[~scene.is_note[entities] & (seen.on_screen(seen.at(entities)) | np.isin(entities, named))]
    if titled:
        entities = entities[~np.isin(scene.community[entities], spoken_for)]
    said = {leader for region in titled for leader in region.community.leaders}
    entities = worth_naming(seen, entities, wanted, named)
    entities = entities[[scene.caption(node) not in said for node in entities.tolist()]]
    # In a crowd, a few well-spaced names read better than all that would fit.
    crowd = float(np.interp(len(seen.nodes), (250, 1500), (0, 1)))
    room = 1 + 8 * crowd + 6 * seen.map_strength * bool(in_sight)
    insisting = round(14 + 14 * crowd)
    if titled:
        # The first of those that no title speaks for may be of little note, and then must not cover others.
        insisting = int(np.isin(entities[:insisting], seen.nodes[: 3 * insisting]).sum())
    yield from name_wishes(seen, theme, entities, insisting=insisting, room=room)
    if scale >= CARDS_FROM:
        yield from card_wishes(seen, theme, seen.nodes[scene.is_note[seen.nodes]][:80], full=scale >= FULL_CARDS_FROM)
        yield from _badge_wishes(seen, theme, entities)
    if scale >= EDGE_LABELS_FROM:
        yield from edge_wishes(seen, theme, scene.edges_at(seen.nodes), theme.muted)


def titled_regions(seen: Projection, regions: list[Region]) -> list[Region]:
    in_sight = regions_in_sight(seen, regions) if seen.map_strength > 0.45 else []
    return [region for region in in_sight if _TITLE_FROM < region_span(seen, region) < _TITLE_UNTIL]


def worth_naming(seen: Projection, nodes: Index, wanted: int, already_named: Index) -> Index:
    """The leading nodes, and the leader of each patch of ground, so that a dense core doesn't take every name."""
    if len(nodes) <= wanted:
        return nodes
    cell = 2.0 ** round(math.log2(_NAME_CELL / seen.camera.scale))
    patch = np.floor(seen.scene.xy[nodes] / cell).astype(np.int32).view(np.int64).ravel()
    worthy = np.isin(nodes, already_named)
    worthy[np.unique(patch, return_index=True)[1]] = worthy[: wanted // 3] = True
    return np.sort(nodes[np.argsort(~worthy, kind="stable")[:wanted]])


def name_wishes(seen: Projection, theme: Theme, nodes: Index, *, insisting: int = 0, room: float = 0) -> Iterator[Wish]:
    scene = seen.scene
    scale = seen.camera.scale
    is_close = scale >= EDGE_LABELS_FROM
    # Among many names, three voices let the eye find the leading ones first.
    quiet = mixed(theme.text, theme.canvas, 0.12).name()
    faint = mixed(theme.text, theme.muted, 0.9).name()
    minor_from = len(scene) if is_close else max(len(scene) // 3, 50)
    last_leader = math.sqrt(len(scene)) * (scale > 3)
    rows = zip(
        nodes.tolist(),
        np.maximum(seen.radii(nodes), NAMED_RADIUS).tolist(),
        scene.weight[nodes].tolist(),
        _edges_by_side(seen, nodes),
        scene.seq[nodes].tolist(),
        scene.xy[nodes].tolist(),
        strict=True,
    )
    for rank, (node, radius, weight, drawbacks, seq, xy) in enumerate(rows):
        leads = node < last_leader and weight > 0.4
        pixels = 12 if is_close or leads else 11 if node < minor_from else 10
        colour = theme.text if leads else quiet if node < minor_from else faint
        if scene.is_placeholder[node]:
            colour = mixed(theme.muted, theme.canvas, 0.3).name()
        plate = caption(scene.caption(node), pixels, colour, theme.canvas, bold=leads, width=pixels * 11)
        label = Label(("name", seq), plate, complex(*xy), scale, radius * 1.12 + 1)
        priority = (1 + 20 * weight) * (3 if leads else 1)
        yield Wish(label, _AROUND, priority, node, rank < insisting, room + 4 * (node >= minor_from), drawbacks)


def _edges_by_side(seen: Projection, nodes: Index) -> list[list[float]]:
    """For each node, how much of its own edges a name would cover on each side."""
    scene = seen.scene
    crossed = np.zeros((len(nodes), len(_AROUND)))
    if len(nodes) and seen.camera.scale >= ARROWS_FROM:
        edges = scene.edges_at(nodes)[:3000]
        slot = np.full(len(scene), -1)
        slot[nodes] = np.arange(len(nodes))
        near = np.append(scene.source[edges], scene.target[edges])
        far = np.append(scene.target[edges], scene.source[edges])
        towards = np.where(near == far, np.tile(seen.curves(edges).control, 2), seen.at(far)) - seen.at(near)
        near, towards = near[slot[near] >= 0], towards[slot[near] >= 0]
        facing = np.outer(direction(towards), direction(np.conj(_AROUND))).real
        np.add.at(crossed, slot[near], np.maximum(facing, 0) ** 3)
    drawbacks: list[list[float]] = (0.8 * np.minimum(crossed, 2) + _AROUND_DRAWBACKS).tolist()
    return drawbacks


def card_wishes(seen: Projection, theme: Theme, notes: Index, *, full: bool) -> Iterator[Wish]:
    """A note with no room for its full card tries its short one."""
    scene = seen.scene
    priority = 0.8 if full else 3.0
    for node in notes.tolist():
        for is_full in (True, False)[not full :]:
            plate = card(scene.name(node), theme, full=is_full)
            label = Label(("card", int(scene.seq[node])), plate, complex(*scene.xy[node]), seen.camera.scale)
            yield Wish(label, _OVER, priority + 0.1 * is_full, node, room=1)


def edge_wishes(
    seen: Projection, theme: Theme, edges: Index, colour: str, *, even_plain: bool = False, whole: bool = False
) -> Iterator[Wish]:
    """A label lies along its edge and may slide on it. On a steep edge it stays level, to be easy to read."""
    scene = seen.scene
    words = seen.scene.graph.edges.label
    telling = np.array([even_plain or text not in SAYS_NOTHING for text in words.values], bool)
    edges = edges[telling[words.codes[scene.edge_rows[edges]]]]
    curves = seen.curves(edges)
    along = curves.end - curves.start
    # Level labels on steep edges that run side by side would cover each other, so each sits at its own height.
    is_upright = np.abs(along.imag) > math.tan(math.radians(_STAGGERED_FROM)) * np.abs(along.real)
    middle = curves.at(0.5 + np.clip(0.2 * scene.bend[edges], -0.3, 0.3) * is_upright)
    is_parallel = scene.are_parallel(edges)
    chosen = np.flatnonzero(seen.on_screen(middle))
    for index in chosen[np.argsort(np.abs(along[chosen]))][:_MOST_EDGE_LABELS].tolist():
        edge = edges[index]
        length = float(abs(along[index]))
        heading = complex(direction(along[index]))
        text = words.at(scene.edge_rows[edge])
        level = caption(text, 10, colour, theme.canvas, width=120)
        if whole:
            level = Caption(whole_lines(text, 10, colour, 120), theme.canvas)
        if scene.source[edge] == scene.target[edge]:
            outwards = complex(direction(curves.control[index] - curves.start[index]))
            top = seen.unproject(complex(middle[index]))
            label = Label(("edge", scene.edge_seq(edge)), level, top, seen.camera.scale, 1, leans=True)
            yield Wish(label, (outwards / max(abs(outwards.real), abs(outwards.imag)),), 0.2, room=-1)
            continue
        degrees = round((math.degrees(cmath.phase(heading)) + 90) % 180 - 90)
        is_steep = abs(degrees) > _STEEPEST_LABEL
        spare = length - level.size[is_steep] - 2 * _ARROW_ROOM
        if spare > 0 or even_plain:
            # The box round a slanted label would leave no room for those of the edges beside it.
            plate = level if is_steep or is_parallel[index] or abs(degrees) < 2 else slanted(level, degrees)
            slide = 0 if is_parallel[index] else min(max(spare, 0) / 2, length / 4)
            world = seen.unproject(complex(middle[index]))
            label = Label(("edge", scene.edge_seq(edge)), plate, world, seen.camera.scale, slide, leans=False)
            yield Wish(label, (0, -heading / 2, heading / 2, -heading, heading), 0.2, room=-1)


def _badge_wishes(seen: Projection, theme: Theme, nodes: Index) -> Iterator[Wish]:
    scene = seen.scene
    nodes = nodes[scene.hidden_neighbours[nodes] > 0]
    for node, radius in zip(nodes.tolist(), seen.radii(nodes).tolist(), strict=True):
        plate = badge(int(scene.hidden_neighbours[node]), theme)
        label = Label(
            ("badge", int(scene.seq[node])), plate, complex(*scene.xy[node]), seen.camera.scale, radius * 0.75
        )
        yield Wish(label, (1 - 0.7j, -1 - 0.7j, 1 + 0.7j, -1 + 0.7j), 0.35, node, room=-2)


def coming_signposts(seen: Projection, theme: Theme, regions: list[Region]) -> Iterator[Plate]:
    """What the regions will say after a zoom, the nearest sizes first."""
    for step in (1, -1, 2, -2) if seen.map_strength else ():
        for region in regions:
            if 0 <= (size := _signpost_size(seen, region) + step) <= len(_DETAILS_FROM):
                yield from signpost(region.community, size, region_colour(seen, region, theme), theme)


def _signpost_size(seen: Projection, region: Region) -> int:
    return sum(region_span(seen, region) > least for least in _DETAILS_FROM)


def region_wishes(seen: Projection, theme: Theme, region: Region) -> Iterator[Wish]:
    """The larger a region is on screen, the more it says; but every title comes before any region's details."""
    span = region_span(seen, region)
    community = region.community
    title, *details = signpost(community, _signpost_size(seen, region), region_colour(seen, region, theme), theme)
    key: Key = ("region", community.number)
    if community.size < _FEW_MEMBERS and region.outlines:
        label = Label(key, title, complex(*region.heart), seen.camera.scale, 0.55 * span, leans=False)
        yield Wish(label, _CLEAR, 1000 * community.size, insists=community.is_named, room=6, drawbacks=_CLEAR_DRAWBACKS)
        return
    rise = sum(plate.size[1] for plate in details) // 3
    label = Label(key, title, complex(*region.heart), seen.camera.scale, 0.3 * span, leans=False, drop=-rise)
    yield Wish(label, _NEAR, 1000 * community.size, insists=True, room=1, drawbacks=_NEAR_DRAWBACKS)
    for plate in details:
        below = label._replace(
            key=("region", ~community.number), plate=plate, drop=(title.size[1] + plate.size[1]) / 2 - rise
        )
        yield Wish(below, _NEAR, 100 + math.log(community.size), insists=True, room=1, follows=key)
