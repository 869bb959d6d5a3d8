from tests.gui.user import SHIFT
from tests.waiting import until


def listed(pane):
    model = pane.listing.model
    return [model.index(line).data() for line in range(model.rowCount())]


async def test_an_old_merge_is_read_and_taken_back_while_later_work_stays(sample):
    async with sample as user:
        kept, gone = await user.record("Alan Turing"), await user.record("A. M. Turing")
        edges = user.edges()
        await user.do("desktop.merge", into_id=kept.id, from_ids=[gone.id])
        await user.do("update", id=kept.id, properties={"school": "Sherborne"})
        steps = (await user.open_history()).steps
        assert user.sees("Sherborne")
        await user.press("Down")
        assert user.sees("Merged away")
        assert user.sees("You, today")
        await user.push("Take this step back")
        assert user.edges() == edges
        assert (await user.record("Alan Turing")).properties["school"] == "Sherborne"
        assert user.sees("It has been undone")
        assert listed(steps)[0].startswith("Undo: Merge")


async def test_a_clash_names_the_later_step_and_leads_to_it(opened):
    async with opened() as user:
        made = await user.do("create", kind="concept", name="One")
        for name in ("Two", "Three"):
            await user.do("update", id=made["id"], name=name)
        steps = (await user.open_history()).steps
        await user.press("Down")
        await user.push("Take this step back")
        assert user.names() == ["Three"]
        await user.push("Show that step")
        assert steps.shown.name == "Rename “Two” to “Three”"


async def test_the_inspector_leads_to_one_records_history(sample):
    async with sample as user:
        await user.do("create", kind="concept", name="Unrelated")
        await user.do("update", id="Linux", description="An operating system.")
        await user.find("Grace Hopper")
        await user.click_row(user.inspector.page.history.list, 0)
        steps = user.bench.panels.drawers[0].pane.steps
        assert listed(steps) == ["Add the sample graph"]
        await user.push("Show all steps")
        assert len(listed(steps)) == 3


async def test_a_step_is_found_by_its_words(opened):
    async with opened() as user:
        for name in ("Gödel", "Escher", "Bach"):
            await user.do("create", kind="person", name=name)
        steps = (await user.open_history()).steps
        await user.fill(steps.words, "GODEL")
        await user.push("Take this step back")
        assert user.names() == ["Bach", "Escher"]
        await user.fill(steps.words, "fugue")
        assert user.sees("No step has those words")


async def test_the_trash_restores_and_erases(opened):
    async with opened() as user:
        made = await user.do("create", kind="concept", items=[{"name": name} for name in ("A", "B", "Secret")])
        await user.do("desktop.delete", ids=[each["result"]["id"] for each in made["results"]])
        await user.menu("Curate", "Trash")
        trash = user.bench.panels.drawers[0].pane.trash
        await user.click_row(trash.listing.list, 0)
        await user.click_row(trash.listing.list, 1, modifiers=SHIFT)
        await user.push("Restore")
        assert (user.names(), listed(trash)) == (["A", "B"], ["Secret"])
        await user.push("Erase for good…")
        assert user.sees("cannot be undone")
        assert user.sees("backups")
        await user.press("Return")
        assert listed(trash) == ["Secret"]
        await user.push("Empty the trash…")
        await user.push("Erase for good")
        assert user.sees("The trash is empty")
        await user.push("Steps")
        for _ in range(4):
            assert not user.sees("Secret")
            await user.press("Down")


async def merge_three_groups(user):
    pairs = (("Ada Lovelace", "Countess"), ("Kurt Gödel", "Herr Warum"), ("Alan Turing", "Prof"))
    groups = [[(await user.do("create", kind="person", name=name))["id"] for name in pair] for pair in pairs]
    await user.do("desktop.merge_groups", groups=groups)


async def test_narrowed_to_a_record_only_its_part_is_taken_back(opened):
    async with opened() as user:
        await merge_three_groups(user)
        await user.find("Kurt Gödel")
        await user.click_row(user.inspector.page.history.list, 0)
        assert user.sees("Part 2 of 3")
        await user.push("Take this part back")
        assert user.names() == ["Ada Lovelace", "Alan Turing", "Herr Warum", "Kurt Gödel"]
        assert user.sees("It has been undone")
        await user.push("Show the whole step")
        assert user.sees("1 part of 3")
        await user.push("Take the rest back")
        assert len(user.names()) == 6


async def test_parts_are_listed_and_found_by_the_names_that_were_merged_away(opened):
    async with opened() as user:
        await merge_three_groups(user)
        steps = (await user.open_history()).steps
        await user.push("List its 3 parts")
        assert listed(steps) == [f"Merge 2 people into “{n}”" for n in ("Ada Lovelace", "Kurt Gödel", "Alan Turing")]
        await user.push("Show all steps")
        await user.fill(steps.words, "merge prof")
        await user.push("Take this part back")
        assert user.names() == ["Ada Lovelace", "Alan Turing", "Kurt Gödel", "Prof"]


async def test_a_spell_of_typing_is_one_step_and_leaving_the_page_ends_it(opened):
    async with opened() as user:
        pane = await user.open_tab("Pages")
        await user.fill(pane.title, "Diary")
        await user.press("Return")

        async def write(*passages):
            for passage in passages:
                await user.type(passage)
                await until(lambda: pane.open.page.text == pane.editor.text())

        await write("The sun ", "rose over [[Paris]]")
        await user.open_tab("Map")
        await user.open_tab("Pages")
        await user.click(pane.editor.viewport())
        await user.press("Ctrl+End")
        await write(" and ", "set.")
        steps = (await user.open_history()).steps
        assert listed(steps) == ["Edit the page “Diary”", "Write the page “Diary”"]
        await user.click_row(steps.listing.list, 0)
        await user.push("Take this step back")
        page = await user.do("desktop.page", id="Diary")
        assert page["pages"][0]["text"] == "The sun rose over [[Paris]]"


async def test_new_steps_come_into_sight_while_the_chosen_one_stays(opened):
    async with opened() as user:
        await user.do("create", kind="concept", name="First")
        steps = (await user.open_history()).steps
        chosen, shown = steps.shown, steps.listing.list
        for number in range(12):
            await user.do("create", kind="concept", name=f"Later {number}")
            assert shown.visualRect(shown.model().index(0)).top() == 0
        assert steps.shown == chosen
