import asyncio
import logging
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.shell import mishap
from khive_desktop.gui.shell.mishap import MishapDialog, showing_mishaps
from khive_desktop.store import kept
from tests.waiting import until

pytestmark = pytest.mark.qt_no_exception_capture


SECRET = "my diary"


def fail(where):
    raise ValueError(f"{where} quotes {SECRET}")


async def fail_later(where):
    fail(where)


class Unpaintable(QWidget):
    failures = 0

    def paintEvent(self, event):
        self.failures += 1
        with QPainter(self):
            fail("paint")


def reporting(user):
    holder = user.opener.holder
    return showing_mishaps(user.window, holder.is_in_sight, holder.keep_typing)


def shown(user):
    return [each for each in user.window.findChildren(MishapDialog) if each.isVisible()]


async def test_faults_of_every_origin_share_one_dialog_and_lose_nothing(
    opened, store_path, store_key, capfd, qapp, monkeypatch
):
    monkeypatch.setattr(mishap, "_QUIET_SECONDS", 600)
    origins = ("slot", "task", "loop", "thread", "paint", "subscriber")
    async with opened() as user:
        with reporting(user):
            session = user.bench.session
            session.store.changed.connect(lambda changed: fail("subscriber"))
            await user.menu("Edit", "New entity")
            await user.type("Babbage")
            for _ in range(50):
                QTimer.singleShot(0, lambda: fail("slot"))
                session.background.spawn(fail_later("task"))
            asyncio.get_running_loop().call_soon(fail, "loop")
            threading.Thread(target=fail, args=["thread"]).start()
            (broken := Unpaintable(user.window)).show()
            logging.getLogger("a.library").warning("about %s", SECRET)
            await session.do("create", kind="person", name="Ada")
            (dialog,) = await until(lambda: shown(user))
            await until(lambda: all(f"{each} quotes {SECRET}" in dialog.details.toPlainText() for each in origins))
            await user.push("Copy the details")
            assert qapp.clipboard().text().count(f"slot quotes {SECRET}") == 1
            assert b"Babbage" in b"".join(kept.read(store_path, store_key).values())
            await user.push("Close")
            broken.failures = 1
            broken.update()
            await until(lambda: broken.failures > 1)
            await user.push("Add")
            assert not shown(user)
            assert user.names() == ["Ada", "Babbage"]
            broken.hide()
    printed = capfd.readouterr().err
    assert "ValueError" in printed
    assert SECRET not in printed


async def test_a_fault_can_be_silenced_and_quotes_nothing_once_locked(opened, monkeypatch):
    monkeypatch.setattr(mishap, "_QUIET_SECONDS", 0)
    async with opened() as user:
        with reporting(user):
            await user.press("Ctrl+L")
            for round_ in range(3):
                user.window.background.spawn(fail_later("task"))
                await user.rest()
                await asyncio.sleep(0)
                assert bool(shown(user)) == (round_ < 2)
                if round_ < 2:
                    assert "ValueError" in (details := user.front.details.toPlainText())
                    assert SECRET not in details
                    if round_:
                        await user.push("Don't show this one again")
                    await user.push("Close")
