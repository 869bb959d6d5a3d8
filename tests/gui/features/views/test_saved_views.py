import numpy as np
from PySide6.QtCore import QPoint


def picture(user):
    view = user.view
    places = view.places
    return (
        places.seq[view.shown].tolist(),
        places.xy[view.shown].tolist(),
        places.flags[view.shown].tolist(),
        view.filters,
        view.camera,
    )


async def test_a_named_view_keeps_members_positions_pins_filters_and_camera(opened):
    async with opened() as user:
        await user.push("Add the sample")
        overview = user.view.places.xy.copy()
        await user.find("Ada Lovelace")
        await user.press("2", "P", "+")
        await user.drag(user.spot("Ada Lovelace"), user.spot("Ada Lovelace") + QPoint(60, 40))
        user.view.set_filters(hidden_kinds={"document"})
        await user.press("Ctrl+S")
        await user.type("Engines")
        await user.press("Return")
        saved = picture(user)
        assert 1 < len(saved[0]) < 30
        await user.click_row(user.views_panel.list, 0)
        assert user.view.shown.all()
        assert np.array_equal(user.view.places.xy, overview)
        await user.click_row(user.views_panel.list, 1)
        assert picture(user) == saved
    async with opened() as user:
        assert user.bench.views.named.name == "Engines"
        assert picture(user) == saved


async def test_a_view_is_renamed_deleted_and_brought_back(sample):
    async with sample as user:
        await user.find("Unix")
        await user.press("F", "Ctrl+S")
        await user.type("Unix")
        await user.press("Return", "Ctrl+S")
        await user.type("unix")
        await user.press("Return")
        assert user.sees("already a view named")
        await user.press("Esc")
        saved = picture(user)
        await user.menu("View", "Rename view")
        await user.type("Bell Labs")
        await user.press("Return")
        await user.menu("View", "Delete view")
        assert user.view.shown.all()
        await user.press("Ctrl+Z")
        await user.click_row(user.views_panel.list, 1)
        assert user.bench.views.named.name == "Bell Labs"
        assert picture(user) == saved


async def test_a_survivor_takes_the_place_of_its_duplicate_in_a_closed_view(sample):
    async with sample as user:
        kept, gone = await user.record("Alan Turing"), await user.record("A. M. Turing")
        await user.find("A. M. Turing")
        await user.press("O", "Ctrl+S")
        await user.type("One")
        await user.press("Return")
        place = user.view.position(gone.seq)
        await user.click_row(user.views_panel.list, 0)
        await user.do("desktop.merge", into_id=kept.id, from_ids=[gone.id])
        await user.click_row(user.views_panel.list, 1)
        assert user.names(user.view.shown) == ["Alan Turing"]
        assert user.view.position(kept.seq) == place


async def test_a_view_saved_from_the_overview_keeps_later_records_out(opened):
    async with opened() as user:
        await user.do("create", kind="concept", name="Early")
        await user.press("Ctrl+S")
        await user.type("So far")
        await user.press("Return")
        await user.do("create", kind="concept", name="Late")
        assert user.names(user.view.shown) == ["Early"]
        await user.click_row(user.views_panel.list, 0)
        assert user.names(user.view.shown) == ["Early", "Late"]


async def test_looking_elsewhere_leaves_a_named_view_as_it_is(sample):
    async with sample as user:
        views = user.views_panel.list
        await user.find("Ada Lovelace")
        await user.press("2", "Ctrl+S")
        await user.type("Engines")
        await user.press("Return")
        saved = picture(user)
        user.map.setFocus()
        await user.press("F")
        assert user.view.shown.sum() < len(saved[0])
        await user.click_row(views, 1)
        assert picture(user) == saved
        await user.push("Show all")
        assert user.view.shown.all()
        await user.click_row(views, 0)
        await user.click_row(views, 1)
        assert picture(user) == saved


async def test_looking_a_record_up_adds_it_to_a_named_view_only_on_request(opened):
    async with opened() as user:
        await user.push("Add the sample")
        await user.find("Ada Lovelace")
        await user.press("F")
        user.view.set_filters(hidden_kinds={"concept"})
        await user.press("Ctrl+S")
        await user.type("Ada")
        await user.press("Return")
        saved, members = picture(user), user.names(user.view.shown)
        await user.find("Unix")
        assert "Unix" in user.names(user.view.shown)
        await user.click_row(user.views_panel.list, 1)
        assert picture(user) == saved
        await user.find("Unix")
        user.map.navigator.show_path(user.seq("Unix"), user.seq("Dennis Ritchie"))
        assert "Dennis Ritchie" in user.names(user.view.shown)
    async with opened() as user:
        assert picture(user) == saved
        await user.find("Unix")
        await user.press("K")
        await user.find("Alan Turing")
    async with opened() as user:
        assert user.names(user.view.shown) == sorted([*members, "Unix"])


