"""The session's lock and sleep as Windows announces them: to a window, which here is never shown."""

import ctypes
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

import pywintypes
import win32con
import win32event
import win32gui
import win32ts

assert sys.platform == "win32"

TITLE = "khive-desktop-session"
_SESSION_CHANGE = 0x02B1
# Another user takes the screen; a remote desktop is closed; the session is locked.
_LEAVING = (2, 4, 7)
_STOPPING_MS = 1000


def listen(tell: Callable[[Literal["screen", "sleep"]], None], stopped: threading.Event) -> None:
    """Blocks its thread. Windows gives `tell` about two seconds before it sleeps."""

    def on_session(window: int, message: int, change: int, session: int) -> int:
        if change in _LEAVING:
            tell("screen")
        return 0

    def on_power(window: int, message: int, change: int, detail: int) -> int:
        if change == win32con.PBT_APMSUSPEND:
            tell("sleep")
        return 1

    kind: Any = win32gui.WNDCLASS()
    kind.lpszClassName = f"{TITLE}-{threading.get_native_id()}"
    kind.lpfnWndProc = {_SESSION_CHANGE: on_session, win32con.WM_POWERBROADCAST: on_power}
    window = win32gui.CreateWindow(win32gui.RegisterClass(kind), TITLE, 0, 0, 0, 0, 0, 0, 0, 0, None)
    # It fails where Windows runs without its service for sessions.
    with suppress(pywintypes.error):
        win32ts.WTSRegisterSessionNotification(window, win32ts.NOTIFY_FOR_THIS_SESSION)
    # Laptops with Modern Standby tell only those who ask.
    ctypes.windll.user32.RegisterSuspendResumeNotification(ctypes.c_void_p(window), 0)
    while not stopped.is_set():
        win32event.MsgWaitForMultipleObjects([], False, _STOPPING_MS, win32event.QS_ALLINPUT)
        win32gui.PumpWaitingMessages()
    win32gui.DestroyWindow(window)
    win32gui.UnregisterClass(kind.lpszClassName, 0)
