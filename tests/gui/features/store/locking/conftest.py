import pytest

from khive_desktop.gui.features.store.locking import holder, presence


@pytest.fixture
def wait(monkeypatch):
    """`wait(minutes)` moves the clock on, as if the user had been away or the computer asleep."""
    now, ahead = presence._now, [0]
    monkeypatch.setattr(presence, "_now", lambda: (now()[0], now()[1] + sum(ahead)))
    monkeypatch.setattr(presence, "_LOOK_EVERY_MS", 20)
    return lambda minutes: ahead.append(60 * minutes)


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(holder, "_BUSY_SECONDS", 0.05)
