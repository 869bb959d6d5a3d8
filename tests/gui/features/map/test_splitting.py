from khive_desktop.gui.state.camera import Camera


def is_fitted(user):
    canvas = user.map.canvas
    return canvas.camera == Camera.fitting(user.view.scene.xy, canvas.extent)


async def test_a_map_that_was_all_in_sight_fits_itself_to_a_split_and_back(sample):
    async with sample as user:
        canvas = user.map.canvas
        # As when a store is opened again: the camera is one that was saved, and not one that follows the nodes.
        user.view.look(canvas.goal.panned(3, 0))
        await user.rest()
        whole_width = canvas.width()
        await user.press("Ctrl+\\")
        assert canvas.width() < 0.6 * whole_width
        assert is_fitted(user)
        await user.press("Alt+Left")
        assert canvas.width() == whole_width
        assert canvas.seen.holds_everything
        await user.press("Alt+Right")
        await user.push("Close Library")
        assert is_fitted(user)
        user.view.look(canvas.goal.panned(3, 0))
        await user.open_tab("Table")
        await user.press("Ctrl+\\")
        assert canvas.width() < 0.6 * whole_width
        assert is_fitted(user)


async def test_a_close_look_keeps_its_scale_and_its_selection_in_a_split(sample):
    async with sample as user:
        canvas = user.map.canvas
        await user.find("Unix")
        await user.press("+")
        user.view.look(canvas.goal.panned(0.4 * canvas.width(), 0))
        await user.rest()
        scale = canvas.camera.scale
        await user.press("Ctrl+\\")
        assert canvas.camera.scale == scale
        assert canvas.rect().contains(user.spot("Unix"))
