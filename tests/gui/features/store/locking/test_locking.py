import gc
import os
import threading
import weakref
from contextlib import suppress
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication

from khive_desktop.analysis import worker
from khive_desktop.gui.api.core import Job
from khive_desktop.gui.features.map.drawing import plates
from khive_desktop.gui.platform.interpreter import spare_the_libraries
from khive_desktop.gui.state.session import Session
from khive_desktop.model.graph import Graph
from khive_desktop.serve import channel
from khive_desktop.store import keychain
from tests.gui.user import launched
from tests.serve.agent import over_mcp
from tests.waiting import until

MARK = "Zyzzyva"
REMEMBER = "Remember the key in the system keyring"


def descriptors():
    found = []
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            found.append(str(descriptor.readlink()))
    return found


def children():
    return {child for task in Path("/proc/self/task").glob("*/children") for child in task.read_text().split()}


def texts_in_the_window():
    widgets = QApplication.allWidgets()
    names = ("text", "plainText", "toolTip", "windowTitle", "currentText", "title", "accessibleName")
    owners = [*widgets, *(action for widget in widgets for action in widget.findChildren(QAction))]
    return " ".join(str(owner.property(name)) for owner in owners for name in names)


async def test_a_lock_leaves_no_file_socket_process_watcher_or_text(opened, store_path, tmp_path):
    (tmp_path / f"{MARK}.md").write_text(f"About [[{MARK} two]].")
    worker.shutdown()
    # As for the first store that a process opens.
    spare_the_libraries.cache_clear()
    processes, watching = children(), descriptors().count("anon_inode:inotify")
    async with opened() as user:
        await user.do("desktop.add_folder", path=str(tmp_path))
        await until(lambda: MARK in user.names())
        await user.find(MARK)
        await worker.run_in_worker(len, MARK)
        for tab in user.bench.places.tabs:
            tab.open()
            await user.rest()
        del tab
        assert MARK in texts_in_the_window()
        assert descriptors().count("anon_inode:inotify") > watching
        socket, session = channel.find(store_path), weakref.ref(user.bench.session)
        await user.menu("Edit")
        await user.strike("Ctrl+L")
        await until(lambda: children() <= processes and session() is None)
        assert user.sees("Unlock graph")
        assert user.window.windowTitle() == "khive desktop"
        assert not [each for each in descriptors() if str(store_path) in each]
        assert descriptors().count("anon_inode:inotify") == watching
        assert not socket.exists()
        assert not [thread.name for thread in threading.enumerate() if thread.name.startswith("store")]
        assert MARK not in texts_in_the_window()
        assert plates.caption.cache_info().currsize == 0
        assert user.opener.holder.store is None
        assert not [each for each in gc.get_objects() if type(each) is Graph and MARK in each.nodes.label.tolist()]


async def test_it_locks_when_idle_but_not_while_in_use_or_at_work(wait, opened, monkeypatch):
    async with opened() as user:
        looks = []
        user.opener.holder.presence.absent_for.connect(looks.append)

        async def away(minutes):
            wait(minutes)
            await until(lambda: looks and looks[-1] >= 60 * minutes)
            await user.rest()
            looks.clear()

        for _ in range(2):
            await away(14)
            await user.strike("F12")
        with monkeypatch.context() as working:
            working.setattr(Session, "long_job", Job(stage="Importing"))
            await away(20)
            assert user.bench is not None
        await until(lambda: user.sees("Locked after 15 minutes without use."))
        assert user.bench is None


async def test_a_lock_rolls_back_an_import_and_says_so(opened, store_key, tmp_path):
    (table := tmp_path / "many.csv").write_text("name\n" + "\n".join(f"Row {number}" for number in range(200_000)))
    async with opened() as user:
        session = user.bench.session
        session.background.spawn(session.do("desktop.import", paths=[str(table)]))
        await until(lambda: session.long_job)
        await user.strike("Ctrl+L")
        assert user.sees("A long job was stopped")
        await user.unlock(store_key.recovery_key)
        assert user.names() == []


async def test_a_lock_shuts_agents_and_a_restart_out_of_the_keyring(qtbot, secret_service, store_path, store_key):
    async with launched(store_path) as user:
        await user.push(REMEMBER)
        await user.unlock(store_key.recovery_key)
    assert secret_service.secrets() == [store_key.recovery_key]
    async with over_mcp(store_path, **secret_service.variables) as agent:
        await agent.result("stats()")
        async with launched() as user:
            await user.push("Lock")
            await until(lambda: not os.path.lexists(f"{store_path}-wal"))
            assert "the store is locked" in (await agent.error("stats()"))["message"]
        async with launched() as user:
            assert user.bench is None
            assert user.button(REMEMBER).isChecked()
            await user.unlock(store_key.recovery_key)
        await agent.result("stats()")


async def test_a_locked_keyring_is_named_and_the_passphrase_still_opens(qtbot, secret_service, store_path, store_key):
    keychain.remember(store_key)
    secret_service.lock()
    async with launched(store_path) as user:
        assert user.sees("The system keyring is locked.")
        assert not user.button(REMEMBER).isEnabled()
        await user.unlock(store_key.recovery_key)
        assert user.bench is not None
