"""How long the program takes to start: `python -m benchmarks.startup`. It needs a display."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence

import numpy as np

from benchmarks.measuring import cost
from benchmarks.stores import scratch_folder
from benchmarks.verdicts import Figure, print_table
from khive_desktop.store import file

_RUNS = 7
# Qt paints a window as it is exposed, before it comes to any timer.
_LEAVE_ONCE_PAINTED = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget
app = QApplication(["khive-desktop"])
timer = QTimer(interval=1)
timer.timeout.connect(lambda: any(each.isExposed() for each in app.topLevelWindows()) and os._exit(0))
timer.start()
"""
_EMPTY_WINDOW = "window = QWidget(); window.resize(1480, 920); window.show(); app.exec()"
_PROGRAM = "from khive_desktop.cli.main import main; main()"


def _run(arguments: Sequence[str], environment: Mapping[str, str]) -> tuple[float, float]:
    """Milliseconds on the clock and of CPU."""
    command = [sys.executable, "-c", *arguments]
    clock, cpu = cost(lambda: subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True))
    return 1000 * clock, 1000 * cpu


def main() -> None:
    with scratch_folder() as folder:
        key = file.create(store := folder / "bench.khive", "bench")
        # An installed program has its byte code, which the first round writes here.
        environment = os.environ | {
            "XDG_CONFIG_HOME": str(folder),
            "XDG_DATA_HOME": str(folder),
            "KHIVE_PASSPHRASE": key.recovery_key,
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(folder / "byte code"),
        }
        trials = {
            "an empty PySide6 window": [_LEAVE_ONCE_PAINTED + _EMPTY_WINDOW],
            "the welcome page": [_LEAVE_ONCE_PAINTED + _PROGRAM],
            "the page that unlocks a store": [_LEAVE_ONCE_PAINTED + _PROGRAM, str(store)],
            "an empty Python program": ["pass"],
            "--help": [_PROGRAM, "--help"],
            "history, given the recovery key": [_PROGRAM, "history", "--db", str(store)],
        }
        rounds = [[_run(arguments, environment) for arguments in trials.values()] for _ in range(_RUNS + 1)]
    medians = dict(zip(trials, np.median(rounds[1:], axis=0), strict=True))
    figures = []
    for name, (clock, cpu) in medians.items():
        is_page = "page" in name
        figures += [Figure(name, clock, "ms", at_most=1000 if is_page else np.inf), Figure("  of CPU", cpu, "ms")]
        if is_page:
            figures.append(Figure("  against the empty window's", cpu / medians["an empty PySide6 window"][1], "times"))
    print_table(f"From the command to a painted window, or to the exit (median of {_RUNS})", figures)


if __name__ == "__main__":
    main()
