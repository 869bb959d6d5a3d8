from tests.gui.choosing import shows_whole
from tests.waiting import until


async def test_the_kind_is_shown_whole_beside_the_subtype(opened):
    async with opened() as user:
        await user.do("create", kind="concept", name="Vera")
        await user.find("Vera")
        page = user.inspector.page
        for word in ("Neighbourhood group", "Volunteer"):
            await user.fill(page.entity_kind.line, word)
            await user.press("Return")
            await until(lambda: shows_whole(page.entity_kind))
            assert page.entity_kind.currentText() == word
        await until(lambda: shows_whole(page.variety))
        assert page.entity_kind.geometry().right() < page.variety.geometry().left()
