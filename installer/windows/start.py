"""What the two launchers run."""

import os
import runpy
import sys
from pathlib import Path

# A launcher takes only the program's own commands, and child processes need a Python.
sys.executable = str(Path(sys.prefix, "python.exe"))
# The window has no console.
sys.stdout = sys.stdout or Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
sys.stderr = sys.stderr or sys.stdout
runpy.run_module("khive_desktop", run_name="__main__")
