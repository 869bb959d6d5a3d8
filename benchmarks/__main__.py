"""Runs the named benchmarks, or all of them, each in a process of its own on a virtual screen."""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if "\ndef main(" in path.read_text())
_SCREEN = ("xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1200x24")

if unknown := [name for name in sys.argv[1:] if name not in BENCHMARKS]:
    sys.exit(f"no benchmark is called {unknown[0]}; there are: {', '.join(BENCHMARKS)}")
runs = [
    subprocess.run([*_SCREEN, sys.executable, "-m", f"benchmarks.{name}"], check=False)
    for name in sys.argv[1:] or BENCHMARKS
]
sys.exit(any(run.returncode for run in runs))
