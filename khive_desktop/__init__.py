"""An offline, encrypted workbench for one person's knowledge graph.

The names in `__all__` are the library's public API. Every module below this one is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from khive_desktop.host.boot import create_store, open_store
    from khive_desktop.model.errors import (
        Ambiguous,
        BootError,
        Conflict,
        GateUnavailable,
        InvalidInput,
        KhiveError,
        NotFound,
        ParseError,
        PermissionDenied,
        StorageError,
        UnknownVerb,
        WrongKey,
    )
    from khive_desktop.model.ontology import EndpointRule, EntityType
    from khive_desktop.model.validation import Fix, Snapshot, ValidationRule, Violation
    from khive_desktop.runtime.gate import Allow, Deny, Gate, GateRequest
    from khive_desktop.runtime.hooks import KindHook
    from khive_desktop.runtime.identity import Identity, VerifiedActor
    from khive_desktop.runtime.pack import Call, Pack, verb
    from khive_desktop.runtime.params import Params
    from khive_desktop.runtime.registry import Registry
    from khive_desktop.runtime.runtime import Runtime
    from khive_desktop.serve.requests import request

__all__ = [
    "Allow",
    "Ambiguous",
    "BootError",
    "Call",
    "Conflict",
    "Deny",
    "EndpointRule",
    "EntityType",
    "Fix",
    "Gate",
    "GateRequest",
    "GateUnavailable",
    "Identity",
    "InvalidInput",
    "KhiveError",
    "KindHook",
    "NotFound",
    "Pack",
    "Params",
    "ParseError",
    "PermissionDenied",
    "Registry",
    "Runtime",
    "Snapshot",
    "StorageError",
    "UnknownVerb",
    "ValidationRule",
    "VerifiedActor",
    "Violation",
    "WrongKey",
    "create_store",
    "open_store",
    "request",
    "verb",
]


_HOMES = (
    "host.boot",
    "model.errors",
    "model.ontology",
    "model.validation",
    "runtime.gate",
    "runtime.hooks",
    "runtime.identity",
    "runtime.pack",
    "runtime.params",
    "runtime.registry",
    "runtime.runtime",
    "serve.requests",
)


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the window and the worker processes start without the runtime.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    homes = (import_module(f"{__name__}.{home}") for home in _HOMES)
    return next(getattr(home, name) for home in homes if hasattr(home, name))
