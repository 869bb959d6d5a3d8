"""How another program starts this one."""

import shlex
import subprocess
import sys
from pathlib import Path


def own_command() -> list[str]:
    """By full paths, so that it works in another folder and with another PATH."""
    if getattr(sys, "frozen", False):
        return [sys.executable]
    if sys.platform == "win32" and (installed := Path(sys.prefix).parent / "bin/khive-desktop.exe").is_file():
        return [str(installed)]
    return [sys.executable, "-P", "-m", "khive_desktop"]


def as_typed(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
