import asyncio
import csv

import networkx as nx
import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from tests.gui.features.library.hands import add_column, cells, click_cell, column_menu, titles
from tests.gui.features.measures.hands import bring, column, feature, measure, numbers, two_clubs
from tests.gui.features.sources.transfer.test_export_dialog import export
from tests.gui.user import LEFT, SHIFT
from tests.waiting import until


def close_to(values):
    return pytest.approx(dict(values), abs=1e-4)


async def test_measures_are_columns_that_change_no_record_and_say_when_they_are_stale(opened, tmp_path):
    graph = two_clubs()
    async with opened() as user:
        await bring(user, tmp_path, graph)
        before = await user.contents()
        await measure(user)
        assert titles(user) == ["Name", "Degree", "PageRank", "Betweenness", "Community", "Kind"]
        assert cells(user)[:3] == ["Ann", "Bridge", "Zoe"]
        assert numbers(user, "Betweenness") == close_to(nx.betweenness_centrality(graph))
        await add_column(user, "Clustering")
        assert numbers(user, "Clustering") == close_to(nx.clustering(graph))
        await click_cell(user, "Bridge", "Name")
        assert user.sees("rank 2")
        assert await user.contents() == before

        abe, zak = [(await user.record(name)).id for name in ("Abe", "Zak")]
        await user.do("update", id=abe, description="No measure rests on this")
        assert not user.sees("stale")
        await user.do("link", source_id=abe, target_id=zak, relation="links_to")
        assert numbers(user, "Betweenness (stale)") == close_to(nx.betweenness_centrality(graph))
        await user.press("Ctrl+Z")
        assert not user.sees("stale")
        await user.press("Ctrl+Y")
        assert user.sees("Measures are stale")
        await user.push("Measure again")
        graph.add_edge("Abe", "Zak")
        assert numbers(user, "Betweenness") == close_to(nx.betweenness_centrality(graph))
        assert not feature(user).status.isVisible()


async def test_direction_and_weight_are_the_views_and_are_kept_with_it(opened, tmp_path):
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([("A", "B", 4), ("B", "C", 2), ("A", "C", 1), ("C", "D", 8), ("D", "B", 1)])
    expected = close_to(nx.pagerank(graph))
    async with opened() as user:
        await bring(user, tmp_path, graph)
        await measure(user)
        await measure(user, "Follow the edges' direction", "Use the edges' weights", "Betweenness")
        assert numbers(user, "PageRank (directed, weighted)") == expected
        assert "betweenness" not in user.bench.session.measures.results
    async with opened() as user:
        await user.open_tab("Table")
        assert numbers(user, "PageRank (directed, weighted)") == expected


async def test_what_passes_the_filters_is_measured_alone_and_a_measure_is_a_facet(opened, tmp_path):
    graph = two_clubs()
    async with opened() as user:
        await bring(user, tmp_path, graph)
        await user.do("desktop.tag", ids=[(await user.record("Ann")).id], add=["left out"])
        user.view.set_filters(hidden_tags=["left out"])
        await measure(user, "What passes the filters", "Component")
        graph.remove_node("Ann")
        assert numbers(user, "Degree (filtered)") == dict(graph.degree)
        assert column(user, "Component (filtered)")["Aunt"] == "3"

        await column_menu(user, "Degree (filtered)", "Filter")
        await user.fill(user.front.range.least, "4")
        await user.press("Return", "Esc")
        assert (cells(user), user.sees("stale")) == (["Zoe"], False)
        await user.push("Clear")
        assert user.sees("Measures are stale")


async def test_estimates_are_marked(opened, tmp_path, monkeypatch):
    monkeypatch.setattr("khive_desktop.model.measures.EXACT_UP_TO", 10)
    async with opened() as user:
        await bring(user, tmp_path, two_clubs())
        await user.press("Ctrl+M")
        assert user.sees("are estimates")
        await user.push("Measure")
        assert titles(user)[2:4] == ["PageRank", "Betweenness (sampled)"]


