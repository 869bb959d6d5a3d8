"""Tells the user of an exception that nothing expected."""

import asyncio
import sys
import traceback
from types import TracebackType
from typing import Any

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from khive_desktop.gui.dialogs.base import Dialog
from khive_desktop.gui.widgets import label


class MishapDialog(Dialog):
    def __init__(self, parent: QWidget, details: str) -> None:
        super().__init__(parent, "Something went wrong", "Close", 620)
        self.only_informs()
        advice = (
            "This is a fault in khive desktop. Your store is safe: each change is written whole or not at all. "
            "If you report it, read the details first, as they may quote your text."
        )
        self.details = QPlainTextEdit(readOnly=True, plainText=details)
        self.body.addWidget(label(advice, wrap=True))
        self.body.addLayout(self.field("Details", self.details))


def show_mishaps(window: QWidget) -> None:
    """The details go to a dialog. Desktops keep stderr in a log, so it gets only the place, never the message."""

    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        print(*traceback.format_tb(trace), kind.__name__, sep="", file=sys.stderr)
        if not window.findChild(MishapDialog):
            MishapDialog(window, "".join(traceback.format_exception(error))).open()

    def show_from_loop(_loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        error = context.get("exception") or RuntimeError(context["message"])
        show(type(error), error, error.__traceback__)

    sys.excepthook = show
    asyncio.get_running_loop().set_exception_handler(show_from_loop)
