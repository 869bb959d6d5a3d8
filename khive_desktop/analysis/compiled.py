"""Compiles a kernel when it is first needed, so that importing one does not load numba."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


def compiled(kernel: Kernel) -> Kernel:
    """The machine-code form of a function that calls no other Python function."""
    return cast(Kernel, _compile(kernel))


@cache
def _compile(kernel: Callable[..., Any]) -> Any:
    import numba

    options = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    try:
        return numba.njit(kernel, cache=True, **options)
    except RuntimeError:  # no folder is writable
        return numba.njit(kernel, **options)
