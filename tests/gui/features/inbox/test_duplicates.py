from PySide6.QtWidgets import QScrollArea

from khive_desktop.gui.features.inbox.duplicates.feature import DuplicatesFeature
from tests.gui.camera import camera
from tests.gui.choosing import pick


def groups(user):
    return [group.seqs for group in user.bench.feature(DuplicatesFeature).suggestions.open]


async def papers(user, *titles):
    items = [{"name": title, "properties": {"doi": f"10.1000/{title.lower()[:6].strip()}"}} for title in titles]
    await user.do("create", kind="document", items=items)


async def test_merge_skip_and_reject_are_one_key_each_and_undo_brings_the_group_back(sample):
    async with sample as user:
        pane = await user.open_tab("Duplicates")
        first, second, third, *_ = found = groups(user)
        assert user.sees("Why: ")
        assert user.tab("Duplicates").count == len(found)
        await user.press("S")
        assert pane.shown.seqs == second
        await user.press("M")
        assert user.view.graph.nodes.locate(second).tolist()[1] == -1
        assert pane.shown.seqs == third
        await user.press("N")
        assert groups(user) == [first, *found[3:]]
        await user.push("Scan again")
        assert third not in groups(user)
        await user.press("Ctrl+Z", "Ctrl+Z")
        await user.push("Scan again")
        assert sorted(groups(user)) == sorted(found)


async def test_an_unticked_member_stays_and_is_not_suggested_again(opened):
    async with opened() as user:
        await papers(user, "Computing Machinery", "Computing machinery", "COMPUTING MACHINERY", "On Growth and Form")
        pane = await user.open_tab("Duplicates")
        left_out = pane.editor.plan.members[2].name
        await user.click(pane.editor.ticks[2])
        await user.press("M")
        assert len(user.names()) == 3
        assert left_out in user.names()
        assert groups(user) == []
        await user.push("Scan again")
        assert user.sees("No duplicates are left")


async def test_all_the_certain_ones_merge_in_one_step(opened):
    async with opened() as user:
        await papers(user, "Computing Machinery", "Computing machinery", "On Growth and Form", "On growth and form")
        before = await user.contents()
        await user.open_tab("Duplicates")
        await user.push("Merge the 2 certain groups")
        assert (len(user.names()), groups(user)) == (2, [])
        await user.press("Ctrl+Z")
        assert await user.contents() == before
        assert len(groups(user)) == 2


async def test_a_scan_can_be_cancelled(sample):
    async with sample as user:
        user.tab("Duplicates").open().cancel.click()
        await user.rest()
        assert user.sees("The scan was stopped")


async def test_the_filters_narrow_the_groups(sample):
    async with sample as user:
        await user.open_tab("Duplicates")
        everything = groups(user)
        user.view.set_filters(hidden_kinds={"person"})
        await user.rest()
        assert user.sees("within the filters")
        assert user.tab("Duplicates").count == len(everything)
        assert 0 < len(groups(user)) < len(everything)
        assert not any(user.seq("Alan Turing") in group for group in groups(user))


async def test_the_groups_of_one_kind_are_selected_and_merged_in_one_step(sample):
    async with sample as user:
        before, pane = await user.contents(), await user.open_tab("Duplicates")
        everything = groups(user)
        await user.fill(pane.words, "TURING")
        assert [user.seq("Alan Turing")] == [group.seqs[0] for group in pane.listing.model.items]
        await user.press("Ctrl+A", "Backspace")
        await pick(user, pane.kind, pane.kind.itemText(pane.kind.findData("person")))
        people = [group.seqs for group in pane.listing.model.items]
        assert 1 < len(people) < len(everything)
        await user.press("Ctrl+A")
        assert user.sees(f"Merge {len(people)} groups")
        await user.press("M")
        assert groups(user) == [group for group in everything if group not in people]
        assert user.sees("No group of that kind")
        await user.press("Ctrl+Z")
        assert await user.contents() == before


async def test_an_authors_fullest_name_is_kept_and_each_spelling_shows_its_papers(opened, tmp_path):
    spellings = ["M. T. Okafor", "M. T. Okafor", "Mira Okafor", "Mira T Okafor", "Mira T. Okafor"]
    titles = ["Tides", "Deltas", "Reefs", "Dunes", "Fjords"]
    (library := tmp_path / "library.bib").write_text(
        "".join(
            f"@article{{{title}, title={{{title}}}, author={{{name} and Jonas Lindqvist}}}}\n"
            for title, name in zip(titles, spellings, strict=True)
        )
    )
    async with opened() as user:
        await user.do("desktop.import", paths=[str(library)])
        pane = await user.open_tab("Duplicates")
        assert pane.editor.plan.members[0].name == "Mira T. Okafor"
        assert (all(map(user.sees, titles)), user.sees("not much alike")) == (True, False)


async def test_the_shared_keys_edit_the_name_accept_and_dismiss(sample):
    async with sample as user:
        pane = await user.open_tab("Duplicates")
        first, second, *rest = groups(user)
        await user.press("E")
        await user.type("Dropped")
        await user.press("Esc")
        assert pane.listing.list.hasFocus()
        assert pane.editor.plan.typed == {}
        await user.press("E")
        await user.type("A Better Name")
        await user.press("Return", "A")
        assert user.seq("A Better Name") == first[0]
        await user.press("R")
        assert groups(user) == rest
        assert min(user.view.graph.nodes.locate(second)) >= 0


async def test_the_result_never_covers_the_choices_nor_crowds_them_out(opened):
    async with opened() as user:
        take = camera(user, "duplicates")
        hub = await user.do("create", kind="concept", name="Machines")
        for name in ("Computing machinery and intelligence", "The imitation game, and what its critics made of it"):
            properties = {"doi": "10.1000/mind"} | {key: f"{key} of {name}" for key in ("note", "shelf", "series")}
            made = await user.do("create", kind="concept", name=name, properties=properties)
            await user.do("link", source_id=made["id"], target_id=hub["id"], relation="extends")
        editor = (await user.open_tab("Duplicates")).editor
        await user.press("Ctrl+\\")
        for size in ((1024, 700), (1480, 700), (1480, 920), (1480, 1300), (1920, 700), (1024, 700)):
            user.window.resize(*size)
            await user.rest()
            await take("{}x{}".format(*size))
            area, result = editor.findChild(QScrollArea), editor.outcome.parentWidget()
            above = editor.survivors[0].parentWidget() if area.isAncestorOf(result) else area
            assert above.geometry().bottom() < result.y()
            assert result.height() >= result.heightForWidth(result.width())
            assert area.height() >= 200
