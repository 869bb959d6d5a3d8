"""Where the frozen application starts."""

import os
import runpy
import sys


def _restore_environment() -> None:
    """Git, an editor or a browser must load the system's libraries. This process's loader has read the path already."""
    if (original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None)) is not None:
        os.environ["LD_LIBRARY_PATH"] = original
    else:
        os.environ.pop("LD_LIBRARY_PATH", None)
    # These tell a child of ours that the library path is still set.
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]


def main() -> None:
    _restore_environment()
    match sys.argv[1:]:
        # Child processes are started as `python -P -m MODULE`, and here this program is the only Python.
        case ["-P", "-m", module] if module.startswith("khive_desktop."):
            runpy.run_module(module, run_name="__main__")
        case _:
            runpy.run_module("khive_desktop", run_name="__main__")


if __name__ == "__main__":
    main()
