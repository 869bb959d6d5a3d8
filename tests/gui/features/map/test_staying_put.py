"""What an import does, and does not do, to a map that the user knows."""

import networkx as nx
import numpy as np
import pytest

from khive_desktop.gui.state.communities import known_titles
from tests.gui.features.measures.hands import bring, drawn, selected, two_clubs

PLACES = {"A": (0, 0), "B": (300, 0), "C": (300, 100), "D": (40, 500)}
NODES = {
    "gexf": '<node id="{0}" label="{0}"><viz:position x="{1}" y="-{2}"/></node>',
    "graphml": '<node id="{0}"><data key="x">{1}</data><data key="y">-{2}</data></node>',
    "xml": '<node id="{0}"><data key="d"><y:ShapeNode><y:Geometry x="{1}" y="{2}"/></y:ShapeNode></data></node>',
    "csv": "{0},{1},-{2}\n",
}
FILES = {
    "gexf": "<gexf><graph><nodes>{}</nodes></graph></gexf>",
    "graphml": "<graphml><graph>{}</graph></graphml>",
    "xml": '<graphml><key id="d" yfiles.type="nodegraphics"/><graph>{}</graph></graphml>',
    "csv": "name,X,Y\n{}",
}


def cliques(letter, count, size):
    return nx.relabel_nodes(nx.ring_of_cliques(count, size), f"{letter}{{}}".format)


def appearance(user, seqs):
    view, inks = user.view, user.map.canvas.inks
    nodes, titles = view.scene.nodes_of(seqs), known_titles(view.graph, view.arrangement)
    colours = [inks.colours[ink].name() for ink in inks.of_node[nodes]]
    return view.scene.xy[nodes].tolist(), colours, [titles[number] for number in view.scene.community[nodes]]


@pytest.mark.parametrize(("known", "new"), [(110, 20), (12, 95)], ids=["a large map", "a small map that grows large"])
async def test_an_unconnected_import_changes_no_place_name_or_colour_and_is_shown(opened, tmp_path, known, new):
    async with opened() as user:
        await bring(user, tmp_path, cliques("a", known, 10))
        seqs = user.view.graph.nodes.seq
        before = appearance(user, seqs)
        user.map.canvas.setFocus()
        await user.press("+")
        await bring(user, tmp_path, cliques("b", new, 10), "more.csv")
        assert appearance(user, seqs) == before
        arrived = [name for name in user.names() if name.startswith("b")]
        assert all(user.map.mouse_target.rect().contains(user.spot(name)) for name in arrived[::10])
        assert user.sees(f"{10 * new} entities arrived")
        await user.push("Select them")
        assert (selected(user), user.sees("arrived")) == (arrived, False)
        await user.press("Ctrl+Z", "Ctrl+Y")
        assert (appearance(user, seqs), user.sees("arrived")) == (before, False)


async def test_a_focused_view_gains_new_neighbours_and_tells_of_the_others(opened, tmp_path):
    async with opened() as user:
        await bring(user, tmp_path, two_clubs())
        await user.click_node("Bridge")
        await user.press("F")
        await user.click_node("Zoe")
        await user.press("H")
        await bring(user, tmp_path, nx.Graph([("Bridge", "Near")]), "near.csv")
        assert drawn(user) == ["Ann", "Bridge", "Near"]
        await bring(user, tmp_path, nx.Graph([("Far", "Farther")]), "far.csv")
        assert user.sees("2 entities arrived outside this view")
        await user.push("Show them")
        assert drawn(user) == ["Far", "Farther"]


def has_its_files_shape(user):
    xy = np.array([user.view.position(user.seq(name)) for name in PLACES])
    given = np.array(list(PLACES.values()), float)
    return np.allclose((xy - xy[0]) / np.ptp(xy[:, 0]), given / 300, atol=1e-3)


async def offer(user, folder, suffix):
    nodes = "".join(NODES[suffix].format(name, *xy) for name, xy in PLACES.items())
    (path := folder / f"drawn.{suffix}").write_text(FILES[suffix].format(nodes))
    user.bench.requests.import_files.emit([path])
    await user.rest()


@pytest.mark.parametrize("suffix", FILES)
async def test_a_files_own_positions_are_kept_beside_what_is_there(opened, tmp_path, suffix):
    async with opened() as user:
        await bring(user, tmp_path, two_clubs())
        before = user.view.places.xy.copy()
        await offer(user, tmp_path, suffix)
        await user.push("Import")
        await user.push("Done")
        assert has_its_files_shape(user)
        assert (user.view.places.xy[: len(before)] == before).all()
        assert user.view.position(user.seq("A"))[0] > before[:, 0].max()


async def test_a_files_positions_can_be_passed_over_and_taken_later(opened, tmp_path):
    async with opened() as user:
        await bring(user, tmp_path, two_clubs())
        await user.menu("Graph", "Layout", "As in the imported file")
        assert user.sees("no positions from a file")
        await offer(user, tmp_path, "gexf")
        await user.push("Keep the file's own positions on the Map")
        await user.push("Import")
        await user.push("Done")
        assert not has_its_files_shape(user)
        await user.menu("Graph", "Layout", "As in the imported file")
        assert has_its_files_shape(user)
        await user.menu("Graph", "Layout", "Undo move")
        assert not has_its_files_shape(user)
