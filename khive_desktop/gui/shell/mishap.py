"""Tells the user of an exception that nothing expected, wherever in the window's process it was raised."""

import asyncio
import logging
import platform
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, qVersion
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.widgets import button, label

_MOST_LISTED = 10
_MOST_CHARACTERS = 20_000
# Closing the dialog repaints the window, and with it whatever failed to paint.
_QUIET_SECONDS = 2
_ADVICE = (
    "This is a fault in khive desktop. Your store is safe, since each change is written whole or not at all, and you "
    "can go on working. If you report it, read the details first: they may quote your text."
)


class Fault(NamedTuple):
    """`place` is the calls and the kind of exception, and has none of the user's text. `details` may have."""

    place: str
    details: str

    @classmethod
    def of(cls, error: BaseException) -> "Fault":
        place = "".join([*traceback.format_tb(error.__traceback__), type(error).__name__])
        return cls(place, "".join(traceback.format_exception(error))[-_MOST_CHARACTERS:])


class MishapDialog(Dialog):
    """Lists the faults that come while it is open, each once."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Something went wrong", "Close", 680)
        self.only_informs()
        self.places: set[str] = set()
        system = f"Python {platform.python_version()}, Qt {qVersion()}, {platform.system()}"
        self.details = QPlainTextEdit(f"khive desktop {version('khive-desktop')}, {system}", readOnly=True)
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.details.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.details.setMinimumHeight(220)
        self.copy_button = button("Copy the details", self._copy)
        self.enough = QCheckBox("Don't show this one again")
        self.body.addWidget(label(_ADVICE, wrap=True))
        self.body.addLayout(self.field("Details", self.details))
        self.footer.insertWidget(0, self.copy_button)
        self.footer.insertWidget(1, self.enough)
        self.submit_button.setFocus()

    def add(self, place: str, details: str) -> None:
        if place not in self.places and len(self.places) < _MOST_LISTED:
            self.details.appendPlainText(f"\n{details.rstrip()}")
        self.places.add(place)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.details.toPlainText())
        self.copy_button.setText("Copied")


class _Reporter(logging.Handler):
    """Desktops keep stderr in a log, so it gets only the place of a fault or a warning, never its message."""

    def __init__(self, window: QWidget, may_quote: Callable[[], bool], rescue: Callable[[], object]) -> None:
        super().__init__(logging.WARNING)
        self._window = window
        self._may_quote = may_quote
        self._rescue = rescue
        self._loop = asyncio.get_running_loop()
        self._dialog: MishapDialog | None = None
        self._printed: set[str] = set()
        self._quiet_until: dict[str, float] = {}

    def report(self, error: BaseException | None) -> None:
        """From any thread, and from inside a paint event, so the dialog comes later."""
        if isinstance(error, Exception):
            fault = Fault.of(error)
            with suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._show, fault)

    def report_uncaught(self, kind: object, error: BaseException, trace: Any) -> None:
        self.report(error.with_traceback(trace))
        # Python keeps the last traceback, and a painter that is still active in one of its frames crashes Qt.
        traceback.clear_frames(trace)

    def report_from_loop(self, loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        if error := context.get("exception"):
            self.report(error)
        else:
            self._print("a warning from the event loop")

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.levelno >= logging.ERROR and record.name.startswith("khive_desktop"):
            self.report(record.exc_info[1])
        elif record.name.startswith("khive_desktop"):
            # Ours are constants, with the variable parts apart.
            self._print(str(record.msg).removesuffix(": %s"))
        else:
            self._print(f"a warning from {record.name}, line {record.lineno}")

    def _print(self, text: str) -> None:
        if text not in self._printed:
            self._printed.add(text)
            with suppress(OSError):
                print(text, file=sys.stderr)

    def _show(self, fault: Fault) -> None:
        self._print(fault.place)
        if time.monotonic() < self._quiet_until.get(fault.place, 0) or not self._window.isVisible():
            return
        # A fault in what follows must not be reported for ever.
        self._quiet_until[fault.place] = time.monotonic() + _QUIET_SECONDS
        if self._dialog is None:
            self._dialog = MishapDialog(self._window)
            self._dialog.finished.connect(self._dismissed)
            self._dialog.open()
            self._rescue()
        self._dialog.add(fault.place, fault.details if self._may_quote() else fault.place)

    def _dismissed(self) -> None:
        if dialog := self._dialog:
            seconds = float("inf") if dialog.enough.isChecked() else _QUIET_SECONDS
            self._quiet_until |= dict.fromkeys(dialog.places, time.monotonic() + seconds)
        self._dialog = None


@contextmanager
def showing_mishaps(window: QWidget, may_quote: Callable[[], bool], rescue: Callable[[], object]) -> Iterator[None]:
    """Messages are left out unless `may_quote()`. `rescue` puts in safety whatever a crash would lose."""
    reporter = _Reporter(window, may_quote, rescue)
    loop = asyncio.get_running_loop()
    with ExitStack() as undo:
        for module, name, hook in (
            (sys, "excepthook", reporter.report_uncaught),
            (sys, "unraisablehook", lambda raised: reporter.report(raised.exc_value)),
            (threading, "excepthook", lambda raised: reporter.report(raised.exc_value)),
        ):
            undo.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, hook)
        undo.callback(loop.set_exception_handler, loop.get_exception_handler())
        loop.set_exception_handler(reporter.report_from_loop)
        undo.callback(logging.root.removeHandler, reporter)
        logging.root.addHandler(reporter)
        yield
