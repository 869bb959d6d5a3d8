from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QPushButton

from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.widgets import bind_key
from tests.gui.access.faults import faults_of
from tests.gui.access.tour import ROOM, Tour, fill


async def test_every_screen_fits_is_named_and_works_by_keyboard(opened, tmp_path):
    found, marked = {}, set()

    async def look(name, window):
        for fault in faults_of(window, marked):
            found.setdefault(fault, name)

    async with opened() as user:
        user.window.resize(ROOM)
        await look("An empty store", user.window)
        await fill(user, tmp_path)
        tour = Tour(user, tmp_path, look)
        await tour.tabs()
        await tour.halves()
        await tour.selections()
        await tour.dialogs_for_files()
        await tour.rare_dialogs()
        await user.opener.leave()
        await tour.start_pages()
    assert not found, "\n".join(f"{name}: {fault}" for fault, name in found.items())
    assert {
        "Memory tab",
        "History, Trash",
        "Preferences, Backups",
        "Add a remote",
        "Fix: Untidy names",
        "UnlockPage",
    } <= tour.seen


async def test_the_checks_find_what_they_look_for(sample):
    async with sample as user:
        dialog = Dialog(user.window, "Faulty", "Close", ROOM.width() + 1)
        squeezed, trap = QPushButton("Far too long for its button", maximumWidth=40), QPlainTextEdit()
        unmarked = QPushButton("Unmarked", styleSheet="border: none")
        for part in (unmarked, squeezed, line := QLineEdit(), trap):
            dialog.body.addWidget(part)
        for _ in range(2):
            bind_key(line, "F3", print)
        dialog.open()
        await user.rest()
        dialog.submit_button.setFocus()
        said = "\n".join(faults_of(dialog, set()))
    for words in ("no accessible name", "needs 1281", "clipped", "F3 has two", "trapped", "not reach", "not show"):
        assert words in said
