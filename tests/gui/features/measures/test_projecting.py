import networkx as nx

from tests.gui.features.measures.hands import drawn, measure, numbers, selected
from tests.gui.features.sources.transfer.test_export_dialog import export
from tests.waiting import until

PAPERS = """
@article{a, title={Tides}, year=2001, author={Ames, Ann and Bell, Bo}}
@article{b, title={Waves}, year=2002, author={Ames, Ann and Bell, Bo and Cole, Cy}}
@article{c, title={Alone}, year=2003, author={Dunn, Di}}
"""
LATER = "@article{d, title={Reefs}, year=2004, author={Cole, Cy and Dunn, Di}}"


def ties(user):
    scene = user.view.scene
    return {
        " ".join(sorted(scene.name(end).split()[0] for end in ends)): scene.graph.edges.label.at(row)
        for row, *ends in zip(scene.edge_rows, scene.source, scene.target, strict=True)
    }


async def project(user, tmp_path):
    (tmp_path / "papers.bib").write_text(PAPERS)
    await user.do("desktop.import", paths=[str(tmp_path / "papers.bib")])
    await user.menu("Graph", "Project two kinds")
    assert user.sees("3 ties")
    await user.push("Make the view")


async def test_authors_are_tied_by_their_papers_in_a_view_that_follows_the_store(opened, tmp_path):
    async with opened() as user:
        await project(user, tmp_path)
        assert drawn(user) == ["Ann Ames", "Bo Bell", "Cy Cole", "Di Dunn"]
        assert ties(user) == {"Ann Bo": "2 shared", "Ann Cy": "1 shared", "Bo Cy": "1 shared"}
        assert len(user.bench.session.graph.edges) == 6
        await user.click(user.map.mouse_target, (user.spot("Ann Ames") + user.spot("Bo Bell")) / 2)
        assert selected(user) == ["Tides", "Waves"]

        (tmp_path / "later.bib").write_text(LATER)
        await user.do("desktop.import", paths=[str(tmp_path / "later.bib")])
        assert "Cy Di" in ties(user)
        user.view.set_filters(user.view.filters.with_column("properties.year", most="2001"))
        await user.push("Save filters")
        assert ties(user) == {"Ann Bo": "1 shared"}
    async with opened() as user:
        assert ties(user) == {"Ann Bo": "1 shared"}
        await user.click_row(user.views_panel.list, 0)
        assert "Tides" in drawn(user)


async def test_a_projection_is_measured_and_exported_with_its_ties(opened, tmp_path):
    async with opened() as user:
        await project(user, tmp_path)
        await measure(user, "Count shared records as weights")
        assert numbers(user, "Degree (weighted)") == {"Ann Ames": 3, "Bo Bell": 3, "Cy Cole": 2, "Di Dunn": 0}
        await user.press("Ctrl+E")
        await user.push("This projection (4 entities)")
        await export(user, "GraphML", tmp_path / "out.graphml")
        await until(lambda: user.front.is_done)
    graph = nx.read_graphml(tmp_path / "out.graphml")
    assert (graph.is_directed(), len(graph)) == (False, 4)
    assert dict(graph.degree(weight="weight")) == dict(graph.nodes(data="degree"))


async def test_a_graph_of_one_kind_has_nothing_to_project(opened, tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\nA,B\n")
    async with opened() as user:
        await user.do("desktop.import", paths=[str(tmp_path / "edges.csv")])
        await user.menu("Graph", "Project two kinds")
        assert (user.sees("No edge joins entities of two"), user.button("Make the view").isEnabled()) == (True, False)
