"""Small graphs in the window, and the dialog that measures them."""

import csv

import networkx as nx

from khive_desktop.gui.features.measures.feature import MeasuresFeature
from tests.gui.features.library.hands import cells


def two_clubs():
    """Five friends, four others, and Bridge between Ann and Zoe."""
    graph = nx.compose(
        nx.complete_graph(["Ann", "Abe", "Ada", "Ali", "Amy"]), nx.complete_graph(["Zoe", "Zak", "Zia", "Zed"])
    )
    graph.add_edges_from([("Ann", "Bridge"), ("Bridge", "Zoe"), ("Ann", "Aunt")])
    return graph


async def bring(user, folder, graph, name="edges.csv"):
    with (folder / name).open("w", newline="") as file:
        csv.writer(file).writerows([("source", "target", "weight"), *graph.edges(data="weight", default=1)])
    await user.do("desktop.import", paths=[str(folder / name)])


async def measure(user, *switches):
    await user.press("Ctrl+M")
    for title in switches:
        await user.push(title)
    await user.push("Measure")


def column(user, title):
    return dict(zip(cells(user), cells(user, title), strict=True))


def numbers(user, title):
    return {name: float(text) for name, text in column(user, title).items() if text}


def feature(user):
    return user.bench.feature(MeasuresFeature)


def selected(user):
    return user.names(user.view.nodes_named(user.view.selected))


def drawn(user):
    scene = user.view.scene
    return sorted(scene.name(node) for node in range(len(scene)))
