"""A short `make stress`. It forks, so it runs in a process of its own."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.stress.power import unsynced
from tests.stress.victim import Call


def stress(*options):
    command = [sys.executable, "-m", "tests.stress", *options]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)


def test_kills_full_disks_and_damage_lose_nothing():
    done = stress("--kills=18", "--full-disks=4", "--damages=1")
    assert done.returncode == 0, done.stderr
    by_timer, at_a_call, full_disks = map(int, re.search(r"all \| (\d+) \| (\d+) \| (\d+)", done.stdout).groups())
    assert by_timer + at_a_call >= 18
    assert min(by_timer, at_a_call, full_disks) >= 4


def test_a_half_step_and_a_lost_write_are_caught():
    done = stress("--only=half_steps", "--only=lost_writes", "--kills=80", "--full-disks=0", "--damages=0")
    assert done.returncode == 1
    assert "write left half a step" in done.stderr
    assert "closing left half a step, or lost one" in done.stderr


@pytest.mark.parametrize(
    ("calls", "fault"),
    [
        (["pwrite64 /a/log"], "/a/log is not on the disk"),
        (["pwrite64 /a/draft", "rename /a/draft /a/store", "fsync /a"], "/a/draft took its name before"),
        (["pwrite64 /a/draft", "fsync /a/draft", "rename /a/draft /a/store"], "/a is not on the disk"),
        (["pwrite64 /a/s", "unlink /a/s-wal", "fsync /a/s"], "/a/s-wal was removed before"),
    ],
)
def test_a_missing_sync_is_caught(calls, fault):
    assert unsynced([Call(1, name, paths) for name, *paths in map(str.split, calls)])[0].startswith(fault)
