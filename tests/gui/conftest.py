import gc

import pytest
from PySide6.QtCore import QCoreApplication, QEvent

from tests.gui.user import launched


@pytest.fixture
def sample(qtbot):
    """`async with sample as user` opens the window on the throw-away sample."""
    return launched(sample=True)


@pytest.fixture
def opened(qtbot, store_path, store_key):
    """`async with opened() as user` opens the window on the store at `store_path`, as often as a test needs."""
    return lambda: launched(store_path, secret=store_key.recovery_key)


@pytest.fixture(autouse=True)
def widgets_die_on_their_own_thread():
    gc.disable()
    yield
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()


@pytest.fixture(autouse=True)
def no_unasked_scans(monkeypatch):
    """Or any test that paused would start a child process."""
    monkeypatch.setattr("khive_desktop.gui.features.inbox.rounds.QUIET_SECONDS", 3600)
