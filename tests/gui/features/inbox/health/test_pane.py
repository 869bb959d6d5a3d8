from khive_desktop.gui.features.inbox.health.pane import HealthPane
from tests.gui.user import SHIFT


async def go_to_health(user):
    await user.menu("Curate", "Validate the graph")
    return user.bench.findChild(HealthPane)


async def choose_rule(user, pane, title):
    await user.click_row(pane.rules, [rule.title for rule in pane.rules.items].index(title))


async def add(user, *names, kind="concept"):
    return [(await user.do("create", kind=kind, name=name))["id"] for name in names]


def titles(pane):
    return [finding.title for finding in pane.page.list.items]


async def test_it_runs_only_while_it_is_looked_at_and_says_what_to_do_next(opened):
    async with opened() as user:
        assert user.bench.findChild(HealthPane) is None
        pane = await go_to_health(user)
        assert user.sees("Nothing to check yet")
        first = await user.do("create", kind="concept", name="Tides")
        assert user.sees("1 finding in 1 entity")
        assert user.sees("Orphans")

        await user.press("Ctrl+1")
        second = await user.do("create", kind="concept", name="Moon")
        await user.do("link", source_id=second["id"], target_id=first["id"], relation="enables")
        assert pane.checkup.report.entities == 1
        await go_to_health(user)
        assert user.sees("All is well")

        report = pane.checkup.report
        await user.press("Ctrl+1")
        await go_to_health(user)
        assert pane.checkup.report is report


async def test_a_finding_leads_to_its_record(opened):
    async with opened() as user:
        await add(user, "<b>Zebra</b>", "apple", "Apple pie")
        pane = await go_to_health(user)
        assert titles(pane) == ["<b>Zebra</b>", "apple", "Apple pie"]
        await user.fill(pane.page.filter, "APP")
        assert user.sees("2 of 3")
        await user.click_row(pane.page.list, 0)
        await user.click_row(pane.page.list, 1, modifiers=SHIFT)
        assert set(user.view.selection) == {user.seq("apple"), user.seq("Apple pie")}
        await user.click_row(pane.page.list, 1)
        assert user.inspector.record.name == "Apple pie"
        await user.press("Return")
        assert user.map.isVisible()
        assert user.view.selection == (user.seq("Apple pie"),)


async def test_a_two_way_pair_is_fixed_by_choice_and_undone(opened):
    async with opened() as user:
        a, b = await add(user, "A", "B")
        await user.do("link", source_id=a, target_id=b, relation="part_of")
        await user.do("link", source_id=b, target_id=a, relation="part_of")
        before, pane = await user.contents(), await go_to_health(user)
        await user.click_row(pane.page.list, 0)
        assert titles(pane) == ["B → part of → A"]
        await user.press("F")
        await user.push("Delete the edge A → part of → B")
        assert await user.contents() == before
        await user.push("Fix")
        assert user.edges() == {("B", "part of", "A")}
        assert user.sees("All is well")
        await user.press("Ctrl+Z")
        assert await user.contents() == before
        assert user.sees("1 finding in 2 entities")


async def test_a_rule_is_turned_on_and_only_what_was_previewed_is_fixed(opened):
    async with opened() as user:
        await add(user, "Tides (draft)", "Moon (draft)", "Sun ")
        pane = await go_to_health(user)
        await choose_rule(user, pane, "Untidy names")
        await user.push("Turn on")
        await user.fill(pane.page.filter, "draft")
        await user.push("Fix all 2…")
        assert [change.summary for change in user.front.changes.items] == [
            "Rename “Moon (draft)” to “Moon”",
            "Rename “Tides (draft)” to “Tides”",
        ]
        await user.do("update", id="Moon (draft)", name="Luna (draft)")
        await user.push("Fix")
        assert user.sees("The graph has changed since the preview")
        await user.push("Fix")
        assert user.names() == ["Luna", "Sun ", "Tides"]


async def test_the_next_finding_takes_the_place_of_a_fixed_one(opened):
    async with opened() as user:
        await add(user, "A ", "B ", "C ")
        await user.do("desktop.set_rules", rules="[naming_conventions]")
        pane = await go_to_health(user)
        await user.click_row(pane.page.list, 1)
        await user.press("F", "Return")
        assert user.inspector.record.name == "B"
        await user.press("F", "Return")
        assert user.names() == ["A ", "B", "C"]


async def test_rules_are_edited_and_a_mistake_keeps_what_was_typed(opened, tmp_path):
    (tmp_path / "rules.toml").write_text("[dangling_refs]\nenabled = false\n")
    async with opened() as user:
        await add(user, "Ada", kind="person")
        await user.menu("Curate", "Validation rules")
        await user.type("[naming]")
        await user.push("Save")
        assert user.sees("naming is an unknown key")
        assert user.front.editor.toPlainText() == "[naming]"
        await user.push("Open a file…")
        await user.pick_files(tmp_path / "rules.toml")
        await user.push("Add an example")
        await user.push("Save")
        pane = user.bench.findChild(HealthPane)
        await choose_rule(user, pane, "people-need-a-description")
        assert titles(pane) == ["Ada"]
        await choose_rule(user, pane, "Dangling edges")
        await user.push("Turn on")
        assert "enabled = false" in user.front.editor.toPlainText()


async def test_the_shared_keys_skip_dismiss_accept_and_edit(opened):
    async with opened() as user:
        await add(user, "A ", "B ", "C ", "D ")
        await user.do("desktop.set_rules", rules="[naming_conventions]")
        pane = await go_to_health(user)
        tab = user.tab("Health")
        assert pane.page.list.hasFocus()
        assert tab.count == 4
        await user.press("S", "R")
        assert ([title.strip() for title in titles(pane)], tab.count) == (list("ACDB"), 3)
        await user.press("Ctrl+Z")
        assert tab.count == 4
        await user.press("R", "A", "Return")
        assert (user.names(), tab.count) == (["A ", "B ", "C ", "D"], 2)
        await user.press("End")
        await user.push("Bring back")
        assert tab.count == 3
        await user.press("Home", "E")
        await user.type("Alpha")
        await user.press("Return")
        assert (user.names(), tab.count) == (["Alpha", "B ", "C ", "D"], 2)
        assert pane.page.list.hasFocus()
