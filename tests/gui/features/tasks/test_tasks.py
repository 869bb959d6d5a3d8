from datetime import date

from PySide6.QtCore import QPoint

from khive_desktop.gui.api.tasks import NewTask
from khive_desktop.gui.features.tasks.feature import TasksFeature
from khive_desktop.gui.features.tasks.shelves import SHELVES
from khive_desktop.gui.features.tasks.wording import typed_task
from tests.gui.choosing import pick
from tests.host.files import beside


def rows(pane):
    model = pane.listing.model
    return [model.row(line)[:3] for line in range(len(model.items))]


def test_marks_count_only_at_the_end_of_a_typed_task():
    friday = date(2030, 2, 1)
    typed = typed_task(" Mail @bob about p2 syntax P1 due:fri @ada ", friday)
    assert typed == NewTask("Mail @bob about p2 syntax", priority="P1", due="2030-02-08", assignee="ada")
    assert typed_task("p1", friday) == NewTask("p1")


async def test_planning_and_ticking_off_tasks(opened):
    async with opened() as user:
        await user.press("Ctrl+Shift+T")
        pane = user.pane
        assert user.sees("No open tasks")
        await user.type("Read <b>it</b> due:never")
        await user.press("Return")
        assert (user.sees("Type a day such as"), pane.adding.text()) == (True, "Read <b>it</b> due:never")
        for line in ("Read <b>it</b> p0 @ada due:yesterday", "Write"):
            await user.fill(pane.adding, line)
            await user.press("Return")
        await user.push("Move to…")
        assert [each.text() for each in user.front.actions()] == [
            "Next",
            "Active",
            "Waiting",
            "Someday",
            "Done",
            "Cancelled",
        ]
        await user.choose("Next")
        await user.push("Add a dependency…")
        await user.type("rea")
        await user.press("Return")
        await user.fill(pane.page.due.edit, "tomorrow")
        await user.press("Return")
        both = [("Read <b>it</b>", "Inbox · Urgent · ada", "Overdue: yesterday")]
        both += [("Write", "Next · Blocked by “Read <b>it</b>”", "Due tomorrow")]
        assert rows(pane) == both

        await user.click_row(pane.listing.list, 0)
        await user.push("Add a dependency…")
        await user.press("Return")
        assert user.sees("cycle")
        await user.press("Escape")
        await user.double_click(pane.listing.list.viewport(), QPoint(16, 14))
        await user.click_row(pane.shelves, list(SHELVES).index("ready"))
        assert rows(pane) == [("Write", "Next", "Due tomorrow")]
        await user.click_row(pane.shelves, list(SHELVES).index("done"))
        assert (pane.page.task.title, pane.page.move_button.isVisible()) == ("Read <b>it</b>", False)
        await user.press("Ctrl+Z")
        await user.click_row(pane.shelves, 0)
        assert rows(pane) == both
        await user.click_row(pane.listing.list, 1)
        await user.push("Remove this dependency")
        assert rows(pane)[1][1] == "Next"
        await user.click_row(pane.listing.list, 0)
        await user.press("Space", "Delete")
        assert rows(pane) == []


async def test_tasks_join_the_sidebar_with_the_first_and_work_in_half_a_window(opened):
    async with opened() as user:
        entry = user.bench.sidebar.buttons["Tasks"]
        assert not entry.isVisible()
        await user.open_tab("Tasks")
        await user.open_tab("Map")
        assert not entry.isVisible()
        await user.do("gtd.assign", title="Write", status="next")
        assert entry.isVisible()
    async with opened() as user:
        await user.click(user.bench.sidebar.buttons["Tasks"])
        pane = user.pane
        await user.press("Ctrl+\\")
        assert not pane.shelves.isVisible()
        await pick(user, pane.shelf_box, "Waiting")
        assert rows(pane) == []
        await pick(user, pane.shelf_box, "Next (1)")
        assert rows(pane) == [("Write", "Next", "")]


async def test_tasks_in_a_store_of_their_own_are_followed_too(opened, store_path):
    backends = 'backends = [{name = "main"}, {name = "far", kind = "memory"}]'
    beside(store_path, f'{backends}\n[packs.gtd]\nbackend = "far"\n')
    async with opened() as user:
        await user.do("gtd.assign", title="Write")
        await user.click(user.bench.sidebar.buttons["Tasks"])
        await user.do("gtd.assign", title="Read")
        assert [title for title, _, _ in rows(user.pane)] == ["Read", "Write"]


async def test_a_workspace_its_task_and_the_inspector(opened):
    async with opened() as user:
        await user.menu("Edit", "New entity")
        await user.type("Thesis")
        user.front.kind.setCurrentText("workspace")
        await user.press("Return")
        assert (await user.record("Thesis")).properties == {"schema_version": 1}
        await user.menu("Edit", "Add a task about this")
        await user.type("Outline it")
        await user.press("Return")
        survivor = await user.do("create", kind="workspace", name="Book", properties={"schema_version": 1})
        await user.do("desktop.merge", into_id=survivor["id"], from_ids=[(await user.record("Thesis")).id])
        await user.find("Book")
        section = user.bench.feature(TasksFeature).section
        await user.click_row(section.rows.list, 0)
        page = user.pane.page
        assert (page.task.title, page.about.text()) == ("Outline it", "Book")
        await user.find("Outline it")
        await user.fill(user.inspector.page.name.edit, "")
        await user.press("Return")
        assert user.sees("A task needs a title")
        await user.press("Escape")


async def test_reading_streams_and_writing_to_an_agent(opened):
    async with opened() as user:
        await user.menu("View", "Messages")
        dialog = user.front
        await user.fill(dialog.content, "Any news?")
        await user.push("Send")
        assert (user.sees("must not be blank"), dialog.content.toPlainText()) == (True, "Any news?")
        await user.type("scout")
        await user.push("Send")
        await user.push("Reply in the selected thread")
        await user.fill(dialog.content, "Well?")
        await user.push("Send")
        assert (len(dialog.listing.model.items), dialog.text.toPlainText().count("You → scout")) == (1, 2)
        await user.press("Escape")
        await user.menu("View", "Streams")
        assert user.sees("No streams yet")
        await user.do("stream.append", stream="log", record={"bird": "kestrel"})
        assert '{"bird":"kestrel"}' in user.front.text.toPlainText()
        await user.press("Escape")
        before = await user.contents()
        for word in ("kestrel", "news"):
            await user.find(word)
            assert word in user.inspector.record.content
            await user.fill(user.inspector.page.text.edit, "Changed")
            await user.press("Tab")
        assert await user.contents() == before
