from tests.gui.features.inbox.test_duplicates import groups, papers
from tests.packs.desktop.test_merged_abstracts import ABSTRACT, RESET

LINK = ("Iron intake and fatigue in runners", "version of", "Iron Intake and Fatigue in Runners")


async def two_versions(user):
    meeting = {"year": 2016, "venue": "Proc. Sport Conference", "pages": "3-9", "authors": "Ola Berg"}
    journal = meeting | {"year": 2018, "venue": "Journal of Running", "pages": "201-230"}
    items = [{"name": LINK[0], "properties": journal}, {"name": LINK[2], "properties": meeting}]
    await user.do("create", kind="document", items=items)


async def links(user):
    edges = (await user.do("list", kind="edge"))["items"]
    return [edge["own_relation"] for edge in edges]


async def test_suggested_versions_are_linked_with_one_key_and_merged_only_after_a_look(opened):
    async with opened() as user:
        await two_versions(user)
        await user.open_tab("Duplicates")
        assert user.sees("2 versions of one work")
        await user.press("A")
        assert (len(user.names()), await links(user), groups(user)) == (2, ["version of"], [])
        await user.press("Ctrl+Z", "R")
        assert (await links(user), groups(user)) == ([], [])
        await user.press("Ctrl+Z", "M")
        assert len(user.names()) == 2
        await user.press("Ctrl+Return")
        assert len(user.names()) == 1


async def test_a_group_of_duplicates_can_be_answered_as_versions(opened):
    async with opened() as user:
        await papers(user, "Computing Machinery", "Computing machinery")
        await user.open_tab("Duplicates")
        await user.press("V")
        await user.push("Scan again")
        assert (len(user.names()), await links(user), groups(user)) == (2, ["version of"], [])


async def test_merging_all_that_is_selected_leaves_the_versions(opened):
    async with opened() as user:
        await two_versions(user)
        await papers(user, "Computing Machinery", "Computing machinery")
        pane = await user.open_tab("Duplicates")
        pane.listing.select([0, 1])
        await user.rest()
        assert user.sees("The selected versions are left as they are")
        await user.press("M")
        assert (len(user.names()), pane.shown.are_versions) == (3, True)


async def test_a_near_copy_of_an_abstract_is_not_joined(opened):
    async with opened() as user:
        items = [{"name": LINK[0], "description": text} for text in (ABSTRACT, RESET)]
        await user.do("create", kind="document", items=items)
        await user.open_tab("Duplicates")
        await user.press("A")
        assert [each["description"] for each in (await user.do("list", kind="entity"))["items"]] == [ABSTRACT]
