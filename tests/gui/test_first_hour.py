"""The searches of the tutorial, by the very keys that it names."""

from tests.gui.features.pdfs.reading import pane_of
from tests.waiting import until


async def test_a_whole_name_leads_to_the_map_and_a_chosen_hit_to_the_pdf(sample):
    async with sample as user:
        await user.press("Ctrl+K")
        await user.type("ada lovelace")
        await user.press("Return")
        assert (user.map.isVisible(), user.inspector.record.name) == (True, "Ada Lovelace")
        await user.press("Ctrl+K")
        await user.type("weaver in lyon")
        await user.press("Down", "Return")
        await until(lambda: pane_of(user).isVisible())
