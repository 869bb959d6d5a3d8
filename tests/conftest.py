import asyncio
import inspect
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.own_folders import OWN_FOLDERS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("unix" if sys.platform == "win32" else "windows"):
        pytest.skip("it is for another system")


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Runs `async def` tests, on the window's kind of loop when they use Qt."""
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    loop_factory = None
    if "qapp" in pyfuncitem.funcargs:
        from khive_desktop.gui.platform.loop import WindowLoop

        def loop_factory():
            return WindowLoop(pyfuncitem.funcargs["qapp"])

    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(pyfuncitem.obj).parameters}
    with asyncio.Runner(loop_factory=loop_factory) as runner:
        runner.run(pyfuncitem.obj(**arguments))
    return True


@pytest.fixture(scope="session")
def display():
    """A screen of the tests' own, so that they never take the developer's mouse or focus."""
    if sys.platform == "win32":
        yield
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1200x24", "-nolisten", "tcp", "-terminate", "30"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        os.environ.update(DISPLAY=f":{server.stdout.readline().strip()}", QT_QPA_PLATFORM="xcb")
        yield
        if "PySide6.QtWidgets" in sys.modules:
            from PySide6.QtWidgets import QApplication

            if app := QApplication.instance():
                app.shutdown()
        server.terminate()


@pytest.fixture(scope="session")
def qapp_args(display):
    return ["khive-desktop-tests"]


@pytest.fixture(scope="session")
def qapp(qapp):
    from PySide6.QtCore import Qt

    qapp.setQuitOnLastWindowClosed(False)
    # The system's own cannot be worked by Qt's clicks and keys.
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    return qapp


@pytest.fixture(autouse=True)
def private_settings(tmp_path_factory, monkeypatch):
    """Keeps tests away from the developer's home folder, settings, default store, keyring and buses."""
    home = tmp_path_factory.mktemp("settings")
    (home / "home").mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home / "home"))
    for name in (*OWN_FOLDERS, "APPDATA"):
        monkeypatch.setenv(name, str(home / name.lower()))
    for name in [name for name in os.environ if name.startswith("KHIVE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    for name in ("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"):
        monkeypatch.setenv(name, f"unix:path={home}/no-bus")
    monkeypatch.setattr("khive_desktop.store.lock_mark._account_folder", lambda: home / "account")
    monkeypatch.setattr("khive_desktop.search.models.BUNDLED", home / "no model")


@pytest.fixture(scope="session")
def data():
    """The folder of large public files, which is not part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def passphrase():
    return "correct horse battery stäple"


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory, passphrase):
    """The file that every test's store is copied from, and its key, which is slow to derive."""
    from khive_desktop.store import file

    path = tmp_path_factory.mktemp("template") / "empty.khive"
    return path, file.create(path, passphrase)


@pytest.fixture(scope="session")
def store_key(empty_store):
    """Opens `store_path` at once. So does its `recovery_key`, wherever a passphrase is asked for."""
    return empty_store[1]


@pytest.fixture
def quick_keys(empty_store, monkeypatch):
    """For a test that derives many. `passphrase` then no longer opens `store_path`, but its recovery key does."""
    monkeypatch.setattr("khive_desktop.store.keys._ARGON2_KIB", 64)


@pytest.fixture
def lasting_log(monkeypatch):
    """Stores that are opened after this keep their changes in the log, as in the moment before a crash."""
    monkeypatch.setattr("khive_desktop.store.store.FOLD_EVERY_SECONDS", 3600)


@pytest.fixture
def secret_service(private_settings, monkeypatch):
    from tests.secret_service import running

    with running(monkeypatch) as service:
        yield service


@pytest.fixture
def store_path(empty_store, tmp_path_factory):
    """An empty store, alone in its folder."""
    path = tmp_path_factory.mktemp("store") / "graph.khive"
    path.write_bytes(empty_store[0].read_bytes())
    return path


@pytest.fixture
def registry(store_path, store_key):
    from khive_desktop.host.boot import boot

    with boot(store_path, store_key) as registry:
        yield registry


@pytest.fixture
def kg(store_path, store_key):
    """The store at `store_path`, for tests that are not `async`: `kg.create(kind="person", name="Ada")`."""
    from tests.packs.client import Client

    with Client(store_path, store_key) as client:
        yield client


@pytest.fixture(scope="session")
def model_folder():
    """The real embedding model. It is downloaded once, into the developer's cache."""
    import platformdirs
    from filelock import FileLock

    from khive_desktop.search import models

    if models.BUNDLED.is_dir():
        return models.BUNDLED
    folder = platformdirs.user_cache_path("khive-desktop-tests") / models.DEFAULT
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / "downloading"):
        if not models.is_whole(folder):
            models.download(folder, lambda fraction: None)
    return folder


@pytest.fixture
def with_model(model_folder, private_settings):
    """Puts the model where the program keeps it. No other test has one."""
    from khive_desktop.search import models

    models.default_folder().parent.mkdir(parents=True)
    if sys.platform == "win32":
        shutil.copytree(model_folder, models.default_folder())
    else:
        models.default_folder().symlink_to(model_folder)


@pytest.fixture
def hub(model_folder):
    from tests.search.hub import serving

    with serving(model_folder) as server:
        yield server
