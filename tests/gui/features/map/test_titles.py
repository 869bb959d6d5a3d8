from khive_desktop.gui.state.communities import known_titles
from tests.gui.choosing import pick
from tests.gui.features.map.papers import legend_of


def titles(user):
    labels = (each for each in user.map.canvas.renderer.frame.labels if each.key[0] == "region" and each.key[1] >= 0)
    return {each.key[1]: " ".join(line.text for line in each.plate.lines) for each in labels}


async def import_library(user, data):
    await user.do("desktop.import", paths=[str(data / "graphs" / "zotero-ecology.bib")])


async def test_a_region_is_not_titled_after_one_who_is_filtered_out(opened, data):
    async with opened() as user:
        await import_library(user, data)
        await user.find(">Project two kinds")
        await pick(user, user.front.kept, "person")
        await user.push("Make the view")
        view = user.view
        before, stored = titles(user), known_titles(view.mapped, view.arrangement)
        number_of = {title: number for number, title in stored.items()}
        assert {"Antoine Guisan", "Hugo Larochelle"} <= set(before.values())
        user.map.setFocus()
        await user.press("Y")
        view.set_filters(view.filters.with_column(view.contents.time_key, most="1988", of_dates=True))
        await user.rest()
        shown = set(user.names(view.shown))
        assert shown.isdisjoint({"Antoine Guisan", "Hugo Larochelle"})
        assert number_of["Antoine Guisan"] in titles(user)
        assert set(titles(user).values()) <= shown
        assert "Guisan" not in legend_of(user)
        assert known_titles(view.mapped, view.arrangement) == stored

        view.name_community(number_of["Hugo Larochelle"], "Learning")
        await user.rest()
        assert "Learning" in titles(user).values()
        await user.push("Close the timeline")
        assert titles(user)[number_of["Antoine Guisan"]] == "Antoine Guisan"


async def test_the_title_of_a_small_region_hides_no_node(opened, data):
    async with opened() as user:
        await import_library(user, data)
        canvas = user.map.canvas
        seen = canvas.seen
        small = [number for number in titles(user) if len(seen.scene.members_of(number)) < 30]
        assert small
        for number in small:
            box = canvas.labels["region", number]
            corners = (complex(*corner.toTuple()) for corner in (box.topLeft(), box.bottomRight()))
            assert not len(seen.nodes_within(*corners))
