import json
import os
from contextlib import closing, contextmanager
from pathlib import Path

from khive_desktop.gui.features.pages.pane import PagePane
from khive_desktop.store import kept, lock_mark
from khive_desktop.store.connection import connect
from tests.waiting import until


@contextmanager
def another_program_writing(path, key):
    with closing(connect(path, key, cache_mib=0)) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


def state_folder():
    return Path(os.environ["XDG_STATE_HOME"])


async def test_a_half_filled_dialog_and_a_query_come_back_as_they_were(opened, store_key, store_path):
    async with opened() as user:
        await user.do("create", kind="person", name="Ada")
        await user.fill((await user.open_tab("Query")).editor, "MATCH (zyzzyva")
        await user.find("Ada")
        await user.press("A")
        await user.type("Zyzzyva, she wrote")
        user.front.kind.setCurrentText("question")
        await user.strike("Ctrl+L")
        assert (user.bench, user.front) == (None, user.window)
        (held,) = state_folder().glob("*/kept/*")
        assert b"yzzyva" not in held.read_bytes()
        await user.unlock(store_key.recovery_key)
        assert user.sees("A note on “Ada”")
        await user.push("Add")
        note = await user.record("Zyzzyva, she wrote")
        assert note.kind == "question"
        editor = (await user.open_tab("Query")).editor
        assert editor.text() == "MATCH (zyzzyva"
        await user.fill(editor, "")
    assert kept.read(store_path, store_key) == {}


async def test_what_a_busy_store_refuses_at_a_lock_is_offered_back(opened, store_key, store_path):
    async with opened() as user:
        await user.do("create", kind="person", name="Ada")
        await user.find("Ada")
        await user.fill(user.inspector.page.text.edit, "half a thought")
        user.bench.session.store.wait_at_most(0.05)
        with another_program_writing(store_path, store_key):
            await user.push("Lock")
        assert user.sees("Some typing could not be saved in the store")
        await user.unlock(store_key.recovery_key)
        assert user.front.which.currentText() == "“Ada”: Description"
        await user.push("Keep for later")
        await user.menu("File", "Unsaved typing")
        await user.push("Put it back")
        await user.press("Ctrl+Return")
        assert (await user.record("Ada")).description == "half a thought"
        assert kept.read(store_path, store_key) == {}


async def test_a_page_too_long_to_save_outlasts_a_quit(opened, qapp):
    text = ("word " * 200 + "\n") * 4300
    async with opened() as user:
        await user.press("Ctrl+N")
        await user.type("Long")
        await user.press("Return")
        user.bench.findChild(PagePane).editor.insertPlainText(text)
    async with opened() as user:
        assert user.front.which.currentText() == "The page “Long”: Markdown"
        await user.push("Copy")
        assert qapp.clipboard().text() == text
        await user.push("Discard")
        assert user.front is user.window
        assert not user.opener.holder.typing.unsaved


async def test_typing_that_no_disk_takes_stays_in_memory_and_holds_up_a_quit(opened, store_key, store_path):
    state_folder().write_text("A file, where a folder should be.")
    async with opened() as user:
        await user.menu("Edit", "New entity")
        await user.type("Babbage")
        await user.strike("Ctrl+L")
        assert user.sees("only in memory")
        assert lock_mark.is_locked(store_path)
        await user.press("Ctrl+Q")
        await until(user.window.isVisible)
        assert user.sees("quit again to lose it")
        await user.click_row(user.opener.pages.welcome_page.recent, 0)
        await user.unlock(store_key.recovery_key)
        assert user.front.name.text() == "Babbage"


async def test_a_page_stays_open_over_a_lock_and_takes_back_what_was_refused(opened, store_key, store_path):
    async with opened() as user:
        await user.press("Ctrl+N", "Return")
        await user.type("one")
        await user.strike("Ctrl+L")
        await user.unlock(store_key.recovery_key)
        await user.press("Ctrl+End")
        user.bench.session.store.wait_at_most(0.05)
        with another_program_writing(store_path, store_key):
            await user.type(" two")
            await user.strike("Ctrl+L")
        await user.unlock(store_key.recovery_key)
        await user.push("Put it back")
        await until(lambda: user.bench.findChild(PagePane).open.page.text == "one two")


async def test_both_places_of_a_split_window_come_back(opened, store_key):
    async with opened() as user:
        user.tab("Pages").open()
        user.tab("Table").open(beside=True)
        await user.strike("Ctrl+L")
        await user.unlock(store_key.recovery_key)
        assert [tab.title for tab in user.bench.places.shown_tabs] == ["Pages", "Table"]
        assert user.bench.places.current.front.title == "Table"


async def test_what_an_earlier_version_kept_comes_back_or_is_offered(opened, store_key, store_path):
    def typed(home, within, field, text):
        return {"home": home, "within": within, "field": field, "text": text, "seq": None, "note_id": ""}

    earlier = {
        "tab": "Graph",
        "selection": [],
        "page": None,
        "dialog": {"command": "edit.create", "heading": "New entity", "choices": {"Kind": "person"}},
        "typed": [
            typed("tab", "Query", "Query", "MATCH (a"),
            typed("tab", "A tab that is gone", "Words", "Homeless"),
            typed("dialog", "New entity", "Name", "Babbage"),
        ],
    }
    kept.write(store_path, store_key, {"earlier": json.dumps(earlier).encode()})
    async with opened() as user:
        assert user.front.text.toPlainText() == "Homeless"
        await user.push("Discard")
        await user.push("Add")
        assert (await user.record("Babbage")).kind == "person"
        assert (await user.open_tab("Query")).editor.text() == "MATCH (a"


async def test_a_half_typed_task_is_kept_and_a_revealed_passphrase_is_not(opened, store_key, store_path):
    async with opened() as user:
        await user.press("Ctrl+Shift+T")
        await user.type("Send the draft")
        await user.menu("File", "Change the passphrase")
        await user.press("Ctrl+H")
        await user.type("a secret in sight")
        await user.strike("Ctrl+L")
        assert b"secret in sight" not in b"".join(kept.read(store_path, store_key).values())
        await user.unlock(store_key.recovery_key)
        assert user.front is user.window
        assert user.pane.adding.text() == "Send the draft"
