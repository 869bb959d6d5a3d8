from tests.gui.choosing import pick
from tests.waiting import until


async def test_tags_and_labels_are_promoted_dismissed_and_brought_back_by_undo(opened, tmp_path):
    (tmp_path / "nodes.csv").write_text("name,type\nThor,hero\nLoki,hero\nShield,team\n")
    (tmp_path / "edges.csv").write_text("source,target,type\nThor,Loki,fights\n")
    as_before = {"kinds": {"hero": "concept", "team": "concept"}, "relations": {"fights": "links_to"}}
    async with opened() as user:
        await user.do("desktop.import", paths=[str(tmp_path / "nodes.csv"), str(tmp_path / "edges.csv")], **as_before)
        pane = await user.open_tab("Words")
        await until(lambda: pane.outcome)
        assert (user.sees("2 entities will get the new kind “hero”"), user.tab("Words").count) == (True, 3)

        await user.push("Edit")
        await user.type("person")
        assert user.sees("is a built-in kind")
        await user.fill(pane.name, "champion")
        await pick(user, pane.base, "person")
        await user.push("Promote")
        thor = await user.record("Thor")
        assert (thor.kind, thor.own_kind, thor.tags) == ("person", "champion", [])

        await user.press("R")
        await until(lambda: user.sees("1 edge will get the new relation “fights”"))
        await user.press("A")
        assert user.sees("No tag or label looks like")
        await user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
        assert [offer.text for offer in pane.listing.model.items] == ["hero", "team", "fights"]
