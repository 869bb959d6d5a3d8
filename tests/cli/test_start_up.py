"""What a command loads is most of what a short one costs."""

import pytest

HEAVY = {"numpy", "scipy", "numba", "onnxruntime", "PySide6", "mcp"}


@pytest.mark.parametrize(
    "command",
    [["request", '[create(kind="concept", name="Tides"), stats()]'], ["history"], ["check"], ["backup", "--auto"]],
    ids=lambda command: command[0],
)
def test_a_short_command_loads_no_heavy_library(khive, command):
    lines = khive(*command, PYTHONPROFILEIMPORTTIME=1).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "khive_desktop.store.connection" in loaded
    assert loaded & HEAVY == set()
