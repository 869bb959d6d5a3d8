"""A D-Bus of the test's own, with a stand-in for logind on it."""

import os
import select
import shutil
import subprocess
import tempfile
import threading
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
from jeepney import DBusAddress, HeaderFields, MessageType, message_bus, new_error, new_method_return, new_signal
from jeepney.io.blocking import open_dbus_connection

LOGIND = "org.freedesktop.login1"
OUR_SESSION, OTHER_SESSION = "/org/freedesktop/login1/session/_31", "/org/freedesktop/login1/session/_32"
_CONFIG = """<busconfig><listen>unix:path={}/bus</listen><policy context="default">
<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""


@contextmanager
def private_bus():
    """Gives its address."""
    if not shutil.which("dbus-daemon"):
        pytest.skip("needs dbus-daemon")
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "bus.conf")
        config.write_text(_CONFIG.format(folder))
        command = ["dbus-daemon", f"--config-file={config}", "--print-address"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
            try:
                yield daemon.stdout.readline().strip()
            finally:
                daemon.terminate()


class Desktop:
    """Answers as logind does for a program that the desktop started as a service, and sends the desktop's signals."""

    def __init__(self, connection):
        self._connection = connection
        self.inhibitors = []
        self.has_ended = threading.Event()

    def emit(self, path, interface, name, signature=None, values=()):
        self._connection.send(new_signal(DBusAddress(path, interface=interface), name, signature, values))

    def prepare_for_sleep(self, is_starting):
        self.emit("/org/freedesktop/login1", f"{LOGIND}.Manager", "PrepareForSleep", "b", (is_starting,))

    def is_sleep_delayed(self):
        return any(not select.select([pipe], [], [], 0)[0] for pipe in self.inhibitors)

    def serve(self):
        while not self.has_ended.is_set():
            with suppress(TimeoutError):
                message = self._connection.receive(timeout=0.05)
                if message.header.message_type == MessageType.method_call:
                    self._answer(message)

    def _answer(self, call):
        name = call.header.fields[HeaderFields.member]
        if name == "GetSession":
            self._connection.send(new_method_return(call, "o", (OUR_SESSION,)))
        elif name == "Inhibit" and (call.body[0], call.body[3]) == ("sleep", "delay"):
            ours, theirs = os.pipe()
            self._connection.send(new_method_return(call, "h", (theirs,)))
            os.close(theirs)
            self.inhibitors.append(ours)
        else:
            self._connection.send(new_error(call, f"{LOGIND}.NoSessionForPID"))


@contextmanager
def desktop_on(address):
    with closing(open_dbus_connection(address, enable_fds=True)) as connection:
        connection.send_and_get_reply(message_bus.RequestName(LOGIND))
        desktop = Desktop(connection)
        thread = threading.Thread(target=desktop.serve)
        thread.start()
        try:
            yield desktop
        finally:
            desktop.has_ended.set()
            thread.join()
            for pipe in desktop.inhibitors:
                os.close(pipe)
