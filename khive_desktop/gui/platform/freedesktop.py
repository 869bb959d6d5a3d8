"""The screen's lock and sleep as Linux desktops announce them, over D-Bus. Each listener blocks its thread."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Literal

from jeepney import DBusAddress, DBusErrorResponse, HeaderFields, MatchRule, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

Tell = Callable[[Literal["screen", "sleep"]], None]

_LOGIND = "org.freedesktop.login1"
_MANAGER = DBusAddress("/org/freedesktop/login1", _LOGIND, f"{_LOGIND}.Manager")
_SESSION = f"{_LOGIND}.Session"
_SCREENSAVERS = ("freedesktop", "gnome", "cinnamon", "mate", "xfce")
_REPLY_SECONDS = 5
_STOPPING_SECONDS = 1


class _Bus:
    def __init__(self, connection: Any) -> None:
        self._connection = connection
        # Signals that come while a call waits for its reply are kept here.
        self._signals: deque[Any] = deque()
        connection.filter(MatchRule(type="signal"), queue=self._signals)

    def call(self, message: Any) -> Any:
        """The reply's values, or None if it is refused or does not come."""
        with suppress(DBusErrorResponse, TimeoutError):
            return unwrap_msg(self._connection.send_and_get_reply(message, timeout=_REPLY_SECONDS))
        return None

    def subscribe(self, **conditions: str | None) -> None:
        self.call(message_bus.AddMatch(MatchRule(type="signal", **conditions)))

    def signals(self, stopped: threading.Event) -> Iterator[tuple[str, Any]]:
        """Each one's name and values."""
        while not stopped.is_set():
            with suppress(TimeoutError):
                signal = self._connection.recv_until_filtered(self._signals, timeout=_STOPPING_SECONDS)
                yield signal.header.fields[HeaderFields.member], signal.body


def _connect(which: str, held: ExitStack) -> _Bus | None:
    # The library has an exception of another kind for each way in which an address can be missing or wrong.
    with suppress(OSError, KeyError, ValueError, RuntimeError):
        return _Bus(held.enter_context(open_dbus_connection(which, enable_fds=which == "SYSTEM")))
    return None


def _own_session(bus: _Bus) -> str | None:
    """Its path. A program that the desktop starts as a service is in no session, and `auto` names the desktop's."""
    found = bus.call(new_method_call(_MANAGER, "GetSessionByPID", "u", (os.getpid(),)))
    found = found or bus.call(new_method_call(_MANAGER, "GetSession", "s", ("auto",)))
    return found[0] if found else None


@contextmanager
def _delaying_sleep(bus: _Bus) -> Iterator[None]:
    """logind waits for as long as the descriptor that it gives is open."""
    terms = ("sleep", "khive desktop", "Locks the open store", "delay")
    granted = bus.call(new_method_call(_MANAGER, "Inhibit", "ssss", terms))
    try:
        yield
    finally:
        if granted:
            granted[0].close()


def _says_locked(name: str, values: Any) -> bool:
    return name == "Lock" or (name == "PropertiesChanged" and values[1].get("LockedHint") == ("b", True))


def listen_to_logind(tell: Tell, stopped: threading.Event) -> None:
    with suppress(OSError), ExitStack() as held, ExitStack() as delay:
        if (bus := _connect("SYSTEM", held)) is None:
            return
        # If ours is not known, any session's lock counts.
        session = _own_session(bus)
        bus.subscribe(sender=_LOGIND, path=session, interface=_SESSION, member="Lock")
        bus.subscribe(sender=_LOGIND, path=session, member="PropertiesChanged")
        bus.subscribe(sender=_LOGIND, interface=_MANAGER.interface, member="PrepareForSleep")
        delay.enter_context(_delaying_sleep(bus))
        for name, values in bus.signals(stopped):
            if _says_locked(name, values):
                tell("screen")
            elif name == "PrepareForSleep" and values == (True,):
                tell("sleep")
                delay.close()
            elif name == "PrepareForSleep":
                delay.close()
                delay.enter_context(_delaying_sleep(bus))


def listen_to_screensaver(tell: Tell, stopped: threading.Event) -> None:
    with suppress(OSError), ExitStack() as held:
        if (bus := _connect("SESSION", held)) is None:
            return
        for desktop in _SCREENSAVERS:
            bus.subscribe(interface=f"org.{desktop}.ScreenSaver", member="ActiveChanged")
        for name, values in bus.signals(stopped):
            if name == "ActiveChanged" and values == (True,):
                tell("screen")
