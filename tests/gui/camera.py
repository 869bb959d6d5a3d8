"""With SHOTS naming a folder, a test of a whole job leaves a picture of each step there, in both themes."""

import os
from pathlib import Path

from PySide6.QtWidgets import QApplication

from khive_desktop.gui.kit import theme


def camera(user, job):
    async def take(step):
        if folder := os.environ.get("SHOTS"):
            for title, colours in (("dark", theme.DARK), ("light", theme.LIGHT)):
                theme.apply(QApplication.instance(), colours)
                await user.rest()
                assert user.front.grab().save(str(Path(folder) / f"{job}-{step}-{title}.png"))

    user.window.resize(1280, 720)
    return take