async def save_around(user, name, hops):
    await user.find(name)
    await user.press(hops, "Ctrl+S")
    await user.type(name)
    await user.press("Return")
    return picture(user)


async def rearrange(user, name):
    await user.drag(user.spot(name), user.spot(name) + QPoint(60, 40))
    user.view.set_filters(hidden_kinds={"document"})
    await user.press("H")


async def test_a_locked_view_stays_as_saved_whatever_is_done_while_looking(opened):
    async with opened() as user:
        views = user.views_panel.list
        await user.push("Add the sample")
        saved = await save_around(user, "Ada Lovelace", "2")
        await user.menu("View", "Lock view")
        assert views.item(1).toolTip().startswith("Locked")
        ada = await user.record("Ada Lovelace")
        await user.do("create", kind="observation", content="A later note", annotates=[ada.id])
        assert picture(user) == saved
        await rearrange(user, "Ada Lovelace")
        assert "Ada Lovelace" not in user.names(user.view.shown)
        await user.click_row(views, 1)
        assert picture(user) == saved
        await rearrange(user, "Ada Lovelace")
    async with opened() as user:
        assert user.bench.views.named.locked
        assert picture(user) == saved
        await rearrange(user, "Ada Lovelace")
        await user.menu("View", "Lock view")
        assert not user.bench.views.named.locked
        assert user.view.position(ada.seq) == tuple(saved[1][saved[0].index(ada.seq)])
        assert user.view.filters == saved[3]
        await rearrange(user, "Ada Lovelace")
        await user.push("Save filters")
        changed = picture(user)
    async with opened() as user:
        assert picture(user) == changed


async def test_back_and_forward_go_through_saved_views_and_undo_no_move(opened):
    async with opened() as user:
        views = user.views_panel.list
        await user.push("Add the sample")
        unix = await save_around(user, "Unix", "1")
        await user.click_row(views, 0)
        overview = picture(user)
        await user.open_tab("Pages")
        await user.click_row(views, 1)
        assert user.tab("Map").is_shown
        assert picture(user) == unix
        await user.drag(user.spot("Unix"), user.spot("Unix") + QPoint(60, 40))
        moved = picture(user)
        await user.press("Alt+Left")
        assert user.tab("Pages").is_shown
        assert views.currentRow() == 0
        assert picture(user) == overview
        await user.press("Alt+Left", "Alt+Left")
        assert views.currentRow() == 1
        assert picture(user) == moved
        await user.press("Alt+Right")
        assert picture(user) == overview
        await user.press("Alt+Left")
    async with opened() as user:
        assert user.bench.views.named.name == "Unix"
        assert picture(user) == moved


async def test_back_to_a_deleted_view_shows_the_overview(sample):
    async with sample as user:
        await save_around(user, "Unix", "1")
        named = user.bench.views.named
        await user.click_row(user.views_panel.list, 0)
        await user.do("desktop.delete_view", id=named.id)
        await user.press("Alt+Left")
        assert user.bench.views.named is None
        assert user.view.shown.all()


async def test_a_named_views_filters_change_only_on_request(opened):
    async with opened() as user:
        await user.push("Add the sample")
        await user.find("Ada Lovelace")
        await user.press("2")
        user.view.set_filters(hidden_kinds={"concept"})
        await user.find("Unix")
        await user.press("K", "Ctrl+S")
        await user.type("Engines")
        await user.press("Return")
        saved = picture(user)
        assert not user.sees("Not saved")
        for way_back in ([1], [0, 1], []):
            await user.push("Clear")
            assert user.sees("Not saved in this view")
            for line in way_back:
                await user.click_row(user.views_panel.list, line)
            if not way_back:
                await user.push("Revert")
            assert (picture(user), user.sees("Not saved")) == (saved, False)
        await user.push("Clear")
    async with opened() as user:
        assert picture(user) == saved
        await user.push("Clear")
        await user.push("Save filters")
        assert not user.sees("Not saved")
    async with opened() as user:
        assert (user.bench.views.named.name, bool(user.view.filters)) == ("Engines", False)


async def test_filters_that_are_set_aside_follow_renames_and_erasures(opened):
    async with opened() as user:
        made = {
            name: await user.do("create", kind="concept", name=name, properties={"by": name}) for name in ("Auk", "Emu")
        }
        user.view.set_filters(user.view.filters.with_column("properties.by", kept=frozenset(made)))
        await user.press("Ctrl+S")
        await user.type("Birds")
        await user.press("Return")
        await user.push("Clear")
        await user.do("desktop.rename_property", ids=[each["id"] for each in made.values()], column="by", to="bird")
        await user.do("desktop.delete", ids=[made["Auk"]["id"]])
        await user.do("desktop.erase", ids=[made["Auk"]["id"]])
        await user.push("Revert")
        assert user.view.filters.on_column("properties.bird").kept == {"(erased)", "Emu"}
