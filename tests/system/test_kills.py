"""Kills at random moments, on any system. `make stress` does far more, with tools that only Linux has."""

import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest

from khive_desktop.store import file, integrity, keys
from khive_desktop.store.backups.shelves import automatic_backups
from tests.packs.client import Client
from tests.system.victim import GROUP, QUICK_KIB

KILLS = 8 if sys.platform == "win32" else 2


def killed_during(act, store, chance):
    """Lets it finish one round, and kills it within about the next. Returns how many groups it said were saved."""
    command = [sys.executable, str(Path(__file__).with_name("victim.py")), act, str(store)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ) as victim:
        said = [victim.stdout.readline()]
        began = time.monotonic()
        said.append(victim.stdout.readline())
        time.sleep(chance.random() * (time.monotonic() - began))
        assert victim.poll() is None
        victim.kill()
        return int([*said, *victim.stdout][-1])


@pytest.mark.parametrize("act", ["write", "backup", "passphrase", "restore"])
def test_a_kill_loses_no_saved_step_and_leaves_no_half_step(tmp_path, monkeypatch, act):
    monkeypatch.setattr(keys, "_ARGON2_KIB", QUICK_KIB)
    file.create(store := tmp_path / "graph.khive", "secret")
    chance = random.Random(act)
    for _ in range(KILLS):
        saved = killed_during(act, store, chance)
        key = file.find_key(store, "secret")
        with Client(store, key) as kg:
            groups, rest = divmod(kg.stats()["entities"], GROUP)
        assert (groups - saved, rest) in ((0, 0), (1, 0))
        for path in (store, *(backup.path for backup in automatic_backups(store))):
            assert integrity.faults_of(path, file.find_key(path, "secret"), lambda stage, fraction: None) == []
