from PySide6.QtWidgets import QPlainTextEdit

from tests.gui.user import launched


async def test_the_frozen_application_shows_the_licences_that_it_came_with(qtbot, tmp_path, monkeypatch):
    (licences := tmp_path / "licences.txt").write_text("Qt © <b>its authors</b>", encoding="utf-8")
    monkeypatch.setattr("khive_desktop.gui.shell.about.LICENCES", licences)
    async with launched() as user:
        await user.menu("Help", "About khive desktop")
        await user.push("Licences…")
        assert user.front.findChild(QPlainTextEdit).toPlainText() == "Qt © <b>its authors</b>"
