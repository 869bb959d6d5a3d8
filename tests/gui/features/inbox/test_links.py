from tests.gui.camera import camera
from tests.gui.features.pages.test_pages import click_words, pages

NAME = "Layer Normalization"


async def led_to(user):
    page = await user.record("Note")
    edges = await user.bench.session.read(lambda reader: reader.edges_from([page.seq]))
    return [edge.target_id for edge in edges if edge.deleted_at is None]


async def test_a_link_that_two_entities_answer_is_asked_about_and_the_answer_undone(opened, tmp_path):
    (vault := tmp_path / "vault").mkdir()
    (vault / "Note.md").write_text(f"It builds on [[{NAME}]], as most do.")
    async with opened() as user:
        take = camera(user, "links")
        await user.do("create", kind="paper", name=NAME, properties={"year": 2016, "authors": "Ba, Kiros, Hinton"})
        method = await user.do("create", kind="concept", name=NAME, description="Normalises over features.")
        await user.do("desktop.add_folder", path=str(vault))
        unresolved = await led_to(user)
        await user.find("Note")
        await user.open_tab("Pages")
        await click_words(user, pages(user).pane.preview, NAME)
        pane = user.tab("Links").pane
        assert (pane.isVisible(), pages(user).pane.isVisible()) == (True, True)
        assert user.sees(f"It builds on {NAME}, as most do.")
        await take("beside")

        await user.press("Down", "A")
        assert await led_to(user) == [method["id"]]
        assert user.sees("No link is in doubt")
        await user.menu("Edit", "Undo")
        assert await led_to(user) == unresolved

        await user.push("Split")
        await user.choose("Inbox alone")
        await user.open_tab("Links")
        await take("alone")
        await user.push("None")
        assert (await led_to(user), pane.listing.current) == (unresolved, None)
