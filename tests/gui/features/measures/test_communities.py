import networkx as nx
from PySide6.QtCore import Qt

from tests.gui.features.library.hands import cells
from tests.gui.features.measures.hands import bring, column, drawn, selected, two_clubs

ZOES = {"Zak", "Zed", "Zia", "Zoe"}


async def test_a_community_is_selected_listed_and_renamed_and_its_list_follows(opened, tmp_path):
    async with opened() as user:
        await bring(user, tmp_path, two_clubs())
        await user.click_node("Zak")
        await user.press("W")
        members = selected(user)
        assert set(members) - {"Bridge"} == ZOES
        await user.press("Shift+W")
        assert column(user, "Community") == dict.fromkeys(members, "Zoe")

        await user.do("update", id=(await user.record("Zoe")).id, name="Zoë")
        assert set(cells(user, "Community")) == {"Zoë"}
        await user.click_row(user.table.grid, 0)
        await user.menu("Graph", "Community", "Rename")
        await user.type("Ann")
        await user.press("Return")
        assert user.sees("Another community has that name")
        await user.fill(user.front.line, "<b>Chess</b>")
        await user.press("Return")
        assert cells(user, "Community") == ["<b>Chess</b>"] * len(members)
    async with opened() as user:
        await user.open_tab("Table")
        assert cells(user, "Community") == ["<b>Chess</b>"] * len(members)


async def test_a_folded_community_is_one_node_that_has_its_edges(opened, tmp_path):
    async with opened() as user:
        await bring(user, tmp_path, two_clubs())
        everyone, before = drawn(user), await user.contents()
        await user.click_node("Zak")
        await user.press("W")
        title = f"Zoe ({len(selected(user))})"
        await user.press("Q")
        assert (title in drawn(user), ZOES & set(drawn(user))) == (True, set())
        await user.press("Alt+Left")
        assert drawn(user) == everyone

        await user.press("Shift+Q")
        assert (len(drawn(user)), len(user.view.scene.edge_rows)) == (2, 1)
    async with opened() as user:
        assert len(drawn(user)) == 2
        await user.double_click(user.map.mouse_target, user.spot("Zoe"))
        assert set(drawn(user)) > ZOES
        await user.find("Amy")
        assert (drawn(user), await user.contents()) == (everyone, before)


async def test_the_name_of_a_region_selects_it_and_offers_what_can_be_done(opened, tmp_path):
    async with opened() as user:
        await bring(user, tmp_path, nx.relabel_nodes(nx.ring_of_cliques(110, 10), "n{}".format))
        number, box = next((key, box) for (role, key), box in user.map.canvas.labels.items() if role == "region")
        await user.click(user.map.mouse_target, box.center().toPoint(), button=Qt.MouseButton.RightButton)
        assert selected(user) == user.names(user.view.places.community == max(number, ~number))
        await user.choose("Rename the community")
        await user.type("Harbour")
        await user.press("Return")
        assert user.view.scene.leaders(max(number, ~number))[0] == "Harbour"


async def test_the_list_finds_the_communities_of_a_graph_that_grew_by_hand(opened):
    async with opened() as user:
        ids = [(await user.do("create", kind="concept", name=name))["id"] for name in "ABC"]
        for other in ids[1:]:
            await user.do("link", source_id=ids[0], target_id=other, relation="links_to")
        await user.press("Ctrl+Shift+M")
        assert [(each.title, each.size) for each in user.front.model.items] == [("A", 3)]
        await user.push("Select")
        assert selected(user) == ["A", "B", "C"]