async def test_measuring_can_be_stopped_and_taken_up_again(opened, tmp_path):
    async with opened() as user:
        await bring(user, tmp_path, two_clubs())
        await user.press("Ctrl+M")
        switch, measures = feature(user).status.switch, user.bench.session.measures

        def stop():
            if measures.progress and not measures.stopped:
                measures.changed.disconnect(stop)
                asyncio.get_running_loop().call_soon(QTest.mouseClick, switch, LEFT)

        measures.changed.connect(stop)
        await user.push("Measure")
        assert (numbers(user, "Betweenness"), user.sees("Measuring was stopped")) == ({}, True)
        await user.push("Measure again")
        assert cells(user)[0] == "Ann"


async def test_measures_become_properties_when_asked_in_one_step(opened, tmp_path):
    async with opened() as user:
        await bring(user, tmp_path, two_clubs())
        await user.do("update", id=(await user.record("Ann")).id, properties={"degree": "PhD"})
        before = await user.contents()
        await measure(user, "PageRank", "Betweenness")
        await user.menu("Graph", "Store measures")
        assert user.sees("replaces the values that entities have in “degree”")
        await user.fill(user.front.findChild(QLineEdit), "friends")
        await user.push("Store")
        held = (await user.record("Ann")).properties
        assert (held["degree"], held["friends"], held["community"]) == ("PhD", 6, "Ann")
        await user.press("Ctrl+Z")
        assert await user.contents() == before


async def test_a_graph_goes_out_as_it_is_measured_and_drawn(opened, tmp_path):
    graph = two_clubs()
    async with opened() as user:
        await bring(user, tmp_path, graph)
        await user.click(user.map.mouse_target)
        await user.press("5", "Ctrl+E")
        await user.push("GEXF")
        await user.push("With measures")
        await user.push("With the Map's positions, sizes and colours")
        await export(user, "GEXF", tmp_path / "out.gexf")
        await until(lambda: user.front.is_done)
        x, y = user.view.position(user.seq("Zoe"))
    nodes = {each["label"]: each for each in nx.read_gexf(tmp_path / "out.gexf").nodes.values()}
    assert {name: each["closeness"] for name, each in nodes.items()} == pytest.approx(nx.closeness_centrality(graph))
    ann, amy, zoe = (nodes[name]["viz"] for name in ("Ann", "Amy", "Zoe"))
    assert (ann["color"] == amy["color"] != zoe["color"], ann["size"] > amy["size"]) == (True, True)
    assert zoe["position"] == pytest.approx({"x": 40 * x, "y": -40 * y, "z": 0}, abs=0.01)
    assert nodes["Zak"]["community"] == "Zoe"


async def test_on_marvel_the_brokers_are_named_a_community_is_listed_and_the_table_is_exported(opened, data, tmp_path):
    async with opened() as user:
        paths = [str(data / "graphs" / "marvel" / name) for name in ("nodes.csv", "edges.csv")]
        await user.do("desktop.import", paths=paths, missing_ends="nearest")
        await user.press("Ctrl+M")
        QTest.mouseClick(user.button("Measure"), LEFT)
        await until(lambda: "betweenness" in user.bench.session.measures.results, seconds=600)
        await user.rest()
        # As igraph ranks them.
        brokers = ["SPIDER-MAN", "CAPTAIN AMERICA", "IRON MAN", "HULK", "THOR", "WOLVERINE", "DR. STRANGE", "DAREDEVIL"]
        assert [name.split(" / ")[0] for name in cells(user)[:10]] == [*brokers, "THING", "COC 1"]

        await user.click_row(user.table.grid, 0)
        await user.click_row(user.table.grid, 9, modifiers=SHIFT)
        await user.menu("File", "Export the table as shown")
        await user.pick_files(tmp_path / "brokers.csv")
        await user.menu("Graph", "Community", "All communities")
        largest = user.front.model.items[0]
        assert largest.size == np.unique(user.view.places.community, return_counts=True)[1].max()
        await user.push("List its members")
        await user.menu("File", "Export the table as shown")
        await user.pick_files(tmp_path / "community.csv")

    brokers, members = (
        list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))
        for name in ("brokers.csv", "community.csv")
    )
    assert list(brokers[0]) == ["Name", "Degree", "PageRank", "Betweenness", "Community", "Kind"]
    assert (len(brokers), brokers[1]["Name"], brokers[1]["Degree"]) == (10, "CAPTAIN AMERICA", "1334")
    assert float(brokers[1]["Betweenness"]) == pytest.approx(0.0964125, abs=1e-7)
    assert (len(members), {row["Community"] for row in members}) == (largest.size, {largest.title})
