from khive_desktop.gui.features.inbox.merge.cells import marked
from tests.gui.choosing import pick


async def test_each_field_is_chosen_and_a_member_can_be_left_out(opened):
    async with opened() as user:
        for name, text, born in (
            ("A. Turing", "Codebreaker", 1921),
            ("Alan Turing", "Logician", 1912),
            ("Alan Kay", None, 1940),
        ):
            await user.do("create", kind="person", name=name, description=text, properties={"born": born})
        before = await user.contents()
        await user.press("Ctrl+A", "M")
        assert (user.sees("not much alike"), user.front.editor.plan.survivor) == (True, 1)
        await user.click(user.front.editor.ticks[2])
        assert user.sees("Merge 2 people")
        await user.click(user.front.editor.cells[("name",), 1])
        await user.push("born: 1912")
        await user.push("text: Codebreaker")
        assert await user.contents() == before
        await user.push("Merge")
        turing = await user.record("Alan Turing")
        assert user.names() == ["Alan Kay", "Alan Turing"]
        assert turing.description == "Logician"
        assert turing.properties == {"born": 1912, "_other_values": {"born": [1921]}}
        assert user.inspector.record == turing
        await user.press("Ctrl+Z")
        assert await user.contents() == before


async def test_the_result_names_the_attachments_and_what_differs_comes_first(opened, tmp_path):
    async with opened() as user:
        for year in ("1950", "1951"):
            made = await user.do("create", kind="document", name="Mind", properties={"volume": "59", "year": year})
            (tmp_path / "scan.txt").write_text(year)
            await user.do("desktop.attach_files", id=made["id"], paths=[str(tmp_path / "scan.txt")])
        await user.press("Ctrl+A", "M")
        assert user.sees("2 attachments: scan.txt, scan (2).txt")
        cells = user.front.editor.cells
        assert cells[("property", "year"), 0].y() < cells[("property", "volume"), 0].y()


async def test_lists_are_joined_and_a_value_that_loses_can_be_used_or_dropped_later(opened):
    async with opened() as user:
        for year, groups, venue in (("2020", "Thesis", "Bryology"), ("2021", "Teaching", "J. Bryol.")):
            properties = {"year": year, "groups": groups, "venue": venue}
            await user.do("create", kind="document", name="Moss", properties=properties)
        await user.press("Ctrl+A", "M")
        assert user.sees("year: 2021 · venue: J. Bryol.")
        assert [user.front.editor.cells[("property", "groups"), at].mark.isChecked() for at in (0, 1)] == [True, True]
        await user.push("Merge")
        assert user.sees("J. Bryol.")
        await user.push("Use this year")
        await user.push("Drop this venue")
        kept = {"year": "2021", "groups": "Thesis, Teaching", "venue": "Bryology"}
        assert (await user.record("Moss")).properties == kept | {"_other_values": {"year": ["2020"]}}
        await user.push("Drop this year")
        assert (await user.record("Moss")).properties == kept
        assert not user.sees("Other values")


async def test_notes_merge_too(opened):
    async with opened() as user:
        for content in ("First thought", "Second thought"):
            await user.do("create", kind="insight", content=content)
        await user.press("Ctrl+A", "M", "Return")
        assert (await user.record("First thought")).content == "First thought\n\n---\n\nSecond thought"


async def test_an_entity_and_a_note_cannot_be_merged_and_it_says_why(opened):
    async with opened() as user:
        await user.do("create", kind="person", name="Ada")
        await user.do("create", kind="insight", content="Ada")
        await user.press("Ctrl+A", "M")
        assert user.sees("An entity and a note cannot be merged")
        assert not user.button("Merge").isEnabled()


async def test_a_typed_value_stands_in_for_the_members_and_kinds_are_converted(opened):
    async with opened() as user:
        await user.do("create", kind="person", name="Turing", properties={"born": 1921})
        await user.do("create", kind="concept", name="A. Turing")
        await user.press("Ctrl+A", "M")
        assert user.sees("changes from concept to person")
        for field, text in (("name", "Alan Turing"), ("born", "1912")):
            await user.push(f"Edit {field}")
            await user.type(text)
        await user.push("Keep the other values on the record")
        await user.push("Convert and merge")
        turing = await user.record("Alan Turing")
        assert (turing.kind, turing.properties) == ("person", {"born": 1912})
        assert [entry["alias"] for entry in turing.aliases] == ["A. Turing", "Turing"]


async def test_the_inspector_changes_a_kind(opened):
    async with opened() as user:
        await user.do("create", kind="concept", name="Paper")
        await user.find("Paper")
        user.inspector.page.entity_kind.setFocus()
        await user.press("P", "End", "Esc")
        assert (await user.record("Paper")).kind == "concept"
        await pick(user, user.inspector.page.entity_kind, "document")
        assert (await user.record("Paper")).kind == "document"


def test_only_what_differs_is_marked_and_markup_is_escaped():
    assert marked("<b> 1912", "<b> 1921", "gold") == "&lt;b&gt; <span style='background: gold'>1912</span>"
