"""Compiles a kernel when it is first needed, so that importing one does not load numba."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import platformdirs

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


def compiled(kernel: Kernel) -> Kernel:
    """The machine-code form of a function that calls no other Python function."""
    return cast(Kernel, _compile(kernel))


@cache
def _compile(kernel: Callable[..., Any]) -> Any:
    import numba

    if getattr(sys, "frozen", False):
        from importlib.metadata import version

        # Never beside the program, even for root. Frozen, numba would not notice a kernel's change in a new version.
        numba.config.CACHE_DIR = str(platformdirs.user_cache_path("khive-desktop") / version("khive-desktop"))
    options = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    try:
        return numba.njit(kernel, cache=True, **options)
    except RuntimeError:  # no folder is writable
        return numba.njit(kernel, **options)
