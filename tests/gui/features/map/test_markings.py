import pytest
from PySide6.QtCore import QPoint, Qt

from khive_desktop.gui.features.map.drawing import ground
from khive_desktop.gui.kit import theme
from tests.gui.choosing import pick
from tests.gui.features.map.papers import with_papers
from tests.gui.user import launched


def markings(user):
    return user.view.arrangement.markings


def words_at(user, place):
    return ground.text_box(user.map.canvas.seen, markings(user)[place], theme.current()).center().toPoint()


async def frame(user, name, title):
    await user.click_node(name)
    await user.press("J")
    await user.type(title)
    await pick(user, user.front.colour, "Teal")
    await user.push("Add")


async def test_a_frame_carries_its_nodes_and_each_change_is_undone(opened):
    async with with_papers(opened) as user:
        await frame(user, "Dropout", "Regularisers")
        (made,) = markings(user)
        assert ground.frame_box(user.map.canvas.seen, made).contains(user.spot("Dropout"))
        inside, outside = user.spot("Dropout"), user.spot("A. Sun")
        await user.drag(words_at(user, 0), words_at(user, 0) + QPoint(30, 20))
        assert (user.spot("Dropout") - inside, user.spot("A. Sun")) == (QPoint(30, 20), outside)
        grip = ground.grip_box(user.map.canvas.seen, markings(user)[0]).center().toPoint()
        await user.drag(grip, grip + QPoint(40, 0))
        assert (markings(user)[0].width - made.width) * user.map.canvas.camera.scale == pytest.approx(40)
        await user.press("U", "U")
        assert (markings(user), user.spot("Dropout")) == ((made,), inside)
        await user.press("U")
        assert markings(user) == ()


async def test_text_goes_where_it_is_asked_for_and_is_edited_and_removed(opened):
    async with with_papers(opened) as user:
        await user.click(user.map.mouse_target, QPoint(12, 12), button=Qt.MouseButton.RightButton)
        await user.choose("Add text")
        await user.push("Add")
        assert user.sees("It needs some words")
        await user.type("<b>Why</b> depth?")
        await user.push("Add")
        assert ground.frame_box(user.map.canvas.seen, markings(user)[0]).topLeft().toPoint() == QPoint(12, 12)
        await user.double_click(user.map.mouse_target, words_at(user, 0))
        await user.type("Depth")
        await user.push("Save")
        assert [each.text for each in markings(user)] == ["Depth"]
        await user.click(user.map.mouse_target, words_at(user, 0), button=Qt.MouseButton.RightButton)
        await user.choose("Remove")
        assert markings(user) == ()


async def test_they_are_kept_with_a_named_view_and_in_a_complete_export(opened, tmp_path):
    async with with_papers(opened) as user:
        await user.press("Shift+Y")
        await frame(user, "Dropout", "Regularisers")
        made, axis = markings(user), user.view.arrangement.axis
        await user.press("Ctrl+S")
        await user.type("Figure 1")
        await user.press("Return")
        await user.do("desktop.export", path=str(tmp_path / "all.zip"), format="complete")
    async with opened() as user:
        assert (markings(user), user.view.arrangement.axis) == (made, axis)
        await user.push("Figure")
        await user.choose("Edit a frame or text")
        await user.choose("Regularisers")
        await user.push("Remove")
        assert markings(user) == ()
    async with launched(sample=True) as user:
        await user.do("desktop.import", paths=[str(tmp_path / "all.zip")])
        (named,) = [view for view in user.bench.session.standing.views if view.name == "Figure 1"]
        await user.bench.views.open(named.seq)
        assert (markings(user), user.view.arrangement.axis.dates) == (made, axis.dates)
